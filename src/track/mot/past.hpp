#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "track/mot/appearance.hpp"
#include "track/shell.hpp"

namespace kcf::mot {

/// The last frames of one source, reduced, for detections that come late.
class Past {
 public:
  struct Moment {
    cv::Size size;              ///< Of the frame; empty if it had no pixels.
    std::vector<Pixel> pixels;  ///< On the grid that goes with that size.
    float frames = 1;           ///< Since the moment before,
    Similarity camera;          ///< and so are
    bool cut = false;           ///< these.

    Frame frame() const;

    /// The reduced frame's pixels over those of a frame of size `whole`.
    Vec2 scale(Vec2 whole) const;
  };

  /// Begins a moment, and keeps `most_delay` before it.
  void advance(const Source& source, int most_delay);

  /// The job that fills that moment with the source's frame.
  SampleJob reduction(const Source& source);

  /// The largest delay that the next frame's detections may have.
  int size() const { return static_cast<int>(moments_.size()); }

  const Moment& ago(int delay) const { return moments_[moments_.size() - 1 - delay]; }
  Moment& now() { return moments_.back(); }

  /// Of a box in a frame of size `whole`, at a moment that had pixels.
  Look look_at(const Pose& box, Vec2 whole, int delay) const;

  void transfer(const Archive& archive, int most_delay);

 private:
  static Grid grid_for(cv::Size size);

  std::deque<Moment> moments_;
};

/// Brings boxes from a past frame to the present, each with a filter of its own. The reduced frames
/// are on the host, so these filters run on the CPU whatever the tracker's back end.
class Scouts {
 public:
  explicit Scouts(int threads) : threads_(threads) {}

  /// Takes `boxes`, in a frame of size `whole`, through `hops` of the `delay` frames since theirs.
  /// One that its filter loses becomes empty.
  void catch_up(const Past& past, Vec2 whole, int delay, int hops,
                std::span<std::optional<Pose>> boxes);

 private:
  int threads_;
  std::mutex busy_;  ///< Sources take turns.
  std::unique_ptr<Engine> engine_;
};

}  // namespace kcf::mot
