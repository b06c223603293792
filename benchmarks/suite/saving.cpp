// Saving to a file and loading from it, beside moving as many bytes.

#include <unistd.h>

#include <fstream>

#include "suite/suite.hpp"
#include "support/memory_use.hpp"

namespace kcf::benchmark {
namespace {

constexpr std::size_t kBlock = 1 << 20;

/// A file that notes the most that the heap holds while it is read or written.
class WatchedFile : public std::filebuf {
 public:
  WatchedFile(const std::filesystem::path& path, std::ios::openmode mode) {
    open(path, mode | std::ios::binary);
  }

  /// Over what it holds now.
  double extra_bytes() const {
    return static_cast<double>(std::max<std::int64_t>(most_ - test::heap_bytes(), 0));
  }

 private:
  std::streamsize xsputn(const char* bytes, std::streamsize size) override {
    most_ = std::max(most_, test::heap_bytes());
    return std::filebuf::xsputn(bytes, size);
  }

  std::streamsize xsgetn(char* bytes, std::streamsize size) override {
    most_ = std::max(most_, test::heap_bytes());
    return std::filebuf::xsgetn(bytes, size);
  }

  std::int64_t most_ = 0;
};

/// A tracker, and its file among the temporary ones.
class Saved {
 public:
  Saved(Suite& suite, int targets, bool long_term) : suite_(suite) {
    Options options = suite.options();
    options.long_term = long_term;
    many_ = MultiTracker(options);
    populate(many_, suite.swarm(), targets);
    many_.update(suite.swarm()[1]);
    WatchedFile file(path_, std::ios::out);
    std::ostream out(&file);
    many_.save(out);
    extra_bytes_ = file.extra_bytes();
    bytes_ = std::filesystem::file_size(path_);
  }

  Saved(const Saved&) = delete;
  Saved& operator=(const Saved&) = delete;
  ~Saved() { ::unlink(path_.c_str()); }

  Row saving() const {
    const auto writing = [&](const auto& write) {
      return median([&] {
        std::ofstream out(path_, std::ios::binary);
        return suite_.time([&] { write(out); });
      });
    };
    const std::string block(kBlock, 'k');
    const double floor = writing([&](std::ostream& out) {
      for (std::size_t at = 0; at < bytes_; at += kBlock)
        out.write(block.data(), static_cast<std::streamsize>(std::min(kBlock, bytes_ - at)));
      out.flush();
    });
    return {writing([&](std::ostream& out) { many_.save(out); }), "writing its bytes", floor,
            note(extra_bytes_)};
  }

  Row loading() const {
    std::unique_ptr<MultiTracker> loaded;
    std::string copy;
    const auto reading = [&](const auto& read) {
      return median([&] {
        loaded.reset();
        std::string().swap(copy);
        std::ifstream in(path_, std::ios::binary);
        return suite_.time([&] { read(in); });
      });
    };
    const auto load = [&](std::istream& in) {
      loaded = std::make_unique<MultiTracker>(MultiTracker::load(in));
    };
    const double floor = reading([&](std::istream& in) {
      copy.resize(bytes_);
      in.read(copy.data(), std::ssize(copy));
    });
    const double own = reading(load);
    loaded.reset();
    WatchedFile file(path_, std::ios::in);
    std::istream in(&file);
    load(in);
    return {own, "reading its bytes", floor, note(file.extra_bytes())};
  }

 private:
  template <typename Time>
  static double median(const Time& time) {
    return quantile({time(), time(), time()}, 0.5);
  }

  std::string note(double extra) const {
    const auto size = static_cast<double>(bytes_);
    return cv::format("%.1f MB, and %.2f times that in extra memory", size / 1e6, extra / size);
  }

  const Suite& suite_;
  std::filesystem::path path_ =
      std::filesystem::temp_directory_path() / text("kcf-", ::getpid(), ".kcf");
  MultiTracker many_;
  std::size_t bytes_ = 0;
  double extra_bytes_ = 0;
};

}  // namespace

void measure_saving(Suite& suite) {
  for (const auto& [targets, long_term] : {std::pair(1, false), {1024, false}, {64, true}}) {
    const std::string what =
        text(targets, targets > 1 ? " targets" : " target", long_term ? " with long_term" : "");
    const auto saved = [&, count = targets, searches = long_term] {
      return Saved(suite, count, searches);
    };
    suite.row("file, saving " + what, [&] { return saved().saving(); });
    suite.row("file, loading " + what, [&] { return saved().loading(); });
  }
}

}  // namespace kcf::benchmark
