// A relabeller's blocks, kept for the next batch of markers. Drawing one takes as long as scanning
// a dozen markers under it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "relabelling.h"

namespace rocrange {

class DrawnBlocks {
 public:
  // Only the first blocks are kept, as many as fit in kMostBytes.
  DrawnBlocks(Relabeller relabeller, bool are_reused) : relabeller_(std::move(relabeller)) {
    constexpr std::size_t kMostBytes = std::size_t{1} << 24U;
    const std::size_t bytes_each = (relabeller_.n_slots() + 1) * sizeof(LabelSlot);
    if (are_reused) kept_.resize(std::min(relabeller_.n_blocks(), kMostBytes / bytes_each));
  }

  const Relabeller& relabeller() const { return relabeller_; }

  // Threads that ask for a block at once may both draw it, and get the same.
  std::shared_ptr<const LabelBlock> operator[](std::size_t block) const {
    const bool is_kept = block < kept_.size();
    if (auto found = is_kept ? std::atomic_load(&kept_[block]) : nullptr) return found;
    const auto labels = std::make_shared<LabelBlock>();
    relabeller_.fill(block, *labels);
    if (is_kept) std::atomic_store(&kept_[block], std::shared_ptr<const LabelBlock>(labels));
    return labels;
  }

 private:
  Relabeller relabeller_;
  mutable std::vector<std::shared_ptr<const LabelBlock>> kept_;
};

}  // namespace rocrange
