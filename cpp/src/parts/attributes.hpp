// Numbers that describe a whole object, such as a head's yaw or the chance of a right hand.
//
// Each is a linear function of the descriptors that the judge has just read, of the shape, and of
// what a step made of it. A mirrored pose has weights of its own, since the descriptors of a
// mirror image look the same.
#pragma once

#include "parts/experts.hpp"
#include "parts/findings.hpp"

namespace pdmcore {

class Attributes {
 public:
  /// These follow the shape's parameters among the inputs.
  static constexpr std::array kPoseInputs{"angle", "cosine", "sine", "step", "constant"};

  /// None.
  Attributes() = default;
  /// Reads the list "attributes". `experts` are the judge's, and must outlive this.
  Attributes(const Tensors& tensors, const ShapeSpace& space, ScratchPlan& plan,
             const Experts& experts);

  [[nodiscard]] int count() const { return static_cast<int>(attributes_.size()); }
  [[nodiscard]] const std::string& name(int index) const { return attributes_[index].name; }
  /// Writes each one's value for the shape that the judge has assessed last.
  void estimate(Scratch& scratch, const Shape& shape, std::span<float> values) const;
  /// Writes each one's mean in training, for a fit that there was no time to judge.
  void guess(std::span<float> values) const;

 private:
  // Each pair of rows is for a plain pose, and then for a mirrored one.
  struct Attribute {
    std::string name;
    bool is_chance;
    float mean;
    ByteMatrix weights;
    std::vector<float> gains;
    Matrix shape_weights;
  };

  const Experts* experts_ = nullptr;
  std::vector<Attribute> attributes_;
  WorkspaceKey<Findings> findings_;
};

}  // namespace pdmcore
