// The best range under weights, by each part's weighted AUC.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../../design/verification.h"
#include "tests.h"

namespace rocrange {

// Samples on one side of a threshold. Arrays are by class.
struct WeightedPart {
  std::array<double, 2> weight{};
  std::array<double, 2> squares{};
  double concordance = 0;
  Part counted;  // without the weights

  double lead() const {
    return weight[0] > 0 && weight[1] > 0 ? concordance / (weight[0] * weight[1]) : 0;
  }

  // As Part::strength(), if the classes had these sizes.
  double strength(double n_neg, double n_pos) const {
    return lead() == 0 ? 0 : lead() * lead() * n_neg * n_pos / (n_neg + n_pos + 1);
  }

  // At the effective sizes (Kish 1965), for which the scale of the weights does not matter.
  double effective_strength() const {
    return strength(weight[0] * weight[0] / squares[0], weight[1] * weight[1] / squares[1]);
  }
};

struct WeightedOptimum {
  Side side = Side::all;
  double threshold = -kInfinity;
  bool restricts = false;
  double statistic = 0;  // the priced one
};

// Calls visit(part) as the part on `side` takes in each tie in turn.
template <class WeightOf, class Visit>
WeightedPart grow_weighted_part(const Ranking& ranking, const Cohort& cohort, WeightOf weight_of,
                                Side side, Visit visit) {
  WeightedPart part;
  part.counted.side = side;
  for (std::size_t step = 0; step < ranking.ends.size(); ++step) {
    const std::size_t tie = side == Side::high ? ranking.ends.size() - 1 - step : step;
    const std::array<double, 2> before = part.weight;
    for (std::uint32_t rank = ranking.start_of(tie); rank < ranking.ends[tie]; ++rank) {
      const double weight = weight_of(ranking.order[rank]);
      const std::size_t own = cohort[ranking.order[rank]].positive ? 1 : 0;
      part.weight[own] += weight;
      part.squares[own] += weight * weight;
      part.concordance += ((own == 1) == (side == Side::high) ? -weight : weight) * before[1 - own];
      ++(own == 1 ? part.counted.n_pos : part.counted.n_neg);
    }
    visit(part);
  }
  return part;
}

// The whole sample, and the part with the largest strength_of(part).
template <class WeightOf, class StrengthOf>
std::array<WeightedPart, 2> strongest_part(const Ranking& ranking, const Cohort& cohort,
                                           MinKept min_kept, WeightOf weight_of,
                                           StrengthOf strength_of) {
  const WeightedPart whole = grow_weighted_part(ranking, cohort, weight_of, Side::all,
                                                [](const WeightedPart& /*part*/) {});
  WeightedPart best = whole;
  for (const Side side : {Side::high, Side::low}) {
    grow_weighted_part(ranking, cohort, weight_of, side, [&](const WeightedPart& part) {
      const double gain = strength_of(part) - strength_of(best);
      const double rounding = 1e-12 * strength_of(best);
      if (part.counted.size() < min_kept.of(ranking.size()) || gain < -rounding) return;
      if (gain > rounding || wins_tie(part.counted, best.counted)) best = part;
    });
  }
  return {whole, best};
}

// Under the cohort's sampling weights, with the price of a restriction.
inline WeightedOptimum weighted_optimum(const Column& values, const Cohort& all, MinKept min_kept) {
  const Cohort cohort = all.subset([&](std::uint32_t i) { return all.weight(i) > 0; });
  const Ranking ranking = rank_marker(values, cohort);
  const auto [whole, best] = strongest_part(
      ranking, cohort, min_kept, [&](std::uint32_t i) { return cohort.weight(i); },
      [](const WeightedPart& part) { return part.effective_strength(); });
  const Formula priced = priced_formula(observe(ranking, cohort, min_kept));
  const double of_whole = priced.whole_factor * whole.effective_strength();
  const double of_best = best.effective_strength() - priced.price;
  return {best.counted.side, threshold_of(best.counted, ranking, values, cohort),
          of_best > of_whole, std::fmax(of_whole, of_best)};
}

// The optimum that a rule is made of. A test-result-dependent sample is tested as it is, but its
// range is the one that a random sample would estimate.
inline Optimum estimated_optimum(const Ranking& ranking, const Cohort& cohort, MinKept min_kept) {
  if (!cohort.has_regions()) return observed_optimum(ranking, cohort, min_kept);
  std::vector<double> sampled(cohort.n_regions());
  for (const std::uint32_t i : ranking.order) ++sampled[cohort.region(i)];
  const std::vector<double> weights = region_factors(cohort.region_counts(), sampled);
  const auto [whole, best] = strongest_part(
      ranking, cohort, min_kept, [&](std::uint32_t i) { return weights[cohort.region(i)]; },
      [](const WeightedPart& part) { return part.strength(part.weight[0], part.weight[1]); });
  const auto as_part = [](const WeightedPart& weighted) {
    Part part = weighted.counted;
    part.concordance = std::llround(weighted.lead() * static_cast<double>(part.pairs()));
    return part;
  };
  return {as_part(whole), as_part(best)};
}

}  // namespace rocrange
