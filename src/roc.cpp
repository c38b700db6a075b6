// Bindings of the classical analysis. `data` comes from roc_data().
#include <Rcpp.h>

#include <array>
#include <cmath>
#include <cstddef>
#include <deque>
#include <string>
#include <vector>

#include "convert.h"
#include "convert_roc.h"
#include "core/roc/bootstrap.h"
#include "core/roc/compare.h"
#include "core/roc/direct_area.h"
#include "core/roc/missing_outcomes.h"
#include "parallel.h"

namespace {

using Rcpp::Named;
using rocrange::Criterion;
using rocrange::Marker;

// visit(j, marker, estimator) for each of the data's markers.
template <class Visit>
void for_each_estimator(const Rcpp::List& data, Visit visit) {
  const rocrange::Designs designs(as_samples(data));
  const std::vector<Marker> markers = as_markers(data);
  for (std::size_t j = 0; j < markers.size(); ++j) {
    visit(j, markers[j], rocrange::Estimator(designs, markers[j]));
    Rcpp::checkUserInterrupt();
  }
}

// Cut-offs, and their measures unless `confidence` is NaN.
class CutoffTable {
 public:
  explicit CutoffTable(double confidence) : confidence_(confidence) {}

  void add(std::size_t j, const Marker& marker, const rocrange::Estimator& estimator,
           const rocrange::Curve& curve, const rocrange::Cutoff& cutoff,
           const Criterion& criterion) {
    rows_.push_back({j + 1, marker.to_score(cutoff.threshold), cutoff.counts});
    if (std::isnan(confidence_)) return;
    measures_.push_back(measure_cutoff(estimator, curve, cutoff, criterion, confidence_));
    if (measures_.size() % 64 == 0) Rcpp::checkUserInterrupt();
  }

  Rcpp::List packed() const {
    Rcpp::List table = pack_confusion(rows_, [](const Row& row) { return row.counts; });
    table["marker"] = pack(rows_, [](const Row& row) { return row.marker; });
    table["threshold"] = pack(rows_, [](const Row& row) { return row.threshold; });
    if (!std::isnan(confidence_))
      table["measures"] =
          pack_measures(measures_, [](const rocrange::Measures& row) { return row; });
    return table;
  }

 private:
  struct Row {
    std::size_t marker;  // from 1
    double threshold;
    rocrange::Confusion counts;
  };

  double confidence_;
  std::deque<Row> rows_;
  std::deque<rocrange::Measures> measures_;
};

// `criteria` comes from criteria_for(). Given thresholds are the j-th marker's.
std::vector<Criterion> as_criteria(const Rcpp::List& criteria, const Marker& marker,
                                   std::size_t j = 0) {
  using Kind = Criterion::Kind;
  const std::vector<Kind> kinds =
      as_enums<Kind>(criteria["kind"], {{"youden", Kind::youden},
                                        {"costs", Kind::cost},
                                        {"sensitivity", Kind::sensitivity},
                                        {"specificity", Kind::specificity},
                                        {"threshold", Kind::threshold},
                                        {"rule out", Kind::rule_out},
                                        {"rule in", Kind::rule_in}});
  SEXP given = criteria["values"];
  const Rcpp::NumericVector values =
      TYPEOF(given) == VECSXP ? VECTOR_ELT(given, static_cast<R_xlen_t>(j)) : given;
  std::vector<Criterion> all;
  for (R_xlen_t i = 0; i < values.size(); ++i) {
    const Kind kind = kinds[i];
    Criterion& criterion =
        all.emplace_back(Criterion{kind, values[i], Rcpp::as<double>(criteria["prevalence"])});
    if (kind == Criterion::Kind::threshold) criterion.value = marker.to_score(values[i]);
    if (kind < Criterion::Kind::rule_out) continue;
    criterion.value = values[0];
    criterion.specificity = values[1];
  }
  return all;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_roc_summary(const Rcpp::List& data, const Rcpp::List& scope,
                           const std::string& interval, double confidence,
                           const Rcpp::List& runner) {
  struct Row : rocrange::AreaSummary {
    std::array<double, 2> n{};
  };
  const std::vector<Marker> markers = as_markers(data);
  const rocrange::Study study(as_samples(data));
  const rocrange::AreaScope within = as_scope(scope);
  const rocrange::AucInterval kind = as_interval(interval);
  std::vector<Row> all(markers.size());
  RExecutor executor(runner);
  executor.start_stage("curves", 1);
  executor.for_each(all.size(), 1, [&](std::size_t j, std::size_t /*worker*/) {
    all[j] = {study.summarise(markers[j], within, kind, confidence),
              class_sizes(study.whole().cohort(), markers[j].values)};
  });
  return Rcpp::List::create(
      Named("area") = pack_estimates(all, [](const Row& row) { return row.area; }),
      Named("p.value") = pack(all, [](const Row& row) { return row.p_value; }),
      Named("n_pos") = pack(all, [](const Row& row) { return row.n[1]; }),
      Named("n_neg") = pack(all, [](const Row& row) { return row.n[0]; }),
      Named("heterogeneity") = pack_heterogeneity(all),
      Named("constant") = pack(all, [](const Row& row) { return row.constant; }));
}

// The positives of `samples` are those without an outcome.
// [[Rcpp::export(rng = false)]]
SEXP cpp_missing_outcomes(SEXP markers, const Rcpp::List& samples) {
  const rocrange::Study study(as_cohort(samples));
  return pack(as_columns(markers), [&](const rocrange::Column& marker) {
    Rcpp::checkUserInterrupt();
    return missing_outcomes_p(study, marker);
  });
}

// [[Rcpp::export(rng = false)]]
double cpp_extra_step(const Rcpp::List& samples, const Rcpp::List& scope) {
  const rocrange::Study study(as_cohort(samples));
  const std::vector<double> no_gaps(study.whole().cohort().n_rows());
  return study.extra_step(rocrange::Column(no_gaps.data()), as_scope(scope));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_roc_precision(const Rcpp::List& data, double confidence) {
  const rocrange::Estimator estimator(rocrange::Designs(as_samples(data)),
                                      as_markers(data).front());
  const rocrange::Linearised found = estimator.average_precision();
  return pack_estimates({area_interval(found.value, {estimator.design().variance(found)},
                                       rocrange::AucInterval::logit, confidence)});
}

// Every point of each marker's curve.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_roc_curve(const Rcpp::List& data, double confidence = NA_REAL) {
  CutoffTable table(confidence);
  const Criterion given{Criterion::Kind::threshold, 0, NA_REAL};
  for_each_estimator(data, [&](std::size_t j, const Marker& marker, const auto& estimator) {
    const rocrange::Curve curve = estimator.curve();
    for (std::size_t point = 0; point < curve.points.size(); ++point)
      table.add(j, marker, estimator, curve, rocrange::cutoff_at(curve, point, {}), given);
  });
  return table.packed();
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_roc_areas(const Rcpp::List& data, const Rcpp::List& scope,
                         const Rcpp::List& runner) {
  using rocrange::MarkerArea;
  const std::vector<Marker> markers = as_markers(data);
  const rocrange::AreaScope within = as_scope(scope);
  const rocrange::SampleColumns columns = as_sample_columns(data["samples"]);
  RExecutor executor(runner);
  std::vector<MarkerArea> areas(markers.size());
  if (columns.are_plain()) {
    areas = rocrange::direct_areas(markers, columns, within, executor);
  } else {
    const rocrange::Study study(as_samples(data));
    executor.for_each(areas.size(), 1, [&](std::size_t j, std::size_t /*worker*/) {
      const auto n = class_sizes(study.whole().cohort(), markers[j].values);
      areas[j] = {study.area(markers[j], within), n[1], n[0]};
    });
  }
  return Rcpp::List::create(
      Named("area") = pack(areas, [](const MarkerArea& a) { return a.area; }),
      Named("n_pos") = pack(areas, [](const MarkerArea& a) { return a.n_pos; }),
      Named("n_neg") = pack(areas, [](const MarkerArea& a) { return a.n_neg; }));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_roc_cutoffs(const Rcpp::List& data, const Rcpp::List& criteria,
                           double confidence = NA_REAL) {
  CutoffTable table(confidence);
  std::vector<int> numbers;
  for_each_estimator(data, [&](std::size_t j, const Marker& marker, const auto& estimator) {
    const rocrange::Curve curve = estimator.curve();
    int number = 0;
    for (const Criterion& criterion : as_criteria(criteria, marker, j)) {
      ++number;
      for (const std::size_t point : rocrange::choose_points(curve, criterion)) {
        table.add(j, marker, estimator, curve, rocrange::cutoff_at(curve, point, criterion),
                  criterion);
        numbers.push_back(number);
      }
    }
  });
  Rcpp::List packed = table.packed();
  packed["criterion"] = numbers;
  return packed;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_roc_boot(const Rcpp::List& data, const Rcpp::List& scope, const Rcpp::List& criteria,
                        const std::vector<double>& band_fpr, double confidence,
                        const Rcpp::List& plan, const Rcpp::List& runner) {
  const Marker marker = as_markers(data).front();
  RExecutor executor(runner);
  const rocrange::BootAnswers answers =
      rocrange::bootstrap(marker, as_samples(data),
                          {as_scope(scope), as_criteria(criteria, marker), band_fpr, confidence},
                          as_plan(plan), executor);
  return Rcpp::List::create(
      Named("estimates") = pack_estimates(answers.estimates),
      Named("corrected") = pack(answers.corrected, [](double c) { return c; }),
      Named("areas") = pack(answers.areas, [](double a) { return a; }));
}

// Compares marker `first[i]` of `data` with marker `second[i]` of `other`, counted from 1.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_roc_compare(const Rcpp::List& data, const Rcpp::List& other,
                           const std::vector<int>& first, const std::vector<int>& second,
                           bool paired, const std::string& alternative, double confidence,
                           const Rcpp::List& scope, const Rcpp::List& plan,
                           const Rcpp::List& runner) {
  const std::vector<Marker> markers = as_markers(data);
  const std::vector<Marker> others = as_markers(other);
  const rocrange::Cohort samples = as_samples(data);
  const rocrange::Cohort other_samples = as_samples(other);
  RExecutor executor(runner);
  executor.start_stage("comparisons", static_cast<double>(first.size() * (paired ? 1 : 2)));
  const rocrange::Comparison compare(as_scope(scope), as_plan(plan), confidence, executor);
  std::vector<rocrange::Compared> all;
  for (std::size_t i = 0; i < first.size(); ++i) {
    const Marker& a = markers.at(first[i] - 1);
    const Marker& b = others.at(second[i] - 1);
    all.push_back(paired ? compare.paired(a, b, samples)
                         : compare.unpaired(a, samples, b, other_samples));
    Rcpp::checkUserInterrupt();
  }
  return pack_comparisons(all, alternative, confidence);
}
