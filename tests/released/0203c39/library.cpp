// A C++17 program written against release 0203c39. It must compile and pass, unedited, with every
// later release. Its argument is the folder `stored`.

#include <kcf/backend.hpp>
#include <kcf/brox_flow.hpp>
#include <kcf/compat.hpp>
#include <kcf/detection_tracker.hpp>
#include <kcf/error.hpp>
#include <kcf/export.hpp>
#include <kcf/fft.hpp>
#include <kcf/frame.hpp>
#include <kcf/integral.hpp>
#include <kcf/kcf.hpp>
#include <kcf/matcher.hpp>
#include <kcf/matrix.hpp>
#include <kcf/options.hpp>
#include <kcf/result.hpp>
#include <kcf/soft_cascade.hpp>
#include <kcf/stream.hpp>
#include <kcf/suppression.hpp>
#include <kcf/tracker.hpp>
#include <kcf/view.hpp>
#ifdef HAS_OPENCV_VIDEO
#include <kcf/cv_tracker.hpp>
#endif

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <complex>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <functional>
#include <memory>
#include <opencv2/core.hpp>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#ifndef KCF_API
#error "kcf/export.hpp defines KCF_API"
#endif

using namespace kcf;

// Names in here hide any that kcf gains later.
namespace user {

std::string stored;

void check_that(bool holds, const char* what, int line) {
  if (!holds) throw std::logic_error("line " + std::to_string(line) + ": " + what);
}

template <typename Exception, typename Call>
bool call_throws(const Call& call) {
  try {
    call();
  } catch (const Exception&) {
    return true;
  }
  return false;
}

#define CHECK(...) check_that(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __LINE__)
#define THROWS(Exception, ...) CHECK(call_throws<Exception>([&] { (void)(__VA_ARGS__); }))
#define REFUSES(...) THROWS(InvalidArgument, __VA_ARGS__)

template <typename... T>
constexpr bool kAllMove = ((std::is_nothrow_move_constructible_v<T> &&
                            std::is_nothrow_move_assignable_v<T>)&&...);

static_assert(kAllMove<Tracker, MultiTracker, DetectionTracker, Matrix<float>, Matrix<Complex>,
                       BroxFlow, Matcher, SoftCascade, Suppressor>);
static_assert(std::is_same_v<TargetId, std::int64_t>);
static_assert(std::is_same_v<Complex, std::complex<float>>);
static_assert(std::is_same_v<Stream, CUstream_st*>);
static_assert(std::is_convertible_v<Error*, std::runtime_error*>);
static_assert(std::has_virtual_destructor_v<Fft>);

// The scene: a textured target that moves 2 pixels right and 1 down in each frame.

constexpr int kWidth = 160;
constexpr int kHeight = 120;

cv::Rect2f true_box(int index) { return cv::Rect(40 + 2 * index, 40 + index, 32, 32); }

cv::Mat grey_scene(int index) {
  cv::Mat1b image(kHeight, kWidth);
  cv::RNG ground(1);
  for (uchar& pixel : image) pixel = static_cast<uchar>(ground.uniform(0, 16));
  cv::Mat1b target = image(cv::Rect(true_box(index)));
  cv::RNG texture(2);
  for (int y = 0; y < 32; y += 4) {
    for (int x = 0; x < 32; x += 4) target(cv::Rect(x, y, 4, 4)).setTo(texture.uniform(70, 256));
  }
  return image;
}

cv::Mat colour_scene(int index, int channels = 3) {
  cv::Mat image;
  cv::merge(std::vector<cv::Mat>(channels, grey_scene(index)), image);
  return image;
}

cv::Mat nv12_scene(int index) {
  cv::Mat image(kHeight * 3 / 2, kWidth, CV_8UC1, cv::Scalar(128));
  grey_scene(index).convertTo(image.rowRange(0, kHeight), CV_8U, 219.0 / 255, 16);
  return image;
}

bool is_about(double a, double b, double tolerance = 1e-3) { return std::abs(a - b) <= tolerance; }

bool lies_on(const cv::Rect2f& a, const cv::Rect2f& b) {
  return cv::norm(a.tl() + a.br() - b.tl() - b.br()) / 2 <= 3 && is_about(a.width, b.width, 8) &&
         is_about(a.height, b.height, 8);
}

bool is_following(const Result& result, int index) {
  return lies_on(result.box, true_box(index)) && result.status == Status::tracking &&
         result.confidence > 0 && result.confidence <= 1 && std::abs(result.angle) < 20;
}

// `frame_at` gives a frame that stays valid until its next call.
template <typename Frames>
bool follows_frames(const Options& options, const Frames& frame_at) {
  Tracker tracker(options);
  tracker.init(frame_at(0), true_box(0));
  tracker.update(frame_at(1));
  const Result result = tracker.update(frame_at(2));
  return result.id == 0 && is_following(result, 2) && (options.rotation || result.angle == 0);
}

bool follows_scene(const Options& options) {
  return follows_frames(options, [](int index) { return colour_scene(index); });
}

bool can_run(Backend backend) {
  static const std::vector<Backend> backends = available_backends();
  return std::count(backends.begin(), backends.end(), backend) == 1;
}

void test_names() {
  const char* number = version();
  CHECK(std::count(number, number + std::strlen(number), '.') == 2);
  for (const auto& [backend, name] : {std::pair{Backend::cpu, "cpu"},
                                      {Backend::opencv, "opencv"},
                                      {Backend::fftw, "fftw"},
                                      {Backend::cufft, "cufft"},
                                      {Backend::cuda, "cuda"},
                                      {Backend::automatic, "automatic"}}) {
    CHECK(std::strcmp(to_string(backend), name) == 0 && parse_backend(name) == backend);
  }
  for (const auto& [preset, name] : {std::pair{Preset::classic, "classic"},
                                     {Preset::standard, "standard"},
                                     {Preset::accurate, "accurate"}}) {
    CHECK(std::strcmp(to_string(preset), name) == 0 && parse_preset(name) == preset);
  }
  for (const auto& [format, name] : {std::pair{PixelFormat::gray8, "gray8"},
                                     {PixelFormat::gray16, "gray16"},
                                     {PixelFormat::bgr8, "bgr8"},
                                     {PixelFormat::rgb8, "rgb8"},
                                     {PixelFormat::bgra8, "bgra8"},
                                     {PixelFormat::rgba8, "rgba8"},
                                     {PixelFormat::nv12, "nv12"}}) {
    CHECK(std::strcmp(to_string(format), name) == 0);
  }
  REFUSES(parse_backend(std::string("no such name")));
  REFUSES(parse_preset(std::string_view("no such name")));
  CHECK(can_run(Backend::cpu) && can_run(Backend::opencv) && !can_run(Backend::automatic));

  CHECK(std::string(Error("why").what()) == "why");
  THROWS(Error, throw InvalidArgument("why"));
  THROWS(Error, throw Unavailable(std::string("why")));
  THROWS(Error, throw OutOfMemory("why"));
}

void test_aggregates() {
  const cv::Rect2f rect(1, 2, 3, 4);
  const Result result{7, {1, 2, 3, 4}, 5, 0.5F, Status::lost};
  const auto& [id, box, angle, confidence, status] = result;
  CHECK(id == 7 && box == rect && angle == 5 && confidence == 0.5F && status == Status::lost);
  const Result blank;
  CHECK(blank.id == 0 && blank.box.empty() && blank.angle == 0 && blank.confidence == 1);
  CHECK(blank.status == Status::tracking);

  const Detection detection{rect, 9};
  const auto& [place, score] = detection;
  CHECK(place == rect && score == 9 && detection.box == rect && detection.score == 9);

  constexpr TrackRules kRules{3, 4, 5};
  const auto [hits, misses, lost_frames] = kRules;
  CHECK(hits == 3 && misses == 4 && lost_frames == 5);
  CHECK(kRules.min_detections == 3 && kRules.max_misses == 4 && kRules.max_lost_frames == 5);

  const Shape shape{2, 3, 4, 5};
  const auto [width, height, channels, batch] = shape;
  CHECK(width == 2 && height == 3 && channels == 4 && batch == 5);
  CHECK(shape.width == 2 && shape.height == 3 && shape.channels == 4 && shape.batch == 5);
  CHECK(Shape{2} == Shape{2, 1, 1, 1} && shape != Shape{});

  const BBox_c centred{10, 20, 4, 6, 30};
  const auto& [cx, cy, w, h, a] = centred;
  CHECK(cx == 10 && cy == 20 && w == 4 && h == 6 && a == 30);

  const Inspection seen{{cv::Mat()}, {}};
  const auto& [patches, responses] = seen;
  CHECK(patches.size() == 1 && responses.empty());
}

void test_options() {
  Options options = {};
  CHECK(options.preset() == Preset::standard && options.backend == Backend::cpu);
  CHECK(options.threads == 0 && options.device == 0 && !options.make_fft);
  CHECK(!options.long_term && !options.follow_camera && !options.mapped_memory.has_value());
  CHECK(!options.rotation && Options(Preset::accurate).kernel == Kernel::linear);
  const std::string description = describe_backend(options);
  CHECK(!description.empty() && description.find('\n') == std::string::npos);

  for (const Preset preset : {Preset::classic, Preset::standard, Preset::accurate}) {
    CHECK(Options(preset).preset() == preset && follows_scene(Options(preset)));
  }
  for (const Backend backend : {Backend::cpu, Backend::opencv, Backend::fftw, Backend::cufft,
                                Backend::cuda, Backend::automatic}) {
    options.backend = backend;
    if (backend == Backend::automatic || can_run(backend)) {
      CHECK(follows_scene(options));
    } else {
      THROWS(Unavailable, MultiTracker(options));
      THROWS(Unavailable, describe_backend(options));
      THROWS(Unavailable, make_fft(backend));
    }
  }

  options = Options();
  options.threads = 2;
  options.device = 0;
  options.kernel = Kernel::linear;
  options.kernel = Kernel::gaussian;
  options.patch_size = {96, 64};
  options.learning_rate = 0.05F;
  options.rotation = true;
  options.lost_threshold = 0;
  options.long_term = true;
  options.follow_camera = true;
  options.mapped_memory = false;
  options.mapped_memory = std::nullopt;
  options.make_fft = nullptr;
  std::as_const(options).validate();
  CHECK(options.patch_size == cv::Size(96, 64) && follows_scene(options));

  options.learning_rate = 1.5F;
  REFUSES(options.validate());
  REFUSES(Tracker(options));
  options = Options();
  options.patch_size.width = 0;
  REFUSES(describe_backend(options));
}

void test_frames() {
  static_assert(Frame::kMaxSide >= 16384);
  const cv::Size size(kWidth, kHeight);
  cv::Mat pixels = colour_scene(0);
  const Frame region = pixels(cv::Rect(2, 1, 50, 40));
  CHECK(region.size() == cv::Size(50, 40) && region.format() == PixelFormat::bgr8);
  CHECK(region.data() == pixels.ptr(1, 2) && region.pitch() == pixels.step[0]);
  CHECK(!region.is_on_device() && region.stream() == nullptr && region.chroma() == nullptr);
  CHECK(Frame(grey_scene(0)).format() == PixelFormat::gray8);
  CHECK(Frame(cv::Mat(size, CV_16UC1)).format() == PixelFormat::gray16);
  CHECK(Frame(colour_scene(0, 4)).format() == PixelFormat::bgra8);
  REFUSES(Frame(cv::Mat()));
  REFUSES(Frame::on_host(nullptr, size, kWidth, PixelFormat::gray8));
  REFUSES(Frame::on_host(pixels.data, size, kWidth, PixelFormat::bgr8));

  for (const PixelFormat format :
       {PixelFormat::gray8, PixelFormat::gray16, PixelFormat::bgr8, PixelFormat::rgb8,
        PixelFormat::bgra8, PixelFormat::rgba8, PixelFormat::nv12}) {
    CHECK(follows_frames(Options(), [&](int index) {
      const bool alpha = format == PixelFormat::bgra8 || format == PixelFormat::rgba8;
      pixels = colour_scene(index, alpha ? 4 : 3);
      if (format == PixelFormat::gray8) pixels = grey_scene(index);
      if (format == PixelFormat::gray16) grey_scene(index).convertTo(pixels, CV_16U, 257);
      if (format == PixelFormat::nv12) pixels = nv12_scene(index);
      return Frame::on_host(pixels.data, {kWidth, kHeight}, pixels.step, format);
    }));
  }
  CHECK(follows_frames(Options(), [&](int index) {
    pixels = nv12_scene(index);
    const Frame frame = Frame::on_host(pixels.data, kWidth, pixels.ptr(kHeight), kWidth, size);
    CHECK(frame.format() == PixelFormat::nv12 && frame.chroma() == pixels.ptr(kHeight));
    CHECK(frame.chroma_pitch() == kWidth);
    return frame;
  }));
}

void test_tracker() {
  Tracker tracker = {};
  REFUSES(tracker.update(colour_scene(0)));
  REFUSES(tracker.correct(true_box(0)));
  REFUSES(tracker.inspect(colour_scene(0)));
  REFUSES(tracker.init(colour_scene(0), {}));
  REFUSES(tracker.init(colour_scene(0), {900, 900, 32, 32}));
  tracker.init(grey_scene(0), cv::Rect(true_box(0)));
  tracker.init(colour_scene(0), cv::Rect2d(true_box(0)));
  tracker.init(colour_scene(0), {40, 40, 32, 32});
  REFUSES(tracker.update(colour_scene(1).rowRange(0, 100)));
  CHECK(is_following(tracker.update(colour_scene(1)), 1));

  const Inspection seen = tracker.inspect(colour_scene(2));
  CHECK(!seen.patches.empty() && seen.patches.size() == seen.responses.size());
  CHECK(seen.patches[0].type() == CV_8UC3 && seen.responses[0].type() == CV_32FC1);

  Tracker moved = std::move(tracker);
  moved.correct({100, 70, 32, 32});
  CHECK(is_following(moved.update(colour_scene(30)), 30));

  const cv::Mat nothing = cv::Mat::zeros(kHeight, kWidth, CV_8UC3);
  Options wary;
  wary.lost_threshold = 0.9F;
  tracker = Tracker(wary);
  tracker.init(colour_scene(0), true_box(0));
  Result result;
  for (int i = 0; i < 20 && result.status != Status::lost; ++i) result = tracker.update(nothing);
  CHECK(result.status == Status::lost && result.box.area() > 0);
}

void test_multi_tracker() {
  MultiTracker many = {};
  const TargetId first = many.add(colour_scene(0), true_box(0));
  CHECK(first == 0 && many.add(colour_scene(0), {40, 40, 32, 32}, 0) == 1);
  REFUSES(many.add(colour_scene(0), {}));
  REFUSES(many.remove(99));
  REFUSES(many.correct(99, true_box(0)));
  const std::vector<Result>& results = many.update(colour_scene(1));
  CHECK(results.size() == 2 && results[0].id == 0 && results[1].id == 1);
  CHECK(is_following(results[0], 1) && is_following(results[1], 1));
  many.remove(first);
  CHECK(std::as_const(many).size() == 1 && !many.inspect(colour_scene(2), 1).patches.empty());

  const cv::Mat colour = colour_scene(20);
  const cv::Mat grey = grey_scene(3);
  many.correct(1, {80, 60, 32, 32});
  many.submit(colour);
  REFUSES(many.remove(1));
  CHECK(is_following(many.collect().at(0), 20));
  many.submit(Frame(colour), nullptr);
  CHECK(many.collect().at(0).id == 1);
  many.submit(colour, {});
  CHECK(many.collect().size() == 1);

  CHECK(many.add(grey_scene(2), true_box(2), 1) == 2);
  const std::vector<Frame> frames{colour, grey};
  const auto both_follow = [](const std::vector<Result>& found) {
    return found.size() == 2 && is_following(found[0], 20) && is_following(found[1], 3);
  };
  MultiTracker moved = std::move(many);
  CHECK(both_follow(moved.update(frames)));
  CHECK(both_follow(moved.update({Frame(colour), Frame(grey)})));
  CHECK(both_follow(moved.update({colour, grey})));
  moved.submit(frames);
  CHECK(both_follow(moved.collect()));
  moved.submit({colour, grey}, Stream());
  CHECK(both_follow(moved.collect()));
  many = MultiTracker(Options(Preset::accurate));
  CHECK(many.size() == 0);
}

void test_detection_tracker() {
  DetectionTracker usual = {};
  CHECK(usual.update(colour_scene(0)).empty());
  CHECK(usual.update(colour_scene(0), {}).empty());
  for (int i = 0; i < 5; ++i) usual.update(colour_scene(i), {true_box(i)});
  CHECK(is_following(usual.update(colour_scene(5)).at(0), 5));

  const Options options;
  usual = DetectionTracker(options);
  usual = DetectionTracker(options, {});
  REFUSES(DetectionTracker(options, {0, 2, 90}));
  usual = DetectionTracker(options, {1, 2, 90});
  CHECK(usual.update(colour_scene(0), {{40, 40, 32, 32}, {110, 10, 20, 20}}).size() == 2);
  usual = DetectionTracker(options, {1});
  CHECK(usual.update(colour_scene(0), {{40, 40, 32, 32}}).size() == 1);

  TrackRules rules;
  rules.min_detections = 2;
  rules.max_misses = 0;
  rules.max_lost_frames = 10;
  DetectionTracker strict(options, rules);
  DetectionTracker tracker = std::move(strict);
  const std::vector<cv::Rect2f> boxes{true_box(0)};
  CHECK(tracker.update(colour_scene(0), boxes).empty());
  const std::vector<Result>& tracks = tracker.update(colour_scene(1), {true_box(1)});
  CHECK(tracks.size() == 1 && tracks[0].id == 0 && is_following(tracks[0], 1));
  REFUSES(tracker.update(colour_scene(2), {cv::Rect2f()}));
  CHECK(is_following(tracker.update(colour_scene(2)).at(0), 2));
  CHECK(tracker.update(colour_scene(3), {}).empty());
  tracker.update(colour_scene(4), {true_box(4)});
  CHECK(tracker.update(colour_scene(5), {true_box(5)}).at(0).id == 0);
}

void test_matrix() {
  CHECK(Matrix<float>().size() == 0);
  Matrix<float> real({4, 3, 2, 5});
  const Matrix<float>& fixed = real;
  CHECK(fixed.shape() == Shape{4, 3, 2, 5} && fixed.memory() == Memory::host);
  CHECK(fixed.row_stride() == 4 && fixed.plane_stride() == 12 && fixed.item_stride() == 24);
  CHECK(fixed.size() == 120 && std::count(fixed.data(), fixed.data() + 120, 0.0F) == 120);
  CHECK(reinterpret_cast<std::uintptr_t>(fixed.data()) % 64 == 0);
  real.data()[2 * 24 + 12 + 4 + 3] = 7;
  CHECK(fixed.mat(1, 2).at<float>(1, 3) == 7 && fixed.mat().type() == CV_32FC1);
  REFUSES(fixed.mat(2));
  REFUSES(real.device_data());
  REFUSES(fixed.device_data());

  Matrix<float> copy(real.shape(), Memory::host);
  copy.copy_from(real);
  real.set_batch(3);
  CHECK(real.size() == 72);
  REFUSES(real.set_batch(6));
  REFUSES(copy.copy_from(real));
  real = std::move(copy);
  CHECK(real.size() == 120 && real.mat(1, 2).at<float>(1, 3) == 7);
  REFUSES(Matrix<Complex>(Shape{}));
  CHECK(Matrix<Complex>(Shape{2, 2}).mat().type() == CV_32FC2);
}

// Overrides exactly what the release asked for.
class CountingFft : public Fft {
 public:
  explicit CountingFft(std::atomic<int>& calls) : calls_(calls) {}

  void init(int width, int height, int channels, int batch) override {
    inner_->init(width, height, channels, batch);
  }
  void set_window(const Matrix<float>& window) override { inner_->set_window(window); }
  void forward(const Matrix<float>& real, Matrix<Complex>& spectrum) override {
    ++calls_;
    inner_->forward(real, spectrum);
  }
  void forward_window(const Matrix<float>& real, Matrix<Complex>& spectrum) override {
    ++calls_;
    inner_->forward_window(real, spectrum);
  }
  void inverse(Matrix<Complex>& spectrum, Matrix<float>& real) override {
    ++calls_;
    inner_->inverse(spectrum, real);
  }

 private:
  std::atomic<int>& calls_;
  std::unique_ptr<Fft> inner_ = kcf::make_fft(Backend::cpu);
};

// An impulse at x = 1 has the spectrum exp(-2 pi i u / 16), which is -i at u = 4.
void check_transform(Fft& fft, Memory memory) {
  Matrix<float> host_real({16, 8, 2, 1});
  Matrix<Complex> host_spectrum({9, 8, 2, 1});
  Matrix<float> real(host_real.shape(), memory);
  Matrix<Complex> spectrum(host_spectrum.shape(), memory);
  Matrix<float> window(Shape{16, 8});
  window.mat().setTo(0.5);
  host_real.data()[1] = 1;
  real.copy_from(host_real);

  fft.init(16, 8, 2, 3);
  fft.set_window(window);
  fft.forward(real, spectrum);
  host_spectrum.copy_from(spectrum);
  CHECK(std::abs(host_spectrum.data()[4] - Complex(0, -1)) < 1e-4);
  fft.forward_window(real, spectrum);
  fft.inverse(spectrum, real);
  host_real.copy_from(real);
  CHECK(is_about(host_real.data()[1], 0.5) && is_about(host_real.data()[2], 0));
  REFUSES(fft.forward(Matrix<float>(Shape{4, 4}, memory), spectrum));
}

void test_fft() {
  check_transform(*make_fft(Backend::cpu), Memory::host);
  check_transform(*make_fft(Backend::opencv, nullptr), Memory::host);
  if (can_run(Backend::fftw)) check_transform(*make_fft(Backend::fftw, {}), Memory::host);

  std::atomic<int> calls = 0;
  Options options;
  options.make_fft = [&calls] { return std::make_unique<CountingFft>(calls); };
  CHECK(follows_scene(options) && calls > 0);
  const std::function<std::unique_ptr<Fft>()> factory = options.make_fft;
  check_transform(*factory(), Memory::host);
}

void test_views_and_integral() {
  const View none = {};
  CHECK(none.empty() && none.data() == nullptr);
  cv::Mat1b image(3, 4, uchar{2});
  const View view = image;
  CHECK(view.data() == image.data && view.size() == cv::Size(4, 3) && view.type() == CV_8UC1);
  CHECK(view.planes() == 1 && view.pitch() == 4 && !view.is_on_device() && !view.empty());
  CHECK(view.mat().data == image.data);
  REFUSES(view.mat(1));
  REFUSES(View::on_host(nullptr, {4, 3}, CV_8UC1));
  CHECK(View::on_host(image.data, {2, 3}, CV_8UC1, 4).pitch() == 4);

  cv::Mat1i sums(4, 5);
  kcf::integral(image, sums);
  CHECK(sums(0, 4) == 0 && sums(3, 0) == 0 && sums(2, 3) == 12 && sums(3, 4) == 24);
  cv::Mat1f fractions(4, 5);
  kcf::integral(View::on_host(image.data, {4, 3}, CV_8UC1), fractions, nullptr);
  CHECK(fractions(3, 4) == 24);
  kcf::integral(cv::Mat1f(3, 4, 0.5F), fractions, {});
  CHECK(fractions(3, 4) == 6);
  REFUSES(kcf::integral(image, cv::Mat1i(3, 4)));

  const View rows = View::on_host(image.data, {4, 1}, CV_8UC1, 4, 3, 4);
  CHECK(rows.planes() == 3 && rows.plane_pitch() == 4 && rows.mat(2).data == image.ptr(2));
  const cv::Mat batch(std::vector<int>{3, 2, 5}, CV_32SC1);
  kcf::integral(rows, batch);
  CHECK(View(batch).mat(2).at<int>(1, 4) == 8);
}

cv::Mat waves(float shift) {
  cv::Mat1f image(32, 40);
  for (int y = 0; y < image.rows; ++y) {
    for (int x = 0; x < image.cols; ++x) {
      image(y, x) = 0.5F + 0.2F * std::sin((x - shift) / 3) + 0.2F * std::cos(y / 2.5F);
    }
  }
  return image;
}

void test_flow() {
  const auto moves_right = [](const cv::Mat& flow) {
    const cv::Scalar mean = cv::mean(flow(cv::Rect(8, 8, 24, 16)));
    return flow.type() == CV_32FC2 && flow.size() == cv::Size(40, 32) &&
           is_about(mean[0], 1, 0.3) && is_about(mean[1], 0, 0.3);
  };
  BroxFlow usual;
  CHECK(moves_right(usual.compute(waves(0), waves(1))));
  REFUSES(usual.compute(waves(0), waves(1).rowRange(0, 20)));

  BroxOptions options{0.03F, 2, 0.7F, 3, 20, 8, Backend::cpu};
  const auto [alpha, gamma, factor, inner, outer, solver, backend] = options;
  CHECK(alpha == options.alpha && gamma == options.gamma && factor == options.scale_factor);
  CHECK(inner == options.inner_iterations && outer == options.outer_iterations);
  CHECK(solver == options.solver_iterations && backend == options.backend);
  usual = BroxFlow(options);
  BroxFlow brox = std::move(usual);
  cv::Mat2f flow(32, 40);
  brox.compute_into(waves(0), waves(1), flow);
  CHECK(moves_right(flow));
  brox.compute_into(waves(1), waves(2), flow, nullptr);
  CHECK(moves_right(flow));
  options.scale_factor = 2;
  REFUSES(BroxFlow(options));
}

void test_matcher() {
  const cv::Mat query = cv::Mat(std::vector<float>{0, 0, 30, 41}, true).reshape(1, 2);
  const cv::Mat train = cv::Mat(std::vector<float>{3, 4, 30, 40, 6, 8}, true).reshape(1, 3);
  Matcher matcher;
  const std::vector<cv::DMatch> nearest = matcher.match(query, train);
  CHECK(nearest.size() == 2 && nearest[0].trainIdx == 0 && is_about(nearest[0].distance, 5));
  CHECK(nearest[1].queryIdx == 1 && nearest[1].trainIdx == 1 && nearest[1].imgIdx == 0);
  CHECK(matcher.match(query, View(train), {}).size() == 2);
  CHECK(matcher.match(query, train, {2}).size() == 1);
  const std::vector<std::vector<cv::DMatch>> two = matcher.knn(query, train, 2);
  CHECK(two.size() == 2 && two[0].size() == 2 && two[0][1].trainIdx == 2);
  CHECK(matcher.radius(query, train, 10).at(0).size() == 2);

  MatchFilter filter;
  CHECK(std::isinf(filter.radius) && filter.ratio == 1 && !filter.cross_check);
  filter = {100, 0.4F, true};
  const auto [radius, ratio, cross_check] = filter;
  CHECK(radius == 100 && ratio == 0.4F && cross_check);
  CHECK(matcher.knn(query, train, 1, filter).at(0).empty());

  cv::Mat1b mask(2, 3, uchar{1});
  mask(0, 0) = 0;
  CHECK(matcher.match(query, {train, mask}).at(0).trainIdx == 2);
  CHECK(matcher.match(query, {View(train), View(mask)}).at(0).trainIdx == 2);
  TrainingSets several;
  several.sets.push_back({train, mask});
  several.sets.push_back(TrainingSets::Set{query, {}});
  const auto& [descriptors, allowed] = several.sets[0];
  CHECK(descriptors.data() == train.data && allowed.data() == mask.data);
  CHECK(several.sets[1].descriptors.data() == query.data && several.sets[1].mask.empty());
  CHECK(matcher.match(query, several).at(0).imgIdx == 1);

  cv::Mat1i indices(2, 2);
  cv::Mat1f distances(2, 2);
  cv::Mat1i images(2, 2);
  cv::Mat1i counts(2, 1);
  matcher.match_into(query, train, {indices, distances});
  CHECK(indices(0, 1) == 2 && is_about(distances(0, 1), 10));
  const MatchTable table{indices, distances, images, counts};
  const auto& [first, second, third, fourth] = table;
  CHECK(first.data() == table.indices.data() && second.data() == table.distances.data());
  CHECK(third.data() == table.images.data() && fourth.data() == table.counts.data());
  matcher.match_into(query, train, table, {11}, nullptr);
  CHECK(counts(0) == 2 && counts(1) == 1 && images(0, 0) == 0);
  CHECK(indices(1, 1) == -1 && std::isinf(distances(1, 1)));

  matcher = Matcher(Norm::l1, Backend::cpu);
  CHECK(is_about(matcher.match(query, train).at(0).distance, 7));
  CHECK(is_about(Matcher(Norm::l2).match(query, train).at(0).distance, 5));
  Matcher bits(Norm::hamming, Backend::cpu, 1);
  CHECK(bits.match(cv::Mat1b(1, 4, uchar{7}), cv::Mat1b(1, 4, uchar{1})).at(0).distance == 8);
  REFUSES(bits.match(query, train));
}

void test_suppressor() {
  const std::vector<Detection> boxes{
      {{1, 0, 10, 10}, 1}, {{0, 0, 10, 10}, 3}, {{50, 0, 10, 10}, 2}};
  Suppressor suppressor;
  const std::vector<Detection> kept = suppressor.suppress(boxes);
  CHECK(kept.size() == 2 && kept[0].score == 3 && kept[1].box == boxes[2].box);
  CHECK(suppressor.suppress({}).empty() && Suppressor(1).suppress(boxes).size() == 3);
  REFUSES(Suppressor(2));

  suppressor = Suppressor(0.5F, Backend::cpu);
  std::array<float, 15> numbers{1, 0, 10, 10, 1, 0, 0, 10, 10, 3, 50, 0, 10, 10, 2};
  const cv::Mat1f candidates(3, 5, numbers.data());
  cv::Mat1f best(1, 5);
  cv::Mat1i count(1, 1);
  const DetectionList list{best, count};
  const auto& [rows, total] = list;
  CHECK(rows.data() == list.rows.data() && total.data() == list.count.data());
  suppressor.suppress_into({candidates}, list);
  CHECK(count(0) == 2 && best(0, 4) == 3);
  suppressor.suppress_into({candidates, cv::Mat1i(1, 1, 1)}, {best, count}, nullptr);
  CHECK(count(0) == 1 && best(0, 4) == 1);
}

void test_cascade() {
  static_assert(CascadeModel::kChannels == 10 && CascadeModel::kCell == 4);
  const CascadeModel loaded = CascadeModel::load(stored + "/bright_square.xml");
  CHECK(loaded.window == cv::Size(16, 16) && loaded.octaves.size() == 1);
  CHECK(loaded.octaves[0].scale == 0 && loaded.octaves[0].trees.size() == 1);
  const CascadeModel::Tree& read = loaded.octaves[0].trees[0];
  CHECK(read.rejection == 0 && read.leaves[3] == 2 && read.nodes[0].channel == 7);
  CHECK(read.nodes[0].cells == cv::Rect(0, 0, 4, 4) && read.nodes[0].threshold == 4000);
  REFUSES(CascadeModel::load("no such model.xml"));

  const CascadeModel::Node node{7, {0, 0, 4, 4}, 4000};
  const CascadeModel::Tree tree{{node, node, node}, {-1, -1, -1, 2}, 0};
  const CascadeModel::Octave octave{0, {tree}};
  const CascadeModel model{{16, 16}, {octave}};
  const auto& [channel, cells, threshold] = node;
  const auto& [nodes, leaves, rejection] = tree;
  const auto& [scale, trees] = octave;
  const auto& [window, octaves] = model;
  CHECK(channel == 7 && cells.width == 4 && threshold == 4000);
  CHECK(nodes.size() == 3 && leaves.size() == 4 && rejection == 0);
  CHECK(scale == 0 && trees.size() == 1 && window.width == 16 && octaves.size() == 1);

  CascadeOptions options{1, 1.01F, 1, 0.3F, Backend::cpu, 2};
  const auto [least, most, scales, overlap, backend, threads] = options;
  CHECK(least == options.min_scale && most == options.max_scale && scales == options.scales);
  CHECK(overlap == options.max_overlap && backend == options.backend && threads == options.threads);

  cv::Mat image = cv::Mat::zeros(48, 64, CV_8UC3);
  const cv::Rect square(24, 16, 16, 16);
  image(square).setTo(cv::Scalar::all(255));
  const auto finds_square = [&](const std::vector<Detection>& found) {
    return found.size() == 1 && lies_on(found[0].box, square) && is_about(found[0].score, 2);
  };
  SoftCascade cascade(loaded);
  CHECK(!cascade.detect(image).empty());
  cascade = SoftCascade(model, options);
  CHECK(finds_square(cascade.detect(image)) && finds_square(cascade.detect(image, {})));
  CHECK(finds_square(cascade.detect(image, {square})));
  CHECK(cascade.detect(image, {{0, 0, 12, 12}}).empty());

  const cv::Mat channels(std::vector<int>{10, 13, 17}, CV_32SC1);
  integral_channels(image, channels);
  integral_channels(image, channels, nullptr);
  CHECK(finds_square(cascade.detect(channels)));

  cv::Mat1f rows(4, 5);
  cv::Mat1i count(1, 1);
  cascade.detect_into(image, {rows, count});
  CHECK(count(0) == 1 && rows(0, 0) == 24 && rows(0, 1) == 16);
  cascade.detect_into(image, {rows, count}, {cv::Rect(0, 0, 12, 12)}, nullptr);
  CHECK(count(0) == 0);
  options.scales = 0;
  REFUSES(SoftCascade(model, options));
}

void test_adapters() {
  KCF_Tracker tracker;
  tracker.init(colour_scene(0), cv::Rect(true_box(0)));
  tracker.track(colour_scene(1));
  BBox_c box = std::as_const(tracker).getBBox();
  CHECK(lies_on(box.get_rect(), true_box(1)) && is_about(box.cx, 58, 3) && is_about(box.cy, 57, 3));
  CHECK(is_about(box.w, 32, 8) && is_about(box.h, 32, 8) && box.a == 0);
  const double response = std::as_const(tracker).getFilterResponse();
  CHECK(response > 0 && response <= 1);
  box.cx = 116;
  box.cy = 86;
  tracker.updateTrackerPosition(box);
  tracker.track(colour_scene(30));
  CHECK(lies_on(tracker.getBBox().get_rect(), true_box(30)));
  tracker.setTrackerPose({56, 56, 32, 32, 0}, colour_scene(0));
  CHECK(tracker.getBBox().get_rect() == cv::Rect(40, 40, 32, 32));

  tracker = KCF_Tracker(Options(Preset::classic));
  tracker.init(colour_scene(0), {40, 40, 32, 32}, 64);
  tracker.init(colour_scene(0), {40, 40, 32, 32}, 64, 96);
  tracker.track(colour_scene(1));
  CHECK(lies_on(tracker.getBBox().get_rect(), true_box(1)));

#ifdef HAS_OPENCV_VIDEO
  const cv::Ptr<CvTracker> made = CvTracker::create(Options(Preset::standard));
  const std::vector<cv::Ptr<cv::Tracker>> adapters{
      made, CvTracker::create(), cv::makePtr<CvTracker>(), cv::makePtr<CvTracker>(Options())};
  for (const cv::Ptr<cv::Tracker>& adapter : adapters) {
    cv::Rect found;
    adapter->init(colour_scene(0), true_box(0));
    CHECK(adapter->update(colour_scene(1), found) && lies_on(found, true_box(1)));
  }
#endif
}

// Device memory without CUDA's headers: the bytes of `image`, in a matrix of floats.
Matrix<float> device_copy(const cv::Mat& image) {
  const std::size_t bytes = image.total() * image.elemSize();
  Matrix<float> host(Shape{static_cast<int>((bytes + 3) / 4)});
  std::memcpy(host.data(), image.data, bytes);
  Matrix<float> device(host.shape(), Memory::device);
  device.copy_from(host);
  return device;
}

void test_gpu() {
  if (!can_run(Backend::cuda)) {
    std::puts("No GPU works here, so the device calls were only compiled.");
    return;
  }
  Stream stream = nullptr;
  check_transform(*make_fft(Backend::cufft, stream), Memory::device);
  Matrix<float> mapped(Shape{4}, Memory::mapped);
  CHECK(mapped.data() != nullptr && mapped.device_data() != nullptr);

  Options options;
  options.backend = Backend::cuda;
  const cv::Size size(kWidth, kHeight);
  Matrix<float> pixels;
  CHECK(follows_frames(options, [&](int index) {
    pixels = device_copy(grey_scene(index));
    return Frame::on_device(pixels.device_data(), size, kWidth, PixelFormat::gray8);
  }));
  CHECK(follows_frames(options, [&](int index) {
    pixels = device_copy(nv12_scene(index));
    const float* luma = pixels.device_data();
    return Frame::on_device(luma, kWidth, luma + size.area() / 4, kWidth, size);
  }));
  const float* data = pixels.device_data();
  CHECK(Frame::on_device(data, size, kWidth, PixelFormat::nv12, stream).is_on_device());
  CHECK(Frame::on_device(data, kWidth, data, kWidth, size, stream).stream() == stream);
  REFUSES(pixels.data());

  pixels = device_copy(cv::Mat1f(3, 4, 0.5F));
  Matrix<float> sums(Shape{5, 4}, Memory::device);
  const View image = View::on_device(pixels.device_data(), {4, 3}, CV_32FC1);
  CHECK(image.is_on_device());
  kcf::integral(image, View::on_device(sums.device_data(), {5, 4}, CV_32FC1, 20, 1, 0), stream);
  Matrix<float> host(sums.shape());
  host.copy_from(sums);
  CHECK(host.data()[19] == 6);
  CHECK(Matcher(Norm::l2, Backend::cuda).match(image, image).size() == 3);
}

}  // namespace user

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fputs("The one argument is the folder of stored files.\n", stderr);
    return 2;
  }
  user::stored = argv[1];
  int failures = 0;
  for (const auto& [name, test] : {std::pair{"names", &user::test_names},
                                   {"aggregates", &user::test_aggregates},
                                   {"options", &user::test_options},
                                   {"frames", &user::test_frames},
                                   {"tracker", &user::test_tracker},
                                   {"multi tracker", &user::test_multi_tracker},
                                   {"detection tracker", &user::test_detection_tracker},
                                   {"matrix", &user::test_matrix},
                                   {"fft", &user::test_fft},
                                   {"views and integral", &user::test_views_and_integral},
                                   {"flow", &user::test_flow},
                                   {"matcher", &user::test_matcher},
                                   {"suppressor", &user::test_suppressor},
                                   {"cascade", &user::test_cascade},
                                   {"adapters", &user::test_adapters},
                                   {"gpu", &user::test_gpu}}) {
    try {
      test();
    } catch (const std::exception& error) {
      std::fprintf(stderr, "FAILED %s: %s\n", name, error.what());
      ++failures;
    }
  }
  return failures == 0 ? 0 : 1;
}
