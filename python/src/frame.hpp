#pragma once

#include <variant>

#include "array.hpp"
#include "kcf/video.hpp"

namespace kcf::python {

/// Any Python object, which signatures show as a frame.
class FrameLike : public nb::object {
 public:
  NB_OBJECT_DEFAULT(FrameLike, nb::object, "numpy.typing.ArrayLike | Frame | Picture", is_anything)
};

/// Python's `Picture`. Its `image` is a copy that is made once, and that the user may draw on.
struct HeldPicture {
  Picture picture;
  nb::object image{};
};

/// A frame, with the array or the picture that keeps its pixels alive.
struct Borrowed {
  std::variant<Rows, Picture> owner;
  Frame frame;
};

/// `device` is the GPU that the frame must be on, if it is on one.
Borrowed borrow_frame(nb::handle object, int device);

}  // namespace kcf::python
