#pragma once

// The whole library. The adapters for other interfaces are separate headers.

#include <opencv2/core.hpp>  // which prints boxes and points

#include "kcf/backend.hpp"
#include "kcf/brox_flow.hpp"
#include "kcf/detector.hpp"
#include "kcf/error.hpp"
#include "kcf/fft.hpp"
#include "kcf/fill.hpp"
#include "kcf/frame.hpp"
#include "kcf/integral.hpp"
#include "kcf/load_options.hpp"
#include "kcf/matcher.hpp"
#include "kcf/matrix.hpp"
#include "kcf/mot.hpp"
#include "kcf/options.hpp"
#include "kcf/pipeline.hpp"
#include "kcf/result.hpp"
#include "kcf/scores.hpp"
#include "kcf/soft_cascade.hpp"
#include "kcf/stream.hpp"
#include "kcf/suppression.hpp"
#include "kcf/tracker.hpp"
#include "kcf/video.hpp"
#include "kcf/view.hpp"
