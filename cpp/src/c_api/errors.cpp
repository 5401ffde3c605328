#include "c_api/errors.hpp"

#include <array>
#include <cstdio>

namespace pdmcore::c_api {
namespace {

thread_local std::array<char, 1024> last_error;

}  // namespace

pdm_status fail(pdm_status status, const char* message) {
  std::snprintf(last_error.data(), last_error.size(), "%s", message);
  return status;
}

}  // namespace pdmcore::c_api

const char* pdm_last_error(void) { return pdmcore::c_api::last_error.data(); }
