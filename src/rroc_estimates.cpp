// Bindings of the restricted analysis that need no permutations.
#include <Rcpp.h>

#include <cstddef>
#include <string>
#include <vector>

#include "convert.h"
#include "convert_roc.h"
#include "core/restriction/permutation/problem.h"
#include "core/restriction/statistic/weighted.h"
#include "core/restriction/validation/stability.h"
#include "parallel.h"

using Rcpp::Named;

// `min_kept` for a training set, from that for all `n_samples`.
// [[Rcpp::export(rng = false)]]
double cpp_share_kept(double min_kept, int n_samples) {
  return rocrange::MinKept{min_kept}.as_share(n_samples).limit;
}

// `part` is the one that the marker itself chose.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_rroc_stability(SEXP marker, const Rcpp::List& samples, double min_kept,
                              const std::string& part, double confidence, const Rcpp::List& plan,
                              const Rcpp::List& runner) {
  using rocrange::Restriction;
  RExecutor executor(runner);
  const rocrange::TestProblem problem({as_column(marker)}, as_cohort(samples));
  const std::vector<Restriction> found = rocrange::bootstrap_optimum(
      problem.searched(0).tested(), problem.cohort, {min_kept}, as_plan(plan), executor);
  const rocrange::Stability stability = stability_of(as_enum(part, kSides), found, confidence);
  return Rcpp::List::create(
      Named("part") = pack_names(
          found, [](const Restriction& r) { return r.side; }, kSides),
      Named("threshold") = pack(found, [](const Restriction& r) { return r.threshold; }),
      Named("same_side") = stability.share,
      Named("limits") = pack_estimates({stability.threshold}));
}

// `n` is recycled.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_wilson_intervals(const std::vector<double>& hits, const std::vector<double>& n,
                                double confidence) {
  std::vector<rocrange::Estimate> all(hits.size());
  for (std::size_t k = 0; k < all.size(); ++k)
    all[k] =
        rocrange::wilson_interval(hits[k], n[k % n.size()], rocrange::critical_value(confidence));
  return pack_estimates(all);
}

// The best range of each marker, under sampling weights.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_rroc_weighted(SEXP markers, const Rcpp::List& samples, double min_kept) {
  using rocrange::WeightedOptimum;
  const rocrange::Cohort cohort = as_cohort(samples);
  std::vector<WeightedOptimum> all;
  for (const rocrange::Column& values : as_columns(markers)) {
    all.push_back(weighted_optimum(values, cohort, {min_kept}));
    Rcpp::checkUserInterrupt();
  }
  return Rcpp::List::create(
      Named("part") = pack_names(
          all, [](const WeightedOptimum& o) { return o.side; }, kSides),
      Named("threshold") = pack(all, [](const WeightedOptimum& o) { return o.threshold; }),
      Named("restrict") = pack(all, [](const WeightedOptimum& o) { return o.restricts; }),
      Named("statistic") = pack(all, [](const WeightedOptimum& o) { return o.statistic; }));
}
