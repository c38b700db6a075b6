// The restricted analysis of many markers against one outcome.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "../executor.h"
#include "cross_validation.h"
#include "marginal.h"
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

// Each marker's optimum and its own p-values.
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
    tests.run(study, executor, findings);
  }
  return findings;
}

inline void adjust_family_wise(const Study& study, Executor& executor,
                               std::vector<Finding>& findings) {
  std::vector<std::size_t> family;
  for (std::size_t marker = 0; marker < findings.size(); ++marker) {
    if (findings[marker].has_both_classes()) family.push_back(marker);
  }
  if (family.size() == 1) {
    findings[family.front()].fwer = findings[family.front()].p;
    return;
  }
  for (const Test test : kBothTests) {
    executor.start_stage(test == Test::global ? "global FWER" : "restricted FWER",
                         static_cast<double>(family.size()));
    StepDown(test, study, make_ladder(test, family, findings)).run(executor, findings);
  }
}

inline std::vector<Finding> screen(const Study& study, Executor& executor) {
  std::vector<Finding> findings = test_markers(study, executor);
  if (study.n_perm > 0 && study.with_fwer) adjust_family_wise(study, executor, findings);
  return findings;
}

}  // namespace rocrange
