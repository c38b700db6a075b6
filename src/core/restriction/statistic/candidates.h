// Every restriction of one marker, for tables and plots.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "adjustment.h"
#include "aligned_marker.h"

namespace rocrange {

// One part that the search weighs. Its AUC and z are for higher values.
struct Candidate {
  Part part;
  double threshold = 0;
  double auc = kNaN;
  double z = kNaN;
  double tpr = 1;  // of the samples at or above the threshold, which place it on the ROC curve
  double fpr = 1;
  bool is_eligible = true;  // whether it keeps enough of the samples that are searched
};

namespace detail {

// Gives `candidates` the design's AUCs, rates and class sizes.
inline void adjust_candidates(const Column& searched, const Estimator& estimator,
                              std::vector<Candidate>& candidates) {
  const Cohort& cohort = estimator.cohort();
  const std::vector<std::uint32_t> order = rank_marker(searched, cohort).order;
  const Curve curve = Scores({searched}, cohort).curve([&](std::uint32_t i) {
    return estimator.design().weights()[i];
  });
  candidates[0].part = recounted({}, cohort, every_sample);
  candidates[0].auc = estimator.area_value();
  for (const Side side : {Side::low, Side::high}) {
    GrowingPairs pairs(estimator.pairs(), cohort.size());
    std::size_t n_taken = 0;
    Part taken{side};
    for (std::size_t step = 1; step < candidates.size(); ++step) {
      Candidate& candidate = candidates[side == Side::low ? step : candidates.size() - step];
      if (candidate.part.side != side) continue;
      for (; n_taken < order.size(); ++n_taken) {
        const std::uint32_t i = order[side == Side::low ? n_taken : order.size() - 1 - n_taken];
        if (!Rule{side, candidate.threshold}.keeps(searched[cohort[i].row])) break;
        pairs.add(i, estimator.pair_weight(i));
        if (cohort[i].is_twin() && estimator.is_within_strata())
          pairs.take_out_twins(estimator.pair_weight(i) *
                               estimator.pair_weight(estimator.design().twin_of(i)));
        if (!cohort[i].lost) ++(cohort[i].positive ? taken.n_pos : taken.n_neg);
      }
      const Point& above = curve.points[curve.point_at(candidate.threshold)];
      candidate.part = taken;
      candidate.auc = pairs.auc();
      candidate.tpr = above.tp / curve.n_pos();
      candidate.fpr = above.fp / curve.n_neg();
    }
  }
}

}  // namespace detail

// No restriction, then HIGH and LOW at each cut from the lowest up. `cohort` is the relabelled one.
inline std::vector<Candidate> list_candidates(const SearchedMarker& marker, const Cohort& cohort,
                                              MinKept min_kept) {
  const Ranking ranking = rank_marker(marker.tested(), cohort);
  const Pattern pattern = pattern_of(ranking, cohort);
  const Part whole = whole_sample(ranking, observed_labels(cohort));
  const auto z_of = [&](const Part& part, const std::vector<Adjustment>& by_tie, std::size_t tie) {
    return pattern.is_adjusted() ? by_tie[tie].z(part) : part.z();
  };
  std::vector<Candidate> candidates{{whole, -kInfinity, whole.auc(), pattern.of_whole().z(whole)}};
  candidates.reserve(2 * ranking.ends.size());
  for_each_cut(ranking, observed_labels(cohort), whole, [&](const Part& low, const Part& high) {
    const std::size_t tie = candidates.size() / 2;
    const double threshold = threshold_of(low, ranking, marker.tested(), cohort);
    const double tpr = static_cast<double>(high.n_pos) / static_cast<double>(whole.n_pos);
    const double fpr = static_cast<double>(high.n_neg) / static_cast<double>(whole.n_neg);
    candidates.push_back(
        {high, threshold, high.auc(), z_of(high, pattern.high, tie + 1), tpr, fpr});
    candidates.push_back({low, threshold, low.auc(), z_of(low, pattern.low, tie), tpr, fpr});
  });
  const std::uint32_t fewest = min_kept.of(ranking.size());
  for (Candidate& candidate : candidates) candidate.is_eligible = candidate.part.size() >= fewest;
  if (cohort.has_design())
    detail::adjust_candidates(marker.values(), marker.estimator(), candidates);
  return candidates;
}

}  // namespace rocrange
