#pragma once

#include <limits>
#include <memory>
#include <opencv2/core/types.hpp>
#include <vector>

#include "kcf/backend.hpp"
#include "kcf/export.hpp"
#include "kcf/stream.hpp"
#include "kcf/view.hpp"

namespace kcf {

/// The distance between two descriptors.
enum class Norm {
  l1,      ///< The sum of absolute differences, of CV_32FC1 or CV_8UC1.
  l2,      ///< The Euclidean distance, of CV_32FC1 or CV_8UC1.
  hamming  ///< The number of bits that differ, of CV_8UC1.
};

/// The descriptors to search among, one to a row, in one set for each image. A single matrix or
/// view converts to it. It holds views, and copies nothing.
struct TrainingSets {
  struct Set {
    View descriptors;

    /// Optional. CV_8UC1, with a row for each query and a column for each descriptor. Where it is
    /// zero, the two cannot match.
    View mask;
  };

  TrainingSets() = default;
  TrainingSets(const View& descriptors, const View& mask = {}) : sets{{descriptors, mask}} {}
  TrainingSets(const cv::Mat& descriptors, const View& mask = {}) : sets{{descriptors, mask}} {}

  std::vector<Set> sets;
};

/// Which matches count. The defaults let all through.
struct MatchFilter {
  /// No match lies further away than this.
  float radius = std::numeric_limits<float>::infinity();

  /// In (0, 1]. Below 1, a query has no matches unless its nearest distance is less than `ratio`
  /// times its second nearest (Lowe 2004), or there is no second.
  float ratio = 1;

  /// Whether a query has no matches unless it is in turn the nearest query to its nearest match.
  bool cross_check = false;
};

/// Matches in the caller's memory: a row for each query, nearest first. The width is k, the most
/// that a query gets. Places left over hold the index -1 at an infinite distance.
struct MatchTable {
  View indices;    ///< CV_32SC1: the row within its training set.
  View distances;  ///< CV_32FC1.
  View images;     ///< Optional. CV_32SC1: which training set.

  /// Optional. One CV_32SC1 column: each query's matches. With a finite radius this is the true
  /// count, and may exceed k.
  View counts;
};

class MatcherEngine;

/// Compares every query with every training descriptor, and keeps only the nearest. Descriptors
/// have any one length. Ties go to the lowest image and then the lowest index, and a distance that
/// is NaN is no match. See `View` for when calls wait.
///
/// Every call throws `InvalidArgument` for types, sizes or values other than those stated here.
class KCF_API Matcher {
 public:
  /// `threads` CPU threads share the queries; 0 means all cores. Results do not depend on it.
  /// @throws Unavailable if `backend` cannot run here.
  explicit Matcher(Norm norm = Norm::l2, Backend backend = Backend::cpu, int threads = 0);
  Matcher(Matcher&&) noexcept;
  Matcher& operator=(Matcher&&) noexcept;
  ~Matcher();

  /// The nearest match of each query that has one.
  std::vector<cv::DMatch> match(const View& query, const TrainingSets& train,
                                const MatchFilter& filter = {});

  /// For each query, up to `k` matches, nearest first.
  std::vector<std::vector<cv::DMatch>> knn(const View& query, const TrainingSets& train, int k,
                                           const MatchFilter& filter = {});

  /// For each query, all matches within `max_distance`, nearest first.
  std::vector<std::vector<cv::DMatch>> radius(const View& query, const TrainingSets& train,
                                              float max_distance);

  /// Any of those searches into a table.
  void match_into(const View& query, const TrainingSets& train, const MatchTable& table,
                  const MatchFilter& filter = {}, Stream stream = nullptr);

 private:
  std::unique_ptr<MatcherEngine> engine_;
  Norm norm_;
  bool on_gpu_;
};

}  // namespace kcf
