#include "core/clock.hpp"

#include <gmock/gmock.h>

namespace kcf {
namespace {

TEST(Clock, StartsAtZeroAndAlwaysRises) {
  Clock clock(0.5);
  EXPECT_EQ(clock.advance(100).time, 0);
  EXPECT_EQ(clock.advance(100.5).time, 0.5);
  EXPECT_EQ(clock.advance(102).time, 2);
  EXPECT_EQ(clock.advance(std::nullopt).time, 2.5);
  EXPECT_THAT(clock.advance(102.5).time, testing::AllOf(testing::Gt(2.5), testing::Lt(2.51)));
  EXPECT_EQ(clock.advance(103).time, 3);
  EXPECT_EQ(clock.advance(7).time, 3.5);
  EXPECT_EQ(clock.advance(8).time, 4.5);
  clock.restart(10);
  EXPECT_EQ(clock.advance(5000).time, 14.5);
}

TEST(Clock, CountsDroppedFramesButNotAPause) {
  Clock clock;
  for (int i = 0; i <= 10; ++i) EXPECT_FLOAT_EQ(clock.advance(i / 25.0).frames, 1);
  EXPECT_FLOAT_EQ(clock.advance(14 / 25.0).frames, 4);
  EXPECT_FLOAT_EQ(clock.advance(60).frames, 1);
  EXPECT_NEAR(clock.interval(), 1 / 25.0, 1e-9);
}

TEST(Clock, SpreadsFramesThatArriveInBursts) {
  for (const int burst : {2, 4, 12}) {
    Clock clock;
    for (int i = 0; i < 10 * burst; ++i) {
      const int taken = i - i % burst;
      EXPECT_NEAR(clock.advance(1.8e9 + taken / 30.0 + i % burst / 1000.0).frames, 1, 0.01) << i;
    }
    EXPECT_NEAR(clock.interval(), 1 / 30.0, 1e-4);
  }
}

TEST(Clock, TakesALongRunOfShortGapsForAFastCamera) {
  Clock clock;
  for (int i = 0; i < 100; ++i) clock.advance(i / 500.0);
  EXPECT_NEAR(clock.interval(), 1 / 500.0, 1e-9);
  EXPECT_NEAR(clock.advance(102 / 500.0).frames, 3, 0.01);
}

}  // namespace
}  // namespace kcf
