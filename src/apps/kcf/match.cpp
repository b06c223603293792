#include <filesystem>
#include <opencv2/features2d.hpp>

#include "apps/command_line.hpp"
#include "apps/kcf/operator_flags.hpp"
#include "apps/kcf/subcommands.hpp"
#include "core/text.hpp"
#include "datasets/output_guard.hpp"
#include "kcf/matcher.hpp"
#include "media/images/image.hpp"

namespace kcf::apps {
namespace {

struct Features {
  Features(const std::string& path, int most)
      : image(io::converted(io::read_image(path, warn), CV_8UC3)) {
    const auto orb = cv::ORB::create(most);
    // ORB finds nothing in its border, and fails on an image too small for its pyramid.
    if (std::min(image.cols, image.rows) <= 2 * orb->getEdgeThreshold()) return;
    orb->detectAndCompute(image, cv::noArray(), points, descriptors);
  }

  cv::Mat image;
  std::vector<cv::KeyPoint> points;
  cv::Mat descriptors;
};

}  // namespace

void run_match(const Arguments& arguments) {
  std::filesystem::path output = "matches.png";
  int most = 1000;
  MatchFilter filter{.ratio = 0.8F, .cross_check = true};
  Backend backend = Backend::cpu;
  CommandLine line(
      "kcf match",
      "Examples:\n"
      "  kcf match a.jpg b.jpg\n"
      "  kcf match a.jpg b.jpg -o ab.jpg --features 5000 --ratio 0.7\n"
      "\n"
      "Draws the ORB features that are each other's nearest and pass the ratio test.\n");
  line.value("o,output", "FILE", text("the picture; ", output.string()),
             [&](const auto& path) { output = path; });
  line.value("features", "N", text("the most features in each image; ", most),
             [&](const auto& n) { most = parse_integer(n, 1, 1'000'000); });
  line.value("ratio", "F", text("nearest over second nearest distance stays below; ", filter.ratio),
             [&](const auto& f) { filter.ratio = parse_number(f, 0.01, 1); });
  add_backend_flag(line, backend);
  const Arguments images = line.parse(arguments);
  require(images.size() == 2, "two images are needed, got ", images.size());
  io::protect_from_pictures({output}, images);

  Matcher matcher(Norm::hamming, backend);
  const Features first(images[0], most);
  const Features second(images[1], most);
  const std::vector<cv::DMatch> matches =
      matcher.match(first.descriptors, second.descriptors, filter);

  cv::Mat picture;
  cv::drawMatches(first.image, first.points, second.image, second.points, matches, picture,
                  cv::Scalar::all(-1), cv::Scalar::all(-1), {},
                  cv::DrawMatchesFlags::NOT_DRAW_SINGLE_POINTS);
  io::write_image(output, picture);
  print(text(matches.size(), " matches between ", first.points.size(), " and ",
             second.points.size(), " features, drawn in ", output.string(), "\n"));
}

}  // namespace kcf::apps
