// The memory that a model's parts ask for as they load, so that a fit never has to allocate.
#pragma once

#include <any>
#include <vector>

#include "shape/shape_space.hpp"

namespace pdmcore {

/// A part's handle on its workspace: a struct of named buffers that only it knows.
template <typename Workspace>
struct WorkspaceKey {
  std::size_t index = 0;

  Workspace& in(std::vector<std::any>& workspaces) const {
    return *std::any_cast<Workspace>(&workspaces[index]);
  }
};

/// Grows a buffer to hold `count` values, and the whole vectors that kernels read beyond them.
template <typename T>
void make_room(Buffer<T>& buffer, int count) {
  constexpr std::size_t kPadding = 64;
  buffer.resize(std::max(buffer.size(), static_cast<std::size_t>(count) + kPadding));
}

class ScratchPlan {
 public:
  /// The key to the workspace of this type. Parts of one kind run in turn, so they share one and
  /// find it in the cache. What a part returns from it is valid until the next of its kind runs.
  template <typename Workspace>
  WorkspaceKey<Workspace> workspace() {
    for (std::size_t index = 0; index < workspaces_.size(); ++index) {
      if (std::any_cast<Workspace>(&workspaces_[index]) != nullptr) return {index};
    }
    return own_workspace<Workspace>();
  }

  /// The key to a new workspace, for a part whose buffers must have just its own sizes.
  template <typename Workspace>
  WorkspaceKey<Workspace> own_workspace() {
    workspaces_.emplace_back(Workspace{});
    return {workspaces_.size() - 1};
  }

  /// The workspace that every Scratch copies, for a part to make room in.
  template <typename Workspace>
  Workspace& operator[](WorkspaceKey<Workspace> key) {
    return key.in(workspaces_);
  }

  /// Reads a part's "scale", in samples to a model unit, and makes room for the shape at that scale
  /// with a `margin` of samples on each side.
  float read_scale(const Tensors& tensors, const ShapeSpace& space, int margin);
  /// Makes room for a region this many samples across.
  void need_samples(int count) { samples_ = std::max(samples_, count); }
  /// Makes room for this many planes in the pyramid.
  void need_planes(int count) { planes_ = std::max(planes_, count); }
  [[nodiscard]] int planes() const { return planes_; }
  /// Makes room for reading the orientation grid at this many positions at once.
  void need_positions(int count) { positions_ = std::max(positions_, count); }
  /// Has the fine grids made from two rows of the image for each row of a plane.
  void need_both_rows() { skips_rows_ = false; }

 private:
  friend struct Scratch;

  int samples_ = 32;
  int planes_ = 1;
  int positions_ = 0;
  bool skips_rows_ = true;
  float finest_scale_ = 0;
  std::vector<std::any> workspaces_;
};

}  // namespace pdmcore
