// Bindings of the classical analysis. `data` comes from roc_data().
#include <Rcpp.h>

#include <array>
#include <cstddef>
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

rocrange::Estimator estimator_of(const Rcpp::List& data) {
  return {rocrange::Designs(as_samples(data)), as_markers(data).front()};
}

// `criteria` comes from roc_criteria().
std::vector<Criterion> as_criteria(const Rcpp::List& criteria, const Marker& marker) {
  using Kind = Criterion::Kind;
  const std::vector<Kind> kinds =
      as_enums<Kind>(criteria["kind"], {{"youden", Kind::youden},
                                        {"costs", Kind::cost},
                                        {"sensitivity", Kind::sensitivity},
                                        {"specificity", Kind::specificity},
                                        {"threshold", Kind::threshold},
                                        {"rule out", Kind::rule_out},
                                        {"rule in", Kind::rule_in}});
  const Rcpp::NumericVector values = criteria["values"];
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
  const rocrange::Estimator estimator = estimator_of(data);
  const rocrange::Linearised found = estimator.average_precision();
  return pack_estimates({area_interval(found.value, {estimator.design().variance(found)},
                                       rocrange::AucInterval::logit, confidence)});
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_roc_curve(const Rcpp::List& data) {
  using rocrange::Point;
  const Marker marker = as_markers(data).front();
  const rocrange::Curve curve = estimator_of(data).curve();
  const auto threshold = [&](const Point& point) {
    return marker.to_score(curve.threshold(&point - curve.points.data()));
  };
  return Rcpp::List::create(Named("threshold") = pack(curve.points, threshold),
                            Named("tp") = pack(curve.points, [](const Point& p) { return p.tp; }),
                            Named("fp") = pack(curve.points, [](const Point& p) { return p.fp; }));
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
Rcpp::List cpp_roc_cutoffs(const Rcpp::List& data, const Rcpp::List& criteria) {
  struct Row {
    int criterion;
    rocrange::Cutoff cutoff;
  };
  const Marker marker = as_markers(data).front();
  const rocrange::Curve curve = estimator_of(data).curve();
  std::vector<Row> rows;
  int number = 0;
  for (const Criterion& criterion : as_criteria(criteria, marker)) {
    ++number;
    for (const std::size_t point : rocrange::choose_points(curve, criterion)) {
      rows.push_back({number, rocrange::cutoff_at(curve, point, criterion)});
    }
  }
  Rcpp::List packed = pack_confusion(rows, [](const Row& r) { return r.cutoff.counts; });
  packed["criterion"] = pack(rows, [](const Row& r) { return r.criterion; });
  packed["threshold"] =
      pack(rows, [&](const Row& r) { return marker.to_score(r.cutoff.threshold); });
  return packed;
}

// `cutoffs` comes from cpp_roc_cutoffs() with these `criteria`.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_roc_measures(const Rcpp::List& data, const Rcpp::List& cutoffs,
                            const Rcpp::List& criteria, double confidence) {
  const Rcpp::NumericVector tp = cutoffs["tp"];
  const Rcpp::NumericVector fp = cutoffs["fp"];
  const Rcpp::NumericVector tn = cutoffs["tn"];
  const Rcpp::NumericVector fn = cutoffs["fn"];
  const Rcpp::NumericVector thresholds = cutoffs["threshold"];
  const Marker marker = as_markers(data).front();
  const rocrange::Estimator estimator = estimator_of(data);
  const rocrange::Curve curve = estimator.curve();
  const std::vector<Criterion> all = as_criteria(criteria, marker);
  const Rcpp::IntegerVector numbers = cutoffs["criterion"];
  std::vector<rocrange::Measures> rows(tp.size());
  for (R_xlen_t i = 0; i < tp.size(); ++i) {
    const rocrange::Cutoff cutoff{marker.to_score(thresholds[i]), {tp[i], fp[i], tn[i], fn[i]}};
    rows[i] = measure_cutoff(estimator, curve, cutoff, all.at(numbers[i] - 1), confidence);
    Rcpp::checkUserInterrupt();
  }
  return pack_measures(rows, [](const rocrange::Measures& row) { return row; });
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
