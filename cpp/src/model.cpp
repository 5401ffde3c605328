#include "pdmcore/model.hpp"

#include <fstream>

#include "base/require.hpp"
#include "parts/model_data.hpp"

namespace pdmcore {

Model Model::from_bytes(std::span<const std::byte> bytes) {
  return ModelData::load(ModelFile(bytes));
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
bool Model::has_detector() const { return data_->detector != nullptr; }
bool Model::has_depth() const { return data_->has_depth; }
int Model::attribute_count() const { return data_->attributes.count(); }
bool Model::uses_colour() const { return data_->plan.planes() > 1; }

const std::string& Model::attribute_name(int index) const {
  require(index >= 0 && index < attribute_count(), "the model has no attribute of this index");
  return data_->attributes.name(index);
}

int Model::max_iterations() const {
  int total = 0;
  for (const auto& step : data_->steps) total += step->max_iterations();
  return total;
}

}  // namespace pdmcore
