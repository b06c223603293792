#include "core/option_table.hpp"

#include <sstream>

#include "kcf/kcf.h"
#include "support/environment.hpp"

namespace kcf::test {
namespace {

/// A valid value that is not the default.
OptionValue other_value(const Option& option) {
  const std::string_view name = option.name;
  switch (option.kind()) {
    case Option::Kind::flag:
      return option.get({}) != OptionValue(true);
    case Option::Kind::integer:
      return std::get<double>(option.get({})) + 2;
    case Option::Kind::number:
      return 0.375;
    case Option::Kind::size:
      return cv::Size(48, 64);
    default:
      return std::string(name == "backend" ? "opencv" : name == "kernel" ? "linear" : "/models");
  }
}

TEST(OptionTable, SpellsSavesAndSetsEveryOption) {
  mot::Options all;
  kcf_options* in_c = nullptr;
  ASSERT_EQ(kcf_options_create("standard", &in_c), KCF_OK);
  for (const Option& option : option_table()) {
    option.set(all, other_value(option));
    EXPECT_EQ(option.parse(option.spelt(all)), other_value(option)) << option.name;
    EXPECT_EQ(kcf_options_set_text(in_c, option.name, option.spelt(all).c_str()), KCF_OK);
  }
  kcf_options_destroy(in_c);
  std::stringstream file;
  mot::Tracker(all).save(file);
  const mot::Options loaded = mot::Tracker::load(file).options();
  for (const Option& option : option_table()) {
    EXPECT_EQ(option.get(loaded), other_value(option)) << option.name;
  }
}

TEST(OptionTable, NamesTheOptionThatIsWrong) {
  const auto giving = [](const char* name, const char* words) {
    return [=] { option_called(name).check(option_called(name).parse(words)); };
  };
  EXPECT_THAT(giving("learning_rate", "0"), throws_naming("learning_rate", "(0, 1]"));
  EXPECT_THAT(giving("threads", "1.5"), throws_naming("threads", "whole"));
  EXPECT_THAT(giving("smooth", "maybe"), throws_naming("smooth", "on or off"));
  EXPECT_THAT(giving("patch_size", "8x64"), throws_naming("patch_size", "8x64"));
  EXPECT_THAT(giving("start_score", "nan"), throws_naming("start_score", "a number"));
  EXPECT_THAT(giving("speed", "1"), throws_naming("speed", "learning_rate"));
}

}  // namespace
}  // namespace kcf::test
