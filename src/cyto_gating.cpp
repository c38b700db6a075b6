// Bindings from FCS bytes to gated events.
#include <Rcpp.h>

#include <cmath>
#include <string>
#include <vector>

#include "convert.h"
#include "core/cyto/fcs.h"
#include "core/cyto/gates.h"
#include "core/cyto/landmarks.h"
#include "core/cyto/medians.h"
#include "core/cyto/polygon.h"
#include "parallel.h"

namespace {

namespace cyto = rocrange::cyto;
using Rcpp::Named;

// `core` comes from gates_for_core().
std::vector<cyto::Gate> as_gates(const Rcpp::List& core) {
  const Rcpp::IntegerVector gate = core["gate"];
  const Rcpp::IntegerVector marker = core["marker"];
  const Rcpp::LogicalVector is_above = core["is_above"];
  const Rcpp::NumericVector cutoff = core["cutoff"];
  std::vector<cyto::Gate> gates;
  for (const int channels : Rcpp::IntegerVector(core["channels"])) gates.push_back({{}, channels});
  for (R_xlen_t i = 0; i < gate.size(); ++i)
    gates.at(gate[i]).conditions.push_back({marker[i], is_above[i] != 0, cutoff[i]});
  return gates;
}

// `polygon` comes from polygon_for_core().
void mark_inside(SEXP events, const Rcpp::List& polygon, int* inside,
                 rocrange::Executor& executor) {
  const Rcpp::NumericMatrix corners = polygon["corners"];
  const Rcpp::IntegerVector columns = polygon["columns"];
  const cyto::Polygon outline({corners.column(0).begin(), corners.column(0).end()},
                              {corners.column(1).begin(), corners.column(1).end()});
  const std::vector<rocrange::Column> channels = as_columns(events);
  const rocrange::Column x = channels.at(columns[0] - 1);
  const rocrange::Column y = channels.at(columns[1] - 1);
  rocrange::for_each_range(
      executor, Rf_nrows(events), 16384, 0,
      [&](std::size_t first, std::size_t last) { outline.mark(x, y, first, last, inside); });
}

Rcpp::RObject from_one(const std::vector<int>& numbers) {
  return pack(numbers, [](int number) { return number + 1; });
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

// [[Rcpp::export(rng = false)]]
Rcpp::LogicalVector cpp_cyto_inside(SEXP events, const Rcpp::List& polygon) {
  Rcpp::LogicalVector inside(Rf_nrows(events));
  rocrange::SerialExecutor executor;
  mark_inside(events, polygon, inside.begin(), executor);
  return inside;
}

// Each combination's parent and gates, numbered from 1; or what is wrong with the gates.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_cyto_combinations(const Rcpp::List& core) {
  const cyto::Tree tree(Rcpp::as<std::vector<int>>(core["parents"]));
  const std::vector<cyto::Gate> gates = as_gates(core);
  try {
    const auto all = cyto::Gates(tree, gates, Rcpp::as<int>(core["n_markers"])).combinations();
    Rcpp::List members(all.size());
    for (R_xlen_t i = 0; i < members.size(); ++i) members[i] = from_one(all[i].gates);
    const auto parent_of = [&](const cyto::Combination& c) {
      return &c == all.data() ? 0 : c.parent + 1;
    };
    return Rcpp::List::create(Named("parents") = pack(all, parent_of), Named("gates") = members);
  } catch (const cyto::Overlap& fault) {
    return Rcpp::List::create(
        Named("overlap") = from_one(fault.gates),
        Named("low") = pack(fault.box, [](const cyto::Range& r) { return r.low; }),
        Named("high") = pack(fault.box, [](const cyto::Range& r) { return r.high; }));
  } catch (const cyto::TooManyCombinations&) {
    return Rcpp::List::create(Named("most_nodes") = cyto::Gates::kMostNodes);
  }
}

// The number of each event's leaf among the leaves. `columns` has each marker's, from 1.
// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_cyto_gate(SEXP events, const std::vector<int>& columns,
                                  const Rcpp::List& polygons, const Rcpp::List& core,
                                  const Rcpp::List& runner) {
  const cyto::Tree tree(Rcpp::as<std::vector<int>>(core["parents"]));
  const std::vector<cyto::Gate> gates = as_gates(core);
  const std::vector<rocrange::Column> channels = as_columns(events);
  std::vector<rocrange::Column> markers;
  markers.reserve(columns.size());
  for (const int column : columns) markers.push_back(channels.at(column - 1));
  Rcpp::IntegerVector leaves(Rcpp::no_init(Rf_nrows(events)));
  RExecutor executor(runner);
  std::vector<std::vector<int>> inside;
  for (SEXP polygon : polygons) {
    mark_inside(events, polygon, inside.emplace_back(leaves.size()).data(), executor);
    markers.emplace_back(inside.back().data());
  }
  cyto::Gates(tree, gates, static_cast<int>(markers.size()))
      .gate(markers, leaves.size(), NA_INTEGER, leaves.begin(), executor);
  return leaves;
}

// For each of the `columns` in turn, its median in each population. `leaves` is a factor.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_cyto_medians(SEXP events, const std::vector<int>& columns,
                               const Rcpp::IntegerVector& leaves,
                               const std::vector<std::vector<int>>& populations) {
  const std::vector<rocrange::Column> channels = as_columns(events);
  std::vector<double> all;
  for (const int column : columns) {
    const std::vector<double> medians = cyto::population_medians(
        channels.at(column - 1), leaves.begin(), leaves.size(), Rf_nlevels(leaves), populations);
    all.insert(all.end(), medians.begin(), medians.end());
    Rcpp::checkUserInterrupt();
  }
  return pack(all, [](double median) { return median; });
}
