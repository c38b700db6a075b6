// What lies behind one marker's result: its candidates, and a sample of its null distribution.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../executor.h"
#include "marginal.h"
#include "study.h"

namespace rocrange {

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

// The optima of at most `most_blocks` evenly spaced blocks of the relabellings behind a p-value.
inline std::vector<Optimum> sample_null(const Study& study, std::size_t marker,
                                        std::size_t most_blocks, Executor& executor) {
  const NullModel model =
      null_model(rank_marker(study.markers[marker], study.cohort), study.cohort);
  const Relabeller relabeller(model.design, study.n_perm, study.seed);
  std::vector<std::vector<Optimum>> blocks(std::min(most_blocks, relabeller.n_blocks()));
  executor.start_stage("null distribution", 1);
  executor.for_each(blocks.size(), 1, [&](std::size_t i, std::size_t /*worker*/) {
    const std::size_t block = i * relabeller.n_blocks() / blocks.size();
    LabelBlock labels;
    relabeller.fill(block, labels);
    for (std::uint32_t lane = 0; lane < relabeller.lanes_in(block); ++lane) {
      blocks[i].push_back(find_optimum(model.pattern, lane_labels(labels, lane), study.min_kept));
    }
  });
  std::vector<Optimum> optima;
  for (const auto& block : blocks) optima.insert(optima.end(), block.begin(), block.end());
  return optima;
}

}  // namespace rocrange
