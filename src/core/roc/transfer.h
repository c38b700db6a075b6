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
// what chance allows at the 5% level.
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
    // A shift of 0.8 SD. But rows with weights need not be spread as any population is.
    limit_ = cohort.has_weights() || cohort.has_regions() ? 0.6 : 0.3;
  }

  bool differs(std::vector<double> values, std::size_t stratum, bool are_controls) const {
    if (stratum >= strata_.size()) return false;
    const auto is_mute = [&](double value) { return std::isnan(value) || value == floor_; };
    values.erase(std::remove_if(values.begin(), values.end(), is_mute), values.end());
    std::sort(values.begin(), values.end());
    const auto n = static_cast<double>(values.size());
    for (std::size_t k = 0; k < values.size(); ++k) {
      std::array<double, 2> least{kInfinity, kInfinity};
      for (std::size_t side = 0; side < (are_controls ? 1 : 2); ++side) {
        const std::vector<double>& known = strata_[stratum][side];
        if (known.empty()) continue;
        const auto m = static_cast<double>(known.size());
        const double chance = std::sqrt(std::log(2 / 0.05) / 2 * (1 / n + 1 / m));
        const auto [from, to] = std::equal_range(known.begin(), known.end(), values[k]);
        const auto share = [&](auto end) { return static_cast<double>(end - known.begin()) / m; };
        least = {std::min(least[0], static_cast<double>(k + 1) / n - share(to) - chance),
                 std::min(least[1], share(from) - static_cast<double>(k) / n - chance)};
      }
      if (std::isfinite(least[0]) && std::max(least[0], least[1]) > limit_) return true;
    }
    return false;
  }

 private:
  double floor_ = kNaN;
  double limit_ = 0;
  std::vector<std::array<std::vector<double>, 2>> strata_;  // each class's values, sorted
};

}  // namespace rocrange
