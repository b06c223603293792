#pragma once

// The constants that several rules of detect-and-track share.

namespace kcf::mot {

/// Two boxes that overlap by this may be of one object, and by the second they are in one place.
constexpr float kSameObject = 0.4F;
constexpr float kSamePlace = 0.65F;

/// A box with more than this share under another is behind that object, or merged with it.
constexpr float kCovered = 0.4F;

/// A detection of a lower probability is often of a part of an object, or of nothing.
constexpr float kFaint = 0.6F;

/// A filter is sure from this peak on.
constexpr float kLeastPeak = 0.25F;

/// The weight of the newest detection in what a track remembers of its last few.
constexpr float kMemoryRate = 0.25F;

/// In what a source learns, the first guess counts as so many values, and the past as the second
/// at most.
constexpr float kPriorCount = 10;
constexpr float kMostCount = 500;

/// The seconds between the frames of a source without times.
constexpr double kUsualInterval = 0.04;

}  // namespace kcf::mot
