// The vector instructions that a kernel can be compiled for. A set's run(job) calls
// job.run<bytes>(), which must be inlined into it to be compiled for that set.
#pragma once

#include <cstdint>

// Inlining everything into its caller is what lets one body serve every instruction set.
#define ROCRANGE_INLINE [[gnu::always_inline]] inline

// GCC on Windows can spill 32-byte vectors to a misaligned stack (GCC bug 54412).
#if defined(__x86_64__) && !defined(_WIN32)
#define ROCRANGE_AVX
#endif

namespace rocrange {

// Vectors of 16 bytes, which every processor has.
struct Portable {
  template <class Job>
  static void run(const Job& job) {
    job.template run<16>();
  }
};

#ifdef ROCRANGE_AVX
// Vectors of 32 bytes.
struct Avx2 {
  static bool is_supported() {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  }

  template <class Job>
  [[gnu::target("avx2,fma")]] static void run(const Job& job) {
    job.template run<32>();
  }
};

// Vectors of 64 bytes.
struct Avx512 {
  static bool is_supported() {
    return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq");
  }

  template <class Job>
  [[gnu::target("avx512bw,avx512dq")]] static void run(const Job& job) {
    job.template run<64>();
  }
};
#endif

}  // namespace rocrange
