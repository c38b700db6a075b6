#include <catch2/catch.hpp>

#include <algorithm>
#include <set>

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

Study study_of(const std::vector<std::vector<double>>& markers, const std::vector<int>& labels,
               std::uint32_t n_perm) {
  Study study;
  for (const auto& marker : markers) study.markers.emplace_back(marker.data());
  study.cohort = cohort_of(labels);
  study.n_perm = n_perm;
  study.max_perm = 8 * n_perm;
  study.seed = 42;
  return study;
}

std::vector<double> p_values(const Study& study, std::size_t n_workers = 1) {
  BackwardsExecutor executor(n_workers);
  std::vector<double> values;
  for (const Finding& finding : screen(study, executor)) {
    if (!finding.has_both_classes()) continue;
    values.insert(values.end(), {finding.p(Test::global), finding.p(Test::restricted),
                                 finding.fwer.global, finding.fwer.restricted});
  }
  return values;
}

void check_paths_agree(Study study) {
  study.path = Path::reference;
  const std::vector<double> expected = p_values(study);
  for (const Path path : {Path::portable, Path::avx2, Path::avx512}) {
    study.path = std::min(path, fastest_path());
    CHECK(p_values(study) == expected);
  }
  study.panel_values = 2 * study.cohort.size();
  CHECK(p_values(study, 3) == expected);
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

TEST_CASE("enumerated step-down p-values are those of the definition") {
  RandomStream random(2, 1);
  const Test test = GENERATE(Test::global, Test::restricted);
  for (int trial = 0; trial < 12; ++trial) {
    const auto y = random_labels(random, 9);
    std::vector<std::vector<double>> markers(5);
    for (auto& x : markers) x = random_marker(random, 9, 2 + random.below(12));
    const auto statistics = [&](const std::vector<int>& labels) {
      std::vector<Part> parts;
      parts.reserve(markers.size());
      for (const auto& x : markers) parts.push_back(brute_optimum(x, labels, 0)[test]);
      return parts;
    };
    const std::vector<Part> observed = statistics(y);
    std::vector<double> own(5);
    std::vector<double> joint(5);
    std::vector<int> labels = y;
    std::sort(labels.begin(), labels.end());
    double total = 0;
    do {
      const std::vector<Part> null = statistics(labels);
      ++total;
      for (std::size_t j = 0; j < 5; ++j) {
        bool beaten = false;
        for (std::size_t i = 0; i < 5; ++i) {
          beaten |=
              brute_lead(observed[i], observed[j]) <= 0 && brute_lead(null[i], observed[j]) >= 0;
        }
        own[j] += static_cast<double>(brute_lead(null[j], observed[j]) >= 0);
        joint[j] += static_cast<double>(beaten);
      }
    } while (std::next_permutation(labels.begin(), labels.end()));

    BackwardsExecutor executor;
    const std::vector<Finding> found = screen(study_of(markers, y, 1000), executor);
    for (std::size_t j = 0; j < 5; ++j) {
      double monotone = 0;
      for (std::size_t i = 0; i < 5; ++i) {
        if (brute_lead(observed[i], observed[j]) >= 0) monotone = std::max(monotone, joint[i]);
      }
      CHECK(found[j].p(test) == own[j] / total);
      CHECK(found[j].fwer[test] == monotone / total);
    }
  }
}

TEST_CASE("every path gives the counts of the reference path") {
  RandomStream random(3, 1);
  for (int trial = 0; trial < 60; ++trial) {
    const std::size_t n = 4 + random.below(trial % 6 == 0 ? 700 : 90);
    const auto y = random_labels(random, n, 3 + random.below(94));
    const std::vector<std::vector<double>> markers{
        random_marker(random, n, 1U << 30U),     random_marker(random, n, 1U << 30U),
        random_marker(random, n, 1U << 30U, 20), random_marker(random, n, 2),
        random_marker(random, n, 1 + n / 3, 5),  random_marker(random, n, 1 + n / 14),
        random_marker(random, n, 1000, 0, 70),   random_marker(random, n, 1)};
    Study study = study_of(markers, y, 150);
    study.min_kept = {trial % 3 == 0 ? 0.4 : 0};
    check_paths_agree(study);
  }
}

TEST_CASE("the paths agree on both sides of the limit of floats, and far past it") {
  const std::uint32_t n =
      GENERATE(as<std::uint32_t>{}, kMostSamplesInFloats, kMostSamplesInFloats + 1, 70000U);
  CAPTURE(n);
  RandomStream random(4, n);
  const auto y = random_labels(random, n, n % 2 == 0 ? 97 : 50);
  const std::vector<std::vector<double>> markers{random_marker(random, n, 1U << 30U),
                                                 random_marker(random, n, n / 2, 0, 50),
                                                 random_marker(random, n, 9)};
  Study study = study_of(markers, y, 32);
  study.max_perm = 0;
  check_paths_agree(study);
}

TEST_CASE("lanes find each relabelling's best strength to within their stated error") {
  RandomStream random(5, 1);
  const Path path = GENERATE(Path::portable, std::min(Path::avx2, fastest_path()), fastest_path());
  for (int trial = 0; trial < 200; ++trial) {
    const std::uint32_t n = 20 + random.below(300);
    const auto x = random_marker(random, n, trial % 2 == 0 ? 1U << 30U : 1 + random.below(n));
    const ChunkedRanking marker(rank_marker(Column(x.data()), cohort_of(std::vector<int>(n))));
    const Relabeller relabeller({{n, 2 + random.below(n - 3)}}, kLanes, trial);
    LabelBlock labels;
    relabeller.fill(0, labels);
    // One lane at a time, so that no other lane's interest opens a chunk for it.
    const std::uint32_t lane = random.below(kLanes);
    const double exact =
        find_optimum(marker.ranking, lane_labels(labels, lane), {}).best.strength();
    Interest interest;
    interest.lane_floor.fill(kOutOfReach);
    interest.lane_floor[lane] = static_cast<float>(exact) * (1 - kLaneError);
    Scorer scorer(path, {}, relabeller, 0);
    scorer.score(marker, interest);
    CHECK(std::abs(scorer.strengths(Test::restricted)[lane] - exact) <= exact * kLaneError / 4);
  }
}

TEST_CASE("blocks of markers give the family-wise errors of one pass") {
  RandomStream random(6, GENERATE(range(0, 10)));
  const auto y = random_labels(random, 30);
  std::vector<std::vector<double>> markers(20);
  for (auto& x : markers) x = random_marker(random, 30, 2 + random.below(40), random.below(30));
  const Study study = study_of(markers, y, 300);
  BackwardsExecutor executor(2);
  std::vector<Finding> findings = test_markers(study, executor);
  Spans spans;
  for (const std::size_t offset : {10, 0, 15, 5}) {
    Study block = study;
    block.markers.assign(&study.markers[offset], &study.markers[offset] + 5);
    const Spans more = climb(block, optima_of(findings), offset, executor);
    for (const Test test : kBothTests)
      spans[test].insert(spans[test].end(), more[test].begin(), more[test].end());
  }
  conclude(study, spans, executor, findings);
  const std::vector<Finding> expected = screen(study, executor);
  for (std::size_t j = 0; j < markers.size(); ++j) {
    for (const Test test : kBothTests) CHECK(findings[j].fwer[test] == expected[j].fwer[test]);
  }
}

TEST_CASE("a cover keeps the union of short spans that come in any order") {
  constexpr std::uint32_t kRungs = 80;
  RandomStream random(7, GENERATE(range(0, 5)));
  const auto part_on = [](std::uint32_t rung) { return Part{Side::all, 50, 50, rung + 1}; };
  std::vector<Ladder::Rung> rungs(kRungs);
  for (std::uint32_t rung = 0; rung < kRungs; ++rung) rungs[rung] = {part_on(rung), rung};
  const Ladder ladder(rungs);
  shuffle(rungs.data(), kRungs, random);

  std::vector<Span> spans(kLanes);
  Cover cover(ladder, spans, 0, kLanes);
  std::vector<int> expected(std::size_t{kLanes} * kRungs);
  for (const Ladder::Rung& taken : rungs) {
    const auto rung = static_cast<std::uint32_t>(taken.marker);
    std::array<std::uint32_t, kLanes> levels{};
    LaneStrengths strengths{};
    for (std::uint32_t lane = 0; lane < kLanes; ++lane) {
      if (random.below(4) > 0) continue;
      levels[lane] = std::min(kRungs, rung + 1 + random.below(1 + lane / 4));
      strengths[lane] = static_cast<float>(part_on(levels[lane] - 1).strength());
      std::fill_n(&expected[lane * kRungs + rung], levels[lane] - rung, 1);
    }
    cover.take(rung, strengths, [&](std::uint32_t lane) { return levels[lane]; });
  }
  std::vector<Span> others;
  cover.hand_over(others);
  spans.insert(spans.end(), others.begin(), others.end());
  unite(spans);
  std::vector<int> found(expected.size());
  for (const Span& span : spans) {
    for (std::uint32_t rung = span.first; rung < span.end; ++rung) {
      ++found[span.relabelling * kRungs + rung];
    }
  }
  CHECK(found == expected);
}
