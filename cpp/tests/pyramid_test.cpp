// The pyramid's levels, on ramps whose value at every position is known.
#include "image/pyramid.hpp"

#include "fixtures.hpp"

using namespace pdmcore;
using namespace pdmcore::test;

namespace {

constexpr int kSide = 256;
constexpr Box kWhole{0, 0, kSide - 1, kSide - 1};

// Blue is x and red is y. Green is 0, so grey is (x + y) / 4.
struct Ramps {
  std::vector<std::uint8_t> bgr = std::vector<std::uint8_t>(std::size_t{3} * kSide * kSide);

  Ramps() {
    for (int i = 0; i < kSide * kSide; ++i) {
      bgr[3 * i] = i % kSide;
      bgr[3 * i + 2] = i / kSide;
    }
  }
  [[nodiscard]] ImageView image() const {
    return view(bgr.data(), kSide, kSide, PixelFormat::kBgr);
  }
};

void make(Pyramid& pyramid, const Box& region, float spacing) {
  pyramid.select(region, spacing, Pyramid::kColourPlanes);
  const std::array<Point, 2> corners{{{region.left, region.top}, {region.right, region.bottom}}};
  pyramid.request(bounds(corners, pyramid.to_plane()));
  Deadline none;
  pyramid.fill(none);
}

float pixel(const Pyramid& pyramid, int index, int x, int y) {
  const Plane plane = pyramid.plane(index);
  return static_cast<float>(plane.pairs[y * plane.stride + x] & 255);
}

float pixel_near(const Pyramid& pyramid, int index, Point in_image) {
  const Point at = pyramid.to_plane().apply(in_image);
  return pixel(pyramid, index, static_cast<int>(at.x), static_cast<int>(at.y));
}

void each_pixel_holds_the_image_at_its_own_position(const Ramps& ramps) {
  Pyramid pyramid(kSide, Pyramid::kColourPlanes);
  pyramid.look_at(ramps.image());
  for (const int factor : {1, 2, 4, 8, 16, 32}) {
    make(pyramid, kWhole, static_cast<float>(factor));
    CHECK(pyramid.plane(0).width == kSide / factor);
    const Pose to_image = pyramid.to_plane().inverse();
    for (int y = 0; y < pyramid.plane(0).height; ++y) {
      for (int x = 0; x < pyramid.plane(0).width; ++x) {
        const Point at = to_image.apply({static_cast<float>(x), static_cast<float>(y)});
        CHECK(std::abs(pixel(pyramid, 0, x, y) - (at.x + at.y) / 4) <= 1);
        CHECK(std::abs(pixel(pyramid, 1, x, y) - at.x) <= 1);
        CHECK(std::abs(pixel(pyramid, 2, x, y) - at.y) <= 1);
      }
    }
  }
}

void samples_lie_about_a_pixel_of_their_level_apart(const Ramps& ramps) {
  Pyramid pyramid(kSide, 1);
  pyramid.look_at(ramps.image());
  for (const float spacing : {0.8F, 1.4F, 1.6F, 2.9F, 3.1F, 11.0F, 40.0F}) {
    pyramid.select(kWhole, spacing, 1);
    const float step = spacing * pyramid.to_plane().scale();
    CHECK(step >= 0.75F && step < 1.5F);
  }
}

void a_pixel_does_not_depend_on_the_region_asked_for() {
  const Picture picture;
  Pyramid whole(kSide, Pyramid::kColourPlanes);
  Pyramid part(kSide, Pyramid::kColourPlanes);
  whole.look_at(picture.view());
  part.look_at(picture.view());
  make(whole, kWhole, 2);
  make(part, {75, 61, 101, 87}, 2);
  CHECK(part.plane(0).width < whole.plane(0).width);
  for (int step = 0; step < 24; ++step) {
    const Point at = Point{76, 62} + Point{1, 1} * static_cast<float>(step);
    CHECK(pixel_near(part, 0, at) == pixel_near(whole, 0, at));
  }
}

void tiles_are_kept_until_the_next_image() {
  Ramps ramps;
  Pyramid pyramid(kSide, Pyramid::kColourPlanes);
  pyramid.look_at(ramps.image());
  make(pyramid, kWhole, 1);
  std::ranges::fill(ramps.bgr, 7);
  make(pyramid, kWhole, 1);
  CHECK(pixel_near(pyramid, 1, {100, 50}) == 100);
  pyramid.look_at(ramps.image());
  make(pyramid, kWhole, 1);
  CHECK(pixel_near(pyramid, 1, {100, 50}) == 7);
}

void tiles_that_a_deadline_left_out_are_made_later(const Ramps& ramps) {
  Pyramid pyramid(kSide, Pyramid::kColourPlanes);
  pyramid.look_at(ramps.image());
  pyramid.select(kWhole, 1, Pyramid::kColourPlanes);
  pyramid.request(kWhole);
  Deadline passed;
  passed.start(Seconds{0});
  pyramid.fill(passed);
  CHECK(pixel_near(pyramid, 1, {100, 50}) == 0);
  make(pyramid, kWhole, 1);
  CHECK(pixel_near(pyramid, 1, {100, 50}) == 100);
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape): an exception rightly fails the test
  const Ramps ramps;
  for (const std::string_view name : instruction_sets()) {
    use_instruction_set(name);
    each_pixel_holds_the_image_at_its_own_position(ramps);
    samples_lie_about_a_pixel_of_their_level_apart(ramps);
    a_pixel_does_not_depend_on_the_region_asked_for();
    tiles_are_kept_until_the_next_image();
    tiles_that_a_deadline_left_out_are_made_later(ramps);
  }
}
