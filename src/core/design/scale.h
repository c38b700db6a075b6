// A marker on a scale that means the same in every stratum and at all covariates: its quantile
// among comparable samples.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "../data/ranks.h"
#include "design.h"
#include "levels.h"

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
              ? cohort.weight(i)
              : (reference == Reference::balanced ? design.weights()[i] : of_control));
    }
    if (!uses_residuals) return;
    regression = LeastSquares(cohort, weights);
    if (reference != Reference::controls && cohort.n_covariates() > 0)
      retained = regression.retained(cohort);
    if (holds_out_controls()) leverages = regression.leverages(cohort, true);
    if (like != nullptr) normal_scores = like->normal_scores;
    if (!normal_scores.empty() || cohort.has_weights()) return;
    normal_scores.resize(
        std::count_if(cohort.begin(), cohort.end(), [](const Sample& s) { return !s.is_twin(); }));
    for (std::uint32_t rank = 0; rank < normal_scores.size(); ++rank)
      normal_scores[rank] =
          normal_quantile((rank + 0.5) / static_cast<double>(normal_scores.size()));
  }

  // A control fits a scale that it helped to make better than a new one will. So that a curve says
  // what its cut-offs deliver, each is scored as if it were new.
  bool holds_out_controls() const {
    return reference == Reference::controls && !cohort.has_plain_scores();
  }

  // See Scale::level_floor(). With covariates, Scale::keep_tied() does as much.
  bool has_common_floor() const {
    return cohort.n_covariates() == 0 && !cohort.has_plain_scores() &&
           reference != Reference::new_controls;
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
  double retained = 1;                // the share of the variance that the slopes leave
  std::vector<double> leverages;      // of the controls that are held out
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
    if (alignment.has_common_floor()) level_floor();
  }

  // Valid while the scale lives.
  Column scores() const { return alignment_.is_needed ? Column(by_row_.data()) : marker_; }

  // The score of a value in a sample of another cohort; NaN in a stratum without a reference.
  double score_of(double value, const Cohort& cohort, std::uint32_t sample, bool lower) const {
    if (!alignment_.is_needed) return value;
    if (lower ? value <= floor_edges_[1] : value < floor_edges_[0]) return 0;
    if (cohort[sample].stratum >= alignment_.group_of.size()) return kNaN;
    const std::uint32_t group = alignment_.group_of[cohort[sample].stratum];
    if (group != Alignment::kResiduals) return quantiles_[group].at(value, lower);
    const double score = normal_score_.at(value, lower);
    value = score - fit_.at(cohort, sample);
    for (const EndTie& tie : end_ties_)
      value = score == tie.score && !std::isnan(value) ? tie.residual : value;
    value = rounded(value);
    return quantiles_[group].at(value, lower);
  }

  // A threshold on the scale, in the marker's units in one stratum. Covariates would change it.
  double value_of(double score, std::uint32_t stratum, bool lower) const {
    if (!alignment_.is_needed) return score;
    if (stratum >= alignment_.cohort.n_strata() || alignment_.cohort.n_covariates() > 0)
      return kNaN;
    const std::uint32_t group = alignment_.group_of[stratum];
    double value = quantiles_[group].value_at(score, lower);
    if (group == Alignment::kResiduals)
      value = normal_score_.value_at(value + fit_.intercepts[stratum], lower);
    return score > 0 && value < floor_edges_[lower] ? floor_edges_[lower] : value;
  }

 private:
  struct EndTie {
    double score = kNaN;
    double residual = kNaN;
  };

  // A tie at the lowest value, such as "not detected", means the same in every stratum, however
  // many share it there. Its score is 0, below all others.
  void level_floor() {
    const Cohort& cohort = alignment_.cohort;
    std::array<double, 2> lowest{kInfinity, kInfinity};
    double n = 0;
    Column::Reader read(marker_);
    for (std::uint32_t i = 0; i < cohort.size(); ++i) {
      const double value = cohort.copies(i) > 0 ? read(cohort[i].row) : kNaN;
      if (value < lowest[0]) n = 0;
      if (value <= lowest[0]) n += cohort.copies(i);
      if (value < lowest[1] && value != lowest[0])
        lowest = {std::min(value, lowest[0]), std::max(value, lowest[0])};
    }
    if (n < 2 - 1e-9) return;
    floor_edges_ = {threshold_between(lowest[0], lowest[1]),
                    -threshold_between(-lowest[1], -lowest[0])};
    for (const Sample& sample : cohort) {
      if (marker_[sample.row] <= lowest[0]) by_row_[sample.row] = 0;
    }
  }

  // So that residuals that are equal stay tied, in whatever order they were added up.
  static double rounded(double residual) { return std::round(residual * 0x1p30) * 0x1p-30; }

  void take_residuals() {
    const Cohort& cohort = alignment_.cohort;
    const Ranking ranking = rank_marker(marker_, cohort);
    double total = 0;
    for (std::uint32_t i = 0; i < cohort.size(); ++i) total += cohort.weight(i);
    std::vector<double> scores(cohort.size());
    std::vector<bool> is_untied(alignment_.leverages.size());
    double below = 0;
    std::uint32_t start = 0;
    for (std::uint32_t tie = 0; tie < ranking.n_ties(); ++tie) {
      allow_interrupt_at(tie);
      const std::uint32_t end = ranking.ends[tie];
      double tied = 0;
      for (std::uint32_t rank = start; rank < end; ++rank)
        tied += cohort.weight(ranking.order[rank]);
      const double score =
          tied == 1 && !cohort.has_weights()
              ? alignment_.normal_scores[static_cast<std::size_t>(below)]
              : normal_quantile(std::clamp((below + tied / 2) / total, 1e-12, 1 - 1e-12));
      for (std::uint32_t rank = start; rank < end; ++rank) scores[ranking.order[rank]] = score;
      for (std::uint32_t rank = start; rank < end && !is_untied.empty(); ++rank)
        is_untied[ranking.order[rank]] = tied == cohort.weight_of_copy(ranking.order[rank]);
      if (remembers_) normal_score_.add(marker_[cohort[ranking.order[start]].row], score);
      below += tied;
      start = end;
    }
    fit_ = alignment_.regression.fit(cohort, scores);
    const std::vector<double> fitted = alignment_.regression.fitted(cohort, fit_);
    for (std::uint32_t i = 0; i < cohort.size(); ++i) scores[i] -= fitted[i];
    if (!is_untied.empty()) hold_out_residuals(is_untied, scores);
    if (cohort.n_covariates() > 0 && !cohort.has_plain_scores() && ranking.n_ties() > 0)
      end_ties_ = {keep_tied(ranking, 0, scores), keep_tied(ranking, ranking.n_ties() - 1, scores)};
    for (std::uint32_t i = 0; i < cohort.size(); ++i) {
      if (group_of(i) == Alignment::kResiduals && !cohort[i].is_twin())
        by_row_[cohort[i].row] = rounded(scores[i]);
    }
  }

  // The lowest or the highest value, such as "not detected", does not say how far beyond it a
  // sample lies. Its samples share their mean residual, since their order would be the covariates'
  // alone.
  EndTie keep_tied(const Ranking& ranking, std::uint32_t tie,
                   std::vector<double>& residuals) const {
    const std::uint32_t* first = &ranking.order[ranking.start_of(tie)];
    const std::uint32_t* last = ranking.order.data() + ranking.ends[tie];
    double sum = 0;
    double total = 0;
    double n = 0;
    for (const std::uint32_t* i = first; i < last; ++i) {
      sum += alignment_.weights[*i] > 0 ? alignment_.weights[*i] * residuals[*i] : 0;
      total += alignment_.weights[*i];
      n += alignment_.cohort.copies(*i);
    }
    if (n < 2 || total == 0) return {};
    for (const std::uint32_t* i = first; i < last; ++i) residuals[*i] = sum / total;
    return {normal_score_.at(marker_[alignment_.cohort[*first].row], false), sum / total};
  }

  // The residuals of a fit without the control's subject. A control that is tied with another
  // sample stays so, since no cut-off could part them.
  void hold_out_residuals(const std::vector<bool>& is_untied,
                          std::vector<double>& residuals) const {
    const Cohort& cohort = alignment_.cohort;
    std::vector<std::array<double, 2>> sums(cohort.n_subjects());
    for (std::uint32_t i = 0; i < cohort.size(); ++i) {
      if (alignment_.weights[i] == 0) continue;
      sums[cohort.subject(i)][0] += alignment_.weights[i] * residuals[i];
      sums[cohort.subject(i)][1] += alignment_.weights[i];
    }
    for (std::uint32_t i = 0; i < cohort.size(); ++i) {
      const double leverage = std::min(0.9, alignment_.leverages[i]);
      if (alignment_.weights[i] > 0 && is_untied[i])
        residuals[i] +=
            sums[cohort.subject(i)][0] / sums[cohort.subject(i)][1] * leverage / (1 - leverage);
    }
  }

  std::uint32_t group_of(std::uint32_t i) const {
    return alignment_.group_of[alignment_.cohort[i].stratum];
  }

  // In each group, from the lowest value up.
  void take_quantiles(const Column& values, bool of_residuals) {
    const Cohort& cohort = alignment_.cohort;
    const Ranking ranking = rank_marker(values, cohort);
    const auto is_taken = [&](std::uint32_t i) {
      return of_residuals || group_of(i) != Alignment::kResiduals;
    };
    std::vector<std::uint32_t> firsts(alignment_.group_of.size() + 3);
    for (const std::uint32_t i : ranking.order) firsts[group_of(i) + 1] += is_taken(i);
    std::partial_sum(firsts.begin(), firsts.end(), firsts.begin());
    std::vector<std::uint32_t> ends = firsts;
    std::vector<Level> levels(firsts.back());
    std::vector<std::uint32_t> level_of(cohort.size());
    double total = 0;
    for (std::uint32_t rank = 0, tie = 0; rank < ranking.size(); ++rank) {
      allow_interrupt_at(rank);
      tie += static_cast<std::uint32_t>(rank == ranking.ends[tie]);
      const std::uint32_t i = ranking.order[rank];
      if (!is_taken(i)) continue;
      std::uint32_t& end = ends[group_of(i)];
      if (end == firsts[group_of(i)] || levels[end - 1].tie != tie) levels[end++].tie = tie;
      levels[level_of[i] = end - 1].add(alignment_.weights[i], cohort.copies(i), cohort.weight(i));
      total += alignment_.weights[i];
    }
    for (std::size_t group = 0; group + 1 < firsts.size(); ++group) {
      Levels own{levels.data() + firsts[group], levels.data() + ends[group]};
      own.score(alignment_.reference != Reference::new_controls);
      if (alignment_.holds_out_controls()) own.hold_out_controls(total);
      if (!remembers_ || own.first == own.last || std::isnan(own.first->score)) continue;
      remember(own, of_residuals, quantiles_[group], [&](const Level* level) {
        return values[cohort[ranking.order[ranking.start_of(level->tie)]].row];
      });
    }
    for (const std::uint32_t i : ranking.order) {
      if (is_taken(i)) by_row_[cohort[i].row] = levels[level_of[i]].own_score;
    }
  }

  // A held-out sample was scored by its place among the others, and so must a new one be. Only
  // right beside a level does it get that level's score, so that no threshold prints as the level
  // itself.
  template <class ValueOf>
  void remember(const Levels& levels, bool of_residuals, NearestScore& scores,
                ValueOf value_of) const {
    const bool has_gaps =
        alignment_.holds_out_controls() && !of_residuals && levels.last - levels.first > 1;
    for (const Level* level = levels.first; level < levels.last; ++level) {
      const double value = value_of(level);
      const bool is_last = level + 1 == levels.last;
      const auto add_beside = [&](const Level* neighbour, double side, double score) {
        const double beside = value + side * std::abs(value_of(neighbour) - value) / 25;
        if (std::isfinite(beside) && beside != value) scores.add(beside, score);
      };
      if (has_gaps)
        add_beside(level == levels.first ? level + 1 : level - 1, -1, level->score_below);
      scores.add(value, level->score);
      if (has_gaps)
        add_beside(is_last ? level - 1 : level + 1, 1,
                   is_last ? levels.score_above : level[1].score_below);
    }
  }

  const Alignment& alignment_;
  Column marker_;
  bool remembers_;
  std::vector<double> by_row_;
  NearestScore normal_score_;
  LinearFit fit_;
  std::array<EndTie, 2> end_ties_{};
  std::array<double, 2> floor_edges_{kNaN, kNaN};  // for higher values, and for lower
  std::vector<NearestScore> quantiles_;            // of each group
};

}  // namespace rocrange
