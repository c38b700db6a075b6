// The kernel for few subjects with many samples each, such as cells.
//
// A part's positives and concordance are sums over the subjects, so any one cut costs a step for
// each subject and none for the samples. The search halves the ranking, and goes on only into the
// halves where the chunks' bound says that a cut could matter.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "chunk_bound.h"

namespace rocrange {

// A ranking of slots, cut into leaves of whole ties, with a tree of spans over those.
class SubjectRanking {
 public:
  // The leaves from `first` up to `end`. Its bounds are for the cuts inside it, by side. Its lower
  // half is the next span.
  struct Span {
    std::uint32_t first = 0;
    std::uint32_t end = 0;
    std::uint32_t upper_half = 0;
    std::array<bool, 2> has_cuts{};
    std::array<ChunkBound<double>, 2> bounds{};
  };

  void load(Pattern from, MinKept min_kept) {
    pattern = std::move(from);
    fewest_ = std::max(2U, min_kept.of(pattern.size()));
    n_slots = *std::max_element(pattern.order.begin(), pattern.order.end()) + 1;
    sum_leaves();
    spans.clear();
    add_span(0, static_cast<std::uint32_t>(first_ties.size() - 1));
  }

  std::uint32_t size_below(std::uint32_t leaf) const { return pattern.start_of(first_ties[leaf]); }

  // Of the part on one side of the cut below `tie`, as it grows. The scale is 0 if it is too small.
  Adjustment adjustment(Side side, std::uint32_t tie) const {
    const std::uint32_t below = pattern.start_of(tie);
    if ((side == Side::low ? below : pattern.size() - below) < fewest_) return {0, 0};
    if (side == Side::low) return pattern.low[tie - 1];
    return {-pattern.high[tie].centre, pattern.high[tie].scale};
  }

  Pattern pattern;
  std::uint32_t n_slots = 0;
  std::vector<std::uint32_t> first_ties;  // of each leaf, and the end of the last
  std::vector<RankSums<double>> below;    // by leaf and slot
  std::vector<Span> spans;

 private:
  using Ranges = std::array<CutRange, 2>;

  // A leaf is one tie, or has no more samples than there are slots, or than a chunk.
  void sum_leaves() {
    const std::uint32_t most = std::max(n_slots, kChunkSize<double>);
    std::vector<RankSums<double>> sums(n_slots);
    first_ties.clear();
    below.clear();
    for (std::uint32_t tie = 0, begin = 0; tie <= pattern.n_ties(); ++tie) {
      allow_interrupt_at(tie);
      const std::uint32_t start = pattern.start_of(tie);
      const std::uint32_t end = tie < pattern.n_ties() ? pattern.ends[tie] : start;
      if (tie == 0 || end == start || end - begin > most) {
        first_ties.push_back(tie);
        below.insert(below.end(), sums.begin(), sums.end());
        begin = start;
      }
      for (std::uint32_t rank = start; rank < end; ++rank) {
        sums[pattern.order[rank]].ranks += start + end;
        sums[pattern.order[rank]].count += 1;
      }
    }
  }

  void add_cut(std::uint32_t tie, Ranges& ranges) const {
    const double n_below = pattern.start_of(tie);
    for (const Side side : {Side::low, Side::high}) {
      const Adjustment by = adjustment(side, tie);
      const double size = side == Side::low ? n_below : pattern.size() - n_below;
      if (by.scale > 0) ranges[index_of(side)].add(by, by.scale / (size + 1), size);
    }
  }

  Ranges add_span(std::uint32_t first, std::uint32_t end) {  // NOLINT(misc-no-recursion)
    const std::size_t own = spans.size();
    spans.push_back({first, end});
    Ranges ranges;
    if (end - first == 1) {
      for (std::uint32_t tie = first_ties[first] + 1; tie < first_ties[end]; ++tie)
        add_cut(tie, ranges);
    } else {
      const std::uint32_t middle = (first + end) / 2;
      ranges = add_span(first, middle);
      spans[own].upper_half = static_cast<std::uint32_t>(spans.size());
      const Ranges upper = add_span(middle, end);
      for (const std::size_t side : {0, 1}) ranges[side].add(upper[side]);
      add_cut(first_ties[middle], ranges);
    }
    const std::array<std::uint32_t, 2> before{size_below(first), pattern.size() - size_below(end)};
    for (const std::size_t side : {0, 1}) {
      spans[own].has_cuts[side] = ranges[side].largest_scale > 0;
      if (spans[own].has_cuts[side])
        spans[own].bounds[side] = {ranges[side], static_cast<double>(before[side]),
                                   static_cast<double>(size_below(end) - size_below(first))};
    }
    return ranges;
  }

  std::uint32_t fewest_ = 0;
};

// One marker under the relabellings of one vector.
template <std::uint32_t Width>
class SubjectScan {
 public:
  using Lanes = LaneReals<double, Width>;
  using Reals = typename Lanes::Reals;

  // `labels` has each slot's, as numbers.
  ROCRANGE_INLINE SubjectScan(const SubjectRanking& marker, const Reals* labels,
                              const SearchLimits& limits, std::uint32_t lane)
      : marker_(marker), labels_(labels), limits_(limits), lane_(lane) {
    limits.load_floors(lane, floor_);
  }

  ROCRANGE_INLINE void score(LaneScores& scores) {
    const std::uint32_t n_leaves = marker_.spans[0].end;
    sum_below(n_leaves, whole_);
    keep_stronger(whole_, marker_.pattern.of_whole());
    Lanes::store(best_, &scores.whole[lane_]);
    Lanes::store(whole_.n_pos, &scores.n_pos[lane_]);
    Lanes::store(whole_.concordance, &scores.concordance[lane_]);
    search();
    Lanes::store(best_, &scores.best[lane_]);
  }

 private:
  struct Parts {
    Reals n_pos;
    Reals concordance;  // as the part grows, so negated for HIGH
    double size;
  };

  // A span that is still to be searched, with the LOW parts at its two ends.
  struct Open {
    Parts from;
    Parts to;
    std::uint32_t span;
  };

  ROCRANGE_INLINE void search() {
    std::array<Open, 33> open;  // one for each level of the tree
    open[0] = {Parts{}, whole_, 0};
    for (std::size_t n_open = 1; n_open > 0;) {
      const Open next = open[--n_open];
      const SubjectRanking::Span& span = marker_.spans[next.span];
      if (!may_matter(span, next)) continue;
      if (span.end - span.first == 1) {
        try_leaf(span.first, next.from);
        continue;
      }
      const std::uint32_t middle = (span.first + span.end) / 2;
      Parts low;
      sum_below(middle, low);
      try_cut(marker_.first_ties[middle], low);
      open[n_open++] = {low, next.to, span.upper_half};
      open[n_open++] = {next.from, low, next.span + 1};
    }
  }

  ROCRANGE_INLINE void sum_below(std::uint32_t leaf, Parts& low) const {
    const RankSums<double>* sums = &marker_.below[std::size_t{leaf} * marker_.n_slots];
    // Two sums of each kind, so that no addition waits for the one before.
    RankSums<Reals> even;
    RankSums<Reals> odd;
    const auto n_slots = marker_.n_slots;
    for (std::uint32_t slot = 0; slot < n_slots; slot += 2) {
      even.ranks += labels_[slot] * sums[slot].ranks;
      even.count += labels_[slot] * sums[slot].count;
      if (slot + 1 == n_slots) break;
      odd.ranks += labels_[slot + 1] * sums[slot + 1].ranks;
      odd.count += labels_[slot + 1] * sums[slot + 1].count;
    }
    low.size = marker_.size_below(leaf);
    low.n_pos = even.count + odd.count;
    low.concordance = even.ranks + odd.ranks - low.n_pos * low.size;
  }

  // As high_part().
  ROCRANGE_INLINE void find_high(const Parts& low, Parts& high) const {
    high.size = whole_.size - low.size;
    high.n_pos = whole_.n_pos - low.n_pos;
    high.concordance =
        low.concordance - whole_.concordance + high.n_pos * low.size - low.n_pos * high.size;
  }

  ROCRANGE_INLINE bool may_matter(const SubjectRanking::Span& span, const Open& ends) const {
    Reals limit = floor_;
    limits_.raise_floors(best_, limit);
    const Reals more_pos = ends.to.n_pos - ends.from.n_pos;
    std::array<Parts, 2> before{ends.from, {}};
    find_high(ends.to, before[1]);
    bool may = false;
#pragma GCC unroll 2
    for (std::size_t side = 0; side < 2; ++side) {
      Growth<Reals> growth;
      growth.take(before[side].n_pos, before[side].concordance, before[side].size, more_pos,
                  ends.to.size - ends.from.size);
      may |= span.has_cuts[side] && span.bounds[side].may_reach(growth, limit);
    }
    return may;
  }

  ROCRANGE_INLINE void try_leaf(std::uint32_t leaf, const Parts& start) {
    const Pattern& pattern = marker_.pattern;
    Parts low = start;
    for (std::uint32_t tie = marker_.first_ties[leaf] + 1; tie < marker_.first_ties[leaf + 1];
         ++tie) {
      Reals tied_pos{};
      const std::uint32_t end = pattern.ends[tie - 1];
      for (std::uint32_t rank = pattern.start_of(tie - 1); rank < end; ++rank)
        tied_pos += labels_[pattern.order[rank]];
      low.concordance += tied_pos * low.size - (end - low.size) * low.n_pos;
      low.n_pos += tied_pos;
      low.size = end;
      try_cut(tie, low);
    }
  }

  ROCRANGE_INLINE void try_cut(std::uint32_t tie, const Parts& low) {
    Parts high;
    find_high(low, high);
    keep_stronger(low, marker_.adjustment(Side::low, tie));
    keep_stronger(high, marker_.adjustment(Side::high, tie));
  }

  ROCRANGE_INLINE void keep_stronger(const Parts& part, const Adjustment& by) {
    const Reals gap = part.concordance - by.centre;
    raise_to(best_,
             gap * gap * by.scale /
                 ((part.n_pos * (part.size - part.n_pos) - double{kHair}) * (part.size + 1)));
  }

  const SubjectRanking& marker_;
  const Reals* labels_;
  const SearchLimits& limits_;
  std::uint32_t lane_;
  Reals floor_;
  Reals best_{};
  Parts whole_;
};

// The subject scan as a kernel's method.
template <class Instructions>
class SubjectMethod {
 public:
  using Marker = SubjectRanking;

  static KernelContract contract(const Workload& /*workload*/) {
    return lane_contract<double>(true);
  }

  SubjectMethod(const Workload& /*workload*/, const LabelBlock& labels) : labels_(labels) {}

  bool scan(const Marker& marker, const SearchLimits& limits, LaneScores& scores) {
    allow_interrupt(marker.pattern.size());
    Instructions::run(Job{*this, marker, limits, scores});
    return true;
  }

 private:
  struct Job {
    SubjectMethod& method;
    const Marker& marker;
    const SearchLimits& limits;
    LaneScores& scores;

    template <std::uint32_t Bytes>
    ROCRANGE_INLINE void run() const {
      constexpr std::uint32_t kWidth = Bytes / sizeof(double);
      using Scan = SubjectScan<kWidth>;
      auto* labels = method.store_.template take<typename Scan::Reals>(marker.n_slots);
      for (std::uint32_t lane = 0; lane < kLanes; lane += kWidth) {
        for (std::uint32_t slot = 0; slot < marker.n_slots; ++slot)
          Scan::Lanes::load_labels(method.labels_[slot], Lane(lane), labels[slot]);
        Scan(marker, labels, limits, lane).score(scores);
      }
    }
  };

  const LabelBlock& labels_;
  SimdStore store_;
};

}  // namespace rocrange
