#include <algorithm>
#include <catch2/catch.hpp>
#include <cmath>
#include <optional>
#include <vector>

#include "core/restriction/statistic/aligned_marker.h"
#include "core/restriction/validation/fold_scan.h"
#include "core/restriction/validation/stability.h"
#include "core/roc/pooling.h"
#include "helpers.h"

using namespace rocrange;

TEST_CASE("cross-validation is the reference scan in each fold, on a marker of ranks") {
  const int trial = GENERATE(range(0, 150));
  RandomStream random(5, trial);
  const std::size_t n = 8 + random.below(60);
  std::vector<double> x = random_marker(random, n, trial % 2 == 0 ? 7 : 1000, 10);
  const std::vector<int> y = random_labels(random, n, 40);
  const MinKept min_kept{trial % 3 == 0 ? 0.4 : 0};
  const Column marker(x.data());
  const Cohort cohort = cohort_of(y);
  const Ranking ranking = rank_marker(marker, cohort);
  for (std::uint32_t rank = 0, tie = 0; rank < ranking.size(); ++rank) {
    x[ranking.order[rank]] = tie;
    tie += static_cast<std::uint32_t>(rank + 1 == ranking.ends[tie]);
  }
  const Optimum optimum = find_optimum(ranking, observed_labels(cohort), min_kept);
  const ChooseRanges choose = choose_ranges_on(GENERATE(Path::reference, fastest_path()));
  const std::optional<FoldedMarker> folded = fold_marker(ranking, cohort, optimum, min_kept);
  const double ours = cross_validated_rauc(folded, choose, held_out_pairs);
  if (optimum.whole.n_pos < 2 || optimum.whole.n_neg < 2) {
    REQUIRE(std::isnan(ours));
    return;
  }

  Moments expected;
  bool has_pairs = false;
  for (std::uint32_t repeat = 0; folded && repeat < kRepeats; ++repeat) {
    std::vector<std::uint32_t> fold_of(n, kFolds);
    for (std::uint32_t rank = 0; rank < ranking.size(); ++rank) {
      fold_of[ranking.order[rank]] = folded->folds[repeat][rank];
    }
    for (std::uint32_t fold = 0; fold < folded->n_folds; ++fold) {
      const Cohort training = cohort.subset([&](std::uint32_t i) { return fold_of[i] != fold; });
      const Cohort held_out = cohort.subset([&](std::uint32_t i) { return fold_of[i] == fold; });
      const Ranking rest = rank_marker(marker, training);
      const Part best = find_optimum(rest, observed_labels(training), min_kept).best;
      const Rule rule = learn_rule(best, rest, marker, training);
      std::vector<Call> calls(n);
      std::transform(x.begin(), x.end(), calls.begin(),
                     [&](double value) { return rule.call(value, value); });
      const double auc = assess(calls, Estimator(Designs(held_out), {marker}), rule.lower).auc;
      const bool counts = best.concordance != 0 && !std::isnan(auc);
      has_pairs |= counts;
      expected.add(counts ? auc : 0.5);
    }
  }
  REQUIRE((ours == Approx(expected.mean()).margin(1e-12) || (std::isnan(ours) && !has_pairs)));
}

TEST_CASE("every path chooses the ranges of the plain cross-validation, under any design") {
  const std::uint32_t trial = GENERATE(range(0, 120));
  RandomStream random(6, trial);
  const std::size_t n = 4 + random.below(trial % 2 == 0 ? 300 : 40);
  const std::vector<double> x =
      random_marker(random, n, 2 + random.below(2 * n), 5, random.below(80));
  const Simulated study = random_design(random, n, trial);
  const std::vector<int> y = random_labels(random, n, 5 + random.below(90));
  const Cohort cohort = trial % 5 < 2 ? cohort_of(y) : relabelled_cohort(Cohort(study.columns));
  const Ranking ranking = rank_marker(Column(x.data()), cohort);
  const MinKept min_kept{random.below(3) * 0.3};
  const auto marker =
      fold_marker(ranking, cohort, observed_optimum(ranking, cohort, min_kept), min_kept);
  if (!marker) return;
  const FoldRanges plain = choose_ranges_one_by_one(*marker);
  for (const Path path : {Path::portable, Path::avx2, Path::avx512}) {
    const FoldRanges fast = choose_ranges_on(std::min(path, fastest_path()))(*marker);
    for (std::uint32_t split = 0; split < kSplits; ++split) {
      CHECK(std::tie(fast[split].first, fast[split].last, fast[split].rising) ==
            std::tie(plain[split].first, plain[split].last, plain[split].rising));
    }
  }
}

TEST_CASE("pooled folds give mean counts and a wider interval than their sum would") {
  const std::vector<Assessment> folds(10, {{4, 1, 3, 2}, 5, 5, 0.7, {0.01}});
  const Performance pooled = FoldPooler(folds, 5, 0.95).pool(kNaN);
  REQUIRE(pooled.mean.counts.tp == Approx(20));
  REQUIRE(pooled.overall[0].value == Approx(0.5));
  REQUIRE(pooled.overall[0].low < wilson_interval(50, 100, 1.96).low);
}

TEST_CASE("the pooled AUC has t on the folds, but never less than their own variance") {
  const auto half_width = [](const std::vector<Assessment>& folds) {
    const Estimate auc = FoldPooler(folds, 2, 0.95).pool(kNaN).auc;
    return std::log(auc.high / (1 - auc.high)) / 4;
  };
  const Confusion counts{4, 1, 3, 2};
  // The variance of the mean is 1 / 2 + 1 / (2 - 1) times that of a fold.
  CHECK(half_width({{counts, 0, 0, 0.49, {1e-6}}, {counts, 0, 0, 0.51, {1e-6}}}) ==
        Approx(12.7062 * std::sqrt(1.5 * 2e-4)).epsilon(1e-5));
  CHECK(half_width({{counts, 0, 0, 0.5, {0.01}}, {counts, 0, 0, 0.5, {0.01}}}) ==
        Approx(1.95996 * std::sqrt(1.5 * 0.01)).epsilon(1e-5));
}

TEST_CASE("a bootstrap sample's ranking repeats samples and drops empty ties") {
  Ranking drawn;
  repeat_samples({{2, 0, 1, 3}, {1, 3, 4}}, {2, 1, 0, 1}, drawn);
  REQUIRE(drawn.order == std::vector<std::uint32_t>{0, 0, 1, 3});
  REQUIRE(drawn.ends == std::vector<std::uint32_t>{3, 4});
}
