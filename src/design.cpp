// Bindings of what a design does to samples and markers. Samples come from new_samples().
#include <Rcpp.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "convert.h"
#include "core/design/designs.h"
#include "core/resampling/folds.h"

namespace {

rocrange::Reference as_reference(const std::string& name) {
  using rocrange::Reference;
  return as_enum<Reference>(name, {{"range", Reference::all},
                                   {"cutoff", Reference::controls},
                                   {"new controls", Reference::new_controls}});
}

}  // namespace

// [[Rcpp::export(rng = false)]]
double cpp_overlap(const Rcpp::List& samples) {
  const rocrange::Design design(as_cohort(samples));
  return overlap(design.cohort(), design.corrected());
}

// The weight of each row of known class in a curve of the marker.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_balanced_weights(SEXP marker, const Rcpp::List& samples) {
  const auto aligned = rocrange::Designs(as_cohort(samples)).of(as_column(marker));
  const rocrange::Design& design = aligned->design;
  Rcpp::NumericVector weights(Rf_xlength(marker));
  for (std::uint32_t i = 0; i < design.cohort().size(); ++i) {
    if (!design.cohort()[i].lost) weights[design.cohort()[i].row] = design.weights()[i];
  }
  return weights;
}

// Each of `new_markers` on the scale that its counterpart in `markers` has among `samples`.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_scores(const Rcpp::List& markers, const Rcpp::List& samples,
                      const std::string& reference, const Rcpp::LogicalVector& lower,
                      const Rcpp::List& new_markers, const Rcpp::List& new_samples) {
  const rocrange::Reference kind = as_reference(reference);
  const rocrange::Designs designs(as_cohort(samples));
  const rocrange::Cohort others = as_cohort(new_samples);
  Rcpp::List all(markers.size());
  for (R_xlen_t j = 0; j < all.size(); ++j) {
    const rocrange::Column marker = as_column(markers[j]);
    const auto aligned =
        kind == rocrange::Reference::all ? designs.blind(marker) : designs.of(marker);
    std::optional<rocrange::Alignment> own;
    const rocrange::Alignment* shared = aligned->on(kind);
    const rocrange::Scale scale(
        shared != nullptr ? *shared : own.emplace(aligned->design, kind, aligned->on_all.get()),
        marker, true);
    const rocrange::Column values = as_column(new_markers[j]);
    std::vector<double> scores(others.n_rows(), rocrange::kNaN);
    for (std::uint32_t i = 0; i < others.size(); ++i) {
      scores[others[i].row] = scale.score_of(values[others[i].row], others, i, lower[j] != 0);
    }
    all[j] = pack(scores, [](double score) { return score; });
  }
  return all;
}

// A threshold on the scale, in the marker's units in each of the first `n_strata` strata.
// [[Rcpp::export(rng = false)]]
SEXP cpp_threshold_by_stratum(SEXP marker, const Rcpp::List& samples, const std::string& reference,
                              bool lower, double threshold, int n_strata) {
  const auto aligned = rocrange::Designs(as_cohort(samples)).of(as_column(marker));
  const rocrange::Scale scale(*aligned->on(as_reference(reference)), as_column(marker), true);
  std::vector<double> values(n_strata);
  for (int stratum = 0; stratum < n_strata; ++stratum)
    values[stratum] = scale.value_of(threshold, stratum, lower);
  return pack(values, [](double value) { return value; });
}

// The fold of each row, from 1; NA for a row that is left out.
// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_deal_folds(const Rcpp::List& samples, int n_folds,
                                   const Rcpp::IntegerVector& seed) {
  const rocrange::Cohort cohort = as_cohort(samples);
  const rocrange::Folds folds = rocrange::deal_folds(cohort, n_folds, {as_seed(seed), 0});
  Rcpp::IntegerVector of_row(static_cast<R_xlen_t>(cohort.n_rows()), NA_INTEGER);
  for (std::size_t i = 0; i < folds.size(); ++i) of_row[cohort[i].row] = folds[i] + 1;
  return of_row;
}

// The independent units of the smaller class that have a value of the marker.
// [[Rcpp::export(rng = false)]]
int cpp_most_folds(SEXP marker, const Rcpp::List& samples) {
  const rocrange::Cohort cohort = as_cohort(samples).classified().complete_in(as_column(marker));
  return static_cast<int>(rocrange::FoldDealer(cohort, all_samples(cohort), false).most_folds());
}
