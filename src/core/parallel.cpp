// The library's helper threads. OpenMP's would spin for milliseconds after each loop, unless an
// environment variable forbids it, and its loops wait for every thread of the team to be scheduled.
// Here the caller starts at once, and waits only for the tasks that a helper has begun.

#include "core/parallel.hpp"

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <exception>
#include <mutex>
#include <thread>

namespace kcf {
namespace {

using namespace std::chrono_literals;
using Wall = std::chrono::steady_clock;

/// Waking a thread takes about as long as a task. So while lists follow each other this closely,
/// helpers stay awake between them.
constexpr Wall::duration kShortPause = 200us;

/// The caller stays awake for a helper's last task as long as its own took, up to this.
constexpr Wall::duration kLongestWatch = 1ms;

struct TaskList {
  /// Returns how many this thread ran.
  int work(int thread) {
    int done = 0;
    for (int i = next++; i < count; i = next++, ++done) {
      try {
        task(i, thread);
      } catch (...) {
        if (!failed.exchange(true)) failure = std::current_exception();
      }
    }
    return done;
  }

  const std::function<void(int, int)>& task;
  int count;
  int seats;  ///< That are still free. A helper's number is that of its seat.
  TaskList* older = nullptr;
  std::atomic<int> next = 0;
  std::atomic<int> helping = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr failure{};
};

class Helpers {
 public:
  void run(TaskList& list) {
    offer(list);
    const Wall::time_point start = Wall::now();
    const int done = list.work(0);
    withdraw(list);
    const Wall::time_point now = Wall::now();
    const Wall::time_point end = now + std::min((now - start) / std::max(done, 1), kLongestWatch);
    while (list.helping > 0 && Wall::now() < end) {
    }
    if (list.helping == 0) return;
    std::unique_lock lock(mutex_);
    ++waiting_;
    finished_.wait(lock, [&] { return list.helping == 0; });
    --waiting_;
  }

 private:
  /// It is held for a few instructions, which is not worth a sleep.
  std::unique_lock<std::mutex> acquire() {
    for (int attempt = 0; attempt < 200; ++attempt) {
      if (mutex_.try_lock()) return {mutex_, std::adopt_lock};
    }
    return std::unique_lock(mutex_);
  }

  void offer(TaskList& list) {
    {
      const std::unique_lock lock = acquire();
      while (threads_ < list.seats && start_thread()) ++threads_;
      list.older = newest_;
      newest_ = &list;
      seats_ += list.seats;
    }
    call_for_help();
  }

  void withdraw(TaskList& list) {
    const std::unique_lock lock = acquire();
    TaskList** link = &newest_;
    while (*link != &list) link = &(*link)->older;
    *link = list.older;
    seats_ -= list.seats;
  }

  /// Each helper that comes calls again, so that the caller pays for two at most.
  void call_for_help() {
    for (int i = 0; i < 2 && i + awake_ < seats_; ++i) offered_.notify_one();
  }

  /// Signals are left to the program's own threads.
  bool start_thread() {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread{};
    const auto serve = [](void* self) -> void* { static_cast<Helpers*>(self)->serve(); };
    const bool started = pthread_create(&thread, nullptr, serve, this) == 0;
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    if (started) pthread_detach(thread);
    return started;
  }

  [[noreturn]] void serve() {
    pthread_setname_np(pthread_self(), "kcf helper");
    for (bool in_demand = false;;) {
      const Wall::time_point late = Wall::now() + kShortPause;
      ++awake_;
      while (in_demand && seats_ == 0 && Wall::now() < late) std::this_thread::yield();
      std::unique_lock lock = acquire();
      --awake_;
      offered_.wait(lock, [&] { return seats_ > 0; });
      TaskList* list = newest_;
      while (list->seats == 0) list = list->older;
      const int seat = list->seats--;
      --seats_;
      ++list->helping;
      lock.unlock();
      in_demand = Wall::now() < late;
      if (list->next + 1 < list->count) call_for_help();
      list->work(seat);
      // The list may be gone from here on.
      if (--list->helping > 0 || waiting_ == 0) continue;
      lock.lock();
      finished_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable offered_;
  std::condition_variable finished_;
  TaskList* newest_ = nullptr;
  int threads_ = 0;
  std::atomic<int> seats_ = 0;    // that are free, in all lists
  std::atomic<int> awake_ = 0;    // helpers that look for a seat
  std::atomic<int> waiting_ = 0;  // callers that sleep
};

/// They are never destroyed, as a thread may be at work when the program exits. A child of fork has
/// none of the threads, and starts afresh.
Helpers& helpers() {
  static Helpers* const all = [] {
    pthread_atfork(nullptr, nullptr, [] { new (&helpers()) Helpers; });
    return new Helpers;
  }();
  return *all;
}
[[maybe_unused]] const Helpers& kMadeBeforeAnyFork = helpers();

}  // namespace

void share_tasks(int count, int team, const std::function<void(int, int)>& task) {
  TaskList list{task, count, team - 1};
  helpers().run(list);
  if (list.failure) std::rethrow_exception(list.failure);
}

}  // namespace kcf
