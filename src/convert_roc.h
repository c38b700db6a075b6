// Between R's objects and those of the classical core, which the restricted analysis uses too.
#pragma once

#include <Rcpp.h>

#include <cstddef>

#include "convert.h"
#include "core/resampling/bootstrap.h"
#include "core/roc/cutoff.h"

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
