// The kernel for patterns with adjustments. Those change from cut to cut in no regular way, so it
// tries every cut whose part is large enough to matter.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "lane_sums.h"

namespace rocrange {

// Labels are held as 1/2 and -1/2. If they add up to u in a part of k samples, it has k^2 / 4 - u^2
// pairs, and its concordance is their sum times rank, less u k.
template <class Instructions, class Scalar>
class AdjustedMethod {
 public:
  // A concordance less its centre is below n^2 / 2 and a multiple of 1/16, so it is exact in a
  // float up to 1,024 samples, and in a double up to 2^24. Most of the error in floats is that of
  // Step::most_pairs, where a class has a single sample.
  static constexpr KernelContract kContract =
      sizeof(Scalar) == 4 ? KernelContract{1U << 10U, 4e-5F} : KernelContract{1U << 24U, 2e-6F};

  // What a part needs to take in one sample.
  struct Step {
    std::uint32_t slot;
    float most;   // no relabelling gives a greater strength; -1 inside a tie
    Scalar rank;  // twice the midrank less 1, counted from the part's own end
    Scalar size;
    Scalar centre;
    Scalar scale;  // over size + 1
    // A hair below size^2 / 4, which gives a part with one class a negative strength.
    Scalar most_pairs;
  };

  struct Marker {
    Marker() = default;
    explicit Marker(Pattern from)
        : pattern(std::move(from)),
          low(steps_of(pattern, Side::low)),
          high(steps_of(pattern, Side::high)) {}

    Pattern pattern;
    std::vector<Step> low;
    std::vector<Step> high;
  };

  AdjustedMethod(const Workload& workload, const LabelBlock& labels)
      : min_kept_(workload.min_kept), labels_(labels) {}

  void scan(const Marker& marker, const SearchLimits& limits, LaneScores& scores) {
    Instructions::run(Job{*this, marker, std::max(0.0F, limits.floor), scores});
  }

 private:
  static constexpr std::uint32_t kTogether = 4;  // as many vectors as the registers hold

  static std::vector<Step> steps_of(const Pattern& pattern, Side side) {
    std::vector<Step> steps;
    steps.reserve(pattern.size());
    for (std::size_t i = 0; i < pattern.ends.size(); ++i) {
      const std::size_t tie = side == Side::low ? i : pattern.ends.size() - 1 - i;
      const std::uint32_t start = tie == 0 ? 0 : pattern.ends[tie - 1];
      const Adjustment& by = (side == Side::low ? pattern.low : pattern.high)[tie];
      const auto before = static_cast<double>(steps.size());
      const double size = before + pattern.ends[tie] - start;
      const double scale = by.scale / (size + 1);
      for (std::uint32_t rank = start; rank < pattern.ends[tie]; ++rank) {
        // HIGH grows from the top, which flips the sign of its concordance.
        steps.push_back({pattern.order[rank], -1, static_cast<Scalar>(before + size),
                         static_cast<Scalar>(size),
                         static_cast<Scalar>(side == Side::low ? by.centre : -by.centre),
                         static_cast<Scalar>(scale),
                         std::nextafter(static_cast<Scalar>(size * size / 4), Scalar{0})});
      }
      // The concordance is at most the pairs, and this is convex in their number.
      const auto at = [&](double pairs) {
        return scale * std::pow(pairs + std::abs(by.centre), 2) / pairs;
      };
      if (size > 1)
        steps.back().most = static_cast<float>(1.001 * std::max(at(size - 1), at(size * size / 4)));
    }
    return steps;
  }

  template <std::uint32_t Width>
  struct Lanes {
    using Sums = LaneSums<Scalar, Width>;
    using Reals = typename Sums::Reals;
    using Vectors = std::array<Reals, kTogether>;

    // The labels of the first kTogether vectors in every slot, then those of the next.
    ROCRANGE_INLINE static void unpack(const LabelBlock& block, Vectors* labels) {
      for (std::size_t slot = 0; slot < block.size(); ++slot) {
#pragma GCC unroll 32
        for (std::uint32_t v = 0; v < Sums::kVectors; ++v) {
          const Lane lane(v * Width);
          Reals& label = labels[v / kTogether * block.size() + slot][v % kTogether];
          typename Sums::Words words;
          Sums::load_words(block[slot], lane.word, words);
          Sums::take_byte(words, lane.shift, label);
          label -= Scalar{0.5};
        }
      }
    }

    ROCRANGE_INLINE void keep_stronger(std::size_t v, const Step& step, Reals& strongest) const {
      const Reals gap = ranks[v] - excess[v] * step.size - step.centre;
      const Reals strength = gap * gap * step.scale / (step.most_pairs - excess[v] * excess[v]);
      strongest = strength > strongest ? strength : strongest;
    }

    ROCRANGE_INLINE void take_in(const Step& step, const Vectors* labels) {
#pragma GCC unroll 4
      for (std::size_t v = 0; v < kTogether; ++v) {
        excess[v] += labels[step.slot][v];
        ranks[v] += labels[step.slot][v] * step.rank;
      }
    }

    ROCRANGE_INLINE void grow(const std::vector<Step>& steps, const Vectors* labels,
                              std::uint32_t fewest, float floor) {
      excess = ranks = {};
      const Step* step = steps.data();
      for (const Step* end = step + std::max(fewest, 1U) - 1; step < end; ++step)
        take_in(*step, labels);
      for (const Step* end = steps.data() + steps.size(); step < end; ++step) {
        take_in(*step, labels);
        if (step->most < floor) continue;
#pragma GCC unroll 4
        for (std::size_t v = 0; v < kTogether; ++v) keep_stronger(v, *step, best[v]);
      }
    }

    Vectors excess{};  // of positives over half the part
    Vectors ranks{};
    Vectors best{};
  };

  struct Job {
    AdjustedMethod& method;
    const Marker& marker;
    float floor;
    LaneScores& scores;

    template <std::uint32_t Bytes>
    ROCRANGE_INLINE void run() const {
      constexpr std::uint32_t kWidth = Bytes / sizeof(Scalar);
      using These = Lanes<kWidth>;
      using Floats = typename LaneSums<float, kWidth>::Reals;
      using Doubles = typename LaneSums<double, kWidth>::Reals;
      constexpr std::size_t kPasses = These::Sums::kVectors / kTogether;
      const std::size_t n_slots = method.labels_.size();
      auto* labels = method.store_.template take<typename These::Vectors>(kPasses * n_slots);
      if (!std::exchange(method.is_unpacked_, true)) These::unpack(method.labels_, labels);
      const std::uint32_t fewest = method.min_kept_.of(marker.pattern.size());
      const Step& last = marker.low.back();
      for (std::size_t pass = 0; pass < kPasses; ++pass) {
        These lanes;
        if (floor < kOutOfReach) lanes.grow(marker.high, labels + pass * n_slots, fewest, floor);
        lanes.grow(marker.low, labels + pass * n_slots, fewest, floor);
#pragma GCC unroll 4
        for (std::size_t v = 0; v < kTogether; ++v) {
          const std::size_t lane = (pass * kTogether + v) * kWidth;
          typename These::Reals whole{};
          lanes.keep_stronger(v, last, whole);
          store_lanes<Floats>(whole, &scores.whole[lane]);
          store_lanes<Floats>(lanes.best[v], &scores.best[lane]);
          store_lanes<Doubles>(lanes.excess[v] + last.size / 2, &scores.n_pos[lane]);
          store_lanes<Doubles>(lanes.ranks[v] - lanes.excess[v] * last.size,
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
