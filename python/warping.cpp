// Draws a training example: reads a picture through a coarse grid of places.
//
// OpenCV's remap needs a place for every pixel, and takes three times as long to make and read
// them.
#include <cmath>

#include "binding.hpp"

namespace pdmcore::binding {
namespace {

constexpr int kFractionBits = 16;  // of a place
constexpr int kWeightBits = 8;     // of an interpolation's weights
constexpr float kMaxPlace = 1e9F;
constexpr int kMaxCellSide = 4096;

struct Place {
  std::int64_t x = 0;
  std::int64_t y = 0;
};

Place fixed(Point point) {
  constexpr float kOne = 1 << kFractionBits;
  return {static_cast<std::int64_t>(point.x * kOne), static_cast<std::int64_t>(point.y * kOne)};
}

// Packed rows of pixels. A place beyond them reads the nearest edge.
template <int kChannels>
class Picture {
 public:
  explicit Picture(const Array<std::uint8_t>& pixels)
      : pixels_(pixels.data()),
        stride_(pixels.shape(1) * kChannels),
        last_{(pixels.shape(1) - 1) << kFractionBits, (pixels.shape(0) - 1) << kFractionBits} {}

  // Writes `count` pixels along a line, and returns their end.
  std::uint8_t* read_line(Place place, Place step, int count, std::uint8_t* out) const {
    const Place end{place.x + count * step.x, place.y + count * step.y};
    // The members are copied, since a compiler must assume that writing a byte changes them.
    const Picture self = *this;
    if (is_inside(place) && is_inside(end)) {
      for (int i = 0; i < count; ++i, place.x += step.x, place.y += step.y, out += kChannels) {
        self.read(place, kChannels, self.stride_, out);
      }
      return out;
    }
    for (int i = 0; i < count; ++i, place.x += step.x, place.y += step.y, out += kChannels) {
      const Place held{std::clamp<std::int64_t>(place.x, 0, self.last_.x),
                       std::clamp<std::int64_t>(place.y, 0, self.last_.y)};
      const std::ptrdiff_t right = held.x < self.last_.x ? kChannels : 0;
      self.read(held, right, held.y < self.last_.y ? self.stride_ : 0, out);
    }
    return out;
  }

 private:
  [[nodiscard]] bool is_inside(Place place) const {
    return place.x >= 0 && place.y >= 0 && place.x < last_.x && place.y < last_.y;
  }

  // Bilinear. `right` and `below` lead from a pixel to those neighbours.
  void read(Place place, std::ptrdiff_t right, std::ptrdiff_t below, std::uint8_t* out) const {
    const std::uint8_t* pixel =
        pixels_ + (place.y >> kFractionBits) * stride_ + (place.x >> kFractionBits) * kChannels;
    const int across = static_cast<std::uint8_t>(place.x >> (kFractionBits - kWeightBits));
    const int down = static_cast<std::uint8_t>(place.y >> (kFractionBits - kWeightBits));
    const auto blend = [](int first, int second, int share) {
      return (first << kWeightBits) + (second - first) * share;
    };
    constexpr int kHalf = 1 << (2 * kWeightBits - 1);
    for (int channel = 0; channel < kChannels; ++channel, ++pixel) {
      const int top = blend(pixel[0], pixel[right], across);
      const int bottom = blend(pixel[below], pixel[below + right], across);
      out[channel] =
          static_cast<std::uint8_t>((blend(top, bottom, down) + kHalf) >> (2 * kWeightBits));
    }
  }

  const std::uint8_t* pixels_;
  std::ptrdiff_t stride_;
  Place last_;
};

template <int kChannels>
void draw(const Array<std::uint8_t>& image, const Floats& nodes, int side, std::uint8_t* out) {
  const Picture<kChannels> picture(image);
  const std::span<const Point> places = as_points(nodes);
  const py::ssize_t rows = nodes.shape(0);
  const py::ssize_t columns = nodes.shape(1);
  const float per_pixel = 1 / static_cast<float>(side);

  const py::gil_scoped_release released;
  for (py::ssize_t y = 0; y < (rows - 1) * side; ++y) {
    const Point* above = &places[y / side * columns];
    const Point* below = above + columns;
    const float down = static_cast<float>(y % side) * per_pixel;
    Point left = above[0] + (below[0] - above[0]) * down;
    for (py::ssize_t column = 1; column < columns; ++column) {
      const Point right = above[column] + (below[column] - above[column]) * down;
      out = picture.read_line(fixed(left), fixed((right - left) * per_pixel), side, out);
      left = right;
    }
  }
}

// `nodes` (rows, columns, 2) are the places in `image` that every `side`th pixel shows, from the
// first. The result ends just before the last row and column of nodes.
Array<std::uint8_t> warp(const Array<std::uint8_t>& image, const Floats& nodes, int side) {
  const bool has_colour = image.ndim() == 3 && image.shape(2) == 3;
  require((image.ndim() == 2 || has_colour) && image.size() > 0,
          "the image must be (height, width) or (height, width, 3), and not empty");
  require(nodes.ndim() == 3 && nodes.shape(0) > 1 && nodes.shape(1) > 1 && nodes.shape(2) == 2,
          "nodes must be (rows, columns, 2), with two rows and columns or more");
  require(std::all_of(nodes.data(), nodes.data() + nodes.size(),
                      [](float value) { return std::abs(value) < kMaxPlace; }),
          "a node is NaN, infinite or far out of range");
  require(side >= 1 && side <= kMaxCellSide, "side must be from 1 to 4096");

  std::vector<py::ssize_t> shape{(nodes.shape(0) - 1) * side, (nodes.shape(1) - 1) * side};
  if (has_colour) shape.push_back(3);
  Array<std::uint8_t> drawn(shape);
  (has_colour ? draw<3> : draw<1>)(image, nodes, side, drawn.mutable_data());
  return drawn;
}

}  // namespace

void bind_warping(py::module_& module) { module.def("warp", warp, "image"_a, "nodes"_a, "side"_a); }

}  // namespace pdmcore::binding
