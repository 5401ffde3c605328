#include "parts/pointwise_judge.hpp"

#include <bit>
#include <cstring>
#include <numbers>
#include <numeric>

#include "parts/kinds.hpp"

namespace pdmcore {
namespace {

constexpr int kCues = PointwiseJudge::kCueNames.size();
constexpr int kMaxUnits = 64;

// An expert's log odds count up to this, so that one cannot outvote its neighbours.
// Frozen by format version 2.
constexpr float kMaxLogOdds = 8;
// An expert's offset counts up to this many samples, well beyond those that it is trained on.
// Frozen by format version 2.
constexpr float kMaxOffset = 8;

constexpr int kDescriptorCells = kDescriptorSize / kCellChannels;
constexpr int kCentreCell = kDescriptorCells / 2;

// Descriptors are normalised, so their sum falls only where the image is flat or has a lone edge.
// The bytes of a cell are added side by side in one word, which is several times as fast as a loop.
template <int kCells>
float sum_of_cells(const std::uint8_t* features) {
  static_assert(kCellChannels == sizeof(std::uint64_t) && 2 * kMaxFeature <= UINT8_MAX);
  constexpr std::uint64_t kLowBytes = 0x00FF00FF00FF00FF;
  constexpr std::uint64_t kAddQuarters = 0x0001000100010001;  // Their sum lands in the top one.
  std::uint64_t quarters = 0;
  for (int cell = 0; cell < kCells; ++cell) {
    std::uint64_t bytes = 0;
    std::memcpy(&bytes, features + cell * kCellChannels, sizeof bytes);
    quarters += (bytes + (bytes >> 8)) & kLowBytes;
  }
  return static_cast<float>(static_cast<int>((quarters * kAddQuarters) >> 48));
}

// Within 0.4% of exp(x) for moderate x, in a form that compilers vectorise.
float quick_exp(float x) {
  constexpr float kExponentBias = 127;
  constexpr int kMantissaBits = 23;
  const float power = x * std::numbers::log2e_v<float> + kExponentBias;
  const auto whole = static_cast<std::int32_t>(power);
  const float rest = power - static_cast<float>(whole);
  // This parabola is the nearest to 2^rest that passes through both ends.
  return std::bit_cast<float>(whole << kMantissaBits) * (1 + rest * (0.6602F + 0.3398F * rest));
}

}  // namespace

PointwiseJudge::Signs& PointwiseJudge::Signs::operator+=(const Signs& other) {
  for (int k = 0; k < kCount; ++k) values[k] += other.values[k];
  return *this;
}

PointwiseJudge::Signs PointwiseJudge::Signs::operator*(float factor) const {
  Signs scaled = *this;
  for (float& value : scaled.values) value *= factor;
  return scaled;
}

PointwiseJudge::PointwiseJudge(const Tensors& tensors, const ShapeSpace& space, ScratchPlan& plan)
    : experts_(tensors.group("experts"), space, plan),
      findings_(plan.workspace<Findings>()),
      cue_count_(kCues + 2 * plan[findings_].cues.rows()),
      neighbours_(
          tensors.integers("neighbours", {space.points(), 2, kNeighbours}, 0, space.points() - 1)),
      unit_weights_(read_matrix(tensors, "unit_weights",
                                tensors.length("unit_weights", 1, kMaxUnits), cue_count_)),
      unit_biases_(read_matrix(tensors, "unit_biases", unit_weights_.rows(), space.points())),
      output_weights_(read_matrix(tensors, "output_weights", kOutputs, unit_weights_.rows())),
      output_biases_(tensors.floats("output_biases", {kOutputs})),
      confidence_weights_(tensors.floats("confidence_weights", {kPooledNames.size()})),
      error_gains_(tensors.floats("error_gains", {2}, 0, 1e3F)),
      hidden_error_(tensors.number("hidden_error", 0, 1e3F)),
      blind_error_(tensors.number("blind_error", 0, 1e3F)),
      workspace_(plan.own_workspace<Workspace>()) {
  const int count = space.points();
  if (experts_.descriptors().count() != count) tensors.fail("experts", "leaves out points");
  const std::vector<Signs> signs(round_up(count, Signs::kCount));
  plan[workspace_] = {.own = signs,
                      .near_means = signs,
                      .far_means = signs,
                      .cues = Matrix(cue_count_, count),
                      .units = unit_biases_,
                      .outputs = Matrix(kOutputs, count)};
}

void PointwiseJudge::average_ring(Ring ring, std::span<const Signs> signs,
                                  std::span<Signs> means) const {
  const std::int32_t* neighbours = &neighbours_[ring == Ring::kNear ? 0 : kNeighbours];
  for (Signs& mean : means) {
    Signs sum = signs[neighbours[0]];
    for (int k = 1; k < kNeighbours; ++k) sum += signs[neighbours[k]];
    mean = sum * (1.0F / kNeighbours);
    neighbours += 2 * kNeighbours;
  }
}

void PointwiseJudge::write_rows(std::span<const Signs> signs, Matrix& cues, int first_row) {
  // Whole blocks are transposed, which compilers do with a few shuffles.
  constexpr int kSide = Signs::kCount;
  const int stride = cues.stride();
  float* out = cues.row(first_row);
  for (std::size_t first = 0; first < signs.size(); first += kSide) {
    float block[kSide][kSide];
    for (int i = 0; i < kSide; ++i) {
      for (int k = 0; k < kSide; ++k) block[k][i] = signs[first + i].values[k];
    }
    for (int k = 0; k < kSide; ++k)
      std::memcpy(out + k * stride + first, block[k], sizeof block[k]);
  }
}

const Matrix& PointwiseJudge::gather_cues(Scratch& scratch, const Shape& shape) const {
  const auto features = experts_.descriptors().features(scratch, shape);
  const auto responses = experts_.respond(scratch, features);
  const int count = scratch.space.points();
  Workspace& work = scratch[workspace_];

  Signs total;
  float* centre_contrasts = work.cues.row(kCues - 1);
  const float scale = experts_.descriptors().scale();
  for (int i = 0; i < count; ++i) {
    const std::uint8_t* descriptor = &features[i * kDescriptorSize];
    work.own[i] = {{bounded(responses[i].match, -kMaxLogOdds, kMaxLogOdds),
                    bounded(length(responses[i].offset) * scale, 0, kMaxOffset),
                    bounded(responses[i].occluded, -kMaxLogOdds, kMaxLogOdds),
                    sum_of_cells<kDescriptorCells>(descriptor)}};
    centre_contrasts[i] = sum_of_cells<1>(descriptor + kCentreCell * kCellChannels);
    total += work.own[i];
  }

  average_ring(Ring::kNear, work.own, std::span(work.near_means).first(count));
  average_ring(Ring::kFar, work.near_means, std::span(work.far_means).first(count));
  int row = 0;
  for (const std::vector<Signs>* group : {&work.own, &work.near_means, &work.far_means}) {
    write_rows(*group, work.cues, row);
    row += Signs::kCount;
  }
  for (const float sum : total.values)
    std::fill_n(work.cues.row(row++), count, sum / static_cast<float>(count));

  const Findings& findings = scratch[findings_];
  for (int cue = 0; kCues + 2 * cue < cue_count_; ++cue) {
    std::copy_n(findings.cues.row(cue), count, work.cues.row(kCues + 2 * cue));
    std::fill_n(work.cues.row(kCues + 2 * cue + 1), count, findings.mean_cues[cue]);
  }
  return work.cues;
}

Matrix& PointwiseJudge::run_network(const Matrix& cues, Workspace& work) const {
  const Kernels& kernels = active_kernels();
  const int stride = cues.stride();
  work.units = unit_biases_;
  for (int unit = 0; unit < work.units.rows(); ++unit) {
    kernels.add_rows(cues.view(), stride, unit_weights_.row(unit), work.units.row(unit));
  }
  for (float& value : work.units.values()) value = value > 0 ? value : 0;
  for (int output = 0; output < kOutputs; ++output) {
    std::fill_n(work.outputs.row(output), stride, output_biases_[output]);
    kernels.add_rows(work.units.view(), stride, output_weights_.row(output),
                     work.outputs.row(output));
  }
  for (float& value : work.outputs.values())
    value = quick_exp(bounded(value, -kMaxOutput, kMaxOutput));
  return work.outputs;
}

Verdict PointwiseJudge::assess(Scratch& scratch, const Shape& shape,
                               const PointVerdicts& points) const {
  Matrix& outputs = run_network(gather_cues(scratch, shape), scratch[workspace_]);
  if (cue_count_ > kCues && scratch[findings_].search_number != scratch.search_number) {
    // The steps left no cues for this shape, so there is no evidence for it.
    std::ranges::fill(points.uncertainty, blind_error_ * shape.pose.scale());
    std::ranges::fill(points.visibility, 0.0F);
    return {};
  }
  const float* errors = outputs.row(kError);
  const float* hidden_odds = outputs.row(kHidden);
  float* astray_odds = outputs.row(kAstray);
  for (const Pin& pin : scratch.pins) astray_odds[pin.index] = std::exp(-kMaxOutput);

  const int count = scratch.space.points();
  float error_sum = 0;
  float squared_error_sum = 0;
  float astray_sum = 0;
  float astray_odds_sum = 0;
  float hidden_sum = 0;
  for (int i = 0; i < count; ++i) {
    const float hidden = hidden_odds[i] / (1 + hidden_odds[i]);
    error_sum += errors[i];
    squared_error_sum += errors[i] * errors[i];
    astray_sum += astray_odds[i] / (1 + astray_odds[i]);
    astray_odds_sum += astray_odds[i];
    hidden_sum += hidden;
    points.visibility[i] = 1 - hidden;
  }

  const auto n = static_cast<float>(count);
  const std::array<float, kPooledNames.size()> pooled{
      std::log(error_sum / n),  std::log(squared_error_sum / n) / 2,
      std::log(astray_sum / n), std::log(astray_odds_sum / n),
      hidden_sum / n,           1};
  const float log_odds =
      std::inner_product(pooled.begin(), pooled.end(), confidence_weights_.begin(), 0.0F);
  const float confidence = sigmoid(log_odds);

  const float gain = error_gains_[0] * (1 - confidence) + error_gains_[1] * confidence;
  const float scale = shape.pose.scale();
  for (int i = 0; i < count; ++i) {
    const float hidden = 1 - points.visibility[i];
    points.uncertainty[i] = scale * std::max(gain * errors[i], hidden * hidden_error_);
  }
  if (!hide_points_outside(shape, scratch.pyramid.image(), points)) return {};
  // This judge has only seen pictures of the object. A model's Presence says whether one is there.
  return {.presence = 1, .confidence = confidence};
}

}  // namespace pdmcore
