#pragma once

#include "media/video/codecs.hpp"

namespace kcf::io::ffmpeg {

/// The members of `VideoCodecs`.
std::unique_ptr<VideoReader> open_reader(const VideoInput& input);
std::unique_ptr<Encoder> create_encoder(const std::filesystem::path& path, VideoShape shape);
cv::Mat decode_still(std::string_view bytes);
std::string encode_still(const cv::Mat& image, const std::string& extension);

}  // namespace kcf::io::ffmpeg
