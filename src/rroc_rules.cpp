// Bindings that apply and validate the rules of a restricted analysis.
#include <Rcpp.h>

#include <cmath>
#include <cstddef>
#include <vector>

#include "convert.h"
#include "convert_roc.h"
#include "core/resampling/folds.h"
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

// A vector for each marker, with apply(rule, value) for each row, or NA where there is no value.
template <class Vector, class Apply>
Rcpp::List apply_rules(const Rcpp::List& markers, const Rcpp::List& rules, Apply apply) {
  Rcpp::List by_marker(markers.size());
  R_xlen_t j = 0;
  for (const rocrange::Rule& rule : as_rules(rules)) {
    const rocrange::Column values = as_column(markers[j]);
    Vector codes(Rf_xlength(markers[j]));
    for (R_xlen_t row = 0; row < codes.size(); ++row) {
      codes[row] = std::isnan(values[row]) ? NA_INTEGER : apply(rule, values[row]);
    }
    by_marker[j++] = codes;
  }
  return by_marker;
}

}  // namespace

// 1 (negative), 2 (positive) or 3 (unclassifiable).
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_rroc_classify(const Rcpp::List& markers, const Rcpp::List& rules) {
  return apply_rules<Rcpp::IntegerVector>(markers, rules, [](const rocrange::Rule& rule, double x) {
    return static_cast<int>(rule.call(x)) + 1;
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_rroc_in_range(const Rcpp::List& markers, const Rcpp::List& rules) {
  return apply_rules<Rcpp::LogicalVector>(markers, rules, [](const rocrange::Rule& rule, double x) {
    return static_cast<int>(rule.keeps(x));
  });
}

// The fold of each row, from 1; NA for a row in neither class.
// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_deal_folds(const Rcpp::List& samples, int n_folds,
                                   const Rcpp::IntegerVector& seed) {
  const rocrange::Cohort cohort = as_cohort(samples);
  const rocrange::Folds folds = rocrange::deal_folds(cohort, n_folds, {as_seed(seed), 0});
  Rcpp::IntegerVector of_row(Rf_xlength(samples["labels"]), NA_INTEGER);
  for (std::size_t i = 0; i < folds.size(); ++i) of_row[cohort[i].row] = folds[i] + 1;
  return of_row;
}

// `min_kept` for a training set, from that for all `n_samples`.
// [[Rcpp::export(rng = false)]]
double cpp_share_kept(double min_kept, int n_samples) {
  return rocrange::MinKept{min_kept}.as_share(n_samples).limit;
}

// Each test has `markers`, their `rules` and its own `samples`. Tests are pooled, marker by marker,
// if `n_folds` is above 1.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_rroc_assess(const Rcpp::List& tests, int n_folds, double prevalence,
                           double confidence) {
  std::vector<std::vector<Assessment>> by_marker;
  for (SEXP each : tests) {
    const Rcpp::List test(each);
    const std::vector<rocrange::Column> markers = as_columns(test["markers"]);
    const std::vector<rocrange::Rule> rules = as_rules(test["rules"]);
    const rocrange::Cohort cohort = as_cohort(test["samples"]);
    by_marker.resize(markers.size());
    for (std::size_t j = 0; j < markers.size(); ++j) {
      by_marker[j].push_back(rocrange::assess(rules.at(j), markers[j], cohort));
    }
    Rcpp::checkUserInterrupt();
  }
  std::vector<Performance> all;
  all.reserve(by_marker.size());
  for (const auto& found : by_marker) {
    all.push_back(n_folds > 1 ? rocrange::FoldPooler(found, n_folds, confidence).pool(prevalence)
                              : rocrange::performance(found.front(), prevalence, confidence));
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
  const std::vector<Restriction> found = rocrange::bootstrap_optimum(
      as_column(marker), as_cohort(samples), {min_kept}, as_plan(plan), executor);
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
