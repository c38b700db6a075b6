// The cross-validation of cross_validation.h for thousands of samples, at a cost that does not grow
// with them. Neighbouring ranks are pooled into some dozens of bins, which are narrow at the ends,
// and each bin's counts are dealt into the folds.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../../data/tally.h"
#include "../../numerics/eigen.h"
#include "../validation/cross_validation.h"

namespace rocrange {

class BinnedFolds {
 public:
  // A bin has a third as many samples as lie beyond it, or a sixteenth of those outside the largest
  // tie if that is less.
  void take(const Tally& tally, std::uint32_t largest_tie) {
    last_ties_.clear();
    const std::uint32_t widest = (tally.size() - largest_tie) / 16;
    const auto& ends = tally.ends();
    for (auto first = ends.begin(); first != ends.end();) {
      const std::uint32_t below = first == ends.begin() ? 0 : first[-1];
      const std::uint32_t width = std::min({widest, below / 3, (tally.size() - below) / 4});
      first = std::max(first + 1, std::upper_bound(first, ends.end(), below + std::max(2U, width)));
      last_ties_.push_back(static_cast<std::uint32_t>(first - ends.begin() - 1));
    }
  }

  // NaN if the marker is too poor to be cross-validated.
  double rauc(const Tally& tally, std::size_t code, const Optimum& optimum, MinKept min_kept) {
    const Part& whole = optimum.whole;
    if (std::min(whole.n_pos, whole.n_neg) < 2 || last_ties_.size() < 2) return kNaN;
    deal(tally, code,
         whole.n_pos != whole.n_neg ? whole.n_pos < whole.n_neg : optimum.best.concordance > 0);
    const Ranges ranges = choose_ranges(min_kept.as_share(tally.size()).limit);
    Parts kept;
    for (std::size_t k = 0; k < bins_.size(); ++k) {
      const auto bin = static_cast<double>(k);
      const Splits is_kept = (ranges.first <= bin && ranges.last >= bin).cast<double>();
      kept.take_in(is_kept * bins_[k].held_out[1], is_kept * bins_[k].held_out[0]);
    }
    const Splits pairs = kept.n_pos * kept.n_neg;
    if (!(pairs > 0).any()) return kNaN;
    return 0.5 + (ranges.sign * kept.concordance / pairs.max(1e-9)).mean() / 2;
  }

 private:
  using Splits = Eigen::Array<double, kSplits, 1>;

  // Arrays are by class.
  struct Bin {
    std::array<std::uint32_t, 2> n{};
    std::array<Splits, 2> held_out;

    Splits training(std::size_t side) const { return n[side] - held_out[side]; }
  };

  // Each split's Part.
  struct Parts {
    Splits n_pos = Splits::Zero();
    Splits n_neg = Splits::Zero();
    Splits concordance = Splits::Zero();

    void take_in(const Splits& positives, const Splits& negatives) {
      concordance += positives * n_neg - negatives * n_pos;
      n_pos += positives;
      n_neg += negatives;
    }
  };

  // Each split's bins, and the direction that they showed.
  struct Ranges {
    Splits first = Splits::Zero();
    Splits last = Splits::Zero();
    Splits sign = Splits::Zero();
    Splits strength = Splits::Zero();
  };

  // The class that leads is dealt first, so that swapping the classes leaves the folds as they are.
  void deal(const Tally& tally, std::size_t code, bool positive_leads) {
    bins_.resize(last_ties_.size());
    for (Bin& bin : bins_) bin.n = {};
    std::size_t k = 0;
    tally.for_each_tie_of(code, [&](std::uint32_t tie, std::uint32_t n) {
      while (last_ties_[k] < tie) ++k;
      bins_[k].n[1] += n;
    });
    std::uint64_t seed = 0;
    for (k = 0; k < bins_.size(); ++k) {
      const std::uint32_t end = tally.ends()[last_ties_[k]];
      bins_[k].n[0] = end - (k == 0 ? 0 : tally.ends()[last_ties_[k - 1]]) - bins_[k].n[1];
      seed += scramble(std::uint64_t{bins_[k].n[positive_leads]} << 32U | end);
    }
    RandomStream random(seed, 0);
    for (Bin& bin : bins_) {
      for (const bool side : {positive_leads, !positive_leads})
        deal_count(bin.n[side], random, bin.held_out[side]);
    }
  }

  // A multinomial draw in each repeat. For many samples, a nearly normal one of the same variance.
  static void deal_count(std::uint32_t n, RandomStream& random, Splits& held_out) {
    constexpr std::uint32_t kFew = 40;
    if (n < kFew) {
      // Each fold counts in 8 bits of its repeat's word.
      std::array<std::uint64_t, kRepeats> counts{};
      for (std::uint32_t i = 0; i < n; ++i) {
        std::uint64_t bits = random.next() >> 8U;
#pragma GCC unroll 6
        for (std::uint64_t& count : counts) {
          bits *= kFolds;
          count += std::uint64_t{1} << (8 * (bits >> 56U));
          bits &= ~std::uint64_t{0} >> 8U;
        }
      }
      for (std::uint32_t split = 0; split < kSplits; ++split)
        held_out[split] =
            static_cast<double>(counts[split / kFolds] >> (8 * (split % kFolds)) & 255U);
      return;
    }
    for (std::uint32_t repeat = 0; repeat < kRepeats; ++repeat) {
      // Sums of two numbers below 64, which have the variance 682.5.
      Eigen::Array<double, kFolds, 1> noise;
      std::uint64_t bits = random.next();
      for (std::uint32_t fold = 0; fold < kFolds; ++fold, bits >>= 12U)
        noise[fold] = static_cast<double>((bits & 63U) + (bits >> 6U & 63U));
      held_out.segment<kFolds>(Index{repeat} * kFolds) =
          (n / 5.0 + (noise - noise.mean()) * std::sqrt(n / 5.0 / 682.5)).max(0);
    }
  }

  Ranges choose_ranges(double least_share) const {
    Parts whole;
    for (const Bin& bin : bins_) whole.take_in(bin.training(1), bin.training(0));
    const Splits fewest = least_share * (whole.n_pos + whole.n_neg);
    Ranges best;
    const auto consider = [&](const Parts& part, std::size_t first, std::size_t last) {
      const Splits size = part.n_pos + part.n_neg;
      const Splits signal = part.concordance.square();
      const Splits variance = (part.n_pos * part.n_neg).max(1) * (size + 1);
      if ((signal - best.strength * variance).maxCoeff() <= 0) return;
      for (Index s = 0; s < Index{kSplits}; ++s) {
        if (signal[s] <= best.strength[s] * variance[s] || size[s] < fewest[s]) continue;
        best.strength[s] = signal[s] / variance[s];
        best.first[s] = static_cast<double>(first);
        best.last[s] = static_cast<double>(last);
        best.sign[s] = part.concordance[s] > 0 ? 1 : -1;
      }
    };
    consider(whole, 0, bins_.size() - 1);
    Parts low;
    for (std::size_t k = 0; k + 1 < bins_.size(); ++k) {
      low.take_in(bins_[k].training(1), bins_[k].training(0));
      Parts high{whole.n_pos - low.n_pos, whole.n_neg - low.n_neg,
                 whole.concordance - low.concordance};
      high.concordance -= high.n_pos * low.n_neg - high.n_neg * low.n_pos;
      consider(high, k + 1, bins_.size() - 1);
      consider(low, 0, k);
    }
    return best;
  }

  std::vector<std::uint32_t> last_ties_;  // of each bin
  std::vector<Bin> bins_;
};

}  // namespace rocrange
