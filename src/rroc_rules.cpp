// Bindings that apply and validate the rules of a restricted analysis.
#include <Rcpp.h>

#include <cstddef>
#include <vector>

#include "convert.h"
#include "convert_roc.h"
#include "core/restriction/pooling.h"
#include "core/restriction/stability.h"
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

}  // namespace

// For each marker, 1 (negative), 2 (positive), 3 (unclassifiable) or NA for each row.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_rroc_classify(const Rcpp::List& markers, const Rcpp::List& rules) {
  Rcpp::List calls(markers.size());
  R_xlen_t j = 0;
  for (const rocrange::Rule& rule : as_rules(rules)) {
    const rocrange::Column values = as_column(markers[j]);
    Rcpp::IntegerVector codes(Rf_xlength(markers[j]));
    for (R_xlen_t row = 0; row < codes.size(); ++row) {
      const rocrange::Call call = rule.call(values[row]);
      codes[row] = call == rocrange::Call::missing ? NA_INTEGER : static_cast<int>(call) + 1;
    }
    calls[j++] = codes;
  }
  return calls;
}

// Each test has `markers`, their `rules` and its own `labels`. Tests are pooled, marker by marker,
// if `n_folds` is above 1.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_rroc_assess(const Rcpp::List& tests, int n_folds, double prevalence,
                           double confidence) {
  std::vector<std::vector<Assessment>> by_marker;
  for (SEXP each : tests) {
    const Rcpp::List test(each);
    const std::vector<rocrange::Column> markers = as_columns(test["markers"]);
    const std::vector<rocrange::Rule> rules = as_rules(test["rules"]);
    const rocrange::Cohort cohort = as_cohort(test["labels"]);
    by_marker.resize(markers.size());
    for (std::size_t j = 0; j < markers.size(); ++j) {
      by_marker[j].push_back(rocrange::assess(rules.at(j), markers[j], cohort));
    }
    Rcpp::checkUserInterrupt();
  }
  const double z = rocrange::critical_value(confidence);
  std::vector<Performance> all;
  all.reserve(by_marker.size());
  for (const auto& found : by_marker) {
    all.push_back(n_folds > 1 ? rocrange::pooled_performance(found, n_folds, prevalence, z)
                              : rocrange::performance(found.front(), prevalence, z));
  }
  Rcpp::List counts = pack_confusion(all, [](const Performance& p) { return p.mean.counts; });
  counts["pos_unclassified"] =
      pack(all, [](const Performance& p) { return p.mean.pos_unclassified; });
  counts["neg_unclassified"] =
      pack(all, [](const Performance& p) { return p.mean.neg_unclassified; });
  Rcpp::List measures = pack_measures(all, [](const Performance& p) { return p.measures; });
  measures.push_front(pack_estimates(all, [](const Performance& p) { return p.auc; }), "rauc");
  measures.push_front(pack_estimates(all, [](const Performance& p) { return p.classifiable; }),
                      "classifiable");
  return Rcpp::List::create(Named("counts") = counts, Named("measures") = measures);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_rroc_stability(SEXP marker, SEXP labels, double min_kept, const Rcpp::List& plan,
                              const Rcpp::List& runner) {
  using rocrange::Restriction;
  RExecutor executor(runner);
  const std::vector<Restriction> found = rocrange::bootstrap_optimum(
      as_column(marker), as_cohort(labels), {min_kept}, as_plan(plan), executor);
  return Rcpp::List::create(
      Named("side") = pack(found, [](const Restriction& r) { return r.side; }),
      Named("threshold") = pack(found, [](const Restriction& r) { return r.threshold; }));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_share_estimates(const std::vector<double>& hits, double n, double confidence) {
  return pack_estimates(hits, [&](double count) {
    return rocrange::share_estimate(count, n, rocrange::critical_value(confidence));
  });
}
