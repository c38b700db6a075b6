#include <catch2/catch.hpp>
#include <cmath>
#include <string>
#include <vector>

#include "core/cyto/cells.h"
#include "core/cyto/fcs.h"
#include "core/cyto/gates.h"
#include "core/cyto/joint.h"
#include "core/cyto/landmarks.h"
#include "core/cyto/polygon.h"
#include "core/numerics/intervals.h"
#include "helpers.h"

using namespace rocrange;
using namespace rocrange::cyto;

TEST_CASE("any bytes split into pairs, and decode within their bounds") {
  RandomStream random(1, GENERATE(range(0, 200)));
  std::vector<std::uint8_t> bytes(random.below(40));
  for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(random.below(4));
  REQUIRE(split_text(bytes.data(), bytes.size()).size() % 2 == 0);
  const Layout layout{{3, 8}, {20, 64}, bytes.size() % 2 == 0};
  std::vector<double> events(8);
  REQUIRE_NOTHROW(
      decode_events(bytes.data(), bytes.size(), layout, bytes.size() / 11, events.data()));
  REQUIRE_THROWS(
      decode_events(bytes.data(), bytes.size(), layout, bytes.size() / 11 + 1, events.data()));
}

TEST_CASE("a pinwheel of gates, which no single cut divides, is a partition") {
  const Tree tree({0, 0, 0, 0, 0, 0});
  std::vector<Gate> gates = {{},
                             {{{0, false, 2}, {1, false, 1}}},
                             {{{0, true, 2}, {1, false, 2}}},
                             {{{0, true, 1}, {1, true, 2}}},
                             {{{0, false, 1}, {1, true, 1}}},
                             {{{0, true, 1}, {0, false, 2}, {1, true, 1}, {1, false, 2}}}};
  const std::vector<double> x = {2, 3, 3, 1, 2, NAN};
  const std::vector<double> y = {1, 2, 3, 3, 2, 0};
  std::vector<int> leaves(x.size());
  BackwardsExecutor executor;
  Gates(tree, gates, 2)
      .gate({Column(x.data()), Column(y.data())}, x.size(), -1, leaves.data(), executor);
  REQUIRE(leaves == std::vector<int>{1, 2, 3, 4, 5, -1});
  gates[5].conditions[1].cutoff = 2.1;
  REQUIRE_THROWS_AS(Gates(tree, gates, 2), Overlap);
}

TEST_CASE("gates on different channels have every combination, up to the limit") {
  const auto n_nodes = [](int n) {
    const Tree tree(std::vector<int>(n + 1));
    std::vector<Gate> gates(1);
    for (int marker = 0; marker < n; ++marker) gates.push_back({{{marker, true, 0}}, marker});
    return Gates(tree, gates, n).combinations().size();
  };
  REQUIRE(n_nodes(3) == 9);
  REQUIRE(n_nodes(11) == 2049);
  REQUIRE_THROWS_AS(n_nodes(12), TooManyCombinations);
}

TEST_CASE("digamma and trigamma are the derivatives of the log gamma function") {
  for (const double x : {0.01, 1.0, 14.9, 300.0}) {
    const double h = x * 1e-5;
    REQUIRE(digamma(x) ==
            Approx((std::lgamma(x + h) - std::lgamma(x - h)) / (2 * h)).epsilon(1e-7));
    REQUIRE(trigamma(x) == Approx((digamma(x + h) - digamma(x - h)) / (2 * h)).epsilon(1e-7));
  }
}

TEST_CASE("binomial and gamma draws have their moments") {
  Draws draws(3, 0);
  const std::int64_t n = GENERATE(10, 1000, 100000000);
  const double shape = n == 10 ? 0.2 : 7;
  Moments binomial;
  Moments gamma;
  for (int i = 0; i < 20000; ++i) {
    binomial.add(static_cast<double>(draws.binomial(n, 0.3)) / static_cast<double>(n));
    gamma.add(std::exp(draws.log_gamma(shape)));
  }
  REQUIRE(binomial.mean() == Approx(0.3).epsilon(0.01));
  REQUIRE(binomial.variance() * static_cast<double>(n) == Approx(0.21).epsilon(0.04));
  REQUIRE(gamma.mean() == Approx(shape).epsilon(0.04));
  REQUIRE(gamma.variance() == Approx(shape).epsilon(0.1));
}

TEST_CASE("tiny alphas lose no event, and a shift keeps a single Dirichlet single") {
  const Tree tree({0, 0, 1, 1, 0});
  Proportions model{{0, 0, 1e-9, 3e-9, 4e-9}, true};
  tree.add_up(model.alpha);
  const Donor donor = draw_donor(tree, model, {2, 0.5, 0.1, 1}, 500, {1, 1, 0, 0, 0},
                                 Draws(4, GENERATE(range(0, 20))));
  REQUIRE(donor.composition.count[2] + donor.composition.count[3] + donor.composition.count[4] ==
          500);
  const ByNode alpha = shift(tree, model, {kNaN, kNaN, 0.5, kNaN, kNaN}, false).alpha;
  REQUIRE(alpha[2] == Approx(4e-9));
  REQUIRE(alpha[1] == Approx(alpha[2] + alpha[3]));
}

TEST_CASE("events drawn from a singular covariance lie on its line, and give it back") {
  std::vector<double> size = {5000, 0};
  std::vector<double> mean = {1, 2, 0, 0};
  std::vector<double> spread = {1, 2, 2, 4, 0, 0, 0, 0};
  const Leaves leaves{2, 2, size.data(), mean.data(), spread.data()};
  std::vector<int> leaf_of(5000);
  std::vector<double> events(10000);
  BackwardsExecutor executor(2);
  draw_events(leaves, 5, leaf_of.data(), events.data(), executor);
  REQUIRE(events[5007] == Approx(2 * events[7]).margin(1e-6));
  REQUIRE(std::isnan(find_landmarks({events.begin(), events.begin() + 5000}, false).high));

  for (auto* values : {&size, &mean, &spread}) std::fill(values->begin(), values->end(), 0);
  add_events(leaves, {Column(events.data()), Column(&events[5000])}, leaf_of.data(), 5000);
  REQUIRE(finish_covariances(leaves) == std::vector<bool>{false, false});
  REQUIRE(spread[1] == Approx(2).epsilon(0.06));
}

TEST_CASE("a polygon's grid gives the crossing rule's answer") {
  Draws draws(5, 0);
  for (const std::size_t n : {3, 5, 30}) {
    std::vector<double> x(n);
    std::vector<double> y(n);
    for (std::size_t i = 0; i < n; ++i) {
      x[i] = 1e5 * draws.normal();
      y[i] = draws.normal();
    }
    const Polygon polygon(x, y);
    const auto mark = [&](double across, double up) {
      int inside = 0;
      polygon.mark(Column(&across), Column(&up), 0, 1, &inside);
      return inside;
    };
    int n_wrong = 0;
    for (int i = 0; i < 20000; ++i) {
      const double across = 1e5 * draws.normal();
      const double up = draws.normal();
      n_wrong += static_cast<int>((mark(across, up) == 1) != polygon.contains(across, up));
      const double along = draws.uniform();
      n_wrong += 1 - mark(x[0] + along * (x[1] - x[0]), y[0] + along * (y[1] - y[0]));
    }
    REQUIRE(n_wrong == 0);
    for (const double far : {kInfinity, -kInfinity}) REQUIRE(mark(far, far) == 0);
    REQUIRE(mark(kNaN, 0) == Column::kMissingInteger);
  }
}

TEST_CASE("the joint model's locations give the wanted means") {
  const Tree tree({0, 0, 0, 1, 1, 1});
  const Counts counts{{100, 100, 100}, {90, 20, 50}, {10, 80, 50},
                      {80, 5, 20},     {10, 15, 30}, {0, 0, 0}};
  Joint joint{fit_deviations(tree, counts, {0.25, 0.25, 0.5}), {}, {}};
  const ByNode means{1, 0.3, 0.7, 0.05, 0.25, 0};
  joint.locations = JointDraws(tree, joint.deviations).locate(means);
  std::vector<Moments> shares(means.size());
  for (std::uint64_t i = 0; i < 20000; ++i) {
    const Donor donor = joint.draw_donor(tree, {}, 10, {1, 1, 0, 0, 0, 0}, {7, i});
    for (std::size_t node = 0; node < means.size(); ++node)
      shares[node].add(donor.composition.share[node]);
  }
  for (std::size_t node = 0; node < means.size(); ++node)
    REQUIRE(shares[node].mean() == Approx(means[node]).epsilon(0.04));
}
