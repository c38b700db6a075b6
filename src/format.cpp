// What printouts need at a speed that R cannot give.
#include <Rcpp.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <vector>

#include "convert.h"

namespace {

constexpr int kMostDigits = 17;

struct RoundedCut {
  double cut = 0;
  int digits = 0;
  double nearest = R_NaN;  // of the values that it calls
};

// As R reads the printed number back.
double rounded(double value, int digits) {
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%.*g", digits, value);
  return R_strtod(text.data(), nullptr);
}

template <class IsGood>
int fewest_digits(double cut, int digits, IsGood is_good) {
  if (std::abs(cut) < 1e15)
    digits = std::max(digits, std::snprintf(nullptr, 0, "%.0f", std::abs(cut)));
  while (digits < kMostDigits && !is_good(rounded(cut, digits))) ++digits;
  return digits;
}

// A lower marker's cut calls the values at or below it, as its negative calls theirs at or above.
RoundedCut round_between(double cut, const rocrange::Column& values, int n_rows, bool lower,
                         int digits) {
  const double sign = lower ? -1 : 1;
  double below = R_NegInf;
  double above = R_PosInf;
  rocrange::Column::Reader read(values);
  for (int row = 0; row < n_rows; ++row) {
    const double value = sign * read(row);
    below = value < sign * cut && value > below ? value : below;
    above = value >= sign * cut && value < above ? value : above;
  }
  const auto splits_alike = [&](double other) {
    return sign * other > below && sign * other <= above;
  };
  const int needed = fewest_digits(cut, digits, splits_alike);
  // A cut that lies a rounding error beside a value cuts as well halfway to the next one.
  const double halfway = sign * (below / 2 + above / 2);
  if (needed <= 15 || !std::isfinite(halfway) || !splits_alike(halfway))
    return {cut, needed, sign * above};
  return {halfway, fewest_digits(halfway, digits, splits_alike), sign * above};
}

}  // namespace

// Each cut, with as many digits as it takes to split the `n_rows` values of its `marker` (from 1)
// as it does. Without values, it takes those that give the cut back.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_round_cuts(const Rcpp::NumericVector& cuts, SEXP values,
                          const Rcpp::IntegerVector& marker, int n_rows,
                          const Rcpp::LogicalVector& lower, int digits) {
  const auto columns =
      Rf_isNull(values) != 0 ? std::vector<rocrange::Column>() : as_columns(values);
  std::vector<RoundedCut> all;
  for (R_xlen_t i = 0; i < cuts.size(); ++i) {
    const double cut = cuts[i];
    if (!std::isfinite(cut)) {
      all.push_back({cut, digits});
    } else if (columns.empty()) {
      all.push_back({cut, std::min(15, fewest_digits(cut, digits,
                                                     [&](double other) { return other == cut; }))});
    } else {
      all.push_back(round_between(cut, columns.at(marker[i] - 1), n_rows, lower[i] != 0, digits));
      Rcpp::checkUserInterrupt();
    }
  }
  return Rcpp::List::create(
      Rcpp::Named("cut") = pack(all, [](const RoundedCut& c) { return c.cut; }),
      Rcpp::Named("nearest") = pack(all, [](const RoundedCut& c) { return c.nearest; }),
      Rcpp::Named("digits") = pack(all, [](const RoundedCut& c) { return c.digits; }));
}
