#include "kcf/matcher.hpp"

#include <algorithm>
#include <opencv2/core.hpp>

#include "core/cuda_module.hpp"
#include "core/text.hpp"
#include "vision/checks.hpp"
#include "vision/engines.hpp"
#include "vision/matcher/packed.hpp"

namespace kcf {
namespace {

using MatchLists = std::vector<std::vector<cv::DMatch>>;

constexpr std::int64_t kMaxSlots = 1 << 30;

// What a radius search makes room for before it knows the counts.
constexpr int kFirstCapacity = 16;

void require_descriptors(const View& query, const TrainingSets& train, Norm norm, bool on_gpu) {
  if (norm == Norm::hamming) {
    require_view(query, "queries for the Hamming distance", {CV_8UC1}, on_gpu);
  } else {
    require_view(query, "queries", {CV_32FC1, CV_8UC1}, on_gpu);
  }
  std::int64_t slots = 0;
  for (const auto& [descriptors, mask] : train.sets) {
    if (descriptors.empty()) continue;
    const cv::Size size = descriptors.size();
    require_view(descriptors, "training descriptors, like the queries,", {query.type()}, on_gpu);
    require(size.width == query.size().width, "training descriptors must have the queries' length ",
            query.size().width, ", got ", size.width);
    slots += matching::panels_for(descriptors) * matching::kPanel;
    if (mask.empty()) continue;
    require_view(mask, "a mask", {CV_8UC1}, on_gpu);
    require_size(mask, "a mask", {size.height, query.size().height});
  }
  require(slots <= kMaxSlots, "there are more than ", kMaxSlots, " training descriptors");
}

void require_table(const MatchTable& table, int queries, bool on_gpu) {
  const auto require_part = [&](const View& part, const char* name, int type, int width) {
    require_size(part, name, {width, queries});
    require_view(part, name, {type}, on_gpu);
  };
  const int k = std::max(table.indices.size().width, 1);
  require_part(table.indices, "indices", CV_32SC1, k);
  require_part(table.distances, "distances", CV_32FC1, k);
  if (!table.images.empty()) require_part(table.images, "images", CV_32SC1, k);
  if (!table.counts.empty()) require_part(table.counts, "counts", CV_32SC1, 1);
}

// No more room than there are descriptors, but at least 1.
int useful_width(int k, const TrainingSets& train) {
  std::int64_t total = 0;
  for (const auto& set : train.sets) total += set.descriptors.size().height;
  return static_cast<int>(std::clamp<std::int64_t>(total, 1, k));
}

struct HostTable {
  HostTable(const View& query, int k)
      : indices(query.empty() ? 0 : query.size().height, k),
        distances(indices.size()),
        images(indices.size()),
        counts(indices.rows, 1) {}

  MatchTable views() const { return {indices, distances, images, counts}; }

  MatchLists to_lists() const {
    MatchLists lists(indices.rows);
    for (int query = 0; query < indices.rows; ++query) {
      for (int i = 0; i < std::min(counts(query, 0), indices.cols); ++i) {
        lists[query].emplace_back(query, indices(query, i), images(query, i), distances(query, i));
      }
    }
    return lists;
  }

  cv::Mat1i indices;
  cv::Mat1f distances;
  cv::Mat1i images;
  cv::Mat1i counts;
};

}  // namespace

Matcher::Matcher(Norm norm, Backend backend, int threads)
    : norm_(norm), on_gpu_(runs_on_gpu(backend)) {
  require(norm == Norm::l1 || norm == Norm::l2 || norm == Norm::hamming,
          "norm must be l1, l2 or hamming");
  require(threads >= 0, "threads must not be negative, got ", threads);
  if (on_gpu_) {
    engine_.reset(KCF_CUDA(kcf_cuda_make_matcher)(norm));
  } else {
    engine_ = make_cpu_matcher(norm, threads);
  }
}

Matcher::Matcher(Matcher&&) noexcept = default;
Matcher& Matcher::operator=(Matcher&&) noexcept = default;
Matcher::~Matcher() = default;

std::vector<cv::DMatch> Matcher::match(const View& query, const TrainingSets& train,
                                       const MatchFilter& filter) {
  std::vector<cv::DMatch> matches;
  for (const auto& nearest : knn(query, train, 1, filter)) {
    if (!nearest.empty()) matches.push_back(nearest.front());
  }
  return matches;
}

MatchLists Matcher::knn(const View& query, const TrainingSets& train, int k,
                        const MatchFilter& filter) {
  require(k >= 1, "k must be at least 1, got ", k);
  const HostTable table(query, useful_width(k, train));
  match_into(query, train, table.views(), filter);
  return table.to_lists();
}

MatchLists Matcher::radius(const View& query, const TrainingSets& train, float max_distance) {
  // Only a finite radius gives true counts.
  const MatchFilter filter{.radius = std::min(max_distance, std::numeric_limits<float>::max())};
  const HostTable table(query, kFirstCapacity);
  match_into(query, train, table.views(), filter);
  if (query.empty()) return {};
  const int most = *std::max_element(table.counts.begin(), table.counts.end());
  return most <= kFirstCapacity ? table.to_lists() : knn(query, train, most, filter);
}

void Matcher::match_into(const View& query, const TrainingSets& train, const MatchTable& table,
                         const MatchFilter& filter, Stream stream) {
  require(filter.radius >= 0, "radius must be at least 0, got ", filter.radius);
  require(filter.ratio > 0 && filter.ratio <= 1, "ratio must be in (0, 1], got ", filter.ratio);
  if (query.empty()) return;
  require_descriptors(query, train, norm_, on_gpu_);
  require_table(table, query.size().height, on_gpu_);
  engine_->match(query, train, table, filter, stream);
}

}  // namespace kcf
