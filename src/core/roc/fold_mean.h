// The mean over the folds of one or more repeats of K-fold cross-validation. Only predictions of
// one fold are compared: those of different folds come from different models, and leaving a case
// out lowers its own prediction. Each fold is in the others' training sets, which can double its
// sampling variance without showing in the folds' spread.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "../data/cohort.h"
#include "../numerics/intervals.h"

namespace rocrange {

class FoldMean {
 public:
  void add(double value, double sampling_variance, double weight) {
    if (!std::isnan(value)) folds_.push_back({value, sampling_variance, weight});
  }

  double mean() const {
    return sum([](const Fold& fold) { return fold.weight * fold.value; }) / total_weight();
  }

  // Widened so that a normal interval will do.
  double variance(const Cohort& cohort, double confidence) const {
    const auto mean_of = [&](auto of) {
      const auto weight = [&](const Fold& fold) {
        return std::isnan(of(fold)) ? 0 : fold.weight * fold.weight;
      };
      return sum([&](const Fold& fold) { return weight(fold) > 0 ? weight(fold) * of(fold) : 0; }) /
             sum(weight);
    };
    const double centre = mean();
    const double spread =
        mean_of([&](const Fold& fold) { return std::pow(fold.value - centre, 2); });
    const double within = mean_of([](const Fold& fold) { return fold.variance; });
    const double n = std::pow(total_weight(), 2) /
                     sum([](const Fold& fold) { return fold.weight * fold.weight; });
    const double between = n < 1.5 ? kNaN : t_widening(confidence, n - 1) * spread * n / (n - 1);
    return cohort.selection_factor() * std::fmax(between, 2 * within) /
           std::max(1.0, n / cohort.n_repeats());
  }

 private:
  struct Fold {
    double value;
    double variance;
    double weight;
  };

  template <class Of>
  double sum(Of of) const {
    double total = 0;
    for (const Fold& fold : folds_) total += of(fold);
    return total;
  }
  double total_weight() const {
    return sum([](const Fold& fold) { return fold.weight; });
  }

  std::vector<Fold> folds_;
};

}  // namespace rocrange
