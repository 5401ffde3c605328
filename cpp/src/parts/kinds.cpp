// The kinds of step, features and judge. A new kind needs its class and one row here.
#include "parts/kinds.hpp"

#include "parts/descriptors.hpp"
#include "parts/linear_judge.hpp"
#include "parts/network/judge.hpp"
#include "parts/pointwise_judge.hpp"
#include "parts/step.hpp"
#include "parts/texture.hpp"

namespace pdmcore {
namespace {

constexpr PartKind<Step> kStepKinds[] = {
    {"regression", read_regression_step}, {"asm", read_asm_step},
    {"appearance", read_appearance_step}, {"gauss_newton", read_gauss_newton_step},
    {"network", read_network_step},       {"prior", read_prior_step},
    {"refinement", read_refinement_step},
};

constexpr PartKind<Features> kFeatureKinds[] = {
    {"descriptors", read_part<Features, Descriptors>},
    {"texture", read_part<Features, Texture>},
};

constexpr PartKind<Judge> kJudgeKinds[] = {
    {"linear", read_part<Judge, LinearJudge>},
    {"pointwise", read_part<Judge, PointwiseJudge>},
    {"network", read_part<Judge, NetworkJudge>},
};

}  // namespace

std::unique_ptr<Step> read_step(const Tensors& tensors, const ShapeSpace& space,
                                ScratchPlan& plan) {
  return read_kind(kStepKinds, tensors, space, plan);
}

std::unique_ptr<Features> read_features(const Tensors& tensors, const ShapeSpace& space,
                                        ScratchPlan& plan) {
  auto features = read_kind(kFeatureKinds, tensors, space, plan);
  if (features->size() > limits::kFeatures) tensors.fail("*", "are too many");
  return features;
}

std::unique_ptr<Judge> read_judge(const Tensors& tensors, const ShapeSpace& space,
                                  ScratchPlan& plan) {
  return read_kind(kJudgeKinds, tensors, space, plan);
}

}  // namespace pdmcore
