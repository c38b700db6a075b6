// P-values that are computed, for thousands of independent samples.
//
// A statistic reaches t if the whole sample's term does, or any proper part's. The first chance is
// that of the rank test. For the second, a part's concordance is a martingale as the part grows,
// and its chance to cross a boundary is Siegmund's (1985). Their sum errs a little on the safe
// side. Where these formulas do not hold for a marker, its p-value is NaN, and it must be
// relabelled.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "../../roc/rank_test.h"
#include "../statistic/tests.h"
#include "lattice.h"

namespace rocrange {

// From these sizes on, a computed p-value agrees with that of a million relabellings; see
// inst/bench/tails.R. A marker can miss half of the study.
constexpr std::uint32_t kLargeStudy = 2000;
constexpr std::uint32_t kLargeClass = 30;

// What a marker's ties say of its tails, whichever samples are positive.
class Tails {
 public:
  // `ends` are those of its ties.
  void take(const std::vector<std::uint32_t>& ends, MinKept min_kept) {
    stretches_.clear();
    lattice_.take(ends);
    for (const bool from_top : {true, false})
      whole_ = add_stretches(ends, from_top, min_kept.of(ends.empty() ? 0 : ends.back()));
  }

  // For exchangeable samples.
  double p_value(Test test, const Observed& marker) const {
    const auto n_pos = static_cast<double>(marker.optimum.whole.n_pos);
    const double n_neg = whole_.n() - n_pos;
    RankTest whole;
    whole.add_group(n_neg, n_pos, 1, whole_);
    if (!(whole.variance() > 0)) return 1;
    if (!whole.is_coarse() && !lattice_.is_coarse(n_pos))
      return with_parts(test, marker, [&](double z) { return whole.p_of_z(z); });
    if (!lattice_.has_floor()) return kNaN;
    const double error = std::sqrt(whole.variance()) * n_pos * n_neg;
    return with_parts(test, marker, [&](double z) { return lattice_.p_value(n_pos, z * error); });
  }

  // `whole` is the rank test of all samples, within their strata.
  double p_value(Test test, const Observed& marker, const RankTest& whole) const {
    if (!(whole.variance() > 0)) return 1;
    if (whole.is_coarse()) return kNaN;
    return with_parts(
        test, marker, [&](double z) { return whole.p_of_z(z); }, &whole);
  }

 private:
  // Of one side. Returns the whole sample's moments.
  RankMoments add_stretches(const std::vector<std::uint32_t>& ends, bool from_top, double fewest) {
    RankMoments part;
    double n_cuts = 0;
    double before = 0;
    for (std::size_t step = 0; step < ends.size(); ++step) {
      part.add(tie_from_end(ends, from_top, step));
      if (step + 1 == ends.size() || part.squares() == 0 || part.n() < fewest) continue;
      ++n_cuts;
      // Where ties matter, the boundary moves as the part grows, and so the steps are shorter.
      if (part.squares() < 2.5 * before && step + 2 < ends.size() &&
          tie_from_end(ends, from_top, step + 1) <= 2 + part.n() / 4 &&
          (part.squares() < 1.2 * before || part.without_ties() <= kHeavyTies * part.squares()))
        continue;
      stretches_.push_back({part, n_cuts, std::log(part.squares() / before) / 2 / n_cuts,
                            part.without_ties() / part.squares()});
      before = part.squares();
      n_cuts = 0;
    }
    return part;
  }

  template <class OfWhole>
  double with_parts(Test test, const Observed& marker, OfWhole p_of_z,
                    const RankTest* in_strata = nullptr) const {
    const Part& all = marker.optimum.whole;
    const auto n_smaller = static_cast<double>(std::min(all.n_pos, all.n_neg));
    if (2 * all.size() < kLargeStudy || n_smaller < kLargeClass) return kNaN;
    const Formula formula = kTests[test].formula(marker);
    const double value = std::max(0.0, statistic_of(test, marker).value());
    const double of_whole = p_of_z(formula.whole_z_at(value) * std::sqrt(marker.tie_correction));
    double crossings = 0;
    for (std::size_t k = 0; formula.searches() && k < stretches_.size() && crossings < 10; ++k)
      crossings += expected_crossings(stretches_[k], formula.best_z_at(value), n_smaller, of_whole,
                                      in_strata);
    const double p = of_whole - (1 - of_whole) * std::expm1(-crossings);
    return std::clamp(p, std::numeric_limits<double>::min(), 1.0);
  }

  static constexpr double kHeavyTies = 1.15;

  // Neighbouring cuts on one side, over which the variance grows little.
  struct Stretch {
    RankMoments part;  // at the last cut
    double n_cuts = 0;
    double step = 0;        // minus the log of the correlation between two cuts' z
    double tie_factor = 1;  // the variance without ties, over that with them
  };

  // Of the uncorrected z, through `rz`. A chance far below `beside` need not be precise.
  double expected_crossings(const Stretch& stretch, double rz, double n_smaller, double beside,
                            const RankTest* in_strata) const {
    const double k = stretch.part.n();
    const double expected = n_smaller * k / whole_.n();
    // No z^2 is above 3 m n / (k + 1), so a small part cannot reach it.
    if (rz * rz > 0.75 * k * k / (k + 1)) return 0;
    double b = rz * std::sqrt(stretch.tie_factor);
    // Within strata a tied part can be more skewed than its pooled ties show.
    const bool is_as_whole = in_strata != nullptr && stretch.tie_factor > 1.01;
    // Else that z is sub-Gaussian, whatever the ties.
    const double most = is_as_whole ? kInfinity : 2 * stretch.n_cuts * std::exp(-rz * rz / 2);
    if (most < 1e-4 * beside) return most;
    double at_one_cut = kNaN;
    if ((is_as_whole || stretch.tie_factor > kHeavyTies) && b > 1.5) {
      const double n_in_part = std::clamp(expected, 1.0, k - 1);
      RankTest test;
      test.add_group(k - n_in_part, n_in_part, 1, stretch.part);
      at_one_cut = std::max(test.p_of_z(b), is_as_whole ? in_strata->p_of_z(b) : 0);
      if (!(at_one_cut > 1e-300)) return 0;
      b = -rough_normal_quantile(at_one_cut / 2);
    } else {
      // A few cases' ranks have lighter tails (Cramer's first term), even if they are as many as
      // is plausible for this z.
      const double n_in_part = std::min(n_smaller, expected + std::sqrt(expected) + b * b / 3);
      b *= std::sqrt(1 + b * b / (10 * n_in_part));
      at_one_cut = 2 * normal_cdf(-b);
    }
    if (std::isinf(stretch.step) || b < 0.1) return std::min(most, stretch.n_cuts * at_one_cut);
    const double half = b * std::sqrt(stretch.step / 2);
    const double below = normal_cdf(half);
    const double overshoot = (below - 0.5) / half / (half * below + normal_density(half));
    const double at_first = 2 * b * normal_density(b) * stretch.step * overshoot;
    return std::min(most, stretch.n_cuts * std::min(at_first, at_one_cut));
  }

  RankMoments whole_;
  Lattice lattice_;
  std::vector<Stretch> stretches_;
};

}  // namespace rocrange
