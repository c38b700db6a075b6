// The rungs of a ladder that each relabelling counts against, kept as a union of spans.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <utility>
#include <vector>

#include "ladder.h"
#include "lanes.h"

namespace rocrange {

// A relabelling counts against the markers on the rungs from `first` up to, but not at, `end`.
struct Span {
  std::uint32_t relabelling = 0;
  std::uint32_t first = 0;
  std::uint32_t end = 0;

  std::uint32_t length() const { return end - first; }

  // False, and no change, if there is a gap between the two.
  bool join(const Span& other) {
    if (relabelling != other.relabelling || other.first > end || first > other.end) return false;
    first = std::min(first, other.first);
    end = std::max(end, other.end);
    return true;
  }
};

inline void unite(std::vector<Span>& spans) {
  std::sort(spans.begin(), spans.end(), [](const Span& a, const Span& b) {
    return std::tie(a.relabelling, a.first) < std::tie(b.relabelling, b.first);
  });
  std::size_t n_united = 0;
  for (const Span& span : spans) {
    if (n_united == 0 || !spans[n_united - 1].join(span)) spans[n_united++] = span;
  }
  spans.resize(n_united);
}

// The spans of one block of relabellings. Each one's longest soon takes in nearly every new span,
// so that most strengths need only be compared with its top.
class Cover {
 public:
  // `longest` has a span for every relabelling, and is kept up to date.
  Cover(const Ladder& ladder, std::vector<Span>& longest, std::size_t block, std::uint32_t n_lanes)
      : ladder_(ladder), longest_(&longest[block * kLanes]) {
    interest_.lane_floor.fill(kOutOfReach);
    for (std::uint32_t lane = 0; lane < n_lanes; ++lane) {
      longest_[lane].relabelling = static_cast<std::uint32_t>(block * kLanes + lane);
      note_longest(lane);
    }
  }

  // For markers that come in the ladder's order, and so never below a span.
  const Interest& interest_above(std::uint32_t rung) {
    interest_.floor = std::max(lowest_, ladder_.floor(rung));
    return interest_;
  }

  // The strengths of the marker on `rung`; level(lane) says how many rungs one reaches.
  template <class Level>
  void take(std::uint32_t rung, const LaneStrengths& strengths, Level level) {
    const float floor = ladder_.floor(rung);
    const auto is_news = [&](std::uint32_t lane) {
      const bool counts = strengths[lane] >= floor;
      const bool ends_above = strengths[lane] >= interest_.lane_floor[lane];
      const bool starts_below = rung < firsts_[lane];
      return static_cast<std::uint32_t>(counts & (ends_above | starts_below));
    };
    std::uint32_t n_news = 0;
    for (std::uint32_t lane = 0; lane < kLanes; ++lane) n_news += is_news(lane);
    if (n_news == 0) return;
    for (std::uint32_t lane = 0; lane < kLanes; ++lane) {
      if (is_news(lane) != 0) add(lane, rung, level(lane));
    }
    lowest_ = *std::min_element(interest_.lane_floor.begin(), interest_.lane_floor.end());
  }

  // Appends the spans other than the longest.
  void hand_over(std::vector<Span>& to) {
    const auto is_covered = [&](const Span& span) {
      const Span& longest = longest_[span.relabelling % kLanes];
      return span.first >= longest.first && span.end <= longest.end;
    };
    others_.erase(std::remove_if(others_.begin(), others_.end(), is_covered), others_.end());
    unite(others_);
    to.insert(to.end(), others_.begin(), others_.end());
  }

 private:
  void add(std::uint32_t lane, std::uint32_t rung, std::uint32_t reached) {
    if (reached <= rung) return;
    Span& longest = longest_[lane];
    Span span{longest.relabelling, rung, reached};
    if (!longest.join(span)) {
      if (span.length() > longest.length()) std::swap(span, longest);
      if (span.length() > 0) others_.push_back(span);
    }
    note_longest(lane);
  }

  void note_longest(std::uint32_t lane) {
    firsts_[lane] = longest_[lane].first;
    interest_.lane_floor[lane] = ladder_.floor(longest_[lane].end);
  }

  const Ladder& ladder_;
  Span* longest_;
  std::vector<Span> others_;
  std::array<std::uint32_t, kLanes> firsts_{};
  Interest interest_;
  float lowest_ = 0;
};

}  // namespace rocrange
