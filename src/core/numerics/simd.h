// Vectors of numbers, and the instruction sets that code on them can be compiled for. A set's
// run(job) calls job.run<bytes>(), which must be inlined into it to be compiled for that set.
//
// Vectors go by reference throughout: by value, their ABI depends on the instruction set.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>

#ifdef __x86_64__
#include <immintrin.h>
#endif

// Inlining everything into its caller is what lets one body serve every instruction set.
#define ROCRANGE_INLINE [[gnu::always_inline]] inline

// GCC on Windows can spill wide vectors to a misaligned stack (GCC bug 54412). There they are used
// only if the build says that its assembler makes every such move an unaligned one.
#if defined(__x86_64__) && (!defined(_WIN32) || defined(ROCRANGE_UNALIGNED_MOVES))
#define ROCRANGE_AVX
#endif

namespace rocrange {

template <class Element, std::size_t N>
struct SimdOf {
  // GCC drops a dependent vector_size from a `using` alias.
  // NOLINTNEXTLINE(modernize-use-using)
  typedef Element Type __attribute__((vector_size(N * sizeof(Element))));
};

template <class Element, std::size_t N>
using Simd = typename SimdOf<Element, N>::Type;

// Memory for the widest vectors, which a container of them would not align in portable code.
// It is not cleared.
class SimdStore {
 public:
  template <class Item>
  Item* take(std::size_t n) {
    constexpr std::size_t kAlignment = 64;
    std::size_t size = n * sizeof(Item) + kAlignment;
    if (size_ < size) {
      bytes_.reset(::operator new(size));
      size_ = size;
    }
    void* first = bytes_.get();
    return static_cast<Item*>(std::align(kAlignment, n * sizeof(Item), first, size));
  }

 private:
  struct Free {
    void operator()(void* bytes) const { ::operator delete(bytes); }
  };

  std::unique_ptr<void, Free> bytes_;
  std::size_t size_ = 0;
};

// These two leave a lane as it is where `other` is NaN.
template <class Lanes>
ROCRANGE_INLINE void raise_to(Lanes& lanes, const Lanes& other) {
  const Lanes old = lanes;
  const Lanes next = other;
  lanes = next > old ? next : old;
}

template <class Lanes>
ROCRANGE_INLINE void lower_to(Lanes& lanes, const Lanes& other) {
  const Lanes old = lanes;
  const Lanes next = other;
  lanes = next < old ? next : old;
}

// What the compilers' operators cannot say. multiply_high() keeps the upper 16 bits of each
// product, and `by` is a vector or a number.
template <class By>
void multiply_high(Simd<std::int16_t, 8>& lanes, const By& by) {
  using Shorts = Simd<std::int16_t, 8>;
#ifdef __x86_64__
  lanes = Shorts(_mm_mulhi_epi16(__m128i(lanes), __m128i(Shorts{} + by)));
#else
  using Wide = Simd<std::int32_t, 8>;
  lanes = __builtin_convertvector(
      (__builtin_convertvector(lanes, Wide) * __builtin_convertvector(Shorts{} + by, Wide)) >> 16,
      Shorts);
#endif
}

// The top bit of each byte.
#ifdef __x86_64__
inline std::uint64_t sign_bits(const Simd<std::uint8_t, 16>& bytes) {
  return static_cast<std::uint32_t>(_mm_movemask_epi8(__m128i(bytes)));
}
#endif

// Vectors of 16 bytes, which every processor has.
struct Portable {
  template <class Job>
  static void run(const Job& job) {
    job.template run<16>();
  }
};

#ifdef ROCRANGE_AVX
#define ROCRANGE_FOR_AVX2 [[gnu::target("avx2,fma")]]
#define ROCRANGE_FOR_AVX512 [[gnu::target("avx512bw,avx512dq")]]

template <class By>
ROCRANGE_FOR_AVX2 void multiply_high(Simd<std::int16_t, 16>& lanes, const By& by) {
  using Shorts = Simd<std::int16_t, 16>;
  lanes = Shorts(_mm256_mulhi_epi16(__m256i(lanes), __m256i(Shorts{} + by)));
}

ROCRANGE_FOR_AVX2 inline std::uint64_t sign_bits(const Simd<std::uint8_t, 32>& bytes) {
  return static_cast<std::uint32_t>(_mm256_movemask_epi8(__m256i(bytes)));
}

// Vectors of 32 bytes.
struct Avx2 {
  static bool is_supported() {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  }

  template <class Job>
  ROCRANGE_FOR_AVX2 static void run(const Job& job) {
    job.template run<32>();
  }
};

template <class By>
ROCRANGE_FOR_AVX512 void multiply_high(Simd<std::int16_t, 32>& lanes, const By& by) {
  using Shorts = Simd<std::int16_t, 32>;
  lanes = Shorts(_mm512_mulhi_epi16(__m512i(lanes), __m512i(Shorts{} + by)));
}

ROCRANGE_FOR_AVX512 inline std::uint64_t sign_bits(const Simd<std::uint8_t, 64>& bytes) {
  return _mm512_movepi8_mask(__m512i(bytes));
}

// Vectors of 64 bytes.
struct Avx512 {
  static bool is_supported() {
    return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq");
  }

  template <class Job>
  ROCRANGE_FOR_AVX512 static void run(const Job& job) {
    job.template run<64>();
  }
};
#endif

// A zero with a minus sign may count as either.
template <class Lanes>
ROCRANGE_INLINE bool all_negative(const Lanes& lanes) {
#ifdef __x86_64__
  constexpr std::size_t kLaneBytes = sizeof lanes[0];
  constexpr std::uint64_t kSigns = (~0ULL >> (64 - sizeof lanes)) / ((1ULL << kLaneBytes) - 1)
                                   << (kLaneBytes - 1);
  return (~sign_bits(reinterpret_cast<Simd<std::uint8_t, sizeof lanes>>(lanes)) & kSigns) == 0;
#else
  const auto words = reinterpret_cast<Simd<std::uint64_t, 2>>(lanes >= 0);
  return (words[0] | words[1]) == 0;
#endif
}

// From the slowest to the fastest. A processor that runs one runs those before it. The reference
// path has no vectors, and defines the results.
enum class Path : std::uint8_t { reference, portable, avx2, avx512 };

inline Path fastest_path() {
#ifdef ROCRANGE_AVX
  if (Avx512::is_supported()) return Path::avx512;
  if (Avx2::is_supported()) return Path::avx2;
#endif
  return Path::portable;
}

// What choose(instruction set) gives for a path with vectors.
template <class Choose>
auto on_path(Path path, Choose choose) {
  if (path > fastest_path()) throw std::invalid_argument("this processor cannot run that path");
#ifdef ROCRANGE_AVX
  if (path == Path::avx512) return choose(Avx512{});
  if (path == Path::avx2) return choose(Avx2{});
#endif
  return choose(Portable{});
}

}  // namespace rocrange
