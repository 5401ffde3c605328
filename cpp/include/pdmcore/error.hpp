#pragma once

#include <stdexcept>
#include <string>

#include "pdmcore/export.h"

namespace pdmcore {

/// The one exception that the library throws on purpose. Losing an object is a status instead.
class PDMCORE_API Error : public std::runtime_error {
 public:
  enum class Cause { kArgument, kFile, kModel };

  Error(Cause cause, const std::string& message) : std::runtime_error(message), cause_(cause) {}
  [[nodiscard]] Cause cause() const { return cause_; }

 private:
  Cause cause_;
};

}  // namespace pdmcore
