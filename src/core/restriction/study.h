// What a restricted analysis is given, and what it finds for each marker.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../cohort.h"
#include "../column.h"
#include "../normal.h"
#include "ladder.h"
#include "rule.h"
#include "scan.h"
#include "scorer.h"

namespace rocrange {

struct Study {
  std::vector<Column> markers;
  Cohort cohort;
  MinKept min_kept;
  std::uint32_t n_perm = 0;
  std::uint32_t max_perm = 0;  // with extra rounds
  std::uint64_t seed = 0;
  Path path = fastest_path();
  bool with_fwer = true;
  bool with_cv = true;
  bool with_rules = true;
  // Rankings are held for one panel of markers at a time, about this many values in all.
  std::size_t panel_values = std::size_t{1} << 21U;

  std::size_t panel_size() const {
    return std::max<std::size_t>(1, panel_values / std::max<std::size_t>(1, cohort.size()));
  }
};

struct Finding {
  Optimum optimum;
  double threshold = kNaN;
  PerTest<Rule> rules;
  double rauc_cv = kNaN;
  bool constant = false;
  PerTest<Evidence> evidence;
  PerTest<double> fwer{kNaN, kNaN};

  double p(Test test) const { return evidence[test].p_value(); }
  bool has_both_classes() const { return optimum.whole.pairs() > 0; }
};

inline std::vector<std::size_t> analysed_markers(const std::vector<Finding>& findings) {
  std::vector<std::size_t> markers;
  for (std::size_t marker = 0; marker < findings.size(); ++marker) {
    if (findings[marker].has_both_classes()) markers.push_back(marker);
  }
  return markers;
}

inline Ladder make_ladder(Test test, const std::vector<std::size_t>& markers,
                          const std::vector<Finding>& findings) {
  std::vector<Ladder::Rung> rungs;
  rungs.reserve(markers.size());
  for (const std::size_t marker : markers) {
    rungs.push_back({findings[marker].optimum[test], marker});
  }
  return Ladder(std::move(rungs));
}

}  // namespace rocrange
