#include "cuda/engine/packing.hpp"

#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace kcf::gpu {

void stream_rows(const Rows& rows, std::uint8_t* to) {
  constexpr int kRowsAhead = 8;
  const auto stream_line = [](const std::uint8_t* from, std::uint8_t* line) {
#ifdef __SSE2__
    for (int i = 0; i < kLineBytes; i += sizeof(__m128i)) {
      _mm_stream_si128(reinterpret_cast<__m128i*>(line + i),
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + i)));
    }
#else
    std::memcpy(line, from, kLineBytes);
#endif
  };
  std::array<std::uint8_t, kLineBytes> tail{};
  const std::uint8_t* from = rows.from;
  for (int y = 0; y < rows.count; ++y, from += rows.from_pitch) {
    for (int i = 0; i < rows.bytes; i += kLineBytes, to += kLineBytes) {
      // Short rows far apart defeat the processor's own prefetching.
      if (y + kRowsAhead < rows.count) __builtin_prefetch(from + kRowsAhead * rows.from_pitch + i);
      const bool whole = i + kLineBytes <= rows.bytes;
      if (!whole) std::memcpy(tail.data(), from + i, rows.bytes - i);
      stream_line(whole ? from + i : tail.data(), to);
    }
  }
#ifdef __SSE2__
  _mm_sfence();
#endif
}

}  // namespace kcf::gpu
