// Bindings that apply rules and count their calls. `rule` comes from new_rule().
#include <Rcpp.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <vector>

#include "convert.h"
#include "convert_roc.h"
#include "core/roc/pooling.h"
#include "core/roc/transfer.h"

namespace {

using Rcpp::Named;
using rocrange::Assessment;
using rocrange::Call;
using rocrange::Performance;

const Names<Call> kCalls{{"negative", Call::negative},
                         {"positive", Call::positive},
                         {"unclassifiable", Call::unclassifiable}};

std::vector<rocrange::Rule> as_rules(const Rcpp::List& rule) {
  const std::vector<rocrange::Side> side = as_enums(rule["part"], kSides);
  const Rcpp::NumericVector threshold = rule["threshold"];
  const Rcpp::LogicalVector lower = rule["lower"];
  const Rcpp::NumericVector cutoff = rule["cutoff"];
  const Rcpp::NumericVector rule_out = rule["rule_out"];
  const Rcpp::NumericVector cutoff_high = rule["cutoff_high"];
  const Rcpp::LogicalVector outside = rule["outside"];
  std::vector<rocrange::Rule> all;
  all.reserve(side.size());
  for (R_xlen_t j = 0; j < cutoff.size(); ++j)
    all.push_back({side[j], threshold[j], lower[j] != 0, cutoff[j], rule_out[j], cutoff_high[j],
                   outside[j] != 0});
  return all;
}

Rcpp::List pack_performances(const std::vector<Performance>& all) {
  Rcpp::List counts = pack_confusion(all, [](const Performance& p) { return p.mean.counts; });
  counts["pos_unclassified"] =
      pack(all, [](const Performance& p) { return p.mean.pos_unclassified; });
  counts["neg_unclassified"] =
      pack(all, [](const Performance& p) { return p.mean.neg_unclassified; });
  Rcpp::List overall;
  for (std::size_t i = 0; i < rocrange::kOverallNames.size(); ++i) {
    overall[rocrange::kOverallNames[i]] =
        pack_estimates(all, [&](const Performance& p) { return p.overall[i]; });
  }
  return Rcpp::List::create(
      Named("counts") = counts, Named("overall") = overall,
      Named("measures") = pack_measures(all, [](const Performance& p) { return p.measures; }),
      Named("auc") = pack_estimates(all, [](const Performance& p) { return p.auc; }),
      Named("youden") = pack_estimates(all, [](const Performance& p) { return p.youden; }),
      Named("lr_unclassified") =
          pack_estimates(all, [](const Performance& p) { return p.lr_unclassified; }));
}

}  // namespace

// Each rule's calls, from its scores for the range and for the cut-offs.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_classify(const Rcpp::List& rule, const Rcpp::List& for_range,
                        const Rcpp::List& for_cutoff) {
  const std::vector<rocrange::Rule> rules = as_rules(rule);
  Rcpp::List by_rule(rules.size());
  for (R_xlen_t j = 0; j < by_rule.size(); ++j) {
    const rocrange::Column range = as_column(for_range[j]);
    const rocrange::Column cutoff = as_column(for_cutoff[j]);
    std::vector<Call> calls(Rf_xlength(for_range[j]));
    for (std::size_t row = 0; row < calls.size(); ++row)
      calls[row] = rules[j].call(range[row], cutoff[row]);
    by_rule[j] = pack_enums(
        calls, [](Call call) { return call; }, kCalls);
  }
  return by_rule;
}

// Each test has, for each rule, its marker's `values`, whether they run `lower`, and its `calls`,
// which are NA for the rows that it does not count. Tests are pooled if `n_folds` is above 1.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_assess(const Rcpp::List& tests, const Rcpp::List& samples, int n_folds,
                      double prevalence, double confidence) {
  const rocrange::Designs designs(as_cohort(samples));
  // Folds and rules mostly share their marker, which is then sorted once.
  std::optional<rocrange::Estimator> estimator;
  SEXP sorted = R_NilValue;
  std::vector<Performance> all;
  for (R_xlen_t j = 0; j < Rf_xlength(Rcpp::List(tests[0])["calls"]); ++j) {
    std::vector<Assessment> folds;
    for (SEXP each : tests) {
      const Rcpp::List test(each);
      SEXP values = VECTOR_ELT(test["values"], j);
      const std::vector<Call> calls = as_enums(VECTOR_ELT(test["calls"], j), kCalls, Call::missing);
      const rocrange::Marker marker{as_column(values)};
      const rocrange::Cohort& cohort = designs.cohort();
      if (n_folds > 1 && cohort.is_conditional()) {
        // The classes of a fold's lost samples must not be learnt from those that made its rule.
        const auto is_judged = [&](std::uint32_t i) {
          return calls[cohort[i].row] != Call::missing;
        };
        estimator.emplace(rocrange::Designs(cohort.subset(is_judged)), marker);
      } else if (!estimator || values != sorted) {
        estimator.emplace(designs, marker);
      }
      sorted = values;
      folds.push_back(assess(calls, *estimator, LOGICAL_RO(test["lower"])[j] != 0));
      if (n_folds == 1) {
        all.push_back(performance(folds[0], effective_rates(calls, estimator->design(), confidence),
                                  prevalence, confidence));
      }
      Rcpp::checkUserInterrupt();
    }
    if (n_folds > 1)
      all.push_back(rocrange::FoldPooler(folds, n_folds, confidence).pool(prevalence));
  }
  return pack_performances(all);
}

// The one-sided p-value of each marker's AUC.
// [[Rcpp::export(rng = false)]]
SEXP cpp_replication(const Rcpp::List& data) {
  const rocrange::Study study(as_samples(data));
  return pack(as_markers(data), [&](const rocrange::Marker& marker) {
    Rcpp::checkUserInterrupt();
    return study.p_greater(marker);
  });
}

// For each marker, whether its new values are on another scale in any of their `groups`, which are
// strata of the `samples`. `is_control` is empty if the classes are not known.
// [[Rcpp::export(rng = false)]]
SEXP cpp_other_scale(SEXP markers, const Rcpp::List& samples, SEXP new_markers,
                     const std::vector<int>& groups, const std::vector<bool>& is_control) {
  const rocrange::Cohort cohort = as_cohort(samples).classified();
  const std::vector<rocrange::Column> known = as_columns(markers);
  const std::vector<rocrange::Column> columns = as_columns(new_markers);
  const std::size_t n_groups =
      groups.empty() ? 0 : *std::max_element(groups.begin(), groups.end()) + 1;
  return pack(columns, [&](const rocrange::Column& column) {
    Rcpp::checkUserInterrupt();
    const rocrange::KnownScale scale(known[&column - columns.data()], cohort);
    std::vector<std::vector<double>> values(2 * n_groups);
    for (std::size_t row = 0; row < groups.size(); ++row) {
      values[groups[row]].push_back(column[row]);
      if (!is_control.empty() && is_control[row])
        values[n_groups + groups[row]].push_back(column[row]);
    }
    for (std::size_t k = 0; k < n_groups; ++k) {
      if (scale.differs(values[k], values[n_groups + k], k)) return true;
    }
    return false;
  });
}
