// The restricted analysis of many markers against one outcome, in three steps. The first two can
// take the markers in blocks, on different machines, without changing the result.
//
// The folders are its layers, each using only those before it: statistic/ defines the result,
// kernel/ computes it quickly under many relabellings, permutation/ turns those into p-values, and
// validation/ judges a rule on samples that did not make it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "../executor.h"
#include "permutation/marginal.h"
#include "permutation/sequential.h"
#include "permutation/step_down.h"
#include "statistic/rule.h"
#include "validation/cross_validation.h"
#include "validation/five_fold_scan.h"

namespace rocrange {

// The parts of a screen that simulations and folds can do without.
struct ScreenOptions {
  bool with_fwer = true;
  bool with_cv = true;
  bool with_rules = true;
  ChooseRanges choose_ranges = choose_ranges_at_once;
};

// What a screen says of a marker, apart from its tests.
struct MarkerEstimates {
  double threshold = kNaN;
  Rule restricted;
  Rule unrestricted;
  double rauc_cv = kNaN;
  bool constant = false;
};

// Everything about each marker, in the markers' order.
struct ScreenResult : TestedMarkers {
  std::vector<MarkerEstimates> estimates;
};

inline MarkerEstimates estimate_marker(const TestProblem& problem, const ScreenOptions& options,
                                       std::size_t marker, const Ranking& ranking,
                                       const Optimum& optimum) {
  MarkerEstimates estimates;
  estimates.constant = ranking.ends.size() == 1;
  if (optimum.whole.pairs() == 0) return estimates;
  const Column& values = problem.markers[marker];
  estimates.threshold = threshold_of(optimum.best, ranking, values, problem.cohort);
  if (options.with_cv) {
    estimates.rauc_cv = cross_validated_rauc(ranking, problem.cohort, optimum, problem.min_kept,
                                             options.choose_ranges);
  }
  if (options.with_rules) {
    estimates.restricted = learn_rule(optimum.best, ranking, values, problem.cohort);
    estimates.unrestricted = learn_rule(optimum.whole, ranking, values, problem.cohort);
  }
  return estimates;
}

// Step 1: each marker's optimum and its own p-values.
inline ScreenResult test_markers(const TestProblem& problem, const ScreenOptions& options,
                                 Executor& executor) {
  const std::size_t n_markers = problem.markers.size();
  const bool testing = problem.n_perm > 0;
  ScreenResult found;
  found.observed.resize(n_markers);
  found.results.resize(n_markers);
  found.estimates.resize(n_markers);
  executor.start_stage(testing ? "p-values" : "restrictions", static_cast<double>(n_markers));
  for (std::size_t first = 0; first < n_markers; first += problem.batch_size()) {
    std::vector<NullModel> models(std::min(problem.batch_size(), n_markers - first));
    const auto observe = [&](std::size_t i, std::size_t /*worker*/) {
      const std::size_t marker = first + i;
      Ranking ranking = problem.rank(marker);
      const Optimum optimum =
          find_optimum(ranking, observed_labels(problem.cohort), problem.min_kept);
      found.observed[marker] = {optimum};
      found.estimates[marker] = estimate_marker(problem, options, marker, ranking, optimum);
      if (testing) models[i] = null_model(std::move(ranking), problem.cohort);
    };
    executor.for_each(models.size(), testing ? 0 : static_cast<double>(models.size()), observe);

    MarginalTests batch;
    for (std::size_t i = 0; testing && i < models.size(); ++i) {
      if (found.observed[first + i].has_both_classes()) batch.add(first + i, std::move(models[i]));
    }
    batch.run(problem, first_round(problem), executor, found);
  }
  return found;
}

// A lone marker's family-wise error is its own p-value.
inline bool needs_step_down(const TestProblem& problem, const ScreenOptions& options,
                            const std::vector<Observed>& family) {
  return problem.n_perm > 0 && options.with_fwer && testable_markers(family).size() > 1;
}

// Step 2: the step-down's exceedances. The problem's markers are those of `family` from `offset`
// on.
inline PerTest<Exceedances> find_exceedances(const TestProblem& problem,
                                             const ScreenOptions& options,
                                             const std::vector<Observed>& family,
                                             std::size_t offset, Executor& executor) {
  if (!needs_step_down(problem, options, family)) return {};
  return StepDownScan(problem, family, offset).run(executor);
}

// Step 3, with all markers: the extra rounds and the family-wise errors.
inline void conclude(const TestProblem& problem, const ScreenOptions& options,
                     PerTest<Exceedances> exceedances, Executor& executor, TestedMarkers& tested) {
  if (problem.n_perm == 0) return;
  for (Test test = 0; test < kTests.size(); ++test) {
    run_extra_rounds(test, problem, executor, tested);
    if (needs_step_down(problem, options, tested.observed)) {
      adjust_family_wise(test, problem, std::move(exceedances[test]), tested);
    } else if (options.with_fwer) {
      for (auto& results : tested.results) results[test].fwer = results[test].p_value();
    }
  }
}

inline ScreenResult screen(const TestProblem& problem, const ScreenOptions& options,
                           Executor& executor) {
  ScreenResult found = test_markers(problem, options, executor);
  conclude(problem, options, find_exceedances(problem, options, found.observed, 0, executor),
           executor, found);
  return found;
}

}  // namespace rocrange
