// A view of one marker's values, in the caller's memory.
#pragma once

#include <cstddef>
#include <limits>

namespace rocrange {

class Column {
 public:
  static constexpr int kMissingInteger = std::numeric_limits<int>::min();

  explicit Column(const double* values) : reals_(values) {}
  explicit Column(const int* values) : integers_(values) {}

  // NaN where the value is missing.
  double operator[](std::size_t row) const {
    if (reals_ != nullptr) return reals_[row];
    const int value = integers_[row];
    return value == kMissingInteger ? std::numeric_limits<double>::quiet_NaN() : value;
  }

 private:
  const double* reals_ = nullptr;
  const int* integers_ = nullptr;
};

}  // namespace rocrange
