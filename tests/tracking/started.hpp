#pragma once

#include "engine/model.hpp"
#include "support/scene.hpp"
#include "track/box.hpp"
#include "track/target.hpp"

namespace kcf::test {

/// An engine with one target, which is started on a scene.
struct Started {
  Started(const Options& options, const Scene& scene) : Started(make_engine(options), scene) {}

  Started(std::unique_ptr<Engine> made, const Scene& scene) : engine(std::move(made)) {
    const Vec2 size = extent_of(scene.background().size());
    engine->reserve(20, 1);
    target.begin(*engine, checked_pose(scene.box(), size), size);
    run(&Engine::start, scene.frame());
  }

  const Job& run(void (Engine::*operation)(JobList), const Frame& frame) {
    const std::array jobs{&target.job};
    engine->use_frames({&frame, 1}, nullptr);
    (*engine.*operation)(jobs);
    engine->wait();
    return target.job;
  }

  std::vector<float> model() const {
    std::vector<float> values(model_floats(engine->recipe()));
    engine->read({{{target.job.model, values.data()}}});
    engine->wait();
    return values;
  }

  std::unique_ptr<Engine> engine;
  Target target;
};

}  // namespace kcf::test
