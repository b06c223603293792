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

std::uint64_t checksum_of(std::span<const std::uint8_t> content) {
  return crc32_z(0, content.data(), content.size());
}

/// Returns how many bytes there were. It bypasses the stream's own exceptions.
std::size_t read_up_to(std::istream& in, void* to, std::size_t size) {
  return in.rdbuf()->sgetn(static_cast<char*>(to), static_cast<std::streamsize>(size));
}

std::vector<std::uint8_t> read_content(std::istream& in) {
  Header header{};
  const std::size_t got = read_up_to(in, &header, sizeof(header));
  require(got > 0, "there is no saved tracker: the input is empty");
  require(std::equal(kSignature.begin(), kSignature.begin() + std::min(got, kSignature.size()),
                     header.signature.begin()),
          "this is not a saved tracker, or it was copied as text: the signature is wrong");
  require(got == sizeof(header), "the saved tracker is cut short in its header");

  // In parts, so that a damaged length takes no more memory than the input has bytes.
  constexpr std::uint64_t kPart = 1 << 20;
  std::vector<std::uint8_t> content;
  while (content.size() < header.length) {
    const std::size_t before = content.size();
    content.resize(before + std::min(kPart, header.length - before));
    const std::size_t size = before + read_up_to(in, &content[before], content.size() - before);
    require(size == content.size(), "the saved tracker is cut short: it has ", size, " of ",
            header.length, " bytes");
  }
  require(checksum_of(content) == header.checksum,
          "the saved tracker is damaged: the checksum is wrong");
  return content;
}

}  // namespace

void write_envelope(std::ostream& out, std::span<const std::uint8_t> content) {
  const Header header{kSignature, content.size(), checksum_of(content)};
  out.write(reinterpret_cast<const char*>(&header), sizeof(header));
  out.write(reinterpret_cast<const char*>(content.data()), std::ssize(content));
  if (!out.flush()) throw Error("cannot save the tracker: the stream is not open, or it is full");
}

std::vector<std::uint8_t> read_envelope(std::istream& in) {
  require(!in.fail(), "cannot load a tracker: the stream is not open, or has failed");
  try {
    return read_content(in);
  } catch (const std::ios::failure& error) {
    throw InvalidArgument(text("cannot load a tracker: ", error.code().message()));
  }
}

}  // namespace kcf
