#include "shape/solver.hpp"

namespace pdmcore {
namespace {

// Keeps the pose still where there is no evidence at all, and is negligible otherwise.
constexpr float kPosePrecision = 1;

}  // namespace

Solver::Solver(const ShapeSpace& space)
    : space_(&space),
      transposed_(2 * space.points(), space.basis().rows()),
      normal_(space.basis().rows(), space.basis().rows()),
      terms_(normal_.stride()),
      precisions_(space.points()),
      pull_(space.basis().stride() / 2),
      move_(pull_.size()) {
  for (int term = 0; term < space.basis().rows(); ++term) {
    for (int i = 0; i < transposed_.rows(); ++i)
      transposed_.row(i)[term] = space.basis().row(term)[i];
  }
}

void Solver::clear() {
  std::ranges::fill(precisions_, Precision{});
  std::ranges::fill(pull_, Point{});
}

void Solver::apply(Shape& shape, int modes, Prior prior) {
  const int count = space_->points();
  const auto moves = solve(shape, modes, prior, [&](const Point* in, Point* out) {
    for (int i = 0; i < count; ++i) out[i] = precisions_[i] * in[i];
  });
  for (int i = 0; i < count; ++i) shape.local[i] = shape.local[i] + moves[i];
  space_->adopt_local(shape);
}

// Fills a row of the normal equations, as far as the diagonal.
void Solver::add_equation(int term) {
  const int columns = round_up(term + 1, kLanes);
  std::fill_n(normal_.row(term), columns, 0.0F);
  active_kernels().add_rows(transposed_.view(), columns, coordinates(move_.data()),
                            normal_.row(term));
}

std::span<const Point> Solver::solve_equations(const Shape& shape, int modes, Prior prior) {
  const Kernels& kernels = active_kernels();
  const int size = kPoseTerms + modes;
  const MatrixView basis = space_->basis().view(0, size);
  kernels.dot_rows(basis, coordinates(pull_.data()), terms_.data());
  for (int term = 0; term < kPoseTerms; ++term) normal_.row(term)[term] += kPosePrecision;
  for (int mode = 0; mode < modes; ++mode) {
    const float precision = 1 / (space_->deviation(mode) * space_->deviation(mode));
    normal_.row(kPoseTerms + mode)[kPoseTerms + mode] += precision;
    if (prior == Prior::kMean) terms_[kPoseTerms + mode] -= precision * shape.parameters[mode];
  }

  // Gaussian elimination on the lower triangle, from the last row up: it is symmetric and positive.
  for (int pivot = size - 1; pivot > 0; --pivot) {
    const float* source = normal_.row(pivot);
    const float inverse = 1 / source[pivot];
    for (int r = 0; r < pivot; ++r) {
      const float factor = source[r] * inverse;
      float* row = normal_.row(r);
      for (int c = 0; c <= r; c += 4) {
        float next[4];
        for (int k = 0; k < 4; ++k) next[k] = row[c + k] - factor * source[c + k];
        std::copy_n(next, 4, row + c);
      }
      terms_[r] -= factor * terms_[pivot];
    }
  }
  for (int r = 0; r < size; ++r) {
    const float* row = normal_.row(r);
    float value = terms_[r];
    for (int c = 0; c < r; ++c) value -= row[c] * terms_[c];
    value /= row[r];
    terms_[r] = std::isfinite(value) ? value : 0;
  }
  std::ranges::fill(move_, Point{});
  kernels.add_rows(basis, basis.stride, terms_.data(), coordinates(move_.data()));
  return move_;
}

}  // namespace pdmcore
