// Parts in vector lanes, one relabelling a lane, written once for any vector width.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "chunks.h"
#include "relabelling.h"

// Inlining everything into its caller is what lets one body serve two instruction sets.
#define ROCRANGE_INLINE [[gnu::always_inline]] inline

namespace rocrange {

// Vectors go by reference throughout: by value, their ABI depends on the instruction set.
template <class Scalar, std::uint32_t Width>
struct LaneSums {
  // GCC drops a dependent vector_size from a `using` alias.
  // NOLINTBEGIN(modernize-use-using)
  typedef Scalar Reals __attribute__((vector_size(Width * sizeof(Scalar))));
  typedef std::int32_t Counts __attribute__((vector_size(Width * 4)));
  typedef std::uint32_t Words __attribute__((vector_size(Width * 4)));
  typedef std::uint16_t HalfWords __attribute__((vector_size(Width * 4)));
  // NOLINTEND(modernize-use-using)

  static constexpr std::uint32_t kVectors = kLanes / Width;

  // Whole numbers, which the lanes hold exactly.
  struct Parts {
    Reals n_pos;
    Reals concordance;
  };
  using Block = std::array<Parts, kVectors>;

  ROCRANGE_INLINE static void load_words(const LabelSlot& slot, std::uint32_t word, Words& to) {
    std::memcpy(&to, &slot[word], sizeof to);
  }

  ROCRANGE_INLINE static void take_byte(const Words& words, std::uint32_t shift, Reals& to) {
    to = __builtin_convertvector(reinterpret_cast<Counts>((words >> shift) & 0xffU), Reals);
  }

  // A chunk's positives and its own concordance, in every lane.
  ROCRANGE_INLINE static void sum_chunk(const ChunkedRanking& marker, const Chunk& chunk,
                                        const LabelSlot* labels, Block& sums) {
    const std::uint32_t* order = marker.ranking.order.data();
#pragma GCC unroll 4
    for (std::uint32_t word = 0; word < kWordsPerSlot; word += Width) {
      if (chunk.n_ties == 1) {
        sum_tie(order + chunk.begin, chunk.size(), labels, word, sums);
        continue;
      }
      Words positives{};
      Words weighted{};
      Words next;
      if (chunk.n_ties == kChunkSize) {
        // From the top down, the running counts add up to the positives' ranks.
#pragma GCC unroll 16
        for (std::uint32_t i = 1; i <= kChunkSize; ++i) {
          load_words(labels[(order + chunk.end)[-std::ptrdiff_t{i}]], word, next);
          weighted += positives;
          positives += next;
        }
        weighted += weighted;
      } else {
        for (std::uint32_t rank = chunk.begin; rank < chunk.end; ++rank) {
          load_words(labels[order[rank]], word, next);
          positives += next;
          weighted += reinterpret_cast<Words>(reinterpret_cast<HalfWords>(next) *
                                              std::uint16_t{marker.weight[rank]});
        }
      }
#pragma GCC unroll 4
      for (std::uint32_t shift = 0; shift < 32; shift += 8) {
        Parts& sum = sums[(shift + word) / Width];
        take_byte(positives, shift, sum.n_pos);
        take_byte(weighted, shift, sum.concordance);
        sum.concordance -= sum.n_pos * static_cast<Scalar>(chunk.size() - 1);
      }
    }
  }

 private:
  ROCRANGE_INLINE static void sum_tie(const std::uint32_t* order, std::uint32_t size,
                                      const LabelSlot* labels, std::uint32_t word, Block& sums) {
#pragma GCC unroll 4
    for (std::uint32_t shift = 0; shift < 32; shift += 8) sums[(shift + word) / Width] = Parts{};
    for (std::uint32_t done = 0; done < size; done += 0xffU) {
      Words positives{};
      const std::uint32_t byte_is_full = std::min(size, done + 0xffU);
#pragma GCC unroll 4
      for (std::uint32_t i = done; i < byte_is_full; ++i) {
        Words next;
        load_words(labels[order[i]], word, next);
        positives += next;
      }
#pragma GCC unroll 4
      for (std::uint32_t shift = 0; shift < 32; shift += 8) {
        Reals n_pos;
        take_byte(positives, shift, n_pos);
        sums[(shift + word) / Width].n_pos += n_pos;
      }
    }
  }
};

}  // namespace rocrange
