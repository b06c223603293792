// render_scene FOLDER FRAMES [EXTENSION] writes the start of the balloon scene as an OTB folder.
// With the extension .avi, the frames go into FOLDER/video.avi.

#include <opencv2/core.hpp>
#include <optional>
#include <string>

#include "datasets/balloon_scene.hpp"
#include "datasets/tables/result_format.hpp"
#include "files/file.hpp"
#include "kcf/video.hpp"
#include "media/images/image.hpp"

int main(int argc, char** argv) {
  using namespace kcf::io;
  if (argc < 3) return 2;
  const std::filesystem::path folder = argv[1];
  const std::string extension = argc > 3 ? argv[3] : ".jpg";

  const BalloonScene scene;
  OutputFile labels(folder / "groundtruth.txt");
  std::optional<kcf::VideoWriter> video;
  if (extension == ".avi") {
    video.emplace(folder / "video.avi", kcf::WriterOptions{25});
  }
  cv::Mat frame;
  for (int i = 0; i < std::stoi(argv[2]); ++i) {
    scene.render(i, frame);
    labels.write(ResultStyle{Format::otb}.lines(i, {{.box = BalloonScene::box(i)}}));
    if (video) {
      kcf::Picture picture(frame);
      picture.time = i / 25.0;
      video->write(picture);
    } else {
      write_image(folder / "img" / (cv::format("%04d", i + 1) + extension), frame);
    }
  }
  if (video) video->close();
}
