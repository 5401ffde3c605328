// The samplers and shape updates that fitting uses, in batches, so that training sees the same.
// A state is a row of a, b, x and y of a pose that is not mirrored, then the shape's parameters.
// Any number of threads may use one Sampler at once.
#include "binding.hpp"
#include "lender.hpp"
#include "parts/features.hpp"
#include "parts/profiles.hpp"
#include "parts/template_detector.hpp"
#include "parts/texture.hpp"

namespace pdmcore::binding {
namespace {

class Sampler {
 public:
  // The file holds a shape model and whichever parts are to be sampled.
  explicit Sampler(const Tensors& tensors)
      : space_(tensors.group("shape")),
        scratches_([this] { return std::make_unique<Scratch>(space_, plan_); }) {
    if (tensors.has("features"))
      features_ = read_features(tensors.group("features"), space_, plan_);
    read(tensors, "texture", texture_);
    read(tensors, "profiles", profiles_);
    read(tensors, "detector.template", detector_);
    tensors.refuse_unread();
  }

  Array<std::uint8_t> features(const py::array& image, const Floats& states) {
    const auto sample = [&](Scratch& scratch, const Shape& shape, std::uint8_t* out) {
      std::ranges::copy(features_->features(scratch, shape), out);
    };
    return each<std::uint8_t>(image, states, need(features_).size(), sample);
  }

  Floats texture(const py::array& image, const Floats& states) {
    const auto sample = [&](Scratch& scratch, const Shape& shape, float* out) {
      std::ranges::copy(texture_->sample(scratch, shape), out);
    };
    return each<float>(image, states, need(texture_).size(), sample);
  }

  Floats profiles(const py::array& image, const Floats& states) {
    const int size = need(profiles_).size();
    const auto sample = [&](Scratch& scratch, const Shape& shape, float* out) {
      profiles_->prepare(scratch, shape);
      for (int profile = 0; profile < profiles_->count(); ++profile) {
        const auto lanes = profiles_->sample(scratch, shape, profile).values;
        for (int i = 0; i < size; ++i) *out++ = lanes[i * kLanes + Profiles::kReach];
      }
    };
    return each<float>(image, states, profiles_->count() * size, sample);
  }

  Array<std::uint8_t> windows(const py::array& image, const Floats& states) {
    const auto sample = [&](Scratch& scratch, const Shape& shape, std::uint8_t* out) {
      std::ranges::copy(detector_->sample(scratch, {.first = shape.pose}), out);
    };
    return each<std::uint8_t>(image, states, need(detector_).size(), sample);
  }

  [[nodiscard]] Floats advance(const Floats& states, const Floats& changes) const {
    check(states);
    check(changes);
    require(states.shape(0) == changes.shape(0), "there must be one change for each state");
    Floats moved({states.shape(0), states.shape(1)});
    Shape shape = space_.make_shape();
    for (py::ssize_t i = 0; i < states.shape(0); ++i) {
      load(states.data(i), shape);
      space_.advance(shape, changes.data(i));
      float* out = moved.mutable_data(i);
      store(shape.pose, out);
      std::copy_n(shape.parameters.begin(), space_.modes(), out + kPoseTerms);
    }
    return moved;
  }

  [[nodiscard]] Floats poses_in(const std::vector<Sides>& boxes) const {
    Floats poses({std::ssize(boxes), py::ssize_t{kPoseTerms}});
    for (py::ssize_t i = 0; i < poses.shape(0); ++i) {
      store(space_.pose_in(as_box(boxes[i]), {}), poses.mutable_data(i));
    }
    return poses;
  }

 private:
  template <typename Part>
  void read(const Tensors& tensors, const char* name, std::unique_ptr<Part>& part) {
    if (tensors.has(name)) part = std::make_unique<Part>(tensors.group(name), space_, plan_);
  }

  template <typename Part>
  static const Part& need(const std::unique_ptr<Part>& part) {
    if (!part) reject("the sampler was not given that part");
    return *part;
  }

  void check(const Floats& states) const {
    require(states.ndim() == 2 && states.shape(1) == kPoseTerms + space_.modes(),
            "states must have shape (n, 4 + modes)");
  }

  void load(const float* state, Shape& shape) const {
    shape.pose = {state[0], state[1], {state[2], state[3]}};
    std::copy_n(state + kPoseTerms, space_.modes(), shape.parameters.begin());
    space_.update(shape);
  }

  static void store(const Pose& pose, float* out) {
    std::ranges::copy(std::array{pose.a, pose.b, pose.shift.x, pose.shift.y}, out);
  }

  template <typename T, typename Sample>
  Array<T> each(const py::array& image, const Floats& states, py::ssize_t size, Sample sample) {
    check(states);
    const ImageView pixels = as_view(image, false);
    const py::ssize_t count = states.shape(0);
    const py::ssize_t terms = states.shape(1);
    Array<T> samples({count, size});
    const float* in = states.data();
    T* out = samples.mutable_data();

    const Lender<Scratch>::Loan scratch(scratches_);
    {
      const py::gil_scoped_release released;
      Shape shape = space_.make_shape();
      scratch->look_at(pixels);
      for (py::ssize_t i = 0; i < count; ++i) {
        load(in + i * terms, shape);
        scratch->grid.clear();
        sample(*scratch, shape, out + i * size);
      }
    }
    return samples;
  }

  ShapeSpace space_;
  ScratchPlan plan_;
  std::unique_ptr<Features> features_;
  std::unique_ptr<Texture> texture_;
  std::unique_ptr<Profiles> profiles_;
  std::unique_ptr<TemplateDetector> detector_;
  Lender<Scratch> scratches_;
};

}  // namespace

void bind_sampling(py::module_& module) {
  py::class_<Sampler>(module, "Sampler")
      .def(py::init([](const py::bytes& file) {
             return std::make_unique<Sampler>(Tensors(ModelFile(as_bytes(file))));
           }),
           "file"_a)
      .def("features", &Sampler::features, "image"_a, "states"_a)
      .def("texture", &Sampler::texture, "image"_a, "states"_a)
      .def("profiles", &Sampler::profiles, "image"_a, "states"_a)
      .def("windows", &Sampler::windows, "image"_a, "states"_a)
      .def("advance", &Sampler::advance, "states"_a, "changes"_a)
      .def("poses_in", &Sampler::poses_in, "boxes"_a);
}

}  // namespace pdmcore::binding
