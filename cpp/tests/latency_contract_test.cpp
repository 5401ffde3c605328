// After set-up, fitting, finding and tracking make no allocation and no system call but for the
// clock: so no I/O, no new thread and no wait on a lock. The kernel ends the test if they do.
// That no lock is taken at all is checked on the library's symbols, in tests/native/.
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "fixtures.hpp"

using namespace pdmcore;
using namespace pdmcore::test;

namespace {

long allocations = 0;

void forbid_system_calls() {
  sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                         BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 2, 0),
                         BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clock_gettime, 1, 0),
                         BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
                         BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  const sock_fprog program{std::size(rules), rules};
  CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0);
}

}  // namespace

void* operator new(std::size_t size, std::align_val_t alignment) {
  ++allocations;
  const auto unit = static_cast<std::size_t>(alignment);
  return std::aligned_alloc(unit, (size / unit + 1) * unit);
}
void* operator new(std::size_t size) { return operator new(size, std::align_val_t{16}); }
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { std::free(memory); }

int main() {
  const Picture picture;
  const std::vector<Point> start = stored_points("hand.txt");
  const std::vector<std::uint8_t> blank(picture.rgb.size(), 90);
  const ImageView empty = view(blank.data(), picture.width, picture.height, PixelFormat::kRgb);
  const Pin pins[] = {{2, start[2]}};
  std::vector<Point> history(100 * start.size());
  std::vector<std::pair<Fitter, Tracker>> workers;
  for (const char* kind : kKinds) {
    workers.emplace_back(Fitter(stored_model(kind)),
                         Tracker(stored_model(kind), {.max_objects = 3}));
  }
  CHECK(allocations > 0);

  allocations = 0;
  forbid_system_calls();
  bool all_held = true;
  for (auto& [fitter, tracker] : workers) {
    fitter.fit(picture.view(), picture.box, {.pinned = pins, .rotate = true, .history = history});
    fitter.fit(picture.view(), start, {.deadline = Seconds(2e-5)});
    fitter.fit(empty, picture.box);
    fitter.find(picture.view(), {.rotate = true});
    tracker.start(picture.view(), picture.box);
    for (int frame = 0; frame < 40; ++frame) {
      tracker.update(frame % 20 < 10 ? empty : picture.view(),
                     {.pinned = pins, .deadline = Seconds(1)});
    }
    tracker.update(empty, {.candidates = {&picture.box, 1}, .whole_search = true});
    tracker.update(picture.view(), {.deadline = Seconds(3e-5)});
    all_held = all_held && !tracker.update(picture.view()).empty();
  }
  std::_Exit(allocations > 0 ? 1 : (all_held ? 0 : 2));
}
