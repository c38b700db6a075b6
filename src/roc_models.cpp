// Bindings that judge models on held-out samples, and that plan a study.
#include <Rcpp.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include "convert.h"
#include "convert_roc.h"
#include "core/roc/held_out.h"

#include "core/roc/size.h"

using Rcpp::Named;

// Each of one or two `models` has the scores of the `full` model and a matrix of those `of_fold`.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_roc_models(const Rcpp::List& models, const Rcpp::List& samples,
                          const Rcpp::List& folds, int n_folds, const std::string& alternative,
                          double confidence) {
  std::vector<rocrange::Refits> refits;
  for (SEXP each : models) {
    const Rcpp::List model(each);
    refits.push_back({as_column(model["full"]), as_columns(model["of_fold"])});
  }
  const rocrange::Cohort cohort = as_cohort(samples);
  const rocrange::Areas found =
      rocrange::ModelValidation(cohort, as_columns(folds), n_folds).compare(refits);
  Rcpp::List packed =
      pack_comparisons({{found, class_sizes(cohort, refits[0].full)}}, alternative, confidence);
  packed["df"] = found.variance.df;
  return packed;
}

// The interval and the test against chance of an AUC whose standard error is known.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_auc_interval(double auc, double error, double df, const std::string& interval,
                            double confidence) {
  const rocrange::AreaVariance variance{{error * error, df}};
  Rcpp::List packed =
      pack_estimates({area_interval(auc, variance, as_interval(interval), confidence)});
  packed["p.value"] = pack(std::vector{auc}, [&](double a) { return logit_p_value(a, variance); });
  return packed;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_mean_curve(const Rcpp::List& data, const std::vector<double>& fpr,
                          double confidence) {
  return pack_estimates(
      mean_curve(rocrange::Study(as_samples(data)), as_markers(data).front(), fpr, confidence));
}

// `assumed` comes from assumed_values() and `plan` from roc_size(). The plan has sizes `n_pos`,
// or for each size to find a `goal`. The result is empty if one cannot be reached.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_roc_size(const Rcpp::List& assumed, const Rcpp::List& plan) {
  using rocrange::Assumption;
  using rocrange::PlannedStudy;
  const auto number = [&](const char* name) { return Rcpp::as<double>(plan[name]); };
  const auto values = Rcpp::as<std::vector<double>>(assumed["values"]);
  using Kind = Assumption::Kind;
  const Names<Kind> kinds{{"auc", Kind::auc},
                          {"difference", Kind::difference},
                          {"sensitivity", Kind::sensitivity},
                          {"specificity", Kind::specificity}};
  Assumption truth{as_enum(assumed["kind"], kinds), values[0],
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
