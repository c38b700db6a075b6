// Relabellings of the samples, made 64 at a time: random ones, or all of them when they are few.
//
// A slot holds one label: a sample's, or that of a subject and all its samples. A lane is one of a
// block's 64 relabellings.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <tuple>
#include <utility>
#include <vector>

#include "../data/cohort.h"
#include "../numerics/interrupt.h"
#include "../numerics/normal.h"
#include "../numerics/random.h"
#include "../numerics/simd.h"

namespace rocrange {

constexpr std::uint32_t kLanes = 64;
constexpr std::uint32_t kWordsPerSlot = 16;

// A slot's labels under 64 relabellings, a byte each (1 is positive), so that adding words counts
// positives in every lane at once. Lane l is byte l / 16 of word l % 16.
struct alignas(64) LabelSlot : std::array<std::uint32_t, kWordsPerSlot> {};
using LabelBlock = std::vector<LabelSlot>;

// Where a lane's byte lies in a slot.
struct Lane {
  explicit Lane(std::uint32_t lane)
      : word(lane % kWordsPerSlot), shift(8 * (lane / kWordsPerSlot)) {}

  std::uint32_t word;
  std::uint32_t shift;
};

inline auto lane_labels(const LabelBlock& block, std::uint32_t lane) {
  return [&block, at = Lane(lane)](std::uint32_t slot) {
    return (block[slot][at.word] >> at.shift) & 1U;
  };
}

// The slots among which labels are exchanged, and how many of them are positive.
struct ExchangeSet {
  std::uint32_t size = 0;
  std::uint32_t n_pos = 0;

  std::uint32_t n_minority() const { return std::min(n_pos, size - n_pos); }

  bool operator<(const ExchangeSet& other) const {
    return std::tie(size, n_pos) < std::tie(other.size, other.n_pos);
  }
};

// Each set takes the next `size` slots.
using ExchangeSets = std::vector<ExchangeSet>;

inline std::vector<std::uint32_t> sets_of_slots(const ExchangeSets& sets) {
  std::size_t n_slots = 0;
  for (const ExchangeSet& set : sets) n_slots += set.size;
  std::vector<std::uint32_t> of_slot(n_slots);
  auto next = of_slot.begin();
  for (std::uint32_t s = 0; s < sets.size(); ++s) next = std::fill_n(next, sets[s].size, s);
  return of_slot;
}

// Replaces each of `samples` by its slot, and returns the sets of those slots, which are the
// cohort's sets. Within a set, slots are handed out in the order of the list. A subject must
// lie in one class and one set.
inline ExchangeSets assign_slots(const Cohort& cohort, std::vector<std::uint32_t>& samples) {
  struct Subject {
    const Sample* first = nullptr;
    std::uint32_t place = 0;
  };
  std::vector<Subject> subjects(cohort.has_subjects() ? cohort.n_subjects() : 0);
  ExchangeSets sets(cohort.n_sets());
  std::vector<std::uint32_t> places(samples.size());
  for (std::size_t i = 0; i < samples.size(); ++i) {
    allow_interrupt_at(i);
    const Sample& sample = cohort[samples[i]];
    Subject alone;
    Subject& subject = cohort.has_subjects() ? subjects[cohort.subject(samples[i])] : alone;
    if (subject.first == nullptr) {
      subject = {&sample, sets[sample.set].size++};
      sets[sample.set].n_pos += static_cast<std::uint32_t>(sample.positive);
    } else if (subject.first->positive != sample.positive || subject.first->set != sample.set) {
      throw std::invalid_argument("a subject has samples in several classes or strata");
    }
    places[i] = subject.place;
  }
  std::vector<std::uint32_t> first_slot(sets.size());
  for (std::size_t s = 1; s < sets.size(); ++s) {
    first_slot[s] = first_slot[s - 1] + sets[s - 1].size;
  }
  for (std::size_t i = 0; i < samples.size(); ++i) {
    allow_interrupt_at(i);
    samples[i] = first_slot[cohort[samples[i]].set] + places[i];
  }
  return sets;
}

// choose(n, k) for k <= n / 2, or some number above `cap` if it is larger than that.
inline std::uint64_t capped_choose(std::uint64_t n, std::uint64_t k, std::uint32_t cap) {
  std::uint64_t ways = 1;
  for (std::uint64_t taken = 0; taken < k && ways <= cap; ++taken) {
    ways = ways * (n - taken) / (taken + 1);
  }
  return std::min(ways, std::uint64_t{cap} + 1);
}

// A count of this many gives a p-value a relative error of 5% (Besag and Clifford 1991).
constexpr std::uint32_t kPreciseCount = 400;

// How many of a test's relabellings were at least as extreme as the data.
struct PermutationCount {
  std::uint32_t n_as_extreme = 0;
  std::uint32_t n_perm = 0;
  bool is_exact = false;

  // Random relabellings count the observed labels as one more; an enumeration has them already.
  double p_value() const {
    const double observed = is_exact ? 0 : 1;
    return n_perm == 0 ? kNaN : (n_as_extreme + observed) / (n_perm + observed);
  }

  void add(const PermutationCount& more) {
    *this = more.is_exact
                ? more
                : PermutationCount{n_as_extreme + more.n_as_extreme, n_perm + more.n_perm};
  }
};

// Makes `n_perm` random relabellings, or all of them if there are no more than that.
class Relabeller {
 public:
  Relabeller(ExchangeSets sets, std::uint32_t n_perm, std::uint64_t seed)
      : sets_(std::move(sets)), seed_(seed) {
    std::uint64_t total = 1;
    for (const ExchangeSet& set : sets_) {
      n_slots_ += set.size;
      ways_.push_back(capped_choose(set.size, set.n_minority(), n_perm));
      if (total <= n_perm) total *= ways_.back();
    }
    exact_ = total <= n_perm;
    count_ = exact_ ? static_cast<std::uint32_t>(total) : n_perm;
  }

  PermutationCount count_of(std::uint32_t n_as_extreme) const {
    return {n_as_extreme, count_, exact_};
  }
  const ExchangeSets& sets() const { return sets_; }
  std::size_t n_slots() const { return n_slots_; }
  bool is_exact() const { return exact_; }
  std::uint32_t count() const { return count_; }
  std::size_t n_blocks() const { return (std::size_t{count_} + kLanes - 1) / kLanes; }

  std::uint32_t lanes_in(std::size_t block) const {
    return static_cast<std::uint32_t>(std::min<std::size_t>(kLanes, count_ - block * kLanes));
  }

  // A block depends on the seed and its index alone, whichever thread makes it. The lanes past
  // the last relabelling are filled too, and must be ignored.
  void fill(std::size_t block, LabelBlock& labels) const {
    labels.clear();
    labels.reserve(n_slots_);
    while (labels.size() < n_slots_) {
      allow_interrupt(n_slots_);
      labels.resize(std::min(n_slots_, labels.size() + (1U << 20U)));
    }
    RandomStream random(seed_, block);
    LabelSlot* slots = labels.data();
    std::uint64_t ways_before = 1;
    for (std::size_t s = 0; s < sets_.size(); ++s) {
      if (!exact_) mark_at_random(sets_[s], random, slots);
      for (std::uint32_t lane = 0; exact_ && lane < kLanes; ++lane) {
        mark_combination(sets_[s], ways_[s], (block * kLanes + lane) / ways_before % ways_[s],
                         Lane(lane), slots);
      }
      ways_before *= exact_ ? ways_[s] : 1;
      slots += sets_[s].size;
    }
    flip_where_negatives_were_marked(labels);
  }

 private:
  // Every slot is marked by a coin that gives about the right number, and then random slots are
  // marked or cleared until it is right. Neither step favours a slot, so all sets are equally
  // likely.
  static void mark_at_random(ExchangeSet set, RandomStream& stream, LabelSlot* slots) {
    if (set.n_minority() == 0) return;
    RandomStream random = stream;  // a copy, which the bytes cannot alias
    std::array<std::int64_t, kLanes> lacking;
    lacking.fill(set.n_minority());
    toss_coins(set, random, slots, lacking);

    // The lanes go side by side and without a branch, since their draws do not wait for each other.
    std::array<std::uint8_t, kLanes> unfinished;
    std::uint32_t n_unfinished = 0;
    const auto note = [&](std::uint8_t lane) {
      unfinished[n_unfinished] = lane;
      n_unfinished += static_cast<std::uint32_t>(lacking[lane] != 0);
    };
    for (std::uint8_t lane = 0; lane < kLanes; ++lane) note(lane);
    auto* bytes = reinterpret_cast<std::uint8_t*>(slots);
    const auto mend = [&](std::uint8_t lane, std::int64_t n_lacking, std::uint64_t bits) {
      std::uint8_t& pick = bytes[std::size_t{random.below(set.size, bits)} * kLanes + lane];
      n_lacking += pick;
      const bool is_marked = n_lacking > 0;
      pick = static_cast<std::uint8_t>(is_marked);
      return n_lacking - static_cast<std::int64_t>(is_marked);
    };
    while (n_unfinished > 0) {
      const std::uint32_t n = std::exchange(n_unfinished, 0);
      for (std::uint32_t i = 0; i < n; ++i) {
        const std::uint8_t lane = unfinished[i];
        const std::uint64_t bits = random.next();
        lacking[lane] = mend(lane, mend(lane, lacking[lane], bits >> 32U), bits & 0xffffffffU);
        note(lane);
      }
    }
    stream = random;
  }

  // Marks each slot of each lane with one chance, and takes the marks off `lacking`, which is in
  // the order of a slot's bytes.
  static void toss_coins(ExchangeSet set, RandomStream& random, LabelSlot* slots,
                         std::array<std::int64_t, kLanes>& lacking) {
    // A mark is harder to find than a clear slot, so a small class aims low. Its chance needs no
    // finer steps than the coins' own scatter.
    const double n = set.size;
    const double marks = set.n_minority();
    const double aim = marks - std::sqrt(marks) * (1 - 2 * marks / n);
    int n_digits = std::ilogb(n / std::sqrt(marks));
    auto chance = static_cast<std::uint64_t>(std::llround(std::ldexp(aim / n, n_digits)));
    if (chance == 0) return;
    for (; chance % 2 == 0; chance /= 2) --n_digits;

    using Pair = Simd<std::uint64_t, 2>;
    for (std::uint32_t first = 0; first < set.size; first += 0xffU) {
      std::array<Pair, sizeof(LabelSlot) / sizeof(Pair)> counts{};
      for (std::uint32_t slot = first; slot < std::min(set.size, first + 0xffU); ++slot) {
        allow_interrupt_at(slot);
        // From the chance's last binary digit up: a 0 halves it, and a 1 halves what it lacks.
        std::uint64_t coins = random.next();
        for (int digit = 1; digit < n_digits; ++digit) {
          const std::uint64_t more = random.next();
          coins = (chance >> digit & 1U) != 0 ? coins | more : coins & more;
        }
        const Pair both{coins, coins >> 1U};
#pragma GCC unroll 4
        for (std::size_t pair = 0; pair < counts.size(); ++pair) {
          const Pair marked = both >> (2 * pair) & 0x0101010101010101U;
          counts[pair] += marked;
          std::memcpy(&slots[slot][4 * pair], &marked, sizeof marked);
        }
      }
      const auto* of_lane = reinterpret_cast<const std::uint8_t*>(counts.data());
      for (std::uint32_t lane = 0; lane < kLanes; ++lane) lacking[lane] -= of_lane[lane];
    }
  }

  // The index-th of the `ways` subsets, in lexicographic order.
  static void mark_combination(ExchangeSet set, std::uint64_t ways, std::uint64_t index, Lane lane,
                               LabelSlot* slots) {
    for (std::uint32_t slot = 0, left = set.n_minority(); left > 0; ++slot) {
      const std::uint64_t ways_with_slot = ways * left / (set.size - slot);
      if (index < ways_with_slot) {
        slots[slot][lane.word] |= 1U << lane.shift;
        ways = ways_with_slot;
        --left;
      } else {
        index -= ways_with_slot;
        ways -= ways_with_slot;
      }
    }
  }

  void flip_where_negatives_were_marked(LabelBlock& labels) const {
    auto first = labels.begin();
    for (const ExchangeSet& set : sets_) {
      const auto last = first + set.size;
      if (set.n_pos != set.n_minority()) {
        std::for_each(first, last, [](LabelSlot& slot) {
          for (std::uint32_t& word : slot) word ^= 0x01010101U;
        });
      }
      first = last;
    }
  }

  ExchangeSets sets_;
  std::uint64_t seed_;
  std::vector<std::uint64_t> ways_;
  std::size_t n_slots_ = 0;
  std::uint32_t count_ = 0;
  bool exact_ = false;
};

}  // namespace rocrange
