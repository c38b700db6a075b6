// Whether new samples are plainly on another scale than those that a rule was learnt from.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../data/ranks.h"

namespace rocrange {

// Whatever their share of cases, the new samples' distribution function should lie between those of
// the two classes. They are on another scale if it strays from both by more than a limit, beyond
// what chance allows at the 5% level. Their distances from the median are tried too, for a change
// of spread alone.
class KnownScale {
 public:
  KnownScale(const Column& marker, const Cohort& cohort) : strata_(cohort.n_strata()) {
    const Ranking ranking = rank_marker(marker, cohort);
    // How often a marker is detected says nothing of its units.
    const bool has_floor = ranking.n_ties() > 1 && ranking.ends[0] > 1;
    if (has_floor) floor_ = marker[cohort[ranking.order[0]].row];
    for (std::uint32_t rank = has_floor ? ranking.ends[0] : 0; rank < ranking.size(); ++rank) {
      const Sample& sample = cohort[ranking.order[rank]];
      strata_[sample.stratum][sample.positive].push_back(marker[sample.row]);
    }
    // A shift of 0.65 SD. But rows with weights need not be spread as any population is.
    limit_ = cohort.has_weights() || cohort.has_regions() ? 0.6 : 0.25;
  }

  // `controls` are those of the `values` that are known to be. If they are enough they decide, as a
  // cohort can have more extreme cases on the same scale.
  bool differs(std::vector<double> values, std::vector<double> controls,
               std::size_t stratum) const {
    if (stratum >= strata_.size()) return false;
    const auto is_mute = [&](double value) { return std::isnan(value) || value == floor_; };
    for (std::vector<double>* some : {&values, &controls})
      some->erase(std::remove_if(some->begin(), some->end(), is_mute), some->end());
    const auto& [known_controls, known_cases] = strata_[stratum];
    if (is_unlike(controls, {known_controls})) return true;
    return std::min(controls.size(), known_controls.size()) < 40 &&
           is_unlike(values, {known_controls, known_cases});
  }

 private:
  bool is_unlike(std::vector<double>& values, std::vector<std::vector<double>> known) const {
    // A class that is seldom detected would allow anything.
    if (known.size() > 1 && std::min(known[0].size(), known[1].size()) < 10) {
      known[0].insert(known[0].end(), known[1].begin(), known[1].end());
      known.pop_back();
    }
    if (values.empty() || known[0].empty()) return false;
    if (strays(values, known)) return true;
    const double middle = known[0][known[0].size() / 2];
    const auto fold = [middle](std::vector<double>& all) {
      for (double& value : all) value = value == middle ? 0 : std::abs(value - middle);
    };
    fold(values);
    std::for_each(known.begin(), known.end(), fold);
    return strays(values, known);
  }

  // Sorts them all.
  bool strays(std::vector<double>& values, std::vector<std::vector<double>>& classes) const {
    std::vector<double> scratch;
    sort_values(values.data(), values.size(), scratch);
    for (auto& known : classes) sort_values(known.data(), known.size(), scratch);
    const auto n = static_cast<double>(values.size());
    std::array<std::array<std::size_t, 2>, 2> n_under{};  // below the value, and at or below it
    for (std::size_t k = 0; k < values.size(); ++k) {
      std::array<double, 2> least{kInfinity, kInfinity};
      for (std::size_t side = 0; side < classes.size(); ++side) {
        const std::vector<double>& known = classes[side];
        auto& [below, up_to] = n_under[side];
        while (below < known.size() && known[below] < values[k]) ++below;
        while (up_to < known.size() && known[up_to] <= values[k]) ++up_to;
        const auto m = static_cast<double>(known.size());
        const double chance = std::sqrt(std::log(2 / 0.05) / 2 * (1 / n + 1 / m));
        least = {std::min(least[0],
                          static_cast<double>(k + 1) / n - static_cast<double>(up_to) / m - chance),
                 std::min(least[1],
                          static_cast<double>(below) / m - static_cast<double>(k) / n - chance)};
      }
      if (std::max(least[0], least[1]) > limit_) return true;
    }
    return false;
  }

  double floor_ = kNaN;
  double limit_ = 0;
  std::vector<std::array<std::vector<double>, 2>> strata_;  // each class's values
};

}  // namespace rocrange
