#include "pdmcore/model.hpp"

#include <fstream>

#include "model_data.hpp"

namespace pdmcore {
namespace {

constexpr int kMaxStarts = 24;

std::unique_ptr<Step> read_step(const Tensors& step, const ShapeSpace& space, Needs& needs) {
  const std::pair<const char*, StepReader*> readers[] = {{"regression", read_regression_step},
                                                         {"asm", read_asm_step},
                                                         {"appearance", read_appearance_step},
                                                         {"gauss_newton", read_gauss_newton_step}};
  for (const auto& [name, read] : readers) {
    if (step.has(name)) return read(step.group(name), space, needs);
  }
  step.fail("*", "is not a known kind of step");
}

// Rows of scale, angle, x, y and whether mirrored.
std::vector<Pose> read_poses(const Tensors& tensors, const std::string& name, int least) {
  const std::vector<float> rows =
      tensors.floats(name, {tensors.length(name, least, kMaxStarts), 5}, -8, 8);
  std::vector<Pose> poses;
  for (const float* row = rows.data(); row < rows.data() + rows.size(); row += 5) {
    if (row[0] < 0.25F) tensors.fail(name, "holds a scale out of range");
    poses.push_back(
        {row[0] * std::cos(row[1]), row[0] * std::sin(row[1]), {row[2], row[3]}, row[4] != 0});
  }
  return poses;
}

}  // namespace

ModelData::ModelData(const ModelFile& file)
    : kind(file.metadata("kind")),
      space(Tensors(file).group("shape")),
      judge(Tensors(file).group("judge"), space, needs) {
  if (kind != "cascade" && kind != "asm" && kind != "aam") damaged("its kind of model is unknown");
  const Tensors tensors(file);
  for (const Tensors& step : tensors.list("steps", 1, limits::kSteps)) {
    steps.push_back(read_step(step, space, needs));
  }
  tracking_step = tensors.integer("tracking_step", 0, static_cast<int>(steps.size()) - 1);
  orientations = read_poses(tensors, "orientations", 1);
  retries = read_poses(tensors, "retries", 0);
  if (tensors.has("detector")) detector.emplace(tensors.group("detector"), space, needs);
}

Model Model::from_bytes(std::span<const std::byte> bytes) {
  active_kernels();  // chosen here, so that no fit has to
  Model model;
  model.data_ = std::make_shared<const ModelData>(ModelFile(bytes));
  return model;
}

Model Model::load(const std::filesystem::path& path) {
  const std::u8string utf8 = path.u8string();
  const std::string name(utf8.begin(), utf8.end());
  std::error_code failure;
  const std::uintmax_t size = std::filesystem::file_size(path, failure);
  if (failure) throw Error(Error::Cause::kFile, "cannot read " + name + ": " + failure.message());
  if (size > limits::kFileBytes) reject_model(name + ": the model file is larger than 1 GiB");
  std::vector<char> bytes(size);
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
    throw Error(Error::Cause::kFile, "cannot read " + name);
  }
  try {
    return from_bytes(std::as_bytes(std::span(bytes)));
  } catch (const Error& error) {
    throw Error(error.cause(), name + ": " + error.what());
  }
}

std::string_view Model::kind() const { return data_->kind; }
int Model::point_count() const { return data_->space.points(); }
int Model::mode_count() const { return data_->space.modes(); }
int Model::step_count() const { return static_cast<int>(data_->steps.size()); }

int Model::max_iterations() const {
  int total = 0;
  for (const auto& step : data_->steps) total += step->max_iterations();
  return total;
}

}  // namespace pdmcore
