#include "io/tiff_stack.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <tiffio.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <vector>

#include "io/claimed_size.hpp"
#include "io/data_error.hpp"
#include "io/file.hpp"
#include "io/limits.hpp"
#include "io/lines.hpp"

namespace kcf::io {
namespace {

namespace fs = std::filesystem;

bool is_tiff_name(std::string_view name) {
  const std::string extension = lower_case(name.substr(name.rfind('.') + 1));
  return extension == "tif" || extension == "tiff";
}

bool is_page(const fs::path& path) {
  return path.filename().string().starts_with("page ") && is_tiff_file(path.parent_path());
}

thread_local bool pixels_damaged = false;

void note_error(thandle_t /*file*/, const char* /*module*/, const char* /*format*/,
                va_list /*values*/) {
  pixels_damaged = true;
}

using Tiff = std::unique_ptr<TIFF, void (*)(TIFF*)>;

void take_messages() {
  [[maybe_unused]] static const bool taken = [] {
    TIFFSetWarningHandler(nullptr);
    TIFFSetErrorHandler(nullptr);
    TIFFSetErrorHandlerExt(note_error);
    return true;
  }();
}

// Null for a file that is no TIFF, whose decoder will say so.
Tiff open_tiff(const fs::path& file) {
  take_messages();
  return {is_file(file) ? TIFFOpen(file.c_str(), "rO") : nullptr, TIFFClose};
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

void check_tiles(TIFF* tiff, std::size_t file_bytes) {
  const auto side = [&](std::uint32_t tag) {
    std::uint32_t pixels = 0;
    TIFFGetField(tiff, tag, &pixels);
    return static_cast<int>(std::min<std::uint32_t>(pixels, INT_MAX));
  };
  check_claimed_size({side(TIFFTAG_TILEWIDTH), side(TIFFTAG_TILELENGTH)}, file_bytes);
}

// Where each page's directory starts.
std::vector<std::uint64_t> page_offsets(const fs::path& file) {
  const auto tiff = open_tiff(file);
  std::vector<std::uint64_t> offsets;
  while (tiff) {
    try {
      if (TIFFIsTiled(tiff.get()) != 0) check_tiles(tiff.get(), fs::file_size(file));
    } catch (const DataError& error) {
      fail("cannot decode ", file.string(), ": ", error.what());
    }
    std::uint32_t kind = 0;
    TIFFGetField(tiff.get(), TIFFTAG_SUBFILETYPE, &kind);
    if ((kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0) {
      offsets.push_back(TIFFCurrentDirOffset(tiff.get()));
    }
    if (TIFFLastDirectory(tiff.get()) != 0) break;
    if (TIFFReadDirectory(tiff.get()) == 0) {
      fail(file.string(), " is damaged or cut short after page ", offsets.size());
    }
  }
  return offsets;
}

}  // namespace

bool is_tiff_file(const fs::path& path) { return is_tiff_name(path.native()) && is_file(path); }

std::optional<FrameList> with_pages(const FrameList& frames) {
  std::optional<FrameList> pages;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const std::string& name = frames.names[i];
    std::vector<std::uint64_t> offsets;
    if (is_tiff_name(name)) offsets = page_offsets(frames[i]);
    if (offsets.size() <= 1) {
      if (pages) pages->names.push_back(name);
      continue;
    }
    if (!pages) pages = frames.slice(0, i);
    for (std::size_t page = 0; page < offsets.size(); ++page) {
      pages->names.push_back(text(name, "/page ", page + 1, " at byte ", offsets[page]));
    }
    if (pages->size() > kMaxFrames) fail(name, " has more pages than the limit of ", kMaxFrames);
  }
  return pages;
}

fs::path file_of(const fs::path& frame) { return is_page(frame) ? frame.parent_path() : frame; }

void checking_tiff(std::string_view bytes, const std::function<bool()>& decode) {
  Memory memory{bytes};
  const Tiff tiff = open_tiff(memory);
  if (tiff) check_tiles(tiff.get(), bytes.size());
  if (decode() && tiff && is_damaged(tiff.get())) fail("its pixels are damaged or cut short");
}

std::optional<TiffPage> TiffPage::named(const fs::path& path) {
  if (!is_page(path)) return std::nullopt;
  const Descriptor file(::open(path.parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  const off_t size = file.get() < 0 ? -1 : ::lseek(file.get(), 0, SEEK_END);
  if (size > static_cast<off_t>(kMaxImageBytes)) {
    fail(path.parent_path().string(), " is longer than the limit of ", kMaxImageBytes / kMebibyte,
         " MiB");
  }
  void* mapped = size < 0
                     ? MAP_FAILED
                     : ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE, file.get(), 0);
  if (mapped == MAP_FAILED) fail_on_file("read", path, errno);
  TiffPage page;
  page.size_ = size;
  page.bytes_ = {static_cast<char*>(mapped), [size](char* bytes) { ::munmap(bytes, size); }};

  // The offset of the first page is in bytes 4 to 7, or 8 to 15 of a BigTIFF.
  char* header = page.bytes_.get();
  const bool big_endian = header[0] == 'M';
  const int width = header[big_endian ? 3 : 2] == TIFF_VERSION_BIG ? 8 : 4;
  const std::uint64_t offset = frame_number(path.filename().string()).value_or(0);
  for (int i = 0; i < width; ++i) {
    header[width + (big_endian ? width - 1 - i : i)] = static_cast<char>(offset >> (8 * i));
  }
  return page;
}

}  // namespace kcf::io
