// Random streams that give the same draws on every compiler and thread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

namespace rocrange {

// SplitMix64's finaliser (Steele, Lea and Flood 2014).
constexpr std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9ULL;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebULL;
  return bits ^ (bits >> 31U);
}

// Hashed, not added, so that neighbouring seeds share no streams.
constexpr std::uint64_t derive_seed(std::uint64_t seed, std::uint64_t item) {
  return scramble(scramble(seed) ^ scramble(~item));
}

// The stream of one work item.
class RandomStream {
 public:
  RandomStream(std::uint64_t seed, std::uint64_t item) : state_(derive_seed(seed, item)) {}

  std::uint64_t next() {
    state_ += 0x9e3779b97f4a7c15ULL;
    return scramble(state_);
  }

  // Exactly uniform on [0, bound), by multiplying and rarely rejecting (Lemire 2019).
  std::uint32_t below(std::uint32_t bound) { return below(bound, next() >> 32U); }

  // From 32 random `bits`, which lets one next() serve two draws.
  std::uint32_t below(std::uint32_t bound, std::uint64_t bits) {
    for (;; bits = next() >> 32U) {
      const std::uint64_t product = bits * bound;
      const auto fraction = static_cast<std::uint32_t>(product);
      if (fraction >= bound || fraction >= (0U - bound) % bound) {
        return static_cast<std::uint32_t>(product >> 32U);
      }
    }
  }

 private:
  std::uint64_t state_;
};

template <class Item>
void shuffle(Item* items, std::size_t n, RandomStream& random) {
  for (; n > 1; --n) std::swap(items[n - 1], items[random.below(static_cast<std::uint32_t>(n))]);
}

}  // namespace rocrange
