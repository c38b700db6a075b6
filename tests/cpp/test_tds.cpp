#include <catch2/catch.hpp>
#include <cmath>
#include <vector>

#include "core/tds/parameters.h"
#include "core/tds/simulation.h"
#include "helpers.h"

using namespace rocrange;
using namespace rocrange::tds;

namespace {

tds::DependentSample draw(std::uint64_t seed,
                          const tds::Allocation& design = {{-1, 0.5, 2}, {80, 20, 0, 15, 25}}) {
  Draws draws(seed, 0);
  return draw_study({}, design, 1000, draws).sample;
}

}  // namespace

TEST_CASE("the likelihood's gradient and information are its numerical derivatives") {
  const tds::DependentSample sample = draw(GENERATE(1, 2, 3));
  const Frame frame(sample);
  const Likelihood likelihood(frame, Tally(sample));
  const Vector eta = likelihood.start().array() + 0.1;
  Evaluation at;
  Evaluation up;
  Evaluation down;
  likelihood.evaluate(eta, at);
  constexpr double kStep = 1e-5;
  for (Index j = 0; j < eta.size(); ++j) {
    likelihood.evaluate(eta + kStep * Vector::Unit(eta.size(), j), up);
    likelihood.evaluate(eta - kStep * Vector::Unit(eta.size(), j), down);
    REQUIRE(at.gradient[j] == Approx((up.value - down.value) / (2 * kStep)).margin(1e-5));
    for (Index k = j; k < eta.size(); ++k) {
      REQUIRE(at.information(k, j) ==
              Approx((down.gradient[k] - up.gradient[k]) / (2 * kStep)).margin(1e-5));
    }
  }
}

TEST_CASE("each target's gradient is its numerical derivative") {
  const Fit fit(draw(4), GENERATE(Method::sl, Method::wl));
  const std::vector<Question> questions = {{0.2, kNaN, true, {}},
                                           {0, 1, true, {}},
                                           {0.1, 0.4, true, {}},
                                           {0.2, kNaN, false, {0.7}},
                                           {0.1, 0.4, false, {0.7}}};
  constexpr double kStep = 1e-5;
  for (const Question& question : questions) {
    const Target target = target_of(fit, question);
    const auto slope = [&](const Vector& in_psi, const Vector& in_mass) {
      const auto moved = [&](double step) {
        return target_of(fit.moved(step * in_psi, step * in_mass), question).value;
      };
      return (moved(kStep) - moved(-kStep)) / (2 * kStep);
    };
    const Target zero = fit.new_target();
    for (Index j = 0; j < 2 * fit.frame.block(); ++j) {
      REQUIRE(target.in_psi[j] ==
              Approx(slope(Vector::Unit(zero.in_psi.size(), j), zero.in_mass)).margin(1e-6));
    }
    for (Index i = 0; i < fit.frame.size(); i += 17) {
      REQUIRE(target.in_mass[i] ==
              Approx(slope(zero.in_psi, Vector::Unit(fit.frame.size(), i))).margin(1e-6));
    }
  }
}

TEST_CASE("at the maximum the masses add up to 1, and each alpha gives its region's share") {
  const Fit fit(draw(GENERATE(range(5, 15))), Method::sl);
  REQUIRE(fit.class_mass[0] + fit.class_mass[1] == Approx(1).epsilon(1e-8));
  std::vector<double> values;
  for_each_parameter(fit, [&](const Target& target) { values.push_back(target.value); });
  REQUIRE(values.back() == Approx(std::exp(-fit.psi()[fit.psi().size() - 1])).epsilon(1e-7));
}

TEST_CASE("a region far in the upper tail keeps its precision") {
  std::vector<RegionTerms> terms;
  region_terms({9, 10}, 0, 1, terms);
  REQUIRE(terms[1].chance == Approx(normal_cdf(-9) - normal_cdf(-10)).epsilon(1e-12));
  REQUIRE(terms[2].chance == Approx(normal_cdf(-10)).epsilon(1e-12));
}

TEST_CASE("tiny studies either fit or are counted as failures, in any blocks") {
  const Experiment experiment{{},
                              {{-2, 3}, {5, 2, 0, 2}},
                              {Method::sl, Method::wl, Method::np, Method::ipw, Method::srs},
                              {{0.3, kNaN, true, {}}},
                              {0.5},
                              0.95,
                              50,
                              20,
                              9};
  BackwardsExecutor executor(2);
  const Outcome all = simulate(experiment, 0, 200, executor);
  const Outcome first = simulate(experiment, 0, 50, executor);
  const Outcome rest = simulate(experiment, 50, 150, executor);
  for (std::size_t m = 0; m < experiment.methods.size(); ++m) {
    double n_failed = 0;
    for (int cause = 0; cause < kCauses; ++cause) n_failed += all.n_failed[m * kCauses + cause];
    REQUIRE(n_failed > 0);
    REQUIRE(all.sums[m].n + n_failed == 200);
    REQUIRE(all.sums[m].error == Approx(first.sums[m].error + rest.sums[m].error));
  }
}
