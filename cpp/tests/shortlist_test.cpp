#include "parts/shortlist.hpp"

#include "fixtures.hpp"

using namespace pdmcore;

namespace {

// An object of extent 1, 100 pixels long.
Candidate at(float x, float score) { return {.pose = {100, 0, {x, 0}}, .score = score}; }

bool has_scores(const Shortlist& shortlist, std::initializer_list<float> scores) {
  return std::ranges::equal(shortlist.candidates(), scores, {}, &Candidate::score);
}

void the_best_few_are_kept_best_first() {
  Shortlist shortlist(3, 1);
  for (const float score : {2.0F, 5.0F, 1.0F, 4.0F, 3.0F}) shortlist.offer(at(100 * score, score));
  CHECK(has_scores(shortlist, {5, 4, 3}));
  CHECK(!shortlist.wants(3) && shortlist.wants(3.5F));
}

void only_the_best_in_one_place_is_kept_in_either_order() {
  Shortlist shortlist(4, 1);
  shortlist.offer(at(0, 2));
  shortlist.offer(at(10, 1));
  CHECK(has_scores(shortlist, {2}));
  shortlist.offer(at(-10, 3));
  CHECK(has_scores(shortlist, {3}));
}

void one_that_displaces_two_makes_room_again() {
  Shortlist shortlist(2, 1);
  shortlist.offer(at(-15, 2));
  shortlist.offer(at(15, 3));
  shortlist.offer(at(0, 4));
  shortlist.offer(at(500, 1));
  CHECK(has_scores(shortlist, {4, 1}));
}

void another_size_rotation_or_mirroring_is_another_candidate() {
  Shortlist shortlist(5, 1);
  shortlist.offer(at(0, 4));
  shortlist.offer({.pose = {200, 0, {}}, .score = 3});
  shortlist.offer({.pose = {0, 100, {}}, .score = 2});
  shortlist.offer({.pose = {100, 0, {}, true}, .score = 1});
  CHECK(has_scores(shortlist, {4, 3, 2, 1}));
}

void poor_scores_enter_only_when_asked_for() {
  Shortlist shortlist(2, 1);
  shortlist.offer(at(0, -1));
  CHECK(shortlist.candidates().empty());
  shortlist.clear(-5);
  shortlist.offer(at(0, -1));
  CHECK(has_scores(shortlist, {-1}));
}

}  // namespace

int main() {
  the_best_few_are_kept_best_first();
  only_the_best_in_one_place_is_kept_in_either_order();
  one_that_displaces_two_makes_room_again();
  another_size_rotation_or_mirroring_is_another_candidate();
  poor_scores_enter_only_when_asked_for();
}
