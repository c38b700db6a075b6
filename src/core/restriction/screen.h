// The restricted analysis of many markers against one outcome, in three steps. The first two can
// take the markers in blocks, on different machines, without changing the result.
//
// The folders are its layers, each using only those before it: statistic/ defines the result,
// kernel/ computes it quickly under many relabellings, permutation/ turns those into p-values, and
// validation/ judges a rule on samples that did not make it. large/ is for thousands of samples.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "../numerics/executor.h"
#include "large/tallied.h"
#include "permutation/family_wise.h"
#include "permutation/marginal.h"
#include "permutation/sequential.h"
#include "permutation/tail_bound.h"
#include "validation/adjusted_folds.h"

namespace rocrange {

inline MarkerEstimates estimate_marker(const TestProblem& problem, const ScreenOptions& options,
                                       const SearchedMarker& marker, const Ranking& ranking,
                                       const Observed& observed) {
  const Optimum& optimum = observed.optimum;
  const Cohort& cohort = problem.cohort;
  const Column values = marker.values();
  MarkerEstimates found{optimum.whole, optimum.best};
  found.constant = ranking.ends.size() == 1;
  found.auc = optimum.whole.auc();
  found.rauc = optimum.best.auc();
  if (!options.with_estimates) return found;
  const auto cross_validated = [&](auto count_pairs) {
    return cross_validated_rauc(fold_marker(ranking, cohort, optimum, problem.min_kept),
                                options.choose_ranges, count_pairs);
  };
  if (!cohort.has_design()) {
    found.restricted = learn_rule(optimum.best, ranking, values, cohort);
    found.unrestricted = learn_rule(optimum.whole, ranking, values, cohort);
    if (restriction_earns_price(observed)) {
      const Curve curve = weighted_curve(Scores({values}, cohort), cohort);
      found.both_ends = learn_both_ends(curve, {curve.n_neg(), curve.n_pos()});
    }
    if (options.with_cv) {
      found.rauc_cv = cross_validated(held_out_pairs);
    }
    return found;
  }
  const Estimator estimator = marker.estimator();
  const Part best = cohort.has_regions() ? estimated_optimum(ranking, cohort, problem.min_kept).best
                                         : optimum.best;
  const Rule range{best.side, threshold_of(best, ranking, marker.tested(), cohort)};
  found.whole = marker.counted_in_full(optimum.whole);
  found.best = recounted(best, estimator.cohort(), in_range(range, values, estimator));
  found.auc = estimator.area_value();
  found.rauc = estimator.area_value({}, in_range(range, values, estimator));
  found.restricted = learn_adjusted_rule(range, found.rauc, values, estimator);
  found.unrestricted = learn_adjusted_rule({Side::all, -kInfinity}, found.auc, values, estimator);
  const bool is_restricted = found.has_range() && restriction_earns_price(observed);
  found.heterogeneity =
      find_heterogeneity(estimator, in_range(is_restricted ? range : Rule{}, values, estimator));
  if (is_restricted)
    found.both_ends = learn_both_ends(estimator.curve(), estimator.variance(estimator.area({})).n);
  if (options.with_cv) {
    const std::optional<Estimator> of_folds = marker.estimator_of_folds();
    found.rauc_cv = cross_validated([&](const FoldedMarker& folded, const FoldRanges& ranges) {
      return adjusted_held_out_pairs(folded, ranges, of_folds ? *of_folds : estimator);
    });
  }
  return found;
}

inline ScreenResult tally_markers(const TestProblem& problem, const ScreenOptions& options,
                                  Executor& executor) {
  std::vector<int> codes(problem.cohort.n_rows(), -1);
  for (const Sample& sample : problem.cohort) codes[sample.row] = static_cast<int>(sample.positive);
  const TalliedProblem tallied{problem.markers,
                               {codes.data(), codes.size(), 2},
                               {1},
                               problem.min_kept,
                               problem.computes_tails};
  return std::move(screen_tallies(tallied, options, executor).front());
}

// Step 1: each marker's optimum and its own p-values. Markers may have been `tallied` already.
inline ScreenResult test_markers(const TestProblem& problem, const ScreenOptions& options,
                                 Executor& executor, std::optional<ScreenResult>&& tallied = {}) {
  const std::size_t n_markers = problem.markers.size();
  const bool testing = problem.n_perm > 0;
  const bool has_bounds = problem.cohort.is_exchangeable();
  const bool is_tallied = !problem.design && problem.cohort.size() >= kLargeStudy;
  if (is_tallied && !tallied) tallied = tally_markers(problem, options, executor);
  ScreenResult found = is_tallied ? std::move(*tallied) : ScreenResult(n_markers);
  std::vector<std::size_t> markers;
  for (std::size_t marker = 0; marker < n_markers; ++marker) {
    if (!is_tallied || (testing && needs_relabelling(found, marker))) markers.push_back(marker);
  }
  if (markers.empty()) return found;
  executor.start_stage(testing ? "p-values" : "restrictions", static_cast<double>(markers.size()));
  const bool mostly_relabels = testing && (is_tallied || !problem.computes_tails);
  for (std::size_t first = 0; first < markers.size(); first += problem.batch_size()) {
    std::vector<NullModel> models(std::min(problem.batch_size(), markers.size() - first));
    const auto observe_one = [&](std::size_t i, std::size_t /*worker*/) {
      const std::size_t marker = markers[first + i];
      const SearchedMarker searched = problem.searched(marker);
      Ranking ranking = rank_marker(searched.tested(), problem.cohort);
      Observed& observed = found.observed[marker] =
          observe(ranking, problem.cohort, problem.min_kept);
      observed.retained = searched.retained();
      MarkerEstimates& estimates = found.estimates[marker];
      if (observed.is_testable && !is_tallied) {
        estimates = estimate_marker(problem, options, searched, ranking, observed);
      }
      // Controls that only stand in give no AUC, and so no result.
      if (std::isnan(estimates.auc)) {
        estimates = {searched.counted_in_full(observed.optimum.whole), {}};
        observed = {};
        return;
      }
      if (problem.computes_tails && !is_tallied) {
        Tails tails;
        tails.take(ranking.ends, problem.min_kept);
        const RankTest whole = searched.estimator().rank_test();
        for (Test test = 0; test < kTests.size(); ++test)
          found.results[marker][test].computed = tails.p_value(test, observed, whole);
      }
      if (!testing || !needs_relabelling(found, marker)) return;
      // Aligning splits a marker's ties by stratum, but leaves its tails as heavy.
      if (problem.cohort.is_confounded() && observed.largest_tie > 1) {
        observed.largest_tie = largest_tie(rank_marker(searched.raw(), problem.cohort));
      }
      for (Test test = 0; has_bounds && test < kTests.size(); ++test) {
        found.results[marker][test].bound = p_value_bound(test, observed, ranking);
      }
      models[i] = null_model(std::move(ranking), problem.cohort);
    };
    executor.for_each(models.size(), mostly_relabels ? 0 : static_cast<double>(models.size()),
                      observe_one);

    MarginalTests batch;
    for (std::size_t i = 0; testing && i < models.size(); ++i) {
      const std::size_t marker = markers[first + i];
      if (needs_relabelling(found, marker)) batch.add(marker, std::move(models[i]));
    }
    batch.run(problem, first_round(problem), executor, found);
  }
  return found;
}

// Step 2: the exceedances of the step-down in one group of divide_family(all). The problem's
// markers are those of `all` from `offset` on.
inline PerTest<Exceedances> find_exceedances(const TestProblem& problem,
                                             const std::vector<Observed>& all, std::size_t offset,
                                             const std::vector<std::size_t>& group,
                                             Executor& executor) {
  const auto member = std::lower_bound(group.begin(), group.end(), offset);
  if (member == group.end() || *member >= offset + problem.markers.size()) return {};
  return StepDownScan(problem, all, offset, group, *member).run(executor);
}

// Step 3, with all markers: the extra rounds and the family-wise errors. exceedances_of(g, group)
// gives those of the g-th group, from all its markers.
template <class ExceedancesOf>
void conclude(const TestProblem& problem, const ScreenOptions& options,
              ExceedancesOf exceedances_of, Executor& executor, TestedMarkers& tested) {
  if (problem.n_perm == 0) return;
  Families families;
  if (problem.computes_tails) {
    // Computed p-values have no joint relabellings, so the family-wise errors are Holm's.
    families.separate = testable_markers(tested.observed);
    families.n_markers = families.separate.size();
  } else if (options.with_fwer) {
    families = divide_family(tested.observed);
  }
  for (Test test = 0; test < kTests.size(); ++test) {
    ExtraRounds rounds(test, problem, executor, tested);
    rounds.resolve_false_discovery_rate();
    if (test == kVerdict) rounds.resolve_holm(families.separate);
    adjust_separately(test, families.separate, families.n_markers, tested);
  }
  for (std::size_t g = 0; g < families.joint.size(); ++g) {
    const std::vector<std::size_t>& group = families.joint[g];
    const Relabeller relabeller = JointRelabelling(problem, group.front()).relabeller;
    PerTest<Exceedances> exceedances = exceedances_of(g, group);
    for (Test test = 0; test < kTests.size(); ++test) {
      const StepDownCounts counts(std::move(exceedances[test]),
                                  static_cast<std::uint32_t>(group.size()), relabeller,
                                  relabeller.n_blocks(), problem.stops_early);
      adjust_jointly(test, group, families.n_markers, counts, tested);
    }
  }
}

inline ScreenResult screen(const TestProblem& problem, const ScreenOptions& options,
                           Executor& executor, std::optional<ScreenResult>&& tallied = {}) {
  ScreenResult found = test_markers(problem, options, executor, std::move(tallied));
  const auto scan_here = [&](std::size_t /*g*/, const std::vector<std::size_t>& group) {
    return find_exceedances(problem, found.observed, 0, group, executor);
  };
  conclude(problem, options, scan_here, executor, found);
  return found;
}

}  // namespace rocrange
