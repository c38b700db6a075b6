// Between R's objects and those of the classical core, which the restricted analysis uses too.
#pragma once

#include <Rcpp.h>

#include <cstddef>
#include <string>
#include <vector>

#include "convert.h"
#include "core/resampling/bootstrap.h"
#include "core/roc/area.h"
#include "core/roc/cutoff.h"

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

// `region` comes from roc_region().
inline rocrange::AreaScope as_region(const Rcpp::List& region) {
  const Rcpp::NumericVector fpr = region["fpr"];
  const Rcpp::NumericVector tpr = region["tpr"];
  const auto scale = Rcpp::as<std::string>(region["scale"]);
  using rocrange::AreaScale;
  return {{fpr[0], fpr[1], tpr[0], tpr[1]},
          scale == "raw" ? AreaScale::raw
                         : (scale == "mcclish" ? AreaScale::mcclish : AreaScale::rectangle)};
}

// `traced` comes from cpp_roc_curve().
inline rocrange::Curve as_traced_curve(const Rcpp::List& traced) {
  const Rcpp::NumericVector tp = traced["tp"];
  const Rcpp::NumericVector fp = traced["fp"];
  rocrange::Curve curve;
  for (R_xlen_t i = 0; i < tp.size(); ++i) curve.points.push_back({0, tp[i], fp[i]});
  return curve;
}

// 1 is negative, 2 positive and 3 unclassifiable.
inline Rcpp::RObject pack_calls(const std::vector<rocrange::Call>& calls) {
  return pack(calls, [](rocrange::Call call) {
    return call == rocrange::Call::missing ? NA_INTEGER : static_cast<int>(call) + 1;
  });
}

// `plan` comes from boot_plan().
inline rocrange::BootPlan as_plan(const Rcpp::List& plan) {
  return {
      Rcpp::as<std::size_t>(plan["n_boot"]), as_seed(plan["seed"]),
      Rcpp::as<bool>(plan["stratified"]) ? rocrange::Within::classes : rocrange::Within::cohort};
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
