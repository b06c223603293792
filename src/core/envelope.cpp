#include "core/envelope.hpp"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <bit>
#include <istream>
#include <ostream>

#include "core/text.hpp"

namespace kcf {
namespace {

static_assert(std::endian::native == std::endian::little, "saved numbers are little-endian");

/// Like PNG's, it does not survive a transfer that changes line ends or drops the eighth bit.
constexpr std::array<char, 8> kSignature{'\x89', 'k', 'c', 'f', '\r', '\n', '\x1a', '\n'};

struct Header {
  std::array<char, 8> signature;
  std::uint64_t length;
  std::uint64_t checksum;
};

/// The bytes that are read or written at a time. It is part of the format.
constexpr std::uint64_t kPart = 1 << 20;

constexpr const char* kWrongChecksum = "the saved tracker is damaged: the checksum is wrong";

/// `before` is that of the bytes that come before.
template <typename Bytes>
std::uint32_t checksum_of(const Bytes& bytes, std::uint32_t before = 0) {
  return crc32_z(before, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

/// Returns how many bytes there were. It bypasses the stream's own exceptions.
std::size_t read_up_to(std::istream& in, void* to, std::size_t size) {
  try {
    return in.rdbuf()->sgetn(static_cast<char*>(to), static_cast<std::streamsize>(size));
  } catch (const std::ios::failure& error) {
    throw InvalidArgument(text("cannot load a tracker: ", error.code().message()));
  }
}

void put(std::ostream& out, const void* bytes, std::size_t size, bool is_last = false) {
  out.write(static_cast<const char*>(bytes), static_cast<std::streamsize>(size));
  if (is_last) out.flush();
  if (!out) throw Error("cannot save the tracker: the stream is not open, or it is full");
}

}  // namespace

void write_envelope(std::ostream& out, std::span<const std::uint8_t> content) {
  const Header header{kSignature, content.size(), checksum_of(content)};
  put(out, &header, sizeof(header));
  put(out, content.data(), content.size(), true);
}

std::vector<std::uint8_t> read_envelope(std::istream& in) {
  require(!in.fail(), "cannot load a tracker: the stream is not open, or has failed");
  Header header{};
  const std::size_t got = read_up_to(in, &header, sizeof(header));
  require(got > 0, "there is no saved tracker: the input is empty");
  require(std::equal(kSignature.begin(), kSignature.begin() + std::min(got, kSignature.size()),
                     header.signature.begin()),
          "this is not a saved tracker, or it was copied as text: the signature is wrong");
  require(got == sizeof(header), "the saved tracker is cut short in its header");

  // In parts, so that a damaged length takes no more memory than the input has bytes.
  std::vector<std::uint8_t> content;
  while (content.size() < header.length) {
    const std::size_t before = content.size();
    content.resize(before + std::min(kPart, header.length - before));
    const std::size_t size = before + read_up_to(in, &content[before], content.size() - before);
    require(size == content.size(), "the saved tracker is cut short: it has ", size, " of ",
            header.length, " bytes");
  }
  require(checksum_of(content) == header.checksum, kWrongChecksum);
  return content;
}

void AppendixWriter::write(std::span<const std::byte> bytes) {
  part_.reserve(std::min(kPart, part_.size() + left_));
  while (!bytes.empty()) {
    const std::span taken = bytes.first(std::min(bytes.size(), kPart - part_.size()));
    part_.insert(part_.end(), taken.begin(), taken.end());
    bytes = bytes.subspan(taken.size());
    left_ -= taken.size();
    if (part_.size() < kPart && left_ > 0) continue;
    checksum_ = checksum_of(part_, checksum_);
    put(out_, part_.data(), part_.size());
    put(out_, &checksum_, sizeof(checksum_), left_ == 0);
    part_.clear();
  }
}

void AppendixReader::read(std::span<std::byte> bytes) {
  while (!bytes.empty()) {
    if (unread_.empty()) read_part();
    const std::size_t count = std::min(bytes.size(), unread_.size());
    std::copy_n(unread_.begin(), count, bytes.begin());
    bytes = bytes.subspan(count);
    unread_ = unread_.subspan(count);
  }
}

void AppendixReader::read_part() {
  require(fetched_ < size_, "the saved tracker is damaged: its arrays have more than ", size_,
          " bytes");
  part_.resize(std::min(kPart, size_ - fetched_));
  const std::size_t got = read_up_to(in_, part_.data(), part_.size());
  fetched_ += got;
  std::uint32_t saved = 0;
  require(got == part_.size() && read_up_to(in_, &saved, sizeof(saved)) == sizeof(saved),
          "the saved tracker is cut short: it has ", fetched_, " of its arrays' ", size_, " bytes");
  checksum_ = checksum_of(part_, checksum_);
  require(checksum_ == saved, kWrongChecksum);
  unread_ = part_;
}

}  // namespace kcf
