#include "kcf/detector.hpp"

#include <cstring>
#include <deque>

#include "core/cuda_module.hpp"
#include "detect/class_names.hpp"
#include "detect/preprocessor.hpp"
#include "io/scratch.hpp"
#include "support/device_image.hpp"
#include "support/scene.hpp"

namespace kcf::test {
namespace {

using testing::ElementsAre;
using testing::Pair;
using Table = cv::Mat1f;

const cv::Size kInput(64, 64);
constexpr int kCells = 8 * 8 + 4 * 4 + 2 * 2;

/// Gives the same tables for every picture, in the precision and the memory of its input.
class Canned : public DetectorNetwork {
 public:
  Canned(std::vector<Table> tables, Signature signature, std::vector<cv::Mat>& inputs)
      : tables_(std::move(tables)), signature_(std::move(signature)), inputs_(inputs) {}

  Signature signature() const override { return signature_; }

  std::vector<Tensor> run(const Tensor& input) override {
    const int type = input.is_half ? CV_16F : CV_32F;
    const auto pictures = static_cast<int>(input.shape[0]);
    cv::Mat seen(pictures * 3 * input.shape[2], input.shape[3], type);
    copy(input, seen.data, input.data.get(), seen.total() * seen.elemSize());
    seen.convertTo(inputs_.emplace_back(), CV_32F);
    std::vector<Tensor> outputs;
    for (const Table& table : tables_) {
      cv::Mat all;
      cv::repeat(table, pictures, 1).convertTo(all, type);
      const std::size_t bytes = all.total() * all.elemSize();
      std::shared_ptr<void> data = std::shared_ptr<char[]>(new char[bytes]);
      if (input.device) data = detect::Preprocessor(0).gpu().allocate(bytes);
      copy(input, data.get(), all.data, bytes);
      outputs.push_back({data, {pictures, table.rows, table.cols}, input.is_half, input.device});
    }
    return outputs;
  }

 private:
  static void copy(const Tensor& like, void* to, const void* from, std::size_t bytes) {
    if (like.device) return KCF_CUDA(kcf_cuda_copy)(to, from, bytes);
    std::memcpy(to, from, bytes);
  }

  std::vector<Table> tables_;
  Signature signature_;
  std::vector<cv::Mat>& inputs_;
};

/// `rows` of `fill`, of which the first ones are `some`.
Table table(int rows, const std::vector<std::vector<float>>& some, float fill = 0) {
  Table all(rows, static_cast<int>(some[0].size()), fill);
  for (int i = 0; i < std::ssize(some); ++i) std::ranges::copy(some[i], all[i]);
  return all;
}

struct Place {
  bool network_on_gpu;
  bool frames_on_gpu;
  bool is_half;
};

class Detecting : public testing::TestWithParam<Place> {
 protected:
  void SetUp() override {
    if (GetParam().network_on_gpu || GetParam().frames_on_gpu) KCF_NEEDS_BACKEND(Backend::cuda);
    signature_.size = kInput;
    signature_.is_half = GetParam().is_half;
    if (GetParam().network_on_gpu) signature_.device = 0;
  }

  Detector detector(std::vector<Table> tables, const DetectorOptions& options = {}) {
    return Detector(std::make_unique<Canned>(std::move(tables), signature_, inputs_), options);
  }

  static DetectorOptions as(DetectorLayout layout) {
    DetectorOptions options;
    options.layout = layout;
    return options;
  }

  Frame frame(const cv::Mat& image, PixelFormat format = PixelFormat::bgr8) {
    if (GetParam().frames_on_gpu) return uploads_.emplace_back(image).frame(format);
    const int rows = format == PixelFormat::nv12 ? image.rows / 3 * 2 : image.rows;
    return Frame::on_host(image.data, {image.cols, rows}, image.step, format);
  }

  /// The last input's first picture, with its planes as channels.
  cv::Mat last_input() const {
    const cv::Mat& all = inputs_.back();
    const int rows = all.rows / 3;
    cv::Mat merged;
    cv::merge(std::vector{all.rowRange(0, rows), all.rowRange(rows, 2 * rows),
                          all.rowRange(2 * rows, 3 * rows)},
              merged);
    return merged;
  }

  static void expect_box(const mot::Detection& found, cv::Rect2f box, float score, int class_id) {
    EXPECT_GT(overlap(found.box, box), 0.99F) << found.box;
    EXPECT_NEAR(found.score, score, 2e-3);
    EXPECT_EQ(found.class_id, class_id);
  }

  const cv::Mat image_ = texture({320, 160}, 0);  // five times the input's width
  DetectorNetwork::Signature signature_;
  std::vector<cv::Mat> inputs_;
  std::deque<DeviceImage> uploads_;
};

INSTANTIATE_TEST_SUITE_P(Everywhere, Detecting,
                         testing::Values(Place{false, false, false}, Place{false, false, true},
                                         Place{true, true, false}, Place{true, true, true},
                                         Place{true, false, true}, Place{false, true, false}),
                         [](const testing::TestParamInfo<Place>& test) {
                           return text(test.param.network_on_gpu ? "cuda" : "cpu", "_from_",
                                       test.param.frames_on_gpu ? "cuda" : "cpu",
                                       test.param.is_half ? "_half" : "");
                         });

TEST_P(Detecting, CentresRgbInPaddingAsOpenCvResizesIt) {
  Detector finder = detector({table(kCells, {{0, 0, 0, 0, 0}}).t()});
  const cv::Mat wide = texture({150, 94}, 1, 4);
  cv::Mat expected(kInput, CV_8UC3, cv::Scalar::all(114));
  cv::resize(wide, expected(cv::Rect(0, 12, 64, 40)), {64, 40});
  cv::cvtColor(expected, expected, cv::COLOR_BGR2RGB);
  expected.convertTo(expected, CV_32F);
  finder(frame(wide));
  EXPECT_LT(cv::norm(last_input() * 255, expected, cv::NORM_INF), 2.5);
  const cv::Mat nv12 = to_nv12(wide);
  finder(frame(nv12, PixelFormat::nv12));
  EXPECT_LT(cv::norm(last_input() * 255, expected, cv::NORM_L1) / (3 * kInput.area()), 4);
}

TEST_P(Detecting, SuppressesWithinEachClassOfUltralytics) {
  Detector finder = detector({table(kCells, {{20, 30, 10, 8, 0.6F, 0},
                                             {20.5F, 30, 10, 8, 0.9F, 0},
                                             {20, 30, 10, 8, 0.1F, 0.5F},
                                             {62, 30, 8, 8, 0.3F, 0},
                                             {40, 30, 8, 8, 0.05F, 0},
                                             {40, 4, 8, 8, 0.9F, 0},  // in the padding
                                             {NAN, 30, 8, 8, 0.9F, 0},
                                             {40, 30, 8, 8, NAN, 0}})
                                  .t()});
  EXPECT_EQ(finder.layout(), DetectorLayout::ultralytics);
  const Detector::Boxes found = finder(frame(image_));
  ASSERT_EQ(found.size(), 3);
  expect_box(found[0], {77.5F, 50, 50, 40}, 0.9F, 0);
  expect_box(found[1], {75, 50, 50, 40}, 0.5F, 1);
  expect_box(found[2], {290, 50, 30, 40}, 0.3F, 0);
}

TEST_P(Detecting, TakesFinalBoxesAsTheyAreOnlyIfTheLayoutIsKnown) {
  const Table rows = table(300, {{10, 26, 20, 34, 0.8F, 7}, {10, 26, 20, 34, 0.4F, 7}});
  EXPECT_THAT([&] { detector({rows}); }, throws_naming("--layout", "[1, 300, 6]"));
  signature_.metadata = {{"task", "detect"}, {"names", "{7: 'truck'}"}};
  const Detector::Boxes found = detector({rows})(frame(image_));
  ASSERT_EQ(found.size(), 2);
  expect_box(found[1], {50, 50, 50, 40}, 0.4F, 7);
}

TEST_P(Detecting, WeighsYolov5sScoresByObjectness) {
  Detector finder = detector({table(3 * kCells, {{20, 30, 10, 8, 0.5F, 0.1F, 0.8F}})});
  EXPECT_EQ(finder.layout(), DetectorLayout::yolov5);
  expect_box(finder(frame(image_)).at(0), {75, 50, 50, 40}, 0.4F, 1);
}

TEST_P(Detecting, DecodesYoloxsGrids) {
  Table rows(kCells, 6, 0.0F);
  std::ranges::copy(std::vector{0.5F, 0.25F, 0.0F, std::log(0.5F), 0.9F, 1.0F}, rows[64 + 4 + 2]);
  Detector finder = detector({rows});
  EXPECT_EQ(finder.layout(), DetectorLayout::yolox);
  expect_box(finder(frame(image_)).at(0), {5 * 32, 5 * 16, 5 * 16, 5 * 8}, 0.9F, 0);
  EXPECT_NEAR(last_input().at<cv::Vec3f>(0, 0)[0], image_.at<cv::Vec3b>(2, 2)[0], 1);
  EXPECT_EQ(last_input().at<cv::Vec3f>(32, 0), cv::Vec3f(114, 114, 114));
}

TEST_P(Detecting, TellsDetrsSoftmaxFromSigmoids) {
  const Table boxes = table(10, {{0.5F, 0.5F, 0.25F, 0.5F}});
  Table logits = table(10, {{0, 2, 0}}, -9);
  const cv::Rect2f box(120, 40, 80, 80);
  EXPECT_THAT([&] { detector({logits, boxes}); }, throws_naming("--layout"));
  expect_box(detector({boxes, logits}, as(DetectorLayout::rt_detr))(frame(image_)).at(0), box,
             0.8808F, 1);
  logits(cv::Rect(2, 1, 1, 9)) = 9;
  const cv::Mat white(160, 320, CV_8UC3, cv::Scalar::all(255));
  const Detector::Boxes found = detector({logits, boxes})(frame(white));
  ASSERT_EQ(found.size(), 1);
  expect_box(found[0], box, 0.787F, 1);
  EXPECT_NEAR(last_input().at<cv::Vec3f>(0, 0)[0], (1 - 0.485) / 0.229, 2e-3);
}

TEST_P(Detecting, FillsAFixedBatchAndMapsEachFrameBack) {
  signature_.batch = 2;
  Detector finder =
      detector({table(kCells, {{32, 32, 8, 8, 1}}).t()}, as(DetectorLayout::ultralytics));
  const cv::Mat tall = texture({64, 128}, 2);
  const auto found = finder.detect({frame(image_), frame(tall), frame(image_)});
  ASSERT_EQ(found.size(), 3);
  EXPECT_EQ(inputs_.size(), 2);
  expect_box(found[1].at(0), {24, 56, 16, 16}, 1, 0);
  expect_box(found[2].at(0), {140, 60, 40, 40}, 1, 0);
}

TEST_P(Detecting, KeepsClassesByNameAndRefusesWhatDoesNotFit) {
  const Table rows = table(kCells, {{20, 30, 8, 8, 1, 0}, {40, 30, 8, 8, 0, 1}}).t();
  DetectorOptions options = as(DetectorLayout::ultralytics);
  options.names = {{0, "person"}, {1, "Car"}};
  options.classes = {"car"};
  EXPECT_THAT(detector({rows}, options)(frame(image_)),
              ElementsAre(testing::Field(&mot::Detection::class_id, 1)));
  options.names[2] = "bus";
  EXPECT_THAT([&] { detector({rows}, options)(frame(image_)); },
              throws_naming<DataError>("2 classes", "names for 3"));
  options.classes = {"cat"};
  EXPECT_THAT([&] { detector({rows}, options); }, throws_naming("'cat'", "person, Car, bus"));
  EXPECT_THAT([&] { detector({rows}, as(DetectorLayout::yolox))(frame(image_)); },
              throws_naming<DataError>("[1, 6, 84]", "cells, 5 + classes"));
  for (const DetectorLayout wrong : {DetectorLayout::yolov5, DetectorLayout::rt_detr}) {
    EXPECT_THAT([&] { detector({rows.t()}, as(wrong))(frame(image_)); },
                throws_naming<DataError>("--layout"));
  }
  EXPECT_THAT([&] { detector({rows * 9})(frame(image_)); }, throws_naming<DataError>("score 9"));
  options.classes = {"3"};
  EXPECT_THAT([&] { detector({rows}, options); }, throws_naming("unknown class '3'"));
  signature_.metadata = {{"task", "obb"}, {"names", "{0: 'ship'}"}};
  EXPECT_THAT([&] { detector({rows}); }, throws_naming<DataError>("'obb'"));
}

class ClassNamesTest : public io::WithScratchFolder {};

TEST_F(ClassNamesTest, AreReadAsPythonAndPeopleWriteThem) {
  EXPECT_THAT(detect::names_in_metadata(R"({0: 'a, 1: b', 2: "men's", 3: 'x\'y"'})"),
              ElementsAre(Pair(0, "a, 1: b"), Pair(2, "men's"), Pair(3, "x'y\"")));
  const auto expected = ElementsAre(Pair(0, "Fußgänger"), Pair(2, "stop sign"));
  EXPECT_THAT(detect::names_in_metadata(R"({"0": "Fußgänger", "2": "stop sign"})"), expected);
  for (const char* content : {"Fußgänger\n\nstop sign",
                              "\xEF\xBB\xBF"
                              "Fußgänger \r\n\r\nstop sign\r\n\r\n",
                              "Fußgänger\r\rstop sign\r"}) {
    EXPECT_THAT(read_class_names(put("names.txt", content)), expected);
  }
  EXPECT_THAT(
      read_class_names(put("config.json", R"({"id2label": {"0": "Fußgänger", "2": "stop sign"}})")),
      expected);
  EXPECT_THAT(read_class_names(put("sheet.csv", "Fu\xDFg\xE4nger,\r\n,\r\n\"stop sign\",\r\n")),
              expected);
  EXPECT_THAT([&] { read_class_names(put("two.csv", "id;name\n0;cat\n")); },
              io::refused_naming("numbers beside"));
  EXPECT_THAT([&] { read_class_names(put("data.yaml", "nc: 1")); }, io::refused_naming("YAML"));
  EXPECT_THAT([&] { read_class_names(put("a.json", R"({"a": 1})")); },
              io::refused_naming("id2label"));
}

}  // namespace
}  // namespace kcf::test
