// Regions for a cohort whose verification followed no known cutpoints. They are found from who was
// verified, never from the outcomes, and are so small that the chance hardly varies within one.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "../data/ranks.h"
#include "../design/propensity.h"

namespace rocrange::tds {

// A tree. A region is cut where its share of verified people clearly changes, on any variable. If
// it does nowhere, it is halved along the chance of verification, or else along the marker.
class RegionFinder {
  static constexpr std::size_t kMostRegions = 50;
  static constexpr double kFewestVerified = 8;
  static constexpr double kClearChange = 12;  // in chi-square

 public:
  // The positives of `cohort` are the verified. `variables` are the marker and any covariates. The
  // cohort's own covariates, if it has any, give the chance.
  RegionFinder(const Cohort& cohort, const std::vector<Column>& variables) {
    for (const Column& variable : variables) all_.orders.push_back(in_order(variable, cohort));
    if (cohort.n_covariates() == 0) return;
    const Propensity propensity(cohort, cohort.weights());
    std::vector<double> log_odds(cohort.n_rows());
    for (std::uint32_t i = 0; i < cohort.size(); ++i)
      log_odds[cohort[i].row] = std::round(propensity.log_odds(i) * 0x1p20);
    all_.orders.push_back(in_order(Column(log_odds.data()), cohort));
  }

  struct Found {
    std::vector<int> regions;        // each row's, from 0; with one variable they rise with it
    std::vector<double> highest;     // each region's, of the marker
    std::vector<std::uint32_t> gap;  // the rows of the largest group that nobody can stand for
  };

  Found find(std::size_t n_rows) const {
    std::vector<Region> all{all_};
    all[0].cut = best_cut(all[0]);
    std::vector<bool> is_below(n_rows);
    while (all.size() < kMostRegions) {
      const auto next = std::max_element(
          all.begin(), all.end(),
          [](const Region& a, const Region& b) { return a.cut.urgency < b.cut.urgency; });
      if (next->cut.n_below == 0) break;
      const Order& along = next->orders[next->cut.variable];
      for (std::size_t k = 0; k < along.size(); ++k) is_below[along[k].row] = k < next->cut.n_below;
      Region upper;
      for (Order& order : next->orders) {
        const auto middle = std::stable_partition(order.begin(), order.end(),
                                                  [&](const Entry& e) { return is_below[e.row]; });
        upper.orders.emplace_back(middle, order.end());
        order.erase(middle, order.end());
        order.shrink_to_fit();
      }
      next->cut = best_cut(*next);
      upper.cut = best_cut(upper);
      all.insert(next + 1, std::move(upper));
    }
    Found found{std::vector<int>(n_rows, -1), {}, {}};
    for (const Order& order : all_.orders) find_gap(order, found.gap);
    for (std::size_t k = 0; k < all.size(); ++k) {
      for (const Entry& entry : all[k].orders[0]) found.regions[entry.row] = static_cast<int>(k);
      found.highest.push_back(all[k].orders[0].back().value);
      // A rule such as "a high marker or symptoms" leaves no gap on either alone.
      for (const Order& order : all[k].orders) find_gap(order, found.gap);
    }
    return found;
  }

 private:
  struct Entry {
    double value;
    std::uint32_t row;
    bool is_verified;
  };
  using Order = std::vector<Entry>;

  // Clear changes come first, and then the regions with the most people to stand in for.
  struct Cut {
    std::size_t variable = 0;
    std::size_t n_below = 0;
    std::pair<double, double> urgency{};
  };

  struct Region {
    std::vector<Order> orders;  // by each variable, and last by the chance
    Cut cut;
  };

  static Order in_order(const Column& variable, const Cohort& cohort) {
    Order order;
    order.reserve(cohort.size());
    for (const std::uint32_t i : rank_marker(variable, cohort).order)
      order.push_back({variable[cohort[i].row], cohort[i].row, cohort[i].positive});
    return order;
  }

  // A run of the unverified is a gap if it is a third of the cohort. So is a fiftieth that would
  // hardly be empty by chance, going by the twenty verified on either side of it.
  void find_gap(const Order& order, std::vector<std::uint32_t>& largest) const {
    constexpr std::size_t kBeside = 20;
    constexpr double kByChance = 1e-5;
    std::vector<std::size_t> verified;
    for (std::size_t k = 0; k < order.size(); ++k) {
      if (order[k].is_verified) verified.push_back(k);
    }
    for (std::size_t v = 0; v <= verified.size(); ++v) {
      std::size_t first = v == 0 ? 0 : verified[v - 1] + 1;
      std::size_t end = v == verified.size() ? order.size() : verified[v];
      while (first < end && first > 0 && order[first].value == order[first - 1].value) ++first;
      while (first < end && end < order.size() && order[end - 1].value == order[end].value) --end;
      const auto n = static_cast<double>(end - first);
      const double share = n / static_cast<double>(all_.orders[0].size());
      // Of gaps that are much the same, that on a named variable comes first and stays.
      if (share < 0.02 || n <= 1.1 * static_cast<double>(largest.size())) continue;
      const auto chance = [&](std::size_t n_verified, std::size_t n_people) {
        const auto people = static_cast<double>(n_people);
        return static_cast<double>(n_verified) < kFewestVerified
                   ? 0
                   : std::pow(people / (people + n), n_verified) + 1e-300;
      };
      const std::size_t n_above = verified.size() - v;
      const double likelier = std::max(
          chance(std::min(v, kBeside), v > kBeside ? first - verified[v - kBeside - 1] : first),
          chance(std::min(n_above, kBeside),
                 (n_above > kBeside ? verified[v + kBeside] : order.size()) - end));
      if (share <= 1.0 / 3 && (likelier == 0 || likelier >= kByChance)) continue;
      largest.clear();
      for (std::size_t k = first; k < end; ++k) largest.push_back(order[k].row);
    }
  }

  static Cut best_cut(const Region& region) {
    const Order& people = region.orders[0];
    const auto n = static_cast<double>(people.size());
    const auto n_verified = static_cast<double>(
        std::count_if(people.begin(), people.end(), [](const Entry& e) { return e.is_verified; }));
    if (n_verified == n) return {};
    const double share = n_verified / n;
    Cut clearest{0, 0, {kClearChange, 0}};
    Cut halving;
    for (std::size_t variable = 0; variable < region.orders.size(); ++variable) {
      const Order& order = region.orders[variable];
      double below = 0;
      double off_centre = kInfinity;
      for (std::size_t k = 1; k < order.size(); ++k) {
        below += static_cast<double>(order[k - 1].is_verified);
        if (std::min(below, n_verified - below) < kFewestVerified ||
            order[k].value == order[k - 1].value)
          continue;
        const auto size = static_cast<double>(k);
        const double signal = (below - size * share) * (below - size * share) * n;
        const double noise = size * (n - size) * share * (1 - share);
        if (signal > clearest.urgency.first * noise) clearest = {variable, k, {signal / noise, 0}};
        if ((variable > 0 && variable + 1 < region.orders.size()) ||
            std::abs(size - n / 2) >= off_centre)
          continue;
        off_centre = std::abs(size - n / 2);
        halving = {variable, k, {0, n - n_verified}};
      }
    }
    return clearest.n_below > 0 ? clearest : halving;
  }

  Region all_;
};

}  // namespace rocrange::tds
