// Bindings that apply and validate the rules of a restricted analysis.
#include <Rcpp.h>

#include <cmath>
#include <cstddef>
#include <vector>

#include "convert.h"
#include "convert_roc.h"
#include "core/restriction/statistic/aligned_marker.h"
#include "core/restriction/statistic/weighted.h"
#include "core/restriction/validation/stability.h"
#include "parallel.h"

namespace {

using Rcpp::Named;

// `rules` is as cpp_rroc_screen() packs them.
std::vector<rocrange::Rule> as_rules(const Rcpp::List& rules) {
  const Rcpp::IntegerVector side = rules["side"];
  const Rcpp::NumericVector threshold = rules["threshold"];
  const Rcpp::LogicalVector lower = rules["lower"];
  const Rcpp::NumericVector cutoff = rules["cutoff"];
  std::vector<rocrange::Rule> all;
  all.reserve(side.size());
  for (R_xlen_t j = 0; j < side.size(); ++j) {
    all.push_back({static_cast<rocrange::Side>(side[j]), threshold[j], lower[j] != 0, cutoff[j]});
  }
  return all;
}

// `scores` has the `range` and the `cutoff` values of each marker.
std::vector<rocrange::Call> calls_of(const Rcpp::List& scores, R_xlen_t j,
                                     const rocrange::Rule& rule) {
  SEXP for_range = VECTOR_ELT(scores["range"], j);
  const rocrange::Column range = as_column(for_range);
  const rocrange::Column cutoff = as_column(VECTOR_ELT(scores["cutoff"], j));
  std::vector<rocrange::Call> calls(Rf_xlength(for_range));
  for (std::size_t row = 0; row < calls.size(); ++row)
    calls[row] = rule.call(range[row], cutoff[row]);
  return calls;
}

}  // namespace

// For each marker and row, 1 (negative), 2 (positive), 3 (unclassifiable) or NA.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_rroc_classify(const Rcpp::List& scores, const Rcpp::List& rules) {
  const std::vector<rocrange::Rule> all = as_rules(rules);
  Rcpp::List by_marker(all.size());
  for (R_xlen_t j = 0; j < by_marker.size(); ++j) {
    by_marker[j] = pack_calls(calls_of(scores, j, all[j]));
  }
  return by_marker;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_rroc_in_range(const Rcpp::List& markers, const Rcpp::List& rules) {
  const std::vector<rocrange::Rule> all = as_rules(rules);
  Rcpp::List by_marker(all.size());
  for (R_xlen_t j = 0; j < by_marker.size(); ++j) {
    const rocrange::Column values = as_column(markers[j]);
    Rcpp::LogicalVector kept(Rf_xlength(markers[j]));
    for (R_xlen_t row = 0; row < kept.size(); ++row) {
      kept[row] =
          std::isnan(values[row]) ? NA_LOGICAL : static_cast<int>(all[j].keeps(values[row]));
    }
    by_marker[j] = kept;
  }
  return by_marker;
}

// `min_kept` for a training set, from that for all `n_samples`.
// [[Rcpp::export(rng = false)]]
double cpp_share_kept(double min_kept, int n_samples) {
  return rocrange::MinKept{min_kept}.as_share(n_samples).limit;
}

// `side` is the one that the marker itself chose.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_rroc_stability(SEXP marker, const Rcpp::List& samples, double min_kept, int side,
                              double confidence, const Rcpp::List& plan, const Rcpp::List& runner) {
  using rocrange::Restriction;
  RExecutor executor(runner);
  const rocrange::Cohort cohort = as_cohort(samples);
  const auto designs = designs_of(cohort);
  const rocrange::SearchedMarker searched(as_column(marker), designs.get());
  const std::vector<Restriction> found = rocrange::bootstrap_optimum(
      searched.values(), relabelled_cohort(cohort), {min_kept}, as_plan(plan), executor);
  const rocrange::Stability stability =
      stability_of(static_cast<rocrange::Side>(side), found, confidence);
  return Rcpp::List::create(
      Named("side") = pack(found, [](const Restriction& r) { return r.side; }),
      Named("threshold") = pack(found, [](const Restriction& r) { return r.threshold; }),
      Named("same_side") = stability.share,
      Named("limits") = pack_estimates({stability.threshold}));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_share_estimates(const std::vector<double>& hits, double n, double confidence) {
  return pack_estimates(hits, [&](double count) {
    return rocrange::wilson_interval(count, n, rocrange::critical_value(confidence));
  });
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
      Named("side") = pack(all, [](const WeightedOptimum& o) { return o.side; }),
      Named("threshold") = pack(all, [](const WeightedOptimum& o) { return o.threshold; }),
      Named("restrict") = pack(all, [](const WeightedOptimum& o) { return o.restricts; }),
      Named("statistic") = pack(all, [](const WeightedOptimum& o) { return o.statistic; }));
}
