#include <cstring>
#include <iterator>
#include <numbers>

#include "canvas.hpp"
#include "pdmcore/pdmcore.h"

using namespace pdmcore::test;

namespace {

bool says(const char* text) { return std::strstr(pdm_last_error(), text) != nullptr; }

template <typename Options>
Options defaults() {
  Options options{};
  options.struct_size = sizeof options;
  return options;
}

// `frame` is a Picture or a Canvas.
template <typename Frame>
pdm_image image_of(const Frame& frame, int format = PDM_RGB) {
  pdm_image image{};
  image.struct_size = sizeof image;
  image.pixels = frame.rgb.data();
  image.width = frame.width;
  image.height = frame.height;
  image.format = format;
  return image;
}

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
  pdm_fit_options options{sizeof options, &pin, 1, 0, 0, 0, 0, 0, {}};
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

void results_hold_depth_and_attributes_if_the_model_does(const pdm_image& image, pdm_box box) {
  for (const bool has_them : {false, true}) {
    pdm_model* model = nullptr;
    pdm_tracker* tracker = nullptr;
    const pdm_result* track = nullptr;
    const std::string file = stored(has_them ? "network_3.pdm" : "network_2.pdm");
    CHECK(pdm_model_load(file.c_str(), &model) == PDM_OK);
    CHECK(pdm_tracker_new(model, nullptr, &tracker) == PDM_OK);
    CHECK(pdm_tracker_start_box(tracker, &image, box, &track) == PDM_OK);
    const size_t count = has_them ? 2 : 0;
    CHECK(pdm_model_attribute_count(model) == count && track->attribute_count == count);
    CHECK(pdm_model_attribute_name(model, count) == nullptr);
    CHECK((pdm_model_has_depth(model) == 1) == has_them && (track->depth != nullptr) == has_them);
    if (has_them) {
      // tests/stored/make_3.py gives the answers.
      CHECK(std::strcmp(pdm_model_attribute_name(model, 1), "turn") == 0);
      CHECK(std::abs(track->attributes[0] - pdmcore::sigmoid(2)) < 0.01F);
      CHECK(track->depth[0] < -1 && std::abs(track->depth[0] + track->depth[12]) < 0.01F);
    }
    pdm_tracker_free(tracker);
    pdm_model_free(model);
  }
  CHECK(pdm_model_has_depth(nullptr) == 0 && pdm_model_attribute_name(nullptr, 0) == nullptr);
}

void structs_may_be_older_or_newer(pdm_fitter* fitter, const pdm_image& image, pdm_box box) {
  const pdm_result* result = nullptr;
  struct {
    pdm_fit_options known{offsetof(pdm_fit_options, deadline), nullptr, 0, 1e-9, 0, 0, 0, 0, {}};
    double added = 0;
  } options;
  CHECK(pdm_fit_box(fitter, &image, box, &options.known, &result) == PDM_OK);
  options.known.struct_size = sizeof options;
  CHECK(pdm_fit_box(fitter, &image, box, &options.known, &result) == PDM_DEADLINE);
  options.added = 1;
  CHECK(pdm_fit_box(fitter, &image, box, &options.known, &result) == PDM_ERROR_ARGUMENT);
}

// The structs as release 0.1 declared them.
struct ReleasedImage {
  size_t struct_size;
  const void* pixels;
  int32_t width;
  int32_t height;
  int32_t format;
  ptrdiff_t row_stride;
};

struct ReleasedFitOptions {
  size_t struct_size;
  const pdm_pin* pins;
  size_t pin_count;
  double deadline;
  int32_t rotate;
};

struct ReleasedSearchOptions {
  size_t struct_size;
  int32_t max_objects;
  int32_t rotate;
  float min_size;
  float smoothing;
  int32_t start_only;
  double memory;
};

struct ReleasedFrameOptions {
  size_t struct_size;
  int32_t has_time;
  double time;
  const pdm_pin* pins;
  size_t pin_count;
  double deadline;
};

struct ReleasedResult {
  pdm_status status;
  float confidence;
  size_t point_count;
  const pdm_point* points;
  const pdm_point* raw_points;
  const float* uncertainty;
  size_t parameter_count;
  const float* parameters;
  float scale;
  float angle;
  pdm_point shift;
  int32_t mirrored;
  int64_t id;
};

// The last released field of each struct is where it was, and later ones begin beyond its old size.
static_assert(offsetof(pdm_fit_options, rotate) == offsetof(ReleasedFitOptions, rotate));
static_assert(offsetof(pdm_search_options, memory) == offsetof(ReleasedSearchOptions, memory));
static_assert(offsetof(pdm_frame_options, deadline) == offsetof(ReleasedFrameOptions, deadline));
static_assert(offsetof(pdm_result, id) == offsetof(ReleasedResult, id));
static_assert(offsetof(pdm_result, visibility) == sizeof(ReleasedResult));
static_assert(offsetof(pdm_fit_options, has_angle) == sizeof(ReleasedFitOptions));
static_assert(offsetof(pdm_search_options, has_min_confidence) == sizeof(ReleasedSearchOptions));
static_assert(offsetof(pdm_frame_options, whole_search) == sizeof(ReleasedFrameOptions));
static_assert(offsetof(pdm_image, row_stride) == offsetof(ReleasedImage, row_stride));
static_assert(offsetof(pdm_image, depth) == sizeof(ReleasedImage));
// The caller provides this one with no size, so it can never grow.
static_assert(sizeof(pdm_results) == sizeof(size_t) + sizeof(void*));

// An old program's struct, with rubbish in its padding and in the memory after it.
template <typename Released, typename Current>
struct AmidRubbish {
  Released options;
  char after[64];

  AmidRubbish() {
    std::memset(static_cast<void*>(this), 0x7f, sizeof *this);
    options.struct_size = sizeof options;
  }
  [[nodiscard]] const Current* get() const { return reinterpret_cast<const Current*>(&options); }
};

void programs_built_with_the_released_header_work(pdm_fitter* fitter, pdm_tracker* tracker,
                                                  const pdm_image& image, pdm_box box) {
  AmidRubbish<ReleasedFitOptions, pdm_fit_options> fit;
  fit.options.pins = nullptr;
  fit.options.pin_count = 0;
  fit.options.deadline = 0;
  fit.options.rotate = 0;
  const pdm_result* result = nullptr;
  AmidRubbish<ReleasedImage, pdm_image> old_image;
  old_image.options = {sizeof(ReleasedImage), image.pixels, image.width, image.height, PDM_RGB, 0};
  CHECK(pdm_fit_box(fitter, old_image.get(), box, fit.get(), &result) == PDM_OK);

  AmidRubbish<ReleasedSearchOptions, pdm_search_options> search;
  search.options.max_objects = 0;
  search.options.rotate = 0;
  search.options.min_size = 0;
  search.options.smoothing = 0;
  search.options.start_only = 0;
  search.options.memory = 0;
  pdm_results results{};
  CHECK(pdm_find(fitter, &image, search.get(), &results) == PDM_OK && results.count == 1);

  AmidRubbish<ReleasedFrameOptions, pdm_frame_options> frame;
  frame.options.has_time = 0;
  frame.options.time = 0;
  frame.options.pins = nullptr;
  frame.options.pin_count = 0;
  frame.options.deadline = 0;
  CHECK(pdm_tracker_update(tracker, &image, frame.get(), &results) == PDM_OK && results.count == 1);
}

void find_gives_guesses_and_says_when_it_left_some_out(pdm_fitter* fitter, const Picture& picture) {
  Canvas canvas(480, 240);
  pdm_image image = image_of(canvas);
  pdm_search_options options{};
  options.struct_size = sizeof options;
  pdm_results found{};
  CHECK(pdm_find(fitter, &image, &options, &found) == PDM_OK && found.count == 0);
  options.has_min_confidence = 1;
  CHECK(pdm_find(fitter, &image, &options, &found) == PDM_OK && found.count > 0);
  options.min_confidence = 2;
  CHECK(pdm_find(fitter, &image, &options, &found) == PDM_ERROR_ARGUMENT && says("min_confidence"));

  canvas.paste(picture, 20, 60);
  canvas.paste(picture, 300, 60);
  options.has_min_confidence = 0;
  for (const int most : {1, 2}) {
    options.max_objects = most;
    CHECK(pdm_find(fitter, &image, &options, &found) == PDM_OK);
    CHECK(found.count == static_cast<size_t>(most));
    CHECK(pdm_find_truncated(fitter) == (most == 1 ? 1 : 0));
  }
  CHECK(found.items[0]->visibility[0] > 0.5F);
}

void a_tracker_says_whether_it_is_still_searching(pdm_tracker* tracker) {
  const Canvas empty(640, 480);
  const pdm_image image = image_of(empty);
  pdm_results tracks{};
  CHECK(pdm_tracker_searching(tracker) == 0);
  CHECK(pdm_tracker_update(tracker, &image, nullptr, &tracks) == PDM_OK && tracks.count == 0);
  CHECK(pdm_tracker_searching(tracker) == 1);
  pdm_frame_options options{};
  options.struct_size = sizeof options;
  options.whole_search = 1;
  CHECK(pdm_tracker_update(tracker, &image, &options, &tracks) == PDM_OK);
  CHECK(pdm_tracker_searching(tracker) == 0);
}

void a_known_angle_fits_an_object_that_is_upside_down(pdm_fitter* fitter, Picture picture) {
  std::ranges::reverse(picture.rgb);  // a half turn, which also makes RGB into BGR
  const pdm_image image = image_of(picture, PDM_BGR);
  const auto right = static_cast<float>(picture.width - 1);
  const auto bottom = static_cast<float>(picture.height - 1);
  const pdm_box box{right - picture.box.right, bottom - picture.box.bottom,
                    right - picture.box.left, bottom - picture.box.top};
  auto options = defaults<pdm_fit_options>();
  options.angle = std::numbers::pi_v<float>;
  const pdm_result* result = nullptr;
  CHECK(pdm_fit_box(fitter, &image, box, &options, &result) >= 0 && std::cos(result->angle) > 0);
  options.has_angle = 1;
  CHECK(pdm_fit_box(fitter, &image, box, &options, &result) == PDM_OK);
  CHECK(result->confidence > 0.5F && std::cos(result->angle) < -0.9F);
}

void deep_images_give_the_fit_that_bytes_do(pdm_fitter* fitter, const Picture& picture,
                                            pdm_box box) {
  pdm_image image = image_of(picture);
  const pdm_result* result = nullptr;
  const auto fitted = [&] {
    CHECK(pdm_fit_box(fitter, &image, box, nullptr, &result) == PDM_OK);
    const auto* points = reinterpret_cast<const pdmcore::Point*>(result->points);
    return std::vector(points, points + result->point_count);
  };
  const auto expected = fitted();

  std::vector<std::uint16_t> words(picture.rgb.begin(), picture.rgb.end());
  for (std::uint16_t& word : words) word *= 257;
  image.pixels = words.data();
  image.depth = PDM_UINT16;
  CHECK(pdmcore::mean_distance(fitted(), expected) < 0.25F);

  const std::vector<float> floats(picture.rgb.begin(), picture.rgb.end());
  image.pixels = floats.data();
  image.depth = PDM_FLOAT32;
  image.white = 255;
  CHECK(pdmcore::mean_distance(fitted(), expected) < 0.25F);

  image.black = 300;
  CHECK(pdm_fit_box(fitter, &image, box, nullptr, &result) == PDM_ERROR_ARGUMENT && says("white"));
  image.depth = 9;
  CHECK(pdm_fit_box(fitter, &image, box, nullptr, &result) == PDM_ERROR_ARGUMENT && says("depth"));
}

void only_boxes_on_objects_are_confirmed(pdm_fitter* fitter, const pdm_image& image, pdm_box box) {
  const pdm_box boxes[] = {{900, 900, 990, 990}, box};
  pdm_results found{};
  CHECK(pdm_confirm(fitter, &image, boxes, 1, nullptr, &found) == PDM_OK && found.count == 0);
  CHECK(pdm_confirm(fitter, &image, boxes, 2, nullptr, &found) == PDM_OK && found.count == 1);
  CHECK(pdm_confirm(fitter, &image, nullptr, 2, nullptr, &found) == PDM_ERROR_ARGUMENT);
}

void a_track_starts_from_points_hides_and_is_forgotten(const pdm_model* model,
                                                       const pdm_image& image, pdm_box box) {
  const Canvas canvas(image.width, image.height);
  const pdm_image empty = image_of(canvas);
  const auto points = stored_points("hand.txt");
  const auto* start = reinterpret_cast<const pdm_point*>(points.data());
  auto options = defaults<pdm_search_options>();
  options.start_only = 1;
  pdm_tracker* tracker = nullptr;
  CHECK(pdm_tracker_new(model, &options, &tracker) == PDM_OK);

  const pdm_result* track = nullptr;
  CHECK(pdm_tracker_start_points(tracker, &image, start, 2, &track) == PDM_ERROR_ARGUMENT);
  CHECK(pdm_tracker_start_points(tracker, &image, start, points.size(), &track) == PDM_OK);
  CHECK(track->id == 0 && std::abs(track->points[4].x - start[4].x) < 3);
  CHECK(pdm_tracker_wants_candidates(tracker) == 0);
  CHECK(pdm_tracker_start_box(tracker, &empty, box, &track) == PDM_LOST && track == nullptr);

  pdm_results tracks{};
  CHECK(pdm_tracker_update(tracker, &empty, nullptr, &tracks) == PDM_OK && tracks.count == 0);
  CHECK(pdm_tracker_hidden(tracker, &tracks) == PDM_OK && tracks.count == 1);
  CHECK(tracks.items[0]->id == 0 && tracks.items[0]->status == PDM_LOST);

  CHECK(pdm_tracker_reset(tracker) == PDM_OK && pdm_tracker_wants_candidates(tracker) == 1);
  CHECK(pdm_tracker_hidden(tracker, &tracks) == PDM_OK && tracks.count == 0);
  CHECK(pdm_tracker_update(tracker, &image, nullptr, &tracks) == PDM_OK && tracks.count == 0);
  auto frame = defaults<pdm_frame_options>();
  frame.candidates = &box;
  frame.candidate_count = 1;
  CHECK(pdm_tracker_update(tracker, &image, &frame, &tracks) == PDM_OK && tracks.count == 1);
  pdm_tracker_free(tracker);
}

void smoothing_and_memory_can_be_turned_off(const pdm_model* model, const Picture& picture) {
  for (const int off : {0, 1}) {
    auto options = defaults<pdm_search_options>();
    options.has_smoothing = off;
    options.has_memory = off;
    pdm_tracker* tracker = nullptr;
    CHECK(pdm_tracker_new(model, &options, &tracker) == PDM_OK);
    pdm_results tracks{};
    const auto show = [&](const Canvas& canvas) {
      const pdm_image image = image_of(canvas);
      CHECK(pdm_tracker_update(tracker, &image, nullptr, &tracks) == PDM_OK);
    };
    for (const int left : {0, 0, 0, 0, 1}) {
      Canvas canvas(picture.width + 1, picture.height);
      canvas.paste(picture, left, 0);
      show(canvas);
    }
    CHECK(tracks.count == 1);
    CHECK((tracks.items[0]->points[0].x == tracks.items[0]->raw_points[0].x) == (off == 1));
    show(Canvas(picture.width + 1, picture.height));
    CHECK(pdm_tracker_hidden(tracker, &tracks) == PDM_OK && (tracks.count == 0) == (off == 1));
    pdm_tracker_free(tracker);
  }
}

void step_times_are_written_where_there_is_room(const pdm_model* model, const pdm_image& image) {
  const size_t steps = pdm_model_step_count(model);
  pdm_tracker* tracker = nullptr;
  CHECK(pdm_tracker_new(model, nullptr, &tracker) == PDM_OK);
  std::vector<double> seconds(steps + 3, -1);
  pdm_frame_options options{};
  options.struct_size = sizeof options;
  options.step_times = {seconds.data(), steps + 2};
  pdm_results tracks{};
  CHECK(pdm_tracker_update(tracker, &image, &options, &tracks) == PDM_OK);
  CHECK(seconds[steps + 1] > 0 && seconds[steps + 2] == -1);
  // The object is held now, so the detector has nothing to do.
  CHECK(pdm_tracker_update(tracker, &image, &options, &tracks) == PDM_OK);
  CHECK(tracks.count == 1 && seconds[steps + 1] == 0);
  pdm_tracker_free(tracker);
}

void a_model_says_whether_it_reads_colour() {
  for (const std::string kind : {"cascade", "aam_appearance"}) {
    pdm_model* model = nullptr;
    CHECK(pdm_model_load(stored(kind + ".pdm").c_str(), &model) == PDM_OK);
    CHECK(pdm_model_has_detector(model) == 1);
    CHECK(pdm_model_uses_colour(model) == (kind == "cascade" ? 0 : 1));
    pdm_model_free(model);
  }
}

}  // namespace

int main() {
  a_bad_model_gives_a_status_and_a_cause();

  const Picture picture;
  const pdm_image image = image_of(picture);
  const pdm_box box{picture.box.left, picture.box.top, picture.box.right, picture.box.bottom};
  pdm_model* model = nullptr;
  pdm_fitter* fitter = nullptr;
  pdm_tracker* tracker = nullptr;
  CHECK(pdm_model_load(stored("cascade.pdm").c_str(), &model) == PDM_OK);
  CHECK(pdm_fitter_new(model, &fitter) == PDM_OK &&
        pdm_tracker_new(model, nullptr, &tracker) == PDM_OK);
  const size_t points = pdm_model_point_count(model);
  a_track_starts_from_points_hides_and_is_forgotten(model, image, box);
  smoothing_and_memory_can_be_turned_off(model, picture);
  step_times_are_written_where_there_is_room(model, image);
  pdm_model_free(model);

  a_model_says_whether_it_reads_colour();
  a_known_angle_fits_an_object_that_is_upside_down(fitter, picture);
  deep_images_give_the_fit_that_bytes_do(fitter, picture, box);
  only_boxes_on_objects_are_confirmed(fitter, image, box);
  fits_obey_their_options(fitter, image, box);
  results_hold_depth_and_attributes_if_the_model_does(image, box);
  structs_may_be_older_or_newer(fitter, image, box);
  pdm_results results{};
  CHECK(pdm_find(fitter, &image, nullptr, &results) == PDM_OK && results.count == 1);
  CHECK(pdm_tracker_start(tracker, &image, {900, 900, 990, 990}) == PDM_LOST);
  CHECK(pdm_tracker_start(tracker, &image, box) == PDM_OK);
  CHECK(pdm_tracker_update(tracker, &image, nullptr, &results) == PDM_OK);
  CHECK(results.count == 1 && results.items[0]->point_count == points);
  programs_built_with_the_released_header_work(fitter, tracker, image, box);
  find_gives_guesses_and_says_when_it_left_some_out(fitter, picture);
  a_tracker_says_whether_it_is_still_searching(tracker);
  pdm_tracker_free(tracker);
  pdm_fitter_free(fitter);
}
