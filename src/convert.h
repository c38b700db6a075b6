// Between R's objects and the core's.
#pragma once

#include <Rcpp.h>

#include <cmath>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "core/cohort.h"
#include "core/column.h"
#include "core/intervals.h"

inline rocrange::Column as_column(SEXP values, R_xlen_t offset = 0) {
  if (TYPEOF(values) == REALSXP) return rocrange::Column(REAL_RO(values) + offset);
  return rocrange::Column(INTEGER_RO(values) + offset);
}

// Views of a matrix's columns or of a list's vectors; nothing is copied.
inline std::vector<rocrange::Column> as_columns(SEXP markers) {
  const bool is_list = TYPEOF(markers) == VECSXP;
  const R_xlen_t n_markers = is_list ? Rf_xlength(markers) : Rf_ncols(markers);
  std::vector<rocrange::Column> columns;
  columns.reserve(n_markers);
  for (R_xlen_t j = 0; j < n_markers; ++j) {
    columns.push_back(is_list ? as_column(VECTOR_ELT(markers, j))
                              : as_column(markers, j * Rf_nrows(markers)));
  }
  return columns;
}

// `labels` is logical, NA for rows that are left out; `strata` is NULL or integer codes from 0.
inline rocrange::Cohort as_cohort(SEXP labels, SEXP strata = R_NilValue) {
  return rocrange::make_cohort(LOGICAL_RO(labels),
                               Rf_isNull(strata) != 0 ? nullptr : INTEGER_RO(strata),
                               Rf_xlength(labels));
}

// `seed` comes from draw_seed().
inline std::uint64_t as_seed(const Rcpp::IntegerVector& seed) {
  return static_cast<std::uint64_t>(seed[0]) << 32U | static_cast<std::uint64_t>(seed[1]);
}

// One R vector from one field of each item. The core's NaN is R's NA.
template <class Items, class Field>
Rcpp::RObject pack(const Items& items, Field field) {
  using Value = std::decay_t<decltype(field(*items.begin()))>;
  constexpr int kType = std::is_same_v<Value, bool>       ? LGLSXP
                        : std::is_floating_point_v<Value> ? REALSXP
                                                          : INTSXP;
  Rcpp::Vector<kType> packed(Rcpp::no_init(static_cast<R_xlen_t>(items.size())));
  auto* to = packed.begin();
  for (const auto& item : items) {
    const Value value = field(item);
    if constexpr (kType == REALSXP) {
      *to++ = std::isnan(value) ? NA_REAL : value;
    } else {
      *to++ = static_cast<int>(value);
    }
  }
  return packed;
}

// Columns with broom's names, from one estimate of each item.
template <class Items, class Field>
Rcpp::List pack_estimates(const Items& items, Field field) {
  return Rcpp::List::create(
      Rcpp::Named("estimate") = pack(items, [&](const auto& i) { return field(i).value; }),
      Rcpp::Named("std.error") = pack(items, [&](const auto& i) { return field(i).std_error; }),
      Rcpp::Named("conf.low") = pack(items, [&](const auto& i) { return field(i).low; }),
      Rcpp::Named("conf.high") = pack(items, [&](const auto& i) { return field(i).high; }));
}

inline Rcpp::List pack_estimates(const std::vector<rocrange::Estimate>& estimates) {
  return pack_estimates(estimates, [](const rocrange::Estimate& estimate) { return estimate; });
}
