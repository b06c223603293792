// What saving and loading refuse, and in which words.

#include <fstream>

#include "saving/document.hpp"
#include "saving/story.hpp"
#include "support/environment.hpp"

namespace kcf::test {
namespace {

using Json = nlohmann::json;

class Refusal : public testing::Test {
 protected:
  Refusal() {
    play(many, 0, 12);
    bytes = saved(many);
  }

  static Options options() {
    Options options;
    options.patch_size = {32, 32};
    options.long_term = true;
    return options;
  }

  static auto loading(std::string input) {
    return [input = std::move(input)] { loaded<MultiTracker>(input); };
  }

  auto loading_with(const char* pointer, const Json& value) const {
    Json document = document_of(bytes);
    document.at(Json::json_pointer(pointer)) = value;
    return loading(bytes_of(document));
  }

  MultiTracker many{options()};
  std::string bytes;
};

TEST_F(Refusal, OfAFileThatIsCutShort) {
  EXPECT_THAT(loading(""), throws_naming("empty"));
  for (const std::size_t size : {1UL, 8UL, 23UL, 24UL, 1000UL, bytes.size() - 1}) {
    EXPECT_THAT(loading(bytes.substr(0, size)), throws_naming("cut short")) << size;
  }
}

TEST_F(Refusal, OfAnyBitThatChanged) {
  constexpr std::size_t kHeader = 24;
  for (std::size_t at = 0; at < bytes.size(); at += at < kHeader ? 1 : 9973) {
    std::string damaged = bytes;
    damaged[at] = static_cast<char>(damaged[at] ^ 1 << at % 8);
    EXPECT_THAT(loading(damaged), throws_naming(at < 8    ? "signature"
                                                : at < 16 ? ""
                                                          : "checksum"))
        << at;
  }
}

TEST_F(Refusal, OfArraysThatAreNotWhereTheDocumentSays) {
  std::istringstream in(bytes);
  const Json document = Json::from_msgpack(read_envelope(in));
  const std::string appendix = bytes.substr(in.tellg());
  const auto with = [&](const char* pointer, const Json& value) {
    Json edited = document;
    edited.at(Json::json_pointer(pointer)) = value;
    return loading(bytes_of(edited) + appendix);
  };
  EXPECT_NO_THROW(with("/kind", "MultiTracker")());
  EXPECT_THAT(with("/targets/0/model/label/0", 0), throws_naming("label is not the 160 bytes"));
  EXPECT_THAT(with("/targets/0/model/label/1", 8), throws_naming("label is not the 160 bytes"));
  EXPECT_THAT(with("/targets/0/model/label", Json::array()), throws_naming("label is not"));
  EXPECT_THAT(with("/appendix", 0), throws_naming("arrays have more than 0 bytes"));
  EXPECT_THAT(with("/appendix", -1), throws_naming("appendix is -1"));
  EXPECT_THAT(with("/appendix", 1LL << 60), throws_naming("cut short"));
  EXPECT_THAT(loading_with("/appendix", 1), throws_naming("appendix holds more"));
}

TEST_F(Refusal, OfDamageInAnyPartOfALongAppendix) {
  MultiTracker crowd;
  crowd.add_many(shot(0), std::vector<cv::Rect2f>(25, objects_in(0)[0]));
  const std::string whole = saved(crowd);
  ASSERT_GT(whole.size(), 2 << 20);
  for (std::size_t at = whole.size() - 1; at > 700'000; at -= 700'000) {
    std::string damaged = whole;
    damaged[at] = static_cast<char>(damaged[at] ^ 1);
    EXPECT_THAT(loading(damaged), throws_naming("checksum")) << at;
    EXPECT_THAT(loading(whole.substr(0, at)), throws_naming("cut short")) << at;
  }
}

TEST_F(Refusal, OfOtherFiles) {
  EXPECT_THAT(loading("140,100,40,40\n"), throws_naming("not a saved tracker"));
  EXPECT_THAT([&] { loaded<Tracker>(bytes); }, throws_naming("is a MultiTracker, not a Tracker"));
  EXPECT_THAT([&] { loaded<mot::Tracker>(bytes); }, throws_naming("not a mot::Tracker"));
  EXPECT_THAT(loading(sealed({0xC1})), throws_naming("not MessagePack"));
  EXPECT_THAT(loading(sealed(std::vector<std::uint8_t>(1'000'000, 0x91))), throws_naming("nested"));
  EXPECT_THAT(loading(bytes_of(Json::array())), throws_naming("version is missing"));
}

TEST_F(Refusal, OfANewerVersion) {
  EXPECT_THAT(loading(bytes_of({{"version", 999}})), throws_naming("newer kcf", "version 999"));
}

TEST_F(Refusal, NamesTheFieldThatIsWrong) {
  EXPECT_THAT(loading_with("/targets/0/state/pose/size/x", 0),
              throws_naming("targets[0].state.pose.size.x is 0"));
  EXPECT_THAT(loading_with("/targets/0/state/mean_peak", NAN), throws_naming("mean_peak is nan"));
  EXPECT_THAT(loading_with("/targets/0/id", 2), throws_naming("targets[0].id is 2"));
  EXPECT_THAT(loading_with("/targets/0/source", "front"),
              throws_naming("source is not an integer"));
  EXPECT_THAT(loading_with("/targets/0/frames/format", "cmyk"), throws_naming("format", "cmyk"));
  EXPECT_THAT(loading_with("/targets/0/model/label", Json::binary({1, 2})),
              throws_naming("model.label has 2 bytes, not 160"));
  EXPECT_THAT(loading_with("/targets/0/belief/confidence", 99),
              throws_naming("belief.confidence is 99"));
  EXPECT_THAT(loading_with("/targets/0/long_term", Json::object()),
              throws_naming("long_term.model is missing"));
  EXPECT_THAT(loading_with("/layout/fhog_channels", 18), throws_naming("fhog_channels 18", "12"));
  EXPECT_THAT(loading_with("/options/patch_width", 1 << 20), throws_naming("patch_size"));
}

TEST_F(Refusal, OfStreamsThatFail) {
  std::ofstream full("/dev/full", std::ios::binary);
  EXPECT_THAT([&] { many.save(full); }, throws_naming<Error>("cannot save", "full"));
  std::ifstream missing("no such file");
  EXPECT_THAT([&] { MultiTracker::load(missing); }, throws_naming("not open"));
  std::ifstream folder(".");
  EXPECT_THAT([&] { MultiTracker::load(folder); }, throws_naming("directory"));
}

TEST_F(Refusal, ToSaveBetweenSubmitAndCollect) {
  const cv::Mat frame = shot(12);
  many.submit(frame);
  std::ostringstream out;
  EXPECT_THAT([&] { many.save(out); }, throws_naming("collect", "save"));
  EXPECT_EQ(out.str(), "");
  EXPECT_EQ(many.collect().size(), 1);
}

TEST_F(Refusal, OfOtherFramesOutlastsLoading) {
  auto copy = loaded<MultiTracker>(bytes);
  EXPECT_THAT([&] { copy.update(cv::Mat(9, 9, CV_8UC1)); }, throws_naming("392x240 bgr8"));
}

TEST_F(Refusal, OfAGpuThatIsNotThere) {
  if (is_available(Backend::cuda)) GTEST_SKIP() << "a GPU works here";
  EXPECT_THROW(loading_with("/options/backend", "cuda")(), Unavailable);
}

}  // namespace
}  // namespace kcf::test
