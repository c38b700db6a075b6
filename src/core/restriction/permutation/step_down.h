// The scan behind step-down max-T (Westfall and Young 1993), for a group of markers that have
// values for the same samples. All of them see the same relabellings of those samples.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "../../numerics/executor.h"
#include "exceedances.h"
#include "problem.h"
#include "relabelled_block.h"
#include "step_down_counts.h"

namespace rocrange {

// The relabellings of the samples that have a value of one marker, and so of its whole group.
struct JointRelabelling {
  JointRelabelling(const TestProblem& problem, std::size_t marker)
      : cohort(problem.cohort.complete_in(problem.searched(marker).tested())),
        slot_of_sample(all_samples(cohort)),
        sets(assign_slots(cohort, slot_of_sample)),
        relabeller(sets, problem.n_perm, problem.seed) {}

  Cohort cohort;
  std::vector<std::uint32_t> slot_of_sample;
  ExchangeSets sets;
  Relabeller relabeller;
};

// Finds the exceedances that the problem's markers cause in their group. They are the markers of
// `all` from `offset` on, and `member` is one of them that is in the group. However the markers are
// divided into blocks, the blocks' exceedances add up to the same counts.
class StepDownScan {
 public:
  StepDownScan(const TestProblem& problem, const std::vector<Observed>& all, std::size_t offset,
               const std::vector<std::size_t>& group, std::size_t member)
      : problem_(problem),
        joint_(problem, member - offset),
        drawn_(joint_.relabeller, true),
        batch_size_(std::min({problem.batch_size(), 2 * kMarkersInCache, group.size()})),
        kernel_(problem.choose_kernel({batch_size_, joint_.cohort.size(), problem.min_kept,
                                       !problem.cohort.is_exchangeable(), false,
                                       samples_per_slot(group, all, joint_.relabeller)})),
        all_(all),
        offset_(offset),
        positions_(problem.markers.size()) {
    for (Test test = 0; test < kTests.size(); ++test) {
      observed_[test] = OrderedStatistics(test, group, all, kernel_->contract().relative_error);
      longest_[test].resize(joint_.relabeller.count());
      for (std::uint32_t position = 0; position < observed_[test].size(); ++position) {
        const std::size_t marker = observed_[test].marker(position);
        if (marker < offset || marker >= offset + positions_.size()) continue;
        positions_[marker - offset][test] = position;
        if (test == 0) order_.push_back(marker - offset);
      }
    }
  }

  // One scan serves all tests. Each round loads the markers anew, so there are few rounds.
  PerTest<Exceedances> run(Executor& executor) {
    executor.start_stage("family-wise error", static_cast<double>(order_.size()));
    others_.resize(executor.workers());
    constexpr std::size_t kFirstRound = 12;
    const std::size_t n_blocks = joint_.relabeller.n_blocks();
    const bool stops_early = problem_.stops_early && !joint_.relabeller.is_exact();
    std::size_t end = stops_early ? std::min(kFirstRound, n_blocks) : n_blocks;
    for (std::size_t first = 0; first < end;) {
      scan_blocks(first, end, executor);
      first = end;
      if (first < n_blocks) end = plan_round(first);
    }
    PerTest<Exceedances> all;
    for (Test test = 0; test < kTests.size(); ++test) all[test] = exceedances(test);
    return all;
  }

 private:
  // A marker of the batch that the kernel holds.
  struct Member {
    PerTest<std::uint32_t> positions{};
    PerTest<Formula> formulas;
  };

  Exceedances exceedances(Test test) const {
    Exceedances all = longest_[test];
    for (const auto& more : others_) all.insert(all.end(), more[test].begin(), more[test].end());
    return all;
  }

  // The block by which the strongest marker's counts should be precise. The remaining relabellings
  // start as if they counted against all markers that have stopped, so no search looks for those.
  // Other blocks of markers only add to the counts, so these have stopped there too.
  std::size_t plan_round(std::size_t n_done) {
    double n_needed = 0;
    for (Test test = 0; test < kTests.size(); ++test) {
      const std::uint32_t n_markers = observed_[test].size();
      const StepDownCounts counts(exceedances(test), n_markers, joint_.relabeller, n_done, true);
      for (std::size_t i = n_done * kLanes; i < longest_[test].size(); ++i)
        longest_[test][i] = {static_cast<std::uint32_t>(i), 0, counts.n_stopped()};
      if (counts.n_stopped() == n_markers) continue;
      const double count = std::max(1U, counts.at(n_markers - 1).n_as_extreme);
      const double with_margin = kPreciseCount / count * (1 + 1.5 / std::sqrt(count));
      n_needed = std::max(n_needed, std::ceil(static_cast<double>(n_done) * with_margin));
    }
    return std::min(joint_.relabeller.n_blocks(), static_cast<std::size_t>(n_needed));
  }

  void scan_blocks(std::size_t first_block, std::size_t end_block, Executor& executor) {
    const std::size_t n_blocks = end_block - first_block;
    const double share =
        static_cast<double>(n_blocks) / static_cast<double>(joint_.relabeller.n_blocks());
    for (std::size_t first = 0; first < order_.size(); first += batch_size_) {
      std::vector<Member> batch(std::min(batch_size_, order_.size() - first));
      executor.for_each(batch.size(), 0, [&](std::size_t i, std::size_t /*worker*/) {
        const std::size_t marker = order_[first + i];
        batch[i] = {positions_[marker], formulas_of(all_[offset_ + marker])};
        Ranking ranking = problem_.rank(marker, joint_.cohort);
        for (std::uint32_t& sample : ranking.order) sample = joint_.slot_of_sample[sample];
        kernel_->load(i, make_pattern(std::move(ranking), joint_.sets, joint_.cohort));
      });
      executor.for_each(n_blocks, share * static_cast<double>(batch.size()),
                        [&](std::size_t i, std::size_t worker) {
                          scan_block(first_block + i, batch, others_[worker]);
                        });
    }
  }

  // Turns the recorders to a marker. The search can skip what adds to no test's record. The markers
  // of a group have the same samples, and so the same prices.
  static void turn_to(const Member& member, std::vector<ExceedanceRecorder>& recorders,
                      SearchLimits& limits) {
    limits.floor = kOutOfReach;
    limits.whole_floor = kOutOfReach;
    bool has_new_floors = false;
    for (Test test = 0; test < kTests.size(); ++test) {
      const Formula& formula = member.formulas[test];
      has_new_floors |= recorders[test].turn_to(member.positions[test]) && formula.searches();
      const float lowest = recorders[test].lowest_floor();
      limits.floor = std::min(limits.floor, strength_needed(formula, lowest));
      limits.whole_floor =
          std::min(limits.whole_floor, lowest / static_cast<float>(formula.whole_factor));
    }
    if (!has_new_floors) return;
    LaneValues floors;
    floors.fill(kOutOfReach);
    for (Test test = 0; test < kTests.size(); ++test) {
      const float price = strength_needed(member.formulas[test], 0);
      for (std::uint32_t lane = 0; lane < kLanes; ++lane) {
        const float needed = recorders[test].floors()[lane] + price;
        floors[lane] = needed < floors[lane] ? needed : floors[lane];
      }
    }
    limits.lane_floor = floors;
  }

  void scan_block(std::size_t index, const std::vector<Member>& batch,
                  PerTest<Exceedances>& others) {
    RelabelledBlock block(*kernel_, problem_.min_kept, drawn_, index);
    std::vector<ExceedanceRecorder> recorders;
    recorders.reserve(kTests.size());
    for (Test test = 0; test < kTests.size(); ++test) {
      recorders.emplace_back(observed_[test], longest_[test], index,
                             joint_.relabeller.lanes_in(index));
    }
    SearchLimits limits;
    for (std::size_t i = 0; i < batch.size(); ++i) {
      turn_to(batch[i], recorders, limits);
      if (!block.scan(i, limits)) continue;
      for (Test test = 0; test < kTests.size(); ++test) {
        const Formula& formula = batch[i].formulas[test];
        recorders[test].record(block.statistics(formula), [&](std::uint32_t lane) {
          return block.exact_statistic(formula, lane);
        });
      }
    }
    for (Test test = 0; test < kTests.size(); ++test) recorders[test].hand_over(others[test]);
  }

  const TestProblem& problem_;
  JointRelabelling joint_;
  DrawnBlocks drawn_;
  std::size_t batch_size_;
  std::unique_ptr<Kernel> kernel_;
  const std::vector<Observed>& all_;
  std::size_t offset_;
  PerTest<OrderedStatistics> observed_;
  std::vector<PerTest<std::uint32_t>> positions_;  // of each of the problem's markers
  std::vector<std::size_t> order_;                 // in which to scan them
  PerTest<Exceedances> longest_;                   // of each relabelling
  std::vector<PerTest<Exceedances>> others_;       // by worker
};

}  // namespace rocrange
