// A marker on a scale that means the same in every stratum and at all covariates: its quantile
// among comparable samples.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "../data/ranks.h"
#include "design.h"

namespace rocrange {

// The samples that a value is compared with. A search and its permutation tests must not look at
// the classes, so they use all. A cut-off uses the controls, since a stratum with more cases must
// not get a higher one (Janes and Pepe 2009). `new_controls` stand in for those of a fit, and a
// value beyond all of them passes any cut-off. The AUC must not depend on which class is called
// positive, so it uses both, `balanced` so that the class does not leak into the covariates'
// slopes.
enum class Reference : std::uint8_t { all, controls, new_controls, balanced };

// Gives a number the score of the nearest one that it was made from.
class NearestScore {
 public:
  // Values must come in rising order.
  void add(double value, double score) {
    if (!scores_.empty()) {
      edges_.push_back(threshold_between(last_, value));
      edges_for_lower_.push_back(-threshold_between(-value, -last_));
    }
    scores_.push_back(score);
    last_ = value;
  }

  // A value on an edge goes up; or down, for a rule that calls lower values positive.
  double at(double value, bool lower) const {
    if (scores_.empty() || std::isnan(value)) return kNaN;
    return scores_[lower
                       ? std::lower_bound(edges_for_lower_.begin(), edges_for_lower_.end(), value) -
                             edges_for_lower_.begin()
                       : std::upper_bound(edges_.begin(), edges_.end(), value) - edges_.begin()];
  }

  // The t for which `x >= t` holds just when `at(x) >= score`; or likewise with <=, if `lower`.
  double value_at(double score, bool lower) const {
    if (scores_.empty() || std::isnan(score)) return kNaN;
    const auto above = lower ? std::upper_bound(scores_.begin(), scores_.end(), score)
                             : std::lower_bound(scores_.begin(), scores_.end(), score);
    if (above == scores_.begin()) return -kInfinity;
    if (above == scores_.end()) return kInfinity;
    return (lower ? edges_for_lower_ : edges_)[above - scores_.begin() - 1];
  }

 private:
  std::vector<double> scores_;
  std::vector<double> edges_;
  std::vector<double> edges_for_lower_;
  double last_ = 0;
};

// Which samples are ranked together, and on what. It is the same for all markers without gaps.
//
// A value is ranked among those of its stratum. But with covariates it is the residual of its
// normal score, from a regression on them, that is ranked among all. Each stratum goes by its own
// size:
// - A small one's ranks would throw away the size of a difference, so for ranges its normal scores
//   are centred on their mean, and ranked among those of all small strata.
// - Both samples of a centred pair never lie in one range, so pairs are pooled as they are.
// - For cut-offs, small strata are pooled too: their few controls give no quantile.
//
// If all strata are pooled, that is the marker's own order, and so it keeps its units.
class Alignment {
 public:
  // `like` is one of the same samples, whose normal scores need not be found again.
  Alignment(const Design& design, Reference kind, const Alignment* like = nullptr)
      : cohort(design.cohort()), reference(kind) {
    const StratumKind least =
        reference == Reference::controls ? StratumKind::large : StratumKind::small;
    is_needed =
        cohort.n_covariates() > 0 || (cohort.is_confounded() && reference != Reference::balanced &&
                                      cohort.largest_kind() <= least);
    if (!is_needed) return;
    for (std::uint32_t s = 0; s < cohort.n_strata(); ++s) {
      const bool is_centred =
          cohort.n_covariates() > 0 ||
          (reference == Reference::all && cohort.kind_of(s) == StratumKind::small);
      group_of.push_back(is_centred ? kResiduals : (cohort.kind_of(s) > least ? kPooled : s + 2));
      (is_centred ? uses_residuals : uses_values) = true;
    }
    weights.reserve(cohort.size());
    for (std::uint32_t i = 0; i < cohort.size(); ++i) {
      allow_interrupt_at(i);
      const double of_control = cohort[i].positive ? 0 : design.corrected()[i];
      weights.push_back(
          reference == Reference::all
              ? 1
              : (reference == Reference::balanced ? design.weights()[i] : of_control));
    }
    if (!uses_residuals) return;
    regression = LeastSquares(cohort, weights);
    if (like != nullptr) normal_scores = like->normal_scores;
    for (auto rank = static_cast<std::uint32_t>(normal_scores.size());
         !cohort.has_weights() && rank < cohort.size(); ++rank) {
      normal_scores.push_back(normal_quantile((rank + 0.5) / cohort.size()));
    }
  }

  // The first two groups. The others are one stratum each.
  static constexpr std::uint32_t kResiduals = 0;
  static constexpr std::uint32_t kPooled = 1;

  const Cohort& cohort;  // the design's, which must outlive this
  Reference reference;
  bool is_needed = false;
  bool uses_residuals = false;
  bool uses_values = false;
  std::vector<std::uint32_t> group_of;  // each stratum
  std::vector<double> weights;          // of each sample as a reference
  LeastSquares regression;
  std::vector<double> normal_scores;  // of each rank without ties or weights
};

// One marker on the scale. Where none is needed, its scores are its values.
class Scale {
 public:
  // Only a scale that is made `for_new_samples` can give theirs.
  Scale(const Alignment& alignment, const Column& marker, bool for_new_samples = false)
      : alignment_(alignment), marker_(marker), remembers_(for_new_samples) {
    if (!alignment.is_needed) return;
    by_row_.assign(alignment.cohort.n_rows(), kNaN);
    if (remembers_) quantiles_.resize(alignment.group_of.size() + 2);
    if (alignment.uses_residuals) {
      take_residuals();
      // The AUC needs only their order.
      if (alignment.reference != Reference::balanced) take_quantiles(Column(by_row_.data()), true);
    }
    if (alignment.uses_values) take_quantiles(marker, false);
  }

  // Valid while the scale lives.
  Column scores() const { return alignment_.is_needed ? Column(by_row_.data()) : marker_; }

  // The score of a value in a sample of another cohort; NaN in a stratum without a reference.
  double score_of(double value, const Cohort& cohort, std::uint32_t sample, bool lower) const {
    if (!alignment_.is_needed) return value;
    if (cohort[sample].stratum >= alignment_.group_of.size()) return kNaN;
    const std::uint32_t group = alignment_.group_of[cohort[sample].stratum];
    if (group == Alignment::kResiduals)
      value = residual(normal_score_.at(value, lower), cohort, sample);
    return quantiles_[group].at(value, lower);
  }

  // A threshold on the scale, in the marker's units in one stratum. Covariates would change it.
  double value_of(double score, std::uint32_t stratum, bool lower) const {
    if (!alignment_.is_needed) return score;
    if (stratum >= alignment_.cohort.n_strata() || alignment_.cohort.n_covariates() > 0)
      return kNaN;
    const std::uint32_t group = alignment_.group_of[stratum];
    const double value = quantiles_[group].value_at(score, lower);
    if (group != Alignment::kResiduals) return value;
    return normal_score_.value_at(value + fit_.intercepts[stratum], lower);
  }

 private:
  // Rounded, so that residuals that are equal stay tied in whatever order they were added up.
  double residual(double normal_score, const Cohort& cohort, std::uint32_t sample) const {
    return std::round((normal_score - fit_.at(cohort, sample)) * 0x1p30) * 0x1p-30;
  }

  void take_residuals() {
    const Cohort& cohort = alignment_.cohort;
    const Ranking ranking = rank_marker(marker_, cohort);
    double total = 0;
    for (std::uint32_t i = 0; i < cohort.size(); ++i) total += cohort.weight(i);
    std::vector<double> scores(cohort.size());
    double below = 0;
    std::uint32_t start = 0;
    for (std::uint32_t tie = 0; tie < ranking.n_ties(); ++tie) {
      allow_interrupt_at(tie);
      const std::uint32_t end = ranking.ends[tie];
      double tied = 0;
      for (std::uint32_t rank = start; rank < end; ++rank)
        tied += cohort.weight(ranking.order[rank]);
      const double score =
          end - start == 1 && !cohort.has_weights()
              ? alignment_.normal_scores[start]
              : normal_quantile(std::clamp((below + tied / 2) / total, 1e-12, 1 - 1e-12));
      for (std::uint32_t rank = start; rank < end; ++rank) scores[ranking.order[rank]] = score;
      if (remembers_) normal_score_.add(marker_[cohort[ranking.order[start]].row], score);
      below += tied;
      start = end;
    }
    fit_ = alignment_.regression.fit(cohort, scores);
    for (std::uint32_t i = 0; i < cohort.size(); ++i) {
      if (group_of(i) == Alignment::kResiduals)
        by_row_[cohort[i].row] = residual(scores[i], cohort, i);
    }
  }

  std::uint32_t group_of(std::uint32_t i) const {
    return alignment_.group_of[alignment_.cohort[i].stratum];
  }

  // A value's score is (the weight below it + half that tied with it + m / 2) / (all weight + m),
  // for a mean weight m. Without weights, a reference sample thus gets its midrank / (n + 1).
  void take_quantiles(const Column& values, bool of_residuals) {
    struct Group {
      double total = 0;
      double n = 0;
      double below = 0;
      double tied = 0;
      double score = kNaN;
    };
    const Cohort& cohort = alignment_.cohort;
    std::vector<Group> groups(alignment_.group_of.size() + 2);
    const Ranking ranking = rank_marker(values, cohort);
    for (const std::uint32_t i : ranking.order) {
      if (!of_residuals && group_of(i) == Alignment::kResiduals) continue;
      groups[group_of(i)].total += alignment_.weights[i];
      groups[group_of(i)].n += alignment_.weights[i] > 0 ? cohort.copies(i) : 0;
    }
    const std::uint32_t* first = ranking.order.data();
    for (std::uint32_t tie = 0; tie < ranking.n_ties(); ++tie) {
      allow_interrupt_at(tie);
      const std::uint32_t end = ranking.ends[tie];
      const std::uint32_t* last = ranking.order.data() + end;
      const double value = values[cohort[*first].row];
      for (const std::uint32_t* i = first; i < last; ++i) {
        groups[group_of(*i)].tied += alignment_.weights[*i];
        groups[group_of(*i)].score = kNaN;
      }
      for (; first < last; ++first) {
        Group& group = groups[group_of(*first)];
        if (!of_residuals && group_of(*first) == Alignment::kResiduals) continue;
        if (std::isnan(group.score) && group.n > 0) {
          const double mean =
              alignment_.reference == Reference::new_controls ? 0 : group.total / group.n;
          group.score = (group.below + (group.tied + mean) / 2) / (group.total + mean);
          group.below += std::exchange(group.tied, 0);
          if (remembers_) quantiles_[group_of(*first)].add(value, group.score);
        }
        by_row_[cohort[*first].row] = group.score;
      }
    }
  }

  const Alignment& alignment_;
  Column marker_;
  bool remembers_;
  std::vector<double> by_row_;
  NearestScore normal_score_;
  LinearFit fit_;
  std::vector<NearestScore> quantiles_;  // of each group
};

}  // namespace rocrange
