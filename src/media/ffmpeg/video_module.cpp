// The module behind media/video/codecs.hpp. This folder has the only code that links FFmpeg.

#include "kcf/export.hpp"
#include "media/ffmpeg/entries.hpp"

namespace kcf::io::ffmpeg {

extern "C" KCF_API const VideoCodecs kcf_video{open_reader, create_encoder, decode_still,
                                               encode_still};

}  // namespace kcf::io::ffmpeg
