// Chooses the kernel for a processor and a workload. No other file knows which kernels there are.
#pragma once

#include <cstdint>
#include <memory>

#include "chunk_scan.h"
#include "kernel.h"
#include "reference.h"
#include "running_counts.h"
#include "subject_scan.h"

namespace rocrange {

// The first of the methods that can take so many samples.
template <class Method, class... Others>
std::unique_ptr<Kernel> first_that_fits(const Workload& workload) {
  if constexpr (sizeof...(Others) > 0) {
    if (workload.n_samples > Method::contract(workload).most_samples)
      return first_that_fits<Others...>(workload);
  }
  return std::make_unique<KernelOf<Method>>(workload);
}

template <class Instructions>
std::unique_ptr<Kernel> vector_kernel(const Workload& workload) {
  using InDoubles = ChunkMethod<Instructions, double>;
  // Below this, a step for each sample is quicker than the search by subjects.
  constexpr double kManyPerSubject = 800;
  if (workload.samples_per_slot >= kManyPerSubject)
    return first_that_fits<SubjectMethod<Instructions>>(workload);
  // The running counts cost about as much to fill as two markers cost to scan.
  if (workload.is_in_slot_order && workload.n_markers > 2)
    return first_that_fits<RunningCountMethod<Instructions>, InDoubles>(workload);
  return first_that_fits<ChunkMethod<Instructions, std::int16_t>, ChunkMethod<Instructions, float>,
                         InDoubles>(workload);
}

inline ChooseKernel kernels_on(Path path) {
  if (path == Path::reference) return first_that_fits<ReferenceMethod>;
  return on_path(path, [](auto instructions) { return &vector_kernel<decltype(instructions)>; });
}

}  // namespace rocrange
