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

// The places of the texts that start with one of the `words` or have it as their last, in any case.
// R's own matching would take longer than reading the file.
// [[Rcpp::export(rng = false)]]
std::vector<int> cpp_with_word(const Rcpp::CharacterVector& texts,
                               const std::vector<std::string>& words) {
  const auto lower = [](char c) { return std::tolower(static_cast<unsigned char>(c)); };
  std::array<std::vector<std::string_view>, 256> by_initial;
  for (const std::string& word : words) by_initial.at(lower(word[0])).emplace_back(word);
  const auto starts_with_word = [&](const char* text) {
    const auto& candidates = by_initial.at(lower(text[0]));
    return std::any_of(candidates.begin(), candidates.end(), [&](std::string_view word) {
      // The text's closing zero differs from every letter, so this stops there at the latest.
      return std::equal(word.begin(), word.end(), text,
                        [&](char a, char b) { return lower(a) == lower(b); }) &&
             std::strchr(" :(", text[word.size()]) != nullptr;
    });
  };
  std::vector<int> found;
  const SEXP* cells = STRING_PTR_RO(texts);
  for (R_xlen_t i = 0, n = texts.size(); i < n; ++i) {
    if (cells[i] == NA_STRING) continue;
    const char* text = CHAR(cells[i]);
    const char* space = std::strrchr(text, ' ');
    if (starts_with_word(text) || (space != nullptr && starts_with_word(space + 1)))
      found.push_back(static_cast<int>(i + 1));
  }
  return found;
}
