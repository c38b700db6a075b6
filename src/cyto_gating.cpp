// Bindings from FCS bytes to gated events.
#include <Rcpp.h>

#include <cmath>
#include <string>
#include <vector>

#include "convert.h"
#include "core/cyto/fcs.h"
#include "core/cyto/gates.h"
#include "core/cyto/landmarks.h"
#include "core/cyto/polygon.h"
#include "parallel.h"

namespace {

namespace cyto = rocrange::cyto;
using Rcpp::Named;

// `core` comes from tree_for_core().
std::vector<std::vector<cyto::Condition>> as_rules(const Rcpp::List& core) {
  const Rcpp::IntegerVector node = core["node"];
  const Rcpp::IntegerVector marker = core["marker"];
  const Rcpp::LogicalVector is_above = core["is_above"];
  const Rcpp::NumericVector cutoff = core["cutoff"];
  std::vector<std::vector<cyto::Condition>> rules(Rf_xlength(core["parents"]));
  for (R_xlen_t i = 0; i < node.size(); ++i)
    rules.at(node[i]).push_back({marker[i], is_above[i] != 0, cutoff[i]});
  return rules;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
std::vector<std::string> cpp_fcs_text(const Rcpp::RawVector& bytes) {
  return cyto::split_text(bytes.begin(), bytes.size());
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_fcs_events(const Rcpp::RawVector& bytes, const std::vector<int>& widths,
                                   const std::vector<int>& used_bits, bool is_big_endian,
                                   int n_events) {
  Rcpp::NumericMatrix events(Rcpp::no_init(n_events, static_cast<int>(widths.size())));
  cyto::decode_events(bytes.begin(), bytes.size(), {widths, used_bits, is_big_endian}, n_events,
                      events.begin());
  return events;
}

// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_cyto_landmarks(const std::vector<double>& values, bool are_asinh) {
  const cyto::Landmarks found = cyto::find_landmarks(values, are_asinh);
  return {found.low, found.high};
}

// Whether each event is inside, by the two `columns`, from 1. `corners` has a column for each.
// [[Rcpp::export(rng = false)]]
Rcpp::LogicalVector cpp_cyto_inside(SEXP events, const std::vector<int>& columns,
                                    const Rcpp::NumericMatrix& corners, const Rcpp::List& runner) {
  const cyto::Polygon polygon({corners.column(0).begin(), corners.column(0).end()},
                              {corners.column(1).begin(), corners.column(1).end()});
  const std::vector<rocrange::Column> channels = as_columns(events);
  const rocrange::Column x = channels.at(columns.at(0) - 1);
  const rocrange::Column y = channels.at(columns.at(1) - 1);
  Rcpp::LogicalVector inside(Rcpp::no_init(Rf_nrows(events)));
  RExecutor executor(runner);
  rocrange::for_each_range(
      executor, inside.size(), 16384, 0,
      [&, to = inside.begin(), missing = NA_LOGICAL](std::size_t first, std::size_t last) {
        for (std::size_t i = first; i < last; ++i) {
          const double across = x[i];
          const double up = y[i];
          to[i] = std::isnan(across) || std::isnan(up)
                      ? missing
                      : static_cast<int>(polygon.holds(across, up));
        }
      });
  return inside;
}

// Which nodes can hold events, or where siblings fail to partition their parent.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_cyto_check(const Rcpp::List& core) {
  const cyto::Tree tree(Rcpp::as<std::vector<int>>(core["parents"]));
  const auto rules = as_rules(core);
  try {
    const cyto::Gates gates(tree, rules, Rcpp::as<int>(core["n_markers"]));
    Rcpp::LogicalVector is_reached(tree.size());
    for (int node = 0; node < tree.size(); ++node)
      is_reached[node] = static_cast<int>(gates.is_reached(node));
    return Rcpp::List::create(Named("is_reached") = is_reached);
  } catch (const cyto::NoPartition& fault) {
    return Rcpp::List::create(
        Named("parent") = fault.parent, Named("holders") = fault.holders,
        Named("low") = pack(fault.box, [](const cyto::Range& r) { return r.low; }),
        Named("high") = pack(fault.box, [](const cyto::Range& r) { return r.high; }));
  }
}

// The number of each event's leaf among the leaves. `columns` has each marker's, from 1, and
// `inside` says for each polygon which events it holds.
// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_cyto_gate(SEXP events, const std::vector<int>& columns,
                                  const Rcpp::List& inside, const Rcpp::List& core,
                                  const Rcpp::List& runner) {
  const cyto::Tree tree(Rcpp::as<std::vector<int>>(core["parents"]));
  const auto rules = as_rules(core);
  const std::vector<rocrange::Column> channels = as_columns(events);
  std::vector<rocrange::Column> markers;
  markers.reserve(columns.size());
  for (const int column : columns) markers.push_back(channels.at(column - 1));
  for (SEXP of_polygon : inside) markers.push_back(as_column(of_polygon));
  Rcpp::IntegerVector leaves(Rcpp::no_init(Rf_nrows(events)));
  RExecutor executor(runner);
  cyto::Gates(tree, rules, static_cast<int>(markers.size()))
      .gate(markers, leaves.size(), leaves.begin(), executor);

  std::vector<int> codes(tree.size() + 1, NA_INTEGER);
  for (std::size_t k = 0; k < tree.leaves.size(); ++k)
    codes[tree.leaves[k] + 1] = static_cast<int>(k) + 1;
  for (int& leaf : leaves) leaf = codes[leaf + 1];
  return leaves;
}
