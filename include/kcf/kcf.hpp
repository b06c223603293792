#pragma once

// The whole library. The adapters for other interfaces are separate headers.

#include "kcf/backend.hpp"
#include "kcf/error.hpp"
#include "kcf/fft.hpp"
#include "kcf/frame.hpp"
#include "kcf/matrix.hpp"
#include "kcf/options.hpp"
#include "kcf/result.hpp"
#include "kcf/stream.hpp"
#include "kcf/tracker.hpp"
