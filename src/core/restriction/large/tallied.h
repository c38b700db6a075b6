// The screen of thousands of exchangeable samples, for several classes at once. It gives the optima
// and the rules of the reference scan, from tallies.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../result.h"
#include "binned_folds.h"
#include "tail.h"

namespace rocrange {

// Whether the samples are independent, and enough for computed p-values. Strata must be large, and
// have similar shares of cases: where a stratum nearly gives the class away, a small part's z has
// much heavier tails.
inline bool has_computable_tails(const Cohort& all) {
  if (all.size() < kLargeStudy || !all.has_rank_test()) return false;
  std::vector<std::array<double, 2>> strata(all.n_strata());
  std::array<double, 2> n{};
  for (const Sample& sample : all) {
    if (all.kind_of(sample.stratum) != StratumKind::large) return false;
    ++strata[sample.stratum][sample.positive];
    ++n[sample.positive];
  }
  const auto spread_of = [](const std::array<double, 2>& of) {
    return of[0] * of[1] / std::max(1.0, of[0] + of[1]);
  };
  double within = 0;
  for (const auto& stratum : strata) within += spread_of(stratum);
  return std::min(n[0], n[1]) >= kLargeClass && within >= 0.9 * spread_of(n);
}

// One class against the rest. Neighbouring ties that have none of it can be one run: a part's
// strength, and Youden's index, are largest at an end of such a run.
class Runs {
 public:
  struct Run {
    std::uint32_t last_tie;
    std::uint32_t n_pos;
    std::uint32_t n_neg;
  };

  void take(const Tally& tally, std::size_t code, bool merges) {
    runs_.clear();
    std::uint32_t next = 0;
    const auto add_negatives = [&](std::uint32_t end) {
      for (; next < end; next = runs_.back().last_tie + 1) {
        const std::uint32_t last = merges ? end - 1 : next;
        runs_.push_back({last, 0, tally.ends()[last] - tally.start_of(next)});
      }
    };
    tally.for_each_tie_of(code, [&](std::uint32_t tie, std::uint32_t n) {
      add_negatives(tie);
      runs_.push_back({tie, n, tally.ends()[tie] - tally.start_of(tie) - n});
      next = tie + 1;
    });
    add_negatives(tally.n_ties());
    tally_ = &tally;
  }

  std::uint32_t size() const { return tally_->size(); }
  const std::vector<Run>& runs() const { return runs_; }

  // The rule of learn_rule().
  Rule learn_rule(const Part& part) const {
    if (part.pairs() == 0) return {};
    std::size_t first = 0;
    std::size_t end = runs_.size();
    Rule range{part.side, -kInfinity};
    if (part.side != Side::all) {
      const std::int64_t n_below = part.side == Side::low ? part.size() : size() - part.size();
      const auto is_below = [&](const Run& run) { return tally_->ends()[run.last_tie] <= n_below; };
      const auto cut = std::partition_point(runs_.begin(), runs_.end(), is_below) - runs_.begin();
      (part.side == Side::low ? end : first) = cut;
      range.threshold = in_units(static_cast<double>(cut) - 0.5, false);
    }
    return in_units(with_cutoff(range, static_cast<double>(part.concordance),
                                [&](bool lower) { return curve(first, end, lower); }));
  }

  Rule learn_both_ends() const {
    const Curve all = curve(0, runs_.size(), false);
    return in_units(rocrange::learn_both_ends(all, {all.n_neg(), all.n_pos()}));
  }

 private:
  // A run's score is its number.
  Curve curve(std::size_t first, std::size_t end, bool lower) const {
    Curve found;
    found.points.resize(end - first + 1);
    for (std::size_t k = 0; k < end - first; ++k) {
      const std::size_t run = lower ? first + k : end - 1 - k;
      found.points[k + 1] = {static_cast<double>(run) * (lower ? -1 : 1),
                             found.points[k].tp + runs_[run].n_pos,
                             found.points[k].fp + runs_[run].n_neg};
    }
    return found;
  }

  // A cut between two runs' numbers, as one between their values.
  double in_units(double cut, bool lower) const {
    if (!std::isfinite(cut)) return cut;
    const double* below = &tally_->values()[runs_[static_cast<std::size_t>(cut)].last_tie];
    return lower ? -threshold_between(-below[1], -below[0]) : threshold_between(below[0], below[1]);
  }

  Rule in_units(Rule rule) const {
    rule.rule_out = rule.cutoff = in_units(rule.cutoff, rule.lower);
    rule.cutoff_high = in_units(rule.cutoff_high, false);
    return rule;
  }

  const Tally* tally_ = nullptr;
  std::vector<Run> runs_;
};

// For find_optimum(), whose labels the runs have already.
template <class IsPositive, class Visit>
void grow_low_part(const Runs& runs, IsPositive /*is_positive*/, Visit visit) {
  Part low{Side::low};
  for (const Runs::Run& run : runs.runs()) {
    low.take_in(run.n_pos, run.n_neg);
    visit(low);
  }
}

struct TalliedProblem {
  const std::vector<Column>& markers;
  Classes classes;
  std::vector<std::size_t> positives;  // the classes that are each set against the rest
  MinKept min_kept;
  bool with_tails = false;
};

// A result for each of the positive classes.
inline std::vector<ScreenResult> screen_tallies(const TalliedProblem& problem,
                                                const ScreenOptions& options, Executor& executor) {
  struct Scratch {
    Runs runs;
    Tails tails;
    BinnedFolds folds;
  };
  std::vector<Scratch> scratch(executor.workers());
  std::vector<ScreenResult> all(problem.positives.size(), ScreenResult(problem.markers.size()));
  executor.start_stage("restrictions", static_cast<double>(problem.markers.size()));
  const auto screen_one = [&](std::size_t j, const Tally& tally, std::size_t worker) {
    auto& [runs, tails, folds] = scratch[worker];
    const Observed of_ties = observe_ties(tally.ends());
    if (problem.with_tails) tails.take(tally.ends(), problem.min_kept);
    if (options.with_cv) folds.take(tally, of_ties.largest_tie);
    for (std::size_t k = 0; k < all.size(); ++k) {
      const std::size_t code = problem.positives[k];
      const Part whole{Side::all, tally.size_of(code), tally.size() - tally.size_of(code),
                       tally.concordance(code)};
      MarkerEstimates& found = all[k].estimates[j] = {whole, {}};
      if (whole.pairs() == 0) continue;
      runs.take(tally, code, problem.min_kept.limit == 0);
      Observed& observed = all[k].observed[j] = of_ties;
      observed.is_testable = true;
      observed.optimum = find_optimum(runs, nullptr, problem.min_kept, whole, 0);
      const Part& best = observed.optimum.best;
      found = {whole, best, whole.auc(), best.auc()};
      found.constant = tally.n_ties() == 1;
      for (Test test = 0; problem.with_tails && test < kTests.size(); ++test)
        all[k].results[j][test].computed = tails.p_value(test, observed);
      if (!options.with_estimates) continue;
      found.unrestricted = runs.learn_rule(whole);
      found.restricted = best.side == Side::all ? found.unrestricted : runs.learn_rule(best);
      if (restriction_earns_price(observed)) found.both_ends = runs.learn_both_ends();
      if (options.with_cv)
        found.rauc_cv = folds.rauc(tally, code, observed.optimum, problem.min_kept);
    }
  };
  for_each_tally(problem.markers, problem.classes, executor, screen_one);
  return all;
}

}  // namespace rocrange
