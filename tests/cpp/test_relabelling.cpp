#include <catch2/catch.hpp>

#include <bitset>
#include <map>

#include "core/restriction/relabelling.h"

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
  CHECK(relabeller.evidence(21).p_value() == 0.1);
}

TEST_CASE("one relabelling short of all, they are drawn at random") {
  const Relabeller relabeller({{10, 5}}, 251, 1);
  CHECK_FALSE(relabeller.is_exact());
  CHECK(relabeller.evidence(0).p_value() == 1.0 / 252);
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
