#pragma once

#include <cmath>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "kcf/mot.hpp"

// The trackers' options, declared once. Their checks, their saved fields, the programs' flags,
// Python's keywords, the C setters and GStreamer's properties all come from this table.

namespace kcf {

class Archive;

/// A flag, a number, a name or path, or a size. An option that is unset has none.
using OptionValue = std::variant<std::monostate, bool, double, std::string, cv::Size>;

struct KCF_API Option {
  enum class Kind { flag, integer, number, choice, path, size };

  template <typename... Types>
  using MemberOf = std::variant<Types Options::*..., Types mot::Options::*...>;
  using Member = MemberOf<bool, int, float, std::optional<bool>, std::optional<float>, Backend,
                          Kernel, std::filesystem::path, cv::Size>;

  /// Of a number, or of a size's sides.
  struct Range {
    double low = -HUGE_VAL;
    double high = HUGE_VAL;
    bool above_low = false;
  };

  const char* name;
  Member member;
  Range range;
  const char* help;
  const char* off_flag = nullptr;  ///< A second flag, which turns it off.

  Kind kind() const;
  bool may_be_unset() const;

  /// Whether every tracker has it, and not only `mot::Tracker`.
  bool is_of_filter() const { return member.index() < std::variant_size_v<Member> / 2; }

  /// The name with dashes, as flags and properties have it.
  std::string dashed_name() const;

  OptionValue get(const mot::Options& options) const;

  /// These throw `InvalidArgument` naming the option: for a value of another kind, for one outside
  /// the range, and for words that are no value. Flags are `on` or `off`, and `auto` unsets.
  void set(mot::Options& options, const OptionValue& value) const;
  void check(const OptionValue& value) const;
  OptionValue parse(std::string_view words) const;

  /// Its value as `parse` takes it.
  std::string spelt(const mot::Options& options) const;

  /// A file from before the option leaves it as it is.
  void transfer(const Archive& archive, mot::Options& options) const;
};

KCF_API std::span<const Option> option_table();

/// @throws InvalidArgument listing the names, for any other.
KCF_API const Option& option_called(std::string_view name);

}  // namespace kcf
