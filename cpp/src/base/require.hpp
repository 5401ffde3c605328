#pragma once

#include <string>

#include "pdmcore/error.hpp"

namespace pdmcore {

[[noreturn]] inline void reject(const std::string& message) {
  throw Error(Error::Cause::kArgument, message);
}

/// Checks a caller's argument. Builds no string unless the check fails.
inline void require(bool holds, const char* message) {
  if (!holds) reject(message);
}

}  // namespace pdmcore
