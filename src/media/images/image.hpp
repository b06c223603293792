#pragma once

#include <filesystem>
#include <opencv2/core/mat.hpp>
#include <string>

#include "files/data_error.hpp"

namespace kcf::io {

/// Reads CV_8UC1, CV_16UC1 or CV_8UC3 (BGR). `path` may be a page of a TIFF stack. `notify` hears
/// of signs of damage that some cameras leave in every frame.
/// @throws DataError naming the file if it is missing, damaged or too large.
cv::Mat read_image(const std::filesystem::path& path, const Notify& notify = {});

/// Passes on only the first few lines, from any thread.
Notify first_few(Notify notify);

/// Writes `image` in the format that the extension names.
void write_image(const std::filesystem::path& path, const cv::Mat& image);

/// Converts to a type that `read_image` gives. Shares the pixels if `image` has `type`. From 16
/// bits to 8, the range that the image uses is stretched as the trackers stretch it.
cv::Mat converted(const cv::Mat& image, int type);

/// `cv::cvtColor` to so many `channels`, on this thread alone.
cv::Mat in_colours(const cv::Mat& image, int code, int channels);

/// Gives `frame` the type of a run's first frame: encoders save a colourless frame as grey.
/// @throws DataError naming `name` and both sizes if it has another size.
void match_first_frame(cv::Mat& frame, cv::Size size, int type, const std::string& name);

/// A header can claim any size, and a decoder allocates it before it misses the pixels.
/// @throws DataError if an image of `size` is past the limits for a file of `file_bytes`.
void check_claimed_size(cv::Size size, std::size_t file_bytes);

/// Lowers those limits for the whole process, in a program that can use no more pixels.
void limit_pixels(std::size_t most);

/// By an EXIF orientation, from 1, which is upright, to 8.
void turn_upright(cv::Mat& image, int orientation);

}  // namespace kcf::io
