// Training's window on the core: the very samplers and shape updates that fitting uses, in batches.
// A state is a row of a, b, x and y of a pose that is not mirrored, then the shape's parameters.
#include "binding.hpp"
#include "fit/features.hpp"
#include "fit/judge.hpp"
#include "fit/profiles.hpp"
#include "track/detector.hpp"

namespace pdmcore::binding {
namespace {

class Sampler {
 public:
  // The file holds a shape model and whichever parts are to be sampled.
  explicit Sampler(const ModelFile& file)
      : space_(Tensors(file).group("shape")), shape_(space_.make_shape()) {
    const Tensors tensors(file);
    Needs needs;
    read(tensors, "features", needs, features_);
    read(tensors, "texture", needs, texture_);
    read(tensors, "profiles", needs, profiles_);
    read(tensors, "judge", needs, judge_);
    read(tensors, "detector", needs, detector_);
    scratch_ = std::make_unique<Scratch>(space_, needs);
  }

  Array<std::uint8_t> features(const py::array& image, const Floats& states) {
    const int size = need(features_).size();
    return each<std::uint8_t>(image, states, size, [&](std::uint8_t* out) {
      features_->sample(*scratch_, shape_);
      std::copy_n(scratch_->bytes.data(), size, out);
    });
  }

  Floats texture(const py::array& image, const Floats& states) {
    const int size = need(texture_).size();
    return each<float>(image, states, size, [&](float* out) {
      texture_->sample(*scratch_, shape_, scratch_->floats[0].data());
      std::copy_n(scratch_->floats[0].data(), size, out);
    });
  }

  Floats profiles(const py::array& image, const Floats& states) {
    const int size = need(profiles_).size();
    return each<float>(image, states, profiles_->count() * size, [&](float* out) {
      float* lanes = scratch_->floats[0].data();
      profiles_->prepare(*scratch_, shape_);
      for (int profile = 0; profile < profiles_->count(); ++profile) {
        profiles_->sample(*scratch_, shape_, profile, lanes);
        for (int i = 0; i < size; ++i) *out++ = lanes[i * kLanes + Profiles::kReach];
      }
    });
  }

  Floats cues(const py::array& image, const Floats& states) {
    const int count = std::tuple_size_v<Judge::Cues>;
    const int point_cues = Judge::kPointCues * space_.points();
    return each<float>(image, states, count + point_cues, [&](float* out) {
      std::ranges::copy(need(judge_).gather_cues(*scratch_, shape_), out);
      std::copy_n(scratch_->floats[1].data(), point_cues, out + count);
    });
  }

  Array<std::uint8_t> windows(const py::array& image, const Floats& states) {
    const int size = need(detector_).size();
    return each<std::uint8_t>(image, states, size, [&](std::uint8_t* out) {
      detector_->sample(*scratch_, shape_.pose, 1, 1);
      std::copy_n(scratch_->bytes.data(), size, out);
    });
  }

  Floats advance(const Floats& states, const Floats& changes) {
    check(states);
    check(changes);
    require(states.shape(0) == changes.shape(0), "there must be one change for each state");
    Floats moved({states.shape(0), states.shape(1)});
    for (py::ssize_t i = 0; i < states.shape(0); ++i) {
      load(states.data(i));
      space_.advance(shape_, changes.data(i));
      float* out = moved.mutable_data(i);
      store(shape_.pose, out);
      std::copy_n(shape_.parameters.begin(), space_.modes(), out + kPoseTerms);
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
  void read(const Tensors& tensors, const char* name, Needs& needs, std::unique_ptr<Part>& part) {
    if (tensors.has(name)) part = std::make_unique<Part>(tensors.group(name), space_, needs);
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

  void load(const float* state) {
    shape_.pose = {state[0], state[1], {state[2], state[3]}};
    std::copy_n(state + kPoseTerms, space_.modes(), shape_.parameters.begin());
    space_.update(shape_);
  }

  static void store(const Pose& pose, float* out) {
    std::ranges::copy(std::array{pose.a, pose.b, pose.shift.x, pose.shift.y}, out);
  }

  template <typename T, typename Sample>
  Array<T> each(const py::array& image, const Floats& states, py::ssize_t size, Sample sample) {
    check(states);
    scratch_->look_at(as_view(image, false));
    Array<T> out({states.shape(0), size});
    for (py::ssize_t i = 0; i < states.shape(0); ++i) {
      load(states.data(i));
      scratch_->field.clear();
      sample(out.mutable_data(i));
    }
    return out;
  }

  ShapeSpace space_;
  Shape shape_;
  std::unique_ptr<Features> features_;
  std::unique_ptr<Texture> texture_;
  std::unique_ptr<Profiles> profiles_;
  std::unique_ptr<Judge> judge_;
  std::unique_ptr<Detector> detector_;
  std::unique_ptr<Scratch> scratch_;
};

}  // namespace

void bind_sampling(py::module_& module) {
  py::class_<Sampler>(module, "Sampler")
      .def(py::init([](const py::bytes& file) {
        return std::make_unique<Sampler>(ModelFile(as_bytes(file)));
      }))
      .def("features", &Sampler::features)
      .def("texture", &Sampler::texture)
      .def("profiles", &Sampler::profiles)
      .def("cues", &Sampler::cues)
      .def("windows", &Sampler::windows)
      .def("advance", &Sampler::advance)
      .def("poses_in", &Sampler::poses_in);
}

}  // namespace pdmcore::binding
