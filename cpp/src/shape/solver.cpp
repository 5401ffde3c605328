#include "shape/solver.hpp"

namespace pdmcore {
namespace {

// Keeps the pose still where there is no evidence at all, and is negligible otherwise.
constexpr float kPosePrecision = 1;

}  // namespace

Solver::Solver(const ShapeSpace& space)
    : space_(&space),
      transposed_(2 * space.points(), space.basis().rows()),
      weighted_(round_up(space.basis().rows(), 4), 2 * space.points()),
      work_(weighted_.rows(), space.basis().rows()),
      prior_(space.basis().rows(), kPosePrecision),
      terms_(work_.stride()),
      along_(space.points()),
      shear_(space.points()),
      pull_(space.basis().stride() / 2),
      move_(pull_.size()) {
  for (int term = 0; term < space.basis().rows(); ++term) {
    for (int i = 0; i < transposed_.rows(); ++i) {
      transposed_.row(i)[term] = space.basis().row(term)[i];
    }
  }
  for (int mode = 0; mode < space.modes(); ++mode) {
    prior_[kPoseTerms + mode] = 1 / (space.deviation(mode) * space.deviation(mode));
  }
}

void Solver::clear() {
  std::ranges::fill(along_, Point{});
  std::ranges::fill(shear_, 0.0F);
  std::ranges::fill(pull_, Point{});
}

void Solver::apply(Shape& shape, int modes, Prior prior) {
  const int count = space_->points();
  const auto moves = solve(shape, modes, prior, [&](const Point* in, Point* out) {
    for (int i = 0; i < count; ++i) {
      const Point own = in[i];
      out[i] = Point{along_[i].x * own.x, along_[i].y * own.y} + Point{own.y, own.x} * shear_[i];
    }
  });
  for (int i = 0; i < count; ++i) shape.local[i] = shape.local[i] + moves[i];
  space_->adopt_local(shape);
}

std::span<const Point> Solver::solve_equations(const Shape& shape, int modes, Prior prior) {
  const Kernels& kernels = active_kernels();
  const int size = kPoseTerms + modes;
  const MatrixView basis = space_->basis().view(0, size);
  kernels.dot_rows(basis, coordinates(pull_.data()), terms_.data());
  if (prior == Prior::kMean) {
    for (int term = kPoseTerms; term < size; ++term) {
      terms_[term] -= prior_[term] * shape.parameters[term - kPoseTerms];
    }
  }
  kernels.solve_product(weighted_.view(0, size), transposed_.view(), prior_.data(), work_.row(0),
                        terms_.data());
  for (float& value : terms_) value = std::isfinite(value) ? value : 0;
  std::ranges::fill(move_, Point{});
  kernels.add_rows(basis, basis.stride, terms_.data(), coordinates(move_.data()));
  return move_;
}

}  // namespace pdmcore
