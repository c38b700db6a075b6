// Bindings of the generator of synthetic samples. `model` comes from model_for_core().
#include <Rcpp.h>

#include <cstddef>
#include <optional>
#include <vector>

#include "convert.h"
#include "core/cyto/cells.h"
#include "core/cyto/joint.h"
#include "parallel.h"

namespace {

namespace cyto = rocrange::cyto;
using Rcpp::Named;

cyto::Tree as_tree(const Rcpp::List& model) {
  return cyto::Tree(Rcpp::as<std::vector<int>>(model["parents"]));
}

cyto::Proportions as_proportions(const Rcpp::List& model) {
  return {Rcpp::as<cyto::ByNode>(model["alpha"]), Rcpp::as<bool>(model["is_single"])};
}

using Vectors = std::vector<std::vector<double>>;

cyto::Deviations as_deviations(const Rcpp::List& joint) {
  return {Rcpp::as<Vectors>(joint["deviations"]), Rcpp::as<std::vector<double>>(joint["weights"])};
}

// Empty for a Dirichlet model.
std::optional<cyto::Joint> as_joint(SEXP of_model, SEXP of_cases) {
  if (Rf_isNull(of_model) != 0) return {};
  cyto::Joint joint{
      as_deviations(of_model), Rcpp::as<cyto::ByNode>(Rcpp::List(of_model)["locations"]), {}};
  if (Rf_isNull(of_cases) == 0) {
    const Rcpp::List table(of_cases);
    joint.of_cases = {Rcpp::as<std::vector<double>>(table["logits"]),
                      Rcpp::as<Vectors>(table["locations"])};
  }
  return joint;
}

cyto::Counts as_counts(const Rcpp::NumericMatrix& counts) {
  cyto::Counts by_node;
  for (int node = 0; node < counts.ncol(); ++node)
    by_node.emplace_back(counts.column(node).begin(), counts.column(node).end());
  return by_node;
}

// `cells` has doubles: `size` by leaf, `mean` by channel and leaf, `spread` by two channels and
// leaf.
cyto::Leaves as_leaves(const Rcpp::List& cells) {
  return {static_cast<std::size_t>(Rf_ncols(cells["mean"])),
          static_cast<std::size_t>(Rf_nrows(cells["mean"])), REAL(cells["size"]),
          REAL(cells["mean"]), REAL(cells["spread"])};
}

}  // namespace

// `counts` has a column for each node.
// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_cyto_fit(const std::vector<int>& parents, const Rcpp::NumericMatrix& counts,
                                 bool is_single, double pseudo_share) {
  return cyto::fit_proportions(cyto::Tree(parents), as_counts(counts), is_single, pseudo_share)
      .alpha;
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_cyto_deviations(const std::vector<int>& parents, const Rcpp::NumericMatrix& counts,
                         const std::vector<double>& weights) {
  return Rcpp::wrap(
      cyto::fit_deviations(cyto::Tree(parents), as_counts(counts), weights).of_sample);
}

// The joint model's locations for each of a list of `alphas`.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_cyto_locate(const Rcpp::List& model, const Rcpp::List& alphas) {
  const cyto::Tree tree = as_tree(model);
  cyto::JointDraws draws(tree, as_deviations(model["joint"]));
  Rcpp::List locations(alphas.size());
  for (R_xlen_t k = 0; k < alphas.size(); ++k) {
    locations[k] = draws.locate(cyto::mean_shares(tree, Rcpp::as<cyto::ByNode>(alphas[k])));
    Rcpp::checkUserInterrupt();
  }
  return locations;
}

// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_cyto_means(const Rcpp::List& model) {
  return cyto::mean_shares(as_tree(model), as_proportions(model).alpha);
}

// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_cyto_sds(const Rcpp::List& model, double per_event) {
  const cyto::Tree tree = as_tree(model);
  const cyto::ByNode alpha = as_proportions(model).alpha;
  if (Rf_isNull(model["joint"]) != 0) return cyto::share_sds(tree, alpha, per_event);
  const cyto::ByNode means = cyto::mean_shares(tree, alpha);
  return cyto::counted_sds(
      means, cyto::JointDraws(tree, as_deviations(model["joint"])).mean_squares(means), per_event);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_cyto_shift(const Rcpp::List& model, const std::vector<double>& targets,
                          bool of_parent) {
  try {
    return Rcpp::List::create(
        Named("alpha") =
            cyto::shift(as_tree(model), as_proportions(model), targets, of_parent).alpha);
  } catch (const cyto::NoRoom& fault) {
    return Rcpp::List::create(Named("no_room") = fault.node + 1);
  }
}

// Matrices with a column for each sample and a row for each node.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_cyto_donors(const Rcpp::List& model, const Rcpp::List& effect,
                           const std::vector<double>& n_events, const std::vector<int>& is_divided,
                           const Rcpp::IntegerVector& seed, const Rcpp::List& runner) {
  const cyto::Tree tree = as_tree(model);
  const cyto::Proportions proportions = as_proportions(model);
  const cyto::Effect of_case{Rcpp::as<int>(effect["node"]) - 1, Rcpp::as<double>(effect["mean"]),
                             Rcpp::as<double>(effect["sd"]),
                             Rcpp::as<double>(effect["responders"])};
  const auto joint = as_joint(model["joint"], effect["table"]);
  const std::uint64_t stream = as_seed(seed);
  Rcpp::NumericMatrix shares(tree.size(), static_cast<int>(n_events.size()));
  Rcpp::NumericMatrix counts(shares.nrow(), shares.ncol());
  std::vector<double> targets(n_events.size());
  RExecutor executor(runner);
  executor.start_stage("samples", 1);
  executor.for_each(
      targets.size(), 1,
      [&, to_shares = shares.begin(), to_counts = counts.begin()](std::size_t i,
                                                                  std::size_t /*worker*/) {
        const cyto::Donor donor =
            joint ? joint->draw_donor(tree, of_case, n_events[i], is_divided, {stream, i})
                  : cyto::draw_donor(tree, proportions, of_case, n_events[i], is_divided,
                                     {stream, i});
        targets[i] = donor.target;
        std::copy_n(donor.composition.share.begin(), tree.size(), to_shares + i * tree.size());
        std::copy_n(donor.composition.count.begin(), tree.size(), to_counts + i * tree.size());
      });
  return Rcpp::List::create(Named("shares") = shares, Named("counts") = counts,
                            Named("target") = pack(targets, [](double target) { return target; }));
}

// `leaf` counts from 0, and is NA for an event to leave out.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_cyto_add_events(const Rcpp::List& cells, SEXP events,
                               const Rcpp::IntegerVector& leaf) {
  Rcpp::List updated = Rcpp::clone(cells);
  cyto::add_events(as_leaves(updated), as_columns(events), leaf.begin(), leaf.size());
  return updated;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_cyto_covariances(const Rcpp::List& cells) {
  Rcpp::List finished = Rcpp::clone(cells);
  const std::vector<bool> is_shrunk = cyto::finish_covariances(as_leaves(finished));
  finished["is_shrunk"] = is_shrunk;
  return finished;
}

// `leaf` counts from 1.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_cyto_events(const Rcpp::List& cells, const Rcpp::IntegerVector& seed,
                           const Rcpp::List& runner) {
  const cyto::Leaves leaves = as_leaves(cells);
  const auto n_events =
      static_cast<int>(std::accumulate(leaves.size, leaves.size + leaves.n_leaves, 0.0));
  Rcpp::IntegerVector leaf(Rcpp::no_init(n_events));
  Rcpp::NumericMatrix events(Rcpp::no_init(n_events, static_cast<int>(leaves.n_channels)));
  RExecutor executor(runner);
  cyto::draw_events(leaves, as_seed(seed), leaf.begin(), events.begin(), executor);
  for (int& code : leaf) ++code;
  // Named here, since R would copy the matrix to do it.
  Rcpp::colnames(events) = Rcpp::rownames(cells["mean"]);
  return Rcpp::List::create(Named("events") = events, Named("leaf") = leaf);
}
