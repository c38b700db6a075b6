// Signs that a column of a table is no measurement, or has a code for missing values.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "../numerics/normal.h"
#include "column.h"

namespace rocrange {

struct Oddities {
  bool is_running_number = false;
  double code = kNaN;  // a repeated value far outside all others, such as -999
};

namespace detail {

// The largest of some values, how often it comes, and the next largest.
struct Top {
  double value = -kInfinity;
  double count = 0;
  double next = -kInfinity;

  void add(double x) {
    if (x > value) {
      *this = {x, 1, value};
    } else if (x == value) {
      ++count;
    } else {
      next = std::max(next, x);
    }
  }

  // A row of nines need only be well apart. `bottom` is the smallest value.
  bool is_code(double bottom) const {
    const double digits = std::log10(std::abs(value) + 1);
    const bool is_nines = digits >= 2 && digits == std::round(digits);
    return count > 1 && value != 0 && next > bottom &&
           value - next > (is_nines ? 0.5 : 20) * (next - bottom);
  }
};

}  // namespace detail

// A running number is whole, and mostly one more than in the row above.
inline Oddities find_oddities(const Column& column, std::size_t n_rows) {
  constexpr double kFewest = 10;
  detail::Top high;
  detail::Top low;
  double n = 0;
  double n_steps = 0;
  double last = kNaN;
  for (std::size_t row = 0; row < n_rows; ++row) {
    const double value = column[row];
    if (!std::isfinite(value)) continue;
    high.add(value);
    low.add(-value);
    ++n;
    n_steps += static_cast<double>(value == last + 1 && value == std::floor(value));
    last = value;
  }
  if (n < kFewest) return {};
  const bool has_room = high.value + low.value >= std::max(kFewest - 1, n / 4);
  return {has_room && n_steps >= 0.6 * n,
          high.is_code(-low.value) ? high.value : (low.is_code(-high.value) ? -low.value : kNaN)};
}

}  // namespace rocrange
