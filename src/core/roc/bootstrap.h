// Bootstrap intervals for a marker's area, its cut-offs and its curve.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "../numerics/intervals.h"
#include "../resampling/bootstrap.h"
#include "cutoff_intervals.h"
#include "summary.h"

namespace rocrange {

// What is to be read off each replicate's curve.
struct BootQuestions {
  AreaScope scope;
  std::vector<Criterion> criteria;
  std::vector<double> band_fpr;  // rising
  double confidence = 0.95;
};

// Calls visit(value) for the area; each criterion's threshold and measures; and the band's rates.
// pick(n) chooses among n equally good cut-offs, and chosen(cutoff) is told which.
template <class Pick, class Visit, class Chosen>
void answer(const BootQuestions& questions, const Marker& marker, const Curve& curve, double area,
            Pick pick, Visit visit, Chosen chosen) {
  visit(area);
  for (const Criterion& criterion : questions.criteria) {
    const std::vector<std::size_t> best = choose_points(curve, criterion);
    const Cutoff cutoff = cutoff_at(curve, best[pick(best.size())], criterion);
    chosen(cutoff);
    visit(marker.to_score(cutoff.threshold));
    for (const Estimate& rate : measure(cutoff.counts, criterion.prevalence, kNaN))
      visit(rate.value);
  }
  read_curve(curve, questions.band_fpr, visit);
}

// How much better a cut-off does on the samples that chose it than on those of another curve.
struct Optimism {
  double sensitivity = kNaN;
  double specificity = kNaN;

  static Optimism of(const Cutoff& chosen, const Curve& other) {
    const Confusion& c = chosen.counts;
    const Point& at = other.points[other.point_at(chosen.threshold)];
    return {c.tp / (c.tp + c.fn) - at.tp / other.n_pos(),
            at.fp / other.n_neg() - c.fp / (c.fp + c.tn)};
  }
};

// A cut-off's measures without the mean optimism of the replicates (Harrell et al. 1996).
inline Measures without_optimism(const Confusion& c, const std::vector<Optimism>& replicates,
                                 const Criterion& criterion) {
  Moments in_sensitivity;
  Moments in_specificity;
  for (const Optimism& optimism : replicates) {
    if (std::isnan(optimism.sensitivity) || criterion.kind == Criterion::Kind::threshold) continue;
    in_sensitivity.add(optimism.sensitivity);
    in_specificity.add(optimism.specificity);
  }
  const auto lost = [](const Moments& optimism, double hits, double misses) {
    return optimism.count() > 0 ? std::clamp(optimism.mean() * (hits + misses), -misses, hits) : 0;
  };
  const double of_pos = lost(in_sensitivity, c.tp, c.fn);
  const double of_neg = lost(in_specificity, c.tn, c.fp);
  return measure({c.tp - of_pos, c.fp + of_neg, c.tn - of_neg, c.fn + of_pos}, criterion.prevalence,
                 kNaN);
}

// Each figure on the data, with its interval: by percentiles, except for a cut-off's measures.
struct BootAnswers {
  std::vector<Estimate> estimates;  // in the order of answer()
  std::vector<double> corrected;    // for optimism; NaN except for a cut-off's measures
  std::vector<double> areas;        // of each replicate; NaN if it lacks a class

  // A cut-off's measures have the intervals of measure_cutoff().
  void correct(std::size_t criterion, const Measures& measures, const Measures& apparent) {
    for (std::size_t m = 0; m < measures.size(); ++m) {
      const std::size_t place = 2 + criterion * (measures.size() + 1) + m;
      estimates[place].low = apparent[m].low;
      estimates[place].high = apparent[m].high;
      corrected[place] = measures[m].value;
    }
  }
};

// No replicate has a case below the lowest or a control above the highest, though a new study
// could.
inline void widen_band(const Estimator& estimator, const Curve& curve,
                       const BootQuestions& questions, Estimate* band) {
  const auto n = estimator.variance(estimator.area()).n;
  const double z = critical_value(questions.confidence);
  for (const double fpr : questions.band_fpr) {
    Estimate& rate = *band++;
    if (fpr == 1 || std::isinf(n[0])) continue;
    const Estimate safer =
        sensitivity_at(curve, wilson_interval(rate.value * n[1], n[1], z), 1 - fpr, n[0], z);
    rate = widened(rate, safer);
  }
}

inline BootAnswers bootstrap(const Marker& marker, const Cohort& cohort,
                             const BootQuestions& questions, const BootPlan& plan,
                             Executor& executor) {
  const Study study(cohort.complete_in(marker.values));
  const Designs& designs = study.whole();
  const Cohort& samples = designs.cohort();
  const Replicator area_of(designs, marker, questions.scope);
  const auto answer_under = [&](const Weights& weights, Curve& curve, auto pick, auto visit,
                                auto chosen) {
    const double area = area_of(weights, curve);
    if (curve.has_both_classes()) answer(questions, marker, curve, area, pick, visit, chosen);
  };
  BootAnswers answers;
  Curve own;
  std::vector<Cutoff> cutoffs;
  answer_under(
      samples.weights(), own, [](std::size_t n) { return (n - 1) / 2; },
      [&](double value) { answers.estimates.push_back({value}); },
      [&](const Cutoff& cutoff) { cutoffs.push_back(cutoff); });

  std::vector<std::vector<double>> replicates(answers.estimates.size(),
                                              std::vector<double>(plan.n_boot, kNaN));
  std::vector<std::vector<Optimism>> optimisms(cutoffs.size(), std::vector<Optimism>(plan.n_boot));
  executor.start_stage("bootstrap", 1);
  for_each_replicate<Curve>(samples, plan, executor, [&](const Replicate& replicate, Curve& curve) {
    auto statistic = replicates.begin();
    auto optimism = optimisms.begin();
    answer_under(
        replicate.weights, curve,
        [&](std::size_t n) { return replicate.random.below(static_cast<std::uint32_t>(n)); },
        [&](double value) { (*statistic++)[replicate.index] = value; },
        [&](const Cutoff& cutoff) { (*optimism++)[replicate.index] = Optimism::of(cutoff, own); });
  });

  answers.areas = replicates.at(0);
  executor.for_each(replicates.size(), 0, [&](std::size_t i, std::size_t /*worker*/) {
    Estimate& estimate = answers.estimates[i];
    estimate = percentile_interval(estimate.value, std::move(replicates[i]), questions.confidence);
  });
  // A replicate has fewer distinct controls in each stratum, which would add to the steps' bias.
  const Estimator estimator(designs, marker);
  const double confidence = questions.confidence;
  Estimate& area = answers.estimates[0];
  if (study.extra_step(marker.values, questions.scope) > 0) {
    area = study.summarise(marker, questions.scope, AucInterval::logit, confidence).area;
  } else if (!own.is_constant()) {
    area = for_small_classes(area, estimator.variance(estimator.area(questions.scope)), confidence,
                             questions.scope);
  } else {
    area.low = area.high = kNaN;
  }
  answers.corrected.assign(answers.estimates.size(), kNaN);
  for (std::size_t k = 0; k < cutoffs.size(); ++k) {
    const Criterion& criterion = questions.criteria[k];
    answers.correct(k, without_optimism(cutoffs[k].counts, optimisms[k], criterion),
                    measure_cutoff(estimator, own, cutoffs[k], criterion, confidence));
  }
  widen_band(estimator, own, questions,
             answers.estimates.data() + answers.estimates.size() - questions.band_fpr.size());
  return answers;
}

}  // namespace rocrange
