#include <catch2/catch.hpp>
#include <cmath>
#include <vector>

#include "core/restriction/cross_validation.h"
#include "core/restriction/pooling.h"
#include "core/restriction/stability.h"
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
  CrossValidator validator;
  const double ours = validator.rauc(ranking, cohort, optimum, min_kept);
  if (optimum.whole.n_pos < 2 || optimum.whole.n_neg < 2) {
    REQUIRE(std::isnan(ours));
    return;
  }

  Moments expected;
  for (std::uint32_t i = 0; i < kRepeats * kFolds; ++i) {
    Cohort training;
    Cohort held_out;
    for (std::uint32_t rank = 0; rank < ranking.size(); ++rank) {
      const bool is_held_out = validator.fold_of(rank, i / kFolds) == i % kFolds;
      (is_held_out ? held_out : training).push_back(cohort[ranking.order[rank]]);
    }
    const Ranking rest = rank_marker(marker, training);
    const Part best = find_optimum(rest, observed_labels(training), min_kept).best;
    const double auc = assess(learn_rule(best, rest, marker, training), marker, held_out).auc;
    if (!std::isnan(auc)) expected.add(auc);
  }
  REQUIRE((ours == Approx(expected.mean()).margin(1e-12) ||
           (std::isnan(ours) && expected.count() == 0)));
}

TEST_CASE("pooled folds give mean counts and a wider interval than their sum would") {
  const std::vector<Assessment> folds(10, {{4, 1, 3, 2}, 5, 5, 0.7, 0.01});
  const Performance pooled = pooled_performance(folds, 5, kNaN, 1.96);
  REQUIRE(pooled.mean.counts.tp == Approx(20));
  REQUIRE(pooled.classifiable.value == Approx(0.5));
  REQUIRE(pooled.classifiable.low < share_estimate(50, 100, 1.96).low);
}

TEST_CASE("a bootstrap sample's ranking repeats samples and drops empty ties") {
  const Ranking drawn = repeat_samples({{2, 0, 1, 3}, {1, 3, 4}}, {2, 1, 0, 1});
  REQUIRE(drawn.order == std::vector<std::uint32_t>{0, 0, 1, 3});
  REQUIRE(drawn.ends == std::vector<std::uint32_t>{3, 4});
}
