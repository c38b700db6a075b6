// Bindings of the restricted analysis. `settings` comes from core_settings().
#include <Rcpp.h>

#include <cstddef>
#include <string>
#include <vector>

#include "convert.h"
#include "core/restriction/kernel/dispatch.h"
#include "core/restriction/screen.h"
#include "core/restriction/statistic/candidates.h"
#include "parallel.h"

namespace {

using Rcpp::Named;
using rocrange::kTests;
using rocrange::MarkerEstimates;
using rocrange::Observed;
using rocrange::Test;

rocrange::Path as_path(const Rcpp::List& settings) {
  return static_cast<rocrange::Path>(Rcpp::as<int>(settings["path"]));
}

rocrange::TestProblem as_problem(SEXP markers, const Rcpp::List& samples,
                                 const Rcpp::List& settings) {
  return {as_columns(markers),
          as_cohort(samples),
          {Rcpp::as<double>(settings["min_kept"])},
          Rcpp::as<std::uint32_t>(settings["n_perm"]),
          Rcpp::as<std::uint32_t>(settings["max_perm"]),
          as_seed(settings["seed"]),
          rocrange::kernels_on(as_path(settings))};
}

rocrange::ScreenOptions as_options(const Rcpp::List& settings) {
  return {Rcpp::as<bool>(settings["with_fwer"]), Rcpp::as<bool>(settings["with_cv"]),
          Rcpp::as<bool>(settings["with_rules"]),
          as_path(settings) == rocrange::Path::reference ? rocrange::choose_ranges_one_by_one
                                                         : rocrange::choose_ranges_at_once};
}

// `settings` has one direction, or one for each item.
template <class Item, class GetPart>
Rcpp::List pack_parts(const std::vector<Item>& items, const Rcpp::List& settings,
                      GetPart get_part) {
  const Rcpp::CharacterVector direction = settings["direction"];
  const auto part = [&](const Item& item) { return get_part(item); };
  const auto directed = [&](const Item& item) {
    const bool lower = direction[(&item - items.data()) % direction.size()] == "lower";
    return lower ? part(item).reversed() : part(item);
  };
  return Rcpp::List::create(
      Named("side") = pack(items, [&](const Item& item) { return part(item).side; }),
      Named("n_pos") = pack(items, [&](const Item& item) { return part(item).n_pos; }),
      Named("n_neg") = pack(items, [&](const Item& item) { return part(item).n_neg; }),
      Named("auc") = pack(items, [&](const Item& item) { return directed(item).auc(); }),
      Named("z") = pack(items, [&](const Item& item) { return directed(item).z(); }));
}

Rcpp::List pack_rules(const std::vector<MarkerEstimates>& all,
                      rocrange::Rule MarkerEstimates::*rule) {
  return Rcpp::List::create(
      Named("side") = pack(all, [&](const MarkerEstimates& e) { return (e.*rule).side; }),
      Named("threshold") = pack(all, [&](const MarkerEstimates& e) { return (e.*rule).threshold; }),
      Named("lower") = pack(all, [&](const MarkerEstimates& e) { return (e.*rule).lower; }),
      Named("cutoff") = pack(all, [&](const MarkerEstimates& e) { return (e.*rule).cutoff; }));
}

// A table for each test, under its name.
Rcpp::List pack_tests(const rocrange::TestedMarkers& tested) {
  Rcpp::List tests;
  for (Test test = 0; test < kTests.size(); ++test) {
    const auto column = [&](auto field) {
      return pack(tested.results, [&](const auto& results) { return field(results[test]); });
    };
    using rocrange::TestResult;
    tests[std::string(kTests[test].name)] = Rcpp::List::create(
        Named("statistic") =
            pack(tested.observed, [&](const Observed& o) { return statistic_of(test, o).value(); }),
        Named("p") = column([](const TestResult& r) { return r.p_value(); }),
        Named("is_bound") = column([](const TestResult& r) { return r.is_bound(); }),
        Named("fwer") = column([](const TestResult& r) { return r.fwer; }),
        Named("n_perm") = column([](const TestResult& r) { return r.count.n_perm; }),
        Named("exact") = column([](const TestResult& r) { return r.count.is_exact; }));
  }
  return tests;
}

Rcpp::List pack_screen(const rocrange::ScreenResult& found, const Rcpp::List& settings) {
  const std::vector<MarkerEstimates>& all = found.estimates;
  return Rcpp::List::create(
      Named("whole") =
          pack_parts(found.observed, settings, [](const Observed& o) { return o.optimum.whole; }),
      Named("best") =
          pack_parts(found.observed, settings, [](const Observed& o) { return o.optimum.best; }),
      Named("rules") = Rcpp::List::create(
          Named("restricted") = pack_rules(all, &MarkerEstimates::restricted),
          Named("unrestricted") = pack_rules(all, &MarkerEstimates::unrestricted)),
      Named("restrict") = pack(found.observed, rocrange::restriction_earns_price),
      Named("rauc_cv") = pack(all, [](const MarkerEstimates& e) { return e.rauc_cv; }),
      Named("constant") = pack(all, [](const MarkerEstimates& e) { return e.constant; }),
      Named("tests") = pack_tests(found));
}

}  // namespace

// Numbered as rocrange::Path.
// [[Rcpp::export(rng = false)]]
int cpp_fastest_path() { return static_cast<int>(rocrange::fastest_path()); }

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_rroc_screen(SEXP markers, const Rcpp::List& samples, const Rcpp::List& settings,
                           const Rcpp::List& runner) {
  RExecutor executor(runner);
  return pack_screen(
      rocrange::screen(as_problem(markers, samples, settings), as_options(settings), executor),
      settings);
}

// The same in its three steps, for blocks of markers on workers.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_rroc_test_block(SEXP markers, const Rcpp::List& samples, const Rcpp::List& settings,
                               const Rcpp::List& runner) {
  RExecutor executor(runner);
  const rocrange::ScreenResult found = rocrange::test_markers(
      as_problem(markers, samples, settings), as_options(settings), executor);
  return Rcpp::List::create(Named("observed") = pack_bytes(found.observed),
                            Named("results") = pack_bytes(found.results),
                            Named("estimates") = pack_bytes(found.estimates));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_rroc_step_down_block(SEXP markers, const Rcpp::List& samples,
                                    const Rcpp::List& settings, const Rcpp::RawVector& observed,
                                    int offset, const Rcpp::List& runner) {
  std::vector<Observed> all;
  append_bytes(observed, all);
  const rocrange::TestProblem problem = as_problem(markers, samples, settings);
  RExecutor executor(runner);
  Rcpp::List by_group;
  for (const auto& group : rocrange::divide_family(all).joint) {
    Rcpp::List by_test;
    for (const auto& found : rocrange::find_exceedances(problem, all, offset, group, executor)) {
      by_test.push_back(pack_bytes(found));
    }
    by_group.push_back(by_test);
  }
  return Rcpp::List::create(Named("exceedances") = by_group);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_rroc_conclude(SEXP markers, const Rcpp::List& samples, const Rcpp::List& settings,
                             const Rcpp::List& blocks, const Rcpp::List& runner) {
  rocrange::ScreenResult found;
  for (SEXP each : blocks) {
    const Rcpp::List block(each);
    append_bytes(block["observed"], found.observed);
    append_bytes(block["results"], found.results);
    append_bytes(block["estimates"], found.estimates);
  }
  const auto gather = [&](std::size_t g, const std::vector<std::size_t>& /*group*/) {
    rocrange::PerTest<rocrange::Exceedances> exceedances;
    for (SEXP each : blocks) {
      const Rcpp::List by_group = Rcpp::List(each)["exceedances"];
      const Rcpp::List by_test = by_group[static_cast<R_xlen_t>(g)];
      for (Test test = 0; test < kTests.size(); ++test) {
        append_bytes(by_test[static_cast<R_xlen_t>(test)], exceedances[test]);
      }
    }
    return exceedances;
  };
  RExecutor executor(runner);
  rocrange::conclude(as_problem(markers, samples, settings), as_options(settings), gather, executor,
                     found);
  return pack_screen(found, settings);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_rroc_candidates(SEXP marker, const Rcpp::List& samples, const Rcpp::List& settings) {
  using rocrange::Candidate;
  const std::vector<Candidate> all =
      rocrange::list_candidates(as_column(marker), as_cohort(samples));
  const rocrange::MinKept min_kept{Rcpp::as<double>(settings["min_kept"])};
  const auto fewest = min_kept.of(static_cast<std::uint32_t>(all.front().part.size()));
  return Rcpp::List::create(
      Named("part") = pack_parts(all, settings, [](const Candidate& c) { return c.part; }),
      Named("threshold") = pack(all, [](const Candidate& c) { return c.threshold; }),
      Named("pos_above") = pack(all, [](const Candidate& c) { return c.above.n_pos; }),
      Named("neg_above") = pack(all, [](const Candidate& c) { return c.above.n_neg; }),
      Named("eligible") = pack(all, [&](const Candidate& c) { return c.part.size() >= fewest; }));
}

// For each test, the |z| of all samples and of the best part at which a relabelling is as extreme
// as the data, and the |z| at which the best part starts to count.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_rroc_limits(SEXP marker, const Rcpp::List& samples, double min_kept) {
  const rocrange::Cohort cohort = as_cohort(samples);
  const Observed observed = observe(rank_marker(as_column(marker), cohort), cohort, {min_kept});
  Rcpp::List limits;
  for (const rocrange::TestDefinition& test : kTests) {
    const rocrange::Formula formula = test.formula(observed);
    const double value = formula.of(observed.optimum).value();
    limits[std::string(test.name)] = Rcpp::List::create(
        Named("zauc") = formula.whole_z_at(value), Named("rzauc") = formula.best_z_at(value),
        Named("break_even") = formula.best_z_at(formula.of_whole(observed.optimum.whole).value()));
  }
  return limits;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_rroc_null(SEXP markers, const Rcpp::List& samples, int most_blocks,
                         const Rcpp::List& settings, const Rcpp::List& runner) {
  using rocrange::Optimum;
  RExecutor executor(runner);
  const std::vector<Optimum> optima =
      rocrange::sample_null(as_problem(markers, samples, settings), 0, most_blocks, executor);
  return Rcpp::List::create(
      Named("whole") = pack_parts(optima, settings, [](const Optimum& o) { return o.whole; }),
      Named("best") = pack_parts(optima, settings, [](const Optimum& o) { return o.best; }));
}
