// A ranking cut into short runs of whole ties, whose sums fit the bytes of a label block.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

#include "chunk_bound.h"

namespace rocrange {

// At most kSize samples, or one tie that is larger. Arrays of two are for LOW and HIGH.
template <class Count>
struct Chunk {
  static constexpr std::uint32_t kSize = kChunkSize<Count>;

  // From the lowest up. Places past the chunk's end repeat the first slot, with no weight.
  std::array<std::uint32_t, kSize> slots{};
  std::array<std::uint16_t, kSize> weights{};  // twice the midrank within the chunk, from 0
  std::uint32_t begin = 0;
  std::uint32_t size = 0;
  std::array<std::uint16_t, 2> cuts{};  // bit i: the part counts once it has taken in i + 1
  std::array<float, 2> greatest_strength{-1, -1};  // of those, under any relabelling
  std::array<ChunkBound<Count>, 2> bounds{};
  bool is_untied = false;  // and full

  bool is_large_tie() const { return size > kSize; }

  // The chunk's own share of Step::gain, for the i-th sample that a part takes in: twice its
  // midrank, less i.
  std::uint32_t gain_within(Side side, std::uint32_t i) const {
    return (side == Side::low ? weights[i] : 2 * (size - 1) - weights[size - 1 - i]) - i;
  }
};

// A ranking with its chunks, from the lowest up. HIGH grows from the top, which flips the sign of
// its concordance, and so of its centres here.
template <class Count>
class ChunkedRanking {
 public:
  using Real = RealFor<Count>;

  // One sample that a part takes in. If it is positive, the concordance rises by `gain`; either way
  // it falls by the positives before it. Midranks spare a branch on every tie. The strength is then
  // (concordance - centre)^2 / pairs, times `factor`, which is 0 where there is no cut.
  struct Step {
    Real gain = 0;
    Real centre = 0;
    Real factor = 0;
  };
  using Steps = std::array<Step, kChunkSize<Count>>;

  // Markers with the same ties, such as all that have none, differ only in their slots.
  void load(Pattern from, MinKept min_kept) {
    const bool has_same_chunks =
        !from.is_adjusted() && !pattern.is_adjusted() && from.ends == pattern.ends;
    pattern = std::move(from);
    if (!has_same_chunks) cut_chunks(min_kept.of(pattern.size()));
    for (Chunk<Count>& chunk : chunks) {
      const std::uint32_t* first = &pattern.order[chunk.begin];
      chunk.slots.fill(*first);
      if (!chunk.is_large_tie()) std::copy_n(first, chunk.size, chunk.slots.begin());
    }
  }

  // The i-th step of a chunk, without adjustments. A large tie is one step.
  Step plain_step(const Chunk<Count>& chunk, Side side, std::uint32_t i) const {
    const std::uint32_t before = size_before(chunk, side);
    if (chunk.is_large_tie()) return step_of(0, {}, before + chunk.size);
    const double is_cut = chunk.cuts[index_of(side)] >> i & 1U;
    return step_of(before + chunk.gain_within(side, i), {0, is_cut}, before + i + 1);
  }

  std::uint32_t size_before(const Chunk<Count>& chunk, Side side) const {
    return side == Side::low ? chunk.begin : pattern.size() - chunk.begin - chunk.size;
  }

  Pattern pattern;
  std::vector<Chunk<Count>> chunks;
  std::size_t vast_tie = 0;  // the chunk with most of the samples, or else the number of chunks
  Step whole;
  // By chunk and side. Among many samples few chunks are searched, so there the plain ones are left
  // to be worked out.
  std::vector<std::array<Steps, 2>> steps;

 private:
  static Step step_of(double gain, const Adjustment& adjustment, double size) {
    return {static_cast<Real>(gain), static_cast<Real>(adjustment.centre),
            static_cast<Real>(adjustment.scale / (size + 1))};
  }

  void cut_chunks(std::uint32_t fewest) {
    std::vector<std::uint32_t> first_ties;
    for (std::uint32_t tie = 0, begin = 0; tie < pattern.ends.size(); ++tie) {
      if (tie > 0 && pattern.ends[tie] - begin <= kChunkSize<Count>) continue;
      first_ties.push_back(tie);
      begin = pattern.start_of(tie);
    }
    chunks.assign(first_ties.size(), {});
    steps.assign(pattern.is_adjusted() || std::is_integral_v<Count> ? chunks.size() : 0, {});
    first_ties.push_back(pattern.n_ties());
    for (std::size_t i = 0; i < chunks.size(); ++i) {
      allow_interrupt_at(i);
      weigh_samples(chunks[i], first_ties[i], first_ties[i + 1]);
      for (const Side side : {Side::low, Side::high})
        list_cuts(i, first_ties[i], first_ties[i + 1], side, fewest);
    }
    const auto is_vast = [&](const Chunk<Count>& chunk) {
      return chunk.is_large_tie() && 2 * chunk.size > pattern.size();
    };
    vast_tie = std::find_if(chunks.begin(), chunks.end(), is_vast) - chunks.begin();
    whole = step_of(0, pattern.of_whole(), pattern.size());
  }

  void weigh_samples(Chunk<Count>& chunk, std::uint32_t first_tie, std::uint32_t end_tie) const {
    chunk.begin = pattern.start_of(first_tie);
    chunk.size = pattern.start_of(end_tie) - chunk.begin;
    chunk.is_untied = end_tie - first_tie == kChunkSize<Count>;
    for (std::uint32_t tie = first_tie; !chunk.is_large_tie() && tie < end_tie; ++tie) {
      const std::uint32_t first = pattern.start_of(tie) - chunk.begin;
      const std::uint32_t end = pattern.ends[tie] - chunk.begin;
      std::fill_n(&chunk.weights[first], end - first, static_cast<std::uint16_t>(first + end - 1));
    }
  }

  void list_cuts(std::size_t i, std::uint32_t first_tie, std::uint32_t end_tie, Side side,
                 std::uint32_t fewest) {
    Chunk<Count>& chunk = chunks[i];
    const std::uint32_t before = size_before(chunk, side);
    Step* listed = steps.empty() ? nullptr : steps[i][index_of(side)].data();
    for (std::uint32_t step = 0; listed != nullptr && !chunk.is_large_tie() && step < chunk.size;
         ++step)
      listed[step].gain = static_cast<Real>(before + chunk.gain_within(side, step));
    CutRange range;
    for (std::uint32_t tie = first_tie; tie < end_tie; ++tie) {
      const std::uint32_t size =
          side == Side::low ? pattern.ends[tie] : pattern.size() - pattern.start_of(tie);
      Adjustment by;
      if (pattern.is_adjusted()) by = side == Side::low ? pattern.low[tie] : pattern.high[tie];
      if (size < std::max(fewest, 2U) || by.scale == 0) continue;
      if (side == Side::high) by.centre *= -1;
      const std::uint32_t step = chunk.is_large_tie() ? 0 : size - before - 1;
      chunk.cuts[index_of(side)] |= 1U << step;
      const double factor = by.scale / (size + 1);
      range.add(by, factor, size);
      if (listed == nullptr) continue;
      listed[step].centre = static_cast<Real>(by.centre);
      listed[step].factor = static_cast<Real>(factor);
    }
    if (chunk.cuts[index_of(side)] == 0) return;
    chunk.greatest_strength[index_of(side)] = static_cast<float>(range.greatest_strength);
    if (!chunk.is_large_tie())
      chunk.bounds[index_of(side)] = ChunkBound<Count>(range, before, chunk.size);
  }
};

}  // namespace rocrange
