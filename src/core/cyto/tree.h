// The shape of a gating tree. Node 0 is the root, and every parent comes before its children.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

namespace rocrange::cyto {

// Nodes are numbered from the root, 0, and know their parent and children.
struct Tree {
  explicit Tree(std::vector<int> parents) : parent(std::move(parents)), children(parent.size()) {
    for (int node = 1; node < size(); ++node) children.at(parent[node]).push_back(node);
    for (int node = 0; node < size(); ++node) {
      if (is_leaf(node)) leaves.push_back(node);
    }
  }

  int size() const { return static_cast<int>(parent.size()); }
  bool is_leaf(int node) const { return children[node].empty(); }

  // Each inner node's value becomes the sum of its leaves'.
  void add_up(std::vector<double>& by_node) const {
    for (int node = size(); node-- > 0;) {
      if (!is_leaf(node)) by_node[node] = sum_of_children(node, by_node);
    }
  }

  double sum_of_children(int node, const std::vector<double>& by_node) const {
    double sum = 0;
    for (const int child : children[node]) sum += by_node[child];
    return sum;
  }

  std::vector<int> parent;
  std::vector<std::vector<int>> children;
  std::vector<int> leaves;
};

}  // namespace rocrange::cyto
