#include "c/calls.hpp"

#include <cstdio>
#include <new>

namespace kcf::c {
namespace {

/// Of a fixed size, so that running out of memory can be reported too.
thread_local std::array<char, 1024> last_error{};

kcf_status failure(kcf_status status, const char* message) {
  std::snprintf(last_error.data(), last_error.size(), "%s", message);
  return status;
}

}  // namespace

kcf_status status_of_exception() noexcept {
  try {
    throw;
  } catch (const InvalidArgument& error) {
    return failure(KCF_INVALID_ARGUMENT, error.what());
  } catch (const Unavailable& error) {
    return failure(KCF_UNAVAILABLE, error.what());
  } catch (const OutOfMemory& error) {
    return failure(KCF_OUT_OF_MEMORY, error.what());
  } catch (const std::bad_alloc&) {
    return failure(KCF_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return failure(KCF_ERROR, error.what());
  } catch (...) {
    return failure(KCF_ERROR, "unknown error");
  }
}

}  // namespace kcf::c

const char* kcf_last_error() { return kcf::c::last_error.data(); }

const char* kcf_version() { return kcf::version(); }
