#include <algorithm>
#include <catch2/catch.hpp>
#include <cmath>
#include <utility>
#include <vector>

#include "core/roc/bootstrap.h"
#include "core/roc/compare.h"
#include "core/roc/direct_area.h"
#include "helpers.h"

using namespace rocrange;

TEST_CASE("the bucket sort is a stable sort, whatever the values' shape") {
  const auto n = GENERATE(as<std::size_t>{}, 0, 1, 17, 300, 40000);
  const int shape = GENERATE(range(0, 6));
  RandomStream random(n, shape);
  std::vector<std::pair<double, std::size_t>> items;
  for (std::size_t i = 0; i < n; ++i) {
    const double draw = random.below(2001) - 1000.0;
    const std::vector<double> shapes = {draw,          std::exp(draw),   std::floor(draw / 900),
                                        draw * 5e-324, draw * 1.797e305, draw > 0 ? kInfinity : 1};
    items.emplace_back(shapes[shape], i);
  }
  auto expected = items;
  std::sort(expected.begin(), expected.end());
  decltype(items) scratch;
  sort_by_value(items.data(), n, scratch, [](const auto& item) { return item.first; });
  REQUIRE(items == expected);
}

TEST_CASE("the normal quantile inverts the cdf") {
  REQUIRE(critical_value(0.95) == Approx(1.959963984540054).epsilon(1e-14));
  for (const double p : {1e-300, 1e-10, 0.01, 0.3, 0.5, 0.999}) {
    REQUIRE(normal_cdf(normal_quantile(p)) == Approx(p).epsilon(1e-12));
  }
}

TEST_CASE("Student's tail has its closed forms, and its critical value inverts it") {
  for (const double t : {-30.0, -1.0, 0.0, 1e-9, 0.3, 1.7, 4.0, 1e4}) {
    CHECK(student_tail(t, 1) == Approx(std::atan2(1, t) / std::acos(-1.0)).epsilon(1e-12));
    CHECK(student_tail(t, 2) == Approx(0.5 - t / (2 * std::sqrt(2 + t * t))).epsilon(1e-7));
    CHECK(student_tail(t, 1e9) == Approx(normal_cdf(-t)).epsilon(1e-6));
  }
  for (const double df : {1.0, 2.5, 9.0, 300.0, 1e7}) {
    for (const double tail : {1e-9, 0.025, 0.4, 0.9}) {
      CHECK(student_tail(student_critical_value(tail, df), df) == Approx(tail).epsilon(1e-9));
    }
  }
}

TEST_CASE("direct areas are the curve's") {
  const auto n = GENERATE(as<std::size_t>{}, 9, 400, 60000);
  const std::uint32_t n_values = GENERATE(3, 50, 1000000);
  RandomStream random(n, n_values);
  const std::vector<double> x = random_marker(random, n, n_values, 5, 20);
  const std::vector<int> y = random_labels(random, n);
  const Marker marker{Column(x.data()), n_values == 50};
  const Cohort samples = cohort_of(y);
  const Curve curve = weighted_curve(Scores(marker, samples), samples);
  BackwardsExecutor executor(3);
  const auto direct = [&](const AreaScope& region) {
    return direct_areas({marker}, {n, y.data()}, region, executor).front().area;
  };
  REQUIRE(direct({}) == area_under(curve));
  const AreaScope part{{0.13, 0.77, 0.21, 0.9}};
  REQUIRE(direct(part) == Approx(area_under(curve, part)).epsilon(1e-12));
}

TEST_CASE("areas of adjoining rectangles add up") {
  RandomStream random(1, GENERATE(range(0, 20)));
  const std::vector<double> x = random_marker(random, 30, 5);
  const std::vector<int> y = random_labels(random, 30);
  const Cohort samples = cohort_of(y);
  const Curve curve = weighted_curve(Scores({Column(x.data())}, samples), samples);
  const double fpr = (1 + random.below(98)) / 100.0;
  const double tpr = (1 + random.below(98)) / 100.0;
  REQUIRE(area_under(curve, {{0, fpr, 0, tpr}}) + area_under(curve, {{fpr, 1, 0, tpr}}) +
              area_under(curve, {{0, fpr, tpr, 1}}) + area_under(curve, {{fpr, 1, tpr, 1}}) ==
          Approx(area_under(curve)).epsilon(1e-12));
}

TEST_CASE("a bootstrap does not depend on the workers, and its error is near DeLong's") {
  RandomStream random(2, 0);
  const std::vector<double> x = random_marker(random, 120, 40, 10);
  const std::vector<double> z = random_marker(random, 120, 40, 10);
  const Marker marker{Column(x.data())};
  const std::vector<int> y = random_labels(random, 120);
  const Cohort samples = cohort_of(y);
  const BootQuestions questions{{}, {Criterion{}, {Criterion::Kind::specificity, 1}}, {0, 0.5, 1}};
  BackwardsExecutor one(1);
  BackwardsExecutor three(3);
  const BootPlan plan{1000, 7};
  const BootAnswers answers = bootstrap(marker, samples, questions, plan, one);
  REQUIRE(answers.areas == bootstrap(marker, samples, questions, plan, three).areas);
  const double delong =
      Study(samples).summarise(marker, {}, AucInterval::logit, 0.95).area.std_error;
  REQUIRE(answers.estimates.front().std_error == Approx(delong).epsilon(0.1));

  const auto variance = [&](const BootPlan& how) {
    return Comparison({}, how, 0.95, one)
        .paired(marker, {Column(z.data())}, samples)
        .areas.variance.value;
  };
  REQUIRE(variance(plan) == Approx(variance({})).epsilon(0.15));
}
