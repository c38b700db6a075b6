// Every restriction of one marker, for tables and plots.
#pragma once

#include <vector>

#include "scan.h"

namespace rocrange {

// One part that the search weighs.
struct Candidate {
  Part part;
  double threshold = 0;
  Part above;  // the samples at or above the threshold, which place it on the ROC curve
};

// No restriction, then HIGH and LOW at each cut from the lowest up.
inline std::vector<Candidate> list_candidates(const Column& marker, const Cohort& cohort) {
  const Ranking ranking = rank_marker(marker, cohort);
  const Part whole = whole_sample(ranking, observed_labels(cohort));
  std::vector<Candidate> candidates;
  candidates.reserve(2 * ranking.ends.size());
  candidates.push_back({whole, threshold_of(whole, ranking, marker, cohort), whole});
  for_each_cut(ranking, observed_labels(cohort), whole, [&](const Part& low, const Part& high) {
    const double threshold = threshold_of(low, ranking, marker, cohort);
    candidates.push_back({high, threshold, high});
    candidates.push_back({low, threshold, high});
  });
  return candidates;
}

}  // namespace rocrange
