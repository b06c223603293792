#include "core/option_table.hpp"
#include "core/text.hpp"
#include "kcf/mot.hpp"
#include "track/mot/batch.hpp"
#include "track/saving/fields.hpp"

namespace kcf::mot {

constexpr const char* kSavedKind = "mot::Tracker";

Options::Options() = default;

void Options::validate() const {
  for (const Option& option : option_table()) option.check(option.get(*this));
  filter.validate();
}

class Tracker::Impl : public Batch {
 public:
  using Batch::Batch;
};

Tracker::Tracker() : Tracker(Options()) {}
Tracker::Tracker(const Options& options) : impl_(std::make_unique<Impl>(options)) {}
Tracker::Tracker(Tracker&& other) noexcept = default;
Tracker& Tracker::operator=(Tracker&& other) noexcept = default;
Tracker::~Tracker() = default;

Tracker::Impl& Tracker::impl() const {
  require(impl_ != nullptr, "this tracker was moved from");
  return *impl_;
}

const std::vector<Track>& Tracker::update(const std::vector<Input>& inputs) {
  submit(inputs);
  return collect();
}

void Tracker::submit(const std::vector<Input>& inputs, Stream stream) {
  impl().submit(inputs, stream);
}

const std::vector<Track>& Tracker::collect() { return impl().collect(); }

void Tracker::remove_source(int source) { impl().remove_source(source); }

std::int64_t Tracker::skipped_detections() const { return impl_ ? impl_->skipped() : 0; }

std::size_t Tracker::size() const { return impl_ ? impl_->size() : 0; }

const Options& Tracker::options() const { return impl().options(); }

void Tracker::save(std::ostream& out) const {
  Archive::save(out, kSavedKind, [&](const Archive& archive) {
    Options saved = options();
    transfer_options(archive, saved, true);
    impl().transfer(archive);
  });
}

Tracker Tracker::load(std::istream& in) { return load(in, {}); }

Tracker Tracker::load(std::istream& in, const LoadOptions& where) {
  std::unique_ptr<Tracker> loaded;
  Archive::load(in, kSavedKind, [&](const Archive& archive) {
    Options saved;
    transfer_options(archive, saved, true, where);
    loaded = std::make_unique<Tracker>(saved);
    loaded->impl().transfer(archive);
  });
  return std::move(*loaded);
}

}  // namespace kcf::mot
