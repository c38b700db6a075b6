// Bootstrap intervals for a marker's area, its cut-offs and its curve.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "../intervals.h"
#include "../resampling/bootstrap.h"
#include "adjusted.h"
#include "area.h"
#include "cutoff.h"

namespace rocrange {

// What is to be read off each replicate's curve.
struct BootQuestions {
  Region region;
  std::vector<Criterion> criteria;
  std::vector<double> band_fpr;  // rising
  double confidence = 0.95;
};

// Calls visit(tpr) at each rate: the curve's highest point there, interpolated inside ties.
template <class Visit>
void read_curve(const Curve& curve, const std::vector<double>& rising_fpr, Visit visit) {
  std::size_t i = 0;
  for (const double fpr : rising_fpr) {
    const double fp = fpr * curve.n_neg();
    while (i + 1 < curve.points.size() && curve.points[i + 1].fp <= fp * (1 + 1e-14)) ++i;
    const Point& from = curve.points[i];
    double tp = from.tp;
    if (i + 1 < curve.points.size() && fp > from.fp) {
      const Point& to = curve.points[i + 1];
      tp += (to.tp - from.tp) * (fp - from.fp) / (to.fp - from.fp);
    }
    visit(tp / curve.n_pos());
  }
}

// Calls visit(value) for the area; each criterion's threshold and measures; and the band's rates.
// pick(n) chooses among n equally good cut-offs.
template <class Pick, class Visit>
void answer(const BootQuestions& questions, const Marker& marker, const Curve& curve, double area,
            Pick pick, Visit visit) {
  visit(area);
  for (const Criterion& criterion : questions.criteria) {
    const std::vector<std::size_t> best = choose_points(curve, criterion);
    const Cutoff cutoff = cutoff_at(curve, best[pick(best.size())], criterion);
    visit(marker.to_score(cutoff.threshold));
    for (const Estimate& rate : measure(cutoff.counts, criterion.prevalence, kNaN))
      visit(rate.value);
  }
  read_curve(curve, questions.band_fpr, visit);
}

// Each figure on the data, with its percentile interval.
struct BootAnswers {
  std::vector<Estimate> estimates;  // in the order of answer()
  std::vector<double> areas;        // of each replicate; NaN if it lacks a class
};

inline BootAnswers bootstrap(const Marker& marker, const Cohort& cohort,
                             const BootQuestions& questions, const BootPlan& plan,
                             Executor& executor) {
  const Cohort samples = cohort.complete_in(marker.values);
  const Scores scores(marker, samples);
  // Under a design, everything that it estimates is estimated again in each replicate.
  const auto answer_under = [&](const std::vector<double>& weights, Curve& curve, auto pick,
                                auto visit) {
    double area = kNaN;
    if (samples.has_design()) {
      const AlignedDesign aligned(Design(samples, weights));
      const AdjustedMarker adjusted(aligned, marker.values);
      curve = adjusted.curve(marker.lower, every_sample);
      area = adjusted.area(marker.lower, questions.region);
    } else {
      area = area_under(replicate_curve(scores, weights, curve), questions.region);
    }
    if (curve.has_both_classes()) answer(questions, marker, curve, area, pick, visit);
  };
  BootAnswers answers;
  Curve own;
  answer_under(
      samples.weights(), own, [](std::size_t n) { return (n - 1) / 2; },
      [&](double value) { answers.estimates.push_back({value}); });

  std::vector<std::vector<double>> replicates(answers.estimates.size(),
                                              std::vector<double>(plan.n_boot, kNaN));
  executor.start_stage("bootstrap", 1);
  for_each_replicate<Curve>(samples, plan, executor, [&](const Replicate& replicate, Curve& curve) {
    auto statistic = replicates.begin();
    answer_under(
        replicate.weights, curve,
        [&](std::size_t n) { return replicate.random.below(static_cast<std::uint32_t>(n)); },
        [&](double value) { (*statistic++)[replicate.index] = value; });
  });

  answers.areas = replicates.at(0);
  executor.for_each(replicates.size(), 0, [&](std::size_t i, std::size_t /*worker*/) {
    Estimate& estimate = answers.estimates[i];
    estimate = percentile_estimate(estimate.value, std::move(replicates[i]), questions.confidence);
  });
  return answers;
}

}  // namespace rocrange
