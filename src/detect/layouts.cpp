#include "detect/layouts.hpp"

#include <algorithm>
#include <limits>

#include "files/data_error.hpp"
#include "files/lines.hpp"

namespace kcf {
namespace {

constexpr std::array kLayoutNames{"auto", "ultralytics", "yolov5", "yolox", "detr", "rt-detr"};

}  // namespace

DetectorLayout parse_layout(std::string_view name) {
  return parse_name<DetectorLayout>(name, kLayoutNames, "layout");
}

const char* to_string(DetectorLayout layout) { return name_of(layout, kLayoutNames); }

namespace detect {
namespace {

using enum DetectorLayout;
using Outputs = std::vector<Tensor>;

constexpr int kCoarsestStride = 32;
constexpr int kAnchors = 3;  // of each of YOLOv5's cells

/// What each layout gives, for errors.
constexpr std::array kExpected{"",
                               "[pictures, 4 + classes, cells] or [pictures, boxes, 6]",
                               "[pictures, 3 x cells, 5 + classes]",
                               "[pictures, cells, 5 + classes]",
                               "[pictures, queries, classes] and [pictures, queries, 4]",
                               "[pictures, queries, classes] and [pictures, queries, 4]"};

bool is_detr(DetectorLayout layout) { return layout == detr || layout == rt_detr; }
bool is_table(const Tensor& output) {
  return output.shape.size() == 3 && std::ranges::min(output.shape) > 0 &&
         std::ranges::max(output.shape) <= std::numeric_limits<int>::max();
}

std::string shapes_of(const Outputs& outputs) {
  std::string all;
  for (const Tensor& output : outputs) {
    std::string sides;
    for (const std::int64_t side : output.shape) sides += text(sides.empty() ? "" : ", ", side);
    all += text(all.empty() ? "[" : " and [", sides, "]");
  }
  return all.empty() ? "nothing" : all;
}

/// Whether `count` is the cells of the grids of strides 8 to 32, or to 64.
bool is_cells(std::int64_t count, cv::Size input) {
  for (int stride = kFinestStride; stride <= 2 * kCoarsestStride; stride *= 2) {
    count -= cells_along(input.width, stride) * cells_along(input.height, stride);
    if (count == 0 && stride >= kCoarsestStride) return true;
  }
  return false;
}

bool has_grid(const Tensor& table, cv::Size input) {
  const std::int64_t most = std::max(table.shape[1], table.shape[2]);
  return is_cells(most, input) || (most % kAnchors == 0 && is_cells(most / kAnchors, input));
}

/// DETR's two outputs. If both have four columns, their names tell, or else logits come first.
struct Queries {
  const Tensor* logits = nullptr;
  const Tensor* boxes = nullptr;
};

Queries queries_in(const Outputs& outputs) {
  if (outputs.size() < 2 || !is_table(outputs[0]) || !is_table(outputs[1])) return {};
  const Tensor& first = outputs[0];
  const bool says_boxes = first.name == "dets" || first.name.find("box") != std::string::npos;
  const int boxes = outputs[1].shape[2] != 4 || (first.shape[2] == 4 && says_boxes) ? 0 : 1;
  if (outputs[boxes].shape[2] != 4 || first.shape[1] != outputs[1].shape[1]) return {};
  return {&outputs[1 - boxes], &outputs[boxes]};
}

Head::Columns columns_of(const Tensor& table, int first, bool is_transposed = false) {
  const std::int64_t width = table.shape[2];
  const std::int64_t column_step = is_transposed ? width : 1;
  return {table.data.get(), first * column_step, table.shape[1] * width, is_transposed ? 1 : width,
          column_step};
}

std::optional<Head> head_of_queries(Habits habits, const Outputs& outputs, Head head) {
  head.unit = extent_of({head.width, head.height});
  head.needs_suppression = false;
  if (const auto [logits, boxes] = queries_in(outputs); logits != nullptr) {
    if (logits->is_half != boxes->is_half || logits->device != boxes->device ||
        logits->shape[0] != boxes->shape[0]) {
      return std::nullopt;
    }
    head.scores = habits.has_background ? Head::Scores::softmax : Head::Scores::sigmoid;
    head.box_columns = columns_of(*boxes, 0);
    head.score_columns = columns_of(*logits, 0);
    head.classes = static_cast<int>(logits->shape[2]) - (habits.has_background ? 1 : 0);
    return head.classes > 0 ? std::optional(head) : std::nullopt;
  }
  // Ultralytics joins the two, and its later versions keep only the best class.
  if (outputs.size() != 1 || head.classes < 1) return std::nullopt;
  if (head.classes == 2 && habits.is_decoded) head.scores = Head::Scores::best;
  return head;
}

std::optional<Head> head_of_ultralytics(const Signature& network, const Tensor& table, Head head) {
  const bool says_final = entry(network, "end2end") == "True";
  const bool has_cells = is_cells(table.shape[2], {head.width, head.height});
  if (!has_cells && (table.shape[2] == 6 || (table.shape[2] > 6 && says_final))) {
    head.boxes = Head::Boxes::corners;
    head.scores = Head::Scores::best;
    head.needs_suppression = false;
    return head;
  }
  if (table.shape[1] < 5 || (!has_cells && table.shape[1] >= table.shape[2])) return std::nullopt;
  head.box_columns = columns_of(table, 0, true);
  head.score_columns = columns_of(table, 4, true);
  head.rows = static_cast<int>(table.shape[2]);
  head.classes = static_cast<int>(table.shape[1]) - 4;
  return head;
}

std::optional<Head> fitting_head(const Signature& network, DetectorLayout layout, Habits habits,
                                 const Outputs& outputs, cv::Size input) {
  if (outputs.empty() || !is_table(outputs[0])) return std::nullopt;
  const Tensor& table = outputs[0];
  Head head{.boxes = Head::Boxes::centres,
            .scores = Head::Scores::classes,
            .box_columns = columns_of(table, 0),
            .score_columns = columns_of(table, 4),
            .rows = static_cast<int>(table.shape[1]),
            .classes = static_cast<int>(table.shape[2]) - 4,
            .width = input.width,
            .height = input.height};
  if (is_detr(layout)) {
    if (outputs.size() < 2 && (layout == detr || has_grid(table, input))) return std::nullopt;
    return head_of_queries(habits, outputs, head);
  }
  if (layout == ultralytics) return head_of_ultralytics(network, table, head);
  head.scores = Head::Scores::with_objectness;
  if (--head.classes < 1 || is_cells(table.shape[2], input)) return std::nullopt;
  if (layout == yolox && !habits.is_decoded) head.boxes = Head::Boxes::cells;
  const bool fits = layout == yolox ? is_cells(head.rows, input)
                                    : head.rows % kAnchors == 0 && !is_cells(head.rows, input);
  return fits ? std::optional(head) : std::nullopt;
}

}  // namespace

std::string entry(const Signature& network, const std::string& key) {
  return network.metadata.contains(key) ? network.metadata.at(key) : "";
}

DetectorLayout layout_by_metadata(const Signature& network) {
  const std::string task = entry(network, "task");
  if (task.empty() || !network.metadata.contains("names")) return automatic;
  if (task != "detect" && task != "segment" && task != "pose") {
    io::fail(network.name, " is a model for the task ", io::excerpt(task),
             "; expected one for detect, segment or pose");
  }
  const std::string kind = io::lower_case(entry(network, "head") + entry(network, "description"));
  const bool has_queries =
      kind.find("rtdetr") != std::string::npos || kind.find("rt-detr") != std::string::npos;
  return has_queries ? rt_detr : ultralytics;
}

DetectorLayout layout_by_outputs(const Signature& network, const Outputs& outputs, cv::Size input) {
  if (outputs.empty() || !is_table(outputs[0])) {
    io::fail(network.name, " is no detector that kcf knows: it gives ", shapes_of(outputs),
             ", and a table of boxes for each picture was expected, such as ", kExpected[1]);
  }
  const std::vector<std::int64_t>& shape = outputs[0].shape;
  if (const Queries queries = queries_in(outputs); queries.logits != nullptr) {
    // The others' inputs are normalised in two ways, and nothing shows which.
    if (habits_of(detr, outputs).has_background || queries.boxes->name == "dets") return detr;
  } else if (outputs.size() == 1 && is_cells(shape[2], input)) {
    return ultralytics;
  } else if (shape[1] % kAnchors == 0 && is_cells(shape[1] / kAnchors, input)) {
    return yolov5;
  } else if (is_cells(shape[1], input) && !habits_of(yolox, outputs).is_decoded) {
    return yolox;
  }
  throw InvalidArgument(text("the layout of ", network.name, " is not certain from its outputs, ",
                             shapes_of(outputs), "; name it with --layout, or layout= in Python: ",
                             "ultralytics, yolov5, yolox, detr or rt-detr"));
}

cv::Size usual_size(const Signature& network, DetectorLayout layout) {
  if (!network.size.empty()) return network.size;
  std::istringstream written(entry(network, "imgsz"));
  char mark = 0;
  if (cv::Size size; written >> mark >> size.height >> mark >> size.width) return size;
  return layout == detr ? cv::Size(800, 800) : cv::Size(640, 640);
}

std::vector<Letterbox> letterboxes(DetectorLayout layout, std::span<const Frame> frames,
                                   cv::Size size, bool may_shrink) {
  constexpr float kMean[] = {0.485F, 0.456F, 0.406F};  // ImageNet's
  constexpr float kDeviation[] = {0.229F, 0.224F, 0.225F};
  Letterbox box{size.width, size.height, 0, 0, size.width, size.height, layout == yolox};
  for (int i = 0; i < 3 && layout != yolox; ++i) {
    box.gain[i] = 1 / (255 * (layout == detr ? kDeviation[i] : 1));
    box.bias[i] = layout == detr ? -kMean[i] / kDeviation[i] : 0;
  }
  std::vector<Letterbox> boxes(frames.size(), box);
  if (is_detr(layout)) return boxes;

  cv::Size needed;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const cv::Size2d own = frames[i].size();
    const double scale = std::min(size.width / own.width, size.height / own.height);
    boxes[i].inner_width = std::max(cvRound(own.width * scale), 1);
    boxes[i].inner_height = std::max(cvRound(own.height * scale), 1);
    needed = {std::max(needed.width, boxes[i].inner_width),
              std::max(needed.height, boxes[i].inner_height)};
  }
  const auto side = [&](int whole, int least) {
    return may_shrink ? least + (whole - least) % kCoarsestStride : whole;
  };
  for (Letterbox& one : boxes) {
    one.width = side(size.width, needed.width);
    one.height = side(size.height, needed.height);
    if (layout == yolox) continue;
    one.left = (one.width - one.inner_width) / 2;
    one.top = (one.height - one.inner_height) / 2;
  }
  return boxes;
}

Habits habits_of(DetectorLayout layout, const Outputs& outputs) {
  const Queries queries = queries_in(outputs);
  const bool has_logits = is_detr(layout) && queries.logits != nullptr;
  if (outputs.empty() || !is_table(outputs[0])) return {};
  const Tensor& table = has_logits ? *queries.logits : outputs[0];
  const std::int64_t rows = table.shape[1];
  const std::int64_t width = table.shape[2];
  const auto most_rows = [&](double share, const auto& test) {
    std::int64_t count = 0;
    const auto* values = static_cast<const float*>(table.data.get());
    for (std::int64_t i = 0; i < rows; ++i) count += test(values + i * width) ? 1 : 0;
    return count > share * rows;
  };
  if (has_logits) {
    // Most queries find nothing, and a network without that class then has only negative logits.
    return {.has_background = width > 1 && most_rows(0.25, [&](const float* row) {
                                return row[width - 1] > 0 &&
                                       std::max_element(row, row + width) == row + width - 1;
                              })};
  }
  if (layout == rt_detr) {
    return {.is_decoded = most_rows(0.999, [&](const float* row) {
              return row[width - 1] == std::floor(row[width - 1]);
            })};
  }
  return {.is_decoded = most_rows(0.5, [](const float* row) { return row[0] > kFinestStride; })};
}

Head head_of(const Signature& network, DetectorLayout layout, Habits habits, const Outputs& outputs,
             const Tensor& input, int names) {
  const cv::Size size(static_cast<int>(input.shape[3]), static_cast<int>(input.shape[2]));
  std::optional<Head> head = fitting_head(network, layout, habits, outputs, size);
  if (!head || outputs[0].shape[0] != input.shape[0]) {
    io::fail(network.name, " gives ", shapes_of(outputs), " for ", shapes_of({input}),
             ", but the layout ", to_string(layout), " has ", name_of(layout, kExpected),
             "; see --layout");
  }
  if (names == 0 || head->scores == Head::Scores::best) return *head;
  // Masks' coefficients and keypoints follow the classes.
  const std::string task = entry(network, "task");
  if (task == "segment" || task == "pose") head->classes = std::min(head->classes, names);
  const int spare = is_detr(layout) ? 1 : 0;  // Some name the background, and some skip class 0.
  if (std::abs(names - head->classes) > spare) {
    io::fail(network.name, " has ", head->classes, " classes, but there are names for ", names);
  }
  return *head;
}

}  // namespace detect
}  // namespace kcf
