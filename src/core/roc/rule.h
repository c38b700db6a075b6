// The one form of a classifier: a range, and cut-offs within it.
#pragma once

#include <cmath>
#include <cstdint>

#include "../numerics/normal.h"

namespace rocrange {

// In the order that breaks ties between equally good parts of one size.
enum class Side : std::uint8_t { all, high, low };

enum class Call : std::uint8_t { negative, positive, unclassifiable, missing };

// A sample in the range is positive if it reaches `cutoff`, and negative if it falls short of
// `rule_out`. Between the two lies a grey zone. With NaN for both, no sample is classifiable.
// With a `cutoff_high`, the positives are those from `cutoff` to below it, or those `outside`.
struct Rule {
  Side side = Side::all;
  double threshold = kNaN;
  bool lower = false;  // within the range, lower values point to the positive class
  double cutoff = kNaN;
  double rule_out = cutoff;
  double cutoff_high = kNaN;
  bool outside = false;

  bool keeps(double value) const {
    return side == Side::all || (side == Side::low ? value < threshold : value >= threshold);
  }

  // Under strata or covariates the range and the cut-offs have different scales, and so a sample
  // has a value for each.
  Call call(double for_range, double for_cutoff) const {
    if (std::isnan(for_range) || std::isnan(for_cutoff)) return Call::missing;
    if (!keeps(for_range)) return Call::unclassifiable;
    if (!std::isnan(cutoff_high)) {
      const bool is_inside = cutoff <= for_cutoff && for_cutoff < cutoff_high;
      return is_inside != outside ? Call::positive : Call::negative;
    }
    const double sign = lower ? -1 : 1;
    if (sign * for_cutoff >= sign * cutoff) return Call::positive;
    const bool is_ruled_out = sign * for_cutoff < sign * rule_out || sign * rule_out == kInfinity;
    return is_ruled_out ? Call::negative : Call::unclassifiable;
  }
};

}  // namespace rocrange
