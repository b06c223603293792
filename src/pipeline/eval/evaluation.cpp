#include "pipeline/eval/evaluation.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "files/data_error.hpp"

namespace kcf {
namespace {

// Scoring results needs no images. They serve only for thumbnails, if they fit the labels.
io::Sequence read_for_scoring(const io::SequenceFiles& files) {
  try {
    return io::read_sequence(files);
  } catch (const DataError&) {
    return {files.name, {}, io::read_targets(files), true};
  }
}

// A results file starts at the sequence's first frame, or at the clip's.
void score_results(const std::filesystem::path& file, std::size_t contender, Clip& clip) {
  std::vector<Label> boxes = io::read_labels(file, [&](std::size_t count) {
    return count == clip.labels.size() || count == clip.first + clip.labels.size();
  });
  if (boxes.size() == clip.first + clip.labels.size()) {
    boxes.erase(boxes.begin(), boxes.begin() + clip.first);
  }
  if (boxes.size() != clip.labels.size()) {
    io::fail(file.string(), " has ", boxes.size(), " results for ", clip.first + clip.labels.size(),
             " labelled frames");
  }
  boxes[0] = clip.labels[0];
  clip.tallies[contender].scores = {kcf::score(clip.labels, boxes)};
  clip.boxes[contender] = std::move(boxes);
}

Clip make_clip(const io::Sequence& sequence, const io::Target& target,
               const std::vector<Contender>& contenders) {
  Clip clip;
  clip.name = sequence.targets.size() > 1 ? sequence.name + "-" + target.name : sequence.name;
  clip.sequence = sequence.name;
  clip.first = target.first;
  clip.labels = target.labels;
  if (sequence.frames.size() > 0)
    clip.frames = sequence.frames.slice(target.first, target.labels.size());
  clip.tallies.resize(contenders.size());
  clip.boxes.resize(contenders.size());
  clip.results.resize(contenders.size());
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    if (!contenders[i].options) score_results(clip.file_in(contenders[i].results), i, clip);
  }
  return clip;
}

}  // namespace

bool Evaluation::runs_a_tracker() const {
  return std::any_of(contenders.begin(), contenders.end(),
                     [](const Contender& one) { return one.options.has_value(); });
}

Tally Evaluation::total(std::size_t contender) const {
  Tally sum;
  for (const Clip& clip : clips) {
    const Tally& tally = clip.tallies[contender];
    sum.scores.push_back(tally.score());
    sum.confidence.add(tally.confidence);
    sum.timing.add(tally.timing);
  }
  return sum;
}

void load_clips(const std::vector<io::SequenceFiles>& sequences, Evaluation& evaluation) {
  const std::vector<Contender>& contenders = evaluation.contenders;
  const bool tracks = evaluation.runs_a_tracker();
  std::set<std::string> names;
  for (const io::SequenceFiles& files : sequences) {
    try {
      if (!names.insert(files.name).second) io::fail("another sequence has this name");
      const io::Sequence sequence =
          tracks ? io::read_sequence(files, evaluation.reading.notify) : read_for_scoring(files);
      if (!sequence.labelled) io::fail("it has only a start box, so nothing to score against");
      const std::size_t first_image = tracks ? io::first_image(files, sequence.frames) : 0;
      for (const io::Target& target : sequence.targets) {
        Clip& clip = evaluation.clips.emplace_back(make_clip(sequence, target, contenders));
        clip.first_image = first_image + clip.first;
        clip.fps = files.fps;
      }
    } catch (const DataError& error) {
      evaluation.problems.push_back(text(files.name, ": ", error.what()));
    }
  }
}

}  // namespace kcf
