#include "kcf/export.hpp"
#include "media/images/codecs.hpp"

namespace kcf::io {

extern "C" KCF_API const ImageCodecs kcf_images{decode_jpeg, plain_jpeg_shape, encode_jpeg,
                                                decode_tiff, tiff_pages};

}  // namespace kcf::io
