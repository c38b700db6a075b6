#include <array>
#include <catch2/catch.hpp>
#include <cmath>
#include <functional>
#include <memory>
#include <vector>

#include "core/numerics/draws.h"
#include "core/roc/summary.h"
#include "helpers.h"

using namespace rocrange;

namespace {

using Ask = std::function<Linearised(const Estimator&)>;

// Each sample's influence must be the derivative of the value in its given weight.
void check_derivatives(const Designs& designs, const Marker& marker, const Ask& ask,
                       double margin = 1e-7) {
  const Cohort& cohort = designs.cohort();
  const Linearised found = ask(Estimator(designs, marker));
  for (std::size_t i = 0; i < cohort.weights().size(); ++i) {
    const auto moved = [&](double step) {
      Weights weights = cohort.weights();
      weights[i] += step;
      return ask(Estimator(designs.of(marker.values, weights), marker)).value;
    };
    const double unit = i < cohort.size() ? 1 : std::sqrt(cohort.weights()[i]);
    CAPTURE(i);
    CHECK(found.influence[i] == Approx(unit * (moved(1e-5) - moved(-1e-5)) / 2e-5).margin(margin));
  }
}

const std::vector<Ask> kQuestions{
    [](const Estimator& e) { return e.area(); },
    [](const Estimator& e) {
      return e.area({{0, 0.3137, 0, 1}, AreaScale::mcclish});
    },
    [](const Estimator& e) {
      return e.area({{0, 1, 0.6271, 1}});
    },
    [](const Estimator& e) {
      return e.area({{0.1093, 0.7719, 0.2113, 0.8931}, AreaScale::rectangle});
    },
    [](const Estimator& e) { return e.area({}, [](std::uint32_t i) { return i % 3 != 0; }); },
    [](const Estimator& e) { return e.average_precision(); }};

}  // namespace

TEST_CASE("every question's influence is its derivative, through every stage") {
  RandomStream random(21, GENERATE(range(0, 4)));
  constexpr std::size_t kSize = 40;
  std::vector<int> labels = random_labels(random, kSize);
  const std::vector<double> x = random_marker(random, kSize, 1U << 30U);
  std::vector<double> weights = random_marker(random, kSize, 1000);
  for (double& weight : weights) weight = 0.5 + weight / 997;
  std::vector<int> regions;
  regions.reserve(kSize);
  for (const double value : x) regions.push_back(static_cast<int>(value / (1U << 29U)));
  const std::vector<double> counts{300, 70};
  SampleColumns columns{kSize, labels.data(), weights.data(), false};
  if (GENERATE(false, true)) {
    columns.regions = regions.data();
    columns.region_counts = counts.data();
    columns.n_regions = 2;
  }
  const Marker marker{Column(x.data()), GENERATE(false, true)};
  for (const Ask& ask : kQuestions) check_derivatives(Designs(Cohort(columns)), marker, ask);
}

TEST_CASE("the influence passes through the sharing of lost samples, which depends on the marker") {
  RandomStream random(22, GENERATE(range(0, 6)));
  constexpr std::size_t kSize = 60;
  std::vector<int> labels = random_labels(random, kSize);
  const std::vector<double> x = random_marker(random, kSize, 25);
  const std::vector<double> other = random_marker(random, kSize, 7);
  const std::vector<double> times = random_marker(random, kSize, GENERATE(5, 1000));
  std::vector<int> lost(kSize);
  for (std::size_t i = 0; i < kSize; i += 3) {
    lost[i] = 1;
    labels[i] = -1;
  }
  SampleColumns columns{kSize, labels.data()};
  columns.times = times.data();
  columns.lost = lost.data();
  columns.is_conditional = true;
  const Designs designs{Cohort(columns)};
  CHECK(designs.of(Column(x.data()))->design.weights() !=
        designs.of(Column(other.data()))->design.weights());
  for (const auto* values : {&x, &other})
    check_derivatives(designs, {Column(values->data())}, kQuestions[0], 1e-5);
}

TEST_CASE("a replicate that has a matched set twice has two sets") {
  const std::vector<int> labels{1, 0, 0, 1, 0, 0};
  const std::vector<int> sets{0, 0, 0, 1, 1, 1};
  const std::vector<double> x{3, 1, 2, 4, 5, 6};
  const Designs designs(Cohort({6, labels.data(), nullptr, true, sets.data()}));
  const Marker marker{Column(x.data())};
  CHECK(Estimator(designs.of(marker.values, {2, 2, 2, 1, 1, 1}), marker).area_value() ==
        Approx(2.0 / 3));
}
