// A view of one marker's values, in the caller's memory.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace rocrange {

// Compressed by columns, with each column's rows rising.
struct SparseMatrix {
  const double* values = nullptr;
  const int* rows = nullptr;
  const int* column_starts = nullptr;
  int n_rows = 0;

  double at(std::size_t row, std::size_t column) const {
    const int* last = rows + column_starts[column + 1];
    const int* found = std::lower_bound(rows + column_starts[column], last, static_cast<int>(row));
    return found != last && *found == static_cast<int>(row) ? values[found - rows] : 0;
  }
};

// One marker's value in each row, wherever the caller keeps them.
class Column {
 public:
  static constexpr int kMissingInteger = std::numeric_limits<int>::min();

  // A `stride` above 1 walks along a row of a matrix.
  explicit Column(const double* values, std::uint32_t stride = 1)
      : Column(values, stride, Kind::real) {}
  explicit Column(const int* values, std::uint32_t stride = 1)
      : Column(values, stride, Kind::integer) {}

  // One row or column of `matrix`, which must outlive the view.
  Column(const SparseMatrix& matrix, std::uint32_t index, bool is_row)
      : Column(&matrix, index, is_row ? Kind::sparse_row : Kind::sparse_column) {}

  // NaN where the value is missing.
  double operator[](std::size_t sample) const {
    if (kind_ == Kind::real) return static_cast<const double*>(values_)[sample * place_];
    if (kind_ != Kind::integer) return look_up(sample);
    const int value = static_cast<const int*>(values_)[sample * place_];
    return value == kMissingInteger ? std::numeric_limits<double>::quiet_NaN() : value;
  }

  // Null unless the marker is a row of a sparse matrix; and its index in that.
  const SparseMatrix* matrix_of_rows() const {
    return kind_ == Kind::sparse_row ? static_cast<const SparseMatrix*>(values_) : nullptr;
  }
  int index() const { return static_cast<int>(place_); }

  // Calls visit(row, value) for each value that is not zero, missing ones too.
  template <class Visit>
  void for_each_non_zero(std::size_t n_rows, Visit visit) const {
    if (kind_ != Kind::sparse_column) {
      for (std::size_t row = 0; row < n_rows; ++row) {
        if (const double value = (*this)[row]; value != 0) visit(row, value);
      }
      return;
    }
    const auto* matrix = static_cast<const SparseMatrix*>(values_);
    for (int k = matrix->column_starts[place_]; k < matrix->column_starts[place_ + 1]; ++k) {
      if (matrix->values[k] != 0) visit(matrix->rows[k], matrix->values[k]);
    }
  }

  // Reads rows in any order, but a sparse column's quickest when they rise.
  class Reader {
   public:
    explicit Reader(const Column& column) : column_(column) {
      if (column.kind_ != Kind::sparse_column) return;
      matrix_ = static_cast<const SparseMatrix*>(column.values_);
      next_ = matrix_->column_starts[column.place_];
      end_ = matrix_->column_starts[column.place_ + 1];
    }

    double operator()(std::uint32_t row) {
      if (matrix_ == nullptr || row < furthest_) return column_[row];
      furthest_ = row;
      while (next_ < end_ && matrix_->rows[next_] < static_cast<int>(row)) ++next_;
      return next_ < end_ && matrix_->rows[next_] == static_cast<int>(row) ? matrix_->values[next_]
                                                                           : 0;
    }

   private:
    const Column& column_;
    const SparseMatrix* matrix_ = nullptr;
    int next_ = 0;
    int end_ = 0;
    std::uint32_t furthest_ = 0;
  };

 private:
  enum class Kind : std::uint8_t { real, integer, sparse_row, sparse_column };

  Column(const void* values, std::uint32_t place, Kind kind)
      : values_(values), place_(place), kind_(kind) {}

  [[gnu::noinline]] double look_up(std::size_t sample) const {
    const auto* matrix = static_cast<const SparseMatrix*>(values_);
    return kind_ == Kind::sparse_row ? matrix->at(place_, sample) : matrix->at(sample, place_);
  }

  const void* values_;
  std::uint32_t place_;  // the stride, or the index in a sparse matrix
  Kind kind_;
};

}  // namespace rocrange
