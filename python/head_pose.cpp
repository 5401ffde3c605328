// Fits a 3-D shape model to the 68 iBUG points, for pdmcore.ready.head_pose.
//
// The camera is scaled orthographic. Gauss-Newton steps change the pose and the shape together.
// Axes are the picture's: x right, y down, and z away. The model's lengths are centimetres.
#include <cmath>
#include <numbers>

#include "binding.hpp"
#include "simd/kernels.hpp"
#include "simd/matrix.hpp"

namespace pdmcore::binding {
namespace {

constexpr int kFacePoints = 68;
constexpr int kJawPoints = 17;  // the first ones
constexpr int kHeadTerms = 6;   // three spins, a change of scale, and a shift
constexpr int kRigidSteps = 3;  // They come first, so that the modes do not stand in for a turn
constexpr int kAllSteps = 8;    // Up to 60°, more steps change no angle by 0.1°.
// Points are on a line if their spread across their main axis is under this share of that along it.
constexpr float kLeastThickness = 0.05F;

// How far a point may lie from the model's, in centimetres. Chosen on rendered heads.
constexpr float kFeatureNoise = 0.2F;
constexpr float kJawNoise = 0.5F;
// On the far side, the jaw's points leave the jaw for the cheek's outline. Their noise grows by
// this share of how much further from the camera the turn has taken them.
constexpr float kSliding = 1.5F;

struct Vector {
  float x = 0, y = 0, z = 0;

  friend Vector operator+(Vector a, Vector b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend Vector operator*(Vector a, float k) { return {a.x * k, a.y * k, a.z * k}; }
  [[nodiscard]] float dot(Vector b) const { return x * b.x + y * b.y + z * b.z; }
  [[nodiscard]] Vector cross(Vector b) const {
    return {y * b.z - z * b.y, z * b.x - x * b.z, x * b.y - y * b.x};
  }
};

/// A rotation, as where it takes the head's own axes.
struct Turn {
  Vector x, y, z;

  Vector operator()(Vector v) const { return x * v.x + y * v.y + z * v.z; }
  /// Followed by a rotation about `spin`, of about its length in radians (Cayley's formula).
  [[nodiscard]] Turn spun(Vector spin) const {
    const auto moved = [&](Vector v) {
      const Vector across = spin.cross(v);
      return v + (across + spin.cross(across) * 0.5F) * (1 / (1 + spin.dot(spin) / 4));
    };
    return {moved(x), moved(y), moved(z)};
  }
};

bool is_flat(std::span<const Point> points) {
  Point sum;
  for (const Point p : points) sum = sum + p;
  float xx = 0, xy = 0, yy = 0;
  for (const Point point : points) {
    const Point p = point - sum * (1 / static_cast<float>(points.size()));
    xx += p.x * p.x;
    xy += p.x * p.y;
    yy += p.y * p.y;
  }
  const float mean = (xx + yy) / 2, gap = std::hypot((xx - yy) / 2, xy);
  return !(mean - gap > kLeastThickness * kLeastThickness * (mean + gap));
}

class HeadFit {
 public:
  /// `shapes` are the mean and then each mode. It starts from a head that faces the camera.
  HeadFit(std::span<const Vector> shapes, std::span<const Point> seen)
      : shapes_(shapes),
        seen_(seen),
        terms_(kHeadTerms + static_cast<int>(shapes.size()) / kFacePoints - 1),
        moves_(round_up(terms_, 4), 2 * kFacePoints),
        transposed_(2 * kFacePoints, terms_),
        work_(moves_.rows(), terms_),
        prior_(terms_, 1),
        values_(terms_) {
    std::fill_n(prior_.begin(), kHeadTerms, 0.0F);
    Point sum;
    float squares = 0;
    for (int i = 0; i < kFacePoints; ++i) {
      const Vector own = shapes[i];
      sum = sum + seen[i] * own.x + Point{seen[i].y, -seen[i].x} * own.y;
      squares += own.x * own.x + own.y * own.y;
    }
    scale_ = length(sum) / squares;
    const Point across = sum * (1 / length(sum));
    turn_ = {{across.x, across.y, 0}, {-across.y, across.x, 0}, {0, 0, 1}};
  }

  void step(bool is_rigid) {
    const int terms = is_rigid ? kHeadTerms : terms_;
    Buffer<float> change(work_.stride());
    for (int i = 0; i < kFacePoints; ++i) add_equations(i, terms, change.data());
    for (int term = kHeadTerms; term < terms; ++term) change[term] -= values_[term];
    active_kernels().solve_product(moves_.view(0, terms), transposed_.view(), prior_.data(),
                                   work_.row(0), change.data());
    turn_ = turn_.spun({change[0], change[1], change[2]});
    scale_ *= std::exp(change[3]);
    for (int term = kHeadTerms; term < terms; ++term) values_[term] += change[term];
  }

  /// Yaw, pitch and roll, in degrees.
  [[nodiscard]] std::array<float, 3> angles() const {
    constexpr float kDegrees = 180 / std::numbers::pi_v<float>;
    return {kDegrees * std::atan2(turn_.x.z, std::hypot(turn_.x.x, turn_.x.y)),
            -kDegrees * std::atan2(turn_.y.z, turn_.z.z),
            kDegrees * std::atan2(turn_.x.y, turn_.x.x)};
  }

 private:
  [[nodiscard]] Vector mode(int term, int i) const {
    return shapes_[(term - kHeadTerms + 1) * kFacePoints + i];
  }

  /// Notes how point `i` moves with each term, and adds its pull. The shift is solved afresh.
  void add_equations(int i, int terms, float* pull) {
    Vector own = shapes_[i];
    for (int term = kHeadTerms; term < terms; ++term) own = own + mode(term, i) * values_[term];
    const Vector p = turn_(own);
    const float slide = kSliding * std::max(shapes_[i].x * turn_.x.z, 0.0F);
    const float weight = 1 / (i < kJawPoints ? kJawNoise + slide : kFeatureNoise);
    const Point miss = (seen_[i] * (1 / scale_) - Point{p.x, p.y}) * weight;
    const Vector of_pose[] = {{0, -p.z}, {p.z, 0}, {-p.y, p.x}, p, {1, 0}, {0, 1}};
    for (int term = 0; term < terms; ++term) {
      const Vector move = (term < kHeadTerms ? of_pose[term] : turn_(mode(term, i))) * weight;
      moves_.row(term)[2 * i] = transposed_.row(2 * i)[term] = move.x;
      moves_.row(term)[2 * i + 1] = transposed_.row(2 * i + 1)[term] = move.y;
      pull[term] += move.x * miss.x + move.y * miss.y;
    }
  }

  std::span<const Vector> shapes_;
  std::span<const Point> seen_;
  int terms_;
  Matrix moves_, transposed_, work_;
  std::vector<float> prior_;   ///< each term's precision
  std::vector<float> values_;  ///< of the modes' terms, in standard deviations
  Turn turn_;
  float scale_ = 1;
};

/// `points` are (68, 2), about their centre.
std::array<float, 3> head_pose(const Floats& shapes, const Floats& points) {
  const std::span<const Point> seen = as_points(points);
  require(seen.size() == kFacePoints && shapes.ndim() == 3 && shapes.shape(0) > 0 &&
              shapes.shape(1) == kFacePoints && shapes.shape(2) == 3,
          "a head has 68 points");
  require(!is_flat(seen.subspan(kJawPoints)),
          "these points lie on a line or in one place, so they are not a face");
  const auto count = static_cast<std::size_t>(shapes.size() / 3);
  HeadFit fit({reinterpret_cast<const Vector*>(shapes.data()), count}, seen);
  for (int step = 0; step < kAllSteps; ++step) fit.step(step < kRigidSteps);
  return fit.angles();
}

}  // namespace

void bind_head_pose(py::module_& module) { module.def("head_pose", head_pose); }

}  // namespace pdmcore::binding
