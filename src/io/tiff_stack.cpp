#include "io/tiff_stack.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <vector>

#include "io/data_error.hpp"
#include "io/file.hpp"
#include "io/limits.hpp"
#include "io/lines.hpp"
#include "io/tiff.hpp"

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
