// Markers cut into steps at their deciles. A panel gives each step its points, so that a reader can
// add up a risk by hand, and no skew or outlier matters. The steps never look at a sample's class.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "../../design/designs.h"
#include "../../numerics/executor.h"

namespace rocrange {

constexpr std::size_t kMostSteps = 22;
constexpr std::uint8_t kNoStep = kMostSteps;  // of a missing value

// The quantiles between the steps. A rare class can lie within the outer tenth, which is then
// halved until a third of that class would fill a step.
inline std::vector<double> step_edges(double share_of_cases) {
  std::vector<double> edges;
  for (int k = 1; k < 10; ++k) edges.push_back(k / 10.0);
  const double narrowest = std::min(share_of_cases, 1 - share_of_cases) / 3;
  while (edges.front() / 2 >= narrowest && edges.size() + 3 <= kMostSteps) {
    edges.insert(edges.begin(), edges.front() / 2);
    edges.push_back(1 - edges.front());
  }
  return edges;
}

class SteppedMarkers {
 public:
  // With `comparable` samples, a value is first made its quantile among those of its stratum.
  SteppedMarkers(std::vector<Column> markers, const Cohort& cohort,
                 std::optional<Designs> comparable, Executor& executor)
      : markers_(std::move(markers)),
        cohort_(cohort),
        comparable_(std::move(comparable)),
        codes_(markers_.size() * cohort.size(), kNoStep),
        levels_(markers_.size()) {
    const Cohort known = cohort.classified();
    const auto n_cases =
        std::count_if(known.begin(), known.end(), [](const Sample& s) { return s.positive; });
    edges_ = step_edges(static_cast<double>(n_cases) / cohort.size());
    executor.start_stage("ranks", 1);
    for_each_range(executor, markers_.size(), 100000 / cohort.size(), 1,
                   [&](std::size_t first, std::size_t last) {
                     for (std::size_t j = first; j < last; ++j) take_steps(j);
                   });
  }

  std::size_t size() const { return markers_.size(); }

  // Each sample's step.
  const std::uint8_t* codes(std::size_t j) const { return &codes_[j * cohort_.size()]; }

  // Each step's normal score, from the lowest up.
  const std::vector<double>& levels(std::size_t j) const { return levels_[j]; }

  // The lowest value of each step.
  std::vector<double> starts(std::size_t j) const {
    std::vector<double> all(levels_[j].size(), kInfinity);
    with_scores(j, [&](const Column& scores) {
      for (std::uint32_t i = 0; i < cohort_.size(); ++i) {
        if (codes(j)[i] != kNoStep)
          all[codes(j)[i]] = std::min(all[codes(j)[i]], scores[cohort_[i].row]);
      }
    });
    return all;
  }

 private:
  template <class Use>
  void with_scores(std::size_t j, Use use) const {
    if (!comparable_) return use(markers_[j]);
    const Designs::Pointer design = comparable_->blind(markers_[j]);
    use(Scale(*design->on_all, markers_[j]).scores());
  }

  // A tie goes whole to the step in which its middle lies.
  void take_steps(std::size_t j) {
    Ranking ranking;
    with_scores(j, [&](const Column& scores) { ranking = rank_marker(scores, cohort_); });
    double total = 0;
    for (const std::uint32_t i : ranking.order) total += cohort_.weight(i);
    std::vector<double> ends;
    auto edge = edges_.begin();
    double below = 0;
    for (std::uint32_t tie = 0; tie < ranking.n_ties(); ++tie) {
      const double before = below;
      for (std::uint32_t rank = ranking.start_of(tie); rank < ranking.ends[tie]; ++rank)
        below += cohort_.weight(ranking.order[rank]);
      const auto last_edge = edge;
      while (edge != edges_.end() && *edge * total <= (before + below) * (0.5 + 1e-12)) ++edge;
      if (ends.empty() || edge != last_edge) ends.push_back(0);
      ends.back() = below;
      for (std::uint32_t rank = ranking.start_of(tie); rank < ranking.ends[tie]; ++rank)
        codes_[j * cohort_.size() + ranking.order[rank]] =
            static_cast<std::uint8_t>(ends.size() - 1);
    }
    levels_[j].reserve(ends.size());
    double start = 0;
    for (const double end : ends) {
      const double middle = (std::exchange(start, end) + end) / 2 / total;
      levels_[j].push_back(normal_quantile(std::clamp(middle, 1e-9, 1 - 1e-9)));
    }
  }

  std::vector<Column> markers_;
  const Cohort& cohort_;
  std::optional<Designs> comparable_;
  std::vector<double> edges_;
  std::vector<std::uint8_t> codes_;  // marker by marker
  std::vector<std::vector<double>> levels_;
};

}  // namespace rocrange
