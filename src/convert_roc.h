// Between R's objects and those of the classical core, which the restricted analysis uses too.
#pragma once

#include <Rcpp.h>

#include <cstddef>
#include <string>
#include <vector>

#include "convert.h"
#include "core/resampling/bootstrap.h"
#include "core/roc/compare.h"
#include "core/roc/rule.h"

// `data` comes from roc_data().
inline std::vector<rocrange::Marker> as_markers(const Rcpp::List& data) {
  const Rcpp::LogicalVector lower = data["lower"];
  std::vector<rocrange::Marker> markers;
  for (const rocrange::Column& column : as_columns(data["values"])) {
    markers.push_back({column, lower[static_cast<R_xlen_t>(markers.size())] != 0});
  }
  return markers;
}

inline rocrange::Cohort as_samples(const Rcpp::List& data) { return as_cohort(data["samples"]); }

inline const Names<rocrange::Side> kSides{
    {"all", rocrange::Side::all}, {"high", rocrange::Side::high}, {"low", rocrange::Side::low}};

inline rocrange::AucInterval as_interval(const std::string& name) {
  using rocrange::AucInterval;
  return as_enum<AucInterval>(name, {{"logit", AucInterval::logit}, {"wald", AucInterval::wald}});
}

inline rocrange::Alternative as_alternative(const std::string& name) {
  using rocrange::Alternative;
  return as_enum<Alternative>(name, {{"two.sided", Alternative::two_sided},
                                     {"greater", Alternative::greater},
                                     {"less", Alternative::less}});
}

// `scope` comes from area_scope().
inline rocrange::AreaScope as_scope(const Rcpp::List& scope) {
  using rocrange::AreaScale;
  const Rcpp::NumericVector fpr = scope["fpr"];
  const Rcpp::NumericVector tpr = scope["tpr"];
  return {{fpr[0], fpr[1], tpr[0], tpr[1]},
          as_enum<AreaScale>(scope["scale"], {{"raw", AreaScale::raw},
                                              {"rectangle", AreaScale::rectangle},
                                              {"mcclish", AreaScale::mcclish}})};
}

// `plan` comes from boot_plan().
inline rocrange::BootPlan as_plan(const Rcpp::List& plan) {
  return {
      Rcpp::as<std::size_t>(plan["n_boot"]), as_seed(plan["seed"]),
      Rcpp::as<bool>(plan["stratified"]) ? rocrange::Within::classes : rocrange::Within::cohort};
}

inline Rcpp::List pack_comparisons(const std::vector<rocrange::Compared>& all,
                                   const std::string& alternative, double confidence) {
  using rocrange::Compared;
  std::vector<rocrange::WaldTest> tests;
  tests.reserve(all.size());
  for (const Compared& one : all)
    tests.push_back(test_difference(one.areas, as_alternative(alternative), confidence));
  return Rcpp::List::create(
      Rcpp::Named("first") = pack(all, [](const Compared& c) { return c.areas.first; }),
      Rcpp::Named("second") = pack(all, [](const Compared& c) { return c.areas.second; }),
      Rcpp::Named("test") =
          pack_wald_tests(tests, [](const rocrange::WaldTest& test) { return test; }),
      Rcpp::Named("n_pos") = pack(all, [](const Compared& c) { return c.n[1]; }),
      Rcpp::Named("n_neg") = pack(all, [](const Compared& c) { return c.n[0]; }));
}

template <class Items>
Rcpp::List pack_heterogeneity(const Items& items) {
  return Rcpp::List::create(
      Rcpp::Named("statistic") =
          pack(items, [](const auto& i) { return i.heterogeneity.statistic; }),
      Rcpp::Named("df") = pack(items, [](const auto& i) { return i.heterogeneity.df; }));
}

template <class Items, class Field>
Rcpp::List pack_confusion(const Items& items, Field field) {
  return Rcpp::List::create(
      Rcpp::Named("tp") = pack(items, [&](const auto& item) { return field(item).tp; }),
      Rcpp::Named("fp") = pack(items, [&](const auto& item) { return field(item).fp; }),
      Rcpp::Named("tn") = pack(items, [&](const auto& item) { return field(item).tn; }),
      Rcpp::Named("fn") = pack(items, [&](const auto& item) { return field(item).fn; }));
}

// A table of estimates for each measure.
template <class Items, class Field>
Rcpp::List pack_measures(const Items& items, Field field) {
  Rcpp::List measures;
  for (std::size_t m = 0; m < rocrange::kMeasureNames.size(); ++m) {
    measures[rocrange::kMeasureNames[m]] =
        pack_estimates(items, [&](const auto& item) { return field(item)[m]; });
  }
  return measures;
}
