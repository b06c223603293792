#include "core/archive.hpp"

#include <cstring>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/envelope.hpp"

namespace kcf {
namespace {

using Json = nlohmann::json;

constexpr const char* kDamaged = "the saved tracker is damaged: ";

/// Stops the parser, which recurses, before a document is nested deeply enough to fill the stack.
class DepthLimit final : public Json::json_sax_t {
 public:
  bool start_object(std::size_t /*size*/) override { return ++depth_ <= kMostDepth; }
  bool start_array(std::size_t size) override { return start_object(size); }
  bool end_object() override { return --depth_ >= 0; }
  bool end_array() override { return end_object(); }
  bool parse_error(std::size_t, const std::string&, const Json::exception&) override {
    return false;
  }

  bool null() override { return true; }
  bool boolean(bool) override { return true; }
  bool number_integer(number_integer_t) override { return true; }
  bool number_unsigned(number_unsigned_t) override { return true; }
  bool number_float(number_float_t, const string_t&) override { return true; }
  bool string(string_t&) override { return true; }
  bool binary(binary_t&) override { return true; }
  bool key(string_t&) override { return true; }

 private:
  static constexpr int kMostDepth = 64;

  int depth_ = 0;
};

Json parse(const std::vector<std::uint8_t>& content) {
  DepthLimit limit;
  require(Json::sax_parse(content, &limit, Json::input_format_t::msgpack), kDamaged,
          "it is not MessagePack, or is nested too deeply");
  return Json::from_msgpack(content);
}

}  // namespace

/// The arrays that follow the document. Their fields hold their offset and their size.
struct Archive::Appendix {
  std::uint64_t offset = 0;  ///< Of the next one.
  std::vector<std::pair<std::size_t, Fetch>> to_write;
  std::unique_ptr<AppendixReader> reader;
  std::any shared;
};

void Archive::save(std::ostream& out, const char* kind, const Fields& fields) {
  Appendix appendix;
  Json document{{"version", kVersion}, {"kind", kind}};
  fields({document, appendix, false, kVersion, ""});
  document["appendix"] = appendix.offset;
  write_envelope(out, Json::to_msgpack(document));
  AppendixWriter writer(out, appendix.offset);
  for (const auto& [size, fetch] : appendix.to_write) writer.write({fetch(), size});
}

void Archive::load(std::istream& in, const char* kind, const Fields& fields) {
  Appendix appendix;
  Json document = parse(read_envelope(in));
  Archive archive(document, appendix, true, 0, "");
  int& version = archive.version_;
  archive.field("version", version, 1, std::numeric_limits<int>::max());
  require(version <= kVersion, "the tracker was saved by a newer kcf, in version ", version,
          " of the format; this one reads up to version ", kVersion);
  std::string saved_kind;
  archive.field("kind", saved_kind);
  require(saved_kind == kind, "the saved tracker is a ", saved_kind, ", not a ", kind);
  std::int64_t size = 0;
  if (version > 1) archive.counter("appendix", size);
  appendix.reader = std::make_unique<AppendixReader>(in, size);
  fields(archive);
  archive.check(std::cmp_equal(appendix.offset, size), "appendix", "holds more than the arrays");
}

void Archive::constant(const char* name, int value) const {
  int saved = value;
  field(name, saved);
  require(saved == value, "the saved tracker has ", path_, name, " ", saved,
          ", but its options give ", value, " here");
}

void Archive::bytes(const char* name, std::span<std::byte> values) const {
  constexpr std::size_t kMostInDocument = 64;
  if (!loading_ && values.size() > kMostInDocument) {
    later(name, values.size(),
          [copy = std::vector(values.begin(), values.end())] { return copy.data(); });
  } else if (!loading_) {
    const auto* first = reinterpret_cast<const std::uint8_t*>(values.data());
    (*node_)[name] = Json::binary(std::vector(first, first + values.size()));
  } else if (const auto place = node_->find(name); place != node_->end() && place->is_array()) {
    require(
        place->size() == 2 && place->front() == appendix_->offset && place->back() == values.size(),
        kDamaged, path_, name, " is not the ", values.size(), " bytes from ", appendix_->offset,
        " on");
    appendix_->reader->read(values);
    appendix_->offset += values.size();
  } else {
    const Json::binary_t& saved = find(name, &Json::is_binary, "binary").get_binary();
    require(saved.size() == values.size(), kDamaged, path_, name, " has ", saved.size(),
            " bytes, not ", values.size());
    if (!values.empty()) std::memcpy(values.data(), saved.data(), values.size());
  }
}

void Archive::later(const char* name, std::size_t size, Fetch fetch) const {
  (*node_)[name] = Json::array_t{appendix_->offset, size};
  appendix_->offset += size;
  appendix_->to_write.emplace_back(size, std::move(fetch));
}

std::any& Archive::shared() const { return appendix_->shared; }

bool Archive::has(const char* name, bool present) const {
  return loading_ ? node_->contains(name) : present;
}

Archive Archive::group(const char* name) const {
  Json& node = loading_ ? find(name, &Json::is_object, "a map") : (*node_)[name] = Json::object();
  return {node, *appendix_, loading_, version_, path_to(name) + "."};
}

void Archive::list(const char* name, std::size_t size, std::size_t most,
                   const std::function<void(const Archive&, std::size_t)>& each) const {
  Json& items = loading_ ? find(name, &Json::is_array, "an array")
                         : (*node_)[name] = Json::array_t(size, Json::object());
  require(!loading_ || items.size() <= most, kDamaged, path_, name, " has more than ", most,
          " items");
  for (std::size_t i = 0; i < items.size(); ++i) {
    each({items[i], *appendix_, loading_, version_, path_to(name) + "[" + std::to_string(i) + "]."},
         i);
  }
}

void Archive::check(bool holds, const char* name, const char* fault) const {
  require(holds || !loading_, kDamaged, path_, name, " ", fault);
}

void Archive::scalar(const char* name, bool& value) const {
  if (loading_) {
    value = find(name, &Json::is_boolean, "true or false").get<bool>();
  } else {
    (*node_)[name] = value;
  }
}

void Archive::scalar(const char* name, std::string& value) const {
  if (loading_) {
    value = find(name, &Json::is_string, "a string").get<std::string>();
  } else {
    (*node_)[name] = value;
  }
}

void Archive::number(const char* name, std::int64_t& value, std::int64_t low,
                     std::int64_t high) const {
  if (loading_) {
    value = find(name, &Json::is_number_integer, "an integer").get<std::int64_t>();
    require(value >= low && value <= high, kDamaged, path_, name, " is ", value, ", outside ", low,
            "..", high);
  } else {
    (*node_)[name] = value;
  }
}

void Archive::number(const char* name, double& value, double low, double high) const {
  if (loading_) {
    value = find(name, &Json::is_number, "a number").get<double>();
    require(value >= low && value <= high, kDamaged, path_, name, " is ", value, ", outside ", low,
            "..", high);
  } else {
    (*node_)[name] = value;
  }
}

Json& Archive::find(const char* name, bool (Json::*is_right)() const noexcept,
                    const char* type) const {
  const auto found = node_->find(name);
  require(found != node_->end(), kDamaged, path_, name, " is missing");
  require(((*found).*is_right)(), kDamaged, path_, name, " is not ", type);
  return *found;
}

}  // namespace kcf
