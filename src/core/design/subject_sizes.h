// Whole subjects can exchange their classes only if both classes have subjects of the same sizes.
// If cases come for six visits and controls for one, the true labels give a statistic another
// distribution than any relabelling does.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "fingerprints.h"

namespace rocrange {

// The cohort as it is, if its subjects' sizes hardly matter. Otherwise subjects give up samples, by
// their fingerprints, until both classes have the same distribution of sizes.
inline Cohort with_like_subject_sizes(const Cohort& cohort) {
  std::vector<std::vector<std::uint32_t>> samples_of(cohort.n_subjects());
  for (std::uint32_t i = 0; i < cohort.size(); ++i) samples_of[cohort.subject(i)].push_back(i);
  std::array<std::vector<std::uint32_t>, 2> subjects;
  std::array<double, 2> n{};
  std::array<double, 2> squares{};
  for (std::uint32_t subject = 0; subject < samples_of.size(); ++subject) {
    if (samples_of[subject].empty()) continue;
    const std::size_t side = cohort[samples_of[subject].front()].positive ? 1 : 0;
    const auto size = static_cast<double>(samples_of[subject].size());
    subjects[side].push_back(subject);
    n[side] += size;
    squares[side] += size * size;
  }
  // The AUC's variance under the true labels, over that under relabellings, if a subject's samples
  // were all alike.
  const double ratio =
      (squares[0] * n[1] / n[0] + squares[1] * n[0] / n[1]) / (squares[0] + squares[1]);
  if (!(ratio > 1.05 || ratio < 0.9)) return cohort;

  const Fingerprints prints(cohort);
  std::array<std::vector<std::size_t>, 2> sizes;
  for (const std::size_t side : {0, 1}) {
    std::stable_sort(subjects[side].begin(), subjects[side].end(),
                     [&](std::uint32_t a, std::uint32_t b) {
                       return std::make_pair(samples_of[a].size(), prints.of_subject[a]) <
                              std::make_pair(samples_of[b].size(), prints.of_subject[b]);
                     });
    for (const std::uint32_t subject : subjects[side])
      sizes[side].push_back(samples_of[subject].size());
  }
  std::vector<bool> is_kept(cohort.size());
  for (const std::size_t side : {0, 1}) {
    const std::vector<std::size_t>& others = sizes[1 - side];
    for (std::size_t k = 0; k < subjects[side].size(); ++k) {
      std::vector<std::uint32_t>& own = samples_of[subjects[side][k]];
      std::sort(own.begin(), own.end(), [&](std::uint32_t a, std::uint32_t b) {
        return prints.of_sample[a] < prints.of_sample[b];
      });
      RandomStream random(prints.of_subject[subjects[side][k]], k);
      shuffle(own.data(), own.size(), random);
      // The other class's size at the same quantile.
      own.resize(
          std::min(own.size(), others[(2 * k + 1) * others.size() / (2 * subjects[side].size())]));
      for (const std::uint32_t sample : own) is_kept[sample] = true;
    }
  }
  return cohort.subset([&](std::uint32_t sample) { return is_kept[sample]; });
}

}  // namespace rocrange
