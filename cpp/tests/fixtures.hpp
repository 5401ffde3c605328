// The stored models and their picture, and a way to check. The core's tests have no dependencies.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>
#include <vector>

#include "base/numeric.hpp"
#include "pdmcore/pdmcore.hpp"

#define CHECK(condition) ::pdmcore::test::check(condition, #condition, __FILE__, __LINE__)

namespace pdmcore::test {

inline void check(bool holds, const char* text, const char* file, int line) {
  if (holds) return;
  std::fprintf(stderr, "%s:%d: failed: %s\n", file, line, text);
  std::abort();
}

inline constexpr const char* kKinds[] = {"cascade",        "asm",       "aam",
                                         "aam_appearance", "cascade_2", "network_2",
                                         "cascade_3",      "network_3", "staged_3"};

inline std::string stored(const std::string& name) { return PDMCORE_STORED "/" + name; }
inline Model stored_model(const std::string& kind) { return Model::load(stored(kind + ".pdm")); }

/// The numbers in a stored text file, as points.
inline std::vector<Point> stored_points(const std::string& name) {
  std::ifstream file(stored(name));
  std::vector<Point> points;
  for (Point point; file >> point.x >> point.y;) points.push_back(point);
  CHECK(!points.empty());
  return points;
}

struct Picture {
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> rgb;
  Box box = bounds(stored_points("hand.txt"));

  Picture() {
    std::ifstream file(stored("hand.ppm"), std::ios::binary);
    std::string word;
    file >> word >> width >> height >> word;
    rgb.resize(std::size_t{3} * width * height);
    CHECK(file.ignore().read(reinterpret_cast<char*>(rgb.data()), std::ssize(rgb)).good());
  }

  [[nodiscard]] ImageView view() const {
    return pdmcore::view(rgb.data(), width, height, PixelFormat::kRgb);
  }
};

inline bool is_sound(const Fit& fit) {
  const auto is_finite = [](float value) { return std::isfinite(value); };
  return std::ranges::all_of(fit.points, [](Point p) { return std::isfinite(p.x + p.y); }) &&
         std::ranges::all_of(fit.uncertainty, [](float error) { return error >= 0; }) &&
         std::ranges::all_of(fit.depth, is_finite) &&
         std::ranges::all_of(fit.attributes, is_finite) && fit.confidence >= 0 &&
         fit.confidence <= 1;
}

}  // namespace pdmcore::test
