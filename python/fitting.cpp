#include "binding.hpp"
#include "parts/model_data.hpp"

namespace pdmcore::binding {
namespace {

// A Fitter on loan. It must be taken and returned with the GIL held.
class Loan {
 public:
  explicit Loan(SharedModel& shared) : idle_(&shared.idle), fitter_(take(shared)) {}
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan() { idle_->push_back(std::move(fitter_)); }

  Fitter* operator->() { return &fitter_; }

 private:
  static Fitter take(SharedModel& shared) {
    if (shared.idle.empty()) return Fitter(shared.model);
    Fitter fitter = std::move(shared.idle.back());
    shared.idle.pop_back();
    return fitter;
  }

  std::vector<Fitter>* idle_;
  Fitter fitter_;
};

std::unique_ptr<SharedModel> share(const Model& model) {
  return std::make_unique<SharedModel>(SharedModel{.model = model, .idle = {}});
}

py::array_t<double> fit(SharedModel& shared, const py::handle& image, bool rgb,
                        const std::optional<Sides>& box, const std::optional<Floats>& start,
                        const Pins& pinned, std::optional<double> deadline,
                        std::optional<float> angle, bool rotate, bool keep_history) {
  const ImageView pixels = as_view(image, rgb);
  const std::vector<Pin> pins = as_pins(pinned);
  const auto points = start ? as_points(*start) : std::span<const Point>{};
  const auto count = static_cast<std::size_t>(shared.model.point_count());
  std::vector<Point> history(keep_history ? (shared.model.max_iterations() + 1) * count : 0);
  const FitOptions options{.pinned = pins,
                           .deadline = as_seconds(deadline),
                           .angle = angle,
                           .rotate = rotate,
                           .history = history,
                           .step_times = watched_times};
  Loan fitter(shared);
  const Fit* result = nullptr;
  {
    const py::gil_scoped_release released;
    result =
        box ? &fitter->fit(pixels, as_box(*box), options) : &fitter->fit(pixels, points, options);
  }
  return pack(*result, std::span(history).first(result->history_length * count));
}

py::list pack_all(std::span<const Fit> fits) {
  py::list packed;
  for (const Fit& one : fits) packed.append(pack(one));
  return packed;
}

py::list fit_boxes(SharedModel& shared, const std::vector<py::array>& images,
                   const std::vector<Sides>& boxes) {
  require(images.size() == boxes.size(), "there must be one box for each image");
  std::vector<ImageView> views(images.size());
  std::ranges::transform(images, views.begin(),
                         [](const py::array& image) { return as_view(image, false); });
  std::vector<Fit> fits(views.size());
  Loan fitter(shared);
  {
    const py::gil_scoped_release released;
    for (std::size_t i = 0; i < views.size(); ++i) {
      fits[i] = fitter->fit(views[i], as_box(boxes[i]));
    }
  }
  return pack_all(fits);
}

std::vector<double> watched_seconds() {
  std::vector<double> seconds(watched_times.size());
  std::ranges::transform(watched_times, seconds.begin(), &Seconds::count);
  return seconds;
}

py::list attribute_names(const SharedModel& shared) {
  py::list names;
  for (int i = 0; i < shared.model.attribute_count(); ++i) {
    names.append(py::bytes(shared.model.attribute_name(i)));
  }
  return names;
}

// Gives the fits, and whether `max_objects` or the deadline may have left any out.
py::tuple find(SharedModel& shared, const py::handle& image, bool rgb, int max_objects, bool rotate,
               std::optional<float> min_size, std::optional<float> min_confidence,
               const std::optional<std::vector<Sides>>& candidates,
               std::optional<double> deadline) {
  const ImageView pixels = as_view(image, rgb);
  const FindOptions options{.max_objects = max_objects,
                            .rotate = rotate,
                            .min_size = min_size,
                            .min_confidence = min_confidence,
                            .deadline = as_seconds(deadline),
                            .step_times = watched_times};
  Loan fitter(shared);
  std::span<const Fit> fits;
  {
    const py::gil_scoped_release released;
    fits = candidates ? fitter->confirm(pixels, as_boxes(*candidates), options)
                      : fitter->find(pixels, options);
  }
  return py::make_tuple(pack_all(fits), fitter->truncated());
}

}  // namespace

py::array_t<double> pack(const Fit& fit, std::span<const Point> extra) {
  const std::array<float, kFitHead> head{static_cast<float>(fit.status),
                                         fit.confidence,
                                         fit.pose.a,
                                         fit.pose.b,
                                         fit.pose.shift.x,
                                         fit.pose.shift.y,
                                         fit.pose.mirrored ? 1.0F : 0.0F};
  py::array_t<double> packed(std::ssize(head) + 4 * std::ssize(fit.points) +
                             std::ssize(fit.parameters) + std::ssize(fit.depth) +
                             std::ssize(fit.attributes) + 2 * std::ssize(extra));
  double* out = std::ranges::copy(head, packed.mutable_data()).out;
  const auto put = [&out](std::span<const Point> points) {
    for (const Point point : points) {
      *out++ = point.x;
      *out++ = point.y;
    }
  };
  put(fit.points);
  out = std::ranges::copy(fit.uncertainty, out).out;
  out = std::ranges::copy(fit.visibility, out).out;
  out = std::ranges::copy(fit.parameters, out).out;
  out = std::ranges::copy(fit.depth, out).out;
  out = std::ranges::copy(fit.attributes, out).out;
  put(extra);
  return packed;
}

void bind_fitting(py::module_& module) {
  py::class_<SharedModel>(module, "Model")
      .def(py::init([](const OpenFile& open) { return share(ModelData::load(open.file)); }),
           "file"_a)
      .def(py::init([](const py::bytes& file) { return share(Model::from_bytes(as_bytes(file))); }),
           "file"_a)
      .def("fit", fit, "image"_a, "rgb"_a = false, "box"_a = py::none(), "start"_a = py::none(),
           "pins"_a = py::tuple(), "deadline"_a = py::none(), "angle"_a = py::none(),
           "rotate"_a = false, "history"_a = false)
      .def("fit_boxes", fit_boxes, "images"_a, "boxes"_a)
      .def("find", find, "image"_a, "rgb"_a, "max_objects"_a, "rotate"_a, "min_size"_a,
           "min_confidence"_a, "candidates"_a, "deadline"_a)
      .def("has_depth", [](const SharedModel& self) { return self.model.has_depth(); })
      .def("attributes", attribute_names)
      .def("step_count", [](const SharedModel& self) { return self.model.step_count(); });
  module.def("watch_steps", [](std::size_t count) { watched_times.assign(count, {}); });
  module.def("watched_seconds", watched_seconds);
}

}  // namespace pdmcore::binding
