#pragma once

#include "io/video.hpp"

namespace kcf::io::ffmpeg {

/// As `VideoCodecs::open` and `create`.
std::unique_ptr<VideoReader> open_reader(const VideoInput& input);
std::unique_ptr<VideoWriter> create_writer(const std::filesystem::path& path, double fps,
                                           cv::Size size);

}  // namespace kcf::io::ffmpeg
