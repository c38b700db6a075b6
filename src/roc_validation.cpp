// Bindings that judge cut-offs and models on held-out samples, and that plan a study.
#include <Rcpp.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <vector>

#include "convert.h"
#include "convert_roc.h"
#include "core/roc/held_out.h"
#include "core/roc/pooling.h"
#include "core/roc/precision.h"
#include "core/roc/size.h"

namespace {

using Rcpp::Named;
using rocrange::Assessment;
using rocrange::Call;
using rocrange::Performance;

std::vector<Call> as_calls(const Rcpp::IntegerVector& codes) {
  std::vector<Call> calls(codes.size());
  std::transform(codes.begin(), codes.end(), calls.begin(), [](int code) {
    return code == NA_INTEGER ? Call::missing : static_cast<Call>(code - 1);
  });
  return calls;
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

// [[Rcpp::export(rng = false)]]
SEXP cpp_roc_classify(SEXP marker, double rule_out, double rule_in, bool lower) {
  const rocrange::Column values = as_column(marker);
  std::vector<Call> calls(Rf_xlength(marker));
  for (std::size_t row = 0; row < calls.size(); ++row)
    calls[row] = rocrange::call_at(values[row], rule_out, rule_in, lower);
  return pack_calls(calls);
}

// Each test has the `values` of markers, whether they run `lower`, and their `calls`, which are NA
// for the rows that it does not count. Tests are pooled, marker by marker, if `n_folds` is above 1.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_assess(const Rcpp::List& tests, const Rcpp::List& samples, int n_folds,
                      double prevalence, double confidence) {
  const rocrange::Cohort cohort = as_cohort(samples);
  const auto designs =
      cohort.counts_independent_samples() ? nullptr : std::make_unique<rocrange::Designs>(cohort);
  std::vector<std::vector<Assessment>> by_marker;
  std::vector<Performance> all;
  for (SEXP each : tests) {
    const Rcpp::List test(each);
    const std::vector<rocrange::Marker> markers = as_markers(test);
    by_marker.resize(markers.size());
    for (std::size_t j = 0; j < markers.size(); ++j) {
      const rocrange::Marker& marker = markers[j];
      const auto calls = as_calls(VECTOR_ELT(test["calls"], static_cast<R_xlen_t>(j)));
      const auto aligned = designs ? designs->of(marker.values) : nullptr;
      const Assessment& found = by_marker[j].emplace_back(
          aligned ? assess(calls, rocrange::AdjustedMarker(*aligned, marker.values), marker.lower)
                  : assess(calls, marker, cohort));
      if (n_folds > 1) continue;
      const auto shares =
          aligned ? effective_shares(calls, aligned->design, confidence) : rates_of(found);
      all.push_back(performance(found, shares, prevalence, confidence));
    }
    Rcpp::checkUserInterrupt();
  }
  for (std::size_t j = 0; n_folds > 1 && j < by_marker.size(); ++j) {
    all.push_back(rocrange::FoldPooler(by_marker[j], n_folds, confidence).pool(prevalence));
  }
  return pack_performances(all);
}

// Each of one or two `models` has the scores of the `full` model and a matrix of those `of_fold`.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_roc_models(const Rcpp::List& models, const Rcpp::List& samples,
                          const Rcpp::List& folds, int n_folds, bool wald, int alternative,
                          double confidence) {
  std::vector<rocrange::Refits> refits;
  for (SEXP each : models) {
    const Rcpp::List model(each);
    refits.push_back({as_column(model["full"]), as_columns(model["of_fold"])});
  }
  const rocrange::Difference found =
      rocrange::ModelValidation(as_cohort(samples), as_columns(folds), n_folds).compare(refits);
  const rocrange::Estimate auc =
      auc_estimate(found.first, found.spread.variance,
                   wald ? rocrange::AucInterval::wald : rocrange::AucInterval::logit,
                   rocrange::critical_value(confidence, found.spread.df));
  const std::vector<rocrange::WaldTest> tests{
      test_difference(found, static_cast<rocrange::Alternative>(alternative), confidence)};
  return Rcpp::List::create(
      Named("first") = found.first, Named("second") = found.second,
      Named("auc") = pack_estimates({auc}),
      Named("p_against_chance") = pack(
          tests, [&](const auto& /*test*/) { return logit_p_value(found.first, found.spread); }),
      Named("test") = pack_wald_tests(tests, [](const rocrange::WaldTest& test) { return test; }),
      Named("n_pos") = found.spread.n_pos, Named("n_neg") = found.spread.n_neg);
}

// `curves` come from cpp_roc_curve(), with the `aucs` and their standard `errors`.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_roc_mean(const Rcpp::List& curves, const std::vector<double>& aucs,
                        const std::vector<double>& errors, const std::vector<double>& fpr,
                        int n_folds, double n_pos, double confidence) {
  std::vector<rocrange::Curve> folds;
  for (SEXP curve : curves) folds.push_back(as_traced_curve(curve));
  rocrange::FoldMean mean;
  for (std::size_t k = 0; k < aucs.size(); ++k) mean.add(aucs[k], errors[k] * errors[k]);
  const rocrange::Estimate auc =
      auc_estimate(mean.mean(), mean.variance(n_folds, confidence), rocrange::AucInterval::logit,
                   rocrange::critical_value(confidence));
  return Rcpp::List::create(
      Named("auc") = pack_estimates({auc}),
      Named("band") = pack_estimates(mean_curve(folds, fpr, n_folds, n_pos, confidence)));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_roc_precision(const Rcpp::List& data, double confidence) {
  const rocrange::Cohort samples = as_samples(data);
  const rocrange::Marker marker = as_markers(data).front();
  const rocrange::Design design(samples.complete_in(marker.values));
  return pack_estimates({average_precision(marker, design, confidence)});
}

// `assumed` comes from assumed_values() and `plan` from roc_size(). The plan has sizes `n_pos`,
// or for each size to find a `goal`. The result is empty if one cannot be reached.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_roc_size(const Rcpp::List& assumed, const Rcpp::List& plan) {
  using rocrange::Assumption;
  using rocrange::PlannedStudy;
  const auto number = [&](const char* name) { return Rcpp::as<double>(plan[name]); };
  const auto values = Rcpp::as<std::vector<double>>(assumed["values"]);
  Assumption truth{static_cast<Assumption::Kind>(Rcpp::as<int>(assumed["kind"])), values[0],
                   rocrange::binormal_components(values[0])};
  if (SEXP pilot = assumed["pilot"]; Rf_isNull(pilot) == 0) {
    truth =
        assume_as_pilot(as_markers(pilot), as_samples(pilot), Rcpp::as<bool>(assumed["paired"]));
  } else if (truth.kind == Assumption::Kind::difference) {
    truth.value -= values[1];
    truth.components = rocrange::binormal_components(values[0], values[1],
                                                     Rcpp::as<double>(assumed["correlation"]));
  }
  const auto n_neg = [&](double n_pos) {
    return std::max(2.0, std::ceil(number("ratio") * n_pos * (1 - 1e-12)));
  };
  const auto power = [&](double n) {
    return std::isnan(number("null"))
               ? rocrange::kNaN
               : PlannedStudy(truth, n, n_neg(n)).power(number("null"), number("tail"));
  };
  const auto margin = [&](double n) {
    return PlannedStudy(truth, n, n_neg(n)).margin(number("confidence"));
  };
  auto n_pos = Rcpp::as<std::vector<double>>(plan["n_pos"]);
  const auto goals = Rcpp::as<std::vector<double>>(plan["goal"]);
  const bool by_margin = Rcpp::as<bool>(plan["by_margin"]);
  for (const double goal : goals) {
    const auto is_enough = [&](double n) {
      return by_margin ? margin(n) <= goal : power(n) >= goal;
    };
    n_pos.push_back(rocrange::fewest_cases(is_enough, number("most"),
                                           truth.kind >= Assumption::Kind::sensitivity ? 20 : 0));
  }
  if (std::any_of(n_pos.begin(), n_pos.end(), [](double n) { return std::isnan(n); })) return {};
  return Rcpp::List::create(
      Named("value") = truth.value, Named("n_pos") = n_pos, Named("n_neg") = pack(n_pos, n_neg),
      Named("power") = pack(n_pos, power), Named("margin") = pack(n_pos, margin));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_auc_interval(double auc, double error, bool wald, double confidence) {
  return pack_estimates({auc_estimate(
      auc, error * error, wald ? rocrange::AucInterval::wald : rocrange::AucInterval::logit,
      rocrange::critical_value(confidence))});
}
