#include "c_api/arguments.hpp"

using namespace pdmcore;
using namespace pdmcore::c_api;

pdm_status pdm_model_load(const char* utf8_path, pdm_model** model) {
  return create(model, [&] {
    const std::string_view path(&present(utf8_path));
    return Model::load(std::u8string(path.begin(), path.end()));
  });
}

pdm_status pdm_model_from_memory(const void* bytes, size_t size, pdm_model** model) {
  return create(model, [&] {
    return Model::from_bytes({&present(static_cast<const std::byte*>(bytes)), size});
  });
}

size_t pdm_model_point_count(const pdm_model* model) {
  return model == nullptr ? 0 : model->model.point_count();
}

size_t pdm_model_step_count(const pdm_model* model) {
  return model == nullptr ? 0 : model->model.step_count();
}

int32_t pdm_model_has_detector(const pdm_model* model) {
  return model != nullptr && model->model.has_detector() ? 1 : 0;
}

int32_t pdm_model_uses_colour(const pdm_model* model) {
  return model != nullptr && model->model.uses_colour() ? 1 : 0;
}

int32_t pdm_model_has_depth(const pdm_model* model) {
  return model != nullptr && model->model.has_depth() ? 1 : 0;
}

size_t pdm_model_attribute_count(const pdm_model* model) {
  return model == nullptr ? 0 : model->model.attribute_count();
}

const char* pdm_model_attribute_name(const pdm_model* model, size_t index) {
  if (index >= pdm_model_attribute_count(model)) return nullptr;
  return model->model.attribute_name(static_cast<int>(index)).c_str();
}

void pdm_model_free(pdm_model* model) { delete model; }
