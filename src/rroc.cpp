// Bindings of the restricted analysis. `settings` comes from core_settings().
#include <Rcpp.h>

#include <cstddef>
#include <string>
#include <vector>

#include "convert.h"
#include "convert_roc.h"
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

const Names<rocrange::Path> kPaths{{"reference", rocrange::Path::reference},
                                   {"portable", rocrange::Path::portable},
                                   {"avx2", rocrange::Path::avx2},
                                   {"avx512", rocrange::Path::avx512}};

rocrange::Path as_path(const Rcpp::List& settings) { return as_enum(settings["path"], kPaths); }

rocrange::TestProblem as_problem(SEXP markers, const Rcpp::List& samples,
                                 const Rcpp::List& settings) {
  const rocrange::Cohort cohort = as_cohort(samples);
  rocrange::TestProblem problem(as_columns(markers), cohort);
  problem.min_kept = {Rcpp::as<double>(settings["min_kept"])};
  problem.n_perm = Rcpp::as<std::uint32_t>(settings["n_perm"]);
  problem.max_perm = Rcpp::as<std::uint32_t>(settings["max_perm"]);
  problem.stops_early = Rcpp::as<bool>(settings["stops_early"]);
  problem.computes_tails = Rcpp::as<bool>(settings["may_compute"]) && has_computable_tails(cohort);
  problem.seed = as_seed(settings["seed"]);
  problem.choose_kernel = rocrange::kernels_on(as_path(settings));
  return problem;
}

rocrange::ScreenOptions as_options(const Rcpp::List& settings) {
  return {Rcpp::as<bool>(settings["with_fwer"]), Rcpp::as<bool>(settings["with_cv"]),
          Rcpp::as<bool>(settings["with_estimates"]),
          rocrange::choose_ranges_on(as_path(settings))};
}

// A part with its AUC and z, for higher values.
struct PartFigures {
  rocrange::Part part;
  double auc;
  double z;
};

// `settings` has one direction, or one for each of the `n` items. figures(i) gives an item's.
template <class Figures>
Rcpp::List pack_parts(std::size_t n, const Rcpp::List& settings, Figures figures) {
  const Rcpp::CharacterVector direction = settings["direction"];
  std::vector<PartFigures> all;
  all.reserve(n);
  for (std::size_t i = 0; i < n; ++i) {
    PartFigures& one = all.emplace_back(figures(i));
    if (direction[static_cast<R_xlen_t>(i) % direction.size()] == "lower") {
      one = {one.part, one.auc == one.part.auc() ? one.part.reversed().auc() : 1 - one.auc, -one.z};
    }
  }
  return Rcpp::List::create(
      Named("part") = pack_names(
          all, [](const PartFigures& f) { return f.part.side; }, kSides),
      Named("n_pos") = pack(all, [](const PartFigures& f) { return f.part.n_pos; }),
      Named("n_neg") = pack(all, [](const PartFigures& f) { return f.part.n_neg; }),
      Named("auc") = pack(all, [](const PartFigures& f) { return f.auc; }),
      Named("z") = pack(all, [](const PartFigures& f) { return f.z; }));
}

PartFigures whole_of(const rocrange::Optimum& optimum) {
  return {optimum.whole, optimum.whole.auc(), optimum.of_whole.z(optimum.whole)};
}

PartFigures best_of(const rocrange::Optimum& optimum) {
  return {optimum.best, optimum.best.auc(), optimum.of_best.z(optimum.best)};
}

Rcpp::List pack_rules(const std::vector<MarkerEstimates>& all,
                      rocrange::Rule MarkerEstimates::*rule) {
  return Rcpp::List::create(
      Named("part") = pack_names(
          all, [&](const MarkerEstimates& e) { return (e.*rule).side; }, kSides),
      Named("threshold") = pack(all, [&](const MarkerEstimates& e) { return (e.*rule).threshold; }),
      Named("lower") = pack(all, [&](const MarkerEstimates& e) { return (e.*rule).lower; }),
      Named("cutoff") = pack(all, [&](const MarkerEstimates& e) { return (e.*rule).cutoff; }),
      Named("rule_out") = pack(all, [&](const MarkerEstimates& e) { return (e.*rule).rule_out; }),
      Named("cutoff_high") =
          pack(all, [&](const MarkerEstimates& e) { return (e.*rule).cutoff_high; }),
      Named("outside") = pack(all, [&](const MarkerEstimates& e) { return (e.*rule).outside; }));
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
      Named("whole") = pack_parts(
          all.size(), settings,
          [&](std::size_t j) {
            return PartFigures{all[j].whole, all[j].auc, whole_of(found.observed[j].optimum).z};
          }),
      Named("best") = pack_parts(
          all.size(), settings,
          [&](std::size_t j) {
            return PartFigures{all[j].best, all[j].rauc, best_of(found.observed[j].optimum).z};
          }),
      Named("rules") = Rcpp::List::create(
          Named("restricted") = pack_rules(all, &MarkerEstimates::restricted),
          Named("unrestricted") = pack_rules(all, &MarkerEstimates::unrestricted),
          Named("both_ends") = pack_rules(all, &MarkerEstimates::both_ends)),
      Named("restrict") = pack(found.observed,
                               [&](const Observed& marker) {
                                 return restriction_earns_price(marker) &&
                                        all[&marker - found.observed.data()].has_range();
                               }),
      Named("heterogeneity") = pack_heterogeneity(all),
      Named("rauc_cv") = pack(all, [](const MarkerEstimates& e) { return e.rauc_cv; }),
      Named("constant") = pack(all, [](const MarkerEstimates& e) { return e.constant; }),
      Named("tests") = pack_tests(found));
}

}  // namespace

// Numbered from 1.
// [[Rcpp::export(rng = false)]]
std::vector<int> cpp_relabelled_rows(const Rcpp::List& samples) {
  std::vector<int> rows;
  for (const rocrange::Sample& sample : rocrange::relabelled_cohort(as_cohort(samples))) {
    rows.push_back(static_cast<int>(sample.row) + 1);
  }
  return rows;
}

// Those that this processor can run, from the slowest to the fastest.
// [[Rcpp::export(rng = false)]]
std::vector<std::string> cpp_kernel_paths() {
  std::vector<std::string> names;
  for (const auto& [name, path] : kPaths) {
    if (path <= rocrange::fastest_path()) names.push_back(name);
  }
  return names;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_rroc_screen(SEXP markers, const Rcpp::List& samples, const Rcpp::List& settings,
                           const Rcpp::List& runner) {
  RExecutor executor(runner);
  return pack_screen(
      rocrange::screen(as_problem(markers, samples, settings), as_options(settings), executor),
      settings);
}

// [[Rcpp::export(rng = false)]]
bool cpp_has_computable_tails(const Rcpp::List& samples) {
  return has_computable_tails(as_cohort(samples));
}

// The same for each class against the rest, or NULL for one that is too small for computed
// p-values. `codes` has each row's class, from 0, and `samples` has those of each class's cell.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_rroc_classes(SEXP markers, const Rcpp::IntegerVector& codes,
                            const Rcpp::List& samples, const Rcpp::List& settings,
                            const Rcpp::List& runner) {
  std::vector<std::size_t> large;
  for (R_xlen_t k = 0; k < samples.size(); ++k) {
    if (has_computable_tails(as_cohort(samples[k]))) large.push_back(k);
  }
  Rcpp::List all(samples.size());
  if (large.empty()) return all;
  RExecutor executor(runner);
  const std::vector<rocrange::Column> columns = as_columns(markers);
  const rocrange::ScreenOptions options = as_options(settings);
  std::vector<rocrange::ScreenResult> tallied =
      rocrange::screen_tallies({columns,
                                as_classes(codes, static_cast<int>(samples.size())),
                                large,
                                {Rcpp::as<double>(settings["min_kept"])},
                                Rcpp::as<bool>(settings["may_compute"])},
                               options, executor);
  for (std::size_t i = 0; i < large.size(); ++i) {
    const auto k = static_cast<R_xlen_t>(large[i]);
    all[k] = pack_screen(rocrange::screen(as_problem(markers, samples[k], settings), options,
                                          executor, std::move(tallied[i])),
                         settings);
  }
  return all;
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
  const rocrange::TestProblem problem({as_column(marker)}, as_cohort(samples));
  const std::vector<Candidate> all = list_candidates(problem.searched(0), problem.cohort,
                                                     {Rcpp::as<double>(settings["min_kept"])});
  const auto figures = [&](std::size_t i) {
    return PartFigures{all[i].part, all[i].auc, all[i].z};
  };
  return Rcpp::List::create(
      Named("part") = pack_parts(all.size(), settings, figures),
      Named("threshold") = pack(all, [](const Candidate& c) { return c.threshold; }),
      Named("tpr") = pack(all, [](const Candidate& c) { return c.tpr; }),
      Named("fpr") = pack(all, [](const Candidate& c) { return c.fpr; }),
      Named("eligible") = pack(all, [](const Candidate& c) { return c.is_eligible; }));
}

// For each test, the |z| of all samples and of the best part at which a relabelling is as extreme
// as the data, and the |z| at which the best part starts to count.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_rroc_limits(SEXP marker, const Rcpp::List& samples, double min_kept) {
  const rocrange::TestProblem problem({as_column(marker)}, as_cohort(samples));
  const Observed observed = observe(problem.rank(0, problem.cohort), problem.cohort, {min_kept});
  Rcpp::List limits;
  for (const rocrange::TestDefinition& test : kTests) {
    const rocrange::Formula formula = test.formula(observed);
    const double value = formula.of(observed.optimum).value();
    limits[std::string(test.name)] = Rcpp::List::create(
        Named("zauc") = formula.whole_z_at(value), Named("rzauc") = formula.best_z_at(value),
        Named("break_even") = formula.best_z_at(formula.of_whole(observed.optimum).value()));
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
      Named("whole") =
          pack_parts(optima.size(), settings, [&](std::size_t i) { return whole_of(optima[i]); }),
      Named("best") =
          pack_parts(optima.size(), settings, [&](std::size_t i) { return best_of(optima[i]); }));
}
