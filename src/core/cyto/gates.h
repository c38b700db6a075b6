// Gating rules as one binary decision tree. Building it proves that siblings partition their
// parent.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <utility>
#include <vector>

#include "../data/column.h"
#include "../numerics/executor.h"
#include "../numerics/normal.h"
#include "tree.h"

namespace rocrange::cyto {

// value > cutoff, or value <= cutoff.
struct Condition {
  int marker = 0;
  bool is_above = false;
  double cutoff = 0;
};

// For each marker, the values above `low` and at most `high`.
struct Range {
  double low = -kInfinity;
  double high = kInfinity;

  Range narrowed(const Condition& c) const {
    return c.is_above ? Range{std::max(low, c.cutoff), high} : Range{low, std::min(high, c.cutoff)};
  }
};
using Box = std::vector<Range>;

// The children of `parent` that hold the events in `box`: none, or more than one.
struct NoPartition : std::runtime_error {
  NoPartition(int node, std::vector<int> nodes, Box where)
      : std::runtime_error("siblings do not partition their parent"),
        parent(node),
        holders(std::move(nodes)),
        box(std::move(where)) {}

  int parent;
  std::vector<int> holders;
  Box box;
};

// Sends each event down a gating tree to its leaf.
class Gates {
 public:
  static constexpr int kNoLeaf = -1;

  // `rules` has each node's conditions, all of which must hold. A last child without any is the
  // rest of its parent.
  Gates(const Tree& tree, const std::vector<std::vector<Condition>>& rules, int n_markers)
      : tree_(tree), rules_(rules), is_reached_(tree.size()) {
    // The first steps are ends, which lead to themselves: one for each node, then for a lost event.
    for (int end = 0; end <= tree.size(); ++end) steps_.push_back({0, 0, {end, end, end}});
    Box everything(n_markers);
    first_ = enter(0, everything);
  }

  // False if the node's rule contradicts those above it.
  bool is_reached(int node) const { return is_reached_[node]; }

  // Each event's leaf, or kNoLeaf if it lacks a value that its path needs.
  void gate(const std::vector<Column>& markers, std::size_t n_events, int* leaves,
            Executor& executor) const {
    executor.start_stage("gating", 1);
    for_each_range(executor, n_events, 64 * kBatch, 1, [&](std::size_t first, std::size_t last) {
      for (; first < last; first += kBatch)
        gate_batch(markers, first, std::min(last, first + kBatch), leaves);
    });
  }

 private:
  static constexpr std::size_t kBatch = 256;
  static constexpr std::size_t kMostSteps = 1000000;

  struct Step {
    double cutoff;
    int marker;
    std::array<int, 3> next;  // at most the cutoff, above it, missing
  };

  int enter(int node, Box& box) {
    is_reached_[node] = true;
    return tree_.is_leaf(node) ? node : divide(node, tree_.children[node], box);
  }

  // Cuts the box until it lies within one child.
  int divide(int parent, const std::vector<int>& candidates, Box& box) {
    std::vector<int> holders;
    std::vector<const Condition*> undecided;
    for (const int child : candidates) {
      if (rules_[child].empty()) continue;
      const auto is_possible = [&](const Condition& c) {
        const Range range = box[c.marker].narrowed(c);
        return range.low < range.high;
      };
      if (!std::all_of(rules_[child].begin(), rules_[child].end(), is_possible)) continue;
      holders.push_back(child);
      const auto cuts_box = [&](const Condition& c) {
        return box[c.marker].low < c.cutoff && c.cutoff < box[c.marker].high;
      };
      const auto open = std::find_if(rules_[child].begin(), rules_[child].end(), cuts_box);
      if (open != rules_[child].end()) undecided.push_back(&*open);
    }
    if (undecided.empty()) {
      const int last = tree_.children[parent].back();
      if (holders.empty() && rules_[last].empty()) return enter(last, box);
      if (holders.size() != 1) throw NoPartition(parent, holders, box);
      return enter(holders.front(), box);
    }
    if (steps_.size() > kMostSteps) throw std::length_error("the gating rules are too intricate");

    const Condition& cut = *undecided[undecided.size() / 2];
    Step step{cut.cutoff, cut.marker, {0, 0, tree_.size()}};
    const Range whole = box[cut.marker];
    for (const bool is_above : {false, true}) {
      box[cut.marker] = whole.narrowed({cut.marker, is_above, cut.cutoff});
      step.next[is_above ? 1 : 0] = divide(parent, holders, box);
    }
    box[cut.marker] = whole;
    steps_.push_back(step);
    return static_cast<int>(steps_.size()) - 1;
  }

  // A level at a time for many events, so that no branch depends on a value.
  void gate_batch(const std::vector<Column>& markers, std::size_t first, std::size_t last,
                  int* at) const {
    std::fill(at + first, at + last, first_);
    for (int furthest = first_; furthest > tree_.size();) {
      furthest = 0;
      for (std::size_t event = first; event < last; ++event) {
        const Step& step = steps_[at[event]];
        const double value = markers[step.marker][event];
        at[event] = step.next[static_cast<int>(value > step.cutoff) +
                              2 * static_cast<int>(std::isnan(value))];
        furthest = std::max(furthest, at[event]);
      }
    }
    std::replace(at + first, at + last, tree_.size(), kNoLeaf);
  }

  const Tree& tree_;
  const std::vector<std::vector<Condition>>& rules_;
  std::vector<bool> is_reached_;
  std::vector<Step> steps_;
  int first_ = 0;
};

}  // namespace rocrange::cyto
