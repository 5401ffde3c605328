#include "parts/network/heat_maps.hpp"

#include <bit>
#include <numbers>

#include "base/numeric.hpp"

namespace pdmcore {
namespace {

// A cell this far below the peak holds under a thousandth of its heat, and is passed over.
constexpr float kNegligible = 7;
// The cells that set a point's place lie within this many of the hottest, each way.
constexpr int kPeakReach = 2;

// exp(x) for x ≤ 0, as (exp(x / 16))¹⁶ from a cubic. It is out by under 0.001.
float heat_of(float x) {
  const float t = std::max(x, -kNegligible) * (1.0F / 16);
  float heat = 1 + t * (1 + t * (0.5F + t * (1.0F / 6)));
  for (int i = 0; i < 4; ++i) heat *= heat;
  return heat * static_cast<float>(x >= -kNegligible);
}

// exp(x) for x ≤ 0 to within 6%, which is enough for a spread. It writes x / ln 2 into the exponent
// of a float, and lets the fraction spill into the mantissa (Schraudolph, 1999).
float rough_heat_of(float x) {
  constexpr float kBitsPerUnit = 0x1p23F * std::numbers::log2e_v<float>;
  constexpr auto kOne = std::bit_cast<std::int32_t>(1.0F);
  const auto bits = kOne + static_cast<std::int32_t>(std::max(x, -kNegligible) * kBitsPerUnit);
  return std::bit_cast<float>(bits & -static_cast<std::int32_t>(x >= -kNegligible));
}

// These two take in one cell for all the points, whose values lie side by side, and so vectorise.
void raise_peaks(const float* __restrict logs, int points, float* __restrict peaks) {
  for (int i = 0; i < points; ++i) peaks[i] = logs[i] > peaks[i] ? logs[i] : peaks[i];
}

void add_heat(const float* __restrict logs, int points, int cell, const float* __restrict peaks,
              int* __restrict peak_cells, float* __restrict row, float* __restrict column,
              float* __restrict log_odds) {
  for (int i = 0; i < points; ++i) {
    const float below = logs[i] - peaks[i];
    const float heat = rough_heat_of(below);
    row[i] += heat;
    column[i] += heat;
    log_odds[i] += heat * logs[points + i];
    const int is_peak = -static_cast<int>(below >= 0);
    peak_cells[i] = (cell & is_peak) | (peak_cells[i] & ~is_peak);
  }
}

Point mean_round_peak(const float* logs, int side, int channels, int peak_cell) {
  const float peak = logs[peak_cell * channels];
  const auto first = [](int middle) { return std::max(middle - kPeakReach, 0); };
  const auto last = [side](int middle) { return std::min(middle + kPeakReach, side - 1); };
  const int peak_x = peak_cell % side;
  const int peak_y = peak_cell / side;
  float total = 0;
  Point place;
  for (int y = first(peak_y); y <= last(peak_y); ++y) {
    for (int x = first(peak_x); x <= last(peak_x); ++x) {
      const float heat = heat_of(logs[(y * side + x) * channels] - peak);
      total += heat;
      place = place + Point{static_cast<float>(x), static_cast<float>(y)} * heat;
    }
  }
  return place * (1 / total);
}

}  // namespace

HeatMapReader::HeatMapReader(int points, int side, int channels)
    : channels_(channels),
      peaks_(points),
      peak_cells_(points),
      log_odds_(points),
      row_heats_(side, points),
      column_heats_(side, points),
      results_(points) {}

std::span<const Peak> HeatMapReader::read(const float* output) {
  const int points = static_cast<int>(results_.size());
  const int side = row_heats_.rows();
  std::copy_n(output, points, peaks_.data());
  for (int cell = 1; cell < side * side; ++cell) {
    raise_peaks(output + cell * channels_, points, peaks_.data());
  }

  std::ranges::fill(row_heats_.values(), 0.0F);
  std::ranges::fill(column_heats_.values(), 0.0F);
  std::ranges::fill(log_odds_, 0.0F);
  for (int y = 0, cell = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x, ++cell) {
      add_heat(output + cell * channels_, points, cell, peaks_.data(), peak_cells_.data(),
               row_heats_.row(y), column_heats_.row(x), log_odds_.data());
    }
  }
  for (int point = 0; point < points; ++point) results_[point] = peak_of(output, point);
  return results_;
}

Peak HeatMapReader::peak_of(const float* output, int point) const {
  const int side = row_heats_.rows();
  const Point place = mean_round_peak(output + point, side, channels_, peak_cells_[point]);
  float heat = 0;
  float squares = 0;
  for (int line = 0; line < side; ++line) {
    const Point apart = Point{static_cast<float>(line), static_cast<float>(line)} - place;
    heat += row_heats_.row(line)[point];
    squares += column_heats_.row(line)[point] * apart.x * apart.x +
               row_heats_.row(line)[point] * apart.y * apart.y;
  }
  const float middle = static_cast<float>(side - 1) / 2;
  return {.place = place - Point{middle, middle},
          .spread = std::sqrt(squares / heat),
          .visibility = sigmoid(log_odds_[point] / heat)};
}

}  // namespace pdmcore
