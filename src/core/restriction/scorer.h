// Scores markers under a block of relabellings, on the fastest path that the processor has.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "chunks.h"
#include "ladder.h"
#include "lanes.h"
#include "relabelling.h"
#include "scan.h"

// GCC on Windows can spill 32-byte vectors to a misaligned stack (GCC bug 54412).
#if defined(__x86_64__) && !defined(_WIN32)
#define ROCRANGE_AVX2
#endif

namespace rocrange {

enum class Path : std::uint8_t { reference, portable, avx2 };

inline Path fastest_path() {
#ifdef ROCRANGE_AVX2
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return Path::avx2;
#endif
  return Path::portable;
}

// No sum of twice the midranks passes n^2, which is exact in a float up to 2^24.
constexpr std::uint32_t kMostSamplesInFloats = 4096;

class Scorer {
 public:
  Scorer(Path path, MinKept min_kept, const Relabeller& relabeller, std::size_t block)
      : path_(path), min_kept_(min_kept) {
    relabeller.fill(block, labels_);
  }

  // `marker.ranking.order` holds slots of the relabeller. Test::restricted scores both tests.
  void score(Test test, const ChunkedRanking& marker, const Interest& interest) {
    marker_ = &marker;
    if (path_ == Path::reference) return score_one_by_one();
#ifdef ROCRANGE_AVX2
    if (path_ == Path::avx2) return score_with_avx2(test, interest);
#endif
    score_in_vectors<16>(test, interest);
  }

  // Rounded; see Interest for which lanes they are right in.
  const LaneStrengths& strengths(Test test) const { return scores_.strength[test]; }

  std::uint32_t level(Test test, std::uint32_t lane, const Ladder& ladder) const {
    return ladder.level(scores_.strength[test][lane], [&] {
      if (test == Test::restricted) return exact_optimum(lane).best;
      const auto n_pos = static_cast<std::int64_t>(scores_.n_pos[lane]);
      return Part{Side::all, n_pos, marker_->ranking.size() - n_pos,
                  static_cast<std::int64_t>(scores_.concordance[lane])};
    });
  }

 private:
  Optimum exact_optimum(std::uint32_t lane) const {
    return find_optimum(marker_->ranking, lane_labels(labels_, lane), min_kept_);
  }

  void score_one_by_one() {
    for (std::uint32_t lane = 0; lane < kLanes; ++lane) {
      const Optimum optimum = exact_optimum(lane);
      scores_.n_pos[lane] = static_cast<double>(optimum.whole.n_pos);
      scores_.concordance[lane] = static_cast<double>(optimum.whole.concordance);
      for (const Test test : kBothTests) {
        scores_.strength[test][lane] = static_cast<float>(optimum[test].strength());
      }
    }
  }

  template <std::uint32_t Bytes, class Scalar>
  ROCRANGE_INLINE void score_in(Test test, const Interest& interest) {
    LaneScan<Scalar, Bytes / sizeof(Scalar)> scan(*marker_, labels_, interest,
                                                  min_kept_.of(marker_->ranking.size()));
    if (test == Test::global) return scan.score_whole(scores_);
    scan.score_optimum(scratch_, scores_);
  }

  template <std::uint32_t Bytes>
  ROCRANGE_INLINE void score_in_vectors(Test test, const Interest& interest) {
    if (marker_->ranking.size() <= kMostSamplesInFloats) {
      score_in<Bytes, float>(test, interest);
    } else {
      score_in<Bytes, double>(test, interest);
    }
  }

#ifdef ROCRANGE_AVX2
  [[gnu::target("avx2,fma")]] void score_with_avx2(Test test, const Interest& interest) {
    score_in_vectors<32>(test, interest);
  }
#endif

  Path path_;
  MinKept min_kept_;
  LabelBlock labels_;
  const ChunkedRanking* marker_ = nullptr;
  LaneScores scores_;
  std::vector<std::byte> scratch_;
};

}  // namespace rocrange
