#pragma once

#include <nanobind/nanobind.h>

#include <string>
#include <string_view>

#include "kcf/mot.hpp"

// The table of options as keywords. `of_tracks` adds those that only `mot.Tracker` has.

namespace kcf::python {

/// A keyword that is None keeps the preset's value. A wrong name or type raises `TypeError`.
mot::Options options_from(std::string_view preset, const nanobind::dict& keywords, bool of_tracks);

/// A constructor's signature, and its docstring.
std::string constructor_signature(bool of_tracks);
std::string constructor_doc(bool of_tracks);

}  // namespace kcf::python
