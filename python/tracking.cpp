#include "binding.hpp"

namespace pdmcore::binding {
namespace {

// The GIL is released while a tracker works, so a second thread must be turned away.
struct GuardedTracker {
  Tracker tracker;
  bool busy = false;

  void require_idle() const {
    if (!busy) return;
    raise(ErrorClass::kBusy, "this tracker is in use by another thread: give each thread its own");
  }

  [[nodiscard]] const Tracker& idle() const {
    require_idle();
    return tracker;
  }

  template <typename Function>
  auto run(Function function) {
    require_idle();
    busy = true;
    const auto release = [](bool* flag) { *flag = false; };
    const std::unique_ptr<bool, decltype(release)> guard(&busy, release);
    const py::gil_scoped_release released;
    return function();
  }
};

py::list pack_tracks(std::span<const Track* const> tracks) {
  py::list packed;
  for (const Track* track : tracks) {
    packed.append(py::make_tuple(track->id, pack(track->fit, track->points)));
  }
  return packed;
}

std::unique_ptr<GuardedTracker> make_tracker(const SharedModel& shared, int max_objects,
                                             float smoothing, bool search, bool rotate,
                                             std::optional<float> min_size, double memory,
                                             std::optional<float> min_confidence, bool exact) {
  const TrackerOptions options{.max_objects = max_objects,
                               .smoothing = smoothing,
                               .search = search,
                               .rotate = rotate,
                               .min_size = min_size,
                               .memory = Seconds(memory),
                               .min_confidence = min_confidence,
                               .exact = exact};
  return std::make_unique<GuardedTracker>(GuardedTracker{Tracker(shared.model, options)});
}

py::list start(GuardedTracker& self, const py::handle& frame, bool rgb,
               const std::optional<Sides>& box, const std::optional<Floats>& shape,
               std::optional<double> deadline) {
  const ImageView pixels = as_view(frame, rgb);
  const auto points = shape ? as_points(*shape) : std::span<const Point>{};
  const Track* track = self.run([&] {
    const auto allowed = as_seconds(deadline);
    return box ? self.tracker.start(pixels, as_box(*box), allowed)
               : self.tracker.start(pixels, points, allowed);
  });
  if (track == nullptr) return pack_tracks({});
  return pack_tracks({&track, 1});
}

py::list update(GuardedTracker& self, const py::handle& frame, bool rgb, std::optional<double> time,
                const Pins& pinned, std::optional<double> deadline,
                const std::vector<Sides>& candidates, bool whole_search) {
  const ImageView pixels = as_view(frame, rgb);
  const std::vector<Pin> pins = as_pins(pinned);
  const std::vector<Box> boxes = as_boxes(candidates);
  const FrameOptions options{.time = as_seconds(time),
                             .pinned = pins,
                             .deadline = as_seconds(deadline),
                             .candidates = boxes,
                             .whole_search = whole_search,
                             .step_times = watched_times};
  return pack_tracks(self.run([&] { return self.tracker.update(pixels, options); }));
}

Floats smooth_track(const Floats& points, const std::vector<double>& times, float smoothing) {
  Floats smoothed(std::vector(points.shape(), points.shape() + points.ndim()), points.data());
  smooth({reinterpret_cast<Point*>(smoothed.mutable_data()), as_points(points).size()},
         std::vector<Seconds>(times.begin(), times.end()), smoothing);
  return smoothed;
}

}  // namespace

void bind_tracking(py::module_& module) {
  py::class_<GuardedTracker>(module, "Tracker")
      .def(py::init(&make_tracker), "model"_a, py::kw_only(), "max_objects"_a, "smoothing"_a,
           "search"_a, "rotate"_a, "min_size"_a, "memory"_a, "min_confidence"_a, "exact"_a)
      .def("start", start)
      .def("update", update)
      .def("hidden", [](const GuardedTracker& self) { return pack_tracks(self.idle().hidden()); })
      .def("searching", [](const GuardedTracker& self) { return self.idle().searching(); })
      .def("wants_candidates",
           [](const GuardedTracker& self) { return self.idle().wants_candidates(); });
  module.def("smooth", smooth_track);
}

}  // namespace pdmcore::binding
