#include "binding.hpp"
#include "model_file/upgrade.hpp"
#include "parts/pointwise_judge.hpp"

namespace pdmcore::binding {

/// The build writes this: see cpp/cmake/source_digest.cmake.
const char* source_digest();

namespace {

template <typename Names>
py::tuple as_tuple(const Names& names) {
  return py::tuple(py::cast(names));
}

// What Python and the core must agree on.
void bind_constants(py::module_& module) {
  module.attr("SOURCE_DIGEST") = source_digest();
  module.attr("FORMAT_VERSION") = kFormatVersion;
  module.attr("MAX_FILE_BYTES") = limits::kFileBytes;
  module.attr("MAX_POINTS") = limits::kPoints;
  module.attr("MAX_MODES") = limits::kModes;
  module.attr("MAX_ATTRIBUTES") = limits::kAttributes;
  module.attr("MAX_NAME_BYTES") = limits::kNameLength;
  module.attr("MAX_OBJECTS") = kMaxObjects;
  module.attr("MAX_FEATURE") = kMaxFeature;
  module.attr("DESCRIPTOR_SIZE") = kDescriptorSize;
  module.attr("CELL_CHANNELS") = kCellChannels;
  module.attr("POSE_TERMS") = kPoseTerms;
  module.attr("FIT_HEAD") = kFitHead;
  module.attr("RESTRICTIONS") = as_tuple(kRestrictions);
  module.attr("POINT_CUES") = as_tuple(PointwiseJudge::kCueNames);
  module.attr("POOLED_CUES") = as_tuple(PointwiseJudge::kPooledNames);
  module.attr("JUDGE_NEIGHBOURS") = PointwiseJudge::kNeighbours;
  module.attr("MAX_JUDGE_OUTPUT") = PointwiseJudge::kMaxOutput;
}

}  // namespace
}  // namespace pdmcore::binding

PYBIND11_MODULE(_core, module) {
  using namespace pdmcore;
  using namespace pdmcore::binding;

  module.doc() = "The compiled core of pdmcore. Not a public interface.";
  module.def("instruction_sets", instruction_sets);
  module.def("instruction_set", instruction_set);
  module.def("use_instruction_set", use_instruction_set, "name"_a);

  bind_constants(module);
  bind_errors(module);
  bind_file(module);
  bind_pixel_statistics(module);
  bind_fitting(module);
  bind_tracking(module);
  bind_sampling(module);
  bind_observing(module);
  bind_warping(module);
  bind_network(module);
  bind_head_pose(module);
  bind_yuv(module);
  bind_kernels(module.def_submodule("kernels"));
}
