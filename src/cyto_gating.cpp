// Bindings from FCS bytes to gated events.
#include <Rcpp.h>

#include <string>
#include <vector>

#include "convert.h"
#include "core/cyto/fcs.h"
#include "core/cyto/gates.h"
#include "core/cyto/landmarks.h"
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
Rcpp::List cpp_cyto_landmarks(const std::vector<double>& values) {
  const cyto::Landmarks found = cyto::find_landmarks(values);
  return Rcpp::List::create(Named("low") = found.low, Named("high") = found.high,
                            Named("separation") = found.separation);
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

// The number of each event's leaf among the leaves. `columns` has each marker's, from 1.
// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_cyto_gate(SEXP events, const std::vector<int>& columns,
                                  const Rcpp::List& core, const Rcpp::List& runner) {
  const cyto::Tree tree(Rcpp::as<std::vector<int>>(core["parents"]));
  const auto rules = as_rules(core);
  const std::vector<rocrange::Column> channels = as_columns(events);
  std::vector<rocrange::Column> markers;
  markers.reserve(columns.size());
  for (const int column : columns) markers.push_back(channels.at(column - 1));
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
