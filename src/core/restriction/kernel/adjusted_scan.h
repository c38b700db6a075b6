// The kernel for patterns with adjustments. Those change from cut to cut in no regular way, so no
// bound can skip a cut, and it tries them all.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "lane_sums.h"

namespace rocrange {

template <class Instructions, class Scalar>
class AdjustedMethod {
 public:
  // A concordance less its centre is below n^2 / 2 and a multiple of 1/16, so it is exact in a
  // float up to 1,024 samples, and in a double up to 2^24.
  static constexpr KernelContract kContract{sizeof(Scalar) == 4 ? 1U << 10U : 1U << 24U, 2e-6F};

  // What a part needs to take in one tie.
  struct Step {
    std::uint32_t n_tied;
    Scalar rank;  // twice the midrank less 1, counted from the part's own end
    Scalar size;
    Scalar centre;
    Scalar scale;  // over size + 1
  };

  struct Marker {
    Marker() = default;

    explicit Marker(Pattern from) : pattern(std::move(from)) {
      const std::vector<std::uint32_t>& ends = pattern.ends;
      for (const Side side : {Side::low, Side::high}) {
        std::uint32_t size = 0;
        for (std::size_t step = 0; step < ends.size(); ++step) {
          const std::size_t tie = side == Side::low ? step : ends.size() - 1 - step;
          const std::uint32_t n_tied = ends[tie] - (tie == 0 ? 0 : ends[tie - 1]);
          const Adjustment& by = (side == Side::low ? pattern.low : pattern.high)[tie];
          size += n_tied;
          // HIGH grows from the top, which flips the sign of its concordance.
          (side == Side::low ? low : high)
              .push_back({n_tied, static_cast<Scalar>(2 * size - n_tied), static_cast<Scalar>(size),
                          static_cast<Scalar>(side == Side::low ? by.centre : -by.centre),
                          static_cast<Scalar>(by.scale / (size + 1))});
        }
      }
    }

    Pattern pattern;
    std::vector<Step> low;
    std::vector<Step> high;
  };

  AdjustedMethod(const Workload& workload, const LabelBlock& labels)
      : min_kept_(workload.min_kept), labels_(labels) {}

  void scan(const Marker& marker, const SearchLimits& limits, LaneScores& scores) {
    Instructions::run(Job{*this, marker, limits.floor < kOutOfReach, scores});
  }

 private:
  static constexpr std::uint32_t kTogether = 4;  // as many vectors as the registers hold

  template <std::uint32_t Width>
  struct Lanes {
    using Sums = LaneSums<Scalar, Width>;
    using Reals = typename Sums::Reals;
    using Labels = std::array<Reals, Sums::kVectors>;

    ROCRANGE_INLINE static void unpack(const LabelBlock& block, Labels* labels) {
      for (std::size_t slot = 0; slot < block.size(); ++slot) {
#pragma GCC unroll 32
        for (std::uint32_t v = 0; v < Sums::kVectors; ++v) {
          const Lane lane(v * Width);
          typename Sums::Words words;
          Sums::load_words(block[slot], lane.word, words);
          Sums::take_byte(words, lane.shift, labels[slot][v]);
        }
      }
    }

    ROCRANGE_INLINE void keep_stronger(std::size_t v, const Step& step, Reals& best) const {
      const Reals gap = ranks[v] - n_pos[v] * step.size - step.centre;
      Reals strength = gap * gap * step.scale / (n_pos[v] * (step.size - n_pos[v]));
      // A part with one class gives infinity or NaN; either is NaN after this, and compares false.
      strength += strength * Scalar{0};
      best = strength > best ? strength : best;
    }

    // `slot` moves by kStride for each sample. Parts below `fewest` are not tried.
    template <int kStride>
    ROCRANGE_INLINE void grow(const std::vector<Step>& steps, const std::uint32_t* slots,
                              std::ptrdiff_t slot, const Labels* labels, std::uint32_t first,
                              Scalar fewest) {
      n_pos = ranks = {};
      for (const Step& step : steps) {
        std::uint32_t left = step.n_tied;
        do {
          const Reals* next = &labels[slots[slot]][first];
#pragma GCC unroll 4
          for (std::size_t v = 0; v < kTogether; ++v) {
            n_pos[v] += next[v];
            ranks[v] += next[v] * step.rank;
          }
          slot += kStride;
        } while (--left > 0);
        if (step.size < fewest) continue;
#pragma GCC unroll 4
        for (std::size_t v = 0; v < kTogether; ++v) keep_stronger(v, step, best[v]);
      }
    }

    std::array<Reals, kTogether> n_pos{};
    std::array<Reals, kTogether> ranks{};
    std::array<Reals, kTogether> best{};
  };

  struct Job {
    AdjustedMethod& method;
    const Marker& marker;
    bool searches;
    LaneScores& scores;

    template <std::uint32_t Bytes>
    ROCRANGE_INLINE void run() const {
      constexpr std::uint32_t kWidth = Bytes / sizeof(Scalar);
      using These = Lanes<kWidth>;
      using Floats = typename LaneSums<float, kWidth>::Reals;
      using Doubles = typename LaneSums<double, kWidth>::Reals;
      auto* labels = method.store_.template take<typename These::Labels>(method.labels_.size());
      if (!std::exchange(method.is_unpacked_, true)) These::unpack(method.labels_, labels);
      const std::uint32_t n = marker.pattern.size();
      const std::uint32_t* slots = marker.pattern.order.data();
      const auto fewest = static_cast<Scalar>(searches ? method.min_kept_.of(n) : n);
      for (std::uint32_t first = 0; first < These::Sums::kVectors; first += kTogether) {
        These lanes;
        if (searches) lanes.template grow<-1>(marker.high, slots, n - 1, labels, first, fewest);
        lanes.template grow<1>(marker.low, slots, 0, labels, first, fewest);
#pragma GCC unroll 4
        for (std::size_t v = 0; v < kTogether; ++v) {
          const std::size_t lane = (first + v) * kWidth;
          typename These::Reals whole{};
          lanes.keep_stronger(v, marker.low.back(), whole);
          store_lanes<Floats>(whole, &scores.whole[lane]);
          store_lanes<Floats>(lanes.best[v], &scores.best[lane]);
          store_lanes<Doubles>(lanes.n_pos[v], &scores.n_pos[lane]);
          store_lanes<Doubles>(lanes.ranks[v] - lanes.n_pos[v] * marker.low.back().size,
                               &scores.concordance[lane]);
        }
      }
    }
  };

  MinKept min_kept_;
  const LabelBlock& labels_;
  VectorStore store_;
  bool is_unpacked_ = false;
};

}  // namespace rocrange
