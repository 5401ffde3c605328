// Reading parts. Where a part can be of several kinds, its tensors' names say which:
// "judge.linear.weights" belongs to a judge of the kind "linear".
#pragma once

#include <memory>

#include "parts/scratch_plan.hpp"

namespace pdmcore {

/// One row of an interface's table of kinds.
template <typename Interface>
struct PartKind {
  const char* name;
  std::unique_ptr<Interface> (*read)(const Tensors&, const ShapeSpace&, ScratchPlan&);
};

/// The reader of a kind whose constructor does the reading.
template <typename Interface, typename Part>
std::unique_ptr<Interface> read_part(const Tensors& tensors, const ShapeSpace& space,
                                     ScratchPlan& plan) {
  return std::make_unique<Part>(tensors, space, plan);
}

/// Reads whichever of `kinds` the group holds. Throws Error if it holds none of them.
template <typename Interface, std::size_t kCount>
std::unique_ptr<Interface> read_kind(const PartKind<Interface> (&kinds)[kCount],
                                     const Tensors& tensors, const ShapeSpace& space,
                                     ScratchPlan& plan) {
  for (const auto& [name, read] : kinds) {
    if (tensors.has(name)) return read(tensors.group(name), space, plan);
  }
  tensors.refuse_kind();
}

inline Matrix read_matrix(const Tensors& tensors, const std::string& name, int rows, int columns) {
  return {rows, columns, tensors.floats(name, {rows, columns})};
}

}  // namespace pdmcore
