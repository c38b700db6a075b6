// Chooses the kernel for a processor and a workload. No other file knows which kernels there are.
#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>

#include "adjusted_scan.h"
#include "chunk_scan.h"
#include "instruction_sets.h"
#include "kernel.h"
#include "reference.h"
#include "running_counts.h"

namespace rocrange {

// From the slowest to the fastest. A processor that runs one runs those before it.
enum class Path : std::uint8_t { reference, portable, avx2, avx512 };

inline Path fastest_path() {
#ifdef ROCRANGE_AVX
  if (Avx512::is_supported()) return Path::avx512;
  if (Avx2::is_supported()) return Path::avx2;
#endif
  return Path::portable;
}

template <class Instructions>
std::unique_ptr<Kernel> vector_kernel(const Workload& workload) {
  using InOrder = RunningCountMethod<Instructions>;
  using InFloats = ChunkMethod<Instructions, float>;
  using AdjustedInFloats = AdjustedMethod<Instructions, float>;
  if (workload.is_adjusted && workload.n_samples <= AdjustedInFloats::kContract.most_samples) {
    return std::make_unique<KernelOf<AdjustedInFloats>>(workload);
  }
  if (workload.is_adjusted)
    return std::make_unique<KernelOf<AdjustedMethod<Instructions, double>>>(workload);
  // The running counts cost about as much to fill as two markers cost to scan.
  if (workload.is_in_slot_order && workload.n_markers > 2 &&
      workload.n_samples <= InOrder::kContract.most_samples) {
    return std::make_unique<KernelOf<InOrder>>(workload);
  }
  if (workload.n_samples <= InFloats::kContract.most_samples) {
    return std::make_unique<KernelOf<InFloats>>(workload);
  }
  return std::make_unique<KernelOf<ChunkMethod<Instructions, double>>>(workload);
}

inline ChooseKernel kernels_on(Path path) {
  if (path > fastest_path()) throw std::invalid_argument("this processor cannot run that path");
#ifdef ROCRANGE_AVX
  if (path == Path::avx512) return vector_kernel<Avx512>;
  if (path == Path::avx2) return vector_kernel<Avx2>;
#endif
  if (path == Path::portable) return vector_kernel<Portable>;
  return [](const Workload& workload) {
    return std::make_unique<KernelOf<ReferenceMethod>>(workload);
  };
}

}  // namespace rocrange
