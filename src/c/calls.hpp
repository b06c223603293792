#pragma once

#include <span>

#include "core/text.hpp"
#include "kcf/kcf.h"
#include "kcf/mot.hpp"

// What all calls of the C interface share.

struct kcf_options {
  kcf::mot::Options all;
};

namespace kcf::c {

/// The status for the exception that is being handled. It keeps the message for `kcf_last_error`.
kcf_status status_of_exception() noexcept;

template <typename Call>
kcf_status guarded(const Call& call) noexcept {
  try {
    call();
    return KCF_OK;
  } catch (...) {
    return status_of_exception();
  }
}

/// What an argument points to.
template <typename T>
T& at(T* pointer, const char* name) {
  if (pointer == nullptr) throw InvalidArgument(text(name, " is null"));
  return *pointer;
}

/// The same for an array, which may be null if it is empty.
template <typename T>
std::span<T> array_at(T* first, std::size_t count, const char* name) {
  return count == 0 ? std::span<T>() : std::span(&at(first, name), count);
}

}  // namespace kcf::c
