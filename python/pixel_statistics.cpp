// Statistics of a deep image's values, from a grid of its pixels. images/levels.py finds a
// picture's black and white from them.
#include <cstring>

#include "base/numeric.hpp"
#include "binding.hpp"

namespace pdmcore::binding {
namespace {

// The values' span is cut into this many bins, so that 256 levels stay apart.
constexpr int kBins = 512;
// The share of the values that lie at or below the top of a picture's bulk.
constexpr double kBulkShare = 0.95;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Pixels within a box, so many a side.
struct Grid {
  Box box;
  int side = 0;
};

template <typename Value>
double read(const std::uint8_t* at) {
  Value value;
  std::memcpy(&value, at, sizeof value);
  return static_cast<double>(value);
}

// Calls visit(less, more) with each value and its diagonal neighbour's, if both are finite.
template <typename Value, typename Visit>
void visit_pairs(const ImageView& image, const Grid& grid, Visit visit) {
  const std::ptrdiff_t diagonal =
      (image.height > 1 ? image.row_stride : 0) + (image.width > 1 ? image.pixel_stride : 0);
  const std::array<std::ptrdiff_t, 3> offsets{image.blue, image.green, image.red};
  const auto channels = std::span(offsets).first(image.blue == image.red ? 1 : 3);
  const int rows = std::min(grid.side, image.height);
  const int columns = std::min(grid.side, image.width);
  const auto place = [](int i, int count, float low, float high, int size) {
    const float share = (static_cast<float>(i) + 0.5F) / static_cast<float>(count);
    const auto last = static_cast<float>(std::max(size - 2, 0));
    return static_cast<int>(bounded(low + share * (high - low), 0, last));
  };
  for (int row = 0; row < rows; ++row) {
    const int y = place(row, rows, grid.box.top, grid.box.bottom, image.height);
    for (int column = 0; column < columns; ++column) {
      const int x = place(column, columns, grid.box.left, grid.box.right, image.width);
      const std::uint8_t* pixel = image.pixels + y * image.row_stride + x * image.pixel_stride;
      for (const std::ptrdiff_t channel : channels) {
        const double value = read<Value>(pixel + channel);
        const double neighbour = read<Value>(pixel + diagonal + channel);
        if (!std::isfinite(value - neighbour)) continue;
        visit(std::min(value, neighbour), std::max(value, neighbour));
      }
    }
  }
}

// The lowest and highest values that a neighbour bears out.
struct Extremes {
  double low = kInfinity;
  double high = -kInfinity;

  void add(double less, double more) {
    low = std::min(low, more);
    high = std::max(high, less);
  }
};

// The fields of `Statistics` in images/levels.py. `for_each` visits the pairs.
template <typename ForEach>
py::tuple statistics_of(ForEach for_each) {
  Extremes of_detail;
  Extremes of_all;
  for_each([&](double less, double more) {
    of_all.add(less, more);
    if (less < more) of_detail.add(less, more);
  });
  const Extremes& chosen = of_detail.low < of_detail.high ? of_detail : of_all;
  const double low = std::min(chosen.low, chosen.high);
  const double high = std::max(chosen.low, chosen.high);
  const double width = (high - low) / kBins;
  if (!(std::isfinite(width) && std::isfinite(1 / width))) {
    const double level = std::isfinite(low) ? low : 0;
    return py::make_tuple(level, level, level, level, 1, kInfinity);
  }

  std::array<int, kBins> counts{};
  double count = 0;
  double sum = 0;
  double squares = 0;
  double differences = 0;
  for_each([&](double less, double more) {
    if (less < low || more > high) return;
    const double place = (less - low) / width;
    ++counts[std::min(static_cast<int>(place), kBins - 1)];
    count += 1;
    sum += place;
    squares += place * place;
    differences += (more - less) / width;
  });
  const auto quantile = [&](double share) {
    int bins = 0;
    for (double passed = 0; passed < share * count;) passed += counts[bins++];
    return low + bins * width;
  };
  const double roughness = differences / std::sqrt(count * squares - sum * sum);
  return py::make_tuple(low, high, quantile(0.5), quantile(kBulkShare),
                        kBins - std::ranges::count(counts, 0), roughness);
}

// Of a grid across the image, and of another within `box` if there is one.
py::tuple pixel_statistics(const py::array& array, int side, const std::optional<Sides>& box,
                           int box_side, double ceiling) {
  const ImageView image = view_array(array, false, {depth_of(array)});
  const Box whole{0, 0, static_cast<float>(image.width), static_cast<float>(image.height)};
  const std::array grids{Grid{whole, side}, box ? Grid{as_box(*box), box_side} : Grid{}};
  const auto of_type = [&]<typename Value>(Value /*type*/) {
    return statistics_of([&](auto visit) {
      for (const Grid& grid : grids) {
        visit_pairs<Value>(image, grid, [&](double less, double more) {
          if (more <= ceiling) visit(less, more);
        });
      }
    });
  };
  if (image.range.depth == Depth::kUint16) return of_type(std::uint16_t{});
  if (image.range.depth == Depth::kInt16) return of_type(std::int16_t{});
  if (image.range.depth == Depth::kFloat32) return of_type(float{});
  return of_type(double{});
}

}  // namespace

void bind_pixel_statistics(py::module_& module) {
  module.def("pixel_statistics", pixel_statistics);
}

}  // namespace pdmcore::binding
