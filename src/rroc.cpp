// Bindings of the restricted analysis.
#include <Rcpp.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "convert.h"
#include "core/restriction/detail.h"
#include "core/restriction/screen.h"
#include "parallel.h"

namespace {

using Rcpp::Named;
using rocrange::Finding;

rocrange::Path as_path(const std::string& name) {
  if (name == "reference") return rocrange::Path::reference;
  if (name == "avx2") return std::min(rocrange::Path::avx2, rocrange::fastest_path());
  return name == "portable" ? rocrange::Path::portable : rocrange::fastest_path();
}

// `settings` comes from core_settings().
rocrange::Study as_study(SEXP markers, SEXP labels, SEXP strata, const Rcpp::List& settings) {
  rocrange::Study study;
  study.markers = as_columns(markers);
  study.cohort = as_cohort(labels, strata);
  study.min_kept = {Rcpp::as<double>(settings["min_kept"])};
  study.n_perm = Rcpp::as<std::uint32_t>(settings["n_perm"]);
  study.max_perm = Rcpp::as<std::uint32_t>(settings["max_perm"]);
  study.seed = as_seed(settings["seed"]);
  study.path = as_path(Rcpp::as<std::string>(settings["path"]));
  study.with_fwer = Rcpp::as<bool>(settings["with_fwer"]);
  study.with_cv = Rcpp::as<bool>(settings["with_cv"]);
  study.with_rules = Rcpp::as<bool>(settings["with_rules"]);
  return study;
}

template <class Items, class GetPart>
Rcpp::List pack_parts(const Items& items, const Rcpp::List& settings, GetPart get_part) {
  const bool lower = Rcpp::as<std::string>(settings["direction"]) == "lower";
  const auto part = [&](const auto& item) {
    return lower ? get_part(item).reversed() : get_part(item);
  };
  return Rcpp::List::create(
      Named("side") = pack(items, [&](const auto& item) { return part(item).side; }),
      Named("n_pos") = pack(items, [&](const auto& item) { return part(item).n_pos; }),
      Named("n_neg") = pack(items, [&](const auto& item) { return part(item).n_neg; }),
      Named("auc") = pack(items, [&](const auto& item) { return part(item).auc(); }),
      Named("z") = pack(items, [&](const auto& item) { return part(item).z(); }));
}

Rcpp::List pack_rules(const std::vector<Finding>& found, rocrange::Test test) {
  return Rcpp::List::create(
      Named("side") = pack(found, [&](const Finding& f) { return f.rules[test].side; }),
      Named("threshold") = pack(found, [&](const Finding& f) { return f.rules[test].threshold; }),
      Named("lower") = pack(found, [&](const Finding& f) { return f.rules[test].lower; }),
      Named("cutoff") = pack(found, [&](const Finding& f) { return f.rules[test].cutoff; }));
}

Rcpp::List pack_findings(const std::vector<Finding>& found, const Rcpp::List& settings) {
  return Rcpp::List::create(
      Named("whole") =
          pack_parts(found, settings, [](const Finding& f) { return f.optimum.whole; }),
      Named("best") = pack_parts(found, settings, [](const Finding& f) { return f.optimum.best; }),
      Named("threshold") = pack(found, [](const Finding& f) { return f.threshold; }),
      Named("rules") =
          Rcpp::List::create(Named("restricted") = pack_rules(found, rocrange::Test::restricted),
                             Named("unrestricted") = pack_rules(found, rocrange::Test::global)),
      Named("rauc_cv") = pack(found, [](const Finding& f) { return f.rauc_cv; }),
      Named("constant") = pack(found, [](const Finding& f) { return f.constant; }),
      Named("n_perm") = pack(found,
                             [](const Finding& f) {
                               return std::max(f.evidence.global.n_perm,
                                               f.evidence.restricted.n_perm);
                             }),
      Named("exact") = pack(found, [](const Finding& f) { return f.evidence.restricted.is_exact; }),
      Named("p_restricted") =
          pack(found, [](const Finding& f) { return f.p(rocrange::Test::restricted); }),
      Named("p_global") = pack(found, [](const Finding& f) { return f.p(rocrange::Test::global); }),
      Named("fwer_restricted") = pack(found, [](const Finding& f) { return f.fwer.restricted; }),
      Named("fwer_global") = pack(found, [](const Finding& f) { return f.fwer.global; }));
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_rroc_screen(SEXP markers, SEXP labels, SEXP strata, const Rcpp::List& settings,
                           const Rcpp::List& runner) {
  RExecutor executor(runner);
  return pack_findings(rocrange::screen(as_study(markers, labels, strata, settings), executor),
                       settings);
}

// The same in its three steps, for blocks of markers on workers.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_rroc_test_block(SEXP markers, SEXP labels, SEXP strata, const Rcpp::List& settings,
                               const Rcpp::List& runner) {
  RExecutor executor(runner);
  const std::vector<Finding> found =
      rocrange::test_markers(as_study(markers, labels, strata, settings), executor);
  return Rcpp::List::create(Named("findings") = pack_bytes(found),
                            Named("optima") = pack_bytes(rocrange::optima_of(found)));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_rroc_climb_block(SEXP markers, SEXP labels, SEXP strata, const Rcpp::List& settings,
                                const Rcpp::RawVector& optima, int offset,
                                const Rcpp::List& runner) {
  std::vector<rocrange::Optimum> of_family;
  append_bytes(optima, of_family);
  RExecutor executor(runner);
  const rocrange::Spans spans =
      rocrange::climb(as_study(markers, labels, strata, settings), of_family, offset, executor);
  return Rcpp::List::create(Named("global") = pack_bytes(spans.global),
                            Named("restricted") = pack_bytes(spans.restricted));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_rroc_conclude(SEXP markers, SEXP labels, SEXP strata, const Rcpp::List& settings,
                             const Rcpp::List& blocks, const Rcpp::List& runner) {
  std::vector<Finding> found;
  rocrange::Spans spans;
  for (SEXP each : blocks) {
    const Rcpp::List block(each);
    append_bytes(block["findings"], found);
    append_bytes(block["global"], spans.global);
    append_bytes(block["restricted"], spans.restricted);
  }
  RExecutor executor(runner);
  rocrange::conclude(as_study(markers, labels, strata, settings), std::move(spans), executor,
                     found);
  return pack_findings(found, settings);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_rroc_candidates(SEXP marker, SEXP labels, const Rcpp::List& settings) {
  using rocrange::Candidate;
  const std::vector<Candidate> all =
      rocrange::list_candidates(as_column(marker), as_cohort(labels));
  const rocrange::MinKept min_kept{Rcpp::as<double>(settings["min_kept"])};
  const auto fewest = min_kept.of(static_cast<std::uint32_t>(all.front().part.size()));
  return Rcpp::List::create(
      Named("part") = pack_parts(all, settings, [](const Candidate& c) { return c.part; }),
      Named("threshold") = pack(all, [](const Candidate& c) { return c.threshold; }),
      Named("pos_above") = pack(all, [](const Candidate& c) { return c.above.n_pos; }),
      Named("neg_above") = pack(all, [](const Candidate& c) { return c.above.n_neg; }),
      Named("eligible") = pack(all, [&](const Candidate& c) { return c.part.size() >= fewest; }));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_rroc_null(SEXP markers, SEXP labels, SEXP strata, int most_blocks,
                         const Rcpp::List& settings, const Rcpp::List& runner) {
  using rocrange::Optimum;
  RExecutor executor(runner);
  const std::vector<Optimum> optima =
      rocrange::sample_null(as_study(markers, labels, strata, settings), 0, most_blocks, executor);
  return Rcpp::List::create(
      Named("whole") = pack_parts(optima, settings, [](const Optimum& o) { return o.whole; }),
      Named("best") = pack_parts(optima, settings, [](const Optimum& o) { return o.best; }));
}
