// The list of tests. All come from one scan, so a new test is one more row of kTests.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "../../numerics/normal.h"
#include "../../numerics/random.h"
#include "adjustment.h"

namespace rocrange {

// A part's adjusted strength, less `price`.
struct Statistic {
  Part part;
  Adjustment adjustment{};
  double price = 0;

  double value() const { return adjustment.strength(part) - price; }
};

// The sign of a less b. It is exact for statistics of one form. Those of different forms count as
// equal if only rounding could part them, since a test that loses its ties gives too small a p.
inline int compare(const Statistic& a, const Statistic& b) {
  const bool is_one_form = a.adjustment.centre == 0 && b.adjustment.centre == 0 &&
                           a.adjustment.scale == b.adjustment.scale && a.price == b.price;
  if (is_one_form && a.adjustment.scale > 0) return compare_strength(a.part, b.part);
  const double gap = a.value() - b.value();
  const double rounding = 1e-12 * (std::abs(a.value()) + a.price + b.price);
  return static_cast<int>(gap > rounding) - static_cast<int>(gap < -rounding);
}

// A test's statistic is the larger of two terms: the whole sample's strength times `whole_factor`,
// and the best part's strength less `price`. Neither number may depend on the labels, and the price
// only on which samples have a value.
struct Formula {
  double whole_factor = 1;
  double price = 0;

  // At an infinite price the best part never counts, so nobody need search for it.
  bool searches() const { return std::isfinite(price); }

  // The |z| of the whole sample, or of the best part, at which the statistic reaches `value`.
  double whole_z_at(double value) const { return std::sqrt(3 * value / whole_factor); }
  double best_z_at(double value) const { return std::sqrt(3 * (value + price)); }

  Statistic of_whole(const Optimum& optimum) const {
    return {optimum.whole, {optimum.of_whole.centre, optimum.of_whole.scale * whole_factor}, 0};
  }

  Statistic of(const Optimum& optimum) const {
    const Statistic whole = of_whole(optimum);
    const Statistic best{optimum.best, optimum.of_best, price};
    return searches() && compare(best, whole) > 0 ? best : whole;
  }
};

// All that the tests know of a marker under the true labels.
struct Observed {
  Optimum optimum;
  double tie_correction = 1;  // the whole sample's variance without ties, over that with them
  std::uint32_t largest_tie = 1;
  // Residuals vary less than errors do, but the true labels, which the covariates were balanced on,
  // do not gain by that as relabellings do. So their statistic counts only by this share.
  double retained = 1;
  std::uint64_t samples_key = 0;  // equal for markers that have values for the same samples

  // It needs both classes, and under a design, somewhere that they can be exchanged.
  bool is_testable = false;
};

inline bool has_mixed_set(const Ranking& ranking, const Cohort& cohort) {
  std::vector<std::uint32_t> samples = ranking.order;
  const ExchangeSets sets = assign_slots(cohort, samples);
  return std::any_of(sets.begin(), sets.end(),
                     [](const ExchangeSet& set) { return set.n_minority() > 0; });
}

// All but what depends on the classes. `ends` are those of the marker's ties.
inline Observed observe_ties(const std::vector<std::uint32_t>& ends) {
  Observed observed;
  double untied = 0;  // (n^3 - sum of ties^3) / 3, added up without cancellation
  std::uint32_t start = 0;
  for (const std::uint32_t end : ends) {
    untied += static_cast<double>(start) * end * (end - start);
    observed.largest_tie = std::max(observed.largest_tie, end - start);
    start = end;
  }
  const double n = start;
  if (observed.largest_tie > 1 && untied > 0) {
    observed.tie_correction = (n - 1) * n * (n + 1) / (3 * untied);
  }
  return observed;
}

inline Observed observe(const Ranking& ranking, const Cohort& cohort, MinKept min_kept) {
  Observed observed = observe_ties(ranking.ends);
  observed.optimum = observed_optimum(ranking, cohort, min_kept);
  observed.is_testable = observed.optimum.whole.pairs() > 0 &&
                         (cohort.is_exchangeable() || has_mixed_set(ranking, cohort));
  if (ranking.size() < cohort.size()) {
    for (const std::uint32_t sample : ranking.order) observed.samples_key += scramble(sample + 1);
  }
  return observed;
}

// The whole sample's z^2 with the tie correction, unless the best part's beats it by 1 + log(n).
// That is the price of a threshold, much as BIC charges log(n) for a parameter.
inline Formula priced_formula(const Observed& marker) {
  const auto n = static_cast<double>(std::max<std::int64_t>(1, marker.optimum.whole.size()));
  return {marker.tie_correction, (1 + std::log(n)) / 3};
}

// `name` is the test's name in R's table of tests.
struct TestDefinition {
  std::string_view name;
  Formula (*formula)(const Observed&);
};

// The step-down takes the markers in the order of the first test, which lets it skip most searches.
constexpr std::array kTests = {
    TestDefinition{"restricted",
                   [](const Observed& /*marker*/) {
                     return Formula{1, 0};
                   }},
    TestDefinition{"global",
                   [](const Observed& /*marker*/) {
                     return Formula{1, kInfinity};
                   }},
    TestDefinition{"priced", priced_formula},
};

// A position in kTests.
using Test = std::size_t;

template <class Value>
using PerTest = std::array<Value, kTests.size()>;

constexpr Test test_named(std::string_view name) {
  for (Test test = 0; test < kTests.size(); ++test) {
    if (kTests[test].name == name) return test;
  }
  throw std::invalid_argument("there is no such test");
}

// The test that gives a marker's verdict.
constexpr Test kVerdict = test_named("priced");

inline PerTest<Formula> formulas_of(const Observed& marker) {
  PerTest<Formula> formulas;
  for (Test test = 0; test < kTests.size(); ++test) formulas[test] = kTests[test].formula(marker);
  return formulas;
}

inline Statistic statistic_of(Test test, const Observed& marker) {
  Optimum optimum = marker.optimum;
  optimum.of_whole.scale *= marker.retained;
  optimum.of_best.scale *= marker.retained;
  return kTests[test].formula(marker).of(optimum);
}

inline bool restriction_earns_price(const Observed& marker) {
  return statistic_of(kVerdict, marker).part.side != Side::all;
}

}  // namespace rocrange
