// A ranking cut into short runs of whole ties, whose sums fit the bytes of a label block.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "../statistic/adjustment.h"

namespace rocrange {

// The weights of 16 samples add up to 240, the most that a byte can take.
constexpr std::uint32_t kChunkSize = 16;

// At most kChunkSize samples, or one tie of any size.
struct Chunk {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  std::uint32_t n_ties = 0;
  std::uint32_t cuts = 0;  // bit i: a cut lies above the chunk's first i samples

  std::uint32_t size() const { return end - begin; }
};

// A ranking with its chunks, from the lowest up.
struct ChunkedRanking {
  ChunkedRanking() = default;

  explicit ChunkedRanking(Pattern from) : pattern(std::move(from)), weight(pattern.size()) {
    std::uint32_t start = 0;
    for (const std::uint32_t end : pattern.ends) {
      if (chunks.empty() || end - chunks.back().begin > kChunkSize) {
        chunks.push_back({start, end, 0, 1});
      }
      Chunk& chunk = chunks.back();
      chunk.end = end;
      ++chunk.n_ties;
      if (chunk.size() <= kChunkSize) {
        chunk.cuts |= 1U << chunk.size();
        for (std::uint32_t rank = start; rank < end; ++rank) {
          weight[rank] = static_cast<std::uint8_t>(start + end - 1 - 2 * chunk.begin);
        }
      }
      start = end;
    }
    const auto is_vast = [&](const Chunk& chunk) {
      return chunk.n_ties == 1 && 2 * chunk.size() > pattern.size();
    };
    vast_tie = std::find_if(chunks.begin(), chunks.end(), is_vast) - chunks.begin();
  }

  Pattern pattern;
  std::vector<Chunk> chunks;
  std::size_t vast_tie = 0;  // the chunk with most of the samples, or else the number of chunks
  std::vector<std::uint8_t> weight;  // twice the midrank within the chunk, counted from 0
};

}  // namespace rocrange
