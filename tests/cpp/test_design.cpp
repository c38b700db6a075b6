#include <catch2/catch.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "core/numerics/draws.h"
#include "core/restriction/kernel/dispatch.h"
#include "core/restriction/screen.h"
#include "helpers.h"

using namespace rocrange;

namespace {

std::vector<double> all_figures(const std::vector<std::vector<double>>& markers,
                                const Cohort& cohort, Path path, std::size_t n_workers,
                                double min_kept) {
  TestProblem problem({}, cohort);
  for (const auto& marker : markers) problem.markers.emplace_back(marker.data());
  problem.n_perm = cohort.size() > 300 ? 64 : 900;
  problem.stops_early = true;
  problem.min_kept = {min_kept};
  problem.choose_kernel = kernels_on(path);
  BackwardsExecutor executor(n_workers);
  const ScreenResult found = screen(problem, {}, executor);
  std::vector<double> figures;
  for (const std::size_t marker : testable_markers(found.observed)) {
    for (const TestResult& result : found.results[marker]) {
      figures.insert(figures.end(), {result.p_value(), result.fwer});
    }
  }
  return figures;
}

void check_adjusted_kernel(Path path) {
  constexpr std::size_t kShorts = lane_contract<std::int16_t>(true).most_samples;
  constexpr std::size_t kFloats = lane_contract<float>(true).most_samples;
  const std::vector<std::size_t> at_limits{kShorts, kShorts + 1, kFloats, kFloats + 1};
  for (std::uint32_t trial = 0; trial < 16; ++trial) {
    CAPTURE(trial);
    RandomStream random(11, trial);
    const std::size_t n = trial < 12 ? 8 + random.below(70) : at_limits[trial - 12];
    const Simulated study = random_design(random, n, trial);
    const std::vector<std::vector<double>> markers{
        random_marker(random, n, 1U << 30U), random_marker(random, n, 1U << 30U, 20),
        random_marker(random, n, 3), random_marker(random, n, 1000, 0, 70),
        random_marker(random, n, 1)};
    const Cohort cohort(study.columns);
    const double min_kept = trial % 5 == 0 ? 0.3 : 0;
    CHECK(all_figures(markers, cohort, path, 3, min_kept) ==
          all_figures(markers, cohort, Path::reference, 1, min_kept));
  }
}

}  // namespace

TEST_CASE("the portable kernel for designs gives the reference's counts") {
  check_adjusted_kernel(Path::portable);
}

TEST_CASE("the AVX2 kernel for designs gives the reference's counts") {
  if (fastest_path() < Path::avx2) SKIP("this processor has no AVX2");
  check_adjusted_kernel(Path::avx2);
}

TEST_CASE("the AVX-512 kernel for designs gives the reference's counts") {
  if (fastest_path() < Path::avx512) SKIP("this processor has no AVX-512");
  check_adjusted_kernel(Path::avx512);
}

TEST_CASE("each part's centre and scale are those of all relabellings") {
  RandomStream random(12, GENERATE(range(0, 20)));
  const Simulated study(random, 18, 1 + random.below(3));
  const Cohort cohort(study.columns);
  const std::vector<double> x = random_marker(random, 18, 12, 10);
  const NullModel model = null_model(rank_marker(Column(x.data()), cohort), cohort);
  const Pattern pattern = make_pattern(model.pattern, model.sets, cohort);
  const Relabeller relabeller(model.sets, 100000, 0);
  REQUIRE(relabeller.is_exact());

  // By the part's side and size.
  std::map<std::pair<Side, std::int64_t>, std::array<Moments, 2>> moments;
  LabelBlock labels;
  for (std::size_t block = 0; block < relabeller.n_blocks(); ++block) {
    relabeller.fill(block, labels);
    for (std::uint32_t lane = 0; lane < relabeller.lanes_in(block); ++lane) {
      const auto is_positive = lane_labels(labels, lane);
      for_each_cut(
          pattern, is_positive, whole_sample(pattern, is_positive),
          [&](const Part& low, const Part& high) {
            for (const Part& part : {low, high}) {
              moments[{part.side, part.size()}][0].add(static_cast<double>(part.concordance));
              moments[{part.side, part.size()}][1].add(static_cast<double>(part.pairs()));
            }
          });
    }
  }
  const auto check = [&](Side side, std::size_t first_tie, std::size_t last_tie,
                         const Adjustment& found) {
    double size = 0;
    double tied = 0;
    for (std::size_t tie = first_tie; tie <= last_tie; ++tie) {
      const double n = pattern.ends[tie] - (tie == 0 ? 0 : pattern.ends[tie - 1]);
      size += n;
      tied += n * n * n - n;
    }
    const auto& [concordance, pairs] = moments[{side, static_cast<std::int64_t>(size)}];
    const double variance = concordance.variance() * (1 - 1 / concordance.count());
    if (!(variance > 1e-9)) {
      CHECK(found.scale == 0);
      return;
    }
    const double if_free = pairs.mean() * (size + 1) / 3 * (1 - tied / (size * size * size - size));
    CHECK(found.centre == Approx(concordance.mean()).margin(kCentreStep / 2 + 1e-9));
    CHECK(found.scale == Approx(if_free / variance));
  };
  for (std::size_t tie = 0; tie + 1 < pattern.ends.size(); ++tie) {
    check(Side::low, 0, tie, pattern.low[tie]);
    check(Side::high, tie + 1, pattern.ends.size() - 1, pattern.high[tie + 1]);
  }
}

TEST_CASE("pairs within strata are those of brute force, counted at once or one by one") {
  RandomStream random(13, GENERATE(range(0, 20)));
  const Simulated study(random, 40, 1);
  const Cohort cohort(study.columns);
  const std::vector<double> x = random_marker(random, 40, 9, 10);
  const std::vector<double> weights = random_marker(random, 40, 4);
  PairCount expected;
  for (std::size_t i = 0; i < 40; ++i) {
    for (std::size_t j = 0; j < 40; ++j) {
      if (study.labels[i] <= study.labels[j] || study.strata[i] != study.strata[j] ||
          std::isnan(x[i] + x[j]))
        continue;
      expected.pairs += weights[i] * weights[j];
      expected.ordered += weights[i] * weights[j] * (x[i] > x[j] ? 1 : (x[i] == x[j] ? 0.5 : 0));
    }
  }
  const PairOrder order(rank_marker(Column(x.data()), cohort), cohort, true);
  GrowingPairs growing(order, 40);
  for (std::uint32_t i = 0; i < 40; ++i) growing.add(i, weights[i]);
  CHECK(order.count([&](std::uint32_t i) { return weights[i]; }).auc() == expected.auc());
  CHECK(growing.auc() == expected.auc());
}

TEST_CASE("balanced weights give both classes the same covariates and strata") {
  RandomStream random(14, GENERATE(range(0, 5)));
  Simulated study(random, 120, 1);
  // The third covariate is the first again.
  study.covariates.resize(360);
  std::copy_n(study.covariates.begin(), 120, study.covariates.begin() + 240);
  study.columns.covariates = study.covariates.data();
  study.columns.n_covariates = 3;
  const Design design{Cohort(study.columns)};
  const auto mean_in = [&](int label, auto value) {
    Proportion sum;
    for (std::uint32_t i = 0; i < 120; ++i) {
      if (study.labels[i] == label)
        sum = {sum.hits + design.weights()[i] * value(i), sum.n + design.weights()[i]};
    }
    return sum.hits / sum.n;
  };
  for (const std::size_t k : {0, 1, 2}) {
    const auto covariate = [&](std::uint32_t i) { return design.cohort().covariate(i, k); };
    const auto in_stratum = [&](std::uint32_t i) {
      return static_cast<double>(design.cohort()[i].stratum == k);
    };
    CHECK(mean_in(1, covariate) == Approx(mean_in(0, covariate)).epsilon(1e-7));
    CHECK(mean_in(1, in_stratum) == Approx(mean_in(0, in_stratum)).epsilon(1e-7));
  }
}

TEST_CASE("new samples get the scores of equal old ones, and thresholds carry back to values") {
  RandomStream random(15, GENERATE(range(0, 10)));
  const Simulated study(random, 60, 1);
  SampleColumns columns = study.columns;
  columns.has_plain_scores = true;
  const AlignedDesign aligned{Design(Cohort(columns))};
  const std::vector<double> x = random_marker(random, 60, 25);
  const bool lower = GENERATE(false, true);
  for (const Alignment* alignment : {aligned.on_all.get(), &aligned.on_controls}) {
    const Scale scale(*alignment, Column(x.data()), true);
    for (std::uint32_t i = 0; i < 60; ++i) {
      if (std::isnan(scale.scores()[i])) continue;
      CHECK(scale.score_of(x[i], alignment->cohort, i, lower) == scale.scores()[i]);
      const double value = random.below(54) / 2.0 - 1;
      const double score = scale.score_of(value, alignment->cohort, i, lower);
      const double cut = scale.value_of(0.6, study.strata[i], lower);
      CHECK((lower ? score <= 0.6 : score >= 0.6) == (lower ? value <= cut : value >= cut));
    }
  }
}

TEST_CASE("the lost stand in as controls by the odds of the event at their time") {
  constexpr std::size_t kSize = 40000;
  constexpr int kHorizon = 4;
  const auto odds = [](double time) { return std::expm1(time / 5); };
  Draws draws(12, 0);
  std::vector<double> times;
  std::vector<int> labels;
  std::vector<int> lost;
  for (std::size_t i = 0; i < kSize; ++i) {
    const double event = -5 * std::log(draws.uniform());
    const double end = 6 * draws.uniform();
    times.push_back(std::min(event, end));
    lost.push_back(static_cast<int>(end < event && end <= kHorizon));
    labels.push_back(lost.back() == 1 ? -1 : static_cast<int>(times.back() <= kHorizon));
  }
  SampleColumns columns{kSize, labels.data()};
  columns.times = times.data();
  columns.lost = lost.data();
  std::vector<double> expected(kHorizon);
  std::vector<double> found(kHorizon);
  for (std::size_t i = 0; i < kSize; ++i) {
    if (lost[i] == 1) expected[static_cast<int>(times[i])] += odds(times[i]) / odds(kHorizon);
  }
  for (const Sample& sample : with_like_follow_up(Cohort(columns))) {
    if (lost[sample.row] == 1 && !sample.positive) ++found[static_cast<int>(times[sample.row])];
  }
  CHECK_THAT(found, Catch::Approx(expected).epsilon(0.04));
}

TEST_CASE("subjects of unequal sizes are thinned until the classes are alike") {
  std::vector<int> labels;
  std::vector<int> subjects;
  for (int subject = 0; subject < 12; ++subject) {
    labels.insert(labels.end(), subject < 4 ? 6 : 1 + subject % 2, static_cast<int>(subject < 4));
    subjects.resize(labels.size(), subject);
  }
  const Cohort cohort({labels.size(), labels.data(), nullptr, true, nullptr, subjects.data()});
  const Cohort thinned = with_like_subject_sizes(cohort);
  CHECK(recounted({}, thinned, every_sample).n_pos == 1 + 1 + 2 + 2);
  CHECK(recounted({}, thinned, every_sample).n_neg == 12);
}
