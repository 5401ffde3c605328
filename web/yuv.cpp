// Converts 4:2:0 video to RGBA, since a browser takes milliseconds to do it through a canvas.
#include <emscripten.h>
#include <wasm_simd128.h>

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace {

constexpr int kPixelsAtOnce = 16;
// Bytes are shifted up by this much, and multiplied by gains with so many fractional bits.
constexpr int kByteShift = 7;
constexpr int kGainBits = 13;
// A rounding product drops 15 bits, so a level keeps this many fractional bits.
constexpr int kLevelBits = kByteShift + kGainBits - 15;

// Takes bytes to their share of a level: (byte - zero) * gain.
class Term {
 public:
  Term(std::int16_t zero, float gain)
      : zero_(wasm_i16x8_splat(zero)),
        gain_(wasm_i16x8_splat(static_cast<std::int16_t>(std::lround(gain * (1 << kGainBits))))) {}

  v128_t operator()(v128_t bytes) const {
    return wasm_i16x8_q15mulr_sat(wasm_i16x8_shl(wasm_i16x8_sub(bytes, zero_), kByteShift), gain_);
  }

 private:
  v128_t zero_;
  v128_t gain_;
};

v128_t zip_low(v128_t a, v128_t b) { return wasm_i16x8_shuffle(a, b, 0, 8, 1, 9, 2, 10, 3, 11); }
v128_t zip_high(v128_t a, v128_t b) { return wasm_i16x8_shuffle(a, b, 4, 12, 5, 13, 6, 14, 7, 15); }

v128_t zip_low_bytes(v128_t a, v128_t b) {
  return wasm_i8x16_shuffle(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
}
v128_t zip_high_bytes(v128_t a, v128_t b) {
  return wasm_i8x16_shuffle(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
}

// One channel of 16 pixels. Each two of them share a chroma term.
v128_t channel(v128_t left_luma, v128_t right_luma, v128_t chroma) {
  const v128_t rounded = wasm_i16x8_add(chroma, wasm_i16x8_splat(1 << (kLevelBits - 1)));
  const v128_t left = wasm_i16x8_add(left_luma, zip_low(rounded, rounded));
  const v128_t right = wasm_i16x8_add(right_luma, zip_high(rounded, rounded));
  return wasm_u8x16_narrow_i16x8(wasm_i16x8_shr(left, kLevelBits),
                                 wasm_i16x8_shr(right, kLevelBits));
}

void store_pixels(v128_t red, v128_t green, v128_t blue, std::uint8_t* out) {
  const v128_t opaque = wasm_u8x16_splat(255);
  const v128_t red_green[] = {zip_low_bytes(red, green), zip_high_bytes(red, green)};
  const v128_t blue_alpha[] = {zip_low_bytes(blue, opaque), zip_high_bytes(blue, opaque)};
  for (int half = 0; half < 2; ++half) {
    wasm_v128_store(out + 32 * half, zip_low(red_green[half], blue_alpha[half]));
    wasm_v128_store(out + 32 * half + 16, zip_high(red_green[half], blue_alpha[half]));
  }
}

}  // namespace

/// `planes` is I420 or NV12 with no padding. Both sides must be even, and the width at least 16.
/// The shares are those of red and blue in luma, which define the matrix (ITU-T H.273).
extern "C" EMSCRIPTEN_KEEPALIVE void yuv_to_rgba(const std::uint8_t* planes, int width, int height,
                                                 bool is_nv12, bool is_full_range, float red_share,
                                                 float blue_share, std::uint8_t* rgba) {
  const float span = is_full_range ? 2.0F : 2.0F * 255 / 224;
  const float green_share = 1 - red_share - blue_share;
  const Term luma = is_full_range ? Term(0, 1) : Term(16, 255.0F / 219);
  const Term red_from_v(128, span * (1 - red_share));
  const Term blue_from_u(128, span * (1 - blue_share));
  const Term green_from_u(128, -span * (1 - blue_share) * blue_share / green_share);
  const Term green_from_v(128, -span * (1 - red_share) * red_share / green_share);

  const int area = width * height;
  const std::uint8_t* chroma = planes + area;
  for (int y = 0; y < height; ++y) {
    for (int next = 0; next < width; next += kPixelsAtOnce) {
      const int x = std::min(next, width - kPixelsAtOnce);  // the last run may overlap
      const int block = y / 2 * (width / 2) + x / 2;
      v128_t u;
      v128_t v;
      if (is_nv12) {
        const v128_t pairs = wasm_v128_load(chroma + 2 * block);
        u = wasm_v128_and(pairs, wasm_i16x8_splat(255));
        v = wasm_u16x8_shr(pairs, 8);
      } else {
        u = wasm_u16x8_load8x8(chroma + block);
        v = wasm_u16x8_load8x8(chroma + area / 4 + block);
      }
      const int pixel = y * width + x;
      const v128_t left = luma(wasm_u16x8_load8x8(planes + pixel));
      const v128_t right = luma(wasm_u16x8_load8x8(planes + pixel + 8));
      store_pixels(channel(left, right, red_from_v(v)),
                   channel(left, right, wasm_i16x8_add(green_from_u(u), green_from_v(v))),
                   channel(left, right, blue_from_u(u)), rgba + 4 * pixel);
    }
  }
}
