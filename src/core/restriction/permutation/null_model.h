// A marker's null distribution depends only on its class sizes and ties, and on how its ranks fall
// into sets and subjects. So markers that agree in these share one, and the order of the rows
// cannot change a p-value.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "../../numerics/executor.h"
#include "problem.h"

namespace rocrange {

// All that a null distribution depends on. `pattern.order` holds slots of the sets.
struct NullModel {
  ExchangeSets sets;
  Ranking pattern;
};

inline NullModel null_model(Ranking ranking, const Cohort& cohort) {
  ExchangeSets sets = assign_slots(cohort, ranking.order);
  // The order within a tie means nothing, and must not keep markers from sharing.
  auto first = ranking.order.begin();
  for (std::size_t tie = 0; sets.size() > 1 && tie < ranking.ends.size(); ++tie) {
    const auto last = ranking.order.begin() + ranking.ends[tie];
    std::sort(std::exchange(first, last), last);
  }
  return {std::move(sets), std::move(ranking)};
}

// The optima under at most `most_blocks` evenly spaced blocks of the relabellings behind a p-value.
inline std::vector<Optimum> sample_null(const TestProblem& problem, std::size_t marker,
                                        std::size_t most_blocks, Executor& executor) {
  const NullModel model = null_model(problem.rank(marker, problem.cohort), problem.cohort);
  const Relabeller relabeller(model.sets, problem.n_perm, problem.seed);
  const Pattern pattern = make_pattern(model.pattern, model.sets, problem.cohort);
  std::vector<std::vector<Optimum>> blocks(std::min(most_blocks, relabeller.n_blocks()));
  executor.start_stage("null distribution", 1);
  executor.for_each(blocks.size(), 1, [&](std::size_t i, std::size_t /*worker*/) {
    const std::size_t block = i * relabeller.n_blocks() / blocks.size();
    LabelBlock labels;
    relabeller.fill(block, labels);
    for (std::uint32_t lane = 0; lane < relabeller.lanes_in(block); ++lane) {
      blocks[i].push_back(
          find_optimum(pattern, pattern, lane_labels(labels, lane), problem.min_kept));
    }
  });
  std::vector<Optimum> optima;
  for (const auto& block : blocks) optima.insert(optima.end(), block.begin(), block.end());
  return optima;
}

}  // namespace rocrange
