#include <filesystem>

#include "apps/command_line.hpp"
#include "apps/kcf/operator_flags.hpp"
#include "apps/kcf/subcommands.hpp"
#include "core/text.hpp"
#include "datasets/flow_file.hpp"
#include "datasets/output_guard.hpp"
#include "files/data_error.hpp"
#include "files/lines.hpp"
#include "kcf/brox_flow.hpp"
#include "media/images/frame_list.hpp"
#include "media/images/image.hpp"

namespace kcf::apps {
namespace {

void add_method_flags(CommandLine& line, BroxOptions& options) {
  const auto number = [&](const char* name, const char* help, float& value, double most) {
    line.value(name, "F", text(help, "; ", value),
               [&value, most](const auto& word) { value = parse_number(word, 0, most); });
  };
  const auto count = [&](const char* name, const char* help, int& value) {
    line.value(name, "N", text(help, "; ", value),
               [&value](const auto& word) { value = parse_integer(word, 1, 1000); });
  };
  line.section("The method, with its defaults");
  number("alpha", "weight of smoothness", options.alpha, 1e6);
  number("gamma", "weight of gradient constancy", options.gamma, 1e6);
  number("scale-factor", "size of each pyramid level over the last", options.scale_factor, 1);
  count("inner-iterations", "updates of the robust penalties on a level", options.inner_iterations);
  count("outer-iterations", "the most pyramid levels", options.outer_iterations);
  count("solver-iterations", "SOR sweeps for each update", options.solver_iterations);
}

// A 16-bit image keeps its precision.
cv::Mat read_intensities(const std::string& path) {
  cv::Mat image = io::read_image(path, warn);
  if (image.depth() == CV_16U) image.convertTo(image, CV_32F, 1.0 / 65535);
  return image;
}

}  // namespace

void run_flow(const Arguments& arguments) {
  std::filesystem::path output;
  BroxOptions options;
  CommandLine line("kcf flow",
                   "Examples:\n"
                   "  kcf flow a.png b.png -o ab.flo\n"
                   "  kcf flow a.png b.png -o ab.png --backend cuda\n"
                   "\n"
                   "Finds where each pixel of the first image has moved in the second.\n");
  line.value("o,output", "FILE", "Middlebury's format for .flo, the colour wheel for .png or .jpg",
             [&](const auto& path) { output = path; });
  add_backend_flag(line, options.backend);
  add_method_flags(line, options);
  const Arguments images = line.parse(arguments);
  require(images.size() == 2, "two images are needed, got ", images.size());
  const bool as_numbers = io::lower_case(output.extension().string()) == ".flo";
  require(as_numbers || io::is_image_name(output.filename().string()),
          "-o must name a .flo file or an image, such as out.flo or out.png");
  io::protect_from_pictures({output}, images);

  BroxFlow brox(options);
  const cv::Mat first = read_intensities(images[0]);
  const cv::Mat second = read_intensities(images[1]);
  if (first.size() != second.size()) {
    io::fail(images[0], " is ", first.cols, "x", first.rows, ", but ", images[1], " is ",
             second.cols, "x", second.rows);
  }
  const cv::Mat2f flow = brox.compute(first, second);
  if (as_numbers) return io::write_flow(output, flow);
  io::write_image(output, io::flow_colours(flow));
}

}  // namespace kcf::apps
