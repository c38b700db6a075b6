// Gating rules as one binary decision tree.
//
// Gates may overlap, so building it also finds the tree of their combinations, in which every event
// has one leaf. A node of that tree is a set of gates that hold the same events, among the children
// of its parent's gates.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <tuple>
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

// An event is in a gate if it is in the parent, and meets all the conditions.
struct Gate {
  std::vector<Condition> conditions;
  int channels = 0;  // equal for gates on the same channels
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

// Two siblings on the same channels hold the events in `box`, which is most likely a slip.
struct Overlap : std::runtime_error {
  Overlap(std::vector<int> siblings, Box where)
      : std::runtime_error("siblings on the same channels overlap"),
        gates(std::move(siblings)),
        box(std::move(where)) {}

  std::vector<int> gates;
  Box box;
};

struct TooManyCombinations : std::length_error {
  TooManyCombinations() : std::length_error("the gates have too many combinations") {}
};

// Without a gate it is the rest of its parent.
struct Combination {
  int parent = 0;
  std::vector<int> gates;
};

// Sends each event down a gating tree to its leaf.
class Gates {
 public:
  static constexpr int kMostNodes = 4000;

  // `gates` has one for each node of `tree`.
  Gates(const Tree& tree, const std::vector<Gate>& gates, int n_markers)
      : tree_(tree), gates_(gates), nodes_{{{0, {0}}, {}}} {
    // The first steps are ends, which lead to themselves: one for each node, then for a lost event.
    for (int end = 0; end <= kLost; ++end) steps_.push_back({0, 0, {end, end, end}});
    Box everything(n_markers);
    first_ = enter(0, everything);
    number_nodes();
  }

  // Each before its children. Among siblings, those of fewer gates come first, and the rest last.
  const std::vector<Combination>& combinations() const { return combinations_; }

  // The number of each event's leaf among the leaves, from 1, or `missing` if it lacks a value that
  // its path needs.
  void gate(const std::vector<Column>& markers, std::size_t n_events, int missing, int* leaves,
            Executor& executor) const {
    std::vector<int> codes = leaf_of_end_;
    codes[kLost] = missing;
    executor.start_stage("gating", 1);
    for_each_range(executor, n_events, 64 * kBatch, 1, [&](std::size_t first, std::size_t last) {
      for (; first < last; first += kBatch)
        gate_batch(markers, first, std::min(last, first + kBatch), codes, leaves);
    });
  }

 private:
  static constexpr std::size_t kBatch = 256;
  static constexpr std::size_t kMostSteps = 1000000;
  static constexpr int kLost = kMostNodes;

  struct Step {
    double cutoff;
    int marker;
    std::array<int, 3> next;  // at most the cutoff, above it, missing
  };

  // Numbered in the order in which they are found.
  struct Node {
    Combination combination;
    std::vector<int> children;
  };

  int enter(int node, Box& box) {
    std::vector<int> candidates;
    for (const int gate : nodes_[node].combination.gates)
      candidates.insert(candidates.end(), tree_.children[gate].begin(), tree_.children[gate].end());
    return candidates.empty() ? node : divide(node, candidates, box);
  }

  // Cuts the box until each gate holds all of it or none.
  int divide(int parent, const std::vector<int>& candidates, Box& box) {
    std::vector<int> holders;
    std::vector<const Condition*> undecided;
    for (const int gate : candidates) {
      const std::vector<Condition>& conditions = gates_[gate].conditions;
      const auto is_possible = [&](const Condition& c) {
        const Range range = box[c.marker].narrowed(c);
        return range.low < range.high;
      };
      if (!std::all_of(conditions.begin(), conditions.end(), is_possible)) continue;
      holders.push_back(gate);
      const auto cuts_box = [&](const Condition& c) {
        return box[c.marker].low < c.cutoff && c.cutoff < box[c.marker].high;
      };
      const auto open = std::find_if(conditions.begin(), conditions.end(), cuts_box);
      if (open != conditions.end()) undecided.push_back(&*open);
    }
    if (undecided.empty()) return enter(child_with(parent, holders, box), box);
    if (steps_.size() > kMostSteps) throw TooManyCombinations();

    const Condition& cut = *undecided[undecided.size() / 2];
    Step step{cut.cutoff, cut.marker, {0, 0, kLost}};
    const Range whole = box[cut.marker];
    for (const bool is_above : {false, true}) {
      box[cut.marker] = whole.narrowed({cut.marker, is_above, cut.cutoff});
      step.next[is_above ? 1 : 0] = divide(parent, holders, box);
    }
    box[cut.marker] = whole;
    steps_.push_back(step);
    return static_cast<int>(steps_.size()) - 1;
  }

  int child_with(int parent, const std::vector<int>& gates, const Box& box) {
    for (const int child : nodes_[parent].children) {
      if (nodes_[child].combination.gates == gates) return child;
    }
    for (auto one = gates.begin(); one != gates.end(); ++one) {
      for (auto other = one + 1; other != gates.end(); ++other) {
        if (tree_.parent[*one] == tree_.parent[*other] &&
            gates_[*one].channels == gates_[*other].channels)
          throw Overlap({*one, *other}, box);
      }
    }
    const auto child = static_cast<int>(nodes_.size());
    if (child == kMostNodes) throw TooManyCombinations();
    nodes_.push_back({{parent, gates}, {}});
    nodes_[parent].children.push_back(child);
    return child;
  }

  void number_nodes() {
    const auto is_later = [&](int a, int b) {
      const auto key = [](const std::vector<int>& gates) {
        return std::make_tuple(gates.empty(), gates.size(), std::cref(gates));
      };
      return key(nodes_[b].combination.gates) < key(nodes_[a].combination.gates);
    };
    std::vector<int> numbers(nodes_.size());
    leaf_of_end_.resize(kLost + 1);
    int n_leaves = 0;
    for (std::vector<int> waiting{0}; !waiting.empty();) {
      const int next = waiting.back();
      waiting.pop_back();
      Node& node = nodes_[next];
      numbers[next] = static_cast<int>(combinations_.size());
      combinations_.push_back({numbers[node.combination.parent], node.combination.gates});
      if (node.children.empty()) leaf_of_end_[next] = ++n_leaves;
      std::sort(node.children.begin(), node.children.end(), is_later);
      waiting.insert(waiting.end(), node.children.begin(), node.children.end());
    }
  }

  // A level at a time for many events, so that no branch depends on a value.
  void gate_batch(const std::vector<Column>& markers, std::size_t first, std::size_t last,
                  const std::vector<int>& codes, int* at) const {
    const auto advance = [](const Step& step, double value) {
      return step
          .next[static_cast<int>(value > step.cutoff) + 2 * static_cast<int>(std::isnan(value))];
    };
    const Step start = steps_[first_];
    const Column first_marker = markers[start.marker];
    int furthest = 0;
    for (std::size_t event = first; event < last; ++event) {
      at[event] = advance(start, first_marker[event]);
      furthest = std::max(furthest, at[event]);
    }
    while (std::exchange(furthest, 0) > kLost) {
      for (std::size_t event = first; event < last; ++event) {
        const Step& step = steps_[at[event]];
        at[event] = advance(step, markers[step.marker][event]);
        furthest = std::max(furthest, at[event]);
      }
    }
    for (std::size_t event = first; event < last; ++event) at[event] = codes[at[event]];
  }

  const Tree& tree_;
  const std::vector<Gate>& gates_;
  std::vector<Node> nodes_;
  std::vector<Combination> combinations_;
  std::vector<int> leaf_of_end_;
  std::vector<Step> steps_;
  int first_ = 0;
};

}  // namespace rocrange::cyto
