#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <cstddef>
#include <cstdint>
#include <string>

#include "gil.hpp"

namespace kcf::python {

namespace nb = nanobind;

inline bool is_anything(PyObject* /*object*/) { return true; }

/// An argument that signatures show as an array. It takes any object, so that `Rows` can say what
/// is wrong with it.
class ArrayLike : public nb::object {
 public:
  NB_OBJECT_DEFAULT(ArrayLike, nb::object, "numpy.typing.ArrayLike", is_anything)
};

/// A result in the array library of the arguments.
class AnyArray : public nb::object {
 public:
  NB_OBJECT_DEFAULT(AnyArray, nb::object, "typing.Any", is_anything)
};

/// A function of kcf/_arrays.py, which knows the array libraries.
PythonFunction array_helper(const char* name);

/// An array of shape (rows, columns) or (rows, columns, channels), on the host or a GPU, with each
/// row packed. It is the caller's own memory where the strides allow, and otherwise a copy. Work on
/// CUDA's default stream comes after the work that was queued on the array's framework's stream.
class Rows {
 public:
  /// Whether the shape is (3, rows, columns) instead: never, always, or where it can be nothing
  /// else. Each channel may then be a plane of packed rows too.
  enum class ChannelsFirst { no, yes, by_shape };

  /// `device()` of an array that gave only `__cuda_array_interface__`.
  static constexpr int kUnknownDevice = -1;

  /// @param accepted What the caller takes, as a sentence for the errors.
  Rows(nb::handle array, const char* accepted, ChannelsFirst order = ChannelsFirst::no);

  const void* data() const { return static_cast<const char*>(view_.data()) - (reversed_ ? 2 : 0); }
  int rows() const { return static_cast<int>(view_.shape(row_axis_)); }
  int columns() const { return static_cast<int>(view_.shape(row_axis_ + 1)); }
  int channels() const {
    return view_.ndim() == 3 ? static_cast<int>(view_.shape(channel_axis())) : 1;
  }
  std::size_t pitch() const {
    return rows() > 1 ? view_.stride(row_axis_) * view_.itemsize() : row_bytes();
  }
  bool is_on_device() const { return view_.device_type() != nb::device::cpu::value; }
  int device() const { return view_.device_id(); }

  bool has_channels_first() const { return row_axis_ == 1; }

  /// Whether it is a view such as `frame[..., ::-1]`, whose three channels lie in memory the other
  /// way round. `data` is then the first in memory. Never with `ChannelsFirst::no`.
  bool has_reversed_channels() const { return reversed_; }

  /// The bytes from one channel of a pixel to the next.
  std::int64_t channel_step() const { return view_.stride(channel_axis()) * view_.itemsize(); }

  /// The stream that `__cuda_array_interface__` named, which is not the default one's to wait for.
  void* stream() const { return stream_; }

  template <typename T>
  bool holds() const {
    return view_.dtype() == nb::dtype<T>();
  }

  /// These raise `TypeError` and `ValueError`, with what is accepted and what was given.
  [[noreturn]] void refuse_type() const;
  [[noreturn]] void refuse_shape() const;

 private:
  bool import(nb::handle array);
  bool has_packed_rows() const;
  std::size_t channel_axis() const { return has_channels_first() ? 0 : 2; }
  std::size_t row_bytes() const { return view_.itemsize() * columns() * channels(); }
  std::string complaint() const;

  nb::object source_;
  const char* accepted_;
  nb::ndarray<nb::ro> view_;
  std::size_t row_axis_ = 0;
  bool reversed_ = false;
  void* stream_ = nullptr;
};

}  // namespace kcf::python
