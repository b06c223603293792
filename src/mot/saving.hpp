#pragma once

#include "core/archive.hpp"
#include "kcf/mot.hpp"

namespace kcf::mot {

void transfer(const Archive& archive, Options& options);

}  // namespace kcf::mot
