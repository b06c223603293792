#pragma once

#include "media/codecs/jpeg.hpp"
#include "media/codecs/tiff.hpp"

namespace kcf::io {

/// What the module with libjpeg and libtiff offers.
struct ImageCodecs {
  decltype(&io::decode_jpeg) decode_jpeg;
  decltype(&io::plain_jpeg_shape) plain_jpeg_shape;
  decltype(&io::encode_jpeg) encode_jpeg;
  decltype(&io::decode_tiff) decode_tiff;
  decltype(&io::tiff_pages) tiff_pages;
};

/// @throws Unavailable if the module was not built or its libraries are missing.
const ImageCodecs& image_codecs();

}  // namespace kcf::io
