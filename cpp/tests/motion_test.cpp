#include "track/motion.hpp"

#include "fixtures.hpp"

using namespace pdmcore;

namespace {

Pose at(float x, float y, float angle = 0) {
  return {50 * std::cos(angle), 50 * std::sin(angle), {x, y}};
}

bool near(const Pose& first, const Pose& second) {
  return length(first.shift - second.shift) < 1e-3F &&
         length({first.a - second.a, first.b - second.b}) < 1e-3F;
}

// The motion after these poses, a tenth of a second apart.
Motion after(std::initializer_list<Pose> poses) {
  Motion motion;
  for (const Pose* pose = poses.begin() + 1; pose < poses.end(); ++pose) {
    motion.observe(pose[-1], pose[0], 0.1F);
  }
  return motion;
}

void steady_motion_is_carried_forward_in_proportion_to_time() {
  const Motion motion = after({at(0, 0), at(4, -2, 0.1F), at(8, -4, 0.2F)});
  CHECK(near(motion.predict(at(8, -4, 0.2F), 0.1F), at(12, -6, 0.3F)));
  CHECK(near(motion.predict(at(8, -4, 0.2F), 0.3F), at(20, -10, 0.5F)));
}

void a_single_jump_or_a_reversal_is_not_carried_forward() {
  CHECK(near(after({at(0, 0), at(0, 0), at(30, 0)}).predict(at(30, 0), 0.1F), at(30, 0)));
  CHECK(near(after({at(0, 0), at(9, 0), at(2, 0)}).predict(at(2, 0), 0.1F), at(2, 0)));
}

void of_two_speeds_the_slower_is_carried_forward() {
  CHECK(near(after({at(0, 0), at(2, 9), at(10, 12)}).predict(at(10, 12), 0.1F), at(12, 15)));
}

void a_rotation_through_half_a_turn_keeps_its_direction() {
  const Motion motion = after({at(0, 0, 2.9F), at(0, 0, 3.1F), at(0, 0, 3.3F)});
  CHECK(near(motion.predict(at(0, 0, 3.3F), 0.1F), at(0, 0, 3.5F)));
}

void a_long_gap_counts_as_one_second() {
  CHECK(near(after({at(0, 0), at(1, 0), at(2, 0)}).predict(at(2, 0), 500), at(12, 0)));
}

void frames_with_no_time_between_them_spoil_nothing() {
  Motion motion = after({at(0, 0), at(1, 0), at(2, 0)});
  motion.observe(at(2, 0), at(7, 0), 0);
  CHECK(near(motion.predict(at(7, 0), 0.1F), at(8, 0)));
  motion.observe(at(0, 0), at(9, 0), 1e-40F);
  motion.observe(at(9, 0), at(18, 0), 1e-40F);
  CHECK(near(motion.predict(at(18, 0), 0.1F), at(18, 0)));
}

}  // namespace

int main() {
  steady_motion_is_carried_forward_in_proportion_to_time();
  a_single_jump_or_a_reversal_is_not_carried_forward();
  of_two_speeds_the_slower_is_carried_forward();
  a_rotation_through_half_a_turn_keeps_its_direction();
  a_long_gap_counts_as_one_second();
  frames_with_no_time_between_them_spoil_nothing();
}
