// CVAT's XML, as `kcf fill` reads and writes it.

#include "datasets/keyframes/cvat.hpp"

#include <algorithm>

#include "fuzz.hpp"

namespace kcf::fuzz {

void test(std::string_view input) {
  using namespace filling;
  unless_refused([&] {
    CvatFile file(input, "input");
    Objects objects = file.objects();
    for (Object& object : objects) {
      for (Keyframe& keyframe : object.keyframes) {
        check(keyframe.end > keyframe.frame, "a gap ends after its keyframe");
        check(is_finite(keyframe.box) && !keyframe.box.empty(), "a keyframe has a box");
        keyframe.filled.assign(std::min<std::size_t>(keyframe.gap(), 2), {{1, 2, 3, 4}});
      }
    }
    check(file.filled_with(objects).find("<annotations") != std::string::npos, "it is written");
  });
}

}  // namespace kcf::fuzz
