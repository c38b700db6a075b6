// What a screen is asked for, and what it finds.
#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include "../roc/heterogeneity.h"
#include "permutation/problem.h"
#include "validation/fold_scan.h"

namespace rocrange {

// The parts of a screen that simulations and folds can do without.
struct ScreenOptions {
  bool with_fwer = true;
  bool with_cv = true;
  bool with_estimates = true;  // the rules, and the AUCs under a design
  ChooseRanges choose_ranges = choose_ranges_on(fastest_path());
};

// What a screen says of a marker, apart from its tests. AUCs are for higher values.
struct MarkerEstimates {
  Part whole;  // for their class sizes
  Part best;
  double auc = kNaN;
  double rauc = kNaN;
  double rauc_cv = kNaN;
  Rule restricted{};
  Rule unrestricted{};
  Rule both_ends{Side::all, -kInfinity};  // without cut-offs, unless it is the chosen rule
  bool constant = false;
  Heterogeneity heterogeneity{};  // in the range, if that earns its price

  // Under a design the best range can lack a case and a control to compare, and so a cut-off.
  bool has_range() const { return best.side != Side::all && !std::isnan(rauc); }
};

// Everything about each marker, in the markers' order.
struct ScreenResult : TestedMarkers {
  explicit ScreenResult(std::size_t n = 0)
      : TestedMarkers{std::vector<Observed>(n), std::vector<PerTest<TestResult>>(n)},
        estimates(n) {}

  std::vector<MarkerEstimates> estimates;
};

}  // namespace rocrange
