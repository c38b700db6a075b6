// The tests take only some of the censored patients, or of a subject's samples. Among samples that
// the design cannot tell apart, no row may be preferred. So each marker's values change places
// among them, in a way that depends on those values alone. That changes no estimate.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <utility>
#include <vector>

#include "../data/ranks.h"
#include "fingerprints.h"

namespace rocrange {

// A marker's ranks, and what they add to the fingerprints.
struct RankPrints {
  static constexpr std::uint32_t kMissing = ~std::uint32_t{0};

  RankPrints(const Column& marker, const Cohort& cohort, const Fingerprints& prints)
      : ranking(rank_marker(marker, cohort)),
        ranks(cohort.size(), kMissing),
        of_subject(prints.of_subject) {
    for (std::uint32_t tie = 0; tie < ranking.n_ties(); ++tie) {
      for (std::uint32_t rank = ranking.start_of(tie); rank < ranking.ends[tie]; ++rank)
        ranks[ranking.order[rank]] = ranking.ends[tie];
    }
    for (std::uint32_t i = 0; i < cohort.size(); ++i)
      of_subject[cohort.subject(i)] += derive_seed(prints.of_sample[i], ranks[i]);
    for (const std::uint64_t print : of_subject) of_marker += scramble(print);
  }

  Ranking ranking;
  std::vector<std::uint32_t> ranks;
  std::vector<std::uint64_t> of_subject;
  std::uint64_t of_marker = 0;
};

class Interchange {
 public:
  // `tested` has some of the rows of `all`.
  Interchange(Cohort all, const Cohort& tested)
      : all_(std::move(all)), prints_(all_), is_tested_(all_.n_rows()) {
    for (const Sample& sample : tested) is_tested_[sample.row] = true;
    std::vector<Subject> subjects(all_.n_subjects());
    for (std::uint32_t i = 0; i < all_.size(); ++i) {
      subjects[all_.subject(i)].samples.push_back(i);
      subjects[all_.subject(i)].n_tested += is_tested_[all_[i].row];
    }
    subjects.erase(std::remove_if(subjects.begin(), subjects.end(),
                                  [](const Subject& s) { return s.samples.empty(); }),
                   subjects.end());
    for (Subject& subject : subjects) {
      std::sort(subject.samples.begin(), subject.samples.end(),
                [&](std::uint32_t a, std::uint32_t b) {
                  return std::make_pair(prints_.of_sample[a], !is_tested_[all_[a].row]) <
                         std::make_pair(prints_.of_sample[b], !is_tested_[all_[b].row]);
                });
    }
    const auto key = [&](const Subject& subject) {
      const std::uint32_t i = subject.samples[0];
      return std::make_tuple(prints_.of_subject[all_.subject(i)], all_[i].stratum, all_[i].positive,
                             subject.n_tested);
    };
    std::sort(subjects.begin(), subjects.end(),
              [&](const Subject& a, const Subject& b) { return key(a) < key(b); });
    for (auto first = subjects.begin(); first != subjects.end();) {
      const auto last = std::find_if_not(first + 1, subjects.end(),
                                         [&](const Subject& s) { return are_alike(*first, s); });
      if (last[-1].n_tested > 0 && first->n_tested < first->samples.size())
        pools_.emplace_back(first, last);
      first = last;
    }
    for (std::uint32_t i = 0; i < all_.size(); ++i)
      of_class_[all_[i].positive] += prints_.of_subject[all_.subject(i)];
  }

  bool moves_values() const { return !pools_.empty(); }

  // The marker's values by row. The subjects that are tested in full are spread evenly over the
  // ranks of their pool, and a subject's tested samples are drawn as if at random.
  std::vector<double> arranged(const Column& marker) const {
    std::vector<double> values(all_.n_rows(), kNaN);
    Column::Reader read(marker);
    for (const Sample& sample : all_) values[sample.row] = read(sample.row);
    const RankPrints ranked(marker, all_, prints_);
    for (const Pool& pool : pools_) {
      RandomStream random(ranked.of_marker, prints_.of_subject[all_.subject(pool[0].samples[0])]);
      const std::vector<const Subject*> sources = sources_of(pool, ranked, random);
      for (std::size_t k = 0; k < pool.size(); ++k) {
        const std::vector<std::uint32_t> from =
            in_random_order(sources[k]->samples, ranked, random);
        for (std::size_t j = 0; j < from.size(); ++j)
          values[all_[pool[k].samples[j]].row] = marker[all_[from[j]].row];
      }
    }
    return values;
  }

  // The marker's ranks by row, with each tie broken as if at random.
  std::vector<double> untied(const Column& marker) const {
    RankPrints ranked(marker, all_, prints_);
    const auto key = [&](std::uint32_t i) {
      return std::make_tuple(ranked.of_subject[all_.subject(i)], of_class_[all_[i].positive],
                             all_.subject(i), prints_.of_sample[i], is_tested_[all_[i].row]);
    };
    RandomStream random(ranked.of_marker, 0);
    Ranking& ranking = ranked.ranking;
    std::vector<double> ranks(all_.n_rows(), kNaN);
    for (std::uint32_t tie = 0; tie < ranking.n_ties(); ++tie) {
      std::uint32_t* first = &ranking.order[ranking.start_of(tie)];
      const std::size_t n = ranking.ends[tie] - ranking.start_of(tie);
      std::sort(first, first + n,
                [&](std::uint32_t a, std::uint32_t b) { return key(a) < key(b); });
      shuffle(first, n, random);
    }
    for (std::uint32_t rank = 0; rank < ranking.size(); ++rank)
      ranks[all_[ranking.order[rank]].row] = rank;
    return ranks;
  }

 private:
  struct Subject {
    std::vector<std::uint32_t> samples;  // by fingerprint, with the tested ones first
    std::size_t n_tested = 0;
  };
  // Subjects that the design cannot tell apart, by their number of tested samples.
  using Pool = std::vector<Subject>;

  bool are_alike(const Subject& a, const Subject& b) const {
    const auto is_same = [&](std::uint32_t i, std::uint32_t j) { return are_alike(i, j); };
    return std::equal(a.samples.begin(), a.samples.end(), b.samples.begin(), b.samples.end(),
                      is_same);
  }

  bool are_alike(std::uint32_t i, std::uint32_t j) const {
    for (std::size_t k = 0; k < all_.n_covariates(); ++k) {
      if (std::abs(all_.covariate(i, k) - all_.covariate(j, k)) >
          1e-9 * std::abs(all_.covariate(i, k)))
        return false;
    }
    return prints_.of_sample[i] == prints_.of_sample[j] && all_[i].stratum == all_[j].stratum &&
           all_[i].positive == all_[j].positive;
  }

  // For each place in the pool, the subject whose values it gets.
  std::vector<const Subject*> sources_of(const Pool& pool, const RankPrints& ranked,
                                         RandomStream& random) const {
    using Keyed = std::tuple<double, std::uint64_t, const Subject*>;
    std::vector<Keyed> by_rank;
    for (const Subject& subject : pool) {
      double sum = 0;
      for (const std::uint32_t i : subject.samples) sum += ranked.ranks[i];
      by_rank.emplace_back(sum, ranked.of_subject[all_.subject(subject.samples[0])], &subject);
    }
    std::sort(by_rank.begin(), by_rank.end());
    // The places with one number of tested samples take the middles of equal stretches of the
    // ranks.
    std::vector<std::pair<double, std::size_t>> places;
    std::vector<std::size_t> ends;
    for (std::size_t first = 0, end = 0; first < pool.size(); first = end) {
      while (end < pool.size() && pool[end].n_tested == pool[first].n_tested) ++end;
      for (std::size_t k = first; k < end; ++k)
        places.emplace_back(
            (static_cast<double>(k - first) + 0.5) / static_cast<double>(end - first), k);
      ends.push_back(end);
    }
    std::sort(places.begin(), places.end());
    std::vector<const Subject*> sources(pool.size());
    for (std::size_t k = 0; k < pool.size(); ++k)
      sources[places[k].second] = std::get<2>(by_rank[k]);
    // Left in order, all markers would rise together over those places. Gaps stay last, so that
    // markers with the same gaps keep the same.
    const auto is_whole = [&](const Subject* subject) {
      return std::none_of(subject->samples.begin(), subject->samples.end(),
                          [&](std::uint32_t i) { return ranked.ranks[i] == RankPrints::kMissing; });
    };
    std::size_t first = 0;
    for (const std::size_t end : ends) {
      const Subject** own = sources.data() + std::exchange(first, end);
      shuffle(own, std::find_if_not(own, sources.data() + end, is_whole) - own, random);
    }
    return sources;
  }

  // Shuffles those of a subject's samples that are alike and have a value.
  std::vector<std::uint32_t> in_random_order(std::vector<std::uint32_t> samples,
                                             const RankPrints& ranked, RandomStream& random) const {
    for (auto first = samples.begin(); first != samples.end();) {
      const auto last = std::find_if_not(first + 1, samples.end(),
                                         [&](std::uint32_t i) { return are_alike(*first, i); });
      std::sort(first, last, [&](std::uint32_t a, std::uint32_t b) {
        return ranked.ranks[a] < ranked.ranks[b];
      });
      const auto has_value = [&](std::uint32_t i) {
        return ranked.ranks[i] != RankPrints::kMissing;
      };
      shuffle(&*first, std::count_if(first, last, has_value), random);
      first = last;
    }
    return samples;
  }

  Cohort all_;
  Fingerprints prints_;
  std::vector<bool> is_tested_;  // by row
  std::vector<Pool> pools_;
  std::array<std::uint64_t, 2> of_class_{};  // whichever is called positive
};

}  // namespace rocrange
