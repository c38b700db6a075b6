// Each marker's design: that of the samples which have a value of it.
#pragma once

#include <memory>
#include <utility>

#include "scale.h"

namespace rocrange {

// A design with the alignments of its ranges, its cut-offs and its AUC.
struct AlignedDesign {
  // What needs neither the marker nor the given weights is shared with a design `like` this.
  explicit AlignedDesign(Design from, const AlignedDesign* like = nullptr)
      : design(std::move(from)),
        on_all(like != nullptr ? like->on_all
                               : std::make_shared<Alignment>(design, Reference::all)),
        on_controls(design, Reference::controls, on_all.get()),
        on_both(design, Reference::balanced, on_all.get()) {
    if (like != nullptr) {
      contrast = like->contrast;
    } else if (!design.cohort().has_rank_test()) {
      contrast = std::make_shared<Influence>(design.contrast());
    }
  }

  // Null for a reference that a design does not keep.
  const Alignment* on(Reference kind) const {
    for (const Alignment* alignment : {on_all.get(), &on_controls, &on_both}) {
      if (alignment->reference == kind) return alignment;
    }
    return nullptr;
  }

  Design design;
  std::shared_ptr<const Alignment> on_all;
  Alignment on_controls;
  Alignment on_both;
  std::shared_ptr<const Influence> contrast;  // of the blind design
};

// Markers without gaps share one design, unless it reads their values.
class Designs {
 public:
  using Pointer = std::shared_ptr<const AlignedDesign>;

  explicit Designs(Cohort cohort)
      : shared_(std::make_shared<AlignedDesign>(Design(std::move(cohort)))) {
    const Cohort& own = shared_->design.cohort();
    if (own.is_conditional())
      without_twins_ = own.subset([&](std::uint32_t i) { return !own[i].is_twin(); });
  }

  const Cohort& cohort() const {
    return shared_->design.reads_marker() ? without_twins_ : shared_->design.cohort();
  }

  // Of all samples, or those that have the marker, but without a look at its values.
  const Pointer& blind() const { return shared_; }
  Pointer blind(const Column& marker) const {
    if (cohort().is_complete_in(marker)) return shared_;
    return std::make_shared<AlignedDesign>(Design(cohort().complete_in(marker)));
  }

  Pointer of(const Column& marker) const { return reading(blind(marker), marker); }

  // Under a bootstrap replicate's weights, for a marker without gaps.
  Pointer of(const Column& marker, Weights given) const {
    return make(*shared_, std::move(given), marker);
  }

  // From the marker's blind design.
  static Pointer reading(const Pointer& blind, const Column& marker) {
    return blind->design.reads_marker() ? make(*blind, blind->design.given(), marker) : blind;
  }

 private:
  static Pointer make(const AlignedDesign& blind, Weights given, const Column& marker) {
    const auto on = [&](const Column& scores) {
      return std::make_shared<AlignedDesign>(Design(blind.design, std::move(given), scores),
                                             &blind);
    };
    if (!blind.design.reads_marker()) return on(marker);
    return on(Scale(blind.on_both.is_needed ? blind.on_both : *blind.on_all, marker).scores());
  }

  Pointer shared_;
  Cohort without_twins_;
};

}  // namespace rocrange
