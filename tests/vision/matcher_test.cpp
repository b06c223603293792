#include "kcf/matcher.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <tuple>

#include "vision/placed.hpp"

namespace kcf::test {
namespace {

/// Distance, image and index, which is also the order of matches.
using Match = std::tuple<float, int, int>;
using Matches = std::vector<std::vector<Match>>;

/// Descriptors of small whole numbers, so that sums are exact and ties are common.
struct Problem {
  Problem(Norm its_norm, int type, int length, int queries, const std::vector<int>& set_sizes)
      : norm(its_norm), query(descriptors(type, length, queries, 1)), masks(set_sizes.size()) {
    for (const int size : set_sizes) sets.push_back(descriptors(type, length, size, size + 2));
  }

  cv::Mat descriptors(int type, int length, int count, int seed) const {
    cv::Mat values;
    if (count == 0) return values;
    noise({length, count}, CV_8UC1, norm == Norm::hamming ? 256 : 5, seed).convertTo(values, type);
    return values;
  }

  void add_mask(int image) {
    masks[image] = noise({sets[image].rows, query.rows}, CV_8UC1, 3, image + 1);
    masks[image].row(1) = 0;
  }

  /// Every pair that may match, nearest first.
  Matches all_pairs() const {
    constexpr std::array kNorms{cv::NORM_L1, cv::NORM_L2, cv::NORM_HAMMING};
    Matches pairs(query.rows);
    for (int q = 0; q < query.rows; ++q) {
      for (int image = 0; image < std::ssize(sets); ++image) {
        for (int t = 0; t < sets[image].rows; ++t) {
          if (!masks[image].empty() && masks[image](q, t) == 0) continue;
          const int type = kNorms[static_cast<int>(norm)];
          pairs[q].emplace_back(cv::norm(query.row(q), sets[image].row(t), type), image, t);
        }
      }
      std::ranges::sort(pairs[q]);
    }
    return pairs;
  }

  Norm norm;
  cv::Mat query;
  std::vector<cv::Mat> sets;
  std::vector<cv::Mat1b> masks;
};

bool is_mutual(const Matches& pairs, int query) {
  const auto [distance, image, index] = pairs[query][0];
  for (int other = 0; other < std::ssize(pairs); ++other) {
    for (const Match& match : pairs[other]) {
      const bool same = std::get<1>(match) == image && std::get<2>(match) == index;
      if (same && std::pair(std::get<0>(match), other) < std::pair(distance, query)) return false;
    }
  }
  return true;
}

Matches plain_matches(const Matches& pairs, int k, const MatchFilter& filter = {}) {
  Matches result(pairs.size());
  for (int q = 0; q < std::ssize(pairs); ++q) {
    const auto distance = [&](int i) { return std::get<0>(pairs[q][i]); };
    const int count = static_cast<int>(pairs[q].size());
    if (filter.ratio < 1 && count > 1 && distance(0) >= filter.ratio * distance(1)) continue;
    if (filter.cross_check && count > 0 && !is_mutual(pairs, q)) continue;
    for (int i = 0; i < std::min(k, count) && distance(i) <= filter.radius; ++i) {
      result[q].push_back(pairs[q][i]);
    }
  }
  return result;
}

Matches as_tuples(const std::vector<std::vector<cv::DMatch>>& lists) {
  Matches result(lists.size());
  for (const auto& list : lists) {
    for (const cv::DMatch& m : list)
      result.at(m.queryIdx).emplace_back(m.distance, m.imgIdx, m.trainIdx);
  }
  return result;
}

class Matching : public RouteTest {
 protected:
  View keep(const cv::Mat& matrix) { return placed_.emplace_back(place(matrix)); }

  TrainingSets train_of(const Problem& problem) {
    TrainingSets train;
    for (std::size_t i = 0; i < problem.sets.size(); ++i) {
      train.sets.push_back({keep(problem.sets[i]), keep(problem.masks[i])});
    }
    return train;
  }

  Matches knn(const Problem& problem, int k, const MatchFilter& filter = {}) {
    Matcher matcher(problem.norm, backend());
    return as_tuples(matcher.knn(keep(problem.query), train_of(problem), k, filter));
  }

 private:
  std::deque<Placed> placed_;
};

TEST_P(Matching, FindsTheNearestByEveryNormAtAnyLength) {
  for (const auto& [norm, type] : {std::pair(Norm::l1, CV_32FC1),
                                   {Norm::l1, CV_8UC1},
                                   {Norm::l2, CV_32FC1},
                                   {Norm::l2, CV_8UC1},
                                   {Norm::hamming, CV_8UC1}}) {
    for (const int length : {1, 32, 61, 141}) {
      for (const int queries : {1, 16, 19}) {  // The CPU packs only more than 16.
        const Problem problem(norm, type, length, queries, {83, 20});
        EXPECT_EQ(knn(problem, 2), plain_matches(problem.all_pairs(), 2)) << length;
      }
    }
  }
}

TEST_P(Matching, TakesAnyKOverCollectionsWithMasks) {
  Problem problem(Norm::l2, CV_32FC1, 9, 131, {270, 0, 1, 16, 135});
  problem.add_mask(0);
  problem.add_mask(4);
  const Matches pairs = problem.all_pairs();
  for (const int k : {1, 3, 5, 40, 1000}) EXPECT_EQ(knn(problem, k), plain_matches(pairs, k)) << k;
}

TEST_P(Matching, AppliesTheRatioTestAndCrossCheck) {
  Problem problem(Norm::l1, CV_32FC1, 7, 261, {33, 50});
  problem.add_mask(1);
  const Matches pairs = problem.all_pairs();
  for (const MatchFilter& filter : {MatchFilter{.ratio = 0.8F},
                                    {.cross_check = true},
                                    {.radius = 3, .ratio = 0.7F},
                                    {4, 0.9F, true}}) {
    const Matches expected = plain_matches(pairs, 1, filter);
    const auto refused = std::ranges::count(expected, std::vector<Match>());
    EXPECT_THAT(refused, testing::AllOf(testing::Gt(10), testing::Lt(251)));
    EXPECT_EQ(knn(problem, 1, filter), expected);
  }
}

TEST_P(Matching, FiltersTheMatchesOfFewQueries) {
  const Problem problem(Norm::l1, CV_32FC1, 7, 11, {33, 50});
  const MatchFilter filter{INFINITY, 0.9F, true};
  EXPECT_EQ(knn(problem, 1, filter), plain_matches(problem.all_pairs(), 1, filter));
}

TEST_P(Matching, FindsAllWithinARadiusItsEdgeIncluded) {
  for (const Norm norm : {Norm::l2, Norm::hamming}) {
    const Problem problem(norm, CV_8UC1, 6, 21, {150, 170});
    const Matches pairs = problem.all_pairs();
    Matcher matcher(norm, backend());
    for (const float radius :
         {0.F, std::get<0>(pairs[0][2]), std::get<0>(pairs[0][60]), INFINITY}) {
      EXPECT_EQ(as_tuples(matcher.radius(keep(problem.query), train_of(problem), radius)),
                plain_matches(pairs, INT_MAX, {.radius = radius}))
          << radius;
    }
  }
}

TEST_P(Matching, FillsATableAndReportsTrueCounts) {
  const Problem problem(Norm::l1, CV_32FC1, 8, 37, {300});
  const MatchFilter filter{.radius = 5};
  const Matches expected = plain_matches(problem.all_pairs(), INT_MAX, filter);
  const Placed indices = blank({2, 37}, CV_32SC1), distances = blank({2, 37}, CV_32FC1);
  const Placed counts = blank({1, 37}, CV_32SC1);
  Matcher(Norm::l1, backend())
      .match_into(keep(problem.query), train_of(problem), {indices, distances, {}, counts}, filter);
  const cv::Mat1i index = indices.read(), count = counts.read();
  const cv::Mat1f distance = distances.read();
  EXPECT_GT(cv::countNonZero(count > 2), 0);
  EXPECT_GT(cv::countNonZero(count < 2), 0);
  for (int q = 0; q < 37; ++q) {
    ASSERT_EQ(count(q), expected[q].size());
    for (int i = 0; i < 2; ++i) {
      EXPECT_EQ(Match(distance(q, i), 0, index(q, i)),
                i < count(q) ? expected[q][i] : Match(INFINITY, 0, -1));
    }
  }
}

TEST_P(Matching, CountsEveryBitAndKeepsPrecisionFarFromZero) {
  const auto distance = [&](Norm norm, const cv::Mat& a, const cv::Mat& b) {
    return Matcher(norm, backend()).match(keep(a), keep(b)).at(0).distance;
  };
  EXPECT_EQ(distance(Norm::hamming, cv::Mat1b(1, 200, uchar{0}), cv::Mat1b(1, 200, 255)), 1600);
  EXPECT_EQ(distance(Norm::l2, cv::Mat1f(1, 16, 4096.F), cv::Mat1f(1, 16, 4096.25F)), 1);
}

TEST_P(Matching, NaNAndEmptySetsMatchNothing) {
  const cv::Mat1f values = (cv::Mat1f(3, 1) << NAN, 1.F, -NAN);
  Matcher matcher(Norm::l2, backend());
  EXPECT_EQ(as_tuples(matcher.knn(keep(values), keep(values), 3)), (Matches{{}, {{0, 0, 1}}, {}}));
  EXPECT_EQ(as_tuples(matcher.knn(keep(values), {}, 2, {5, 0.5F, true})), Matches(3));
  EXPECT_THAT(matcher.match(cv::Mat(), keep(values)), testing::IsEmpty());
  EXPECT_THAT(matcher.radius(cv::Mat(), keep(values), 1), testing::IsEmpty());
}

KCF_TEST_ON(every_route(), Matching);

TEST(MatcherArguments, ErrorsNameTheCause) {
  Matcher matcher;
  const cv::Mat1f a(3, 8, 0.F), b(5, 8, 0.F);
  EXPECT_THAT([&] { Matcher(Norm::hamming).match(a, b); }, throws_naming("Hamming", "CV_8UC1"));
  EXPECT_THAT([&] { matcher.match(a, cv::Mat1b(5, 8)); }, throws_naming("CV_32FC1", "CV_8UC1"));
  EXPECT_THAT([&] { matcher.match(a, cv::Mat1f(5, 9)); }, throws_naming("length 8", "9"));
  EXPECT_THAT([&] { matcher.match(a, {b, cv::Mat1b(5, 3)}); }, throws_naming("mask", "5x3"));
  EXPECT_THAT([&] { matcher.knn(a, b, 0); }, throws_naming("k must"));
  EXPECT_THAT([&] { matcher.radius(a, b, NAN); }, throws_naming("radius"));
  EXPECT_THAT([&] { matcher.match(a, b, {.ratio = 1.5F}); }, throws_naming("ratio", "1.5"));
  EXPECT_THAT(
      [&] {
        matcher.match_into(a, b, {cv::Mat1i(3, 2), cv::Mat1f(3, 1), {}, {}});
      },
      throws_naming("distances", "2x3"));
}

}  // namespace
}  // namespace kcf::test
