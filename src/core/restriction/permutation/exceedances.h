// The step-down's record of which markers each relabelling counts against.
//
// A relabelling counts against a marker if that marker, or one with a smaller observed statistic,
// reaches the marker's observed statistic under it. So if the marker at position i reaches the
// lowest k statistics, the relabelling counts against positions i to k - 1, and the whole record is
// a union of such ranges.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <utility>
#include <vector>

#include "ordered_statistics.h"

namespace rocrange {

// A relabelling counts against the markers at the positions from `first` up to, but not at, `end`.
struct Exceedance {
  std::uint32_t relabelling = 0;
  std::uint32_t first = 0;
  std::uint32_t end = 0;

  std::uint32_t length() const { return end - first; }

  // False, and no change, if there is a gap between the two.
  bool join(const Exceedance& other) {
    if (relabelling != other.relabelling || other.first > end || first > other.end) return false;
    first = std::min(first, other.first);
    end = std::max(end, other.end);
    return true;
  }
};

using Exceedances = std::vector<Exceedance>;

// Joins the ranges that touch, so that no relabelling counts twice against a marker.
inline void unite(Exceedances& ranges) {
  std::sort(ranges.begin(), ranges.end(), [](const Exceedance& a, const Exceedance& b) {
    return std::tie(a.relabelling, a.first) < std::tie(b.relabelling, b.first);
  });
  std::size_t n_united = 0;
  for (const Exceedance& range : ranges) {
    if (n_united == 0 || !ranges[n_united - 1].join(range)) ranges[n_united++] = range;
  }
  ranges.resize(n_united);
}

// Records the exceedances of one block of relabellings, with the markers coming in any order. Each
// relabelling's longest range soon holds nearly every new one, so that most statistics need only be
// compared with its upper end.
class ExceedanceRecorder {
 public:
  // `longest` has a range for every relabelling, and is kept up to date.
  ExceedanceRecorder(const OrderedStatistics& observed, Exceedances& longest, std::size_t block,
                     std::uint32_t n_lanes)
      : observed_(observed), longest_(&longest[block * kLanes]) {
    floors_above_.fill(kOutOfReach);
    for (std::uint32_t lane = 0; lane < n_lanes; ++lane) {
      longest_[lane].relabelling = static_cast<std::uint32_t>(block * kLanes + lane);
      note_longest(lane);
    }
    summarise();
  }

  // Turns to the marker at `position`.
  void turn_to(std::uint32_t position) {
    position_ = position;
    const float own = observed_.floor(position);
    for (std::uint32_t lane = 0; lane < kLanes; ++lane) {
      floors_[lane] = floors_above_[lane] > own ? floors_above_[lane] : own;
    }
    lowest_floor_ = std::max(own, lowest_above_);
    if (position >= highest_first_) return;
    for (std::uint32_t lane = 0; lane < kLanes; ++lane) {
      if (position < firsts_[lane]) floors_[lane] = own;
    }
    lowest_floor_ = own;
  }

  // In each lane, the statistic below which this marker adds nothing to the record.
  const LaneValues& floors() const { return floors_; }
  float lowest_floor() const { return lowest_floor_; }

  // Takes this marker's rounded statistics. exact(lane) gives the exact one.
  template <class Exact>
  void record(const LaneValues& values, Exact exact) {
    std::uint32_t n_to_add = 0;
    for (std::uint32_t lane = 0; lane < kLanes; ++lane) {
      n_to_add += static_cast<std::uint32_t>(values[lane] >= floors_[lane]);
    }
    if (n_to_add == 0) return;
    for (std::uint32_t lane = 0; lane < kLanes; ++lane) {
      if (values[lane] < floors_[lane]) continue;
      add(lane, position_, observed_.n_reached(values[lane], [&] { return exact(lane); }));
    }
    summarise();
  }

  // Appends the ranges other than the longest.
  void hand_over(Exceedances& to) {
    const auto is_within_longest = [&](const Exceedance& range) {
      const Exceedance& longest = longest_[range.relabelling % kLanes];
      return range.first >= longest.first && range.end <= longest.end;
    };
    others_.erase(std::remove_if(others_.begin(), others_.end(), is_within_longest), others_.end());
    unite(others_);
    to.insert(to.end(), others_.begin(), others_.end());
  }

 private:
  void add(std::uint32_t lane, std::uint32_t position, std::uint32_t n_reached) {
    if (n_reached <= position) return;
    Exceedance& longest = longest_[lane];
    Exceedance range{longest.relabelling, position, n_reached};
    if (!longest.join(range)) {
      if (range.length() > longest.length()) std::swap(range, longest);
      if (range.length() > 0) others_.push_back(range);
    }
    note_longest(lane);
  }

  void note_longest(std::uint32_t lane) {
    firsts_[lane] = longest_[lane].first;
    floors_above_[lane] = observed_.floor(longest_[lane].end);
  }

  void summarise() {
    lowest_above_ = *std::min_element(floors_above_.begin(), floors_above_.end());
    highest_first_ = *std::max_element(firsts_.begin(), firsts_.end());
  }

  const OrderedStatistics& observed_;
  Exceedance* longest_;
  Exceedances others_;
  // Of each lane's longest range: where it starts, and the floor of the position after it.
  std::array<std::uint32_t, kLanes> firsts_{};
  LaneValues floors_above_{};
  std::uint32_t highest_first_ = 0;
  float lowest_above_ = 0;
  std::uint32_t position_ = 0;
  LaneValues floors_{};
  float lowest_floor_ = 0;
};

}  // namespace rocrange
