#include <catch2/catch.hpp>

#include <cfloat>
#include <cmath>
#include <set>

#include "core/data/non_zeros.h"
#include "core/data/ranks.h"
#include "core/numerics/exact.h"
#include "helpers.h"

using namespace rocrange;

TEST_CASE("a ranking skips missing values and groups ties, infinities and signed zeros") {
  const std::vector<double> x{INFINITY, NAN, 0.0, -INFINITY, -0.0, INFINITY, 5e-324};
  const Ranking ranking = rank_marker(Column(x.data()), cohort_of({0, 1, 0, 1, 0, 1, 0}));
  CHECK(ranking.order == std::vector<std::uint32_t>{3, 2, 4, 6, 0, 5});
  CHECK(ranking.ends == std::vector<std::uint32_t>{1, 3, 4, 6});
}

TEST_CASE("an integer column knows the missing value, and a cohort its rows") {
  const std::vector<int> x{7, Column::kMissingInteger, 9, -3};
  const Ranking ranking = rank_marker(Column(x.data()), cohort_of({1, 0, -1, 0}));
  CHECK(ranking.order == std::vector<std::uint32_t>{2, 0});
}

TEST_CASE("a threshold always separates its neighbours") {
  const std::vector<double> values{
      -INFINITY,           -DBL_MAX, -1,      0,       5e-324, 1e-323, 1, 1 + DBL_EPSILON,
      1 + 2 * DBL_EPSILON, 1.7e308,  DBL_MAX, INFINITY};
  for (std::size_t i = 0; i < values.size(); ++i) {
    for (std::size_t j = i + 1; j < values.size(); ++j) {
      const double threshold = threshold_between(values[i], values[j]);
      CHECK((values[i] < threshold && threshold <= values[j]));
    }
  }
  CHECK(threshold_between(1, 2) == 1.5);
}

TEST_CASE("products are compared exactly") {
  const std::uint64_t big = UINT64_MAX - 1;
  CHECK(compare_products({big, big, big, big}, {big, big, big + 1, big - 1}) == 1);
  CHECK(compare_products({big / 2, big, 6, big}, {big, 3, big, big}) == 0);
  CHECK(compare_products({0, big, big, big}, {1, 1, 1, 1}) == -1);
  RandomStream random(1, 0);
  for (int trial = 0; trial < 1000; ++trial) {
    const std::uint64_t a = random.next() >> 32U;
    const std::uint64_t b = random.next() >> 32U;
    const std::uint64_t c = random.next();
    CHECK(compare_products({a * b, c, 1, c}, {c, a, c, b}) == 0);
    CHECK(compare_products({a * b + 1, c, 1, c}, {c, a, c, b}) == 1);
  }
}

TEST_CASE("streams are uniform, and neighbouring seeds share none") {
  std::set<std::uint64_t> firsts;
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    for (std::uint64_t item = 0; item < 50; ++item) firsts.insert(RandomStream(seed, item).next());
  }
  CHECK(firsts.size() == 2500);

  // Without rejection, a bound of 3 * 2^30 would make multiples of 3 twice as likely as the rest.
  RandomStream random(1, 2);
  int multiples = 0;
  for (int draw = 0; draw < 30000; ++draw)
    multiples += static_cast<int>(random.below(3U << 30U) % 3 == 0);
  CHECK(std::abs(multiples - 10000) < 350);
}

TEST_CASE("the rows of a sparse matrix are read alike in runs of any length and order") {
  constexpr int kGenes = 23;
  constexpr std::size_t kCells = 40;
  RandomStream random(5, 0);
  std::vector<double> values;
  std::vector<int> rows;
  std::vector<int> starts{0};
  for (std::size_t cell = 0; cell < kCells; ++cell) {
    for (int gene = 0; gene < kGenes; ++gene) {
      if (random.below(3) > 0) continue;
      rows.push_back(gene);
      values.push_back(random.below(5));
    }
    starts.push_back(static_cast<int>(rows.size()));
  }
  const SparseMatrix matrix{values.data(), rows.data(), starts.data(), kGenes};
  const std::size_t most_copied = GENERATE(1, 30, 100, 10000);
  const std::uint32_t stride = GENERATE(1, 2, 22);
  std::vector<Column> markers;
  for (std::uint32_t k = 0; k < kGenes; ++k)
    markers.emplace_back(matrix, k * stride % kGenes, true);
  NonZeros non_zeros(markers, kCells, most_copied);
  for (std::size_t j = 0; j < markers.size();) {
    for (const std::size_t end = non_zeros.take_from(j); j < end; ++j) {
      std::vector<double> read(kCells);
      non_zeros.read(j, [&](std::size_t cell, double value) { read[cell] = value; });
      for (std::size_t cell = 0; cell < kCells; ++cell) REQUIRE(read[cell] == markers[j][cell]);
    }
  }
}
