// Bilinear samples of a plane.
#pragma once

#include "simd/kernels.hpp"
#include "simd/vectors/vector.hpp"

// NOLINTBEGIN(misc-definitions-in-headers)
namespace pdmcore {
namespace {

// The positions of 16 samples: the even ones, then the odd ones.
struct Positions {
  Vector x[2];
  Vector y[2];
};

// Where 16 samples lie in a plane's memory, and between its pixels.
struct Places {
  alignas(32) std::uint32_t offsets[2][kLanes];
  Vector across;  ///< the fraction f, with 15 bits
  Vector down;    ///< the bytes 64 − f and f
};

// Samples go in batches: first all the addresses, then all the loads. Separate loads beat the
// gather instruction, which is slow on AMD, and on Intel since the Downfall fix.
class Sampler {
 public:
  static constexpr int kBatch = 16;

  explicit Sampler(const Plane& plane)
      : pairs_(plane.pairs),
        last_x_(splat32((plane.width - 1) << 16)),
        last_y_(splat32((plane.height - 1) << 16)),
        strides_(splat32(1 | plane.stride << 16)) {}

  // `next()` gives the next Positions, and `put(samples)` takes the next vector of samples.
  template <bool kClamp, typename Next, typename Put>
  void sample(int vectors, Next next, Put put) const {
    Places batch[kBatch];
    for (; vectors > 0; vectors -= kBatch) {
      const int size = vectors < kBatch ? vectors : kBatch;
      for (int i = 0; i < size; ++i) locate<kClamp>(next(), batch[i]);
      for (int i = 0; i < size; ++i) put(interpolate(batch[i]));
    }
  }

  template <bool kClamp>
  void locate(Positions at, Places& out) const {
    for (int k = 0; k < 2; ++k) {
      if constexpr (kClamp) {
        at.x[k] = min32(max32(at.x[k], zeros()), last_x_);
        at.y[k] = min32(max32(at.y[k], zeros()), last_y_);
      }
      store(out.offsets[k], weigh_pairs16(zip_odd16(at.x[k], at.y[k]), strides_));
    }
    out.across = shift_right16(zip_even16(at.x[0], at.x[1]), 1);
    const Vector down = shift_right16(zip_even16(at.y[0], at.y[1]), 10);
    out.down = add16(shift_left16(down, 8), subtract16(splat16(64), down));
  }

  [[nodiscard]] Half corners(const std::uint32_t* offsets) const {
    return load_lanes(pairs_ + offsets[0], pairs_ + offsets[1], pairs_ + offsets[2],
                      pairs_ + offsets[3]);
  }

  [[nodiscard]] Vector interpolate(const Places& places) const {
    const Vector even = join(corners(places.offsets[0]), corners(places.offsets[0] + 4));
    const Vector odd = join(corners(places.offsets[1]), corners(places.offsets[1] + 4));
    const Vector left = weigh_pairs8(zip_even16(even, odd), places.down);
    const Vector right = weigh_pairs8(zip_odd16(even, odd), places.down);
    const Vector rise = multiply_fraction16(subtract16(right, left), places.across);
    return shift_right16(add16(left, rise), 2);
  }

 private:
  const std::uint16_t* pairs_;
  Vector last_x_;
  Vector last_y_;
  Vector strides_;
};

// One coordinate of a grid. Each half of a vector has one row's even samples.
class Axis {
 public:
  Axis(std::uint32_t origin, std::uint32_t across, std::uint32_t down, int columns, int rows,
       int size)
      : to_odd_(splat32(across)), to_strip_(splat32(across * kLanes)), to_rows_(splat32(2 * down)) {
    static constexpr std::int32_t kEven[kLanes] = {0, 2, 4, 6, 0, 2, 4, 6};
    here_ = top_ =
        add32(low_high(splat32(origin), splat32(origin + down)), multiply32(load(kEven), to_odd_));
    const auto wide = [](std::uint32_t value) { return std::int64_t{static_cast<int>(value)}; };
    const std::int64_t run = wide(across) * (columns - 1);
    const std::int64_t fall = wide(down) * (rows - 1);
    const std::int64_t least = wide(origin) + (run < 0 ? run : 0) + (fall < 0 ? fall : 0);
    inside_ = least >= 0 && 2 * wide(origin) + run + fall - least <= (size - 1) << 16;
  }

  /// Whether the whole grid lies from 0 to `size` − 1.
  [[nodiscard]] bool inside() const { return inside_; }
  /// Gives the next two rows of a strip of kLanes columns.
  void take(Vector (&out)[2]) {
    out[0] = here_;
    out[1] = add32(here_, to_odd_);
    here_ = add32(here_, to_rows_);
  }
  void next_strip() { here_ = top_ = add32(top_, to_strip_); }

 private:
  Vector to_odd_;
  Vector to_strip_;
  Vector to_rows_;
  Vector top_;
  Vector here_;
  bool inside_;
};

// Strip by strip, finding each one's places while the one before is read. With a fixed number of
// rows there is only one loop whose end the processor has to guess.
template <int kRows, bool kClamp>
PDMCORE_INLINE void sample_strips(const Sampler& sampler, Axis x, Axis y, int columns,
                                  std::int16_t* out, std::ptrdiff_t out_stride) {
  Places places[kRows / 2];
  const auto locate = [&](Places& some) {
    Positions at;
    x.take(at.x);
    y.take(at.y);
    sampler.locate<kClamp>(at, some);
  };
  for (Places& some : places) locate(some);
  for (const std::int16_t* end = out + columns; out != end; out += kLanes) {
    x.next_strip();
    y.next_strip();
    PDMCORE_UNROLL(1)
    for (int row = 0; row < kRows; row += 2) {
      const Vector samples = sampler.interpolate(places[row / 2]);
      locate(places[row / 2]);
      store_half(out + row * out_stride, low(samples));
      store_half(out + (row + 1) * out_stride, high(samples));
    }
  }
}

template <int kRows>
PDMCORE_FLATTEN void sample_rows(const Plane& plane, Fixed origin, Fixed across, Fixed down,
                                 int columns, std::int16_t* out, int out_stride) {
  const Sampler sampler(plane);
  const Axis x(origin.x, across.x, down.x, columns, kRows, plane.width);
  const Axis y(origin.y, across.y, down.y, columns, kRows, plane.height);
  if (x.inside() && y.inside()) {
    sample_strips<kRows, false>(sampler, x, y, columns, out, out_stride);
  } else {
    sample_strips<kRows, true>(sampler, x, y, columns, out, out_stride);
  }
}

void sample_grid(const Plane& plane, Fixed origin, Fixed across, Fixed down, int columns, int rows,
                 std::int16_t* out, int out_stride) {
  constexpr int kBand = 2 * kBlurredSide;
  while (rows > 0) {
    const int some = rows >= kBand ? kBand : 2;
    (some == kBand ? sample_rows<kBand> : sample_rows<2>)(plane, origin, across, down, columns, out,
                                                          out_stride);
    origin = {origin.x + down.x * some, origin.y + down.y * some};
    out += some * out_stride;
    rows -= some;
  }
}

// Sixteen coordinates in fixed point: the even ones, then the odd ones. A NaN gives none above 0.
PDMCORE_INLINE void to_fixed(const float* positions, Vector (&out)[2]) {
  const auto fixed = [&](int first) {
    const Floats limited = at_most(load_floats(positions + first), splat_floats(32767));
    return truncated(multiply(limited, splat_floats(65536)));
  };
  const Vector front = low_low(fixed(0), fixed(kLanes));
  const Vector back = high_high(fixed(0), fixed(kLanes));
  // Zipping twice sorts eight lanes into the even and the odd.
  out[0] = zip_first32(zip_first32(front, back), zip_last32(front, back));
  out[1] = zip_last32(zip_first32(front, back), zip_last32(front, back));
}

PDMCORE_FLATTEN void sample_points(const Plane& plane, const float* x, const float* y, int count,
                                   std::int16_t* out) {
  constexpr int kSize = 2 * kLanes;
  const auto next = [&] {
    Positions at;
    to_fixed(x, at.x);
    to_fixed(y, at.y);
    x += kSize;
    y += kSize;
    return at;
  };
  Sampler(plane).sample<true>((count + kSize - 1) / kSize, next, [&](const Vector& samples) {
    store(out, samples);
    out += kSize;
  });
}

}  // namespace
}  // namespace pdmcore
// NOLINTEND(misc-definitions-in-headers)
