#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <thread>

namespace kcf {

/// A thread that runs tasks in their order. Those not begun when it is destroyed are dropped.
template <typename Result>
class Worker {
 public:
  Worker() = default;
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  ~Worker() {
    {
      const std::scoped_lock lock(mutex_);
      stopping_ = true;
    }
    changed_.notify_one();
    thread_.join();
  }

  template <typename Task>
  std::future<Result> post(Task task) {
    const std::scoped_lock lock(mutex_);
    changed_.notify_one();
    return tasks_.emplace_back(std::move(task)).get_future();
  }

 private:
  void serve() {
    while (true) {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [this] { return stopping_ || !tasks_.empty(); });
      if (stopping_) return;
      std::packaged_task<Result()> task = std::move(tasks_.front());
      tasks_.pop_front();
      lock.unlock();
      task();
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::packaged_task<Result()>> tasks_;
  bool stopping_ = false;
  std::thread thread_{[this] { serve(); }};
};

}  // namespace kcf
