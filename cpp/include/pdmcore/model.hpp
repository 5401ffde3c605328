#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "pdmcore/export.h"

namespace pdmcore {

struct ModelData;

inline namespace PDMCORE_ABI {

/// A trained fitter of any kind. Immutable: copies are cheap and share their data, and any number
/// of threads may use one at once, each through its own Fitter or Tracker.
class PDMCORE_API Model {
 public:
  /// Throws Error if the file cannot be read, is damaged, or comes from a newer release.
  static Model load(const std::filesystem::path& path);
  /// As `load`, from a file's contents, which may be freed afterwards.
  static Model from_bytes(std::span<const std::byte> bytes);

  /// "cascade", "network", "asm" or "aam".
  [[nodiscard]] std::string_view kind() const;
  [[nodiscard]] int point_count() const;
  [[nodiscard]] int mode_count() const;
  /// The number of steps in one whole fit.
  [[nodiscard]] int step_count() const;
  /// The most iterations that those steps can take.
  [[nodiscard]] int max_iterations() const;
  /// Whether `find` and a Tracker can look for objects by themselves.
  [[nodiscard]] bool has_detector() const;
  /// Whether any part reads colour. If none does, grey frames give fits that are as good.
  [[nodiscard]] bool uses_colour() const;
  /// Whether its fits have a `depth`.
  [[nodiscard]] bool has_depth() const;
  /// The number of a fit's `attributes`.
  [[nodiscard]] int attribute_count() const;
  /// An attribute's name, in UTF-8.
  [[nodiscard]] const std::string& attribute_name(int index) const;

 private:
  friend struct pdmcore::ModelData;
  std::shared_ptr<const ModelData> data_;
};

}  // namespace PDMCORE_ABI
}  // namespace pdmcore
