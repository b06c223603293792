// The saved fields of the options.

#include "core/option_table.hpp"
#include "track/saving/fields.hpp"

namespace kcf {

void transfer_options(const Archive& archive, mot::Options& options, bool of_tracks,
                      const LoadOptions& where) {
  const Archive all = archive.group("options");
  const Archive of_filter = of_tracks ? all.group("filter") : all;
  Options& filter = options.filter;
  std::string preset = to_string(filter.preset());
  of_filter.field("preset", preset);
  if (archive.loading()) filter = Options(parse_preset(preset));
  for (const Option& option : option_table()) {
    if (option.is_of_filter() || of_tracks) {
      option.transfer(option.is_of_filter() ? of_filter : all, options);
    }
  }
  // Version 1's default was for the confidence of one frame.
  if (archive.version() == 1 && filter.lost_threshold == Recipe().lost_threshold)
    filter.lost_threshold = Options().lost_threshold;
  filter.backend = where.backend.value_or(filter.backend);
  filter.device = where.device.value_or(filter.device);
  filter.threads = where.threads.value_or(filter.threads);
  filter.network = where.network.value_or(filter.network);
  filter.make_fft = where.make_fft;
}

}  // namespace kcf
