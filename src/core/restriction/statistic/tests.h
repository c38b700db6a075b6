// The list of tests. All come from one scan, so a new test is one more row of kTests.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <stdexcept>
#include <string_view>

#include "../../normal.h"
#include "scan.h"

namespace rocrange {

// A part's strength, times `factor`, less `price`.
struct Statistic {
  Part part;
  double factor = 1;
  double price = 0;

  double value() const { return factor * part.strength() - price; }
};

// The sign of a less b. It is exact for statistics of one form. Those of different forms count as
// equal if only rounding could part them, since a test that loses its ties gives too small a p.
inline int compare(const Statistic& a, const Statistic& b) {
  if (a.factor == b.factor && a.price == b.price) return compare_strength(a.part, b.part);
  const double gap = a.value() - b.value();
  const double rounding = 1e-13 * (std::abs(a.value()) + a.price + b.price);
  return static_cast<int>(gap > rounding) - static_cast<int>(gap < -rounding);
}

// A test's statistic is the larger of two terms: the whole sample's strength times `whole_factor`,
// and the best part's strength less `price`. Neither number may depend on the labels.
struct Formula {
  double whole_factor = 1;
  double price = 0;

  // At an infinite price the best part never counts, so nobody need search for it.
  bool searches() const { return std::isfinite(price); }

  Statistic of_whole(const Part& whole) const { return {whole, whole_factor, 0}; }

  Statistic of(const Optimum& optimum) const {
    const Statistic whole = of_whole(optimum.whole);
    const Statistic best{optimum.best, 1, price};
    return searches() && compare(best, whole) > 0 ? best : whole;
  }
};

// All that the tests know of a marker under the true labels.
struct Observed {
  Optimum optimum;

  bool has_both_classes() const { return optimum.whole.pairs() > 0; }
};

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

inline PerTest<Formula> formulas_of(const Observed& marker) {
  PerTest<Formula> formulas;
  for (Test test = 0; test < kTests.size(); ++test) formulas[test] = kTests[test].formula(marker);
  return formulas;
}

inline Statistic statistic_of(Test test, const Observed& marker) {
  return kTests[test].formula(marker).of(marker.optimum);
}

}  // namespace rocrange
