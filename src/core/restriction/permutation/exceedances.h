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
#include <cstring>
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

// Calls visit(lane) for the lanes that reach their floor, which are few.
template <class Visit>
void for_each_at_least(const LaneValues& values, const LaneValues& floors, Visit visit) {
  using Four = Simd<float, 4>;
  constexpr std::uint32_t kAtOnce = 16;
  for (std::uint32_t first = 0; first < kLanes; first += kAtOnce) {
    Four lead = Four{} - 1;
#pragma GCC unroll 4
    for (std::uint32_t lane = first; lane < first + kAtOnce; lane += 4) {
      Four value;
      Four floor;
      std::memcpy(&value, &values[lane], sizeof value);
      std::memcpy(&floor, &floors[lane], sizeof floor);
      raise_to(lead, value - floor);
    }
    if (all_negative(lead)) continue;
    for (std::uint32_t lane = first; lane < first + kAtOnce; ++lane) {
      if (values[lane] >= floors[lane]) visit(lane);
    }
  }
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
      firsts_[lane] = longest_[lane].first;
      floors_above_[lane] = observed_.floor(longest_[lane].end);
    }
    summarise();
  }

  // Turns to the marker at `position`, and says whether that changed floors(), as it seldom does.
  bool turn_to(std::uint32_t position) {
    position_ = position;
    const bool is_below_a_range = position < highest_first_;
    if (!std::exchange(is_stale_, is_below_a_range) && !is_below_a_range) return false;
    floors_ = floors_above_;
    for (std::uint32_t lane = 0; is_below_a_range && lane < kLanes; ++lane) {
      if (position < firsts_[lane]) floors_[lane] = observed_.floor(position);
    }
    return true;
  }

  // In each lane, a statistic below which this marker adds nothing to the record; and one for all.
  const LaneValues& floors() const { return floors_; }
  float lowest_floor() const {
    const float own = observed_.floor(position_);
    return position_ < highest_first_ ? own : std::max(own, lowest_above_);
  }

  // Takes this marker's rounded statistics. exact(lane) gives the exact one.
  template <class Exact>
  void record(const LaneValues& values, Exact exact) {
    for_each_at_least(values, floors_, [&](std::uint32_t lane) {
      if (values[lane] < observed_.floor(position_)) return;
      // Short of this, it adds nothing.
      const std::uint32_t covered =
          position_ < firsts_[lane] ? position_ : std::max(position_, longest_[lane].end);
      add(lane, position_, observed_.n_reached(values[lane], covered, [&] { return exact(lane); }));
    });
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
    const float old_floor = std::exchange(floors_above_[lane], observed_.floor(longest.end));
    const std::uint32_t old_first = std::exchange(firsts_[lane], longest.first);
    lowest_above_ = std::min(lowest_above_, floors_above_[lane]);
    if (old_floor <= lowest_above_ || old_first != longest.first) summarise();
    is_stale_ = true;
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
  bool is_stale_ = true;  // whether floors_ may differ from floors_above_
};

}  // namespace rocrange
