// The distinct values of one group of comparable samples, and their quantiles among its reference.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "../numerics/normal.h"
#include "../numerics/random.h"

namespace rocrange {

// The samples of a group that share a value.
struct Level {
  void add(double as_reference, double copies, double own_weight) {
    weight += as_reference;
    n_reference += as_reference > 0 ? copies : 0;
    n += copies;
    others += as_reference > 0 ? 0 : own_weight;
  }

  std::uint32_t tie = 0;
  double weight = 0;  // as a reference
  double n_reference = 0;
  double n = 0;
  double others = 0;          // the weight of those that are no reference
  double score = kNaN;        // of a new sample with this value
  double own_score = kNaN;    // of these samples
  double score_below = kNaN;  // of a new one between this level and the one before
};

// In rising order.
struct Levels {
  Level* first;
  Level* last;

  double score_above = kNaN;  // of a new sample above the last

  // A score is (the weight below + half of that tied + m / 2) / (all weight + m), for a mean weight
  // m. Without weights, a reference sample thus gets its midrank / (n + 1). Without `leaves_room`
  // m is 0, and a value beyond the whole reference gets 0 or 1.
  void score(bool leaves_room) const {
    const auto [total, mean] = totals();
    const double room = leaves_room ? mean : 0;
    double below = 0;
    for (Level* level = first; level < last && total > 0; ++level) {
      level->own_score = level->score = (below + (level->weight + room) / 2) / (total + room);
      below += level->weight;
    }
  }

  // Ten controls cannot tell a quantile of 0.91 from one of 0.99, but the cases above them can: the
  // cases between two controls are spread over that gap. A control without a tie is then scored as
  // it would be if it were new, the more often the less its group has of `all_weight`: with one
  // group the curve is the marker's own.
  //
  // Without it there is one gap less. To give its score the same chances as a new sample's, it
  // takes that of the gap above it or below it, as if at random, and the higher the more often
  // above.
  void hold_out_controls(double all_weight) {
    const auto [total, mean] = totals();
    if (!(total > 0)) return;
    double others = 0;
    double n_others = 0;
    std::uint64_t pattern = 0;
    for (const Level* level = first; level < last; ++level) {
      others += level->others;
      n_others += level->n - level->n_reference;
      pattern = derive_seed(pattern, static_cast<std::uint64_t>(level->weight > 0));
    }
    RandomStream random(pattern, 0);
    const auto uniform = [&] { return static_cast<double>(random.next()) * 0x1p-64; };
    // Rounded, since scores that are equal must stay so for a cut-off not to part them.
    const auto score_in = [total = total, mean = mean](double below, double width, double way) {
      return std::round((below + mean / 2 + width * (way - 0.5)) / (total + mean) * 0x1p40) *
             0x1p-40;
    };
    const double half_case = n_others > 0 ? others / n_others / 2 : 1;
    double below = 0;
    Level* before = nullptr;  // the control under the gap
    double under = 0;         // the cases of the gap under that
    for (Level* start = first;;) {
      Level* const after = std::find_if(start, last, [](const Level& l) { return l.weight > 0; });
      double in_gap = 0;
      for (const Level* level = start; level < after; ++level) in_gap += level->others;
      const double width = std::min(
          {mean, before != nullptr ? before->weight : mean, after < last ? after->weight : mean});
      double passed = 0;
      const auto score_at = [&](double way) { return score_in(below, width, way); };
      for (Level* level = start; level <= after; ++level) {
        (level < last ? level->score_below : score_above) =
            score_at((passed + half_case) / (in_gap + 2 * half_case));
        if (level == after || in_gap == 0) continue;
        level->own_score = level->score = score_at((passed + level->others / 2) / in_gap);
        passed += level->others;
      }
      if (before != nullptr && before->n == 1) {
        const double way = (under + half_case) / (under + in_gap + 2 * half_case);
        const bool is_above = uniform() < before->score;
        const double as_new = score_in(below - (is_above ? 0 : before->weight), mean, way);
        if (uniform() >= std::pow(total / all_weight, 2)) before->own_score = as_new;
      }
      if (after == last) return;
      below += after->weight;
      before = after;
      under = in_gap;
      start = after + 1;
    }
  }

 private:
  // The reference's weight, and its mean.
  std::pair<double, double> totals() const {
    double total = 0;
    double n = 0;
    for (const Level* level = first; level < last; ++level) {
      total += level->weight;
      n += level->n_reference;
    }
    return {total, total / n};
  }
};

}  // namespace rocrange
