#include "pipeline/eval/mot_scores.hpp"

#include <cmath>
#include <limits>
#include <unordered_map>

#include "core/overlap.hpp"
#include "track/mot/assignment.hpp"

namespace kcf {
namespace {

using mot::Edge;

constexpr double kSameObject = 0.5;
constexpr double kRounding = std::numeric_limits<double>::epsilon();

/// A label and a box of one frame that overlap, by their places in it.
struct Contact {
  int label;
  int box;
  double overlap;
};

std::vector<Contact> contacts_of(const std::vector<IdBox>& labels,
                                 const std::vector<IdBox>& boxes) {
  std::vector<Contact> contacts;
  for (int i = 0; i < std::ssize(labels); ++i) {
    for (int j = 0; j < std::ssize(boxes); ++j) {
      const double share = overlap(labels[i].box, boxes[j].box);
      if (share > 0) contacts.push_back({i, j, share});
    }
  }
  return contacts;
}

/// The one-to-one choice of contacts that is worth most.
template <typename Worth>
std::vector<Contact> best_of(const std::vector<Contact>& contacts, std::size_t boxes,
                             const Worth& worth) {
  std::vector<Edge> edges;
  for (const Contact& one : contacts) {
    if (const auto value = static_cast<float>(worth(one)); value > 0)
      edges.push_back({one.label, one.box, value});
  }
  std::vector<int> label_of(boxes, -1);
  for (const Edge& edge : mot::assign(edges, static_cast<int>(boxes)))
    label_of[edge.column] = edge.row;
  std::vector<Contact> chosen = contacts;
  std::erase_if(chosen, [&](const Contact& one) { return label_of[one.box] != one.label; });
  return chosen;
}

double if_same_object(const Contact& one) {
  return one.overlap >= kSameObject - kRounding ? one.overlap : 0;
}

/// Numbers ids from 0, and counts their frames.
struct Identities {
  int see(std::int64_t id) {
    const int number = numbers.try_emplace(id, frames.size()).first->second;
    if (number == std::ssize(frames)) frames.push_back(0);
    ++frames[number];
    return number;
  }

  std::unordered_map<std::int64_t, int> numbers;
  std::vector<double> frames;
};

class Scorer {
 public:
  void add_frame(std::vector<IdBox> labels, std::vector<IdBox> boxes) {
    for (const Contact& one : best_of(contacts_of(labels, boxes), boxes.size(), if_same_object)) {
      if (labels[one.label].role == IdBox::Role::distractor)
        boxes[one.box].role = IdBox::Role::ignored;
    }
    for (std::vector<IdBox>* list : {&labels, &boxes})
      std::erase_if(*list, [](const IdBox& one) { return one.role != IdBox::Role::counts; });
    Scene scene{.contacts = contacts_of(labels, boxes)};
    for (const IdBox& label : labels) scene.objects.push_back(objects_.see(label.id));
    for (const IdBox& box : boxes) scene.tracks.push_back(tracks_.see(box.id));
    tally_.labels += static_cast<double>(labels.size());
    tally_.boxes += static_cast<double>(boxes.size());
    if (!labels.empty() && !boxes.empty()) scenes_.push_back(std::move(scene));
  }

  MotTally finish() {
    for (const Scene& scene : scenes_) relate(scene);
    count_hota();
    count_clear();
    count_identities();
    return tally_;
  }

 private:
  struct Scene {
    std::vector<int> objects{};
    std::vector<int> tracks{};
    std::vector<Contact> contacts;

    std::pair<int, int> pair(const Contact& one) const {
      return {objects[one.label], tracks[one.box]};
    }
  };

  /// What an object and a track have in common.
  struct Relation {
    double nearness = 0;
    double frames_together = 0;
    std::array<double, MotTally::kLevels> matches{};
  };

  void relate(const Scene& scene) {
    std::vector<double> of_label(scene.objects.size());
    std::vector<double> of_box(scene.tracks.size());
    for (const auto& [label, box, share] : scene.contacts) {
      of_label[label] += share;
      of_box[box] += share;
    }
    for (const Contact& one : scene.contacts) {
      Relation& relation = relations_[scene.pair(one)];
      relation.nearness += one.overlap / (of_label[one.label] + of_box[one.box] - one.overlap);
      relation.frames_together += one.overlap >= kSameObject ? 1 : 0;
    }
  }

  /// What a pair has in `common`, over all that either has.
  double jaccard(std::pair<int, int> pair, double common) const {
    return common / (objects_.frames[pair.first] + tracks_.frames[pair.second] - common);
  }

  void count_hota() {
    for (const Scene& scene : scenes_) {
      const auto worth = [&](const Contact& one) {
        return one.overlap * jaccard(scene.pair(one), relations_[scene.pair(one)].nearness);
      };
      for (const Contact& one : best_of(scene.contacts, scene.tracks.size(), worth)) {
        auto& matches = relations_[scene.pair(one)].matches;
        for (int level = 0; level < MotTally::kLevels; ++level)
          matches[level] += one.overlap >= 0.05 * (level + 1) - kRounding ? 1 : 0;
      }
    }
    for (const auto& [pair, relation] : relations_) {
      for (int level = 0; level < MotTally::kLevels; ++level) {
        tally_.matches[level] += relation.matches[level];
        tally_.alignment[level] += relation.matches[level] * jaccard(pair, relation.matches[level]);
      }
    }
  }

  void count_clear() {
    constexpr double kWorthOfGoingOn = 1000;
    struct Last {
      int track = -1;
      const Scene* scene = nullptr;
    };
    std::vector<Last> last(objects_.frames.size());
    for (const Scene& scene : scenes_) {
      const auto worth = [&](const Contact& one) {
        const auto [object, track] = scene.pair(one);
        const bool goes_on = last[object].track == track && last[object].scene + 1 == &scene;
        return if_same_object(one) > 0 ? one.overlap + (goes_on ? kWorthOfGoingOn : 0) : 0;
      };
      for (const Contact& one : best_of(scene.contacts, scene.tracks.size(), worth)) {
        const auto [object, track] = scene.pair(one);
        ++tally_.clear_matches;
        if (last[object].scene != nullptr && last[object].track != track) ++tally_.switches;
        last[object] = {track, &scene};
      }
    }
  }

  void count_identities() {
    std::vector<Edge> edges;
    for (const auto& [pair, relation] : relations_) {
      if (relation.frames_together > 0)
        edges.push_back({pair.first, pair.second, static_cast<float>(relation.frames_together)});
    }
    for (const Edge& edge : mot::assign(edges, static_cast<int>(tracks_.frames.size())))
      tally_.id_matches += edge.affinity;
  }

  Identities objects_;
  Identities tracks_;
  std::vector<Scene> scenes_;
  std::map<std::pair<int, int>, Relation> relations_;
  MotTally tally_;
};

}  // namespace

double MotTally::detection(int level) const {
  return matches[level] / std::max(labels + boxes - matches[level], 1.0);
}

double MotTally::association(int level) const {
  return alignment[level] / std::max(matches[level], 1.0);
}

double MotTally::hota(int level) const { return std::sqrt(detection(level) * association(level)); }

double MotTally::mean(double (MotTally::*score)(int) const) const {
  double sum = 0;
  for (int level = 0; level < kLevels; ++level) sum += (this->*score)(level);
  return sum / kLevels;
}

double MotTally::mota() const {
  return labels > 0 ? (2 * clear_matches - boxes - switches) / labels : 0;
}

double MotTally::idf1() const { return 2 * id_matches / std::max(labels + boxes, 1.0); }

MotTally& MotTally::operator+=(const MotTally& other) {
  for (const auto count : {&MotTally::labels, &MotTally::boxes, &MotTally::clear_matches,
                           &MotTally::switches, &MotTally::id_matches}) {
    this->*count += other.*count;
  }
  for (int level = 0; level < kLevels; ++level) {
    matches[level] += other.matches[level];
    alignment[level] += other.alignment[level];
  }
  return *this;
}

MotTally tally_tracks(const BoxesByFrame& labels, const BoxesByFrame& tracks) {
  BoxesByFrame all = labels;
  for (const auto& [frame, boxes] : tracks) all[frame];
  Scorer scorer;
  for (auto& [frame, own] : all) {
    const auto boxes = tracks.find(frame);
    scorer.add_frame(std::move(own), boxes == tracks.end() ? std::vector<IdBox>() : boxes->second);
  }
  return scorer.finish();
}

}  // namespace kcf
