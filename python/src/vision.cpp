// The operators run on CUDA's default stream. `Rows` orders it after each array's own stream, and
// `hand_back` orders those after it, so the host does not wait.

#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "array.hpp"
#include "bindings.hpp"
#include "core/text.hpp"
#include "kcf/brox_flow.hpp"
#include "kcf/integral.hpp"
#include "kcf/matcher.hpp"
#include "kcf/soft_cascade.hpp"

namespace kcf::python {
namespace {

using namespace nb::literals;

/// An array that an operator reads or writes. The operator itself checks the exact type and size.
struct Operand {
  Operand(nb::handle object, const char* accepted)
      : array(nb::borrow<AnyArray>(object)), rows(object, accepted) {
    if (rows.channels() < 1 || rows.channels() > 4) rows.refuse_shape();
    if (rows.is_on_device()) array_helper("require_current_gpu")(array);
    const int depth = rows.holds<float>() ? CV_32F : rows.holds<std::int32_t>() ? CV_32S : CV_8U;
    if (depth == CV_8U && !rows.holds<std::uint8_t>()) rows.refuse_type();
    view = (rows.is_on_device() ? View::on_device : View::on_host)(
        rows.data(), {rows.columns(), rows.rows()}, CV_MAKETYPE(depth, rows.channels()),
        rows.pitch(), 1, 0);
  }

  /// A new array of the same library, in the same place.
  Operand sibling(const nb::tuple& shape, const char* dtype) const {
    return {array_helper("empty")(array, shape, dtype), "an output must be a plain array"};
  }

  void hand_back() const {
    if (rows.is_on_device()) array_helper("follow_default_stream")(array);
  }

  AnyArray array;
  Rows rows;
  View view;
};

/// An operand of uint8 or float32, with at most `max_channels`.
Operand input(nb::handle array, int max_channels, const char* accepted) {
  Operand operand(array, accepted);
  if (operand.rows.holds<std::int32_t>()) operand.rows.refuse_type();
  if (operand.rows.channels() > max_channels) operand.rows.refuse_shape();
  return operand;
}

template <typename... Operands>
void hand_back(const Operands&... operands) {
  (operands.hand_back(), ...);
}

AnyArray integral_of(const ArrayLike& array) {
  const Operand image = input(array, 1, "the image must be uint8 or float32 with shape (h, w)");
  const Operand sums =
      image.sibling(nb::make_tuple(image.rows.rows() + 1LL, image.rows.columns() + 1LL),
                    image.rows.holds<float>() ? "float32" : "int32");
  {
    const WithoutGil release;
    integral(image.view, sums.view);
  }
  hand_back(image, sums);
  return sums.array;
}

AnyArray compute_flow(Released<BroxFlow>& self, const ArrayLike& first, const ArrayLike& second) {
  constexpr const char* kImages =
      "an image must be uint8 with shape (h, w), (h, w, 3) or (h, w, 4), or float32 with shape (h, "
      "w)";
  const Operand from = input(first, 4, kImages);
  const Operand to = input(second, 4, kImages);
  const Operand flow =
      from.sibling(nb::make_tuple(from.rows.rows(), from.rows.columns(), 2), "float32");
  self.run([&](BroxFlow& brox) { brox.compute_into(from.view, to.view, flow.view); });
  hand_back(from, to, flow);
  return flow.array;
}

void bind_flow(nb::module_& module) {
  const BroxOptions defaults;
  nb::class_<Released<BroxFlow>>(module, "BroxFlow", "Dense optical flow (Brox et al. 2004).")
      .def(
          "__init__",
          [](Released<BroxFlow>* self, float alpha, float gamma, float scale_factor, int inner,
             int outer, int solver, std::string_view backend) {
            new (self) Released<BroxFlow>(BroxOptions{.alpha = alpha,
                                                      .gamma = gamma,
                                                      .scale_factor = scale_factor,
                                                      .inner_iterations = inner,
                                                      .outer_iterations = outer,
                                                      .solver_iterations = solver,
                                                      .backend = parse_backend(backend)});
          },
          "alpha"_a = defaults.alpha, "gamma"_a = defaults.gamma,
          "scale_factor"_a = defaults.scale_factor,
          "inner_iterations"_a = defaults.inner_iterations,
          "outer_iterations"_a = defaults.outer_iterations,
          "solver_iterations"_a = defaults.solver_iterations, nb::kw_only(), "backend"_a = "cpu",
          "The parameters mean what they do in OpenCV's cv::cuda::BroxOpticalFlow.")
      .def("compute", compute_flow, "first"_a, "second"_a,
           "How far right and down each pixel of first has moved in second: float32, (h, w, 2).");
}

std::pair<AnyArray, AnyArray> nearest(Released<Matcher>& self, const ArrayLike& query_array,
                                      const ArrayLike& train_array, int k,
                                      const std::optional<ArrayLike>& mask_array, float radius,
                                      float ratio, bool cross_check) {
  constexpr const char* kDescriptors =
      "descriptors must be uint8 or float32 with shape (n, length)";
  require(k >= 1, "k must be at least 1, got ", k);
  const Operand query = input(query_array, 1, kDescriptors);
  const Operand train = input(train_array, 1, kDescriptors);
  std::optional<Operand> mask;
  if (mask_array)
    mask = input(*mask_array, 1, "the mask must be uint8 with shape (queries, train)");
  const Operand indices = query.sibling(nb::make_tuple(query.rows.rows(), k), "int32");
  const Operand distances = query.sibling(nb::make_tuple(query.rows.rows(), k), "float32");
  self.run([&](Matcher& matcher) {
    matcher.match_into(query.view, {train.view, mask ? mask->view : View()},
                       {indices.view, distances.view, {}, {}}, {radius, ratio, cross_check});
  });
  hand_back(query, train, indices);
  if (mask) mask->hand_back();
  return {indices.array, distances.array};
}

void bind_matcher(nb::module_& module) {
  const MatchFilter all;
  nb::class_<Released<Matcher>>(module, "Matcher", "Finds the nearest descriptors by brute force.")
      .def(
          "__init__",
          [](Released<Matcher>* self, std::string_view norm, std::string_view backend,
             int threads) {
            new (self)
                Released<Matcher>(parse_name<Norm>(norm, std::array{"l1", "l2", "hamming"}, "norm"),
                                  parse_backend(backend), threads);
          },
          "norm"_a = "l2", nb::kw_only(), "backend"_a = "cpu", "threads"_a = 0,
          R"(norm is "l1", "l2" or "hamming". threads=0 means all cores.)")
      .def("knn", nearest, "query"_a, "train"_a, "k"_a, nb::kw_only(), "mask"_a = nb::none(),
           "radius"_a.sig("...") = all.radius, "ratio"_a = all.ratio,
           "cross_check"_a = all.cross_check,
           R"(The (indices, distances) of each query's k nearest rows of train, nearest first.

Both have shape (queries, k). Places left over hold the index -1 at an infinite distance.

Args:
    mask: uint8, (queries, train). Where it is zero, the two cannot match.
    radius: No match lies further away than this. By default there is no limit.
    ratio: A query matches only if its nearest distance is less than this times its second.
    cross_check: A query matches only if it is in turn the nearest to its nearest match.)");
}

using Floats = nb::ndarray<nb::numpy, float>;

std::pair<AnyArray, AnyArray> detect_windows(Released<SoftCascade>& self, const ArrayLike& array,
                                             const std::vector<std::array<int, 4>>& boxes) {
  const Operand image =
      input(array, 4, "the image must be uint8 with shape (h, w), (h, w, 3) or (h, w, 4)");
  if (image.rows.holds<float>()) image.rows.refuse_type();
  std::vector<cv::Rect> regions;
  regions.reserve(boxes.size());
  for (const auto& [x, y, width, height] : boxes) regions.emplace_back(x, y, width, height);
  const std::vector<Detection> found =
      self.run([&](SoftCascade& cascade) { return cascade.detect(image.view, regions); });

  const nb::object empty = nb::module_::import_("numpy").attr("empty");
  const auto windows = nb::borrow<AnyArray>(empty(nb::make_tuple(found.size(), 4), "float32"));
  const auto scores = nb::borrow<AnyArray>(empty(found.size(), "float32"));
  auto* window = reinterpret_cast<cv::Rect2f*>(nb::cast<Floats>(windows).data());
  float* score = nb::cast<Floats>(scores).data();
  for (const Detection& detection : found) {
    *window++ = detection.box;
    *score++ = detection.score;
  }
  return {windows, scores};
}

void bind_cascade(nb::module_& module) {
  const CascadeOptions defaults;
  nb::class_<Released<SoftCascade>>(module, "SoftCascade",
                                    "A sliding-window detector over integral channels.")
      .def(
          "__init__",
          [](Released<SoftCascade>* self, const std::filesystem::path& model, float min_scale,
             float max_scale, int scales, float max_overlap, std::string_view backend,
             int threads) {
            new (self) Released<SoftCascade>(CascadeModel::load(model),
                                             CascadeOptions{.min_scale = min_scale,
                                                            .max_scale = max_scale,
                                                            .scales = scales,
                                                            .max_overlap = max_overlap,
                                                            .backend = parse_backend(backend),
                                                            .threads = threads});
          },
          "model"_a, nb::kw_only(), "min_scale"_a = defaults.min_scale,
          "max_scale"_a = defaults.max_scale, "scales"_a = defaults.scales,
          "max_overlap"_a = defaults.max_overlap, "backend"_a = "cpu", "threads"_a = 0,
          R"(Loads a model in OpenCV's soft-cascade XML.

Its window is tried at `scales` sizes, from min_scale to max_scale times its own. A window goes if
a better one covers more than max_overlap of the smaller of the two.)")
      .def("detect", detect_windows, "image"_a, "regions"_a = nb::tuple(),
           R"(The (boxes, scores) of the detections, best first, as NumPy arrays (n, 4) and (n,).

Given regions, each (x, y, w, h), only windows centred in one of them are tried.)");
}

}  // namespace

void bind_vision(nb::module_& module) {
  module.def("integral", integral_of, "image"_a,
             "The integral image, (h + 1, w + 1): int32 for uint8, and float32 for float32.");
  bind_flow(module);
  bind_matcher(module);
  bind_cascade(module);
}

}  // namespace kcf::python
