#include <array>
#include <cstdio>
#include <cstring>

#include "pdmcore/pdmcore.h"
#include "pdmcore/pdmcore.hpp"
#include "require.hpp"

namespace pdmcore {
namespace {

static_assert(sizeof(pdm_point) == sizeof(Point) && sizeof(pdm_pin) == sizeof(Pin));
static_assert(PDM_RGBA == static_cast<int>(PixelFormat::kRgba) &&
              PDM_DEADLINE == static_cast<int>(Status::kDeadline));

thread_local std::array<char, 1024> last_error;

pdm_status fail(pdm_status status, const char* message) {
  std::snprintf(last_error.data(), last_error.size(), "%s", message);
  return status;
}

template <typename Work>
pdm_status guarded(Work work) noexcept {
  try {
    return work();
  } catch (const Error& error) {
    if (error.cause() == Error::Cause::kArgument) return fail(PDM_ERROR_ARGUMENT, error.what());
    return fail(error.cause() == Error::Cause::kFile ? PDM_ERROR_FILE : PDM_ERROR_MODEL,
                error.what());
  } catch (const std::bad_alloc&) {
    return fail(PDM_ERROR_MEMORY, "there is not enough memory");
  } catch (const std::exception& error) {
    return fail(PDM_ERROR_ARGUMENT, error.what());
  }
}

template <typename T>
T& present(T* pointer) {
  require(pointer != nullptr, "a required pointer is null");
  return *pointer;
}

// Reads a caller's struct of any age. Fields that it lacks are zero, and so must ours be.
template <typename T>
T read(const T* given) {
  T own{};
  if (given == nullptr) return own;
  const std::size_t size = given->struct_size;
  require(size >= sizeof size && size <= 4096, "struct_size must be set to the size of the struct");
  std::memcpy(&own, given, std::min(size, sizeof own));
  const auto* bytes = reinterpret_cast<const char*>(given);
  for (std::size_t i = sizeof own; i < size; ++i) {
    require(bytes[i] == 0, "a struct sets a field that this older library does not have");
  }
  return own;
}

ImageView as_view(const pdm_image* given) {
  const pdm_image image = read(&present(given));
  require(image.format >= PDM_GREY && image.format <= PDM_RGBA, "the pixel format is unknown");
  return view(image.pixels, image.width, image.height, static_cast<PixelFormat>(image.format),
              image.row_stride);
}

Box as_box(pdm_box box) { return {box.left, box.top, box.right, box.bottom}; }

std::span<const Pin> as_pins(const pdm_pin* pins, std::size_t count) {
  if (count == 0) return {};
  return {reinterpret_cast<const Pin*>(&present(pins)), count};
}

template <typename T, typename Value>
std::optional<T> unless_zero(Value value) {
  return value == 0 ? std::nullopt : std::optional(T(value));
}

FitOptions as_options(const pdm_fit_options* given) {
  const pdm_fit_options options = read(given);
  return {.pinned = as_pins(options.pins, options.pin_count),
          .deadline = unless_zero<Seconds>(options.deadline),
          .rotate = options.rotate != 0};
}

// The C forms of the latest results.
class Results {
 public:
  const pdm_result* put(std::size_t index, const Fit& fit, const std::vector<Point>& points,
                        std::int64_t id) {
    results_[index] = {static_cast<pdm_status>(fit.status),
                       fit.confidence,
                       points.size(),
                       reinterpret_cast<const pdm_point*>(points.data()),
                       reinterpret_cast<const pdm_point*>(fit.points.data()),
                       fit.uncertainty.data(),
                       fit.parameters.size(),
                       fit.parameters.data(),
                       fit.pose.scale(),
                       fit.pose.angle(),
                       {fit.pose.shift.x, fit.pose.shift.y},
                       fit.pose.mirrored ? 1 : 0,
                       id};
    return pointers_[index] = &results_[index];
  }

  pdm_status put_one(const Fit& fit, const pdm_result*& result) {
    result = put(0, fit, fit.points, 0);
    return result->status;
  }

  [[nodiscard]] pdm_results first(std::size_t count) const { return {count, pointers_.data()}; }

 private:
  std::array<pdm_result, kMaxObjects> results_{};
  std::array<const pdm_result*, kMaxObjects> pointers_{};
};

// Sets `*handle` to what `make` returns, or to null if it throws.
template <typename Handle, typename Make>
pdm_status create(Handle** handle, Make make) {
  return guarded([&] {
    present(handle) = nullptr;
    *handle = new Handle{make()};
    return PDM_OK;
  });
}

}  // namespace
}  // namespace pdmcore

using namespace pdmcore;

struct pdm_model {
  Model model;
};

struct pdm_fitter {
  Fitter fitter;
  Results results{};
};

struct pdm_tracker {
  Tracker tracker;
  Results results{};
};

const char* pdm_last_error(void) { return last_error.data(); }

pdm_status pdm_model_load(const char* utf8_path, pdm_model** model) {
  return create(model, [&] {
    const std::string_view path(&present(utf8_path));
    return Model::load(std::u8string(path.begin(), path.end()));
  });
}

pdm_status pdm_model_from_memory(const void* bytes, size_t size, pdm_model** model) {
  return create(model, [&] {
    return Model::from_bytes({&present(static_cast<const std::byte*>(bytes)), size});
  });
}

size_t pdm_model_point_count(const pdm_model* model) {
  return model == nullptr ? 0 : model->model.point_count();
}

void pdm_model_free(pdm_model* model) { delete model; }

pdm_status pdm_fitter_new(const pdm_model* model, pdm_fitter** fitter) {
  return create(fitter, [&] { return Fitter(present(model).model); });
}

void pdm_fitter_free(pdm_fitter* fitter) { delete fitter; }

pdm_status pdm_fit_box(pdm_fitter* fitter, const pdm_image* image, pdm_box box,
                       const pdm_fit_options* options, const pdm_result** result) {
  return guarded([&] {
    present(result) = nullptr;
    const Fit& fit = present(fitter).fitter.fit(as_view(image), as_box(box), as_options(options));
    return fitter->results.put_one(fit, *result);
  });
}

pdm_status pdm_fit_points(pdm_fitter* fitter, const pdm_image* image, const pdm_point* start,
                          size_t count, const pdm_fit_options* options, const pdm_result** result) {
  return guarded([&] {
    present(result) = nullptr;
    const std::span points(reinterpret_cast<const Point*>(&present(start)), count);
    const Fit& fit = present(fitter).fitter.fit(as_view(image), points, as_options(options));
    return fitter->results.put_one(fit, *result);
  });
}

pdm_status pdm_find(pdm_fitter* fitter, const pdm_image* image, const pdm_search_options* options,
                    pdm_results* results) {
  return guarded([&] {
    present(results) = {};
    const pdm_search_options given = read(options);
    FindOptions own{.rotate = given.rotate != 0, .min_size = unless_zero<float>(given.min_size)};
    if (given.max_objects != 0) own.max_objects = given.max_objects;
    const auto fits = present(fitter).fitter.find(as_view(image), own);
    for (std::size_t i = 0; i < fits.size(); ++i)
      fitter->results.put(i, fits[i], fits[i].points, 0);
    *results = fitter->results.first(fits.size());
    return PDM_OK;
  });
}

pdm_status pdm_tracker_new(const pdm_model* model, const pdm_search_options* options,
                           pdm_tracker** tracker) {
  return create(tracker, [&] {
    const pdm_search_options given = read(options);
    TrackerOptions own{.search = given.start_only == 0,
                       .rotate = given.rotate != 0,
                       .min_size = unless_zero<float>(given.min_size)};
    if (given.max_objects != 0) own.max_objects = given.max_objects;
    if (given.smoothing != 0) own.smoothing = given.smoothing;
    if (given.memory != 0) own.memory = Seconds(given.memory);
    return Tracker(present(model).model, own);
  });
}

void pdm_tracker_free(pdm_tracker* tracker) { delete tracker; }

pdm_status pdm_tracker_start(pdm_tracker* tracker, const pdm_image* frame, pdm_box box) {
  return guarded([&] {
    return present(tracker).tracker.start(as_view(frame), as_box(box)) == nullptr ? PDM_LOST
                                                                                  : PDM_OK;
  });
}

pdm_status pdm_tracker_update(pdm_tracker* tracker, const pdm_image* frame,
                              const pdm_frame_options* options, pdm_results* tracks) {
  return guarded([&] {
    present(tracks) = {};
    const pdm_frame_options given = read(options);
    FrameOptions own{.pinned = as_pins(given.pins, given.pin_count),
                     .deadline = unless_zero<Seconds>(given.deadline)};
    if (given.has_time != 0) own.time = Seconds(given.time);
    const auto held = present(tracker).tracker.update(as_view(frame), own);
    for (std::size_t i = 0; i < held.size(); ++i)
      tracker->results.put(i, held[i]->fit, held[i]->points, held[i]->id);
    *tracks = tracker->results.first(held.size());
    return PDM_OK;
  });
}
