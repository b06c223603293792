#pragma once

#include <cxxabi.h>
#include <nanobind/nanobind.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <optional>
#include <thread>
#include <utility>

// Giving up the GIL and taking it back, in a way that lets Python exit while a daemon thread is
// inside a call.

namespace kcf::python {

/// Returns `call()`, which may wait for the GIL. Before 3.14, an exiting Python ends a thread that
/// does so by unwinding it, which C++ frames turn into an abort. Here the thread sleeps until the
/// process ends, as it does in later releases.
template <typename Call>
auto sleeping_on_exit(const Call& call) {
  try {
    return call();
  } catch (const abi::__forced_unwind&) {
    while (true) ::pause();
  }
}

/// A function written in Python, during which the GIL may change hands.
struct PythonFunction {
  template <typename... Arguments>
  nanobind::object operator()(Arguments&&... arguments) const {
    return sleeping_on_exit([&] { return function(std::forward<Arguments>(arguments)...); });
  }

  nanobind::object function;
};

/// Has the GIL for its lifetime, on any thread.
class WithGil {
 public:
  WithGil() : state_(sleeping_on_exit(PyGILState_Ensure)) {}
  WithGil(const WithGil&) = delete;
  WithGil& operator=(const WithGil&) = delete;
  ~WithGil() { PyGILState_Release(state_); }

 private:
  PyGILState_STATE state_;
};

/// Releases the GIL for its lifetime.
class WithoutGil {
 public:
  WithoutGil() {
    ++working_;
    state_ = PyEval_SaveThread();
  }
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() {
    --working_;
    sleeping_on_exit([this] { PyEval_RestoreThread(state_); });
  }

  /// Takes the GIL back for its lifetime, within that of a `WithoutGil`.
  class Interlude {
   public:
    Interlude() {
      --working_;
      gil_.emplace();
    }
    Interlude(const Interlude&) = delete;
    Interlude& operator=(const Interlude&) = delete;
    ~Interlude() { ++working_; }

   private:
    std::optional<WithGil> gil_;
  };

  /// Makes Python's exit wait for work in progress, which the libraries' static destructors would
  /// pull the ground from under. A child of fork has none of that work.
  static void finish_before_exit() {
    pthread_atfork(nullptr, nullptr, [] { working_ = 0; });
    Py_AtExit([] {
      while (working_ > 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    });
  }

 private:
  static inline std::atomic<int> working_ = 0;
  PyThreadState* state_;
};

}  // namespace kcf::python
