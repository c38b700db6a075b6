// The restricted analysis of many markers against one outcome, in three steps. The first two can
// take the markers in blocks, on different machines, without changing the result.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "../executor.h"
#include "cross_validation.h"
#include "marginal.h"
#include "rounds.h"
#include "step_down.h"
#include "study.h"

namespace rocrange {

inline Finding observe(const Study& study, std::size_t marker, const Ranking& ranking,
                       CrossValidator& validator) {
  Finding finding;
  finding.optimum = find_optimum(ranking, observed_labels(study.cohort), study.min_kept);
  finding.constant = ranking.ends.size() == 1;
  if (!finding.has_both_classes()) return finding;
  const Column& values = study.markers[marker];
  finding.threshold = threshold_of(finding.optimum.best, ranking, values, study.cohort);
  if (study.with_cv) {
    finding.rauc_cv = validator.rauc(ranking, study.cohort, finding.optimum, study.min_kept);
  }
  if (study.with_rules) {
    for (const Test test : kBothTests) {
      finding.rules[test] = learn_rule(finding.optimum[test], ranking, values, study.cohort);
    }
  }
  return finding;
}

// Step 1: each marker's optimum and its own p-values.
inline std::vector<Finding> test_markers(const Study& study, Executor& executor) {
  const std::size_t n_markers = study.markers.size();
  const bool testing = study.n_perm > 0;
  std::vector<Finding> findings(n_markers);
  std::vector<CrossValidator> validators(executor.workers());
  executor.start_stage(testing ? "p-values" : "restrictions", static_cast<double>(n_markers));
  for (std::size_t first = 0; first < n_markers; first += study.panel_size()) {
    std::vector<NullModel> models(std::min(study.panel_size(), n_markers - first));
    const auto observe_one = [&](std::size_t i, std::size_t worker) {
      Ranking ranking = rank_marker(study.markers[first + i], study.cohort);
      findings[first + i] = observe(study, first + i, ranking, validators[worker]);
      if (testing) models[i] = null_model(std::move(ranking), study.cohort);
    };
    executor.for_each(models.size(), testing ? 0 : static_cast<double>(models.size()), observe_one);

    MarginalTests tests;
    for (std::size_t i = 0; testing && i < models.size(); ++i) {
      if (findings[first + i].has_both_classes()) tests.add(first + i, std::move(models[i]));
    }
    tests.run(study, {study.n_perm, study.seed}, executor, findings);
  }
  return findings;
}

// A lone marker's family-wise error is its own p-value.
inline bool needs_step_down(const Study& study, const std::vector<Optimum>& optima) {
  const auto is_analysed = [](const Optimum& optimum) { return optimum.whole.pairs() > 0; };
  return study.n_perm > 0 && study.with_fwer &&
         std::count_if(optima.begin(), optima.end(), is_analysed) > 1;
}

inline Ladder family_ladder(Test test, const std::vector<Optimum>& optima) {
  std::vector<Ladder::Rung> rungs;
  for (std::size_t marker = 0; marker < optima.size(); ++marker) {
    if (optima[marker].whole.pairs() > 0) rungs.push_back({optima[marker][test], marker});
  }
  return Ladder(std::move(rungs));
}

inline std::vector<Optimum> optima_of(const std::vector<Finding>& findings) {
  std::vector<Optimum> optima;
  optima.reserve(findings.size());
  for (const Finding& finding : findings) optima.push_back(finding.optimum);
  return optima;
}

// Step 2: the study's markers are those of `optima` from `offset` on.
inline Spans climb(const Study& study, const std::vector<Optimum>& optima, std::size_t offset,
                   Executor& executor) {
  if (!needs_step_down(study, optima)) return {};
  const PerTest<Ladder> ladders{family_ladder(Test::global, optima),
                                family_ladder(Test::restricted, optima)};
  return StepDown(study, ladders, offset).climb(executor);
}

// Step 3, with all markers: the extra rounds and the family-wise errors.
inline void conclude(const Study& study, Spans spans, Executor& executor,
                     std::vector<Finding>& findings) {
  if (study.n_perm == 0) return;
  const std::vector<Optimum> optima = optima_of(findings);
  for (const Test test : kBothTests) {
    deepen(test, study, executor, findings);
    if (needs_step_down(study, optima)) {
      adjust_family_wise(test, study, family_ladder(test, optima), std::move(spans[test]),
                         findings);
    } else if (study.with_fwer) {
      for (Finding& finding : findings) finding.fwer[test] = finding.p(test);
    }
  }
}

inline std::vector<Finding> screen(const Study& study, Executor& executor) {
  std::vector<Finding> findings = test_markers(study, executor);
  conclude(study, climb(study, optima_of(findings), 0, executor), executor, findings);
  return findings;
}

}  // namespace rocrange
