// The two segments of an FCS file that need a pass over every byte.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

namespace rocrange::cyto {

// Keys and values in turn. The first byte is the delimiter, which a value doubles to contain it.
// Straight after a key it ends an empty value, which the standard forbids and instruments write.
inline std::vector<std::string> split_text(const std::uint8_t* bytes, std::size_t n) {
  std::vector<std::string> fields;
  std::string field;
  for (std::size_t i = 1; i < n; ++i) {
    const bool in_value = fields.size() % 2 == 1 && !field.empty();
    if (bytes[i] == bytes[0] && !(in_value && i + 1 < n && bytes[i + 1] == bytes[0])) {
      fields.push_back(field);
      field.clear();
      continue;
    }
    if (bytes[i] != 0) field.push_back(static_cast<char>(bytes[i]));
    i += static_cast<std::size_t>(bytes[i] == bytes[0]);
  }
  // What follows the last delimiter is padding, unless a value is still owed.
  if (fields.size() % 2 == 1) fields.push_back(field);
  return fields;
}

// How an FCS file stores the values of one event.
struct Layout {
  std::vector<int> widths;     // of each channel, in bytes: at most 8
  std::vector<int> used_bits;  // of each channel's integers, or 0 for floating point
  bool is_big_endian = false;
};

// Writes the events by columns.
inline void decode_events(const std::uint8_t* bytes, std::size_t n_bytes, const Layout& layout,
                          std::size_t n_events, double* events) {
  const std::size_t per_event =
      std::accumulate(layout.widths.begin(), layout.widths.end(), std::size_t{0});
  if (n_events > 0 && n_bytes / n_events < per_event)
    throw std::length_error("too few bytes for the events");
  for (std::size_t event = 0; event < n_events; ++event) {
    for (std::size_t channel = 0; channel < layout.widths.size(); ++channel) {
      const int width = layout.widths[channel];
      std::uint64_t bits = 0;
      for (int i = 0; i < width; ++i)
        bits = bits << 8U | bytes[layout.is_big_endian ? i : width - 1 - i];
      bytes += width;
      double value = 0;
      if (layout.used_bits[channel] > 0) {
        value = static_cast<double>(bits & ~std::uint64_t{0} >>
                                               (64 - std::clamp(layout.used_bits[channel], 1, 64)));
      } else if (width == 8) {
        std::memcpy(&value, &bits, sizeof value);
      } else {
        const auto low = static_cast<std::uint32_t>(bits);
        float single = 0;
        std::memcpy(&single, &low, sizeof single);
        value = single;
      }
      events[channel * n_events + event] = value;
    }
  }
}

}  // namespace rocrange::cyto
