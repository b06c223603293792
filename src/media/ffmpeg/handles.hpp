#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/pixdesc.h>
}

#include <array>
#include <filesystem>
#include <memory>
#include <new>
#include <string>

#include "files/data_error.hpp"
#include "media/ffmpeg/log.hpp"

// Owners for FFmpeg's objects, and its errors as exceptions.

namespace kcf::io::ffmpeg {

template <auto kFree>
struct Freeing {
  template <typename T>
  void operator()(T* object) const {
    const Quiet quiet;
    kFree(&object);
  }
};

using FramePointer = std::unique_ptr<AVFrame, Freeing<av_frame_free>>;
using PacketPointer = std::unique_ptr<AVPacket, Freeing<av_packet_free>>;
using CodecPointer = std::unique_ptr<AVCodecContext, Freeing<avcodec_free_context>>;
using IoPointer = std::unique_ptr<AVIOContext, Freeing<avio_closep>>;
using InputPointer = std::unique_ptr<AVFormatContext, Freeing<avformat_close_input>>;

template <typename T>
T* allocated(T* object) {
  if (object == nullptr) throw std::bad_alloc();
  return object;
}

inline FramePointer new_frame() { return FramePointer(allocated(av_frame_alloc())); }
inline PacketPointer new_packet() { return PacketPointer(allocated(av_packet_alloc())); }

inline CodecPointer new_codec(const AVCodec* codec) {
  CodecPointer context(allocated(avcodec_alloc_context3(codec)));
  context->log_level_offset = Quiet::kCodecOffset;
  return context;
}

inline void free_own_io(AVIOContext** io) {
  av_freep(static_cast<void*>(&(*io)->buffer));
  avio_context_free(io);
}
using OwnIo = std::unique_ptr<AVIOContext, Freeing<free_own_io>>;

/// Bytes that go through functions of the caller's, which it then sets, and which get `owner`.
inline OwnIo new_io(void* owner, bool writes) {
  constexpr int kBufferBytes = 1 << 16;
  auto* buffer = static_cast<unsigned char*>(allocated(av_malloc(kBufferBytes)));
  const auto unset = [](void*, std::uint8_t*, int) { return AVERROR_EOF; };
  AVIOContext* io = avio_alloc_context(buffer, kBufferBytes, writes ? 1 : 0, owner,
                                       writes ? nullptr : +unset, nullptr, nullptr);
  if (io == nullptr) av_free(buffer);
  return OwnIo(allocated(io));
}

/// So that no name passes for a protocol's.
inline std::string file_address(const std::filesystem::path& path) {
  return "file:" + std::filesystem::absolute(path).string();
}

/// Null if the encoder does not say.
inline const AVPixelFormat* formats_of(const AVCodec& codec) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 19, 100)
  const void* formats = nullptr;
  avcodec_get_supported_config(nullptr, &codec, AV_CODEC_CONFIG_PIX_FORMAT, 0, &formats, nullptr);
  return static_cast<const AVPixelFormat*>(formats);
#else
  return codec.pix_fmts;
#endif
}

inline std::string error_text(int code) {
  std::array<char, AV_ERROR_MAX_STRING_SIZE> words{};
  av_strerror(code, words.data(), words.size());
  return words.data();
}

/// Throws `DataError` with FFmpeg's words for a negative `code`.
inline void check(int code) {
  if (code < 0) fail(error_text(code));
}

/// Options for a call that opens something. It ignores those that it does not know.
class Dictionary {
 public:
  Dictionary() = default;
  Dictionary(const Dictionary&) = delete;
  Dictionary& operator=(const Dictionary&) = delete;
  ~Dictionary() { av_dict_free(&entries_); }

  void set(const char* key, const char* value) { check(av_dict_set(&entries_, key, value, 0)); }
  AVDictionary** get() { return &entries_; }

 private:
  AVDictionary* entries_ = nullptr;
};

}  // namespace kcf::io::ffmpeg
