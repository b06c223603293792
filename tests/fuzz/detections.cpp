// What comes with a detector: its rows on standard input, and the names of its classes.

#include <sys/mman.h>
#include <unistd.h>

#include "detect/class_names.hpp"
#include "files/file.hpp"
#include "files/limits.hpp"
#include "files/lines.hpp"
#include "fuzz.hpp"
#include "pipeline/listed_detections.hpp"
#include "scratch_folder.hpp"

namespace kcf::fuzz {
namespace {

void put_on_standard_input(std::string_view input) {
  const io::Descriptor file(::memfd_create("rows", 0));
  check(::pwrite(file.get(), input.data(), input.size(), 0) == std::ssize(input) &&
            ::dup2(file.get(), STDIN_FILENO) == STDIN_FILENO,
        "the rows can be written");
}

void read_rows(std::string_view input, bool is_live) {
  constexpr std::int64_t kFrames = 24;
  put_on_standard_input(input);
  io::ClassNumbers classes;
  ListingOptions options;
  options.every = static_cast<int>(input.size() % 3);
  options.cancelled = [] { return false; };
  ListedDetections rows("-", options, {}, classes);
  std::int64_t last = -1;
  for (std::int64_t frame = 0; frame < kFrames; ++frame) {
    const std::optional<Found> found = is_live ? rows.take_newest(frame, 2) : rows.take(frame);
    if (!found) continue;
    check(found->index >= 0 && found->index <= frame, "boxes are of a frame that has come");
    check(is_live || std::exchange(last, found->index) < found->index, "a file's frames rise");
    for (const mot::Detection& one : found->boxes) check(is_finite(one.box), "a box is finite");
  }
  check(!rows.reaches(io::kMaxFrames), "frames are within the limit");
}

void check_choices(const ClassNames& names) {
  if (names.empty()) return;
  const auto& [id, name] = *names.begin();
  if (name != io::trim(name)) return;
  check(std::ranges::count(class_ids({name}, names), id) == 1, "a class is found by its name");
}

}  // namespace

void test(std::string_view input) {
  static const ScratchFolder folder;
  for (const bool is_live : {false, true}) unless_refused([&] { read_rows(input, is_live); });
  check_choices(detect::names_in_metadata(input));
  for (const char* file : {"names.txt", "config.json"}) {
    unless_refused([&] {
      const ClassNames names = read_class_names(folder.put(file, input));
      check(!names.empty(), "a file of names has one");
      check_choices(names);
    });
  }
}

}  // namespace kcf::fuzz
