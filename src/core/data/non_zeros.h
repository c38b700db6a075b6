// The values of markers that are not zero, wherever the caller keeps them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <vector>

#include "../numerics/executor.h"
#include "column.h"

namespace rocrange {

// A run of markers. Those that are rows of one sparse matrix are copied into columns, since looking
// up each of their values would take far longer than all else.
class NonZeros {
 public:
  // A copy stays below `most_copied` values, or else is of one marker.
  NonZeros(const std::vector<Column>& markers, std::size_t n_rows,
           std::size_t most_copied = 12000000)
      : markers_(markers),
        matrix_(markers[0].matrix_of_rows()),
        n_rows_(n_rows),
        most_copied_(most_copied) {
    if (matrix_ == nullptr) return;
    sizes_.resize(matrix_->n_rows);
    for (int k = 0; k < matrix_->column_starts[n_rows]; ++k) ++sizes_[matrix_->rows[k]];
  }

  // Turns to the run that starts at the marker `first`, and returns its end.
  std::size_t take_from(std::size_t first) {
    if (matrix_ == nullptr) return markers_.size();
    int lowest = markers_[first].index();
    int highest = lowest;
    std::size_t end = first;
    for (std::size_t size = 0; end < markers_.size(); ++end) {
      size += sizes_[markers_[end].index()];
      if (size > most_copied_ && end > first) break;
      lowest = std::min(lowest, markers_[end].index());
      highest = std::max(highest, markers_[end].index());
    }
    copy_rows(lowest, highest);
    return end;
  }

  // Calls visit(row, value) for each value of marker `j` that is not zero, missing ones too.
  template <class Visit>
  void read(std::size_t j, Visit visit) const {
    if (matrix_ == nullptr) return markers_[j].for_each_non_zero(n_rows_, visit);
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

  void copy_rows(int lowest, int highest) {
    starts_.assign(highest - lowest + 3, 0);
    std::partial_sum(&sizes_[lowest], &sizes_[highest] + 1, starts_.begin() + 2);
    if (starts_.back() > capacity_) {
      entries_.reset();
      // NOLINTNEXTLINE(modernize-make-unique): it would zero them
      entries_.reset(new Entry[capacity_ = starts_.back()]);
    }
    // Mostly a run starts where the last one ended, and a search would miss the cache.
    const bool goes_on = !places_.empty() && lowest == highest_ + 1;
    places_.resize(n_rows_);
    const int* rows = matrix_->rows;
    for (std::size_t column = 0; column < n_rows_; ++column) {
      allow_interrupt_at(column);
      const int end = matrix_->column_starts[column + 1];
      int at = goes_on ? places_[column] : matrix_->column_starts[column];
      if (!goes_on) at = static_cast<int>(std::lower_bound(rows + at, rows + end, lowest) - rows);
      if (goes_on && column + 4 < n_rows_) {
        __builtin_prefetch(rows + places_[column + 4]);
        __builtin_prefetch(matrix_->values + places_[column + 4]);
      }
      for (; at < end && rows[at] <= highest; ++at) {
        entries_[starts_[rows[at] - lowest + 1]++] = {matrix_->values[at],
                                                      static_cast<std::uint32_t>(column)};
      }
      places_[column] = at;
    }
    lowest_ = lowest;
    highest_ = highest;
  }

  const std::vector<Column>& markers_;
  const SparseMatrix* matrix_;
  std::size_t n_rows_;
  std::size_t most_copied_;
  std::vector<std::size_t> sizes_;  // of the matrix's rows
  std::vector<int> places_;         // in each of its columns, after the run
  std::size_t capacity_ = 0;
  int highest_ = 0;
  int lowest_ = 0;
  std::vector<std::size_t> starts_;
  std::unique_ptr<Entry[]> entries_;  // NOLINT(modernize-avoid-c-arrays): a vector would zero them
};

// Calls body(j, non_zeros, worker) for every marker.
template <class Body>
void for_each_marker(const std::vector<Column>& markers, std::size_t n_rows, Executor& executor,
                     Body body) {
  if (markers.empty()) return;
  NonZeros non_zeros(markers, n_rows);
  for (std::size_t first = 0; first < markers.size();) {
    const std::size_t end = non_zeros.take_from(first);
    executor.for_each(
        end - first, static_cast<double>(end - first),
        [&](std::size_t k, std::size_t worker) { body(first + k, non_zeros, worker); });
    first = end;
  }
}

}  // namespace rocrange
