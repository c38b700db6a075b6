// Bindings for several classes at once. `codes` has each row's class, from 0.
#include <Rcpp.h>

#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include "convert.h"
#include "convert_roc.h"
#include "core/restriction/statistic/part.h"
#include "core/roc/overall.h"
#include "parallel.h"

namespace {

// For each class, of(tally, class) for each marker.
template <class Value, class Of>
std::vector<std::vector<Value>> by_class(SEXP markers, const rocrange::Classes& classes,
                                         const Rcpp::List& runner, Of of) {
  RExecutor executor(runner);
  const std::vector<rocrange::Column> columns = as_columns(markers);
  std::vector<std::vector<Value>> all(classes.sizes.size(), std::vector<Value>(columns.size()));
  executor.start_stage("ranks", static_cast<double>(columns.size()));
  for_each_tally(columns, classes, executor,
                 [&](std::size_t j, const rocrange::Tally& tally, std::size_t /*worker*/) {
                   for (std::size_t k = 0; k < all.size(); ++k) all[k][j] = of(tally, k);
                 });
  return all;
}

}  // namespace

// For each class against the rest, what cpp_roc_areas() gives.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_class_areas(SEXP markers, const Rcpp::IntegerVector& codes, int n_classes,
                           const Rcpp::LogicalVector& lower, const Rcpp::List& runner) {
  using rocrange::Part;
  const auto whole_of = [](const rocrange::Tally& tally, std::size_t k) {
    return Part{rocrange::Side::all, tally.size_of(k), tally.size() - tally.size_of(k),
                tally.concordance(k)};
  };
  Rcpp::List all;
  for (const auto& parts :
       by_class<Part>(markers, as_classes(codes, n_classes), runner, whole_of)) {
    const auto area_of = [&](const Part& part) {
      return (lower[&part - parts.data()] != 0 ? part.reversed() : part).auc();
    };
    all.push_back(Rcpp::List::create(
        Rcpp::Named("area") = pack(parts, area_of),
        Rcpp::Named("n_pos") =
            pack(parts, [](const Part& p) { return static_cast<double>(p.n_pos); }),
        Rcpp::Named("n_neg") =
            pack(parts, [](const Part& p) { return static_cast<double>(p.n_neg); })));
  }
  return all;
}

// `data` comes from roc_data() of any of the classes.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_overall_areas(const Rcpp::List& data, const std::vector<int>& codes, int n_classes,
                             bool are_stages, const std::string& interval, double confidence,
                             const Rcpp::List& runner) {
  const std::vector<rocrange::Marker> markers = as_markers(data);
  rocrange::SampleColumns columns = as_sample_columns(data["samples"]);
  std::vector<int> labels(codes.size());
  columns.labels = labels.data();
  std::vector<rocrange::Study> pairs;
  for (int later = 1; later < n_classes; ++later) {
    for (int earlier = 0; earlier < later; ++earlier) {
      for (std::size_t row = 0; row < codes.size(); ++row)
        labels[row] = codes[row] == later ? 1 : (codes[row] == earlier ? 0 : -1);
      pairs.emplace_back(rocrange::Cohort(columns));
    }
  }
  const rocrange::AucInterval kind = as_interval(interval);
  std::vector<rocrange::Estimate> all(markers.size());
  RExecutor executor(runner);
  executor.start_stage("curves", 1);
  executor.for_each(all.size(), 1, [&](std::size_t j, std::size_t /*worker*/) {
    rocrange::OverallArea overall(are_stages, kind, confidence);
    for (const rocrange::Study& pair : pairs) overall.add(pair, markers[j]);
    all[j] = overall.estimate();
  });
  return pack_estimates(all);
}

// For each marker and class, how many values are not zero, and how many are missing. `matrix` is
// sparse, and has its markers in rows if `by_row`.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_count_non_zeros(const Rcpp::S4& matrix, bool by_row,
                               const Rcpp::IntegerVector& codes, int n_classes) {
  const Rcpp::IntegerVector rows = matrix.slot("i");
  const Rcpp::IntegerVector starts = matrix.slot("p");
  const Rcpp::NumericVector values = matrix.slot("x");
  const Rcpp::IntegerVector dims = matrix.slot("Dim");
  Rcpp::IntegerMatrix non_zero(dims[by_row ? 0 : 1], n_classes);
  Rcpp::IntegerMatrix missing(non_zero.nrow(), n_classes);
  const int* code_of = codes.begin();
  for (int column = 0; column < dims[1]; ++column) {
    for (int k = starts[column], end = starts[column + 1]; k < end; ++k) {
      const int row = rows.begin()[k];
      const double value = values.begin()[k];
      const int code = code_of[by_row ? column : row];
      if (code >= 0 && value != 0)
        ++(std::isnan(value) ? missing : non_zero)(by_row ? row : column, code);
    }
  }
  return Rcpp::List::create(Rcpp::Named("non_zero") = non_zero, Rcpp::Named("missing") = missing);
}
