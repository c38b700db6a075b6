// What the input module needs at a speed that R cannot give.
#include <Rcpp.h>

#include <cmath>
#include <vector>

#include "convert.h"
#include "core/data/oddities.h"

// The zeros and the ones of a plain vector, or NULL if it has any other value but NA.
// [[Rcpp::export(rng = false)]]
SEXP cpp_count_binary(SEXP values) {
  const rocrange::Column column = as_column(values);
  const R_xlen_t n = Rf_xlength(values);
  R_xlen_t n_zeros = 0;
  R_xlen_t n_ones = 0;
  R_xlen_t n_present = 0;
  for (R_xlen_t row = 0; row < n; ++row) {
    const double value = column[row];
    n_zeros += static_cast<R_xlen_t>(value == 0);
    n_ones += static_cast<R_xlen_t>(value == 1);
    n_present += static_cast<R_xlen_t>(!std::isnan(value));
  }
  if (n_zeros + n_ones < n_present) return R_NilValue;
  return Rcpp::IntegerVector::create(n_zeros, n_ones);
}

// What each of some plain numeric columns looks like, if not like a measurement.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_odd_columns(const Rcpp::List& columns) {
  std::vector<rocrange::Oddities> all;
  for (SEXP column : columns)
    all.push_back(rocrange::find_oddities(as_column(column), Rf_xlength(column)));
  return Rcpp::List::create(
      Rcpp::Named("runs") =
          pack(all, [](const rocrange::Oddities& o) { return o.is_running_number; }),
      Rcpp::Named("code") = pack(all, [](const rocrange::Oddities& o) { return o.code; }));
}
