#include "track/mot/past.hpp"

#include "sampling/sampler.hpp"
#include "track/mot/scout.hpp"

namespace kcf::mot {
namespace {

/// As many as 480 by 270.
constexpr float kReducedPixels = 129600;

}  // namespace

Grid Past::grid_for(cv::Size size) {
  if (size.empty()) return {0, 0};
  const Vec2 whole = extent_of(size);
  const Vec2 cells =
      whole * (std::min(std::sqrt(kReducedPixels / (whole.x * whole.y)), 1.0F) / kCell);
  return {std::max(cvRound(cells.x), 1), std::max(cvRound(cells.y), 1)};
}

Frame Past::Moment::frame() const {
  const cv::Size reduced = size_of(grid_for(size));
  return Frame::on_host(pixels.data(), reduced, reduced.width * sizeof(Pixel), PixelFormat::bgra8);
}

Vec2 Past::Moment::scale(Vec2 whole) const { return grid_for(size).extent() * kCell / whole; }

void Past::advance(const Source& source, int most_delay) {
  std::vector<Pixel> pixels;
  if (size() > most_delay) {
    pixels = std::move(moments_.front().pixels);
    moments_.pop_front();
  }
  const Grid grid = grid_for(source.size);
  pixels.resize(grid.pixels());
  moments_.push_back({source.size, std::move(pixels), source.tick.frames, {}});
}

SampleJob Past::reduction(const Source& source) {
  return {whole_frame(source.frame, extent_of(source.size), grid_for(source.size)),
          now().pixels.data()};
}

Look Past::look_at(const Pose& box, Vec2 whole, int delay) const {
  std::array<Pixel, Look::kGrid.pixels()> patch{};
  sample_on_cpu(view_of(ago(delay).frame()),
                Look::placement_of(scaled(box, ago(delay).scale(whole))), Look::kGrid,
                patch.data());
  return Look(patch);
}

void Scouts::catch_up(const Past& past, Vec2 whole, int delay, int hops,
                      std::span<std::optional<Pose>> boxes) {
  if (boxes.empty()) return;
  const std::scoped_lock lock(busy_);
  if (!engine_) {
    kcf::Options options(Preset::standard);
    options.backend = Backend::cpu;
    options.threads = threads_;
    engine_ = make_engine(options);
  }
  engine_->reserve(boxes.size(), boxes.size());
  std::vector<Scout> scouts;
  for (const std::optional<Pose>& box : boxes) scouts.emplace_back(box.value_or(Pose{}), whole);
  std::vector<Job*> jobs;
  const auto show = [&](int moment) {
    const Frame frame = past.ago(moment).frame();
    engine_->use_frames({&frame, 1}, nullptr);
    jobs.clear();
    return extent_of(frame.size());
  };
  Vec2 size = show(delay);
  for (Scout& scout : scouts) jobs.push_back(scout.begin(*engine_, size));
  engine_->start(jobs);
  for (int hop = 1, from = delay; hop <= hops; ++hop) {
    // The first hops are the shortest, as they find the velocity.
    const int to = std::min(delay - delay * hop * (hop + hops) / (2 * hops * hops), from - 1);
    if (to < 0 || past.ago(to).size.empty()) continue;
    size = show(to);
    for (Scout& scout : scouts) {
      for (int moment = from - 1; moment >= to; --moment) {
        const Past::Moment& then = past.ago(moment);
        scout.box = {
            scout.box.centre + then.camera.at(scout.box.centre) + scout.velocity * then.frames,
            scout.box.size * then.camera.scale(), 0};
      }
      jobs.push_back(scout.aim(size, to > 0));
    }
    engine_->track(jobs);
    for (std::size_t i = 0; i < boxes.size(); ++i) {
      const bool sure = scouts[i].observe(static_cast<float>(from - to), hop == 1 ? 1 : 0.6F);
      boxes[i] = sure ? std::optional(scouts[i].box) : std::nullopt;
    }
    from = to;
  }
}

}  // namespace kcf::mot
