// Bindings of the restricted analysis.
#include <Rcpp.h>

#include <string>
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
  return name == "portable" ? rocrange::Path::portable : rocrange::fastest_path();
}

// `settings` comes from core_settings().
rocrange::Study as_study(SEXP markers, SEXP labels, SEXP strata, const Rcpp::List& settings) {
  rocrange::Study study;
  study.markers = as_columns(markers);
  study.cohort = as_cohort(labels, strata);
  study.min_kept = {Rcpp::as<double>(settings["min_kept"])};
  study.n_perm = Rcpp::as<std::uint32_t>(settings["n_perm"]);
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

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_rroc_screen(SEXP markers, SEXP labels, SEXP strata, const Rcpp::List& settings,
                           const Rcpp::List& runner) {
  RExecutor executor(runner);
  const std::vector<Finding> found =
      rocrange::screen(as_study(markers, labels, strata, settings), executor);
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
      Named("n_perm") = pack(found, [](const Finding& f) { return f.n_perm; }),
      Named("exact") = pack(found, [](const Finding& f) { return f.exact; }),
      Named("p_restricted") = pack(found, [](const Finding& f) { return f.p.restricted; }),
      Named("p_global") = pack(found, [](const Finding& f) { return f.p.global; }),
      Named("fwer_restricted") = pack(found, [](const Finding& f) { return f.fwer.restricted; }),
      Named("fwer_global") = pack(found, [](const Finding& f) { return f.fwer.global; }));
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
