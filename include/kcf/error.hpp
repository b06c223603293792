#pragma once

#include <stdexcept>
#include <string>

#include "kcf/export.hpp"

namespace kcf {

/// The base of every error that the library throws. Losing a target is a result, not an error.
class KCF_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A wrong value, or a call out of order. The object that threw is unchanged.
class KCF_API InvalidArgument : public Error {
 public:
  using Error::Error;
};

/// The back end that was asked for cannot run in this build or on this machine.
class KCF_API Unavailable : public Error {
 public:
  using Error::Error;
};

/// A file or a stream that cannot be read, understood or written.
class KCF_API DataError : public Error {
 public:
  explicit DataError(const std::string& message, int code = 0) : Error(message), code_(code) {}

  /// The system's `errno`, or 0 if the fault is in the data.
  int code() const { return code_; }

 private:
  int code_;
};

/// Device or mapped memory ran out. What was allocated before stays usable.
class KCF_API OutOfMemory : public Error {
 public:
  using Error::Error;
};

}  // namespace kcf
