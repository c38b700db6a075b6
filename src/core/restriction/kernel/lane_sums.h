// Parts in vector lanes, one relabelling a lane, written once for any vector width.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <vector>

#include "chunks.h"
#include "instruction_sets.h"
#include "kernel.h"

namespace rocrange {

// No sum of twice the midranks passes n^2, which is exact in a float up to 2^24 and in a double up
// to 2^53. So only a strength is ever rounded: at most a dozen times, to a float.
template <class Scalar>
constexpr KernelContract kLaneContract{sizeof(Scalar) == 4 ? 1U << 12U : 1U << 26U, 2e-6F};

// Memory for the widest vectors, which a container of them would not align in portable code.
class VectorStore {
 public:
  template <class Item>
  Item* take(std::size_t n) {
    constexpr std::size_t kAlignment = 64;
    std::size_t size = n * sizeof(Item) + kAlignment;
    if (bytes_.size() < size) bytes_.resize(size);
    void* first = bytes_.data();
    return static_cast<Item*>(std::align(kAlignment, n * sizeof(Item), first, size));
  }

 private:
  std::vector<std::byte> bytes_;
};

template <class Vector, class From, class Element>
ROCRANGE_INLINE void store_lanes(const From& from, Element* to) {
  const Vector converted = __builtin_convertvector(from, Vector);
  std::memcpy(to, &converted, sizeof converted);
}

// Sums of labels in vectors of `Width` lanes.
// Vectors go by reference throughout: by value, their ABI depends on the instruction set.
template <class Scalar, std::uint32_t Width>
struct LaneSums {
  // GCC drops a dependent vector_size from a `using` alias.
  // NOLINTBEGIN(modernize-use-using)
  typedef Scalar Reals __attribute__((vector_size(Width * sizeof(Scalar))));
  typedef std::int32_t Counts __attribute__((vector_size(Width * 4)));
  typedef std::uint32_t Words __attribute__((vector_size(Width * 4)));
  typedef std::uint16_t HalfWords __attribute__((vector_size(Width * 4)));
  typedef std::uint64_t Bits __attribute__((vector_size(Width * sizeof(Scalar))));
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

  // The bitwise or of the words, by halves.
  ROCRANGE_INLINE static std::uint64_t fold(const Bits& bits) {
    if constexpr (Width * sizeof(Scalar) == 16) {
      std::array<std::uint64_t, 2> words;
      std::memcpy(&words, &bits, sizeof words);
      return words[0] | words[1];
    } else {
      using Half = LaneSums<Scalar, Width / 2>;
      typename Half::Bits low;
      typename Half::Bits high;
      std::memcpy(&low, &bits, sizeof low);
      std::memcpy(&high, reinterpret_cast<const std::byte*>(&bits) + sizeof low, sizeof high);
      low |= high;
      return Half::fold(low);
    }
  }

  // A chunk's positives and its own concordance, in every lane.
  ROCRANGE_INLINE static void sum_chunk(const ChunkedRanking& marker, const Chunk& chunk,
                                        const LabelSlot* labels, Block& sums) {
    const std::uint32_t* order = marker.pattern.order.data();
    if (chunk.n_ties == 1) {
#pragma GCC unroll 4
      for (std::uint32_t word = 0; word < kWordsPerSlot; word += Width) {
        sum_tie(order + chunk.begin, chunk.size(), labels, word, sums);
      }
      return;
    }
    std::array<ByteSums, kWordsPerSlot / Width> bytes{};
    Words next;
    if (chunk.n_ties == kChunkSize) {
      // From the top down, the running counts add up to the positives' ranks.
#pragma GCC unroll 16
      for (std::uint32_t i = 1; i <= kChunkSize; ++i) {
#pragma GCC unroll 4
        for (std::uint32_t w = 0; w < kWordsPerSlot / Width; ++w) {
          load_words(labels[(order + chunk.end)[-std::ptrdiff_t{i}]], w * Width, next);
          bytes[w].weighted += bytes[w].positives;
          bytes[w].positives += next;
        }
      }
#pragma GCC unroll 4
      for (std::uint32_t w = 0; w < kWordsPerSlot / Width; ++w) bytes[w].weighted *= 2;
    } else {
      for (std::uint32_t rank = chunk.begin; rank < chunk.end; ++rank) {
#pragma GCC unroll 4
        for (std::uint32_t w = 0; w < kWordsPerSlot / Width; ++w) {
          load_words(labels[order[rank]], w * Width, next);
          bytes[w].positives += next;
          bytes[w].weighted += reinterpret_cast<Words>(reinterpret_cast<HalfWords>(next) *
                                                       std::uint16_t{marker.weight[rank]});
        }
      }
    }
#pragma GCC unroll 16
    for (std::uint32_t v = 0; v < kVectors; ++v) {
      const Lane lane(v * Width);
      take_byte(bytes[lane.word / Width].positives, lane.shift, sums[v].n_pos);
      take_byte(bytes[lane.word / Width].weighted, lane.shift, sums[v].concordance);
      sums[v].concordance -= sums[v].n_pos * static_cast<Scalar>(chunk.size() - 1);
    }
  }

 private:
  struct ByteSums {
    Words positives;
    Words weighted;
  };

  ROCRANGE_INLINE static void sum_tie(const std::uint32_t* order, std::uint32_t size,
                                      const LabelSlot* labels, std::uint32_t word, Block& sums) {
#pragma GCC unroll 4
    for (std::uint32_t shift = 0; shift < 32; shift += 8)
      sums[(2 * shift + word) / Width] = Parts{};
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
        sums[(2 * shift + word) / Width].n_pos += n_pos;
      }
    }
  }
};

}  // namespace rocrange
