#include <catch2/catch.hpp>

#include <bitset>
#include <map>
#include <numeric>

#include "core/numerics/intervals.h"
#include "core/resampling/bootstrap.h"
#include "core/resampling/folds.h"
#include "core/resampling/relabelling.h"
#include "helpers.h"

using namespace rocrange;

namespace {

// How often each labelling comes up, as a bit for each slot.
std::map<std::uint32_t, int> tally(const Relabeller& relabeller) {
  std::map<std::uint32_t, int> counts;
  LabelBlock labels;
  for (std::size_t block = 0; block < relabeller.n_blocks(); ++block) {
    relabeller.fill(block, labels);
    for (std::uint32_t lane = 0; lane < relabeller.lanes_in(block); ++lane) {
      std::uint32_t bits = 0;
      for (std::uint32_t slot = 0; slot < labels.size(); ++slot) {
        bits |= lane_labels(labels, lane)(slot) << slot;
      }
      ++counts[bits];
    }
  }
  return counts;
}

// 30 subjects with 1 to 3 samples each, in no order; every third subject is positive.
struct Visits {
  Visits() {
    for (int subject = 0; subject < 30; ++subject)
      subjects.insert(subjects.end(), 1 + subject % 4 % 3, subject);
    RandomStream random(1, 1);
    shuffle(subjects.data(), subjects.size(), random);
    for (const int subject : subjects) {
      labels.push_back(static_cast<int>(subject % 3 == 0));
      strata.push_back(subject % 2);
    }
  }

  Cohort cohort() const {
    return Cohort({labels.size(), labels.data(), nullptr, true, strata.data(), subjects.data()});
  }

  std::vector<int> subjects;
  std::vector<int> labels;
  std::vector<int> strata;
};

// Each subject's one value; fails if its samples differ.
template <class Value>
std::map<int, Value> by_subject(const Visits& visits, const std::vector<Value>& values) {
  std::map<int, Value> of_subject;
  for (std::size_t i = 0; i < values.size(); ++i) {
    CHECK(of_subject.emplace(visits.subjects[i], values[i]).first->second == values[i]);
  }
  return of_subject;
}

}  // namespace

TEST_CASE("an enumeration gives every labelling within strata once") {
  const Relabeller relabeller({{7, 5}, {0, 0}, {2, 2}, {5, 2}}, 210, 1);
  REQUIRE(relabeller.is_exact());
  const auto counts = tally(relabeller);
  CHECK(counts.size() == 210);
  for (const auto& [bits, count] : counts) {
    CHECK(count == 1);
    CHECK(std::bitset<7>(bits).count() == 5);
    CHECK(std::bitset<2>(bits >> 7U).count() == 2);
    CHECK(std::bitset<5>(bits >> 9U).count() == 2);
  }
  CHECK(relabeller.count_of(21).p_value() == 0.1);
}

TEST_CASE("one relabelling short of all, they are drawn at random") {
  const Relabeller relabeller({{10, 5}}, 251, 1);
  CHECK_FALSE(relabeller.is_exact());
  CHECK(relabeller.count_of(0).p_value() == 1.0 / 252);
  CHECK_FALSE(Relabeller({{1000000, 500000}, {1000000, 1}}, 100000000, 1).is_exact());
}

TEST_CASE("random relabellings are uniform") {
  // With a fair coin, a coin of two digits and none. Then all ways, and the 99.9% point of chi^2.
  using Case = std::tuple<ExchangeSet, std::uint32_t, double>;
  const auto [stratum, ways, limit] = GENERATE(Case{{8, 5}, 56, 93.2}, Case{{8, 4}, 70, 111.1},
                                               Case{{12, 4}, 495, 596.9}, Case{{14, 1}, 14, 34.5});
  std::map<std::uint32_t, int> counts;
  for (std::uint64_t seed = 0; seed < 1000; ++seed) {
    for (const auto& [bits, count] : tally(Relabeller({stratum}, ways - 1, seed)))
      counts[bits] += count;
  }
  REQUIRE(counts.size() == ways);
  const double expected = 1000.0 * (ways - 1) / ways;
  double chi_squared = 0;
  for (const auto& entry : counts) chi_squared += std::pow(entry.second - expected, 2) / expected;
  CHECK(chi_squared < limit);
}

TEST_CASE("among many slots, each lane has the right positives, and no two lanes are related") {
  const std::uint32_t n = 700;
  const std::uint32_t n_pos = GENERATE(1, 9, 100, 233, 350, 520, 699);
  const Relabeller relabeller({{3, 1}, {n, n_pos}}, 2000, n_pos);
  const double share = static_cast<double>(n_pos) / n;
  // The rank sum, and the positives in common with the lane before, each on the scale of z.
  Moments rank_sums;
  Moments overlaps;
  LabelBlock labels;
  for (std::size_t block = 0; block < relabeller.n_blocks(); ++block) {
    relabeller.fill(block, labels);
    for (std::uint32_t lane = 0; lane < kLanes; ++lane) {
      std::uint32_t count = 0;
      double rank_sum = -0.5 * n_pos * (n - 1);
      double overlap = -share * n_pos;
      for (std::uint32_t rank = 0; rank < n; ++rank) {
        if (lane_labels(labels, lane)(3 + rank) == 0) continue;
        ++count;
        rank_sum += rank;
        overlap += lane_labels(labels, (lane + 1 + block) % kLanes)(3 + rank);
      }
      REQUIRE(count == n_pos);
      rank_sums.add(rank_sum / std::sqrt(n_pos * (n - n_pos) * (n + 1.0) / 12));
      overlaps.add(overlap / (share * (1 - share) * n / std::sqrt(n - 1)));
    }
  }
  CHECK(std::abs(rank_sums.mean()) < 0.08);
  CHECK(rank_sums.variance() == Approx(1).margin(0.11));
  CHECK(std::abs(overlaps.mean()) < 0.08);
}

TEST_CASE("a subject's samples share one slot of their stratum") {
  Visits visits;
  std::vector<std::uint32_t> slots(visits.labels.size());
  std::iota(slots.begin(), slots.end(), 0);
  std::vector<std::uint32_t> again = slots;
  const ExchangeSets strata = assign_slots(visits.cohort(), slots);
  REQUIRE(strata.size() == 2);
  for (const ExchangeSet& stratum : strata) CHECK((stratum.size == 15 && stratum.n_pos == 5));
  std::bitset<30> taken;
  for (const auto& [subject, slot] : by_subject(visits, slots)) {
    CHECK(slot / 15 == static_cast<std::uint32_t>(subject % 2));
    taken.set(slot);
  }
  CHECK(taken.all());

  visits.subjects.assign(visits.subjects.size(), 0);
  CHECK_THROWS_AS(assign_slots(visits.cohort(), again), std::invalid_argument);
}

TEST_CASE("folds keep subjects whole and spread each class evenly") {
  const Visits visits;
  const Folds folds = deal_folds(visits.cohort(), 5, {GENERATE(1U, 2U, 3U), 0});
  std::map<std::pair<int, bool>, int> sizes;
  for (const auto& [subject, fold] : by_subject(visits, folds)) ++sizes[{fold, subject % 3 == 0}];
  REQUIRE(sizes.size() == 10);
  for (const auto& [cell, size] : sizes) CHECK(size == (cell.second ? 2 : 4));
}

TEST_CASE("a bootstrap draws whole subjects, and keeps the sizes that its plan names") {
  const Visits visits;
  SampleColumns columns{visits.labels.size(), visits.labels.data(),  nullptr, true,
                        visits.strata.data(), visits.subjects.data()};
  columns.components = visits.strata.data();
  const Cohort cohort(columns);
  const Within within = GENERATE(Within::classes, Within::components);
  BackwardsExecutor executor;
  double times_of_first = 0;
  for_each_replicate<
      int>(cohort, {200, 1, within}, executor, [&](const Replicate& replicate, int /*scratch*/) {
    std::array<double, 2> sizes{};
    for (const auto& [subject, times] : by_subject(visits, replicate.weights)) {
      sizes[within == Within::classes ? static_cast<int>(subject % 3 == 0) : subject % 2] += times;
    }
    CHECK(sizes == (within == Within::classes ? std::array{20.0, 10.0} : std::array{15.0, 15.0}));
    times_of_first += replicate.weights[0];
  });
  CHECK(times_of_first / 200 == Approx(1).margin(0.25));
}
