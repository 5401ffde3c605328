#include "track/motion.hpp"

#include "fixtures.hpp"

using namespace pdmcore;

namespace {

constexpr float kFrame = 1.0F / 30;  // seconds
constexpr float kSize = 100;         // pixels
constexpr float kError = 0.01F;

Pose at(float x, float y, float angle = 0) {
  return {50 * std::cos(angle), 50 * std::sin(angle), {x, y}};
}

// The motion after ten frames, in each of which the object has made this move.
Motion after_moves(Point move, float turn, float first_angle = 0) {
  Motion motion(at(0, 0, first_angle));
  for (int count = 1; count <= 10; ++count) {
    const auto frame = static_cast<float>(count);
    motion.advance(kFrame);
    motion.observe(at(frame * move.x, frame * move.y, first_angle + frame * turn), kError);
  }
  return motion;
}

void steady_motion_is_carried_forward() {
  Motion motion = after_moves({4, -2}, 0.1F);
  CHECK(length(motion.advance(kFrame) - Point{4, -2}) < 0.3F);
  const Pose next = motion.predict(at(40, -20, 1));
  CHECK(length(next.shift - Point{44, -22}) < 0.3F && std::abs(next.angle() - 1.1F) < 0.01F);
}

void a_rotation_through_half_a_turn_keeps_its_direction() {
  Motion motion = after_moves({}, 0.2F, 1.3F);
  motion.advance(kFrame);
  CHECK(std::abs(motion.predict(at(0, 0)).angle() - 0.2F) < 0.02F);
}

void an_unclear_view_changes_the_course_less() {
  const auto next_move = [](float error) {
    Motion motion = after_moves({4, 0}, 0);
    motion.advance(kFrame);
    motion.observe(at(30, 0), error);
    return motion.advance(kFrame).x;
  };
  CHECK(next_move(kError) < -5 && next_move(1) > 3);
}

void the_longer_an_object_is_unseen_the_further_it_may_be() {
  Motion motion = after_moves({}, 0);
  const float soon = motion.innovation(at(500, 0), kSize);
  motion.advance(1);
  CHECK(motion.innovation(at(500, 0), kSize) < soon / 3);
  motion.forget_position();
  CHECK(motion.innovation(at(5000, 0), kSize) < 1);
}

void a_long_gap_or_none_spoils_nothing() {
  Motion motion = after_moves({4, 0}, 0);
  for (const float seconds : {0.0F, 1e-40F}) {
    motion.advance(seconds);
    motion.observe(at(40, 0), kError);
  }
  CHECK(length(motion.advance(1e6F)) < 200);
  CHECK(std::isfinite(motion.innovation(at(0, 0), kSize)));
}

}  // namespace

int main() {
  steady_motion_is_carried_forward();
  a_rotation_through_half_a_turn_keeps_its_direction();
  an_unclear_view_changes_the_course_less();
  the_longer_an_object_is_unseen_the_further_it_may_be();
  a_long_gap_or_none_spoils_nothing();
}
