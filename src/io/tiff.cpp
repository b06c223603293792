#include "io/tiff.hpp"

#include <algorithm>
#include <climits>
#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <vector>

#include "io/claimed_size.hpp"
#include "io/data_error.hpp"
#include "io/file.hpp"

namespace kcf::io {
namespace {

thread_local bool pixels_damaged = false;

void note_error(thandle_t /*file*/, const char* /*module*/, const char* /*format*/,
                va_list /*values*/) {
  pixels_damaged = true;
}

void take_messages() {
  [[maybe_unused]] static const bool taken = [] {
    TIFFSetWarningHandler(nullptr);
    TIFFSetErrorHandler(nullptr);
    TIFFSetErrorHandlerExt(note_error);
    return true;
  }();
}

// What libtiff reads in place of a file.
struct Memory {
  std::string_view bytes;
  toff_t at = 0;
};

tmsize_t read_memory(thandle_t handle, void* to, tmsize_t count) {
  auto& [bytes, at] = *static_cast<Memory*>(handle);
  const std::size_t read = at < bytes.size() ? bytes.copy(static_cast<char*>(to), count, at) : 0;
  at += read;
  return static_cast<tmsize_t>(read);
}

toff_t seek_memory(thandle_t handle, toff_t offset, int from) {
  auto& [bytes, at] = *static_cast<Memory*>(handle);
  if (from == SEEK_SET) at = 0;
  if (from == SEEK_END) at = bytes.size();
  return at += offset;
}

Tiff open_tiff(Memory& memory) {
  take_messages();
  const auto write = [](thandle_t, void*, tmsize_t) { return tmsize_t{0}; };
  const auto close = [](thandle_t) { return 0; };
  const auto size = [](thandle_t handle) -> toff_t {
    return static_cast<Memory*>(handle)->bytes.size();
  };
  return {TIFFClientOpen("", "rm", &memory, read_memory, write, seek_memory, close, size, nullptr,
                         nullptr),
          TIFFClose};
}

// Decodes the pixels only to see libtiff's errors, which OpenCV 5 keeps to itself.
bool is_damaged(TIFF* tiff) {
  const bool tiled = TIFFIsTiled(tiff) != 0;
  const std::uint32_t pieces = tiled ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
  const auto decode = tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
  TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
  const tmsize_t size = tiled ? TIFFTileSize(tiff) : TIFFStripSize(tiff);
  std::vector<char> pixels(size);
  pixels_damaged = false;  // The errors so far were in tags, which leave the pixels whole.
  for (std::uint32_t piece = 0; piece < pieces; ++piece) {
    if (decode(tiff, piece, pixels.data(), size) < 0 || pixels_damaged) return true;
  }
  return false;
}

}  // namespace

Tiff open_tiff(const std::filesystem::path& file) {
  take_messages();
  return {is_file(file) ? TIFFOpen(file.c_str(), "rO") : nullptr, TIFFClose};
}

void check_tiles(TIFF* tiff, std::size_t file_bytes) {
  const auto side = [&](std::uint32_t tag) {
    std::uint32_t pixels = 0;
    TIFFGetField(tiff, tag, &pixels);
    return static_cast<int>(std::min<std::uint32_t>(pixels, INT_MAX));
  };
  check_claimed_size({side(TIFFTAG_TILEWIDTH), side(TIFFTAG_TILELENGTH)}, file_bytes);
}

void checking_tiff(std::string_view bytes, const std::function<bool()>& decode) {
  Memory memory{bytes};
  const Tiff tiff = open_tiff(memory);
  if (tiff) check_tiles(tiff.get(), bytes.size());
  if (decode() && tiff && is_damaged(tiff.get())) fail("its pixels are damaged or cut short");
}

}  // namespace kcf::io
