// One model serves several threads at once, and each gets the serial results.
#include <thread>

#include "fixtures.hpp"

using namespace pdmcore;
using namespace pdmcore::test;

int main() {
  const Picture picture;
  for (const char* kind : kKinds) {
    const Model model = stored_model(kind);
    const std::vector<Point> expected = Fitter(model).fit(picture.view(), picture.box).points;
    const auto work = [&] {
      Fitter fitter(model);
      Tracker tracker(model);
      CHECK(tracker.start(picture.view(), picture.box) != nullptr);
      for (int round = 0; round < 5; ++round) {
        CHECK(mean_distance(fitter.fit(picture.view(), picture.box).points, expected) == 0);
        CHECK(tracker.update(picture.view()).size() == 1);
      }
    };
    std::thread threads[] = {std::thread(work), std::thread(work), std::thread(work),
                             std::thread(work)};
    for (std::thread& thread : threads) thread.join();
  }
}
