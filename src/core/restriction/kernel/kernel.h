// The interface behind which every kernel stands. A kernel scans a marker under the 64
// relabellings of a block, and gives each one's strengths, rounded. Whoever needs to tell closer
// values apart calls the exact scan, so all kernels lead to the same counts.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <stdexcept>
#include <utility>
#include <vector>

#include "../../resampling/relabelling.h"
#include "../statistic/adjustment.h"

namespace rocrange {

// Above any strength, yet finite, so that 0 times it is 0.
constexpr float kOutOfReach = 1e12F;

// So many markers of the usual size stay in a processor's cache from one block to the next.
constexpr std::size_t kMarkersInCache = 64;

using LaneValues = std::array<float, kLanes>;

// The strengths of the best part that the caller must tell apart. One below `floor` or its lane's
// floor may come out lower still. One above `ceiling` may come out as any value above that, and one
// within the `gap` as any value there.
struct SearchLimits {
  float floor = 0;
  float ceiling = kOutOfReach;
  std::array<float, 2> gap{};
  LaneValues lane_floor{};
  float whole_floor = 0;  // below which the caller has no use for the whole sample's strength

  // In each lane of a vector, from `lane` on.
  template <class Reals>
  ROCRANGE_INLINE void load_floors(std::uint32_t lane, Reals& to) const {
    Simd<float, sizeof to / sizeof to[0]> floors;
    std::memcpy(&floors, &lane_floor[lane], sizeof floors);
    to = __builtin_convertvector(floors, Reals);
    raise_to(to, Reals{} + floor);
  }

  // From the floors to the strengths that a part needs in order to matter, given the best so far.
  template <class Reals>
  ROCRANGE_INLINE void raise_floors(const Reals& best, Reals& floors) const {
    raise_to(floors, best);
    raise_to(floors, best > gap[0] ? Reals{} + gap[1] : Reals{});
    floors = best > ceiling ? Reals{} + kOutOfReach : floors;
  }
};

// What a scan finds under each relabelling.
struct LaneScores {
  std::array<double, kLanes> n_pos{};        // of the whole sample, exactly
  std::array<double, kLanes> concordance{};  // likewise
  LaneValues whole{};                        // its strength
  LaneValues best{};                         // the best part's strength
};

// What a kernel promises.
struct KernelContract {
  std::uint32_t most_samples = 0;
  float relative_error = 0;  // of a strength
};

// The job that a kernel is chosen for.
struct Workload {
  std::size_t n_markers = 0;
  std::uint32_t n_samples = 0;  // the most that a marker has
  MinKept min_kept;
  bool is_adjusted = false;  // whether the patterns are
  // Every marker has the slots 0, 1, 2, ... as its ranks, and most relabellings need a full search.
  bool is_in_slot_order = false;
  double samples_per_slot = 0;  // on average, outside a marker's largest tie
};

// Scans markers under one block of relabellings. One thread uses it at a time.
class Scanner {
 public:
  virtual ~Scanner() = default;

  // May return false, with the scores unwritten, if no lane reaches any of its floors.
  virtual bool scan(std::size_t marker, const SearchLimits& limits, LaneScores& scores) = 0;
};

// Holds a workload's markers, in the form that its scan needs.
class Kernel {
 public:
  virtual ~Kernel() = default;

  virtual KernelContract contract() const = 0;

  // `pattern.order` holds slots of the relabeller. Threads may load different markers at once.
  virtual void load(std::size_t marker, Pattern pattern) = 0;
  virtual const Pattern& pattern(std::size_t marker) const = 0;

  // `labels` must outlive the scanner.
  virtual std::unique_ptr<Scanner> scanner(const LabelBlock& labels) const = 0;
};

using ChooseKernel = std::function<std::unique_ptr<Kernel>(const Workload&)>;

// A kernel made of a `Method`, which has a contract(workload), a `Marker` that can load(pattern,
// min_kept) and holds the first as `pattern`, and a scan(marker, limits, scores) for the labels
// that it was made with.
template <class Method>
class KernelOf final : public Kernel {
 public:
  explicit KernelOf(const Workload& workload) : workload_(workload), markers_(workload.n_markers) {
    if (workload.n_samples > Method::contract(workload).most_samples) {
      throw std::length_error("a kernel was given more samples than it can take");
    }
  }

  KernelContract contract() const override { return Method::contract(workload_); }

  void load(std::size_t marker, Pattern pattern) override {
    markers_[marker].load(std::move(pattern), workload_.min_kept);
  }

  const Pattern& pattern(std::size_t marker) const override { return markers_[marker].pattern; }

  std::unique_ptr<Scanner> scanner(const LabelBlock& labels) const override {
    return std::make_unique<BlockScanner>(*this, labels);
  }

 private:
  class BlockScanner final : public Scanner {
   public:
    BlockScanner(const KernelOf& kernel, const LabelBlock& labels)
        : markers_(kernel.markers_), method_(kernel.workload_, labels) {}

    bool scan(std::size_t marker, const SearchLimits& limits, LaneScores& scores) override {
      return method_.scan(markers_[marker], limits, scores);
    }

   private:
    const std::vector<typename Method::Marker>& markers_;
    Method method_;
  };

  Workload workload_;
  std::vector<typename Method::Marker> markers_;
};

// The `Marker` of a method that needs nothing but the pattern.
struct PlainPattern {
  void load(Pattern from, MinKept /*min_kept*/) { pattern = std::move(from); }

  Pattern pattern;
};

}  // namespace rocrange
