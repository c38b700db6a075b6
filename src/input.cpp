// What the input module needs at a speed that R cannot give.
#include <Rcpp.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "convert.h"
#include "core/data/oddities.h"

// The zeros and the ones of a plain vector, or NULL if it has any other value but NA.
// [[Rcpp::export(rng = false)]]
SEXP cpp_count_binary(SEXP values) {
  const rocrange::Column column = as_column(values);
  const R_xlen_t n = Rf_xlength(values);
  R_xlen_t n_zeros = 0;
  R_xlen_t n_ones = 0;
  R_xlen_t n_present = 0;
  for (R_xlen_t row = 0; row < n; ++row) {
    const double value = column[row];
    n_zeros += static_cast<R_xlen_t>(value == 0);
    n_ones += static_cast<R_xlen_t>(value == 1);
    n_present += static_cast<R_xlen_t>(!std::isnan(value));
  }
  if (n_zeros + n_ones < n_present) return R_NilValue;
  return Rcpp::IntegerVector::create(n_zeros, n_ones);
}

// What each of some plain numeric columns looks like, if not like a measurement.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_odd_columns(const Rcpp::List& columns) {
  std::vector<rocrange::Oddities> all;
  for (SEXP column : columns)
    all.push_back(rocrange::find_oddities(as_column(column), Rf_xlength(column)));
  return Rcpp::List::create(
      Rcpp::Named("runs") =
          pack(all, [](const rocrange::Oddities& o) { return o.is_running_number; }),
      Rcpp::Named("code") = pack(all, [](const rocrange::Oddities& o) { return o.code; }));
}

// The places of the texts that start with one of the `words`, in any case, as a whole word. R's own
// matching would take longer than reading the file.
// [[Rcpp::export(rng = false)]]
std::vector<int> cpp_starting_with(const Rcpp::CharacterVector& texts,
                                   const std::vector<std::string>& words) {
  const auto lower = [](char c) { return std::tolower(static_cast<unsigned char>(c)); };
  std::array<std::vector<std::string_view>, 256> by_initial;
  for (const std::string& word : words) by_initial.at(lower(word[0])).emplace_back(word);
  std::vector<int> found;
  for (R_xlen_t i = 0; i < texts.size(); ++i) {
    SEXP cell = STRING_ELT(texts, i);
    if (cell == NA_STRING) continue;
    const char* text = CHAR(cell);
    const auto starts = [&](std::string_view word) {
      // The text's closing zero differs from every letter, so this stops there at the latest.
      return std::equal(word.begin(), word.end(), text,
                        [&](char a, char b) { return lower(a) == lower(b); }) &&
             std::strchr(" :(", text[word.size()]) != nullptr;
    };
    const auto& candidates = by_initial.at(lower(text[0]));
    if (std::any_of(candidates.begin(), candidates.end(), starts)) {
      found.push_back(static_cast<int>(i + 1));
    }
  }
  return found;
}
