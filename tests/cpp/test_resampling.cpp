#include <catch2/catch.hpp>

#include <bitset>
#include <map>
#include <numeric>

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
  std::map<std::uint32_t, int> counts;
  for (std::uint64_t seed = 0; seed < 2000; ++seed) {
    for (const auto& [bits, count] : tally(Relabeller({{8, 5}}, 55, seed))) counts[bits] += count;
  }
  REQUIRE(counts.size() == 56);
  const double expected = 2000.0 * 55 / 56;
  double chi_squared = 0;
  for (const auto& entry : counts) chi_squared += std::pow(entry.second - expected, 2) / expected;
  CHECK(chi_squared < 93);  // the 99.9% point on 55 degrees of freedom
}

TEST_CASE("a subject's samples share one slot of their stratum") {
  Visits visits;
  std::vector<std::uint32_t> slots(visits.labels.size());
  std::iota(slots.begin(), slots.end(), 0);
  std::vector<std::uint32_t> again = slots;
  const Strata strata = assign_slots(visits.cohort(), slots);
  REQUIRE(strata.size() == 2);
  for (const Stratum& stratum : strata) CHECK((stratum.size == 15 && stratum.n_pos == 5));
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
  const Cohort cohort = visits.cohort();
  const Within within = GENERATE(Within::classes, Within::strata);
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
