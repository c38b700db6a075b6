// A marker as the restricted analysis sees it under a study's design.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "../../design/follow_up.h"
#include "../../design/subject_sizes.h"
#include "../../roc/estimator.h"
#include "rule.h"

namespace rocrange {

// The samples that are relabelled, in the sets that the design allows. They are chosen so that the
// classes are alike under the null hypothesis, and the tests need no weights.
inline Cohort relabelled_cohort(const Cohort& all) {
  Cohort cohort = all.is_censored() ? with_like_follow_up(all) : all;
  if (all.has_subjects()) cohort = with_like_subject_sizes(cohort);
  return all.n_covariates() > 0 ? with_propensity_sets(cohort) : cohort;
}

// Null for a cohort without a design.
inline std::shared_ptr<const Designs> designs_of(const Cohort& cohort) {
  return cohort.has_design() ? std::make_shared<Designs>(cohort) : nullptr;
}

// `part` with the class sizes of all the samples for which `keep` is true, relabelled or not.
template <class Keep>
Part recounted(Part part, const Cohort& cohort, Keep keep) {
  part.n_pos = part.n_neg = 0;
  for (std::uint32_t i = 0; i < cohort.size(); ++i) {
    if (keep(i) && !cohort[i].lost) ++(cohort[i].positive ? part.n_pos : part.n_neg);
  }
  return part;
}

// A marker's values on the scale on which ranges are searched, which never looks at the classes.
class SearchedMarker {
 public:
  // `designs` is null for a cohort without a design.
  SearchedMarker(const Column& values, const Designs* designs) : raw_(values) {
    if (designs == nullptr) return;
    aligned_ = designs->of(values);
    scale_.emplace(aligned_->on_all, values);
  }

  Column values() const { return scale_ ? scale_->scores() : raw_; }

  // `whole` is of the relabelled samples.
  Part counted_in_full(const Part& whole) const {
    return aligned_ ? recounted(whole, aligned_->design.cohort(), every_sample) : whole;
  }

  // For the estimates; only under a design.
  Estimator estimator() const { return {aligned_, {raw_}}; }

 private:
  Column raw_;
  std::shared_ptr<const AlignedDesign> aligned_;
  std::optional<Scale> scale_;
};

// Whether a sample of the estimator's cohort is in a rule's range.
inline auto in_range(const Rule& rule, const Column& searched, const Estimator& estimator) {
  return [rule, searched, &cohort = estimator.cohort()](std::uint32_t sample) {
    return rule.keeps(searched[cohort[sample].row]);
  };
}

// `range` with the cut-off that is best within it, on the scale of the estimator's scores.
// `auc` is the range's.
inline Rule learn_adjusted_rule(const Rule& range, double auc, const Column& searched,
                                const Estimator& estimator) {
  const auto keep = in_range(range, searched, estimator);
  return with_cutoff(range, std::isnan(auc) ? 0 : auc - 0.5, [&](bool lower) {
    return lower ? estimator.reversed_curve(keep) : estimator.curve(keep);
  });
}

}  // namespace rocrange
