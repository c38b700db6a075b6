// The reference scan of every restriction. It defines the result that faster paths must give.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "../../data/ranks.h"
#include "part.h"

namespace rocrange {

// The fewest samples that a restriction may keep: a count, or below 1 a share.
struct MinKept {
  double limit = 0;

  std::uint32_t of(std::uint32_t n_samples) const {
    // A share such as 0.07 of 100 is a hair above 7 in binary.
    const double count = limit < 1 ? std::ceil(limit * n_samples * (1 - 1e-12)) : limit;
    return static_cast<std::uint32_t>(std::min<double>(count, n_samples));
  }

  // For a subset of `n_samples`, such as a training set, for which their count would be too strict.
  MinKept as_share(std::uint32_t n_samples) const {
    return {limit < 1 ? limit : limit / (n_samples + 1e-9)};
  }
};

// Calls visit(low) as LOW takes in each tie in turn; the last call has the whole sample.
template <class IsPositive, class Visit>
void grow_low_part(const Ranking& ranking, IsPositive is_positive, Visit visit) {
  allow_interrupt(ranking.size());
  Part low{Side::low};
  std::uint32_t start = 0;
  for (const std::uint32_t end : ranking.ends) {
    std::int64_t tied_pos = 0;
    for (std::uint32_t rank = start; rank < end; ++rank) {
      tied_pos += is_positive(ranking.order[rank]);
    }
    low.take_in(tied_pos, end - start - tied_pos);
    visit(low);
    start = end;
  }
}

template <class IsPositive>
Part whole_sample(const Ranking& ranking, IsPositive is_positive) {
  Part whole;
  grow_low_part(ranking, is_positive, [&](const Part& low) { whole = low; });
  whole.side = Side::all;
  return whole;
}

// The HIGH part that `low` leaves: all pairs, less those within LOW and those across the cut.
inline Part high_part(const Part& whole, const Part& low) {
  const std::int64_t n_pos = whole.n_pos - low.n_pos;
  const std::int64_t n_neg = whole.n_neg - low.n_neg;
  const std::int64_t across = n_pos * low.n_neg - n_neg * low.n_pos;
  return {Side::high, n_pos, n_neg, whole.concordance - low.concordance - across};
}

// Calls visit(low, high) at every cut between neighbouring distinct values.
template <class Ties, class IsPositive, class Visit>
void for_each_cut(const Ties& ranking, IsPositive is_positive, const Part& whole, Visit visit) {
  grow_low_part(ranking, is_positive, [&](const Part& low) {
    if (low.size() < whole.size()) visit(low, high_part(whole, low));
  });
}

// The whole sample, and the best of all its parts, which may be the whole sample again.
struct Optimum {
  Part whole;
  Part best;
  Adjustment of_whole{};
  Adjustment of_best{};
};

// `whole` is the whole sample. Knowing that the best part's strength is `at_least` saves time.
template <class Ties, class IsPositive>
Optimum find_optimum(const Ties& ranking, IsPositive is_positive, MinKept min_kept,
                     const Part& whole, double at_least) {
  const std::int64_t fewest = min_kept.of(ranking.size());
  Part best = whole;
  const auto consider = [&](const Part& part) {
    if (part.signal() < at_least * part.variance() || part.size() < fewest) return;
    if (!is_better(part, best)) return;
    best = part;
    at_least = best.strength() * (1 - 1e-9);
  };
  for_each_cut(ranking, is_positive, whole, [&](const Part& low, const Part& high) {
    consider(high);
    consider(low);
  });
  return {whole, best};
}

template <class IsPositive>
Optimum find_optimum(const Ranking& ranking, IsPositive is_positive, MinKept min_kept) {
  return find_optimum(ranking, is_positive, min_kept, whole_sample(ranking, is_positive), 0);
}

// The labels as observed.
inline auto observed_labels(const Cohort& cohort) {
  return [&cohort](std::uint32_t sample) { return cohort[sample].positive; };
}

// The marker value that cuts `part` off. Without a restriction it is -Inf, which keeps everything.
inline double threshold_of(const Part& part, const Ranking& ranking, const Column& marker,
                           const Cohort& cohort) {
  if (part.side == Side::all) return -std::numeric_limits<double>::infinity();
  const std::int64_t n_below = part.side == Side::low ? part.size() : ranking.size() - part.size();
  const auto value_at = [&](std::int64_t rank) { return marker[cohort[ranking.order[rank]].row]; };
  return threshold_between(value_at(n_below - 1), value_at(n_below));
}

}  // namespace rocrange
