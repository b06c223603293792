#include <string>
#include <vector>

#include "apps/kcf_vot/modes.hpp"
#include "core/limits.hpp"
#include "datasets/trax.hpp"
#include "files/data_error.hpp"
#include "files/guard.hpp"
#include "files/lines.hpp"
#include "media/images/image.hpp"
#include "pipeline/session.hpp"

namespace kcf::apps {
namespace {

using io::TraxMessage;

TraxMessage hello(const Settings& settings) {
  TraxMessage message{
      "hello",
      {},
      {{"trax.version", text(settings.trax_version.value_or(4))},
       {"trax.name", "kcf"},
       {"trax.family", "correlation filter"},
       {"trax.description", text("kcf ", version(), ", ", to_string(settings.options.preset()))},
       {"trax.region", "rectangle;polygon;mask;"},
       {"trax.image", "path;"},
       {"trax.channels", settings.trax_channel.value_or("color") + ";"}}};
  if (settings.trax_version != 3) message.properties["trax.multiobject"] = "1";
  return message;
}

void expect_arguments(const TraxMessage& message, std::size_t count, const char* what) {
  if (message.arguments.size() != count) {
    io::fail(message.name, " takes ", what, ", got ", message.arguments.size(), " arguments");
  }
}

class TraxServer {
 public:
  TraxServer(const Settings& settings, io::TraxChannel& channel)
      : version_3_(settings.trax_version == 3),
        style_(settings.style.for_toolkit()),
        channel_(channel),
        session_(settings.options) {}

  // Messages with other names are skipped, as the protocol asks.
  void run() {
    while (const std::optional<TraxMessage> message = channel_.receive()) {
      if (message->name == "quit") return;
      if (message->name == "initialize") initialize(*message);
      if (message->name == "frame") {
        expect_arguments(*message, 1, "one image");
        answer_frame(message->arguments[0]);
      }
    }
  }

 private:
  // In version 4 a region waits for the next frame, and no region means "drop all objects".
  void initialize(const TraxMessage& message) {
    if (version_3_) {
      expect_arguments(message, 2, "an image and a region");
      session_.clear();
      queue_object(message.arguments[1]);
      answer_frame(message.arguments[0]);
    } else if (message.arguments.empty()) {
      session_.clear();
      pending_.clear();
    } else {
      expect_arguments(message, 1, "one region in version 4 (--trax=3 speaks version 3)");
      queue_object(message.arguments[0]);
    }
  }

  void queue_object(const std::string& region) {
    if (session_.results().size() + pending_.size() == kMaxTargets) {
      io::fail("more objects than the limit of ", kMaxTargets);
    }
    const Label box = io::parse_region(region);
    if (!box || box->empty()) io::fail("the region ", io::excerpt(region), " has no area");
    io::refuse_normalised(*box, "initialize");
    pending_.emplace_back(*box);
  }

  void answer_frame(const std::string& image) {
    const bool starting = session_.results().empty();
    if (starting && pending_.empty()) io::fail("a frame came before any initialize with a region");
    const std::string path = io::trax_image_path(image);
    const cv::Size size = frame_.size();
    const int type = frame_.type();
    frame_ = io::read_image(path, warn_);
    if (!starting) io::match_first_frame(frame_, size, type, path);

    session_.update(frame_);
    for (const cv::Rect2f& box : pending_) {
      session_.add(frame_, static_cast<TargetId>(session_.results().size()), box, "initialize");
    }
    pending_.clear();
    for (const Result& result : session_.results()) {
      channel_.send(
          {"state", {style_.region(result)}, {{"confidence", io::confidence_text(result)}}});
    }
  }

  const bool version_3_;
  const io::ResultStyle style_;
  io::TraxChannel& channel_;
  Session session_;
  std::vector<cv::Rect2f> pending_;
  io::Notify warn_ = io::first_few(warn);
  cv::Mat frame_;
};

// Tells the client why we stop, and returns the reason. The toolkit reads our standard error too,
// so the reason is ASCII there as well.
std::string quit(const io::TraxChannel& channel, const std::exception& error) {
  std::string reason = io::to_ascii(error.what());
  channel.send({"quit", {}, {{"trax.reason", reason}}});
  return reason;
}

}  // namespace

void serve_trax(const Settings& settings) {
  io::Decoders(settings.video).report("TraX's images", "they come one at a time");
  io::announce_outputs({});  // so that its images need not be remembered
  io::TraxChannel channel;
  if (channel.is_terminal()) {
    warn("waiting for the VOT toolkit's TraX messages on standard input; Ctrl-D quits");
  }
  channel.send(hello(settings));
  try {
    TraxServer(settings, channel).run();
  } catch (const Unavailable& error) {
    throw Unavailable(quit(channel, error));
  } catch (const std::exception& error) {
    throw DataError(quit(channel, error));
  }
}

}  // namespace kcf::apps
