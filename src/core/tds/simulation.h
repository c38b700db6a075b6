// Simulated studies: a draw of a design, each method's answers, and their errors.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "nonparametric.h"
#include "population.h"
#include "robust.h"

namespace rocrange::tds {

// How many subjects to verify, and from which regions of the marker.
struct Allocation {
  std::vector<double> cutpoints;
  std::vector<Index> sizes;  // of the random component, then of each stratum
};

// One simulated sample, and how many people it took to fill it.
struct Recruited {
  DependentSample sample;
  double n_screened = 0;
};

// A real cohort or pilot as the population, from which people are drawn with replacement.
struct Pilot {
  std::vector<Person> people;
  std::vector<double> cumulative;  // weights
  double sign = 1;                 // -1 if lower values point to the positive class

  Person draw(Draws& draws) const {
    const double at = draws.uniform() * cumulative.back();
    return people[std::lower_bound(cumulative.begin(), cumulative.end() - 1, at) -
                  cumulative.begin()];
  }
};

// Screens people until every stratum is full. The parent cohort is all of those, or more if it
// takes more to make `least_cohort`. A `pilot` that has people replaces the population.
inline Recruited draw_study(const Population& population, const Allocation& design,
                            double least_cohort, Draws& draws, const Pilot& pilot = {}) {
  const Index n = std::accumulate(design.sizes.begin(), design.sizes.end(), Index{0});
  Recruited study{
      {{}, Matrix(1, n), design.cutpoints, std::vector<double>(design.cutpoints.size() + 1)}};
  DependentSample& sample = study.sample;
  sample.subjects.reserve(n);
  std::vector<Index> wanted = design.sizes;
  const bool is_reversed = pilot.sign < 0;
  if (is_reversed) {
    std::reverse(wanted.begin() + 1, wanted.end());
    std::transform(design.cutpoints.rbegin(), design.cutpoints.rend(), sample.cutpoints.begin(),
                   [](double cutpoint) { return -cutpoint; });
  }
  for (std::int64_t n_seen = 1; sample.size() < n || static_cast<double>(n_seen) <= least_cohort;
       ++n_seen) {
    const Person person = pilot.people.empty() ? population.draw(draws) : pilot.draw(draws);
    const int region = region_of(person.y, design.cutpoints);
    const Subject subject{pilot.sign * person.y, person.d,
                          is_reversed ? sample.n_regions() - 1 - region : region, wanted[0] > 0};
    sample.cohort_counts[subject.region] += 1;
    if (wanted[subject.component()] == 0) continue;
    --wanted[subject.component()];
    sample.covariates(0, sample.size()) = person.x;
    sample.subjects.push_back(subject);
    study.n_screened = static_cast<double>(n_seen);
  }
  if (population.covariate_sd == 0 || !pilot.people.empty()) sample.covariates.resize(0, n);
  return study;
}

// What a region holds of a population.
struct RegionShare {
  double people = 0;
  double cases = 0;   // as a share of all people too
  double spread = 0;  // the standard deviation there of a person's influence on the AUC
};

// From a large random sample. Verifying in proportion to `people` times `spread` gives the AUC its
// smallest error (Neyman 1934).
inline std::vector<RegionShare> describe_regions(const Population& population, const Pilot& pilot,
                                                 const std::vector<double>& cutpoints) {
  constexpr Index kPeople = 200000;
  Allocation design{cutpoints, std::vector<Index>(cutpoints.size() + 2)};
  design.sizes[0] = kPeople;
  Draws draws(0, 0);
  const DependentSample sample = draw_study(population, design, 0, draws, pilot).sample;
  const Verified verified(sample, Method::srs);
  const Linearised auc = Estimator(verified.aligned(), {Column(verified.markers().data())}).area();
  std::vector<RegionShare> regions(cutpoints.size() + 1);
  std::vector<Moments> influences(regions.size());
  for (Index i = 0; i < kPeople; ++i) {
    const Subject& subject = sample.subjects[i];
    const std::size_t k = pilot.sign < 0 ? cutpoints.size() - subject.region : subject.region;
    regions[k].people += 1.0 / kPeople;
    regions[k].cases += static_cast<double>(subject.d) / kPeople;
    influences[k].add(auc.influence[i] * kPeople);
  }
  for (std::size_t k = 0; k < regions.size(); ++k)
    regions[k].spread = std::sqrt(std::fmax(0, influences[k].variance()));
  return regions;
}

// Neyman's numbers for `n` in all, with no more than a region has in a cohort of `n_cohort`, and
// no fewer than its part of a random sample of `n_random`.
inline std::vector<double> best_allocation(const std::vector<RegionShare>& regions, double n,
                                           double n_random, double n_cohort) {
  std::vector<double> sizes(regions.size());
  double low = -60;
  double high = 60;
  for (int step = 0; step < 100; ++step) {
    const double middle = (low + high) / 2;
    for (std::size_t k = 0; k < sizes.size(); ++k)
      sizes[k] = regions[k].people * std::clamp(std::exp(middle) * (regions[k].spread + 1e-9),
                                                n_random, std::max(n, n_cohort));
    (std::accumulate(sizes.begin(), sizes.end(), 0.0) < n ? low : high) = middle;
  }
  return sizes;
}

// A design to simulate, and the estimates to judge it by.
struct Experiment {
  Population population;
  Allocation design;
  std::vector<Method> methods;
  std::vector<Question> questions;
  std::vector<double> truths;
  double confidence = 0.95;
  double least_cohort = 0;
  std::size_t n_boot = 0;
  std::uint64_t seed = 0;
  Pilot pilot{};
};

// Sums over replicates, so that blocks of them can be added up.
struct ErrorSums {
  double n = 0;
  double error = 0;
  double squared_error = 0;
  double n_intervals = 0;
  double std_error = 0;
  double covered = 0;

  void add(const Estimate& estimate, double truth) {
    if (std::isnan(estimate.value)) return;
    n += 1;
    error += estimate.value - truth;
    squared_error += (estimate.value - truth) * (estimate.value - truth);
    if (std::isnan(estimate.std_error)) return;
    n_intervals += 1;
    std_error += estimate.std_error;
    covered += static_cast<double>(estimate.low <= truth && truth <= estimate.high);
  }
};

// Totals over the simulated studies, which add up across blocks of them.
struct Outcome {
  std::vector<ErrorSums> sums;   // by method, then question
  std::vector<double> n_failed;  // by method, then cause
  double n_screened = 0;

  double n_failed_for(Cause cause) const {
    double n = 0;
    for (auto k = static_cast<std::size_t>(cause); k < n_failed.size(); k += kCauses)
      n += n_failed[k];
    return n;
  }
};

namespace detail {

inline std::vector<Estimate> analyse(const DependentSample& sample, Method method,
                                     const Experiment& experiment, std::uint64_t seed) {
  std::vector<Estimate> estimates;
  if (method == Method::np) {
    SerialExecutor serial;
    estimates = Nonparametric(sample).answers(experiment.questions, experiment.confidence,
                                              experiment.n_boot, seed, serial);
    for (std::size_t q = 0; q < estimates.size(); ++q) {
      if (!experiment.questions[q].is_pooled) estimates[q] = {};
    }
    return estimates;
  }
  const double z = critical_value(experiment.confidence);
  if (method == Method::robust) {
    const Robust robust(sample, method, experiment.questions);
    for (const Question& question : experiment.questions)
      estimates.push_back(robust.answer(question, z));
    return estimates;
  }
  const Fit fit(sample, method);
  for (const Question& question : experiment.questions)
    estimates.push_back(answer(fit, question, z));
  return estimates;
}

}  // namespace detail

// Replicates `first` to `first + count - 1`, each on a stream of its own.
inline Outcome simulate(const Experiment& experiment, std::size_t first, std::size_t count,
                        Executor& executor) {
  struct Analysis {
    std::vector<Estimate> estimates;  // empty if it failed
    Cause cause = Cause::too_few;
  };
  const std::size_t n_methods = experiment.methods.size();
  std::vector<Analysis> analyses(count * n_methods);
  std::vector<double> n_screened(count);
  executor.for_each(count, 1, [&](std::size_t i, std::size_t /*worker*/) {
    Draws draws(experiment.seed, first + i);
    const std::uint64_t boot_seed = draws.bits().next();
    const Recruited study = draw_study(experiment.population, experiment.design,
                                       experiment.least_cohort, draws, experiment.pilot);
    n_screened[i] = study.n_screened;
    for (std::size_t m = 0; m < n_methods; ++m) {
      Analysis& analysis = analyses[i * n_methods + m];
      try {
        analysis.estimates =
            detail::analyse(study.sample, experiment.methods[m], experiment, boot_seed);
      } catch (const Failure& failure) {
        analysis.cause = failure.cause;
      }
    }
  });

  const std::size_t n_questions = experiment.questions.size();
  Outcome outcome{std::vector<ErrorSums>(n_methods * n_questions),
                  std::vector<double>(n_methods * kCauses),
                  std::accumulate(n_screened.begin(), n_screened.end(), 0.0)};
  for (std::size_t a = 0; a < analyses.size(); ++a) {
    const std::size_t m = a % n_methods;
    const std::vector<Estimate>& estimates = analyses[a].estimates;
    if (estimates.empty())
      outcome.n_failed[m * kCauses + static_cast<std::size_t>(analyses[a].cause)] += 1;
    for (std::size_t q = 0; q < estimates.size(); ++q) {
      outcome.sums[m * n_questions + q].add(estimates[q], experiment.truths[q]);
    }
  }
  return outcome;
}

}  // namespace rocrange::tds
