// A marker ranked once for several classes. Its zeros are counted and never touched.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../numerics/sort.h"
#include "non_zeros.h"

namespace rocrange {

// Each row's class, from 0, or a negative number for a row that is left out.
struct Classes {
  Classes(const int* of_rows, std::size_t rows, std::size_t n_classes)
      : codes(of_rows), n_rows(rows), sizes(n_classes) {
    for (std::size_t row = 0; row < n_rows; ++row) {
      if (codes[row] >= 0) ++sizes[codes[row]];
    }
  }

  const int* codes;
  std::size_t n_rows;
  std::vector<std::uint32_t> sizes;
};

// Serves one marker after another, and keeps its memory.
class Tally {
 public:
  void take(const NonZeros& non_zeros, std::size_t marker, const Classes& classes) {
    entries_.clear();
    sizes_ = zeros_ = classes.sizes;
    of_count_.assign(kFewCounts * sizes_.size(), 0);
    non_zeros.read(marker, [&](std::size_t row, double value) {
      const int code = classes.codes[row];
      if (code < 0) return;
      --zeros_[code];
      if (std::isnan(value)) {
        --sizes_[code];
        return;
      }
      if (value > 0 && value < kFewCounts && value == static_cast<int>(value)) {
        ++of_count_[static_cast<std::size_t>(value) * sizes_.size() + code];
        return;
      }
      Entry& entry = entries_.emplace_back();
      entry.value = value;
      entry.code = code;
      entry.n = 1;
    });
    list_counts();
    sort_by_value(entries_.data(), entries_.size(), scratch_,
                  [](const Entry& e) { return e.value; });
    starts_.assign(sizes_.size() + 2, 0);
    for (const Entry& entry : entries_) ++starts_[entry.code + 2];
    std::uint32_t n_zeros = 0;
    for (std::size_t k = 0; k < sizes_.size(); ++k) {
      n_zeros += zeros_[k];
      starts_[k + 2] += starts_[k + 1] + static_cast<std::uint32_t>(zeros_[k] > 0);
    }
    counts_.resize(starts_.back());
    values_.clear();
    ends_.clear();
    const auto above_zero = std::partition_point(entries_.begin(), entries_.end(),
                                                 [](const Entry& e) { return e.value < 0; });
    add_ties(entries_.begin(), above_zero);
    if (n_zeros > 0) {
      for (std::size_t k = 0; k < sizes_.size(); ++k) {
        if (zeros_[k] > 0) counts_[starts_[k + 1]++] = {n_ties(), zeros_[k]};
      }
      values_.push_back(0);
      ends_.push_back(size() + n_zeros);
    }
    add_ties(above_zero, entries_.end());
  }

  std::uint32_t size() const { return ends_.empty() ? 0 : ends_.back(); }
  std::uint32_t size_of(std::size_t code) const { return sizes_[code]; }
  std::uint32_t zeros_of(std::size_t code) const { return zeros_[code]; }

  // The distinct values from the lowest up, and how many samples lie at or below each.
  std::uint32_t n_ties() const { return static_cast<std::uint32_t>(ends_.size()); }
  const std::vector<double>& values() const { return values_; }
  const std::vector<std::uint32_t>& ends() const { return ends_; }
  std::uint32_t start_of(std::size_t tie) const { return tie == 0 ? 0 : ends_[tie - 1]; }

  // Calls visit(tie, count) for the ties that have samples of a class, from the lowest up.
  template <class Visit>
  void for_each_tie_of(std::size_t code, Visit visit) const {
    const Count* end = counts_.data() + starts_[code + 1];
    for (const Count* at = counts_.data() + starts_[code]; at < end;) {
      Count sum = *at;
      for (++at; at < end && at->tie == sum.tie; ++at) sum.n += at->n;
      visit(sum.tie, sum.n);
    }
  }

  // The pairs of a sample of the class and another in which it is higher, less those in which it is
  // lower.
  std::int64_t concordance(std::size_t code) const {
    std::int64_t sum = 0;
    for (std::uint32_t k = starts_[code]; k < starts_[code + 1]; ++k) {
      const std::int64_t twice_middle =
          std::int64_t{start_of(counts_[k].tie)} + ends_[counts_[k].tie];
      sum += counts_[k].n * (twice_middle - size());
    }
    return sum;
  }

 private:
  // Whole numbers below this are counted as they come, which spares raw counts the sort.
  static constexpr int kFewCounts = 16;

  struct Entry {
    double value;
    int code;
    std::uint32_t n;
  };

  struct Count {
    std::uint32_t tie;
    std::uint32_t n;
  };

  void list_counts() {
    const std::size_t n_classes = sizes_.size();
    for (std::size_t count = 1; count < kFewCounts; ++count) {
      for (std::size_t k = 0; k < n_classes; ++k) {
        if (const std::uint32_t n = of_count_[count * n_classes + k]; n > 0)
          entries_.push_back({static_cast<double>(count), static_cast<int>(k), n});
      }
    }
  }

  // Without a branch on the ties, which would often be guessed wrongly.
  void add_ties(std::vector<Entry>::const_iterator first, std::vector<Entry>::const_iterator last) {
    std::uint32_t n = size();
    std::uint32_t tie = n_ties();
    values_.resize(tie + (last - first));
    ends_.resize(values_.size());
    for (; first < last; ++first) {
      counts_[starts_[first->code + 1]++] = {tie, first->n};
      values_[tie] = first->value;
      ends_[tie] = n += first->n;
      tie += static_cast<std::uint32_t>(first + 1 == last || first[1].value != first->value);
    }
    values_.resize(tie);
    ends_.resize(tie);
  }

  std::vector<Entry> entries_;
  std::vector<Entry> scratch_;
  std::vector<std::uint32_t> of_count_;  // by count and class
  std::vector<std::uint32_t> sizes_;     // of each class, with a value
  std::vector<std::uint32_t> zeros_;
  std::vector<double> values_;
  std::vector<std::uint32_t> ends_;
  std::vector<Count> counts_;  // class by class
  std::vector<std::uint32_t> starts_;
};

// Calls body(j, tally, worker) for every marker.
template <class Body>
void for_each_tally(const std::vector<Column>& markers, const Classes& classes, Executor& executor,
                    Body body) {
  std::vector<Tally> tallies(executor.workers());
  for_each_marker(markers, classes.n_rows, executor,
                  [&](std::size_t j, const NonZeros& non_zeros, std::size_t worker) {
                    tallies[worker].take(non_zeros, j, classes);
                    body(j, tallies[worker], worker);
                  });
}

}  // namespace rocrange
