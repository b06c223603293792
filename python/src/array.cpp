#include "array.hpp"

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

Rows::Rows(nb::handle array, const char* accepted)
    : source_(nb::borrow(array)), accepted_(accepted) {
  const bool direct = is_numpy(array) && import(array);
  if (!direct && !import(array_helper("export")(array))) refuse_type();
  if (view_.ndim() != 2 && view_.ndim() != 3) refuse_shape();
  for (std::size_t axis = 0; axis < view_.ndim(); ++axis) {
    if (view_.shape(axis) > INT_MAX) refuse_shape();
  }
  if (!has_packed_rows() && !import(array_helper("export")(array_helper("packed")(array))))
    refuse_type();
}

bool Rows::import(nb::handle array) {
  return !array.is_none() && nb::try_cast(array, view_, false);
}

bool Rows::has_packed_rows() const {
  if (view_.size() == 0) return true;
  // The stride of an axis of length 1 means nothing.
  const bool pixels = channels() == 1 || view_.stride(2) == 1;
  const bool row = columns() == 1 || view_.stride(1) == channels();
  const bool apart = rows() == 1 || view_.stride(0) >= std::int64_t{columns()} * channels();
  const bool aligned = reinterpret_cast<std::uintptr_t>(data()) % view_.itemsize() == 0;
  return pixels && row && apart && aligned;
}

std::string Rows::complaint() const {
  return text(accepted_, "; got ", nb::str(array_helper("describe")(source_)).c_str());
}

void Rows::refuse_type() const { throw nb::type_error(complaint().c_str()); }

void Rows::refuse_shape() const { throw nb::value_error(complaint().c_str()); }

}  // namespace kcf::python
