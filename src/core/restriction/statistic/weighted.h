// The best range under sampling weights.
//
// A part's AUC is the weighted one. Its z takes the published variance at each class's effective
// size (Kish 1965), so the scale of the weights does not matter, and equal ones change nothing.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "tests.h"

namespace rocrange {

// Samples on one side of a threshold. Arrays are by class.
struct WeightedPart {
  std::array<double, 2> weight{};
  std::array<double, 2> squares{};
  double concordance = 0;
  std::uint32_t size = 0;

  double effective_size(std::size_t of) const { return weight[of] * weight[of] / squares[of]; }

  // As Part::strength().
  double strength() const {
    if (!(weight[0] > 0 && weight[1] > 0)) return 0;
    return std::pow(concordance / (weight[0] * weight[1]), 2) * effective_size(0) *
           effective_size(1) / (effective_size(0) + effective_size(1) + 1);
  }
};

struct WeightedOptimum {
  Side side = Side::all;
  double threshold = -kInfinity;
  bool restricts = false;
  double statistic = 0;  // the priced one
};

// Calls visit(part) as the part on `side` takes in each tie in turn.
template <class Visit>
WeightedPart grow_weighted_part(const Ranking& ranking, const Cohort& cohort, Side side,
                                Visit visit) {
  WeightedPart part;
  for (std::size_t step = 0; step < ranking.ends.size(); ++step) {
    const std::size_t tie = side == Side::low ? step : ranking.ends.size() - 1 - step;
    const std::array<double, 2> before = part.weight;
    for (std::uint32_t rank = tie == 0 ? 0 : ranking.ends[tie - 1]; rank < ranking.ends[tie];
         ++rank) {
      const double weight = cohort.weight(ranking.order[rank]);
      const std::size_t own = cohort[ranking.order[rank]].positive ? 1 : 0;
      part.weight[own] += weight;
      part.squares[own] += weight * weight;
      part.concordance += ((own == 1) == (side == Side::low) ? weight : -weight) * before[1 - own];
      ++part.size;
    }
    visit(part);
  }
  return part;
}

inline WeightedOptimum weighted_optimum(const Column& values, const Cohort& all, MinKept min_kept) {
  const Cohort cohort = all.subset([&](std::uint32_t i) { return all.weight(i) > 0; });
  const Ranking ranking = rank_marker(values, cohort);
  const WeightedPart whole =
      grow_weighted_part(ranking, cohort, Side::low, [](const WeightedPart&) {});
  Part best{Side::all, whole.size};
  double most = whole.strength();
  for (const Side side : {Side::high, Side::low}) {
    grow_weighted_part(ranking, cohort, side, [&](const WeightedPart& part) {
      if (part.size < min_kept.of(whole.size) || part.strength() < most * (1 - 1e-12)) return;
      if (part.strength() <= most * (1 + 1e-12) && !wins_tie({side, part.size}, best)) return;
      most = part.strength();
      best = {side, part.size};
    });
  }
  const Formula priced = priced_formula(observe(ranking, cohort, min_kept));
  const double of_whole = priced.whole_factor * whole.strength();
  return {best.side, threshold_of(best, ranking, values, cohort), most - priced.price > of_whole,
          std::fmax(of_whole, most - priced.price)};
}

}  // namespace rocrange
