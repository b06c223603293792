// Playlists, and the URLs in them as messages show them.

#include "media/video/playlist.hpp"

#include "files/secrets.hpp"
#include "fuzz.hpp"

namespace kcf::fuzz {

void test(std::string_view input) {
  unless_refused([&] {
    for (const std::string& part : io::parse_playlist(input)) check(!part.empty(), "it is a name");
  });
  unless_refused([&] { io::seconds_of_last_segment(input, "v1.ts"); });
  io::without_passwords(input);
  constexpr std::string_view kSecret = "Secret";
  if (input.find('S') != std::string_view::npos) return;
  const std::string_view first = input.substr(0, input.size() / 2);
  const std::string_view second = input.substr(first.size());
  for (const std::string& url :
       {text("rtsp://", first, kSecret, "@", second), text("rtsp://", first, "?", kSecret, second),
        text("rtsp://", first, "/", kSecret, second)}) {
    check(io::without_password(url).find(kSecret) == std::string::npos, "no secret is shown");
    check(io::url_host(url).find(kSecret) == std::string::npos, "no secret names a file");
  }
}

}  // namespace kcf::fuzz
