#include "pipeline/listed_detections.hpp"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <utility>

#include "files/data_error.hpp"
#include "files/file.hpp"
#include "files/lines.hpp"

namespace kcf {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::milliseconds kSlice = 50ms;

/// How `kcf detect` starts its table. It has looked at every frame.
constexpr std::string_view kOwnHeading = "image,x,y,w,h,score";

}  // namespace

ListedDetections::ListedDetections(const std::filesystem::path& path, ListingOptions options,
                                   io::FrameList images, io::ClassNumbers& classes)
    : name_(path == "-" ? "standard input" : path.string()),
      options_(std::move(options)),
      images_(std::move(images)),
      reader_(options_.min_score, images_, options_.columns, classes),
      is_open_(path == "-") {
  if (is_open_) return;
  const std::string content = io::read_text(path);
  is_of_every_frame_ = content.starts_with(kOwnHeading);
  reader_.read(content, name_);
  note_frames();
  // Rows that are on other frames too are of a detector that ran more often.
  if (options_.every > 0 && !runs_.are_multiples_of(options_.every)) phase_ = 0;
}

void ListedDetections::note_frames() {
  const io::Detections& listed = reader_.detections();
  for (auto next = listed.lower_bound(last_ + 1); next != listed.end(); ++next) {
    const auto frame = static_cast<std::int64_t>(next->first);
    runs_.note(frame);
    if (last_ < 0 && options_.every > 0) phase_ = frame % options_.every;
    last_ = frame;
  }
  complete_ = std::max(complete_, last_ - 1);
}

std::int64_t ListedDetections::spacing() const {
  if (options_.every > 0) return options_.every;
  return is_of_every_frame_ ? runs_.frames_or_one() : runs_.frames(given_runs_);
}

void ListedDetections::feed(std::string_view line) {
  if (lines_++ == 0) is_of_every_frame_ = line.starts_with(kOwnHeading);
  if (line.empty()) {
    complete_ = last_;
    return;
  }
  try {
    reader_.feed(io::decode_text(std::string(line), "the line"));
  } catch (const DataError& error) {
    io::fail(name_, ":", lines_, ": ", error.what());
  }
  note_frames();
}

bool ListedDetections::receive(std::chrono::milliseconds patience) {
  constexpr std::size_t kLongestLine = 1 << 16;
  pollfd input{STDIN_FILENO, POLLIN, 0};
  if (!is_open_ || poll(&input, 1, static_cast<int>(patience.count())) <= 0) return false;
  std::array<char, 1 << 14> bytes{};
  const std::size_t size = io::read_some(STDIN_FILENO, bytes.data(), bytes.size(), name_);
  unfinished_line_.append(bytes.data(), size);
  std::string_view rest = unfinished_line_;
  for (std::size_t end = 0; (end = rest.find_first_of("\r\n")) != rest.npos;
       rest.remove_prefix(end + 1)) {
    const bool follows_return = std::exchange(after_return_, rest[end] == '\r');
    if (end > 0 || !follows_return) feed(rest.substr(0, end));
  }
  unfinished_line_ = std::string(rest);
  if (unfinished_line_.size() > kLongestLine) {
    io::fail(name_, ":", lines_ + 1, ": the line is longer than ", kLongestLine, " bytes");
  }
  if (size > 0) return true;
  is_open_ = false;
  feed(unfinished_line_);
  try {
    reader_.finish();
  } catch (const DataError& error) {
    io::fail(name_, ": ", error.what());
  }
  note_frames();
  return true;
}

bool ListedDetections::reaches(std::int64_t index) {
  while (is_open_ && last_ < index && !options_.cancelled()) receive(kSlice);
  return last_ >= index;
}

std::optional<Found> ListedDetections::give(std::int64_t frame_done, std::int64_t index,
                                            int patience) {
  io::Detections& listed = reader_.detections();
  std::optional<Found> newest;
  while (!listed.empty() && std::cmp_less_equal(listed.begin()->first, frame_done)) {
    auto entry = listed.extract(listed.begin());
    const auto frame = static_cast<std::int64_t>(entry.key());
    if (frame > given_ && (options_.every == 0 || frame % options_.every == phase_)) {
      newest = {frame, std::move(entry.mapped())};
    }
  }
  if (newest && lines_ > 0) reader_.check_boxes(name_);
  if (newest) {
    given_ = newest->index;
    given_runs_.note(given_);
    heard_ = patience > 0 ? index : given_;
  } else if (given_ >= 0 && spacing() > 0 && index >= heard_ + spacing() + patience) {
    heard_ += spacing();
    newest = {heard_, {}};
  }
  return newest;
}

std::optional<Found> ListedDetections::take(std::int64_t index) {
  while (is_open_ && complete_ < index) {
    if (options_.cancelled()) return std::nullopt;
    receive(kSlice);
  }
  const io::Detections& listed = reader_.detections();
  if (lines_ > 0 && !listed.empty() && std::cmp_less(listed.begin()->first, index)) {
    io::fail(name_, " has rows for frame ", listed.begin()->first + 1, " after those of a later ",
             "one; sort them by frame, or give them as a file");
  }
  return give(index, index, 0);
}

std::optional<Found> ListedDetections::take_newest(std::int64_t index, int patience) {
  // A frame's rows are written together, so a short silence ends them.
  for (auto wait = 0ms; complete_ < index && receive(wait);) wait = 2ms;
  const bool is_cut = is_open_ && !unfinished_line_.empty();
  return give(is_cut ? std::min(index, complete_) : index, index, is_open_ ? patience : 0);
}

}  // namespace kcf
