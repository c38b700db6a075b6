// A view of one marker's values, in the caller's memory.
#pragma once

#include <cstddef>
#include <limits>

namespace rocrange {

class Column {
 public:
  static constexpr int kMissingInteger = std::numeric_limits<int>::min();

  explicit Column(const double* values) : values_(values), is_real_(true) {}
  explicit Column(const int* values) : values_(values), is_real_(false) {}

  // NaN where the value is missing.
  double operator[](std::size_t row) const {
    if (is_real_) return static_cast<const double*>(values_)[row];
    const int value = static_cast<const int*>(values_)[row];
    return value == kMissingInteger ? std::numeric_limits<double>::quiet_NaN() : value;
  }

 private:
  const void* values_;
  bool is_real_;
};

}  // namespace rocrange
