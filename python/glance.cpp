// A few figures on the values of a deep image, from a few hundred of its pixels. From them,
// images/levels.py settles most pictures' black and white in a few microseconds.
#include <cstring>

#include "base/numeric.hpp"
#include "binding.hpp"

namespace pdmcore::binding {
namespace {

// Pixels a side that are read within the box, and across the whole image.
constexpr int kBoxGrid = 10;
constexpr int kImageGrid = 4;
constexpr int kMostPairs = 3 * (kBoxGrid * kBoxGrid + kImageGrid * kImageGrid);
// The values' span is cut into this many bins, so that 256 levels stay apart.
constexpr int kBins = 512;

// Values, each with its diagonal neighbour's. Pairs that are not finite are left out.
struct Pairs {
  std::array<double, kMostPairs> values;
  std::array<double, kMostPairs> neighbours;
  int count = 0;
};

// Calls visit(pixel) on a grid within the box, keeping off the image's last row and column.
template <typename Visit>
void for_each_on_grid(const ImageView& image, const Box& box, int side, Visit visit) {
  const auto place = [side](int i, float low, float high, int size) {
    const float share = (static_cast<float>(i) + 0.5F) / static_cast<float>(side);
    const auto last = static_cast<float>(std::max(size - 2, 0));
    return static_cast<int>(bounded(low + share * (high - low), 0, last));
  };
  for (int row = 0; row < side; ++row) {
    const std::uint8_t* start =
        image.pixels + place(row, box.top, box.bottom, image.height) * image.row_stride;
    for (int column = 0; column < side; ++column) {
      visit(start + place(column, box.left, box.right, image.width) * image.pixel_stride);
    }
  }
}

Box whole(const ImageView& image) {
  return {0, 0, static_cast<float>(image.width), static_cast<float>(image.height)};
}

// Calls work(read), where read(address) gives the value there.
template <typename Work>
auto with_reader(Depth depth, Work work) {
  const auto as = [&]<typename Value>(Value /*type*/) {
    return work([](const std::uint8_t* at) {
      Value value;
      std::memcpy(&value, at, sizeof value);
      return static_cast<double>(value);
    });
  };
  if (depth == Depth::kUint16) return as(std::uint16_t{});
  if (depth == Depth::kInt16) return as(std::int16_t{});
  if (depth == Depth::kFloat32) return as(float{});
  return as(double{});
}

void read_pairs(const ImageView& image, const Box& box, Pairs& pairs) {
  const std::ptrdiff_t diagonal =
      image.width > 1 && image.height > 1 ? image.row_stride + image.pixel_stride : 0;
  const std::array<std::ptrdiff_t, 3> offsets{image.blue, image.green, image.red};
  const auto channels = std::span(offsets).first(image.blue == image.red ? 1 : 3);
  with_reader(image.range.depth, [&](auto read) {
    int count = 0;
    const auto take = [&](const std::uint8_t* pixel) {
      for (const std::ptrdiff_t channel : channels) {
        const double value = pairs.values[count] = read(pixel + channel);
        const double neighbour = pairs.neighbours[count] = read(pixel + diagonal + channel);
        if (std::isfinite(value - neighbour)) ++count;
      }
    };
    for_each_on_grid(image, box, kBoxGrid, take);
    for_each_on_grid(image, whole(image), kImageGrid, take);
    pairs.count = count;
  });
}

// The fields of `Glance` in images/levels.py, or None if the values are all alike.
py::object glance(const py::array& array, const Sides& box, double tail) {
  Pairs pairs;
  read_pairs(view_array(array, false, {depth_of(array)}), as_box(box), pairs);
  const int count = pairs.count;
  double low = std::numeric_limits<double>::infinity();
  double high = -low;
  double differences = 0;
  for (int i = 0; i < count; ++i) {
    low = std::min(low, std::max(pairs.values[i], pairs.neighbours[i]));
    high = std::max(high, std::min(pairs.values[i], pairs.neighbours[i]));
    differences += std::abs(pairs.values[i] - pairs.neighbours[i]);
  }
  const double width = (high - low) / kBins;
  if (!(width > 0 && std::isfinite(width) && std::isfinite(1 / width))) return py::none();

  std::array<std::uint16_t, kBins> counts{};
  std::int64_t sum = 0;
  std::int64_t squares = 0;
  for (int i = 0; i < count; ++i) {
    const auto bin =
        static_cast<int>(std::clamp((pairs.values[i] - low) * (1 / width), 0.0, kBins - 1.0));
    ++counts[bin];
    sum += bin;
    squares += bin * bin;
  }
  const double mean = static_cast<double>(sum) / count;
  const double variance = static_cast<double>(squares) / count - mean * mean;

  // The end bins may hold padding, so the bulk leaves them out, and then a tail at each end.
  const int left_out = static_cast<int>(tail * (count - counts.front() - counts.back()));
  int first = 1;
  for (int passed = counts[first]; passed <= left_out && first < kBins - 2;)
    passed += counts[++first];
  int last = kBins - 2;
  for (int passed = counts[last]; passed <= left_out && last > first;) passed += counts[--last];
  return py::make_tuple(low, high, low + first * width, low + (last + 1) * width,
                        kBins - std::ranges::count(counts, 0),
                        differences / count / (width * std::sqrt(variance)));
}

// The share of a grid of pixels' values that lie outside a range.
double share_outside(const py::array& array, double black, double white, int side) {
  const ImageView image = view_array(array, false, {depth_of(array)});
  return with_reader(image.range.depth, [&](auto read) {
    int outside = 0;
    for_each_on_grid(image, whole(image), side, [&](const std::uint8_t* pixel) {
      for (const std::ptrdiff_t channel : {image.blue, image.green, image.red}) {
        const double value = read(pixel + channel);
        outside += value < black || value > white ? 1 : 0;
      }
    });
    return outside / (3.0 * side * side);
  });
}

}  // namespace

void bind_glance(py::module_& module) {
  module.def("glance", glance);
  module.def("share_outside", share_outside);
}

}  // namespace pdmcore::binding
