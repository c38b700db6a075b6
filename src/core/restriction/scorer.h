// Scores markers under a block of relabellings, on the fastest path that the processor has.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "chunks.h"
#include "ladder.h"
#include "lanes.h"
#include "relabelling.h"
#include "running_counts.h"
#include "scan.h"

// GCC on Windows can spill 32-byte vectors to a misaligned stack (GCC bug 54412).
#if defined(__x86_64__) && !defined(_WIN32)
#define ROCRANGE_AVX
#endif

namespace rocrange {

enum class Path : std::uint8_t { reference, portable, avx2, avx512 };

inline Path fastest_path() {
#ifdef ROCRANGE_AVX
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq")) return Path::avx512;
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

  // `marker.ranking.order` holds slots of the relabeller. `interest` is for the restricted test.
  void score(const ChunkedRanking& marker, const Interest& interest) {
    run(marker, Job::striding, interest);
  }

  // For a marker whose ranks are the slots in order, in at most kMostSamplesInFloats.
  // All markers of one scorer must be scored this way, or none.
  void score_in_order(const ChunkedRanking& marker) { run(marker, Job::in_order, kEverything); }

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
  enum class Job : std::uint8_t { striding, in_order };
  static constexpr Interest kEverything{};

  void run(const ChunkedRanking& marker, Job job, const Interest& interest) {
    marker_ = &marker;
    if (path_ == Path::reference) return score_one_by_one();
#ifdef ROCRANGE_AVX
    if (path_ == Path::avx512) return score_with_avx512(job, interest);
    if (path_ == Path::avx2) return score_with_avx2(job, interest);
#endif
    score_in_vectors<16>(job, interest);
  }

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

  template <std::uint32_t Bytes>
  ROCRANGE_INLINE void score_in_vectors(Job job, const Interest& interest) {
    const std::uint32_t n = marker_->ranking.size();
    const std::uint32_t fewest = min_kept_.of(n);
    if (job == Job::in_order) {
      RunningCounts<Bytes / sizeof(float)> counts(n, scratch_);
      if (!std::exchange(has_counts_, true)) counts.fill(labels_, fewest);
      counts.score(marker_->ranking.ends, scores_);
    } else if (n <= kMostSamplesInFloats) {
      LaneScan<float, Bytes / sizeof(float)>(*marker_, labels_, interest, fewest)
          .score(scratch_, scores_);
    } else {
      LaneScan<double, Bytes / sizeof(double)>(*marker_, labels_, interest, fewest)
          .score(scratch_, scores_);
    }
  }

#ifdef ROCRANGE_AVX
  [[gnu::target("avx2,fma")]] void score_with_avx2(Job job, const Interest& interest) {
    score_in_vectors<32>(job, interest);
  }

  [[gnu::target("avx512bw,avx512dq")]] void score_with_avx512(Job job, const Interest& interest) {
    score_in_vectors<64>(job, interest);
  }
#endif

  Path path_;
  MinKept min_kept_;
  LabelBlock labels_;
  const ChunkedRanking* marker_ = nullptr;
  LaneScores scores_;
  VectorStore scratch_;
  bool has_counts_ = false;
};

}  // namespace rocrange
