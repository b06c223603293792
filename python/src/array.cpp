#include "array.hpp"

#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <climits>
#include <cstdint>

#include "core/text.hpp"

namespace kcf::python {
namespace {

bool is_numpy(nb::handle array) {
  // Guarded by the GIL. An initialiser's own lock could deadlock with it during the import.
  static nb::handle type;
  if (!type.is_valid()) type = nb::object(nb::module_::import_("numpy").attr("ndarray")).release();
  return array.type().is(type);
}

}  // namespace

PythonFunction array_helper(const char* name) {
  return {nb::module_::import_("kcf._arrays").attr(name)};
}

Rows::Rows(nb::handle array, const char* accepted, ChannelsFirst order)
    : source_(nb::borrow(array)), accepted_(accepted) {
  const bool direct = is_numpy(array) && import(array);
  if (!direct && !import(array_helper("export")(array))) refuse_type();
  if (view_.ndim() != 2 && view_.ndim() != 3) refuse_shape();
  for (std::size_t axis = 0; axis < view_.ndim(); ++axis) {
    if (view_.shape(axis) > INT_MAX) refuse_shape();
  }
  if (order != ChannelsFirst::no && view_.ndim() == 3 && view_.shape(0) == 3 &&
      (order == ChannelsFirst::yes || view_.shape(2) > 4)) {
    row_axis_ = 1;
  }
  reversed_ = order == ChannelsFirst::by_shape && !has_channels_first() && channels() == 3 &&
              view_.itemsize() == 1 && view_.stride(2) == -1;
  if (has_packed_rows()) return;
  reversed_ = false;
  if (!import(array_helper("export")(array_helper("packed")(array)))) refuse_type();
}

bool Rows::import(nb::handle array) {
  if (!nb::isinstance<nb::tuple>(array))
    return !array.is_none() && nb::try_cast(array, view_, false);
  using Interface = std::tuple<std::uintptr_t, std::vector<std::size_t>, std::vector<std::int64_t>,
                               int, std::uintptr_t>;
  const auto [pointer, shape, strides, bytes, stream] = nb::cast<Interface>(array);
  // NOLINTBEGIN(performance-no-int-to-ptr): the interface gives addresses as numbers
  view_ = nb::ndarray<nb::ro>(reinterpret_cast<const void*>(pointer), shape.size(), shape.data(),
                              source_, strides.data(),
                              bytes == 1 ? nb::dtype<std::uint8_t>() : nb::dtype<std::uint16_t>(),
                              nb::device::cuda::value, kUnknownDevice);
  stream_ = reinterpret_cast<void*>(stream);
  // NOLINTEND(performance-no-int-to-ptr)
  return true;
}

bool Rows::has_packed_rows() const {
  if (view_.size() == 0) return true;
  // The stride of an axis of length 1 means nothing.
  const bool planar = has_channels_first() && view_.stride(0) != 1;
  const int pixel = planar ? 1 : channels();
  const bool pixels = planar || reversed_ || channels() == 1 || view_.stride(channel_axis()) == 1;
  const bool row = columns() == 1 || view_.stride(row_axis_ + 1) == pixel;
  const bool apart = rows() == 1 || view_.stride(row_axis_) >= std::int64_t{columns()} * pixel;
  const bool aligned = reinterpret_cast<std::uintptr_t>(data()) % view_.itemsize() == 0;
  return pixels && row && apart && aligned;
}

std::string Rows::complaint() const {
  return text(accepted_, "; got ", nb::str(array_helper("describe")(source_)).c_str());
}

void Rows::refuse_type() const { throw nb::type_error(complaint().c_str()); }

void Rows::refuse_shape() const { throw nb::value_error(complaint().c_str()); }

}  // namespace kcf::python
