// Observed statistics in rising order. A relabelling's level is how many of them it reaches,
// which turns every count of a permutation test into arithmetic on whole numbers.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "lanes.h"
#include "part.h"

namespace rocrange {

class Ladder {
 public:
  struct Rung {
    Part observed;
    std::size_t marker = 0;
  };

  explicit Ladder(std::vector<Rung> rungs) : rungs_(std::move(rungs)) {
    std::stable_sort(rungs_.begin(), rungs_.end(), [](const Rung& a, const Rung& b) {
      return compare_strength(a.observed, b.observed) < 0;
    });
    // Equal statistics may round differently; the running maximum keeps the limits sorted.
    float strength = 0;
    for (const Rung& rung : rungs_) {
      strength = std::max(strength, static_cast<float>(rung.observed.strength()));
      floors_.push_back(strength * (1 - kLaneError));
      ceilings_.push_back(strength * (1 + kLaneError));
    }
    floors_.push_back(kOutOfReach);
  }

  std::uint32_t size() const { return static_cast<std::uint32_t>(rungs_.size()); }
  std::size_t marker(std::uint32_t rung) const { return rungs_[rung].marker; }

  // A rounded strength below a rung's floor surely misses it; one above its ceiling reaches it.
  float floor(std::uint32_t rung) const { return floors_[rung]; }
  float top_ceiling() const { return ceilings_.back(); }

  // `exact()` gives the part behind a rounded strength; it is called only for a close call.
  template <class Exact>
  std::uint32_t level(float strength, Exact exact) const {
    const auto surely = static_cast<std::uint32_t>(
        std::upper_bound(ceilings_.begin(), ceilings_.end(), strength) - ceilings_.begin());
    if (strength < floors_[surely]) return surely;
    const Part part = exact();
    const auto missed = std::partition_point(
        rungs_.begin() + surely, rungs_.end(),
        [&](const Rung& rung) { return compare_strength(rung.observed, part) <= 0; });
    return static_cast<std::uint32_t>(missed - rungs_.begin());
  }

 private:
  std::vector<Rung> rungs_;
  std::vector<float> floors_;
  std::vector<float> ceilings_;
};

}  // namespace rocrange
