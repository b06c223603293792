// The saved fields of the options.

#include "core/kernel_names.hpp"
#include "tracking/saving/fields.hpp"

namespace kcf {

void transfer(const Archive& archive, Options& options) {
  std::string preset = to_string(options.preset());
  std::string backend = to_string(options.backend);
  std::string network = options.network.string();
  archive.field("preset", preset);
  archive.field("backend", backend);
  archive.field("network", network);
  if (archive.loading()) {
    options = Options(parse_preset(preset));
    options.backend = parse_backend(backend);
    options.network = network;
  }
  archive.field("threads", options.threads);
  archive.field("device", options.device);
  archive.choice("kernel", options.kernel, kKernelNames);
  archive.field("patch_width", options.patch_size.width);
  archive.field("patch_height", options.patch_size.height);
  archive.field("learning_rate", options.learning_rate);
  archive.field("rotation", options.rotation);
  archive.field("lost_threshold", options.lost_threshold);
  archive.field("long_term", options.long_term);
  archive.field("follow_camera", options.follow_camera);
  archive.field("mapped_memory", options.mapped_memory);
  archive.field("network_interval", options.network_interval);
}

Options with_absolute_paths(Options options) {
  if (!options.network.empty()) options.network = std::filesystem::absolute(options.network);
  return options;
}

Options relocated(Options saved, const LoadOptions& where) {
  saved.backend = where.backend.value_or(saved.backend);
  saved.device = where.device.value_or(saved.device);
  saved.threads = where.threads.value_or(saved.threads);
  saved.network = where.network.value_or(saved.network);
  saved.make_fft = where.make_fft;
  return saved;
}

}  // namespace kcf
