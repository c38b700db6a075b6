// Bindings that judge predicted risks. `judged` comes from judged_risks().
#include "core/roc/risks.h"

#include <Rcpp.h>

#include <vector>

#include "convert.h"

namespace {

rocrange::JudgedRisks as_judged(const Rcpp::List& judged) {
  return {rocrange::Designs(as_cohort(judged["samples"])), as_column(judged["risks"]),
          judged["prevalence"], judged["conf_level"]};
}

}  // namespace

// [[Rcpp::export(rng = false)]]
double cpp_share_of_cases(SEXP risks, const Rcpp::List& samples) {
  return share_of_cases(rocrange::Designs(as_cohort(samples)).of(as_column(risks))->design);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_calibration(const Rcpp::List& judged) {
  const rocrange::JudgedRisks risks = as_judged(judged);
  std::vector<rocrange::RiskGroup> rows{{rocrange::kNaN, risks.intercept()},
                                        {rocrange::kNaN, risks.slope()},
                                        {rocrange::kNaN, risks.brier()}};
  for (const rocrange::RiskGroup& group : risks.groups()) rows.push_back(group);
  Rcpp::List packed = pack_estimates(rows, [](const rocrange::RiskGroup& g) { return g.observed; });
  packed["predicted"] = pack(rows, [](const rocrange::RiskGroup& g) { return g.predicted; });
  return packed;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_net_benefit(const Rcpp::List& judged, const std::vector<double>& thresholds,
                           bool treats_all) {
  const rocrange::JudgedRisks risks = as_judged(judged);
  std::vector<rocrange::Estimate> all;
  all.reserve(thresholds.size());
  for (const double threshold : thresholds) {
    all.push_back(risks.net_benefit(threshold, treats_all));
    Rcpp::checkUserInterrupt();
  }
  return pack_estimates(all);
}
