// Turns exceptions into statuses, so that none crosses the C API.
#pragma once

#include <new>

#include "base/require.hpp"
#include "pdmcore/pdmcore.h"

namespace pdmcore::c_api {

/// Keeps the message for `pdm_last_error`, and returns the status.
pdm_status fail(pdm_status status, const char* message);

template <typename Function>
pdm_status guarded(Function function) noexcept {
  try {
    return function();
  } catch (const Error& error) {
    if (error.cause() == Error::Cause::kArgument) return fail(PDM_ERROR_ARGUMENT, error.what());
    return fail(error.cause() == Error::Cause::kFile ? PDM_ERROR_FILE : PDM_ERROR_MODEL,
                error.what());
  } catch (const std::bad_alloc&) {
    return fail(PDM_ERROR_MEMORY, "there is not enough memory");
  } catch (const std::exception& error) {
    return fail(PDM_ERROR_ARGUMENT, error.what());
  }
}

template <typename T>
T& present(T* pointer) {
  require(pointer != nullptr, "a required pointer is null");
  return *pointer;
}

/// Sets `*handle` to what `make` returns, or to null if it throws.
template <typename Handle, typename Make>
pdm_status create(Handle** handle, Make make) {
  return guarded([&] {
    present(handle) = nullptr;
    *handle = new Handle{make()};
    return PDM_OK;
  });
}

}  // namespace pdmcore::c_api
