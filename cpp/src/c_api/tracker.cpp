#include "c_api/arguments.hpp"
#include "c_api/results.hpp"

using namespace pdmcore;
using namespace pdmcore::c_api;

struct pdm_tracker {
  pdm_tracker(Model its_model, const TrackerOptions& its_options)
      : model(std::move(its_model)), options(its_options), tracker(model, options) {}

  Model model;
  TrackerOptions options;
  Tracker tracker;
  Results held;
  Results hidden;
};

namespace {

TrackerOptions as_tracker_options(const pdm_search_options* given) {
  const pdm_search_options options = read(given);
  TrackerOptions own{
      .search = options.start_only == 0,
      .rotate = options.rotate != 0,
      .min_size = unless_zero<float>(options.min_size),
      .min_confidence = if_set<float>(options.has_min_confidence, options.min_confidence)};
  if (options.max_objects != 0) own.max_objects = options.max_objects;
  if (options.objects != 0) {
    require(options.max_objects == 0, "give either objects or max_objects, not both");
    require(options.objects >= 1 && options.objects <= kMaxObjects, "objects must be from 1 to 64");
    own.max_objects = static_cast<int>(options.objects);
    own.exact = true;
  }
  if (options.smoothing != 0 || options.has_smoothing != 0) own.smoothing = options.smoothing;
  if (options.memory != 0 || options.has_memory != 0) own.memory = Seconds(options.memory);
  return own;
}

FrameOptions as_frame_options(const pdm_frame_options* given) {
  const pdm_frame_options options = read(given);
  return {.time = if_set<Seconds>(options.has_time, options.time),
          .pinned = as_span<Pin>(options.pins, options.pin_count),
          .deadline = unless_zero<Seconds>(options.deadline),
          .candidates = as_span<Box>(options.candidates, options.candidate_count),
          .whole_search = options.whole_search != 0,
          .step_times = as_span(options.step_times)};
}

// `place` is a box or points.
template <typename Place>
pdm_status start_track(pdm_tracker& tracker, const pdm_image* frame, const Place& place,
                       double deadline, const pdm_result*& result) {
  const Track* track = tracker.tracker.start(as_view(frame), place, unless_zero<Seconds>(deadline));
  if (track == nullptr) return PDM_LOST;
  result = tracker.held.of(*track);
  return PDM_OK;
}

}  // namespace

pdm_status pdm_tracker_new(const pdm_model* model, const pdm_search_options* options,
                           pdm_tracker** tracker) {
  return create(tracker,
                [&] { return pdm_tracker(present(model).model, as_tracker_options(options)); });
}

void pdm_tracker_free(pdm_tracker* tracker) { delete tracker; }

pdm_status pdm_tracker_reset(pdm_tracker* tracker) {
  return guarded([&] {
    pdm_tracker& own = present(tracker);
    own.tracker = Tracker(own.model, own.options);
    return PDM_OK;
  });
}

pdm_status pdm_tracker_start_box_within(pdm_tracker* tracker, const pdm_image* frame, pdm_box box,
                                        double deadline, const pdm_result** track) {
  return guarded([&] {
    present(track) = nullptr;
    return start_track(present(tracker), frame, as_box(box), deadline, *track);
  });
}

pdm_status pdm_tracker_start_points_within(pdm_tracker* tracker, const pdm_image* frame,
                                           const pdm_point* start, size_t count, double deadline,
                                           const pdm_result** track) {
  return guarded([&] {
    present(track) = nullptr;
    return start_track(present(tracker), frame, as_span<Point>(start, count), deadline, *track);
  });
}

pdm_status pdm_tracker_start_box(pdm_tracker* tracker, const pdm_image* frame, pdm_box box,
                                 const pdm_result** track) {
  return pdm_tracker_start_box_within(tracker, frame, box, 0, track);
}

pdm_status pdm_tracker_start_points(pdm_tracker* tracker, const pdm_image* frame,
                                    const pdm_point* start, size_t count,
                                    const pdm_result** track) {
  return pdm_tracker_start_points_within(tracker, frame, start, count, 0, track);
}

pdm_status pdm_tracker_start(pdm_tracker* tracker, const pdm_image* frame, pdm_box box) {
  const pdm_result* track = nullptr;
  return pdm_tracker_start_box(tracker, frame, box, &track);
}

pdm_status pdm_tracker_update(pdm_tracker* tracker, const pdm_image* frame,
                              const pdm_frame_options* options, pdm_results* tracks) {
  return guarded([&] {
    present(tracks) = {};
    const auto held = present(tracker).tracker.update(as_view(frame), as_frame_options(options));
    *tracks = tracker->held.of(held);
    return PDM_OK;
  });
}

pdm_status pdm_tracker_hidden(pdm_tracker* tracker, pdm_results* tracks) {
  return guarded([&] {
    present(tracks) = {};
    const auto hidden = present(tracker).tracker.hidden();
    *tracks = tracker->hidden.of(hidden);
    return PDM_OK;
  });
}

int32_t pdm_tracker_searching(const pdm_tracker* tracker) {
  return tracker != nullptr && tracker->tracker.searching() ? 1 : 0;
}

int32_t pdm_tracker_wants_candidates(const pdm_tracker* tracker) {
  return tracker != nullptr && tracker->tracker.wants_candidates() ? 1 : 0;
}
