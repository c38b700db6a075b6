// Exact comparison of products too wide for any built-in integer.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace rocrange {

using Factors = std::array<std::uint64_t, 4>;

namespace detail {

// Base 2^32, most significant digit first, so that arrays compare as the numbers do.
using WideInteger = std::array<std::uint32_t, 8>;

inline WideInteger wide_product(const Factors& factors) {
  WideInteger product{};
  product.back() = 1;
  for (const std::uint64_t factor : factors) {
    WideInteger next{};
    for (std::size_t shift = 0; shift < 2; ++shift) {
      const std::uint64_t digit = static_cast<std::uint32_t>(factor >> (32 * shift));
      std::uint64_t carry = 0;
      for (std::size_t place = next.size() - shift; place-- > 0;) {
        carry += next[place] + digit * product[place + shift];
        next[place] = static_cast<std::uint32_t>(carry);
        carry >>= 32U;
      }
    }
    product = next;
  }
  return product;
}

}  // namespace detail

// Negative, zero or positive as the product of `a` is below, equal to or above that of `b`.
inline int compare_products(const Factors& a, const Factors& b) {
  const detail::WideInteger left = detail::wide_product(a);
  const detail::WideInteger right = detail::wide_product(b);
  return static_cast<int>(left > right) - static_cast<int>(left < right);
}

}  // namespace rocrange
