// A marker as the restricted analysis sees it under a study's design.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "../../design/follow_up.h"
#include "../../design/interchange.h"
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

// No relabelling of whole subjects keeps such covariates matched.
inline bool has_covariates_within_subjects(const Cohort& cohort) {
  std::vector<std::uint32_t> first(cohort.n_subjects(), cohort.size());
  for (std::uint32_t i = 0; i < cohort.size(); ++i) {
    const std::uint32_t other = first[cohort.subject(i)] = std::min(i, first[cohort.subject(i)]);
    for (std::size_t k = 0; k < cohort.n_covariates(); ++k) {
      if (std::abs(cohort.covariate(i, k) - cohort.covariate(other, k)) >
          1e-9 * std::abs(cohort.covariate(i, k)))
        return true;
    }
  }
  return false;
}

// What the markers of a study with a design share.
struct SearchDesign {
  SearchDesign(const Cohort& all, const Cohort& relabelled)
      : designs(all),
        breaks_ties(has_covariates_within_subjects(all)),
        is_thinned(all.has_subjects() && relabelled.size() < all.size()) {
    if (breaks_ties || all.has_subjects() || all.is_censored())
      interchange.emplace(all, relabelled);
    if (is_thinned || all.is_conditional()) of_relabelled.emplace(relabelled.without_follow_up());
  }

  Designs designs;
  // The residuals of tied values are a function of the covariates, in which the search would find a
  // range.
  bool breaks_ties;
  // Samples that are not tested must not move the scale, or it would fit their subjects best.
  bool is_thinned;
  std::optional<Interchange> interchange;
  std::optional<Designs> of_relabelled;
};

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
  // `design` is null for a cohort without one.
  SearchedMarker(const Column& values, const SearchDesign* design) : raw_(values), design_(design) {
    if (design == nullptr) return;
    if (design->interchange && design->interchange->moves_values()) {
      arranged_ = design->interchange->arranged(values);
      raw_ = Column(arranged_.data());
    }
    blind_ = design->designs.blind(raw_);
    if (design->breaks_ties) untied_ = design->interchange->untied(raw_);
    of_tested_ = design->is_thinned ? design->of_relabelled->blind(raw_) : blind_;
    scale_.emplace(*of_tested_->on_all, design->breaks_ties ? Column(untied_.data()) : raw_);
  }
  SearchedMarker(const SearchedMarker&) = delete;
  SearchedMarker& operator=(const SearchedMarker&) = delete;

  // As the search and the tests see them.
  Column tested() const { return scale_ ? scale_->scores() : raw_; }

  // As a rule sees them: with their ties, and among all samples.
  Column values() const {
    if (untied_.empty() && of_tested_ == blind_) return tested();
    return (of_rule_ ? *of_rule_ : of_rule_.emplace(*blind_->on_all, raw_)).scores();
  }

  Column raw() const { return raw_; }

  // The share of the variance that fitting the covariates leaves to the relabellings.
  double retained() const { return blind_ ? of_tested_->on_all->retained : 1; }

  // `whole` is of the relabelled samples.
  Part counted_in_full(const Part& whole) const {
    return blind_ ? recounted(whole, blind_->design.cohort(), every_sample) : whole;
  }

  // For the estimates; only under a design.
  Estimator estimator() const { return {Designs::reading(blind_, raw_), {raw_}}; }
  // The classes of lost samples would be learnt from other folds, so folds take the stand-ins.
  std::optional<Estimator> estimator_of_folds() const {
    if (!design_->designs.cohort().is_conditional()) return std::nullopt;
    return std::make_optional<Estimator>(*design_->of_relabelled, Marker{raw_});
  }

 private:
  Column raw_;
  const SearchDesign* design_;
  std::vector<double> arranged_;
  std::vector<double> untied_;
  Designs::Pointer blind_;
  Designs::Pointer of_tested_;
  std::optional<Scale> scale_;
  mutable std::optional<Scale> of_rule_;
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
