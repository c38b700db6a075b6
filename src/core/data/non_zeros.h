// The values of markers that are not zero, wherever the caller keeps them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "../numerics/executor.h"
#include "column.h"

namespace rocrange {

// A run of markers. Those that are rows of one sparse matrix are copied into columns, since looking
// up each of their values would take far longer than all else.
class NonZeros {
 public:
  NonZeros(const std::vector<Column>& markers, std::size_t first, std::size_t last,
           std::size_t n_rows)
      : markers_(markers), n_rows_(n_rows) {
    const SparseMatrix* matrix = markers[first].matrix_of_rows();
    if (matrix == nullptr) return;
    int lowest = markers[first].index();
    int highest = lowest;
    for (std::size_t j = first; j < last; ++j) {
      lowest = std::min(lowest, markers[j].index());
      highest = std::max(highest, markers[j].index());
    }
    lowest_ = lowest;
    const auto for_each_entry = [&](auto visit) {
      for (std::size_t column = 0; column < n_rows; ++column) {
        allow_interrupt_at(column);
        const int* end = matrix->rows + matrix->column_starts[column + 1];
        for (const int* at =
                 std::lower_bound(matrix->rows + matrix->column_starts[column], end, lowest);
             at < end && *at <= highest; ++at)
          visit(*at - lowest, column, matrix->values[at - matrix->rows]);
      }
    };
    starts_.resize(highest - lowest + 3);
    for_each_entry([&](int row, std::size_t /*column*/, double /*value*/) { ++starts_[row + 2]; });
    for (std::size_t k = 1; k < starts_.size(); ++k) starts_[k] += starts_[k - 1];
    // NOLINTNEXTLINE(modernize-make-unique): it would zero them
    entries_.reset(new Entry[starts_.back()]);
    for_each_entry([&](int row, std::size_t column, double value) {
      entries_[starts_[row + 1]++] = {value, static_cast<std::uint32_t>(column)};
    });
  }

  // Calls visit(row, value) for each value of marker `j` that is not zero, missing ones too.
  template <class Visit>
  void read(std::size_t j, Visit visit) const {
    if (starts_.empty()) return markers_[j].for_each_non_zero(n_rows_, visit);
    const std::size_t own = markers_[j].index() - lowest_;
    for (std::size_t k = starts_[own]; k < starts_[own + 1]; ++k) {
      if (entries_[k].value != 0) visit(entries_[k].row, entries_[k].value);
    }
  }

 private:
#pragma pack(push, 4)
  struct Entry {
    double value;
    std::uint32_t row;
  };
#pragma pack(pop)

  const std::vector<Column>& markers_;
  std::size_t n_rows_;
  int lowest_ = 0;
  std::vector<std::size_t> starts_;
  std::unique_ptr<Entry[]> entries_;  // NOLINT(modernize-avoid-c-arrays): a vector would zero them
};

// Calls body(j, non_zeros, worker) for every marker.
template <class Body>
void for_each_marker(const std::vector<Column>& markers, std::size_t n_rows, Executor& executor,
                     Body body) {
  const SparseMatrix* matrix = markers.empty() ? nullptr : markers[0].matrix_of_rows();
  std::vector<std::size_t> ends;
  if (matrix != nullptr) {
    // A copy stays below this many values, or else is of one marker.
    constexpr std::size_t kMostCopied = 12000000;
    std::vector<std::size_t> sizes(matrix->n_rows);
    for (int k = 0; k < matrix->column_starts[n_rows]; ++k) ++sizes[matrix->rows[k]];
    std::size_t size = 0;
    for (std::size_t j = 0; j < markers.size(); ++j) {
      size += sizes[markers[j].index()];
      if (size > kMostCopied && j > 0) {
        ends.push_back(j);
        size = sizes[markers[j].index()];
      }
    }
  }
  ends.push_back(markers.size());
  std::size_t first = 0;
  for (const std::size_t end : ends) {
    if (end == first) continue;
    const NonZeros non_zeros(markers, first, end, n_rows);
    executor.for_each(
        end - first, static_cast<double>(end - first),
        [&](std::size_t k, std::size_t worker) { body(first + k, non_zeros, worker); });
    first = end;
  }
}

}  // namespace rocrange
