#pragma once

#include <any>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iosfwd>
#include <limits>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "core/text.hpp"

namespace kcf {

/// A group of named fields in a saved tracker; docs/method/internals.md describes the format. The
/// same calls write values and read them, so a type lists its fields once. Reading throws
/// `InvalidArgument` with the path of a field that is missing, of another type or out of its range.
///
/// A struct takes part with a function `transfer(const Archive&, T&)` in its own namespace, and a
/// class with a member `transfer(const Archive&)`. Writing never changes a value.
class Archive {
 public:
  using Fields = std::function<void(const Archive&)>;

  /// The newest version of the format, which is the one that is written.
  static constexpr int kVersion = 2;

  /// `kind` is the name of the tracker's class.
  static void save(std::ostream& out, const char* kind, const Fields& fields);
  static void load(std::istream& in, const char* kind, const Fields& fields);

  bool loading() const { return loading_; }

  /// That of the format which is being read or written.
  int version() const { return version_; }

  /// A flag, a text, a finite number, a struct or a class.
  template <typename T>
  void field(const char* name, T& value) const {
    if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, std::string>) {
      scalar(name, value);
    } else if constexpr (std::is_arithmetic_v<T>) {
      field(name, value, std::numeric_limits<T>::lowest(), std::numeric_limits<T>::max());
    } else {
      group(name).whole(value);
    }
  }

  /// A number in `low..high`.
  template <typename T>
  void field(const char* name, T& value, std::type_identity_t<T> low,
             std::type_identity_t<T> high) const {
    std::conditional_t<std::is_integral_v<T>, std::int64_t, double> wide = value;
    number(name, wide, low, high);
    if (loading_) value = static_cast<T>(wide);
  }

  /// An empty one is left out.
  template <typename T>
  void field(const char* name, std::optional<T>& value) const {
    if (has(name, value.has_value())) field(name, value ? *value : value.emplace());
  }

  /// Up to `most` structs or classes.
  template <typename T>
  void field(const char* name, std::vector<T>& values, std::size_t most) const {
    list(name, values.size(), most, [&](const Archive& item, std::size_t index) {
      item.whole(loading_ ? values.emplace_back() : values[index]);
    });
  }

  /// A number that is not negative, and has room to go on counting.
  template <typename T>
  void counter(const char* name, T& value) const {
    field(name, value, 0, std::numeric_limits<T>::max() / 8 * 7);
  }

  /// An enumerator, by its name.
  template <typename Enum, std::size_t N>
  void choice(const char* name, Enum& value, const std::array<const char*, N>& names) const {
    std::string word = name_of(value, names);
    scalar(name, word);
    if (loading_) value = parse_name<Enum>(word, names, path_to(name).c_str());
  }

  /// A value that the reader knows, and that the file must agree with.
  void constant(const char* name, int value) const;

  /// An array whose size the reader knows, as its bytes.
  void bytes(const char* name, std::span<std::byte> values) const;

  /// Writes such an array of `size` bytes, which `fetch` gives only once the document is written.
  /// Arrays are fetched in the order of the calls, and each must stay until the next is.
  using Fetch = std::function<const std::byte*()>;
  void later(const char* name, std::size_t size, Fetch fetch) const;

  /// A place for what the fields of one saving or loading share. It starts empty.
  std::any& shared() const;

  /// Whether an optional field is there. When writing, that is `present`.
  bool has(const char* name, bool present) const;

  Archive group(const char* name) const;

  /// Calls `each(item, index)` for `size` groups when writing, and for up to `most` when reading.
  void list(const char* name, std::size_t size, std::size_t most,
            const std::function<void(const Archive&, std::size_t)>& each) const;

  /// Refuses a file in which a field does not fit the others.
  void check(bool holds, const char* name, const char* fault) const;

 private:
  struct Appendix;

  Archive(nlohmann::json& node, Appendix& appendix, bool loading, int version, std::string path)
      : node_(&node),
        appendix_(&appendix),
        loading_(loading),
        version_(version),
        path_(std::move(path)) {}

  template <typename T>
  void whole(T& value) const {
    if constexpr (requires { value.transfer(*this); }) {
      value.transfer(*this);
    } else {
      transfer(*this, value);
    }
  }

  void scalar(const char* name, bool& value) const;
  void scalar(const char* name, std::string& value) const;
  void number(const char* name, std::int64_t& value, std::int64_t low, std::int64_t high) const;
  void number(const char* name, double& value, double low, double high) const;

  /// The field to read, which must pass `is_right`.
  nlohmann::json& find(const char* name, bool (nlohmann::json::*is_right)() const noexcept,
                       const char* type) const;
  std::string path_to(const char* name) const { return path_ + name; }

  nlohmann::json* node_;
  Appendix* appendix_;
  bool loading_;
  int version_;
  std::string path_;  ///< Ends with a dot, unless it is empty.
};

}  // namespace kcf
