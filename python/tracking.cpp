#include "binding.hpp"

namespace pdmcore::binding {
namespace {

// The GIL is released while a tracker works, so a second thread must be turned away.
struct GuardedTracker {
  Tracker tracker;
  bool busy = false;

  void require_idle() const {
    if (!busy) return;
    py::set_error(py::module_::import("pdmcore.errors").attr("BusyError"),
                  "this tracker is in use by another thread: give each thread its own");
    throw py::error_already_set();
  }

  template <typename Work>
  auto run(Work work) {
    require_idle();
    busy = true;
    const auto release = [](bool* flag) { *flag = false; };
    const std::unique_ptr<bool, decltype(release)> guard(&busy, release);
    const py::gil_scoped_release released;
    return work();
  }
};

py::list pack_tracks(std::span<const Track* const> tracks) {
  py::list packed;
  for (const Track* track : tracks)
    packed.append(py::make_tuple(track->id, pack(track->fit, track->points)));
  return packed;
}

std::unique_ptr<GuardedTracker> make_tracker(const SharedModel& shared, int max_objects,
                                             float smoothing, bool search, bool rotate,
                                             std::optional<float> min_size, double memory) {
  const TrackerOptions options{max_objects, smoothing, search, rotate, min_size, Seconds(memory)};
  return std::make_unique<GuardedTracker>(GuardedTracker{Tracker(shared.model, options)});
}

py::list start(GuardedTracker& self, const py::array& frame, bool rgb,
               const std::optional<Sides>& box, const std::optional<Floats>& shape) {
  const ImageView pixels = as_view(frame, rgb);
  const auto points = shape ? as_points(*shape) : std::span<const Point>{};
  const Track* track = self.run([&] {
    return box ? self.tracker.start(pixels, as_box(*box)) : self.tracker.start(pixels, points);
  });
  return pack_tracks({&track, track == nullptr ? 0U : 1U});
}

py::list update(GuardedTracker& self, const py::array& frame, bool rgb, std::optional<double> time,
                const Pins& pinned, std::optional<double> deadline,
                const std::vector<Sides>& candidates) {
  const ImageView pixels = as_view(frame, rgb);
  const std::vector<Pin> pins = as_pins(pinned);
  const std::vector<Box> boxes = as_boxes(candidates);
  const FrameOptions options{as_seconds(time), pins, as_seconds(deadline), boxes};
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
      .def(py::init(&make_tracker))
      .def("start", start)
      .def("update", update)
      .def("hidden", [](const GuardedTracker& self) {
        self.require_idle();
        return pack_tracks(self.tracker.hidden());
      });
  module.def("smooth", smooth_track);
}

}  // namespace pdmcore::binding
