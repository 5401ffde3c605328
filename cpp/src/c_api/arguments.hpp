// From what a C program passes to what the C++ API takes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "c_api/errors.hpp"
#include "pdmcore/pdmcore.hpp"

struct pdm_model {
  pdmcore::Model model;
};

namespace pdmcore::c_api {

static_assert(PDM_FLOAT64 == static_cast<int>(Depth::kFloat64));
static_assert(sizeof(pdm_box) == sizeof(Box) && sizeof(double) == sizeof(Seconds));
static_assert(sizeof(pdm_point) == sizeof(Point) && sizeof(pdm_pin) == sizeof(Pin));
static_assert(PDM_UYVY == static_cast<int>(PixelFormat::kUyvy) &&
              PDM_DEADLINE == static_cast<int>(Status::kDeadline));

// A field that was added in a struct's final padding would not change `struct_size`, so it would be
// read from the padding of programs that were built earlier. Each struct must end with its last
// field.
#define PDMCORE_ENDS_WITH(type, field)                                       \
  static_assert(offsetof(type, field) + sizeof(type::field) == sizeof(type), \
                #type " ends in padding")
PDMCORE_ENDS_WITH(pdm_image, chroma_pixel_stride);
PDMCORE_ENDS_WITH(pdm_fit_options, step_times);
PDMCORE_ENDS_WITH(pdm_search_options, step_times);
PDMCORE_ENDS_WITH(pdm_frame_options, step_times);
#undef PDMCORE_ENDS_WITH

// No struct will grow to this many bytes, so a larger `struct_size` was never set.
inline constexpr std::size_t kMaxStructSize = 4096;

/// Reads a struct from a program built with any version of the header.
/// Fields that an older struct lacks are zero. Fields that only a newer one has must be zero.
template <typename T>
T read(const T* given) {
  T own{};
  if (given == nullptr) return own;
  const std::size_t size = given->struct_size;
  require(size >= sizeof size && size <= kMaxStructSize,
          "struct_size must be set to the size of the struct");
  std::memcpy(&own, given, std::min(size, sizeof own));
  const auto* bytes = reinterpret_cast<const char*>(given);
  for (std::size_t i = sizeof own; i < size; ++i) {
    require(bytes[i] == 0, "a struct sets a field that this older library does not have");
  }
  return own;
}

inline ValueRange range_of(const pdm_image& image) {
  require(image.depth >= PDM_UINT8 && image.depth <= PDM_FLOAT64, "the image's depth is unknown");
  const auto depth = static_cast<Depth>(image.depth);
  if (depth == Depth::kUint8) return {};
  if (image.black != 0 || image.white != 0) return {depth, image.black, image.white};
  if (depth == Depth::kUint16) return {depth, 0, UINT16_MAX};
  if (depth == Depth::kInt16) return {depth, INT16_MIN, INT16_MAX};
  return {depth, 0, 1};
}

inline ImageView as_view(const pdm_image* given) {
  const pdm_image image = read(&present(given));
  require(image.format >= PDM_GREY && image.format <= PDM_UYVY, "the pixel format is unknown");
  require(image.matrix == PDM_BT601 || image.matrix == PDM_BT709, "the matrix is unknown");
  ImageView own = view(image.pixels, image.width, image.height,
                       static_cast<PixelFormat>(image.format), image.row_stride, range_of(image));
  if (image.u != nullptr) {
    require(image.format >= PDM_NV12 && image.format <= PDM_I420, "only planar YUV has u and v");
    require(image.chroma_row_stride != 0 && image.chroma_pixel_stride != 0,
            "u and v need their strides");
    own.chroma = {.u = static_cast<const std::uint8_t*>(image.u),
                  .v = static_cast<const std::uint8_t*>(image.v),
                  .row_stride = image.chroma_row_stride,
                  .pixel_stride = image.chroma_pixel_stride};
  }
  own.chroma.matrix = static_cast<YuvMatrix>(image.matrix);
  own.chroma.full_range = image.full_range != 0;
  return own;
}

inline Box as_box(pdm_box box) { return {box.left, box.top, box.right, box.bottom}; }

/// A C array of points, pins or boxes as its C++ twin. An empty one may be null.
template <typename Twin, typename Item>
std::span<const Twin> as_span(const Item* items, std::size_t count) {
  if (count == 0) return {};
  return {reinterpret_cast<const Twin*>(&present(items)), count};
}

inline std::span<Seconds> as_span(pdm_step_times times) {
  if (times.count == 0) return {};
  return {reinterpret_cast<Seconds*>(&present(times.seconds)), times.count};
}

template <typename T, typename Value>
std::optional<T> unless_zero(Value value) {
  return value == 0 ? std::nullopt : std::optional(T(value));
}

/// A field that has a flag to say whether it is set.
template <typename T, typename Value>
std::optional<T> if_set(std::int32_t flag, Value value) {
  return flag == 0 ? std::nullopt : std::optional(T(value));
}

}  // namespace pdmcore::c_api
