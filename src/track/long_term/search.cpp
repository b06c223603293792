#include "track/long_term/search.hpp"

#include <algorithm>

#include "track/long_term/match.hpp"

namespace kcf {
namespace {

/// The probes of one search. Those around the place where the target was last trusted get fewer
/// with each search, and the others go anywhere in the frame.
constexpr int kProbes = 18;
constexpr int kFirstNearProbes = 14;
constexpr int kLeastNearProbes = 5;

/// How far the near ones go at first, and at most, in search windows.
constexpr float kFirstReach = 0.6F;
constexpr float kMostReach = 1.2F;

/// The sizes that successive searches try, against the trusted one.
constexpr std::array kSizes{1.0F, 1.0F, 1.35F, 1.0F, 1 / 1.35F};

/// The lead is probed in these sizes, against its own, up to a factor from the trusted one.
constexpr std::array kLeadSizes{1.0F, 1.15F, 1 / 1.15F};
constexpr float kMostResize = 2;

/// The probes whose finds get a close look.
constexpr int kCloseLooks = 2;

/// Number `index` of a series of points in -1..1 of which any run is spread evenly (Roberts 2018).
Vec2 spread_point(std::int64_t index) {
  const auto along = [&](double step) {
    return static_cast<float>(2 * std::fmod(0.5 + step * static_cast<double>(index), 1) - 1);
  };
  return {along(0.7548776662466927), along(0.5698402909980532)};
}

}  // namespace

Job trusted_job(const Target& target, const Pose& pose) {
  const LongTermState& memory = *target.long_term;
  return {.state = placed(memory.trusted, pose),
          .model = memory.model.get(),
          .frame = target.job.frame,
          .rate = 0,
          .doubted = true};
}

Search::Search(Engine& engine) : engine_(engine) {
  probes_.reserve(kMostJobs);
  looks_.reserve(kMostJobs);
}

std::span<const Job> Search::run(const Target& target) {
  const LongTermState& memory = *target.long_term;
  plan_probes(target);
  run_jobs(&Engine::probe, probes_);

  looks_.assign({trusted_job(target, target.job.state.pose)});
  if (memory.lead) {
    const auto best =
        std::ranges::max_element(std::span(probes_).last(kLeadSizes.size()), {}, merit_of);
    looks_.push_back(trusted_job(
        target, {memory.lead->pose.centre, best->state.pose.size, memory.lead->pose.angle}));
  }
  const std::size_t most = looks_.size() + kCloseLooks;
  while (looks_.size() < most && !probes_.empty()) {
    const auto best = std::ranges::max_element(probes_, {}, merit_of);
    const Pose pose = best->seen.pose;
    probes_.erase(best);
    const auto has_it = [&](const Job& look) { return overlap_of(look.state.pose, pose) > 0.5F; };
    if (std::ranges::none_of(looks_, has_it)) looks_.push_back(trusted_job(target, pose));
  }
  run_jobs(&Engine::track, looks_);
  return looks_;
}

void Search::plan_probes(const Target& target) {
  const LongTermState& memory = *target.long_term;
  const Frames turn = memory.searches;
  Pose pose = memory.trusted.pose;
  pose.size = pose.size * kSizes[turn % kSizes.size()];
  const Vec2 home = pose.centre;
  const Vec2 frame = memory.trusted.frame_size;
  probes_.clear();
  const auto probe_at = [&](Vec2 centre) {
    pose.centre = {clamped(centre.x, 0, frame.x), clamped(centre.y, 0, frame.y)};
    probes_.push_back(trusted_job(target, pose));
  };

  const float windows =
      std::min(kFirstReach * std::pow(static_cast<float>(memory.missing), 0.25F), kMostReach);
  const Vec2 reach = pose.size * memory.trusted.context * windows;
  const Frames near = std::max<Frames>(kFirstNearProbes - turn, kLeastNearProbes);
  for (int i = 0; i < near; ++i) probe_at(home + spread_point(turn * near + i) * reach);
  const Frames far = kProbes - near;
  for (int i = 0; i < far; ++i)
    probe_at((spread_point(turn * far + i) + Vec2{1, 1}) * frame * 0.5F);
  if (!memory.lead) return;
  for (const float size : kLeadSizes) {
    const Pose& lead = memory.lead->pose;
    const float change = std::sqrt(lead.size.x * lead.size.y /
                                   (memory.trusted.pose.size.x * memory.trusted.pose.size.y));
    probes_.push_back(trusted_job(
        target,
        {lead.centre, lead.size * (clamped(size * change, 1 / kMostResize, kMostResize) / change),
         lead.angle}));
  }
}

void Search::run_jobs(void (Engine::*operation)(JobList), std::span<Job> jobs) {
  std::array<Job*, kMostJobs> list{};
  std::ranges::transform(jobs, list.begin(), [](Job& job) { return &job; });
  (engine_.*operation)(std::span(list).first(jobs.size()));
  engine_.wait();
}

}  // namespace kcf
