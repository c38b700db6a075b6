// Bindings that apply and validate the rules of a restricted analysis.
#include <Rcpp.h>

#include <cmath>
#include <cstddef>
#include <vector>

#include "convert.h"
#include "convert_roc.h"
#include "core/restriction/statistic/aligned_marker.h"
#include "core/restriction/validation/pooling.h"
#include "core/restriction/validation/stability.h"
#include "parallel.h"

namespace {

using Rcpp::Named;
using rocrange::Assessment;
using rocrange::Performance;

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
    by_marker[j] = pack(calls_of(scores, j, all[j]), [](rocrange::Call call) {
      return call == rocrange::Call::missing ? NA_INTEGER : static_cast<int>(call) + 1;
    });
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

// Each test has `markers`, their `rules`, and their `scores`, which are NA for the rows that it
// does not count. Tests are pooled, marker by marker, if `n_folds` is above 1.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_rroc_assess(const Rcpp::List& tests, const Rcpp::List& samples, int n_folds,
                           double prevalence, double confidence) {
  const rocrange::Cohort cohort = as_cohort(samples);
  const auto designs = designs_of(cohort);
  std::vector<std::vector<Assessment>> by_marker;
  std::vector<Performance> all;
  for (SEXP each : tests) {
    const Rcpp::List test(each);
    const std::vector<rocrange::Column> markers = as_columns(test["markers"]);
    const std::vector<rocrange::Rule> rules = as_rules(test["rules"]);
    by_marker.resize(markers.size());
    for (std::size_t j = 0; j < markers.size(); ++j) {
      const auto calls = calls_of(test["scores"], static_cast<R_xlen_t>(j), rules.at(j));
      const auto aligned = designs ? designs->of(markers[j]) : nullptr;
      const Assessment& found = by_marker[j].emplace_back(
          aligned ? assess(calls, rocrange::AdjustedMarker(*aligned, markers[j]), rules[j].lower)
                  : assess(calls, {markers[j], rules[j].lower}, cohort));
      if (n_folds > 1) continue;
      const auto shares =
          aligned ? effective_shares(calls, aligned->design, confidence) : shares_of(found);
      all.push_back(performance(found, shares, prevalence, confidence));
    }
    Rcpp::checkUserInterrupt();
  }
  for (std::size_t j = 0; n_folds > 1 && j < by_marker.size(); ++j) {
    all.push_back(rocrange::FoldPooler(by_marker[j], n_folds, confidence).pool(prevalence));
  }
  Rcpp::List counts = pack_confusion(all, [](const Performance& p) { return p.mean.counts; });
  counts["pos_unclassified"] =
      pack(all, [](const Performance& p) { return p.mean.pos_unclassified; });
  counts["neg_unclassified"] =
      pack(all, [](const Performance& p) { return p.mean.neg_unclassified; });
  Rcpp::List measures = pack_measures(all, [](const Performance& p) { return p.measures; });
  measures.push_front(pack_estimates(all, [](const Performance& p) { return p.auc; }), "rauc");
  Rcpp::List overall;
  for (std::size_t i = 0; i < rocrange::kOverallNames.size(); ++i) {
    overall[rocrange::kOverallNames[i]] =
        pack_estimates(all, [&](const Performance& p) { return p.overall[i]; });
  }
  return Rcpp::List::create(Named("counts") = counts, Named("in_range") = measures,
                            Named("overall") = overall);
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
    return rocrange::share_estimate(count, n, rocrange::critical_value(confidence));
  });
}
