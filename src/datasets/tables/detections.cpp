#include "datasets/tables/detections.hpp"

#include <unicase.h>
#include <unistr.h>

#include <utility>

#include "core/normalised.hpp"
#include "files/data_error.hpp"
#include "files/limits.hpp"
#include "files/lines.hpp"

namespace kcf::io {
namespace {

// The same for all spellings that differ only in case or in Unicode's forms.
std::string folded(std::string_view word) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(word.data());
  if (word.empty() || u8_check(bytes, word.size()) != nullptr) return std::string(word);
  std::size_t size = 0;
  auto* utf8 = u8_casefold(bytes, word.size(), nullptr, UNINORM_NFKC, nullptr, &size);
  if (utf8 == nullptr) throw std::bad_alloc();
  std::string result(utf8, utf8 + size);
  std::free(utf8);
  return result;
}

std::string_view file_name(std::string_view path) {
  return path.substr(path.find_last_of("/\\") + 1);
}

}  // namespace

int ClassNumbers::of(const Row& row) {
  if (!row.has(&Columns::category)) return 0;
  const std::string cell = utf8_or_windows(row[&Columns::category]);
  const std::scoped_lock lock(mutex_);
  if (const std::optional<double> number = to_number(cell); number && !std::isnan(*number)) {
    const int id = std::abs(*number) <= kMaxCoordinate ? static_cast<int>(*number) : 0;
    if (const std::string name = utf8_or_windows(row[&Columns::class_name]); !name.empty()) {
      names_.emplace(id, name);
      numbers_.emplace(folded(name), id);
      next_ = std::max(next_, id + 1);
    }
    return id;
  }
  // A box without a class gets none that has a name.
  const bool is_named = !cell.empty() && !to_number(cell);
  const auto [entry, is_new] = numbers_.emplace(is_named ? folded(cell) : "", next_);
  next_ += is_new ? 1 : 0;
  if (is_named) names_.emplace(entry->second, cell);
  return entry->second;
}

ClassNames ClassNumbers::names() const {
  const std::scoped_lock lock(mutex_);
  return names_;
}

DetectionReader::DetectionReader(double min_score, const FrameList& images,
                                 std::string_view columns, ClassNumbers& classes)
    : min_score_(min_score),
      images_(images),
      classes_(classes),
      rows_(columns, &Columns::score,
            [this](const Row& row, const Label& label) { take(row, label); }) {}

std::size_t DetectionReader::frame_of(const Row& row) {
  std::string_view cell = row[&Columns::frame];
  if (cell.empty()) cell = row[&Columns::image];
  if (row.heading().names.empty() || !is_image_name(cell))
    return place_of(whole_number(cell, 0, "the frame"), row.heading().from_zero);
  if (images_.size() == 0) return place_of(number_in(file_name(cell)), false);
  if (frames_.empty()) {
    for (std::size_t i = 0; i < images_.size(); ++i)
      frames_.emplace(file_name(images_.names[i]), i);
  }
  std::string name(file_name(cell));
  if (!frames_.contains(name)) name = utf8_or_windows(name);
  const std::size_t count = frames_.count(name);
  if (count != 1) fail(count, " of the frames are called ", excerpt(name));
  return frames_.find(name)->second;
}

std::size_t DetectionReader::place_of(std::size_t number, bool from_zero) {
  if ((number == 0 || from_zero) && std::exchange(first_number_, 0) == 1) {
    for (auto& [frame, boxes] : std::exchange(detections_, {})) {
      detections_.emplace(frame + 1, std::move(boxes));
    }
  }
  const std::size_t last =
      std::max(number - first_number_, detections_.empty() ? 0 : detections_.rbegin()->first);
  if (last >= kMaxFrames) fail("there are more frames than the limit of ", kMaxFrames);
  return number - first_number_;
}

// A video's frames are saved under their numbers.
std::size_t DetectionReader::number_in(std::string_view name) {
  if (first_name_.empty()) first_name_ = name;
  if (without_frame_number(name) != without_frame_number(first_name_)) {
    fail(excerpt(first_name_), " and ", excerpt(name), " differ in more than their last number, ",
         "so that is not a video's frame; add a column named frame");
  }
  const std::optional<std::size_t> number = frame_number(name);
  return whole_number(number ? text(*number) : name, 0, "its number");
}

void DetectionReader::take(const Row& row, const Label& label) {
  const std::size_t frame = frame_of(row);
  std::vector<mot::Detection>& boxes = detections_[frame];
  const std::optional<double> score = score_of(row);
  if ((label && is_placeholder(*label)) || score.value_or(min_score_) < min_score_) return;
  if (boxes.size() == kMaxDetections) {
    fail("frame ", frame + 1, " has more detections than the limit of ", kMaxDetections);
  }
  const cv::Rect2d box = label.value_or(cv::Rect2d());
  if (looks_normalised(box) && normalised_++ == 0) a_normalised_box_ = box;
  in_pixels_ += !box.empty() && !looks_normalised(box);
  flat_ += !box.empty() && box.width > 1 && box.height <= 1 && row.heading().names.empty();
  boxes.push_back({box, cv::saturate_cast<float>(score.value_or(1)), classes_.of(row)});
}

void DetectionReader::check_boxes(std::string_view name) const {
  if (normalised_ > in_pixels_) refuse_normalised(a_normalised_box_, name);
  if (2 * flat_ > in_pixels_) {
    fail(name,
         " has boxes that are at most a pixel high, if its rows are frame,id,x,y,w,h as they are "
         "without a heading",
         kNameTheColumns);
  }
}

void DetectionReader::read(std::string_view content, std::string_view name) {
  rows_.read(content, name);
  check_boxes(name);
}

}  // namespace kcf::io
