// The binding of a panel.
#include <Rcpp.h>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "convert.h"
#include "core/restriction/panel/panel.h"
#include "parallel.h"

namespace {

using Rcpp::Named;

Rcpp::NumericVector pack_vector(const rocrange::Vector& values) {
  return {values.data(), values.data() + values.size()};
}

// Rounded, so that samples with equal points are tied.
Rcpp::NumericMatrix pack_risks(const rocrange::Matrix& log_odds) {
  const rocrange::Matrix risks =
      log_odds.unaryExpr([](double x) { return rocrange::logistic(std::round(x * 1e9) / 1e9); });
  return {static_cast<int>(risks.rows()), static_cast<int>(risks.cols()), risks.data()};
}

}  // namespace

// `held_out` has the rows of each fold. With `comparable` samples, markers are quantiles within
// their strata.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_panel(SEXP markers, const Rcpp::List& samples, SEXP comparable,
                     const Rcpp::List& held_out, int size, int n_bends, const Rcpp::List& runner) {
  RExecutor executor(runner);
  const rocrange::Cohort cohort = as_cohort(samples);
  std::optional<rocrange::Designs> designs;
  if (Rf_isNull(comparable) == 0) designs.emplace(as_cohort(comparable));
  const rocrange::SteppedMarkers stepped(as_columns(markers), cohort, designs, executor);
  std::vector<std::uint32_t> sample_of(cohort.n_rows());
  for (std::uint32_t i = 0; i < cohort.size(); ++i) sample_of[cohort[i].row] = i;
  std::vector<std::vector<std::uint32_t>> folds(held_out.size() + 1);
  for (R_xlen_t k = 0; k < held_out.size(); ++k) {
    for (const int row : Rcpp::IntegerVector(held_out[k])) folds[k].push_back(sample_of[row - 1]);
  }
  const rocrange::PanelProblem problem{stepped, cohort, static_cast<std::size_t>(size),
                                       designs.has_value(), static_cast<std::size_t>(n_bends)};
  std::vector<rocrange::Panel> panels(folds.size());
  executor.start_stage("folds", 1);
  executor.for_each(folds.size(), 1, [&](std::size_t k, std::size_t /*worker*/) {
    panels[k] = learn_panel(problem, folds[k]);
  });

  Rcpp::List risks(panels.size());
  Rcpp::List picked(panels.size());
  for (R_xlen_t k = 0; k < risks.size(); ++k) {
    risks[k] = pack_risks(panels[k].log_odds);
    picked[k] =
        pack(panels[k].markers, [](const rocrange::PanelMarker& m) { return m.marker + 1; });
  }
  Rcpp::List steps;
  for (const rocrange::PanelMarker& one : panels.back().markers) {
    steps.push_back(Rcpp::List::create(
        Named("starts") = stepped.starts(one.marker), Named("points") = pack_vector(one.points),
        Named("bend") = one.bend > 0 ? static_cast<int>(one.bend) + 1 : NA_INTEGER));
  }
  return Rcpp::List::create(Named("risks") = risks, Named("picked") = picked,
                            Named("steps") = steps, Named("base") = pack_vector(panels.back().base),
                            Named("offsets") = pack_vector(panels.back().offsets));
}
