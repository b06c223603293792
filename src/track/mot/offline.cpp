#include "track/mot/offline.hpp"

#include "core/text.hpp"
#include "track/mot/batch.hpp"
#include "track/mot/reel.hpp"

namespace kcf::mot {

class OfflineTracker::Impl {
 public:
  explicit Impl(const Options& options) : batch(without_delay(options)) {}

  Batch batch;
  std::map<int, Reel> reels;
  std::map<int, Reel::Answers> answers;
  TargetId next_id = 0;

 private:
  static Options without_delay(Options options) {
    options.max_delay = 0;
    return options;
  }
};

OfflineTracker::OfflineTracker(const Options& options) : impl_(std::make_unique<Impl>(options)) {}
OfflineTracker::OfflineTracker(OfflineTracker&& other) noexcept = default;
OfflineTracker& OfflineTracker::operator=(OfflineTracker&& other) noexcept = default;
OfflineTracker::~OfflineTracker() = default;

void OfflineTracker::push(const std::vector<Input>& inputs,
                          const std::vector<std::shared_ptr<const void>>& keep) {
  require(keep.size() == inputs.size(), "there are ", inputs.size(), " inputs, but ", keep.size(),
          " owners of pixels");
  Batch& batch = impl_->batch;
  batch.submit(inputs, nullptr);
  batch.collect();
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const int source = inputs[i].source;
    impl_->reels.try_emplace(source, batch, source, impl_->next_id, impl_->answers[source])
        .first->second.record(inputs[i], keep[i]);
  }
}

void OfflineTracker::finish(int source) {
  if (const auto reel = impl_->reels.find(source); reel != impl_->reels.end()) {
    reel->second.finish();
    impl_->reels.erase(reel);
  }
  impl_->batch.remove_source(source);
}

std::optional<std::vector<Track>> OfflineTracker::pop(int source) {
  const auto own = impl_->answers.find(source);
  if (own == impl_->answers.end() || own->second.empty()) return std::nullopt;
  std::vector<Track> tracks = std::move(own->second.front());
  own->second.pop_front();
  return tracks;
}

std::int64_t OfflineTracker::skipped_detections() const { return impl_->batch.skipped(); }

}  // namespace kcf::mot
