#include "parts/model_data.hpp"

namespace pdmcore {
namespace {

constexpr int kMaxStarts = 24;
// A pose is stored as its scale, angle, x, y and whether it is mirrored.
constexpr int kPoseColumns = 5;

std::vector<Pose> read_poses(const Tensors& tensors, const std::string& name, int least) {
  const int count = tensors.length(name, least, kMaxStarts);
  const std::vector<float> rows = tensors.floats(name, {count, kPoseColumns}, -8, 8);
  std::vector<Pose> poses;
  for (int i = 0; i < count; ++i) {
    const float* row = &rows[i * kPoseColumns];
    const float scale = row[0];
    const float angle = row[1];
    if (scale < 0.25F) tensors.fail(name, "holds a scale out of range");
    poses.push_back({.a = scale * std::cos(angle),
                     .b = scale * std::sin(angle),
                     .shift = {row[2], row[3]},
                     .mirrored = row[4] != 0});
  }
  return poses;
}

}  // namespace

Assessor::Assessor(const Tensors& tensors, const ShapeSpace& space, ScratchPlan& plan)
    : judge(read_judge(tensors.group("judge"), space, plan)) {
  if (!tensors.has("presence")) return;
  if (judge->experts() == nullptr) tensors.fail("presence", "needs a judge with experts");
  presence.emplace(tensors.group("presence"), plan, *judge->experts());
}

ModelData::ModelData(std::string_view model_kind, const Tensors& tensors)
    : kind(model_kind), space(tensors.group("shape")), findings(plan.workspace<Findings>()) {
  // This comes before the steps, so that it reads none of their cues.
  if (tensors.has("tracking")) tracking.emplace(tensors.group("tracking"), space, plan);
  for (const Tensors& step : tensors.list("steps", 1, limits::kSteps)) {
    if (!steps.empty() && step.has("network")) {
      tensors.fail("steps", "hold a network that is not the first step");
    }
    steps.push_back(read_step(step, space, plan));
  }
  assessor = Assessor(tensors, space, plan);
  if (tensors.has("attributes")) {
    const Experts* experts = assessor.judge->experts();
    if (experts == nullptr) tensors.fail("attributes", "need a judge with experts");
    attributes = Attributes(tensors, space, plan, *experts);
  }
  has_depth = !plan[findings].depth.empty();
  const int tracking_step = tensors.integer("tracking_step", 0, static_cast<int>(steps.size()) - 1);
  const auto is_set = [&](const char* name) {
    return tensors.has(name) && tensors.integer(name, 0, 1) == 1;
  };
  if (is_set("both_rows")) plan.need_both_rows();
  sizes_from_largest = is_set("sizes_from_largest");
  orientations = read_poses(tensors, "orientations", 1);
  retries = read_poses(tensors, "retries", 0);
  refits = list_refits(tracking_step, tracking.has_value(), space.reflects(), retries);
  if (tensors.has("detector")) detector = read_detector(tensors.group("detector"), space, plan);
  if (tensors.has("places")) places = UsualPlaces(tensors);
  if (kind == "aam" && tensors.has("appearance")) {
    const Tensors appearance = tensors.group("appearance");
    appearance.leave_for_python({"texture_mean", "texture_variances", "shape_weights", "modes",
                                 "variances", "triangles", "pixels", "spacing", "tint"});
    const bool is_version_1 = appearance.has("texture_modes");
    appearance.leave_for_python({is_version_1 ? "texture_modes" : "packed_texture_modes"});
  }
  tensors.refuse_unread();
}

Model ModelData::load(const ModelFile& file) {
  active_kernels();  // They are chosen here, so that no fit has to.
  Model model;
  model.data_ = std::make_shared<const ModelData>(file.kind(), Tensors(file));
  return model;
}

}  // namespace pdmcore
