#include <catch2/catch.hpp>

#include <algorithm>
#include <set>

#include "core/restriction/kernel/dispatch.h"
#include "core/restriction/screen.h"
#include "helpers.h"

using namespace rocrange;

namespace {

// Subsets and counts pairs.
Part brute_part(const std::vector<double>& x, const std::vector<int>& y, Side side, double cut) {
  const auto kept = [&](std::size_t i) { return side == Side::low ? x[i] < cut : x[i] >= cut; };
  Part part{side};
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (!kept(i)) continue;
    ++(y[i] == 1 ? part.n_pos : part.n_neg);
    for (std::size_t j = 0; y[i] == 1 && j < x.size(); ++j) {
      if (!kept(j) || y[j] == 1) continue;
      part.concordance += static_cast<int>(x[i] > x[j]) - static_cast<int>(x[i] < x[j]);
    }
  }
  return part;
}

// Positive if a is stronger than b; small samples need no wide integers.
std::int64_t brute_lead(const Part& a, const Part& b) {
  const auto weight = [](const Part& p) {
    return std::max<std::int64_t>(1, p.pairs()) * (p.size() + 1);
  };
  return a.concordance * a.concordance * weight(b) - b.concordance * b.concordance * weight(a);
}

Optimum brute_optimum(const std::vector<double>& x, const std::vector<int>& y, int fewest) {
  const Part whole = brute_part(x, y, Side::all, -INFINITY);
  Part best = whole;
  for (const Side side : {Side::high, Side::low}) {
    for (const double cut : x) {
      const Part part = brute_part(x, y, side, cut);
      const std::int64_t lead = brute_lead(part, best);
      if (part.size() >= fewest && (lead > 0 || (lead == 0 && part.size() > best.size())))
        best = part;
    }
  }
  return {whole, best};
}

TestProblem problem_of(const std::vector<std::vector<double>>& markers,
                       const std::vector<int>& labels, std::uint32_t n_perm) {
  TestProblem problem({}, cohort_of(labels));
  problem.n_perm = n_perm;
  problem.max_perm = 8 * n_perm;
  problem.seed = 42;
  problem.choose_kernel = kernels_on(fastest_path());
  for (const auto& marker : markers) problem.markers.emplace_back(marker.data());
  return problem;
}

std::vector<double> p_values(const TestProblem& problem, std::size_t n_workers = 1) {
  BackwardsExecutor executor(n_workers);
  const ScreenResult found = screen(problem, {}, executor);
  std::vector<double> values;
  for (const std::size_t marker : testable_markers(found.observed)) {
    for (const TestResult& result : found.results[marker]) {
      values.insert(values.end(), {result.p_value(), result.fwer});
    }
  }
  return values;
}

void check_against_reference(TestProblem problem, Path path) {
  problem.choose_kernel = kernels_on(Path::reference);
  const std::vector<double> expected = p_values(problem);
  problem.choose_kernel = kernels_on(path);
  CHECK(p_values(problem) == expected);
  problem.batch_values = std::size_t{2} * problem.cohort.size();
  CHECK(p_values(problem, 3) == expected);
}

void check_small_markers(Path path) {
  RandomStream random(3, 1);
  for (int trial = 0; trial < 60; ++trial) {
    const std::size_t n = 4 + random.below(trial % 6 == 0 ? 700 : 90);
    const auto y = random_labels(random, n, 3 + random.below(94));
    const std::vector<std::vector<double>> markers{
        random_marker(random, n, 1U << 30U),     random_marker(random, n, 1U << 30U),
        random_marker(random, n, 1U << 30U, 20), random_marker(random, n, 2),
        random_marker(random, n, 1 + n / 3, 5),  random_marker(random, n, 1 + n / 14),
        random_marker(random, n, 1000, 0, 70),   random_marker(random, n, 1)};
    TestProblem problem = problem_of(markers, y, 150);
    problem.min_kept = {trial % 3 == 0 ? 0.4 : 0};
    check_against_reference(problem, path);
  }
}

// On both sides of the limits of 16-bit integers and of floats, and far past them.
void check_large_markers(Path path) {
  constexpr std::uint32_t kShorts = lane_contract<std::int16_t>(false).most_samples;
  constexpr std::uint32_t kFloats = lane_contract<float>(false).most_samples;
  for (const std::uint32_t n : {kShorts, kShorts + 1, kFloats, kFloats + 1, 70000U}) {
    CAPTURE(n);
    RandomStream random(4, n);
    const auto y = random_labels(random, n, n % 2 == 0 ? 97 : 50);
    const std::vector<std::vector<double>> markers{random_marker(random, n, 1U << 30U),
                                                   random_marker(random, n, n / 2, 0, 50),
                                                   random_marker(random, n, 9)};
    TestProblem problem = problem_of(markers, y, 32);
    problem.max_perm = 0;
    check_against_reference(problem, path);
  }
}

// Sets of any sizes and shares of positives. If `is_confounded`, the marker follows them.
Pattern random_pattern(RandomStream& random, Ranking ranking, bool is_confounded,
                       ExchangeSets& sets) {
  for (std::uint32_t left = ranking.size(); left > 0; left -= sets.back().size) {
    const std::uint32_t size = 1 + random.below(std::min(left, ranking.size() / 2));
    sets.push_back({size, random.below(size + 1)});
  }
  if (is_confounded) {
    std::sort(sets.begin(), sets.end(), [](const ExchangeSet& a, const ExchangeSet& b) {
      return a.n_pos * b.size < b.n_pos * a.size;
    });
    std::sort(ranking.order.begin(), ranking.order.end());
  }
  return {ranking, adjust_parts(ranking, sets, Side::low), adjust_parts(ranking, sets, Side::high)};
}

// A bound that is ever too low would hide a lane's best part.
void check_best_parts(const Kernel& kernel, const LabelBlock& labels, MinKept min_kept,
                      RandomStream& random) {
  const Pattern& pattern = kernel.pattern(0);
  const float error = kernel.contract().relative_error;
  const auto scanner = kernel.scanner(labels);
  // One lane at a time, so that no other lane's search opens a chunk for it.
  for (std::uint32_t lane = 0; lane < kLanes; lane += 1 + random.below(8)) {
    const Optimum optimum = find_optimum(pattern, pattern, lane_labels(labels, lane), min_kept);
    const double exact = optimum.of_best.strength(optimum.best);
    SearchLimits limits;
    limits.floor = static_cast<float>(exact) * (1 - error);
    limits.whole_floor = kOutOfReach;
    limits.lane_floor.fill(kOutOfReach);
    limits.lane_floor[lane] = 0;
    LaneScores scores;
    CHECK(scanner->scan(0, limits, scores));
    CHECK(std::abs(scores.best[lane] - exact) <= exact * error / 4);
    CHECK(scores.concordance[lane] == static_cast<double>(optimum.whole.concordance));
  }
}

void check_subjects(Path path) {
  RandomStream random(10, 1);
  for (int trial = 0; trial < 120; ++trial) {
    CAPTURE(trial);
    const ExchangeSets sets{{2 + random.below(20), 1}, {6 + random.below(9), 1 + random.below(5)}};
    const std::uint32_t n_subjects = sets[0].size + sets[1].size;
    const std::uint32_t n = 2 + random.below(1500);
    auto x =
        random_marker(random, n, trial % 2 == 0 ? 1000 : 1 + random.below(30), 0, trial % 3 * 40);
    std::vector<std::uint32_t> subjects(n);
    for (std::uint32_t i = 0; i < n; ++i) {
      subjects[i] = random.below(1 + random.below(n_subjects));
      if (trial % 4 == 0) x[i] += 20 * subjects[i];
    }
    Ranking ranking = rank_marker(Column(x.data()), cohort_of(std::vector<int>(n)));
    for (std::uint32_t& sample : ranking.order) sample = subjects[sample];
    const MinKept min_kept{trial % 5 == 0 ? 0.3 : 0};
    const auto kernel = kernels_on(path)({1, n, min_kept, true, false, 1e6});
    kernel->load(0, {ranking, adjust_parts(ranking, sets, Side::low),
                     adjust_parts(ranking, sets, Side::high)});
    LabelBlock labels;
    Relabeller(sets, kLanes, trial).fill(0, labels);
    check_best_parts(*kernel, labels, min_kept, random);
  }
}

void check_stated_error(Path path) {
  RandomStream random(5, 1);
  for (int trial = 0; trial < 300; ++trial) {
    CAPTURE(trial);
    const std::uint32_t n = trial % 7 == 0 ? 360 : 4 + random.below(trial % 5 == 0 ? 500 : 90);
    const auto x = random_marker(random, n, trial % 2 == 0 ? 1U << 30U : 1 + random.below(n));
    const std::vector<int> y(n);
    const bool is_adjusted = trial % 8 > 3;
    const bool is_in_slot_order = trial % 4 > 1;
    Pattern pattern{rank_marker(Column(x.data()), cohort_of(y))};
    ExchangeSets sets;
    if (is_adjusted) {
      pattern = random_pattern(random, pattern, is_in_slot_order, sets);
    } else {
      sets = {{n, 1 + random.below(n - 1)}};
      if (is_in_slot_order) std::sort(pattern.order.begin(), pattern.order.end());
    }
    const MinKept min_kept{trial % 3 == 0 ? 0.3 : 0};
    const auto kernel =
        kernels_on(path)({3, n, min_kept, is_adjusted, is_in_slot_order && !is_adjusted});
    kernel->load(0, pattern);
    LabelBlock labels;
    Relabeller(sets, kLanes, trial).fill(0, labels);
    // One lane has all its positives on top, which gives the largest sums there are.
    for (std::uint32_t rank = 0; !is_adjusted && rank < n; ++rank) {
      std::uint32_t& word = labels[pattern.order[rank]][0];
      word = (word & ~1U) | static_cast<std::uint32_t>(rank >= n - sets[0].n_pos);
    }
    check_best_parts(*kernel, labels, min_kept, random);
  }
}

// Each test's squared statistic, from its definition.
double brute_statistic(Test test, const std::vector<double>& x, const std::vector<int>& y) {
  const Optimum optimum = brute_optimum(x, y, 0);
  const double z2 = 3 * optimum.whole.strength();
  const double rz2 = 3 * optimum.best.strength();
  if (test != test_named("priced")) return test == test_named("global") ? z2 : rz2;
  const auto n = static_cast<double>(x.size());
  double ties = 0;
  for (const double value : x) ties += std::pow(std::count(x.begin(), x.end(), value), 2) - 1;
  return z2 + rz2 == 0 ? 0 : std::max(z2 / (1 - ties / (n * n * n - n)), rz2 - 1 - std::log(n));
}

void check_against_enumeration(Test test, Path path) {
  constexpr std::size_t kMarkers = 5;
  const auto reaches = [](double a, double b) { return a >= b - 1e-10; };
  RandomStream random(2, 1);
  for (int trial = 0; trial < 12; ++trial) {
    const auto y = random_labels(random, 9);
    std::vector<std::vector<double>> markers(kMarkers);
    for (auto& x : markers) x = random_marker(random, 9, 2 + random.below(12));
    const auto statistics = [&](const std::vector<int>& labels) {
      std::array<double, kMarkers> values{};
      for (std::size_t j = 0; j < kMarkers; ++j)
        values[j] = brute_statistic(test, markers[j], labels);
      return values;
    };
    const auto observed = statistics(y);
    std::array<double, kMarkers> own{};
    std::array<double, kMarkers> joint{};
    std::vector<int> labels = y;
    std::sort(labels.begin(), labels.end());
    double total = 0;
    do {
      const auto null = statistics(labels);
      ++total;
      for (std::size_t j = 0; j < kMarkers; ++j) {
        bool beaten = false;
        for (std::size_t i = 0; i < kMarkers; ++i) {
          beaten |= reaches(observed[j], observed[i]) && reaches(null[i], observed[j]);
        }
        own[j] += static_cast<double>(reaches(null[j], observed[j]));
        joint[j] += static_cast<double>(beaten);
      }
    } while (std::next_permutation(labels.begin(), labels.end()));

    BackwardsExecutor executor;
    TestProblem problem = problem_of(markers, y, 1000);
    problem.choose_kernel = kernels_on(path);
    const auto found = screen(problem, {}, executor).results;
    for (std::size_t j = 0; j < kMarkers; ++j) {
      double monotone = 0;
      for (std::size_t i = 0; i < kMarkers; ++i) {
        if (reaches(observed[i], observed[j])) monotone = std::max(monotone, joint[i]);
      }
      CHECK(found[j][test].p_value() == own[j] / total);
      CHECK(found[j][test].fwer == monotone / total);
    }
  }
}

void check_path(Path path) {
  for (Test test = 0; test < kTests.size(); ++test) check_against_enumeration(test, path);
  check_small_markers(path);
  check_large_markers(path);
  check_stated_error(path);
  check_subjects(path);
}

}  // namespace

TEST_CASE("the scan finds the optimum of brute force") {
  RandomStream random(1, 1);
  for (int trial = 0; trial < 500; ++trial) {
    const std::size_t n = 2 + random.below(25);
    const auto x = random_marker(random, n, 1 + random.below(20), 10);
    const auto y = random_labels(random, n);
    const int fewest = static_cast<int>(random.below(8));
    const Cohort cohort = cohort_of(y);
    const Part found = find_optimum(rank_marker(Column(x.data()), cohort), observed_labels(cohort),
                                    {static_cast<double>(fewest)})
                           .best;
    const Part expected = brute_optimum(x, y, fewest).best;
    CHECK(std::tie(found.side, found.n_pos, found.n_neg, found.concordance) ==
          std::tie(expected.side, expected.n_pos, expected.n_neg, expected.concordance));
  }
}

TEST_CASE("statistics that differ by less than rounding are told apart") {
  const std::int64_t n = 2000000000;
  const Part part{Side::all, n, n, n * n / 2};
  CHECK(compare_strength(part, {Side::all, n, n, n * n / 2 + 1}) == -1);
  CHECK(compare_strength(part, part.reversed()) == 0);
}

TEST_CASE("a bound is never below the enumerated p-value") {
  RandomStream random(8, 1);
  for (int trial = 0; trial < 150; ++trial) {
    const std::size_t n = 14 + random.below(4);
    std::vector<int> y = random_labels(random, n, 15 + random.below(50));
    std::vector<double> x = random_marker(random, n, 2 + random.below(20), 0, random.below(90));
    // The strongest markers, in either direction, are the ones that get a bound.
    std::sort(x.begin(), x.end());
    std::sort(y.begin(), y.end());
    std::swap(y[random.below(n)], y[random.below(n)]);
    if (trial % 2 == 0) std::reverse(y.begin(), y.end());
    BackwardsExecutor executor;
    const std::vector<std::vector<double>> markers{x};
    const ScreenResult found = screen(problem_of(markers, y, 30000), {}, executor);
    for (const TestResult& result : found.results[0]) CHECK(result.bound >= result.p_value());
    const Part& whole = found.observed[0].optimum.whole;
    const Ranking ranking = rank_marker(Column(x.data()), cohort_of(y));
    CHECK(detail::tied_tail(ranking, whole, whole.strength()) >=
          found.results[0][test_named("global")].p_value());
  }
}

TEST_CASE("enumerated p-values and step-down errors are those of the definition") {
  for (Test test = 0; test < kTests.size(); ++test)
    check_against_enumeration(test, Path::reference);
}

TEST_CASE("the portable kernels keep their contract and give the reference's counts") {
  check_path(Path::portable);
}

TEST_CASE("the AVX2 kernels keep their contract and give the reference's counts") {
  if (fastest_path() < Path::avx2) SKIP("this processor has no AVX2");
  check_path(Path::avx2);
}

TEST_CASE("the AVX-512 kernels keep their contract and give the reference's counts") {
  if (fastest_path() < Path::avx512) SKIP("this processor has no AVX-512");
  check_path(Path::avx512);
}

TEST_CASE("a kernel refuses more samples than its contract allows") {
  using InFloats = ChunkMethod<Portable, float>;
  const Workload too_large{1, InFloats::contract({}).most_samples + 1, {}};
  CHECK_THROWS_AS(KernelOf<InFloats>(too_large), std::length_error);
}

TEST_CASE("a test that stops early has the count that its marker would have alone") {
  RandomStream random(9, 1);
  const auto y = random_labels(random, 24, 40);
  // More null distributions than fit one batch, and some that many markers share.
  std::vector<std::vector<double>> markers(6 * kMarkersInCache);
  for (auto& x : markers) x = random_marker(random, 24, random.below(3) == 0 ? 2 : 30);
  TestProblem problem = problem_of(markers, y, 1500);
  problem.stops_early = true;
  const auto counts_of = [](const TestProblem& of, std::size_t n_workers) {
    BackwardsExecutor executor(n_workers);
    std::vector<std::uint32_t> counts;
    for (const auto& results : test_markers(of, {false, false, false}, executor).results) {
      for (const TestResult& result : results)
        counts.insert(counts.end(), {result.count.n_as_extreme, result.count.n_perm});
    }
    return counts;
  };
  std::vector<std::uint32_t> expected;
  for (const Column& marker : problem.markers) {
    TestProblem alone = problem;
    alone.markers = {marker};
    const std::vector<std::uint32_t> counts = counts_of(alone, 1);
    for (std::size_t i = 0; i < counts.size(); i += 2)
      CHECK((counts[i + 1] == 1500 || counts[i] >= kPreciseCount));
    expected.insert(expected.end(), counts.begin(), counts.end());
  }
  CHECK(std::count(expected.begin(), expected.end(), 1500U) <
        2 * static_cast<std::ptrdiff_t>(markers.size()));
  for (const std::size_t n_workers : {1, 5}) CHECK(counts_of(problem, n_workers) == expected);
}

TEST_CASE("a family-wise error that stops early is that of the relabellings until then") {
  RandomStream random(11, GENERATE(range(0, 6)));
  const auto y = random_labels(random, 40);
  std::vector<std::vector<double>> markers(150);
  for (std::size_t j = 0; j < markers.size(); ++j) {
    markers[j] = random_marker(random, 40, 1000);
    for (std::size_t i = 0; j < 12 && i < 40; ++i)
      markers[j][i] += 30.0 * static_cast<double>(j) * y[i];
  }
  TestProblem problem = problem_of(markers, y, 4000);
  BackwardsExecutor executor(2);
  const std::vector<Observed> observed = test_markers(problem, {}, executor).observed;
  const std::vector<std::size_t> group = testable_markers(observed);
  const PerTest<Exceedances> all = find_exceedances(problem, observed, 0, group, executor);
  problem.stops_early = true;
  const PerTest<Exceedances> fewer = find_exceedances(problem, observed, 0, group, executor);
  const Relabeller relabeller = JointRelabelling(problem, 0).relabeller;
  for (Test test = 0; test < kTests.size(); ++test) {
    const StepDownCounts counts(fewer[test], 150, relabeller, relabeller.n_blocks(), true);
    for (std::uint32_t position = 0; position < 150; ++position) {
      const PermutationCount& count = counts.at(position);
      const auto until = [&](std::size_t n_blocks) {
        return StepDownCounts(all[test], 150, relabeller, n_blocks, false)
            .at(position)
            .n_as_extreme;
      };
      if (position % 10 != 0 && position < 135) continue;
      const std::size_t n_blocks = (count.n_perm + kLanes - 1) / kLanes;
      CHECK(count.n_as_extreme == until(n_blocks));
      CHECK((count.n_perm == 4000 || count.n_as_extreme >= kPreciseCount));
      CHECK(until(n_blocks - 1) < kPreciseCount);
    }
    CHECK(counts.at(0).n_perm == 7 * kLanes);
  }
}

TEST_CASE("blocks of markers give the family-wise errors of one pass") {
  RandomStream random(6, GENERATE(range(0, 10)));
  const auto y = random_labels(random, 30);
  std::vector<std::vector<double>> markers(20);
  for (auto& x : markers) {
    x = random_marker(random, 30, 2 + random.below(40), random.below(4) / 3 * 20);
    if (random.below(3) == 0) x[7] = NAN;
  }
  TestProblem problem = problem_of(markers, y, 2500);
  problem.stops_early = GENERATE(false, true);
  BackwardsExecutor executor(2);
  ScreenResult found = test_markers(problem, {}, executor);
  const auto from_blocks = [&](std::size_t /*g*/, const std::vector<std::size_t>& group) {
    PerTest<Exceedances> all;
    for (const std::size_t offset : {10, 0, 15, 5}) {
      TestProblem block = problem;
      block.markers.assign(&problem.markers[offset], &problem.markers[offset] + 5);
      const auto more = find_exceedances(block, found.observed, offset, group, executor);
      for (Test test = 0; test < kTests.size(); ++test) {
        all[test].insert(all[test].end(), more[test].begin(), more[test].end());
      }
    }
    return all;
  };
  conclude(problem, {}, from_blocks, executor, found);
  const ScreenResult expected = screen(problem, {}, executor);
  for (std::size_t j = 0; j < markers.size(); ++j) {
    for (Test test = 0; test < kTests.size(); ++test) {
      CHECK(found.results[j][test].fwer == expected.results[j][test].fwer);
    }
  }
}

TEST_CASE("the recorder keeps the union of short ranges that come in any order") {
  constexpr std::uint32_t kMarkers = 80;
  RandomStream random(7, GENERATE(range(0, 5)));
  const auto part_at = [](std::uint32_t position) { return Part{Side::all, 50, 50, position + 1}; };
  std::vector<Observed> family(kMarkers);
  for (std::uint32_t j = 0; j < kMarkers; ++j) {
    family[j] = {{part_at(j), part_at(j)}};
    family[j].is_testable = true;
  }
  std::vector<std::size_t> order = testable_markers(family);
  const OrderedStatistics observed(test_named("global"), order, family);
  shuffle(order.data(), kMarkers, random);

  Exceedances ranges(kLanes);
  ExceedanceRecorder recorder(observed, ranges, 0, kLanes);
  std::vector<int> expected(std::size_t{kLanes} * kMarkers);
  for (const std::uint32_t position : order) {
    std::array<std::uint32_t, kLanes> reached{};
    LaneValues values{};
    for (std::uint32_t lane = 0; lane < kLanes; ++lane) {
      if (random.below(4) > 0) continue;
      reached[lane] = std::min(kMarkers, position + 1 + random.below(1 + lane / 4));
      values[lane] = static_cast<float>(part_at(reached[lane] - 1).strength());
      std::fill_n(&expected[lane * kMarkers + position], reached[lane] - position, 1);
    }
    recorder.turn_to(position);
    recorder.record(values,
                    [&](std::uint32_t lane) { return Statistic{part_at(reached[lane] - 1)}; });
  }
  Exceedances others;
  recorder.hand_over(others);
  ranges.insert(ranges.end(), others.begin(), others.end());
  unite(ranges);
  std::vector<int> found(expected.size());
  for (const Exceedance& range : ranges) {
    for (std::uint32_t position = range.first; position < range.end; ++position) {
      ++found[range.relabelling * kMarkers + position];
    }
  }
  CHECK(found == expected);
}
