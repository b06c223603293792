#pragma once

#include "array.hpp"
#include "kcf/frame.hpp"

namespace kcf::python {

/// Any Python object, which signatures show as a frame.
class FrameLike : public nb::object {
 public:
  NB_OBJECT_DEFAULT(FrameLike, nb::object, "numpy.typing.ArrayLike | Frame", is_anything)
};

/// A frame, with the array that keeps its pixels alive.
struct Borrowed {
  Rows rows;
  Frame frame;
};

/// `device` is the GPU that the frame must be on, if it is on one.
Borrowed borrow_frame(nb::handle object, int device);

}  // namespace kcf::python
