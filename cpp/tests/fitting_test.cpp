// Runs on every instruction set that the processor has. Arguments, if any, must be just those.
#include <limits>
#include <random>

#include "fixtures.hpp"
#include "image/colours.hpp"

using namespace pdmcore;
using namespace pdmcore::test;

namespace {

void stored_models_reproduce_their_fits(const Picture& picture, const std::string& kind) {
  Fitter fitter(stored_model(kind));
  const Fit& fit = fitter.fit(picture.view(), picture.box);
  CHECK(fit.status == Status::kOk);
  CHECK(mean_distance(fit.points, stored_points(kind + ".txt")) < 0.25F);
}

void every_pixel_format_and_stride_gives_the_same_fit(const Picture& picture) {
  Fitter fitter(stored_model("cascade"));
  const std::vector<Point> expected = fitter.fit(picture.view(), picture.box).points;
  for (const auto format : {PixelFormat::kGrey, PixelFormat::kYuyv, PixelFormat::kBgr,
                            PixelFormat::kBgra, PixelFormat::kRgba}) {
    for (const int direction : {1, -1}) {
      ImageView image = view(nullptr, picture.width, picture.height, format);
      const std::ptrdiff_t stride = image.row_stride + 13;
      std::vector<std::uint8_t> buffer(stride * picture.height - 13, 77);
      std::uint8_t* first = buffer.data() + (direction < 0 ? stride * (picture.height - 1) : 0);
      image = view(first, picture.width, picture.height, format, direction * stride);
      for (int i = 0; i < picture.width * picture.height; ++i) {
        const std::uint8_t* rgb = &picture.rgb[3 * i];
        std::uint8_t* to =
            first + i / picture.width * image.row_stride + i % picture.width * image.pixel_stride;
        to[image.red] = rgb[0];
        to[image.green] = rgb[1];
        to[image.blue] = image.pixel_stride < 3 ? (rgb[0] + 2 * rgb[1] + rgb[2] + 2) / 4 : rgb[2];
      }
      const float gap = mean_distance(fitter.fit(image, picture.box).points, expected);
      CHECK(image.pixel_stride < 3 ? gap < 0.25F : gap == 0);
    }
  }
}

// The buffers end with their last byte, so the sanitizers see any read beyond.
void every_yuv_layout_gives_the_fit_of_rgb(const Picture& picture) {
  using enum PixelFormat;
  Fitter fitter(stored_model("network_3"));
  const int width = picture.width / 2 * 2;
  const int height = picture.height / 2 * 2;
  for (const auto format : {kNv12, kNv21, kI420, kYuyv, kUyvy}) {
    std::vector<std::uint8_t> buffer(width * height * (format == kYuyv || format == kUyvy ? 4 : 3) /
                                     2);
    const ImageView image = view(buffer.data(), width, height, format);
    const auto set = [&](const std::uint8_t* at, float value) {
      buffer.at(at - buffer.data()) = static_cast<std::uint8_t>(std::lround(value));
    };
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < width; ++x) {
        const std::uint8_t* rgb = &picture.rgb[3 * (y * picture.width + x)];
        const float red = rgb[0], green = rgb[1], blue = rgb[2];
        const float luma = 0.299F * red + 0.587F * green + 0.114F * blue;
        const Chroma& chroma = image.chroma;
        const auto along = x / 2 * chroma.pixel_stride;
        const auto at = y / chroma.rows * chroma.row_stride + along;
        set(image.pixels + y * image.row_stride + x * image.pixel_stride, 16 + 0.859F * luma);
        // The pyramid reads one row of chroma for two of luma, in any layout.
        for (const auto place : {at, y / 2 * 2 / chroma.rows * chroma.row_stride + along}) {
          set(chroma.u + place, 128 + 0.496F * (blue - luma));
          set(chroma.v + place, 128 + 0.627F * (red - luma));
        }
      }
    }
    // The same picture again, now that its chroma is shared between pixels.
    const YuvColours colours(image);
    std::vector<std::uint8_t> bgr;
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < width; ++x) {
        const std::uint8_t luma = image.pixels[y * image.row_stride + x * image.pixel_stride];
        std::ranges::copy(colours.at(x, y, luma), std::back_inserter(bgr));
      }
    }
    CHECK(std::abs(bgr.back() - picture.rgb[3 * ((height - 1) * picture.width + width - 1)]) < 4);
    const std::vector<Point> start = stored_points("hand.txt");
    const auto expected = fitter.fit(view(bgr.data(), width, height, kBgr), start).points;
    CHECK(mean_distance(fitter.fit(image, start).points, expected) < 0.2F);
  }
}

void the_tracker_finds_loses_and_keeps_the_id(const Picture& picture) {
  Tracker tracker(stored_model("cascade"));
  const std::vector<std::uint8_t> blank(picture.rgb.size(), 90);
  for (int round = 0; round < 2; ++round) {
    for (int frame = 0; frame < 5; ++frame) tracker.update(picture.view());
    const auto held = tracker.update(picture.view());
    CHECK(held.size() == 1 && held[0]->id == 0);
    CHECK(mean_distance(held[0]->points, stored_points("hand.txt")) < 3);
    CHECK(tracker.update(view(blank.data(), picture.width, picture.height, PixelFormat::kRgb))
              .empty());
    CHECK(tracker.hidden().size() == 1);
  }
}

// Buffers are of exactly the image's size, so that a sanitizer sees any read beyond one.
void odd_images_and_starts_give_an_error_or_a_sound_fit(const std::string& kind, int trials) {
  const Model model = stored_model(kind);
  Fitter fitter(model);
  Tracker tracker(model, {.max_objects = 2});
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  const auto coordinate = [&] {
    const float odd[] = {std::nanf(""), std::numeric_limits<float>::infinity(), 1e30F, -9e6F, 9e6F,
                         1e-30F};
    return below(12) == 0 ? odd[below(6)] : static_cast<float>(below(1200) - 300) / 2;
  };
  int fitted = 0;
  for (int trial = 0; trial < trials; ++trial) {
    ImageView image = view(nullptr, 1 + below(1 << below(10)), 1 + below(1 << below(10)),
                           static_cast<PixelFormat>(below(6)));
    std::vector<std::uint8_t> pixels(image.row_stride * image.height);
    for (std::uint8_t& pixel : pixels) pixel = random();
    image.pixels = pixels.data();
    std::vector<Point> start(model.point_count());
    for (Point& point : start)
      point = {static_cast<float>(below(300)), static_cast<float>(below(300))};
    start[0] = {coordinate(), coordinate()};
    const Pin pin{below(model.point_count() + 1), {coordinate(), coordinate()}};
    const FitOptions options{.pinned = {&pin, below(4) == 0 ? 1U : 0U}};
    const Box box{start[0].x, start[0].y, start[0].x + coordinate(), start[0].y + coordinate()};
    try {
      CHECK(is_sound(trial % 2 == 0 ? fitter.fit(image, box, options)
                                    : fitter.fit(image, start, options)));
      if (trial % 8 == 0) fitter.find(image);
      tracker.update(image, {.pinned = options.pinned, .candidates = {&box, 1}});
      ++fitted;
    } catch (const Error& error) {
      CHECK(error.cause() == Error::Cause::kArgument);
    }
  }
  CHECK(fitted > trials / 5);
}

}  // namespace

int main(int argc, char** argv) {
  CHECK(argc == 1 || std::ranges::equal(instruction_sets(), std::span(argv + 1, argv + argc)));
  const Picture picture;
  for (const std::string_view name : instruction_sets()) {
    use_instruction_set(name);
    every_yuv_layout_gives_the_fit_of_rgb(picture);
    for (const char* kind : kKinds) {
      stored_models_reproduce_their_fits(picture, kind);
      odd_images_and_starts_give_an_error_or_a_sound_fit(kind, argc == 1 ? 80 : 16);
    }
    every_pixel_format_and_stride_gives_the_same_fit(picture);
    the_tracker_finds_loses_and_keeps_the_id(picture);
    std::printf("%s: as expected\n", std::string(name).c_str());
  }
}
