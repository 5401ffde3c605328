#include <cstring>
#include <iterator>

#include "fixtures.hpp"
#include "pdmcore/pdmcore.h"

using namespace pdmcore::test;

namespace {

bool says(const char* text) { return std::strstr(pdm_last_error(), text) != nullptr; }

void a_bad_model_gives_a_status_and_a_cause() {
  pdm_model* model = nullptr;
  CHECK(pdm_model_load("no such model ü.pdm", &model) == PDM_ERROR_FILE && says("model ü.pdm"));
  CHECK(pdm_model_load(nullptr, &model) == PDM_ERROR_ARGUMENT && model == nullptr);
  std::ifstream file(stored("cascade.pdm"), std::ios::binary);
  std::string bytes(std::istreambuf_iterator<char>(file), {});
  CHECK(pdm_model_from_memory(bytes.data(), bytes.size() - 1, &model) == PDM_ERROR_MODEL &&
        says("cut off"));
  CHECK(pdm_model_from_memory(bytes.data(), bytes.size(), &model) == PDM_OK);
  pdm_model_free(model);
  bytes.back() ^= 1;
  CHECK(pdm_model_from_memory(bytes.data(), bytes.size(), &model) == PDM_ERROR_MODEL &&
        says("checksum"));
}

void fits_obey_their_options(pdm_fitter* fitter, pdm_image image, pdm_box box) {
  const pdm_result* result = nullptr;
  CHECK(pdm_fit_box(fitter, &image, box, nullptr, &result) == PDM_OK && result->confidence > 0.5F);
  const pdm_pin pin{3, {result->points[3].x + 2, result->points[3].y}};
  pdm_fit_options options{sizeof options, &pin, 1, 0, 0};
  CHECK(pdm_fit_points(fitter, &image, result->points, result->point_count, &options, &result) >=
        0);
  CHECK(result->points[3].x == pin.position.x);
  options.deadline = 1e-9;
  CHECK(pdm_fit_box(fitter, &image, box, &options, &result) == PDM_DEADLINE);
  CHECK(pdm_fit_box(fitter, &image, {9, 9, 1, 1}, nullptr, &result) == PDM_ERROR_ARGUMENT &&
        says("inverted"));
  image.row_stride = 5;
  CHECK(pdm_fit_box(fitter, &image, box, nullptr, &result) == PDM_ERROR_ARGUMENT && says("stride"));
}

void structs_may_be_older_or_newer(pdm_fitter* fitter, const pdm_image& image, pdm_box box) {
  const pdm_result* result = nullptr;
  struct {
    pdm_fit_options known{offsetof(pdm_fit_options, deadline), nullptr, 0, 1e-9, 0};
    double added = 0;
  } options;
  CHECK(pdm_fit_box(fitter, &image, box, &options.known, &result) == PDM_OK);
  options.known.struct_size = sizeof options;
  CHECK(pdm_fit_box(fitter, &image, box, &options.known, &result) == PDM_DEADLINE);
  options.added = 1;
  CHECK(pdm_fit_box(fitter, &image, box, &options.known, &result) == PDM_ERROR_ARGUMENT);
}

}  // namespace

int main() {
  a_bad_model_gives_a_status_and_a_cause();

  const Picture picture;
  const pdm_image image{
      sizeof image, picture.rgb.data(), picture.width, picture.height, PDM_RGB, 0};
  const pdm_box box{picture.box.left, picture.box.top, picture.box.right, picture.box.bottom};
  pdm_model* model = nullptr;
  pdm_fitter* fitter = nullptr;
  pdm_tracker* tracker = nullptr;
  CHECK(pdm_model_load(stored("cascade.pdm").c_str(), &model) == PDM_OK);
  CHECK(pdm_fitter_new(model, &fitter) == PDM_OK &&
        pdm_tracker_new(model, nullptr, &tracker) == PDM_OK);
  const size_t points = pdm_model_point_count(model);
  pdm_model_free(model);

  fits_obey_their_options(fitter, image, box);
  structs_may_be_older_or_newer(fitter, image, box);
  pdm_results results{};
  CHECK(pdm_find(fitter, &image, nullptr, &results) == PDM_OK && results.count == 1);
  CHECK(pdm_tracker_start(tracker, &image, {900, 900, 990, 990}) == PDM_LOST);
  CHECK(pdm_tracker_start(tracker, &image, box) == PDM_OK);
  CHECK(pdm_tracker_update(tracker, &image, nullptr, &results) == PDM_OK);
  CHECK(results.count == 1 && results.items[0]->point_count == points);
  pdm_tracker_free(tracker);
  pdm_fitter_free(fitter);
}
