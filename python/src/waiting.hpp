#pragma once

#include <nanobind/nanobind.h>

#include <chrono>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "gil.hpp"

// Waiting for the library's threads, with Ctrl-C and warnings as Python has them.

namespace kcf::python {

/// Lines from any thread, which become warnings on one that has the GIL.
class Notices {
 public:
  auto listener() const {
    return [shared = shared_](std::string_view line) {
      const std::scoped_lock lock(shared->mutex);
      shared->lines.emplace_back(line);
    };
  }

  /// Also raises `KeyboardInterrupt` after Ctrl-C.
  void deliver() const {
    std::vector<std::string> lines;
    if (const std::scoped_lock lock(shared_->mutex); true) lines.swap(shared_->lines);
    for (const std::string& line : lines) {
      if (PyErr_WarnFormat(PyExc_RuntimeWarning, 1, "%s", line.c_str()) < 0)
        throw nanobind::python_error();
    }
    if (PyErr_CheckSignals() < 0) throw nanobind::python_error();
  }

 private:
  struct Shared {
    std::mutex mutex;
    std::vector<std::string> lines;
  };

  std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
};

/// How long a wait goes without looking for Ctrl-C.
constexpr std::chrono::milliseconds kPatience(50);

}  // namespace kcf::python
