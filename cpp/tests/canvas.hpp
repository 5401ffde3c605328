// A plain frame of any size, on which the stored picture can be put.
#pragma once

#include "fixtures.hpp"

namespace pdmcore::test {

struct Canvas {
  int width;
  int height;
  std::vector<std::uint8_t> rgb;

  Canvas(int columns, int rows)
      : width(columns), height(rows), rgb(std::size_t{3} * columns * rows, 90) {}

  /// Returns the box round the pasted object's points.
  Box paste(const Picture& picture, int left, int top) {
    for (int y = 0; y < picture.height; ++y) {
      std::copy_n(&picture.rgb[3 * y * picture.width], 3 * picture.width,
                  &rgb[3 * ((top + y) * width + left)]);
    }
    const auto x = static_cast<float>(left);
    const auto y = static_cast<float>(top);
    return {picture.box.left + x, picture.box.top + y, picture.box.right + x,
            picture.box.bottom + y};
  }

  [[nodiscard]] ImageView view() const {
    return pdmcore::view(rgb.data(), width, height, PixelFormat::kRgb);
  }
};

}  // namespace pdmcore::test
