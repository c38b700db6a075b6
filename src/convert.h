// Between R's objects and the core's.
#pragma once

#include <Rcpp.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <new>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/data/cohort.h"
#include "core/data/column.h"
#include "core/data/tally.h"
#include "core/numerics/intervals.h"

// R knows an enum's values by their names alone.
template <class Enum>
using Names = std::vector<std::pair<std::string, Enum>>;

template <class Enum>
Enum as_enum(const std::string& name, const Names<Enum>& names) {
  for (const auto& [known, value] : names) {
    if (known == name) return value;
  }
  Rcpp::stop("the core does not know the name \"%s\"", name);
}

// From text or a factor.
template <class Enum>
std::vector<Enum> as_enums(SEXP values, const Names<Enum>& names, Enum missing = {}) {
  const bool is_factor = Rf_isFactor(values) != 0;
  std::vector<Enum> named;
  for (const std::string& name : Rcpp::as<std::vector<std::string>>(
           is_factor ? Rf_getAttrib(values, R_LevelsSymbol) : values))
    named.push_back(as_enum(name, names));
  if (!is_factor) return named;
  std::vector<Enum> all(Rf_xlength(values));
  std::transform(INTEGER_RO(values), INTEGER_RO(values) + all.size(), all.begin(),
                 [&](int code) { return code == NA_INTEGER ? missing : named[code - 1]; });
  return all;
}

// NULL if the list has no such element.
inline SEXP field_of(const Rcpp::List& list, const char* name) {
  return list.containsElementNamed(name) ? static_cast<SEXP>(list[name]) : R_NilValue;
}

inline rocrange::Column as_column(SEXP values, R_xlen_t offset = 0, int stride = 1) {
  if (TYPEOF(values) == REALSXP) return rocrange::Column(REAL_RO(values) + offset, stride);
  return rocrange::Column(INTEGER_RO(values) + offset, stride);
}

// For a view from new_view(). R frees the sparse matrix's description when the call returns.
inline std::vector<rocrange::Column> view_columns(const Rcpp::List& view) {
  SEXP matrix = view["matrix"];
  const bool by_row = Rcpp::as<bool>(view["by_row"]);
  const rocrange::SparseMatrix* sparse = nullptr;
  if (Rf_isS4(matrix) != 0) {
    const auto slot = [matrix](const char* name) { return R_do_slot(matrix, Rf_install(name)); };
    sparse = new (R_alloc(1, sizeof(rocrange::SparseMatrix)))
        rocrange::SparseMatrix{REAL_RO(slot("x")), INTEGER_RO(slot("i")), INTEGER_RO(slot("p")),
                               INTEGER_RO(slot("Dim"))[0]};
  }
  const Rcpp::IntegerVector index = view["index"];
  std::vector<rocrange::Column> columns;
  columns.reserve(index.size());
  for (const R_xlen_t number : index) {
    if (sparse != nullptr) {
      columns.emplace_back(*sparse, number - 1, by_row);
    } else {
      const int n_rows = Rf_nrows(matrix);
      columns.push_back(by_row ? as_column(matrix, number - 1, n_rows)
                               : as_column(matrix, (number - 1) * n_rows));
    }
  }
  return columns;
}

// Views of a matrix's columns or of a list's vectors; nothing is copied.
inline std::vector<rocrange::Column> as_columns(SEXP markers) {
  if (Rf_inherits(markers, "rocrange_view") != 0) return view_columns(markers);
  const bool is_list = TYPEOF(markers) == VECSXP;
  const R_xlen_t n_markers = is_list ? Rf_xlength(markers) : Rf_ncols(markers);
  std::vector<rocrange::Column> columns;
  columns.reserve(n_markers);
  for (R_xlen_t j = 0; j < n_markers; ++j) {
    columns.push_back(is_list ? as_column(VECTOR_ELT(markers, j))
                              : as_column(markers, j * Rf_nrows(markers)));
  }
  return columns;
}

// `samples` comes from new_samples().
inline rocrange::SampleColumns as_sample_columns(const Rcpp::List& samples) {
  using rocrange::StratumKind;
  const auto has = [&](const char* name) { return Rf_length(field_of(samples, name)) > 0; };
  const auto reals = [&](const char* name) { return has(name) ? REAL_RO(samples[name]) : nullptr; };
  const auto codes = [&](const char* name) {
    return has(name) ? INTEGER_RO(samples[name]) : nullptr;
  };
  const auto flag = [&](const char* name) { return has(name) && Rcpp::as<bool>(samples[name]); };
  rocrange::SampleColumns columns{static_cast<std::size_t>(Rf_xlength(samples["labels"])),
                                  codes("labels"),
                                  reals("weights"),
                                  flag("are_counts"),
                                  codes("strata"),
                                  codes("subjects"),
                                  reals("covariates")};
  columns.n_covariates = has("covariates") ? Rf_ncols(samples["covariates"]) : 0;
  if (has("stratum_kinds")) {
    columns.stratum_kinds = std::make_shared<std::vector<StratumKind>>(
        as_enums<StratumKind>(samples["stratum_kinds"], {{"large", StratumKind::large},
                                                         {"small", StratumKind::small},
                                                         {"pair", StratumKind::pair}}));
    columns.has_matched_sets = flag("has_matched_sets");
    columns.counts_strata_by_pairs = flag("counts_strata_by_pairs");
  }
  columns.flexibility = reals("flexibility");
  columns.n_flexible = Rf_xlength(field_of(samples, "flexibility"));
  columns.has_plain_scores = flag("has_plain_scores");
  columns.is_conditional = flag("is_conditional");
  columns.lost = codes("lost");
  // Where nobody is lost, the classes are all that is left of the follow-up.
  if (!columns.is_conditional || std::count(columns.lost, columns.lost + columns.n_rows, 1) > 0)
    columns.times = reals("times");
  columns.regions = codes("regions");
  columns.region_counts = reals("region_counts");
  columns.n_regions = Rf_xlength(field_of(samples, "region_counts"));
  columns.components = codes("components");
  columns.folds = codes("folds");
  if (const int* repeats = codes("repeats"))
    columns.n_repeats = *std::max_element(repeats, repeats + columns.n_rows) + 1;
  if (has("selection_factor")) columns.selection_factor = *reals("selection_factor");
  return columns;
}

inline rocrange::Cohort as_cohort(const Rcpp::List& samples) {
  return rocrange::Cohort(as_sample_columns(samples));
}

// `codes` come from class_codes(). R's NA is negative.
inline rocrange::Classes as_classes(const Rcpp::IntegerVector& codes, int n_classes) {
  return {codes.begin(), static_cast<std::size_t>(codes.size()),
          static_cast<std::size_t>(n_classes)};
}

// `seed` comes from draw_seed().
inline std::uint64_t as_seed(const Rcpp::IntegerVector& seed) {
  return static_cast<std::uint64_t>(seed[0]) << 32U | static_cast<std::uint64_t>(seed[1]);
}

// One R vector from one field of each item. The core's NaN is R's NA.
template <class Items, class Field>
Rcpp::RObject pack(const Items& items, Field field) {
  using Value = std::decay_t<decltype(field(*items.begin()))>;
  constexpr int kType = std::is_same_v<Value, bool>       ? LGLSXP
                        : std::is_floating_point_v<Value> ? REALSXP
                                                          : INTSXP;
  Rcpp::Vector<kType> packed(Rcpp::no_init(static_cast<R_xlen_t>(items.size())));
  auto* to = packed.begin();
  for (const auto& item : items) {
    const Value value = field(item);
    if constexpr (kType == REALSXP) {
      *to++ = std::isnan(value) ? NA_REAL : value;
    } else {
      *to++ = static_cast<int>(value);
    }
  }
  return packed;
}

// As a factor, which is NA for a value without a name.
template <class Items, class Field, class Enum>
Rcpp::RObject pack_enums(const Items& items, Field field, const Names<Enum>& names) {
  Rcpp::RObject codes = pack(items, [&](const auto& item) {
    const auto found = std::find_if(names.begin(), names.end(),
                                    [&](const auto& name) { return name.second == field(item); });
    return found == names.end() ? NA_INTEGER : static_cast<int>(found - names.begin()) + 1;
  });
  Rcpp::CharacterVector levels;
  for (const auto& name : names) levels.push_back(name.first);
  codes.attr("levels") = levels;
  codes.attr("class") = "factor";
  return codes;
}

template <class Items, class Field, class Enum>
Rcpp::RObject pack_names(const Items& items, Field field, const Names<Enum>& names) {
  return Rf_asCharacterFactor(pack_enums(items, field, names));
}

// Columns with broom's names, from one estimate of each item.
template <class Items, class Field>
Rcpp::List pack_estimates(const Items& items, Field field) {
  return Rcpp::List::create(
      Rcpp::Named("estimate") = pack(items, [&](const auto& i) { return field(i).value; }),
      Rcpp::Named("std.error") = pack(items, [&](const auto& i) { return field(i).std_error; }),
      Rcpp::Named("conf.low") = pack(items, [&](const auto& i) { return field(i).low; }),
      Rcpp::Named("conf.high") = pack(items, [&](const auto& i) { return field(i).high; }));
}

inline Rcpp::List pack_estimates(const std::vector<rocrange::Estimate>& estimates) {
  return pack_estimates(estimates, [](const rocrange::Estimate& estimate) { return estimate; });
}

template <class Items, class Field>
Rcpp::List pack_wald_tests(const Items& items, Field field) {
  Rcpp::List columns = pack_estimates(items, [&](const auto& i) { return field(i).estimate; });
  columns["statistic"] = pack(items, [&](const auto& i) { return field(i).statistic; });
  columns["p.value"] = pack(items, [&](const auto& i) { return field(i).p_value; });
  return columns;
}

// For the core's own records on their way between workers, where R never looks inside.
template <class Item>
Rcpp::RawVector pack_bytes(const std::vector<Item>& items) {
  static_assert(std::is_trivially_copyable_v<Item>);
  const auto* bytes = reinterpret_cast<const Rbyte*>(items.data());
  return Rcpp::RawVector(bytes, bytes + items.size() * sizeof(Item));
}

template <class Item>
void append_bytes(const Rcpp::RawVector& bytes, std::vector<Item>& items) {
  const std::size_t before = items.size();
  items.resize(before + bytes.size() / sizeof(Item));
  std::copy_n(bytes.begin(), (items.size() - before) * sizeof(Item),
              reinterpret_cast<Rbyte*>(items.data() + before));
}
