// A panel: a few markers with points for each of their steps, learnt once from all samples and
// again without each fold.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "selection.h"

namespace rocrange {

struct PanelMarker {
  std::size_t marker = 0;
  std::size_t bend = 0;
  Vector points;  // of each step, in log odds
};

struct Panel {
  Vector base;     // the constant, and the covariates' coefficients
  Vector offsets;  // of the strata
  std::vector<PanelMarker> markers;
  // Of the judged samples, with none of the markers, the first, the first two, and so on.
  Matrix log_odds;
};

struct PanelProblem {
  const SteppedMarkers& markers;
  const Cohort& cohort;
  std::size_t size = 0;
  bool by_stratum = false;
  std::size_t n_bends = 0;  // the last covariates, which are further slopes of others
};

// Without the samples `held_out`, which are judged. If there are none, all are.
inline Panel learn_panel(const PanelProblem& problem, std::vector<std::uint32_t> held_out) {
  const Cohort& cohort = problem.cohort;
  std::vector<bool> is_held_out(cohort.size());
  for (const std::uint32_t i : held_out) is_held_out[i] = true;
  for (std::uint32_t i = 0, n = held_out.empty() ? cohort.size() : 0; i < n; ++i)
    held_out.push_back(i);
  RiskModel model(cohort, cohort.subset([&](std::uint32_t i) { return !is_held_out[i]; }),
                  problem.by_stratum, problem.n_bends);
  Selection selection(problem.markers, model);
  std::vector<Term> terms;
  Panel panel;
  panel.log_odds.resize(static_cast<Index>(held_out.size()), static_cast<Index>(problem.size) + 1);
  for (Index size = 0; size < panel.log_odds.cols(); ++size) {
    Term term;

    if (size > 0 && selection.pick(term) && (terms.empty() || selection.is_worth_an_assay(term))) {
      model.add(selection.features(term), selection.penalty(term));
      model.fit();
      terms.push_back(std::move(term));
    }
    for (Index k = 0; k < panel.log_odds.rows(); ++k)
      panel.log_odds(k, size) = model.log_odds()[held_out[k]];
  }
  panel.base = model.of_base();
  panel.offsets = model.offsets();
  const Vector slopes = model.of_markers();
  Index first = 0;
  for (const Term& term : terms) {
    const auto n_steps = static_cast<Index>(problem.markers.levels(term.marker).size());
    panel.markers.push_back(
        {term.marker, term.shape.bend,
         term.table.topRows(n_steps) * slopes.segment(first, term.table.cols())});
    first += term.table.cols();
  }
  return panel;
}

}  // namespace rocrange
