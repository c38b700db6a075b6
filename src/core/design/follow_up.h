// Cases and controls can exchange their classes only if both could have been followed as long. A
// patient who enrolled late can become a case but never a control, so any marker that drifts with
// the date of enrolment would seem to find cases.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <vector>

#include "../data/cohort.h"
#include "censoring.h"
#include "fingerprints.h"
#include "propensity.h"

namespace rocrange {

namespace detail {

// One sample of each subject: the longest followed, and one of known class if there is any.
inline Cohort one_sample_each(const Cohort& cohort) {
  const auto key = [&](std::uint32_t i) {
    return std::make_tuple(!cohort[i].lost, cohort.time(i));
  };
  std::vector<std::uint32_t> chosen(cohort.n_subjects(), cohort.size());
  for (std::uint32_t i = 0; i < cohort.size(); ++i) {
    std::uint32_t& best = chosen[cohort.subject(i)];
    if (best == cohort.size() || key(i) > key(best)) best = i;
  }
  return cohort.subset([&](std::uint32_t i) { return chosen[cohort.subject(i)] == i; });
}

// Whether each subject is a lost one that stands in as a control. `cohort` has one sample of each.
//
// Follow-up that can last until c yields a case with the chance F(c), the risk by then, and a
// control with the chance G(c) + S(c) x share, from competing events and from the survivors that
// stand in. The share keeps these two in the ratio that they have at the horizon.
inline std::vector<bool> choose_stand_ins(const Cohort& cohort, const Fingerprints& prints) {
  const Censoring censoring(cohort, std::vector<double>(cohort.size(), 1));
  struct Stratum {
    double size = 0;
    double all_cases = 0;
    double cases = 0;  // so far
    double competing = 0;
    double due = 0;  // stand-ins that the shares so far call for, less those chosen
  };
  std::vector<Stratum> strata(cohort.n_strata());
  for (std::uint32_t i = 0; i < cohort.size(); ++i) {
    ++strata[cohort[i].stratum].size;
    strata[cohort[i].stratum].all_cases += cohort[i].positive ? censoring.factor(i) : 0;
  }
  std::vector<bool> stands_in(cohort.n_subjects());
  censoring.for_each_time([&](const std::uint32_t* tied, std::size_t n_tied) {
    Stratum& so_far = strata[cohort[*tied].stratum];
    if (!cohort[*tied].lost) {
      for (std::size_t k = 0; k < n_tied; ++k) {
        (cohort[tied[k]].positive ? so_far.cases : so_far.competing) += censoring.factor(tied[k]);
      }
      return;
    }
    if (so_far.cases == 0) return;
    const double controls = so_far.cases * (so_far.size / so_far.all_cases - 1);
    const double share = std::max(0.0, controls - so_far.competing) /
                         (so_far.size - so_far.cases - so_far.competing);
    // A small tie is taken whole or not at all. One as large as yearly visits make would upset the
    // balance, and is sampled evenly; see interchange.h.
    std::vector<std::uint32_t> subjects(n_tied);
    std::transform(tied, tied + n_tied, subjects.begin(),
                   [&](std::uint32_t i) { return cohort.subject(i); });
    std::sort(subjects.begin(), subjects.end(), [&](std::uint32_t a, std::uint32_t b) {
      return prints.of_subject[a] < prints.of_subject[b];
    });
    const std::size_t together = static_cast<double>(n_tied * n_tied) <= so_far.size ? n_tied : 1;
    for (std::size_t first = 0; first < n_tied; first += together) {
      so_far.due += share * static_cast<double>(together);
      if (2 * so_far.due < static_cast<double>(together)) continue;
      so_far.due -= static_cast<double>(together);
      for (std::size_t k = first; k < first + together; ++k) {
        stands_in[subjects[k]] = true;
      }
    }
  });
  return stands_in;
}

}  // namespace detail

// The samples of known class and, as further controls, enough of the lost ones to give both classes
// the same chances of follow-up. Those that were lost late are the most likely to be taken.
inline Cohort with_like_follow_up(const Cohort& cohort) {
  // The shares follow from the risk, so they are found among subjects of like risk.
  const std::vector<bool> stands_in = detail::choose_stand_ins(
      detail::one_sample_each(
          cohort.n_covariates() > 0 ? with_propensity_sets(cohort).with_sets_as_strata() : cohort),
      Fingerprints(cohort));
  return cohort.classified([&](std::uint32_t i) { return stands_in[cohort.subject(i)]; });
}

}  // namespace rocrange
