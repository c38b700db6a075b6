// The AUC over the pairs that lie in one stratum, and its influence.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "../design/design.h"
#include "pairs.h"

namespace rocrange {

// Each stratum adds the variance that its own size lets it show. With two units of each class that
// is DeLong's, about its own AUC and with its own n / (n - 1). Otherwise the stratum is one unit,
// whose influence is its distance from the common AUC.
//
// Many small strata are a sample of such sets, whose own AUCs can differ. So with k of them, each
// takes the share k / (k + 4) of its variance from its distance too.
template <class WeightOf>
Linearised auc_within_strata(const PairOrder& order, const Design& design, WeightOf weight_of) {
  const Cohort& cohort = design.cohort();
  struct Totals {
    PairCount count;
    std::array<double, 2> n_units{};

    bool is_unit() const { return std::min(n_units[0], n_units[1]) < 2; }
  };
  std::vector<Totals> strata(cohort.n_strata());
  std::vector<PairCount> own(cohort.size());
  // Strata come one after another, so a subject is new to one unless it was last seen there.
  std::vector<std::array<const Totals*, 2>> last_seen(cohort.has_subjects() ? cohort.n_subjects()
                                                                            : 0);
  order.for_each_sample(weight_of, [&](const PairOrder::Entry& entry, PairCount count) {
    const std::uint32_t i = entry.sample;
    if (design.twin_of(i) != i)
      count.take_out_twins(weight_of(design.twin_of(i)) / std::max(1.0, cohort.copies_of_row(i)));
    if (count.pairs < 1e-12 * weight_of(design.twin_of(i)) || count.pairs == 0 || weight_of(i) == 0)
      return;
    own[i] = count;
    Totals& stratum = strata[cohort[i].stratum];
    if (entry.positive) stratum.count.add(count, weight_of(i));
    if (cohort[i].is_twin()) return;
    stratum.n_units[entry.positive] +=
        last_seen.empty()
            ? cohort.copies(i)
            : static_cast<double>(std::exchange(last_seen[cohort.subject(i)][entry.positive],
                                                &stratum) != &stratum);
  });
  Totals all;
  UnitSums small;
  const auto is_small = [&](std::uint32_t s) {
    return !strata[s].is_unit() && cohort.kind_of(s) != StratumKind::large;
  };
  for (std::uint32_t s = 0; s < strata.size(); ++s) {
    const Totals& stratum = strata[s];
    if (is_small(s)) small.add({{}, {0, stratum.count.pairs}, true});
    all.count.add(stratum.count, 1);
    for (std::size_t side = 0; side < 2 && !stratum.is_unit(); ++side)
      all.n_units[side] += stratum.n_units[side];
  }
  const double of_distance = small.n / (small.n + 4);
  std::vector<double> distances(strata.size());
  std::vector<double> of_own(strata.size(), 1);
  for (std::uint32_t s = 0; s < strata.size(); ++s) {
    if (!is_small(s)) continue;
    const double share = strata[s].count.pairs / all.count.pairs;
    distances[s] = std::sqrt(of_distance) * share * (strata[s].count.auc() - all.count.auc());
    // A squared distance shows only 1 - share of the stratum's variance.
    of_own[s] -= of_distance * (1 - share);
  }
  Influence influence(cohort.size());
  for (std::uint32_t i = 0; i < cohort.size(); ++i) {
    if (own[i].pairs == 0) continue;
    const Totals& stratum = strata[cohort[i].stratum];
    const double n = stratum.n_units[cohort[i].positive];
    const double n_all = all.n_units[cohort[i].positive];
    // A unit's sum has each of its pairs twice. The variance puts back n_all / (n_all - 1).
    influence[i] =
        stratum.is_unit()
            ? (own[i].ordered - all.count.auc() * own[i].pairs) / 2
            : (own[i].ordered - stratum.count.auc() * own[i].pairs) *
                  std::sqrt(of_own[cohort[i].stratum] * n / (n - 1) * (n_all - 1) / n_all);
    influence[i] *= design.pair_factor(i) / all.count.pairs;
  }
  Linearised auc = design.unbalanced().linearise(all.count.auc(), std::move(influence));
  auc.other_errors = std::move(distances);
  auc.other_df = small.df(1);
  auc.is_unit.clear();
  for (const Totals& stratum : strata) auc.is_unit.push_back(stratum.is_unit());
  return auc;
}

}  // namespace rocrange
