// Each marker's design: that of the samples which have a value of it.
#pragma once

#include <algorithm>

#include <memory>
#include <utility>
#include <vector>

#include "scale.h"

namespace rocrange {

// A design with the alignments of its ranges, its cut-offs and its AUC.
struct AlignedDesign {
  explicit AlignedDesign(Design from, const AlignedDesign* like = nullptr)
      : design(std::move(from)),
        on_all(design, Reference::all, like == nullptr ? nullptr : &like->on_all),
        on_controls(design, Reference::controls, &on_all),
        on_both(design, Reference::balanced, &on_all) {}

  // Null for a reference that a design does not keep.
  const Alignment* on(Reference kind) const {
    for (const Alignment* alignment : {&on_all, &on_controls, &on_both}) {
      if (alignment->reference == kind) return alignment;
    }
    return nullptr;
  }

  Design design;

  Alignment on_all;
  Alignment on_controls;
  Alignment on_both;
};

// Markers without gaps share one design, unless a correction reads their values.
class Designs {
 public:
  using Pointer = std::shared_ptr<const AlignedDesign>;

  explicit Designs(Cohort cohort, std::vector<Correction> further = {})
      : cohort_(std::make_shared<Cohort>(std::move(cohort))),
        corrections_(corrections_of(*cohort_)) {
    corrections_.insert(corrections_.end(), further.begin(), further.end());
    const auto reads_marker = [](const Correction& correction) { return correction.reads_marker; };
    if (std::none_of(corrections_.begin(), corrections_.end(), reads_marker))
      shared_ = make(cohort_, cohort_->weights(), nullptr);
  }

  const Cohort& cohort() const { return *cohort_; }

  Pointer of(const Column& marker) const {
    if (cohort_->is_complete_in(marker)) return shared_ ? shared_ : of(marker, cohort_->weights());
    const auto complete = std::make_shared<Cohort>(cohort_->complete_in(marker));
    return make(complete, complete->weights(), &marker);
  }

  // Under a bootstrap replicate's weights, for a marker without gaps.
  Pointer of(const Column& marker, Weights given) const {
    return make(cohort_, std::move(given), &marker);
  }

 private:
  Pointer make(const std::shared_ptr<const Cohort>& cohort, Weights given,
               const Column* marker) const {
    return std::make_shared<AlignedDesign>(Design(cohort, std::move(given), corrections_, marker),
                                           cohort == cohort_ ? shared_.get() : nullptr);
  }

  std::shared_ptr<const Cohort> cohort_;
  std::vector<Correction> corrections_;
  Pointer shared_;
};

}  // namespace rocrange
