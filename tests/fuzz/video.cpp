// Video files and playlists, and the search for what they lack. An input is a file, and then the
// parts v0.ts, v1.ts and so on that it may list, each after a line "--part".

#include <chrono>

#include "fuzz.hpp"
#include "media/video/codecs.hpp"
#include "scratch_folder.hpp"

// LeakSanitizer's, whose header not every compiler has.
extern "C" void __lsan_disable();  // NOLINT
extern "C" void __lsan_enable();   // NOLINT

namespace kcf::fuzz {

void test(std::string_view input) {
  constexpr std::string_view kBetween = "\n--part\n";
  constexpr int kMostParts = 4;
  constexpr int kMostFrames = 100;
  constexpr std::size_t kSkippedTo = 20;
  const auto take = [&] {
    const std::string_view piece = input.substr(0, input.find(kBetween));
    input.remove_prefix(std::min(piece.size() + kBetween.size(), input.size()));
    return piece;
  };
  const ScratchFolder folder;
  const std::string_view first = take();
  const bool has_parts = !input.empty();
  const bool is_playlist = first.starts_with("#EXTM3U");
  if (is_playlist && first.find('/') != std::string_view::npos) return;  // which leads elsewhere
  io::VideoInput video;
  video.address = folder.put(is_playlist ? "v.m3u8" : "clip", first);
  for (int i = 0; has_parts && i < kMostParts; ++i) folder.put(text("v", i, ".ts"), take());
  // A playlist without an end is waited on.
  video.cancelled = [end = std::chrono::steady_clock::now() + std::chrono::milliseconds(500)] {
    return std::chrono::steady_clock::now() > end;
  };
  // Where a list's part has a broken header, FFmpeg 5 leaks a filter that no caller can reach.
  const bool may_leak = first.starts_with("ffconcat");
  if (may_leak) __lsan_disable();
  unless_refused([&] {
    const std::unique_ptr<io::VideoReader> reader = io::video_codecs().open_reader(video);
    for (int i = 0; i < kMostFrames; ++i) {
      const std::optional<io::DecodedFrame> frame = reader->read();
      if (!frame) break;
      check(frame->pixels && std::isfinite(frame->timestamp.value_or(0)), "a frame is usable");
      if (i > 0) continue;
      const std::size_t skipped = reader->skip(1, kSkippedTo).size();
      check(skipped == 0 || skipped == kSkippedTo - 1, "all frames are skipped, or none");
    }
  });
  if (may_leak) __lsan_enable();
}

}  // namespace kcf::fuzz
