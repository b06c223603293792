#include "track/inspection.hpp"

#include <opencv2/imgproc.hpp>

namespace kcf {

Inspection inspect_search(Engine& engine, Job job) {
  const Recipe& recipe = engine.recipe();
  const Grid grid = recipe.grid;
  cv::Mat1f responses(recipe.hypotheses() * grid.height, grid.width);
  job.response_map = responses[0];
  Inspection seen;
  std::vector<SampleJob> samples;
  for (int i = 0; i < recipe.hypotheses(); ++i) {
    const Placement window = placement_of(recipe, job.state, hypothesis_pose(recipe, job.state, i));
    samples.push_back({{job.frame, window, grid},
                       seen.patches.emplace_back(size_of(grid), CV_8UC4).ptr<Pixel>()});
    seen.responses.push_back(responses.rowRange(i * grid.height, (i + 1) * grid.height));
  }
  const std::array list{&job};
  engine.probe(list);
  engine.sample(samples);
  engine.wait();
  for (cv::Mat& patch : seen.patches) cv::cvtColor(patch, patch, cv::COLOR_BGRA2BGR);
  return seen;
}

}  // namespace kcf
