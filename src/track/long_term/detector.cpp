#include "track/long_term/detector.hpp"

#include <algorithm>
#include <opencv2/core.hpp>

#include "track/long_term/cascade_training.hpp"

namespace kcf {
namespace {

constexpr int kTemplates = Gallery::kSlots;

/// Each template is also learnt a little shifted, stretched and turned.
constexpr int kVariants = 3;

constexpr int kMostDistractors = 8;

CascadeOptions scan_options() {
  CascadeOptions options;
  options.scales = 3;
  options.min_scale = 1 / 1.17F;
  options.max_scale = 1 / options.min_scale;
  return options;
}

Vec2 middle_of(Grid grid) { return grid.extent() * (0.5F * kCell); }

/// The box that a gallery's surroundings are centred on, in their pixels.
Pose box_in_surroundings() {
  return {middle_of(Gallery::kSurroundings), {kBoxPixels, kBoxPixels}, 0};
}

Placement jittered(cv::RNG& random) {
  const auto about = [&](float reach) { return random.uniform(-reach, reach); };
  const float angle = about(0.15F);
  const float scale = std::exp(about(0.1F));
  const Vec2 shift{about(0.5F * kCell), about(0.5F * kCell)};
  return {middle_of(kTemplate) + shift, rotated({scale, 0}, angle), rotated({0, scale}, angle)};
}

/// Of the distractors' matches with a target, those that are close, or far closer than most.
std::vector<cv::DMatch> near_duplicates_among(std::vector<cv::DMatch> matches) {
  constexpr float kClose = 0.6F;
  constexpr float kShareOfMedian = 0.7F;
  std::ranges::sort(matches, {}, &cv::DMatch::distance);
  const float limit = std::max(kClose, kShareOfMedian * matches.at(matches.size() / 2).distance);
  std::erase_if(matches, [&](const cv::DMatch& match) { return match.distance > limit; });
  return matches;
}

/// Appends the boxes that a scan of `region` found, in the pixels of its image.
void append(const Proposals& found, const Region& region, std::vector<Proposal>& proposals) {
  const Placement place = upright_at(region.box);
  for (const auto& [box, score] : std::span(found.boxes).first(found.count)) {
    const Vec2 centre{box.x + box.width / 2, box.y + box.height / 2};
    proposals.push_back({{place.to_image(centre - middle_of(region.grid)),
                          region.box.size * (box.width / (kWindowCells * kCell)), region.box.angle},
                         score});
  }
}

}  // namespace

OnlineDetector::OnlineDetector(Engine& engine, Sampler& sampler, bool compares)
    : engine_(engine), sampler_(sampler), compares_(compares) {}

void OnlineDetector::describe(const Gallery& gallery, DetectorModel& model) {
  if (!model.templates.empty() && model.described == gallery.version()) return;
  describe_templates(gallery.templates(), channels_, model.templates);
  model.described = gallery.version();
}

void OnlineDetector::train(const Gallery& gallery, const Job& job, DetectorModel& model) {
  // One sheet holds the surroundings, the whole frame beside them, and the variants below.
  constexpr Grid kScene = Gallery::kSurroundings;
  constexpr int kAcross = 2 * kScene.width / kTemplate.width;
  constexpr int kRows = (kTemplates * kVariants + kAcross - 1) / kAcross;
  examples_.create(kCell * (kScene.height + kRows * kTemplate.height), kCell * 2 * kScene.width,
                   CV_8UC4);
  examples_.setTo(0);
  const auto paste = [&](const cv::Mat& image, cv::Point cell) {
    image.copyTo(examples_(cv::Rect(cell * kCell, image.size())));
  };
  paste(gallery.context().surroundings, {0, 0});
  paste(sampler_.patch(job.frame, covering(job.state.frame_size, kScene), kScene),
        {kScene.width, 0});

  Examples examples;
  examples.cells = kWindowCells;
  cv::RNG random(1);
  for (int i = 0; i < kTemplates * kVariants; ++i) {
    const cv::Point cell(i % kAcross * kTemplate.width,
                         kScene.height + i / kAcross * kTemplate.height);
    paste(sampler_.patch(gallery.slot(i / kVariants), jittered(random), kTemplate), cell);
    examples.target.push_back(cell + cv::Point(1, 1));
  }
  constexpr int kLast = kScene.width - kWindowCells;
  for (int y = 0; y <= kLast; ++y) {
    for (int x = y % 2; x <= kLast; x += 2) {
      // Twice the cells between this window and the target's.
      const int away = std::max(std::abs(2 * x - kLast), std::abs(2 * y - kLast));
      if (away >= 5) examples.background.emplace_back(x, y);
      examples.background.emplace_back(kScene.width + x, y);
    }
  }
  examples.channels = channels_.of(examples_);
  model.cascade = scale_cascade(train_cascade(examples), scan_options());
  model.cascade.most = Proposals::kMost;

  const Pose own = box_in_surroundings();
  const View around =
      View::on_host(examples.channels.data(), {kScene.width + 1, kScene.height + 1}, CV_32SC1,
                    examples.channels.pitch(), kChannels, examples.channels.plane_pitch());
  std::vector<Proposal> found;
  scanner_.load(model.cascade);
  append(scanner_.scan(around, kScene), {own, kScene}, found);
  places_.clear();
  for (const Proposal& proposal : found) {
    const Vec2 away = proposal.pose.centre - own.centre;
    const bool apart = std::max(std::abs(away.x), std::abs(away.y)) > 0.7F * kBoxPixels;
    if (apart && places_.size() < kMostDistractors) places_.push_back(upright_at(proposal.pose));
  }
  // There is always a corner to stand for the background.
  places_.push_back(upright_at({middle_of(kTemplate), own.size, 0}));
  describe_templates(sampler_.patches(gallery.context().surroundings, places_, kTemplate),
                     channels_, model.distractors);
  model.near_duplicates.clear();
  for (const cv::DMatch& match :
       near_duplicates_among(matcher_.match(model.distractors, model.templates))) {
    model.near_duplicates.push_back((places_[match.queryIdx].centre - own.centre) / own.size);
  }
  model.trained = gallery.version();
}

void OnlineDetector::propose(int frame, std::span<const Region> regions, const DetectorModel& model,
                             std::vector<Proposal>& proposals) {
  if (regions.empty()) return;
  scans_.clear();
  for (const Region& region : regions)
    scans_.push_back({{frame, upright_at(region.box), region.grid}});
  engine_.scan(model.cascade, scans_);
  engine_.wait();
  for (std::size_t i = 0; i < regions.size(); ++i) append(scans_[i].found, regions[i], proposals);
}

std::span<const AppearanceDistance> OnlineDetector::compare(int frame, std::span<const Pose> poses,
                                                            const DetectorModel& model) {
  distances_.assign(poses.size(), {});
  if (poses.empty() || !compares_) return distances_;
  places_.clear();
  for (const Pose& pose : poses) places_.push_back(upright_at(pose));
  describe_templates(sampler_.patches(frame, places_, kTemplate), channels_, descriptors_);
  for (const cv::DMatch& match : matcher_.match(descriptors_, model.templates)) {
    distances_[match.queryIdx].target = match.distance * match.distance;
  }
  if (model.distractors.empty()) return distances_;
  for (const cv::DMatch& match : matcher_.match(descriptors_, model.distractors)) {
    distances_[match.queryIdx].distractor = match.distance * match.distance;
  }
  return distances_;
}

}  // namespace kcf
