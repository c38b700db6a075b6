// Bindings of the classical analysis. `data` comes from roc_data().
#include <Rcpp.h>

#include <cstddef>
#include <vector>

#include "convert.h"
#include "convert_roc.h"
#include "core/roc/bootstrap.h"
#include "core/roc/compare.h"
#include "core/roc/direct_area.h"
#include "parallel.h"

namespace {

using Rcpp::Named;
using rocrange::Criterion;
using rocrange::Marker;

rocrange::Design design_of(const Marker& marker, const rocrange::Cohort& samples) {
  return rocrange::Design(samples.complete_in(marker.values));
}

rocrange::Curve as_curve(const Marker& marker, const rocrange::Cohort& samples) {
  if (!samples.has_design()) return weighted_curve(rocrange::Scores(marker, samples), samples);
  const rocrange::AlignedDesign aligned(design_of(marker, samples));
  return rocrange::AdjustedMarker(aligned, marker.values)
      .curve(marker.lower, rocrange::every_sample);
}

rocrange::MarkerArea weighted_area(const Marker& marker, const rocrange::Cohort& samples,
                                   const rocrange::AreaScope& region) {
  const rocrange::Curve curve = as_curve(marker, samples);
  return {area_under(curve, region), curve.n_pos(), curve.n_neg()};
}

rocrange::MarkerArea adjusted_area(const rocrange::AlignedDesign& aligned, const Marker& marker,
                                   const rocrange::AreaScope& region) {
  rocrange::MarkerArea found{
      rocrange::AdjustedMarker(aligned, marker.values).area(marker.lower, region)};
  for (const rocrange::Sample& sample : aligned.design.cohort().classified())
    ++(sample.positive ? found.n_pos : found.n_neg);
  return found;
}

// `criteria` comes from roc_criteria(), whose kinds are numbered as Criterion's.
std::vector<Criterion> as_criteria(const Rcpp::List& criteria, const Marker& marker) {
  const Rcpp::IntegerVector kinds = criteria["kind"];
  const Rcpp::NumericVector values = criteria["values"];
  std::vector<Criterion> all;
  for (R_xlen_t i = 0; i < values.size(); ++i) {
    const auto kind = static_cast<Criterion::Kind>(kinds[i]);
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
Rcpp::List cpp_roc_summary(const Rcpp::List& data, bool wald, double confidence,
                           const Rcpp::List& runner) {
  using rocrange::AucSummary;
  const std::vector<Marker> markers = as_markers(data);
  const rocrange::Cohort samples = as_samples(data);
  const auto interval = wald ? rocrange::AucInterval::wald : rocrange::AucInterval::logit;
  const auto designs = designs_of(samples);
  std::vector<AucSummary> all(markers.size());
  RExecutor executor(runner);
  executor.start_stage("curves", 1);
  executor.for_each(all.size(), 1, [&](std::size_t j, std::size_t /*worker*/) {
    all[j] = designs ? summarise_adjusted(*designs->of(markers[j].values), markers[j], interval,
                                          confidence)
                     : summarise_auc(markers[j], samples, interval, confidence);
  });
  return Rcpp::List::create(
      Named("auc") = pack_estimates(all, [](const AucSummary& s) { return s.auc; }),
      Named("p.value") = pack(all, [](const AucSummary& s) { return s.p_value; }),
      Named("n_pos") = pack(all, [](const AucSummary& s) { return s.spread.n_pos; }),
      Named("n_neg") = pack(all, [](const AucSummary& s) { return s.spread.n_neg; }),
      Named("constant") = pack(all, [](const AucSummary& s) { return s.constant; }));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_roc_curve(const Rcpp::List& data) {
  using rocrange::Point;
  const Marker marker = as_markers(data).front();
  const rocrange::Curve curve = as_curve(marker, as_samples(data));
  const auto threshold = [&](const Point& point) {
    return marker.to_score(curve.threshold(&point - curve.points.data()));
  };
  return Rcpp::List::create(Named("threshold") = pack(curve.points, threshold),
                            Named("tp") = pack(curve.points, [](const Point& p) { return p.tp; }),
                            Named("fp") = pack(curve.points, [](const Point& p) { return p.fp; }));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_roc_areas(const Rcpp::List& data, const Rcpp::List& region,
                         const Rcpp::List& runner) {
  using rocrange::MarkerArea;
  const std::vector<Marker> markers = as_markers(data);
  const rocrange::AreaScope within = as_region(region);
  const rocrange::SampleColumns columns = as_sample_columns(data["samples"]);
  RExecutor executor(runner);
  std::vector<MarkerArea> areas(markers.size());
  if (columns.are_plain()) {
    areas = rocrange::direct_areas(markers, columns, within, executor);
  } else {
    const rocrange::Cohort samples = as_samples(data);
    const auto designs = designs_of(samples);
    executor.for_each(areas.size(), 1, [&](std::size_t j, std::size_t /*worker*/) {
      areas[j] = designs ? adjusted_area(*designs->of(markers[j].values), markers[j], within)
                         : weighted_area(markers[j], samples, within);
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
  const rocrange::Curve curve = as_curve(marker, as_samples(data));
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

// `cutoffs` comes from cpp_roc_cutoffs().
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_roc_measures(const Rcpp::List& data, const Rcpp::List& cutoffs, double prevalence,
                            double confidence) {
  const Rcpp::NumericVector tp = cutoffs["tp"];
  const Rcpp::NumericVector fp = cutoffs["fp"];
  const Rcpp::NumericVector tn = cutoffs["tn"];
  const Rcpp::NumericVector fn = cutoffs["fn"];
  const Rcpp::NumericVector thresholds = cutoffs["threshold"];
  const Marker marker = as_markers(data).front();
  const rocrange::Cohort samples = as_samples(data);
  const rocrange::CutoffShares shares(marker, samples, confidence);
  std::vector<rocrange::Measures> rows(tp.size());
  for (R_xlen_t i = 0; i < tp.size(); ++i) {
    rows[i] =
        measure_rates(shares.at({marker.to_score(thresholds[i]), {tp[i], fp[i], tn[i], fn[i]}}),
                      prevalence, rocrange::critical_value(confidence));
    Rcpp::checkUserInterrupt();
  }
  return pack_measures(rows, [](const rocrange::Measures& row) { return row; });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_roc_boot(const Rcpp::List& data, const Rcpp::List& region,
                        const Rcpp::List& criteria, const std::vector<double>& band_fpr,
                        double confidence, const Rcpp::List& plan, const Rcpp::List& runner) {
  const Marker marker = as_markers(data).front();
  RExecutor executor(runner);
  const rocrange::BootAnswers answers =
      rocrange::bootstrap(marker, as_samples(data),
                          {as_region(region), as_criteria(criteria, marker), band_fpr, confidence},
                          as_plan(plan), executor);
  return Rcpp::List::create(
      Named("estimates") = pack_estimates(answers.estimates),
      Named("corrected") = pack(answers.corrected, [](double c) { return c; }),
      Named("areas") = pack(answers.areas, [](double a) { return a; }));
}

// Compares marker `first[i]` of `data` with marker `second[i]` of `other`, counted from 1.
// `alternative` is numbered as rocrange::Alternative.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_roc_compare(const Rcpp::List& data, const Rcpp::List& other,
                           const std::vector<int>& first, const std::vector<int>& second,
                           bool paired, int alternative, double confidence,
                           const Rcpp::List& region, const Rcpp::List& plan,
                           const Rcpp::List& runner) {
  using rocrange::Difference;
  const std::vector<Marker> markers = as_markers(data);
  const std::vector<Marker> others = as_markers(other);
  const rocrange::Cohort samples = as_samples(data);
  const rocrange::Cohort other_samples = as_samples(other);
  RExecutor executor(runner);
  executor.start_stage("comparisons", static_cast<double>(first.size() * (paired ? 1 : 2)));
  const rocrange::Comparison compare(as_region(region), as_plan(plan), executor);
  std::vector<Difference> all;
  std::vector<rocrange::WaldTest> tests;
  for (std::size_t i = 0; i < first.size(); ++i) {
    const Marker& a = markers.at(first[i] - 1);
    const Marker& b = others.at(second[i] - 1);
    all.push_back(paired ? compare.paired(a, b, samples)
                         : compare.unpaired(a, samples, b, other_samples));
    tests.push_back(
        test_difference(all.back(), static_cast<rocrange::Alternative>(alternative), confidence));
    Rcpp::checkUserInterrupt();
  }
  return Rcpp::List::create(
      Named("first") = pack(all, [](const Difference& d) { return d.first; }),
      Named("second") = pack(all, [](const Difference& d) { return d.second; }),
      Named("test") = pack_wald_tests(tests, [](const rocrange::WaldTest& test) { return test; }),
      Named("n_pos") = pack(all, [](const Difference& d) { return d.spread.n_pos; }),
      Named("n_neg") = pack(all, [](const Difference& d) { return d.spread.n_neg; }));
}
