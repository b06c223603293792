#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "files/file.hpp"

// TraX, the line protocol by which the VOT toolkit drives a tracker.

namespace kcf::io {

struct TraxMessage {
  std::string name;  ///< In lower case.
  std::vector<std::string> arguments;
  std::map<std::string, std::string> properties;
};

/// The message in `line`, which has no line end. Nothing if the line is other text.
/// @throws DataError for a broken quote or escape.
std::optional<TraxMessage> parse_trax(std::string_view line);

/// The message as one line of ASCII with its line end.
std::string format_trax(const TraxMessage& message);

/// `words` with `?` for each byte beyond ASCII, which the toolkit takes for the end of the stream.
std::string to_ascii(std::string_view words);

/// The file that an image argument names.
/// @throws DataError if it is not a path.
std::string trax_image_path(std::string_view argument);

/// The connection to the toolkit: the loopback port in TRAX_SOCKET, else the descriptors in TRAX_IN
/// and TRAX_OUT, else the standard streams.
class TraxChannel {
 public:
  TraxChannel();

  /// Waits for the next message. Nothing at the end of the input.
  std::optional<TraxMessage> receive();

  /// Whether a person would have to type the messages.
  bool is_terminal() const;

  void send(const TraxMessage& message) const;

 private:
  bool read_line(std::string& line);

  Descriptor socket_;
  int in_;
  int out_;
  std::string unread_;
};

}  // namespace kcf::io
