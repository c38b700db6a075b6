// The AUC over the pairs of a positive and a negative sample that lie in the same group.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "../data/ranks.h"
#include "../numerics/normal.h"

namespace rocrange {

// Weighted pairs, and how many of them have the positive sample higher. A tie counts one half.
struct PairCount {
  double pairs = 0;
  double ordered = 0;

  void add(const PairCount& other, double times) {
    pairs += times * other.pairs;
    ordered += times * other.ordered;
  }

  // A lost sample and its twin are tied, but they are no pair. In a small stratum that matters.
  void take_out_twins(double weight) { add({1, 0.5}, -weight); }

  double auc() const { return pairs > 0 ? std::min(1.0, ordered / pairs) : kNaN; }
};

// The samples that have a value, by group and then by value.
class PairOrder {
 public:
  // A sample's place: where its group and its tie begin and end in the order.
  struct Entry {
    std::uint32_t sample;
    bool positive;
    std::uint32_t group_first = 0;
    std::uint32_t tie_first = 0;
    std::uint32_t tie_end = 0;
    std::uint32_t group_end = 0;
  };

  // The groups are the strata, or else all samples are one.
  PairOrder(const Ranking& ranking, const Cohort& cohort, bool within_strata) {
    const auto group_of = [&](std::uint32_t i) { return within_strata ? cohort[i].stratum : 0; };
    std::vector<std::uint32_t> firsts((within_strata ? cohort.n_strata() : 1) + 1);
    for (const std::uint32_t i : ranking.order) ++firsts[group_of(i) + 1];
    for (std::size_t group = 1; group < firsts.size(); ++group) firsts[group] += firsts[group - 1];
    std::vector<std::uint32_t> next = firsts;
    entries_.resize(ranking.size());
    std::vector<std::uint32_t> last_tie(firsts.size(), ~std::uint32_t{0});
    for (std::uint32_t rank = 0, tie = 0; rank < ranking.size(); ++rank) {
      allow_interrupt_at(rank);
      tie += static_cast<std::uint32_t>(rank == ranking.ends[tie]);
      const std::uint32_t i = ranking.order[rank];
      const std::uint32_t place = next[group_of(i)]++;
      const std::uint32_t first = firsts[group_of(i)];
      const bool is_tied = std::exchange(last_tie[group_of(i)], tie) == tie;
      entries_[place] = {i,         cohort[i].positive,
                         first,     is_tied ? entries_[place - 1].tie_first : place,
                         place + 1, firsts[group_of(i) + 1]};
    }
    for (std::size_t place = entries_.size(); place-- > 1;) {
      if (entries_[place].tie_first < place) entries_[place - 1].tie_end = entries_[place].tie_end;
    }
  }

  const std::vector<Entry>& entries() const { return entries_; }

  // Calls visit(entry, count) with the pairs that each sample has for a unit of its own weight.
  template <class WeightOf, class Visit>
  void for_each_sample(WeightOf weight_of, Visit visit) const {
    // The weight of each class before each place, counted from the start of the group.
    std::vector<std::array<double, 2>> before(entries_.size() + 1);
    for (std::uint32_t first = 0; first < entries_.size(); first = entries_[first].group_end) {
      const std::uint32_t end = entries_[first].group_end;
      before[first] = {};
      for (std::uint32_t place = first; place < end; ++place) {
        before[place + 1] = before[place];
        before[place + 1][entries_[place].positive ? 1 : 0] += weight_of(entries_[place].sample);
      }
      for (std::uint32_t place = first; place < end; ++place) {
        const Entry& entry = entries_[place];
        const std::size_t other = entry.positive ? 0 : 1;
        const double below = (before[entry.tie_first][other] + before[entry.tie_end][other]) / 2;
        visit(entry,
              PairCount{before[end][other], entry.positive ? below : before[end][other] - below});
      }
    }
  }

  // The pairs within each of N subsets, in one pass. memberships(sample, add) calls
  // add(subset, weight) for each subset that has the sample.
  template <std::size_t N, class Memberships>
  std::array<PairCount, N> count_by(Memberships memberships) const {
    std::array<PairCount, N> counts{};
    std::array<double, N> negatives{};
    std::array<double, N> positives{};
    // Shares of a weight spare a branch on the class.
    const auto add = [&](std::uint32_t first, std::uint32_t end, double of_negative,
                         double of_positive) {
      for (std::uint32_t place = first; place < end; ++place) {
        allow_interrupt_at(place);
        const auto positive = static_cast<double>(entries_[place].positive);
        memberships(entries_[place].sample, [&](std::size_t subset, double weight) {
          negatives[subset] += weight * ((1 - positive) * of_negative);
          positives[subset] += weight * (positive * of_positive);
          counts[subset].ordered += weight * (positive * of_positive) * negatives[subset];
        });
      }
    };
    for (std::uint32_t first = 0; first < entries_.size(); first = entries_[first].tie_end) {
      const std::uint32_t end = entries_[first].tie_end;
      // The positives of a tie are above half of its negatives.
      if (end - first > 1) add(first, end, 0.5, 0);
      add(first, end, end - first > 1 ? 0 : 1, 1);
      if (end - first > 1) add(first, end, 0.5, 0);
      if (end < entries_[first].group_end) continue;
      for (std::size_t subset = 0; subset < N; ++subset)
        counts[subset].pairs += positives[subset] * negatives[subset];
      negatives = positives = {};
    }
    return counts;
  }

  template <class WeightOf>
  PairCount count(WeightOf weight_of) const {
    return count_by<1>([&](std::uint32_t sample, auto add) { add(0, weight_of(sample)); })[0];
  }

 private:
  std::vector<Entry> entries_;
};

// The pairs among a set of samples that grows one by one, in any order.
class GrowingPairs {
 public:
  // `order` must outlive this.
  GrowingPairs(const PairOrder& order, std::uint32_t n_samples)
      : entries_(order.entries()), place_of_(n_samples, kNoPlace), sums_(entries_.size() + 1) {
    for (std::uint32_t place = 0; place < entries_.size(); ++place)
      place_of_[entries_[place].sample] = place;
  }

  void add(std::uint32_t sample, double weight) {
    if (place_of_[sample] == kNoPlace) return;
    const PairOrder::Entry& entry = entries_[place_of_[sample]];
    const std::size_t other = entry.positive ? 0 : 1;
    const double start = before(entry.group_first, other);
    const double all = before(entry.group_end, other) - start;
    const double below =
        (before(entry.tie_first, other) + before(entry.tie_end, other)) / 2 - start;
    count_.add({all, entry.positive ? below : all - below}, weight);
    for (std::size_t node = place_of_[sample] + 1; node < sums_.size();
         node += node & (~node + 1)) {
      sums_[node][1 - other] += weight;
    }
  }

  void take_out_twins(double weight) { count_.take_out_twins(weight); }

  // The differences above leave rounding where there are no pairs.
  double auc() const { return count_.pairs > 1e-9 ? std::max(0.0, count_.auc()) : kNaN; }

 private:
  static constexpr std::uint32_t kNoPlace = ~std::uint32_t{0};

  double before(std::size_t place, std::size_t side) const {
    double sum = 0;
    for (; place > 0; place &= place - 1) sum += sums_[place][side];
    return sum;
  }

  const std::vector<PairOrder::Entry>& entries_;
  std::vector<std::uint32_t> place_of_;
  std::vector<std::array<double, 2>> sums_;  // a Fenwick tree of each class's weight
  PairCount count_;
};

}  // namespace rocrange
