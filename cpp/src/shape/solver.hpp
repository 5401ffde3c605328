// The move of a shape's points that best suits some evidence and the model's Gaussian prior.
//
// With B the model's basis, W the evidence's precision and g its pull (W times the wanted move),
// this solves (B W Bᵀ + prior) δ = B g − prior · parameters, and returns the move Bᵀ δ.
#pragma once

#include "shape/shape_space.hpp"

namespace pdmcore {

/// A symmetric 2×2 matrix: how much a point's evidence is trusted in each direction.
struct Precision {
  float xx = 0;
  float xy = 0;
  float yy = 0;

  Precision& operator+=(const Precision& other) {
    xx += other.xx;
    xy += other.xy;
    yy += other.yy;
    return *this;
  }
  friend Precision operator*(const Precision& w, float factor) {
    return {w.xx * factor, w.xy * factor, w.yy * factor};
  }
  friend Point operator*(const Precision& w, Point p) {
    return {w.xx * p.x + w.xy * p.y, w.xy * p.x + w.yy * p.y};
  }
};

class Solver {
 public:
  /// Whether the prior pulls the parameters to zero, or only resists changing them.
  enum class Prior { kMean, kCurrent };

  explicit Solver(const ShapeSpace& space);

  /// Forgets all the evidence.
  void clear();
  /// Adds evidence that one point should make this move, in the model's frame.
  void observe(int point, Point move, const Precision& precision) {
    along_[point] = along_[point] + Point{precision.xx, precision.yy};
    shear_[point] += precision.xy;
    pull_[point] = pull_[point] + precision * move;
  }
  /// Moves the shape by what was observed, using its pose and first `modes` modes.
  void apply(Shape& shape, int modes, Prior prior);

  /// For evidence that couples points: fill `pull()`, and give `weigh(in, out)`, which writes W in.
  std::span<Point> pull() { return pull_; }
  template <typename Weigh>
  std::span<const Point> solve(const Shape& shape, int modes, Prior prior, Weigh weigh) {
    for (int term = 0; term < kPoseTerms + modes; ++term) {
      weigh(reinterpret_cast<const Point*>(space_->basis().row(term)),
            reinterpret_cast<Point*>(weighted_.row(term)));
    }
    return solve_equations(shape, modes, prior);
  }

 private:
  std::span<const Point> solve_equations(const Shape& shape, int modes, Prior prior);

  const ShapeSpace* space_;
  Matrix transposed_;
  Matrix weighted_;
  Matrix work_;
  std::vector<float> prior_;  ///< each term's precision
  Buffer<float> terms_;
  // Each point's precision, in the layout that vectorises: (xx, yy), and xy.
  std::vector<Point> along_;
  std::vector<float> shear_;
  Buffer<Point> pull_;
  Buffer<Point> move_;
};

}  // namespace pdmcore
