// Bindings of test-result-dependent sampling.
#include <Rcpp.h>

#include <cstddef>
#include <memory>
#include <numeric>
#include <string>
#include <vector>

#include "convert.h"
#include "convert_roc.h"
#include "core/tds/parameters.h"
#include "core/tds/regions.h"
#include "core/tds/simulation.h"
#include "parallel.h"

namespace {

namespace tds = rocrange::tds;
using Rcpp::Named;
using rocrange::Index;
using Numbers = std::vector<double>;

const Names<tds::Method> kMethods{{"sl", tds::Method::sl},   {"wl", tds::Method::wl},
                                  {"np", tds::Method::np},   {"ipw", tds::Method::ipw},
                                  {"srs", tds::Method::srs}, {"robust", tds::Method::robust}};

const Names<tds::Cause> kCauses{{"too_few", tds::Cause::too_few},
                                {"collinear", tds::Cause::collinear},
                                {"no_spread", tds::Cause::no_spread},
                                {"empty_region", tds::Cause::empty_region},
                                {"no_convergence", tds::Cause::no_convergence}};

// `data` comes from tds_data().
tds::DependentSample as_sample(const Rcpp::List& data) {
  return tds::make_sample(as_cohort(data["samples"]), as_column(data["y"]),
                          INTEGER_RO(data["region"]), Rcpp::as<Numbers>(data["cutpoints"]),
                          Rcpp::as<Numbers>(data["cohort_counts"]));
}

// `questions` comes from tds_questions().
std::vector<tds::Question> as_questions(const Rcpp::List& questions) {
  const Rcpp::NumericVector from = questions["from"];
  const Rcpp::NumericVector to = questions["to"];
  const Rcpp::List covariates = questions["covariates"];
  std::vector<tds::Question> all;
  for (R_xlen_t q = 0; q < from.size(); ++q) {
    const bool is_pooled = Rf_isNull(covariates[q]) != 0;
    all.push_back(
        {from[q], to[q], is_pooled, is_pooled ? Numbers() : Rcpp::as<Numbers>(covariates[q])});
  }
  return all;
}

// `model` comes from tds_model().
tds::Population as_population(const Rcpp::List& model) {
  const auto number = [&](const char* name) { return Rcpp::as<double>(model[name]); };
  const Rcpp::NumericVector sd = model["sd"];

  return {number("prevalence"),
          {number("intercept"), number("intercept") + number("shift")},
          {number("slope"), number("slope") + number("interaction")},
          {sd[0], sd[1]},
          number("covariate_sd"),
          as_enum<tds::Errors>(model["errors"], {{"normal", tds::Errors::normal},
                                                 {"skew-normal", tds::Errors::skew_normal},
                                                 {"logistic", tds::Errors::logistic}}),
          number("shape")};
}

// `pilot` comes from read_population(), or is NULL.
tds::Pilot as_pilot(SEXP pilot) {
  if (Rf_isNull(pilot) != 0) return {};
  const Rcpp::List columns(pilot);
  const Rcpp::NumericVector y = columns["y"];
  const Rcpp::LogicalVector d = columns["d"];
  tds::Pilot read{{}, Rcpp::as<Numbers>(columns["weight"]), Rcpp::as<double>(columns["sign"])};
  std::partial_sum(read.cumulative.begin(), read.cumulative.end(), read.cumulative.begin());
  for (R_xlen_t i = 0; i < y.size(); ++i) read.people.push_back({y[i], d[i]});
  return read;
}

tds::Allocation as_design(const Rcpp::List& design) {
  const auto sizes = Rcpp::as<std::vector<int>>(design["sizes"]);
  return {Rcpp::as<Numbers>(design["cutpoints"]), {sizes.begin(), sizes.end()}};
}

template <class Answer>
Rcpp::List answer_each(const std::vector<tds::Question>& asked, const Rcpp::List& runner,
                       Answer answer) {
  std::vector<rocrange::Estimate> estimates(asked.size());
  RExecutor executor(runner);
  executor.start_stage("estimates", 1);
  executor.for_each(asked.size(), 1, [&](std::size_t q, std::size_t /*worker*/) {
    estimates[q] = answer(asked[q]);
  });
  return pack_estimates(estimates);
}

// R turns a failure into a message with the user's names in it.
template <class Work>
Rcpp::List or_failure(Work work) {
  try {
    return work();
  } catch (const tds::Failure& failure) {
    return Rcpp::List::create(
        Named("failure") = pack_names(
            std::vector{failure.cause}, [](tds::Cause cause) { return cause; }, kCauses),
        Named("class") = failure.d, Named("index") = failure.index);
  }
}

}  // namespace

// The positives of `samples` are the verified. Regions and the gap's rows are from 1.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_tds_regions(SEXP variables, const Rcpp::List& samples) {
  const rocrange::Cohort cohort = as_cohort(samples);
  const auto found = tds::RegionFinder(cohort, as_columns(variables)).find(cohort.n_rows());
  return Rcpp::List::create(
      Named("region") = pack(found.regions, [](int k) { return k < 0 ? NA_INTEGER : k + 1; }),
      Named("highest") = found.highest,
      Named("gap") = pack(found.gap, [](std::uint32_t row) { return row + 1.0; }));
}

// `settings` is as for cpp_tds_simulate().
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_tds_allocate(const Rcpp::List& settings, const std::vector<double>& cutpoints,
                            double n, double n_random, double n_cohort) {
  const auto regions =
      describe_regions(as_population(settings["model"]), as_pilot(settings["pilot"]), cutpoints);
  return Rcpp::List::create(
      Named("people") = pack(regions, [](const tds::RegionShare& r) { return r.people; }),
      Named("cases") = pack(regions, [](const tds::RegionShare& r) { return r.cases; }),
      Named("best") = best_allocation(regions, n, n_random, n_cohort));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_tds_weights(const Rcpp::List& data, const std::string& method) {
  return or_failure([&] {
    return Rcpp::List::create(
        Named("weight") = tds::Verified(as_sample(data), as_enum(method, kMethods)).masses());
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_tds_fit(const Rcpp::List& data, const std::string& method, int most_steps) {
  return or_failure([&] {
    const tds::DependentSample sample = as_sample(data);
    const tds::Fit fit(sample, as_enum(method, kMethods), most_steps);
    const auto verified = fit.is_weighted()
                              ? fit.verified()
                              : std::make_shared<const tds::Verified>(sample, tds::Method::sl);
    Numbers values;
    std::vector<rocrange::Vector> influences;
    tds::for_each_parameter(fit, [&](const tds::Target& target) {
      values.push_back(target.value);
      influences.push_back(fit.influence(target));
    });
    const auto n = static_cast<int>(values.size());
    Rcpp::NumericMatrix covariance(n, n);
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j <= i; ++j)
        covariance(i, j) = covariance(j, i) = influences[i].dot(influences[j]);
    }
    return Rcpp::List::create(Named("estimate") = values, Named("covariance") = covariance,
                              Named("log_likelihood") = fit.log_likelihood(),
                              Named("p_binormal") = binormal_p_value(fit, *verified));
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_tds_test_parameters(const std::vector<double>& estimates,
                                   const std::vector<double>& variances, SEXP names_of_kinds,
                                   double confidence) {
  using Kind = tds::ParameterKind;
  const auto kinds = as_enums<Kind>(
      names_of_kinds, {{"mean", Kind::mean}, {"sd", Kind::sd}, {"share", Kind::share}});
  std::vector<rocrange::WaldTest> tests;
  tests.reserve(kinds.size());
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    tests.push_back(tds::test_parameter(kinds[i], estimates.at(i), variances.at(i),
                                        rocrange::critical_value(confidence)));
  }
  return pack_wald_tests(tests, [](const rocrange::WaldTest& test) { return test; });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_tds_answer(const Rcpp::List& data, const std::string& method, int most_steps,
                          const Rcpp::List& questions, double confidence,
                          const Rcpp::List& runner) {
  return or_failure([&] {
    const tds::Fit fit(as_sample(data), as_enum(method, kMethods), most_steps);
    return answer_each(as_questions(questions), runner, [&](const tds::Question& question) {
      return tds::answer(fit, question, rocrange::critical_value(confidence));
    });
  });
}

// `method` is the one whose weights to use.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_tds_robust(const Rcpp::List& data, const std::string& method,
                          const Rcpp::List& questions, double confidence,
                          const Rcpp::List& runner) {
  return or_failure([&] {
    const tds::DependentSample sample = as_sample(data);
    const std::vector<tds::Question> asked = as_questions(questions);
    const tds::Robust robust(sample, as_enum(method, kMethods), asked);
    return answer_each(asked, runner, [&](const tds::Question& question) {
      return robust.answer(question, rocrange::critical_value(confidence));
    });
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_tds_bootstrap(const Rcpp::List& data, const Rcpp::List& questions, double confidence,
                             int n_boot, const Rcpp::IntegerVector& seed,
                             const Rcpp::List& runner) {
  return or_failure([&] {
    const tds::DependentSample sample = as_sample(data);
    RExecutor executor(runner);
    executor.start_stage("bootstrap", 1);
    return pack_estimates(tds::Nonparametric(sample).answers(as_questions(questions), confidence,
                                                             n_boot, as_seed(seed), executor));
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_tds_population(const Rcpp::List& model, const std::vector<double>& cutpoints) {
  const tds::Population population = as_population(model);
  return Rcpp::List::create(
      Named("mean") = population.mean(), Named("sd") = std::sqrt(population.variance()),
      Named("above") = pack(cutpoints, [&](double c) { return population.survival(c); }));
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_tds_quantiles(const Rcpp::List& model, const std::vector<double>& shares) {
  const tds::Population population = as_population(model);
  return pack(shares, [&](double share) { return population.quantile(share); });
}

// `curve` comes from cpp_roc_curve().
// [[Rcpp::export(rng = false)]]
SEXP cpp_tds_read(const Rcpp::List& curve, const Rcpp::List& questions) {
  const Rcpp::NumericVector tp = curve["tp"];
  const Rcpp::NumericVector fp = curve["fp"];
  rocrange::Curve traced;
  for (R_xlen_t i = 0; i < tp.size(); ++i) traced.points.push_back({0, tp[i], fp[i]});
  return pack(as_questions(questions), [&](const tds::Question& q) { return q.read(traced); });
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_tds_truth(const Rcpp::List& model, const Rcpp::List& questions) {
  const tds::Population population = as_population(model);
  return pack(as_questions(questions), [&](const tds::Question& q) { return population.truth(q); });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_tds_draw(const Rcpp::List& model, const Rcpp::List& design, double least_cohort,
                        const Rcpp::IntegerVector& seed) {
  rocrange::Draws draws(as_seed(seed), 0);
  const tds::DependentSample sample =
      tds::draw_study(as_population(model), as_design(design), least_cohort, draws).sample;
  const double* x = sample.covariates.data();
  return Rcpp::List::create(
      Named("y") = pack(sample.subjects, [](const tds::Subject& s) { return s.y; }),
      Named("d") = pack(sample.subjects, [](const tds::Subject& s) { return s.d; }),
      Named("x") = Numbers(x, x + sample.covariates.size()),
      Named("component") =
          pack(sample.subjects, [](const tds::Subject& s) { return s.component(); }),
      Named("cohort_counts") = sample.cohort_counts);
}

// `block` has a design, its methods and seed, and the `first` and `count` of its replicates.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_tds_simulate(const Rcpp::List& block, const Rcpp::List& settings,
                            const Rcpp::List& runner) {
  const tds::Experiment experiment{as_population(settings["model"]),
                                   as_design(block["design"]),
                                   as_enums(block["methods"], kMethods),
                                   as_questions(settings["questions"]),
                                   Rcpp::as<Numbers>(settings["truths"]),
                                   Rcpp::as<double>(settings["conf_level"]),
                                   Rcpp::as<double>(block["least_cohort"]),
                                   Rcpp::as<std::size_t>(settings["n_boot"]),
                                   as_seed(block["seed"]),
                                   as_pilot(settings["pilot"])};
  RExecutor executor(runner);
  const tds::Outcome outcome = tds::simulate(experiment, Rcpp::as<std::size_t>(block["first"]),
                                             Rcpp::as<std::size_t>(block["count"]), executor);
  Rcpp::NumericVector n_failed;
  for (const auto& [name, cause] : kCauses) n_failed.push_back(outcome.n_failed_for(cause), name);
  const auto sum = [&](double tds::ErrorSums::*field) {
    return pack(outcome.sums, [field](const tds::ErrorSums& sums) { return sums.*field; });
  };
  return Rcpp::List::create(Named("n") = sum(&tds::ErrorSums::n),
                            Named("error") = sum(&tds::ErrorSums::error),
                            Named("squared_error") = sum(&tds::ErrorSums::squared_error),
                            Named("n_intervals") = sum(&tds::ErrorSums::n_intervals),
                            Named("std_error") = sum(&tds::ErrorSums::std_error),
                            Named("covered") = sum(&tds::ErrorSums::covered),
                            Named("n_failed") = n_failed, Named("n_screened") = outcome.n_screened);
}
