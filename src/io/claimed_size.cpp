#include "io/claimed_size.hpp"

#include <algorithm>
#include <cmath>
#include <opencv2/core/mat.hpp>
#include <optional>

#include "io/data_error.hpp"
#include "io/limits.hpp"
#include "kcf/frame.hpp"

namespace kcf::io {
namespace {

thread_local std::optional<std::size_t> bytes_being_decoded;

// OpenCV has no call that reads only a header, but the decoder of every format asks for its matrix
// here. The memory is the standard allocator's, which also frees it.
class CheckingAllocator : public cv::MatAllocator {
 public:
  cv::UMatData* allocate(int dims, const int* sizes, int type, void* data, std::size_t* step,
                         cv::AccessFlag flags, cv::UMatUsageFlags usage) const override {
    if (bytes_being_decoded && dims == 2)
      check_claimed_size({sizes[1], sizes[0]}, *bytes_being_decoded);
    return cv::Mat::getStdAllocator()->allocate(dims, sizes, type, data, step, flags, usage);
  }
  bool allocate(cv::UMatData* data, cv::AccessFlag flags, cv::UMatUsageFlags usage) const override {
    return cv::Mat::getStdAllocator()->allocate(data, flags, usage);
  }
  void deallocate(cv::UMatData* data) const override {
    cv::Mat::getStdAllocator()->deallocate(data);
  }
};

// OpenJPEG allocates for each tile and component while it reads the header, though each takes at
// least a byte of a whole file. The offsets are those of the marker segment SIZ.
void check_jpeg2000_tiles(std::string_view file) {
  constexpr std::string_view kStart = "\xFF\x4F\xFF\x51";
  if (!file.starts_with(kStart) && file.find("jP  ") != 4) return;
  const std::string_view siz = file.substr(std::min(file.find(kStart), file.size()), 42);
  const auto number = [&](std::size_t offset, std::size_t bytes) {
    double value = 0;
    for (const char byte : siz.substr(std::min(offset, siz.size()), bytes)) {
      value = 256 * value + static_cast<unsigned char>(byte);
    }
    return value;
  };
  const auto along = [&](std::size_t axis) {
    return std::ceil((number(8 + axis, 4) - number(32 + axis, 4)) /
                     std::max(number(24 + axis, 4), 1.0));
  };
  const double tiles = along(0) * along(4);
  if (tiles * number(40, 2) > static_cast<double>(file.size())) {
    fail("it claims ", tiles, " tiles, past the limit for a file of ", file.size(), " bytes");
  }
}

}  // namespace

void check_claimed_size(cv::Size size, std::size_t file_bytes) {
  if (size.width > Frame::kMaxSide || size.height > Frame::kMaxSide) {
    fail("the image is ", size.width, "x", size.height, ", and the limit is ", Frame::kMaxSide,
         " pixels a side");
  }
  if (static_cast<std::size_t>(size.area()) > kFreePixels + kMaxPixelsPerByte * file_bytes) {
    fail("it claims ", size.width, "x", size.height, " pixels, past the limit for a file of ",
         file_bytes, " bytes");
  }
}

void checking_claimed_sizes(std::string_view file, const std::function<void()>& decode) {
  check_jpeg2000_tiles(file);
  // Never destroyed, since other static objects may allocate to the last.
  [[maybe_unused]] static const cv::MatAllocator* const allocator = [] {
    auto* checking = new CheckingAllocator;
    cv::Mat::setDefaultAllocator(checking);
    return checking;
  }();
  struct Scope {
    ~Scope() { bytes_being_decoded.reset(); }
  } const scope;
  bytes_being_decoded = file.size();
  decode();
}

}  // namespace kcf::io
