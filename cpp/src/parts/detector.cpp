#include "parts/detector.hpp"

#include "parts/kinds.hpp"
#include "parts/network/detector.hpp"
#include "parts/template_detector.hpp"
#include "parts/whole_image_detector.hpp"

namespace pdmcore {

std::unique_ptr<Detector> read_detector(const Tensors& tensors, const ShapeSpace& space,
                                        ScratchPlan& plan) {
  static constexpr PartKind<Detector> kKinds[] = {
      {.name = "network", .read = read_part<Detector, NetworkDetector>},
      {.name = "template", .read = read_part<Detector, TemplateDetector>},
      {.name = "whole_image", .read = read_part<Detector, WholeImageDetector>},
  };
  return read_kind(kKinds, tensors, space, plan);
}

}  // namespace pdmcore
