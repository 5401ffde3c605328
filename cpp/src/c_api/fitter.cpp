#include "c_api/arguments.hpp"
#include "c_api/results.hpp"

using namespace pdmcore;
using namespace pdmcore::c_api;

struct pdm_fitter {
  Fitter fitter;
  Results results{};
};

namespace {

FitOptions as_fit_options(const pdm_fit_options* given) {
  const pdm_fit_options options = read(given);
  return {.pinned = as_span<Pin>(options.pins, options.pin_count),
          .deadline = unless_zero<Seconds>(options.deadline),
          .angle = if_set<float>(options.has_angle, options.angle),
          .rotate = options.rotate != 0,
          .step_times = as_span(options.step_times)};
}

FindOptions as_find_options(const pdm_search_options* given) {
  const pdm_search_options options = read(given);
  FindOptions own{
      .rotate = options.rotate != 0,
      .min_size = unless_zero<float>(options.min_size),
      .min_confidence = if_set<float>(options.has_min_confidence, options.min_confidence),
      .deadline = unless_zero<Seconds>(options.deadline),
      .step_times = as_span(options.step_times)};
  if (options.max_objects != 0) own.max_objects = options.max_objects;
  return own;
}

}  // namespace

pdm_status pdm_fitter_new(const pdm_model* model, pdm_fitter** fitter) {
  return create(fitter, [&] { return Fitter(present(model).model); });
}

void pdm_fitter_free(pdm_fitter* fitter) { delete fitter; }

pdm_status pdm_fit_box(pdm_fitter* fitter, const pdm_image* image, pdm_box box,
                       const pdm_fit_options* options, const pdm_result** result) {
  return guarded([&] {
    present(result) = nullptr;
    const Fit& fit =
        present(fitter).fitter.fit(as_view(image), as_box(box), as_fit_options(options));
    *result = fitter->results.of(fit);
    return (*result)->status;
  });
}

pdm_status pdm_fit_points(pdm_fitter* fitter, const pdm_image* image, const pdm_point* start,
                          size_t count, const pdm_fit_options* options, const pdm_result** result) {
  return guarded([&] {
    present(result) = nullptr;
    const auto points = as_span<Point>(start, count);
    const Fit& fit = present(fitter).fitter.fit(as_view(image), points, as_fit_options(options));
    *result = fitter->results.of(fit);
    return (*result)->status;
  });
}

pdm_status pdm_find(pdm_fitter* fitter, const pdm_image* image, const pdm_search_options* options,
                    pdm_results* results) {
  return guarded([&] {
    present(results) = {};
    const auto fits = present(fitter).fitter.find(as_view(image), as_find_options(options));
    *results = fitter->results.of(fits);
    return PDM_OK;
  });
}

pdm_status pdm_confirm(pdm_fitter* fitter, const pdm_image* image, const pdm_box* boxes,
                       size_t count, const pdm_search_options* options, pdm_results* results) {
  return guarded([&] {
    present(results) = {};
    const auto fits = present(fitter).fitter.confirm(as_view(image), as_span<Box>(boxes, count),
                                                     as_find_options(options));
    *results = fitter->results.of(fits);
    return PDM_OK;
  });
}

int32_t pdm_find_truncated(const pdm_fitter* fitter) {
  return fitter != nullptr && fitter->fitter.truncated() ? 1 : 0;
}
