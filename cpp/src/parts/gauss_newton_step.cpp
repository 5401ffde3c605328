// Alternating inverse compositional refinement (Papandreou and Maragos, 2008). Each iteration fits
// the texture model to the warped image, finds by Gauss-Newton the warp of the mean shape that
// brings that template nearest to the image, and composes the shape with the warp's inverse.
#include "parts/kinds.hpp"
#include "parts/step.hpp"
#include "parts/texture.hpp"

namespace pdmcore {
namespace {

constexpr int kBlocks = 9;  // a triangle couples each of its corners with each

class GaussNewtonStep final : public Step {
 public:
  GaussNewtonStep(const Tensors& tensors, const ShapeSpace& space, ScratchPlan& plan)
      : texture_(tensors.group("texture"), space, plan),
        iterations_(tensors.integer("iterations", 1, limits::kIterations)),
        precision_(tensors.number("precision", 0, limits::kMagnitude)),
        mean_(tensors.floats("mean", {texture_.size()})),
        modes_(read_matrix(tensors, "modes", tensors.length("modes", 0, limits::kTextureModes),
                           texture_.size())),
        neighbours_(
            tensors.integers("neighbours", {texture_.pixels(), 4}, 0, texture_.pixels() - 1)),
        slopes_(tensors.floats("slopes", {texture_.pixels(), 2})),
        workspace_(plan.workspace<Workspace>()) {
    Workspace& work = plan[workspace_];
    make_room(work.model_texture, texture_.size());
    make_room(work.texture_parameters, modes_.rows());
    make_room(work.blocks, kBlocks * texture_.mesh().triangles);
    work.vertex_moves.resize(space.points());
    work.vertex_areas.resize(space.points());
  }

  [[nodiscard]] int max_iterations() const override { return iterations_; }

  void run(Scratch& scratch, Shape& shape) const override {
    const Mesh mesh = texture_.mesh();
    Workspace& work = scratch[workspace_];
    Precision* blocks = work.blocks.data();
    for (int iteration = scratch.iteration; iteration < iterations_; ++iteration) {
      const std::span<const float> image = texture_.sample(scratch, shape);
      const std::span<const float> model = nearest_texture(image, work);
      if (scratch.deadline.passed()) return;
      accumulate(image, model, scratch.solver, blocks);
      const auto moves = scratch.solver.solve(
          shape, scratch.space.modes(), Solver::Prior::kCurrent, [&](const Point* in, Point* out) {
            std::fill_n(out, scratch.space.points(), Point{});
            for (int block = 0; block < kBlocks * mesh.triangles; ++block) {
              const std::int32_t* corners = mesh.corners + block / kBlocks * 3;
              Point& sum = out[corners[block % kBlocks / 3]];
              sum = sum + blocks[block] * in[corners[block % 3]];
            }
          });
      compose(scratch.space, moves, work, shape);
      if (!scratch.checkpoint(shape)) return;
    }
  }

 private:
  struct Workspace {
    Buffer<float> model_texture;
    Buffer<float> texture_parameters;
    Buffer<Precision> blocks;
    std::vector<Point> vertex_moves;
    std::vector<float> vertex_areas;
  };

  // The texture model's nearest instance to the image's texture.
  std::span<const float> nearest_texture(std::span<const float> image, Workspace& work) const {
    float* model = work.model_texture.data();
    float* weights = work.texture_parameters.data();
    std::fill_n(model, modes_.stride(), 0.0F);
    for (std::size_t i = 0; i < mean_.size(); ++i) model[i] = image[i] - mean_[i];
    active_kernels().dot_rows(modes_.view(), model, weights);
    std::ranges::copy(mean_, model);
    active_kernels().add_rows(modes_.view(), modes_.stride(), weights, model);
    return {model, mean_.size()};
  }

  // The normal equations for the vertices' moves, triangle by triangle.
  void accumulate(std::span<const float> image, std::span<const float> model, Solver& solver,
                  Precision* blocks) const {
    const Mesh mesh = texture_.mesh();
    solver.clear();
    std::fill_n(blocks, kBlocks * mesh.triangles, Precision{});
    for (int t = 0, i = 0; t < mesh.triangles; ++t) {
      for (; i < mesh.ends[t]; ++i) {
        Precision structure;
        Point pull;
        for (int channel = 0; channel < texture_.size(); channel += texture_.pixels()) {
          const float* plane = &model[channel];
          const std::int32_t* beside = &neighbours_[4 * i];
          const Point slope{(plane[beside[1]] - plane[beside[0]]) * slopes_[2 * i],
                            (plane[beside[3]] - plane[beside[2]]) * slopes_[2 * i + 1]};
          structure += {slope.x * slope.x, slope.x * slope.y, slope.y * slope.y};
          pull = pull + slope * (plane[i] - image[channel + i]);
        }
        const float shares[3] = {1 - mesh.u[i] - mesh.v[i], mesh.u[i], mesh.v[i]};
        for (int a = 0; a < 3; ++a) {
          Point& sum = solver.pull()[mesh.corners[3 * t + a]];
          sum = sum + pull * (precision_ * shares[a]);
          for (int b = 0; b < 3; ++b) {
            blocks[kBlocks * t + 3 * a + b] += structure * (precision_ * shares[a] * shares[b]);
          }
        }
      }
    }
  }

  // Carries each vertex's move from the mean's frame to the shape's, through the affine maps of the
  // triangles round it, weighted by their areas.
  void compose(const ShapeSpace& space, std::span<const Point> moves, Workspace& work,
               Shape& shape) const {
    const Mesh mesh = texture_.mesh();
    const auto mean = space.mean();
    const auto cross = [](Point p, Point q) { return p.x * q.y - p.y * q.x; };
    std::vector<float>& areas = work.vertex_areas;
    std::vector<Point>& sums = work.vertex_moves;
    std::ranges::fill(areas, 0.0F);
    std::ranges::fill(sums, Point{});
    for (const std::int32_t* c = mesh.corners; c < mesh.corners + 3 * mesh.triangles; c += 3) {
      const Point first = mean[c[1]] - mean[c[0]];
      const Point second = mean[c[2]] - mean[c[0]];
      const float area = cross(first, second);
      for (const int i : {c[0], c[1], c[2]}) {
        const Point moved = (shape.local[c[1]] - shape.local[c[0]]) * cross(moves[i], second) +
                            (shape.local[c[2]] - shape.local[c[0]]) * cross(first, moves[i]);
        sums[i] = sums[i] + moved * std::copysign(1.0F, area);
        areas[i] += std::abs(area);
      }
    }
    for (std::size_t i = 0; i < mean.size(); ++i) {
      shape.local[i] = shape.local[i] + (areas[i] > 0 ? sums[i] * (1 / areas[i]) : moves[i]);
    }
    space.adopt_local(shape);
  }

  Texture texture_;
  int iterations_;
  float precision_;  ///< of one texture value
  std::vector<float> mean_;
  Matrix modes_;
  std::vector<std::int32_t> neighbours_;  ///< left, right, above, below; a pixel itself at an edge
  std::vector<float> slopes_;             ///< one over the distance between those, across and down
  WorkspaceKey<Workspace> workspace_;
};

}  // namespace

std::unique_ptr<Step> read_gauss_newton_step(const Tensors& tensors, const ShapeSpace& space,
                                             ScratchPlan& plan) {
  return std::make_unique<GaussNewtonStep>(tensors, space, plan);
}

}  // namespace pdmcore
