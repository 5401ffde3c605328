// The tracker under deadlines. The clock here ticks each time it is read, which the core does after
// every few microseconds of work, so these tests give the same result on any machine.
#include "base/deadline.hpp"
#include "canvas.hpp"

using namespace pdmcore;
using namespace pdmcore::test;

namespace {

// A tick is much longer than the time that a deadline keeps in reserve.
constexpr std::chrono::milliseconds kTick{1};
constexpr int kNever = 2000;  // frames
std::int64_t ticks = 0;

Clock::time_point ticking_clock() { return Clock::time_point(kTick * ++ticks); }

struct Scene {
  Canvas empty{640, 360};
  Canvas left = empty;
  Canvas right = empty;
  Canvas three = empty;
  Box left_box;
  Box right_box;
  std::array<Box, 3> boxes;

  explicit Scene(const Picture& picture)
      : left_box(left.paste(picture, 40, 120)),
        right_box(right.paste(picture, 460, 200)),
        boxes{three.paste(picture, 40, 120), three.paste(picture, 250, 20),
              three.paste(picture, 460, 200)} {}
};

bool lies_in(const Track* track, const Box& box) {
  return length(bounds(track->points).centre() - box.centre()) < 5;
}

// How long the tracker's next frame takes.
Seconds frame_time(Tracker& tracker, const Canvas& frame) {
  const std::int64_t before = ticks;
  tracker.update(frame.view(), {.deadline = Seconds(1e6)});
  return kTick * (ticks - before);
}

Seconds ordinary_frame_time(const Model& model, const Scene& scene) {
  Tracker tracker(model);
  CHECK(tracker.start(scene.left.view(), scene.left_box) != nullptr);
  Seconds longest{};
  for (int i = 0; i < 5; ++i) longest = std::max(longest, frame_time(tracker, scene.left));
  return longest;
}

int frames_to_find(Tracker& tracker, const Canvas& frame, const Box& box, Seconds deadline) {
  for (int count = 1; count < kNever; ++count) {
    const auto tracks = tracker.update(frame.view(), {.deadline = deadline});
    if (std::ranges::any_of(tracks, [&](const Track* track) { return lies_in(track, box); })) {
      return count;
    }
  }
  return kNever;
}

int frames_to_lose(Tracker& tracker, const Canvas& frame, Seconds deadline) {
  int count = 1;
  while (count < kNever && !tracker.update(frame.view(), {.deadline = deadline}).empty()) ++count;
  return count;
}

void a_deadline_only_delays_a_find_and_never_hides_a_loss(const Model& model, const Scene& scene) {
  const Seconds ordinary = ordinary_frame_time(model, scene);
  for (const double frames : {0.7, 1.0, 1.1, 2.0, 6.0}) {
    // Only a network can be split. Any other step may take most of an ordinary frame.
    if (frames < 1 && (model.kind() != "network" || model.step_count() > 1)) continue;
    const Seconds deadline = ordinary * frames;
    Tracker tracker(model);
    CHECK(frames_to_find(tracker, scene.left, scene.left_box, deadline) < kNever);
    for (int i = 0; i < 20; ++i) {
      const auto tracks = tracker.update(scene.left.view(), {.deadline = deadline});
      CHECK(tracks.size() == 1 && tracks[0]->id == 0);
    }
    CHECK(frames_to_lose(tracker, scene.empty, deadline) <= 5);
    CHECK(frames_to_find(tracker, scene.right, scene.right_box, deadline) < kNever);
  }
}

void objects_take_turns_and_are_all_lost_together(const Model& model, const Scene& scene) {
  const Seconds ordinary = ordinary_frame_time(model, scene);
  Tracker tracker(model, {.max_objects = 3});
  for (const Box& box : scene.boxes) CHECK(tracker.start(scene.three.view(), box) != nullptr);
  std::array<int, 3> turns{};
  for (int i = 0; i < 30; ++i) {
    const auto tracks = tracker.update(scene.three.view(), {.deadline = ordinary * 1.5});
    CHECK(tracks.size() == 3);
    for (const Track* track : tracks) {
      if (track->fit.status == Status::kOk) ++turns.at(track->id);
    }
  }
  CHECK(std::ranges::min(turns) >= 9 && std::ranges::max(turns) < 30);
  CHECK(frames_to_lose(tracker, scene.empty, ordinary * 3.3) <= 5);
}

void a_held_object_leaves_the_search_a_turn(const Model& model, const Scene& scene) {
  const Seconds deadline = ordinary_frame_time(model, scene);
  Tracker tracker(model, {.max_objects = 3});
  tracker.start(scene.three.view(), scene.left_box);
  CHECK(frames_to_find(tracker, scene.three, scene.right_box, deadline) < kNever);
  const auto tracks = tracker.update(scene.three.view());
  CHECK(tracks[0]->id == 0 && lies_in(tracks[0], scene.left_box));
}

void a_track_that_is_never_judged_is_kept_for_a_while_only(const Model& model, const Scene& scene) {
  Tracker tracker(model);
  tracker.start(scene.left.view(), scene.left_box);
  CHECK(frames_to_lose(tracker, scene.left, Seconds(0)) == 31);
  CHECK(tracker.searching());
  const auto tracks = tracker.update(scene.left.view());
  CHECK(tracks.size() == 1 && tracks[0]->id == 0 && !tracker.searching());
}

void a_false_box_does_not_block_the_next(const Model& model, const Scene& scene) {
  Tracker unhurried(model, {.search = false});
  const std::int64_t before = ticks;
  unhurried.update(scene.left.view(),
                   {.deadline = Seconds(1e6), .candidates = {&scene.left_box, 1}});
  const Seconds enough_for_one = kTick * (ticks - before + 1);

  Tracker tracker(model, {.search = false});
  const Box boxes[] = {scene.right_box, scene.boxes[1], scene.left_box};
  std::size_t held = 0;
  for (int i = 0; i < 3; ++i) {
    held =
        tracker.update(scene.left.view(), {.deadline = enough_for_one, .candidates = boxes}).size();
  }
  CHECK(held == 1);
}

// Readings of the clock stand in for work here.
void a_search_with_no_deadline_is_spread_evenly(const Model& model, const Scene& scene) {
  Tracker tracker(model, {.rotate = true});
  Seconds longest{};
  Seconds total{};
  do {
    const Seconds time = frame_time(tracker, scene.empty);
    longest = std::max(longest, time);
    total += time;
  } while (tracker.searching());
  CHECK(longest < total / 25);
}

// A call may read the clock a few times once its time is up, but never does more work.
void no_call_overruns_its_deadline(const Model& model, const Scene& scene) {
  Fitter fitter(model);
  for (int allowed = 0; allowed < 300; allowed += 1 + allowed / 3) {
    const Seconds deadline = kTick * allowed;
    const auto is_in_time = [&](auto call) {
      const std::int64_t before = ticks;
      call();
      return ticks - before <= allowed + 4;
    };
    Tracker tracker(model, {.max_objects = 2});
    CHECK(is_in_time([&] { fitter.find(scene.left.view(), {.deadline = deadline}); }));
    CHECK(is_in_time([&] { tracker.start(scene.left.view(), scene.left_box, deadline); }));
    for (int i = 0; i < 40; ++i) {
      const Canvas& frame = i % 20 < 12 ? scene.left : scene.right;
      CHECK(is_in_time([&] { tracker.update(frame.view(), {.deadline = deadline}); }));
    }
  }
}

void find_says_that_its_time_ran_out(const Model& model, const Scene& scene) {
  Fitter fitter(model);
  CHECK(fitter.find(scene.left.view(), {.deadline = kTick * 3}).empty() && fitter.truncated());
  const std::vector<Point> unhurried = fitter.find(scene.left.view())[0].points;
  const auto fits = fitter.find(scene.left.view(), {.deadline = Seconds(1e6)});
  CHECK(!fitter.truncated() && mean_distance(fits[0].points, unhurried) == 0);
}

// On a still picture, a fit that is spread over frames is the same fit.
void a_resumed_fit_is_as_good_as_a_whole_one(const Model& model, const Scene& scene) {
  const Seconds deadline = ordinary_frame_time(model, scene) * 0.9;
  Tracker whole(model);
  Tracker spread(model);
  whole.start(scene.left.view(), scene.left_box);
  spread.start(scene.left.view(), scene.left_box);
  const Track* expected = whole.update(scene.left.view(), {.deadline = Seconds(1e6)})[0];
  const Track* track = nullptr;
  int frames = 0;
  for (; frames < 5 && (track == nullptr || track->fit.confidence == 0); ++frames) {
    track = spread.update(scene.left.view(), {.deadline = deadline})[0];
  }
  CHECK(track->fit.confidence > 0 && mean_distance(track->fit.points, expected->fit.points) < 0.5F);
}

}  // namespace

int main() {
  deadline_clock = ticking_clock;
  const Scene scene{Picture()};
  for (const char* kind : kKinds) {
    const Model model = stored_model(kind);
    a_deadline_only_delays_a_find_and_never_hides_a_loss(model, scene);
    objects_take_turns_and_are_all_lost_together(model, scene);
    a_held_object_leaves_the_search_a_turn(model, scene);
    no_call_overruns_its_deadline(model, scene);
    a_resumed_fit_is_as_good_as_a_whole_one(model, scene);
  }
  const Model model = stored_model("cascade");
  a_track_that_is_never_judged_is_kept_for_a_while_only(model, scene);
  a_false_box_does_not_block_the_next(model, scene);
  find_says_that_its_time_ran_out(model, scene);
  a_search_with_no_deadline_is_spread_evenly(model, scene);
}
