// Latency from native code: full fits, 100,000 tracked frames, and how far deadlines are overrun.
//
//     latency_bench MODEL FRAMES WIDTH HEIGHT      (FRAMES is raw BGR; bench/latency.py runs this)
#include <sys/resource.h>

#include <cstdio>
#include <fstream>
#include <string>

#include "base/deadline.hpp"
#include "base/numeric.hpp"
#include "pdmcore/pdmcore.hpp"

using namespace pdmcore;

namespace {

constexpr int kTrackedFrames = 100000;
constexpr int kFits = 10000;

template <typename Work>
double microseconds(Work work) {
  const Clock::time_point start = Clock::now();
  work();
  return Seconds(Clock::now() - start).count() * 1e6;
}

double quantile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  return values[static_cast<std::size_t>(share * static_cast<double>(values.size() - 1))];
}

long peak_kilobytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 5) return 2;
  const Model model = Model::load(argv[1]);
  const int width = std::stoi(argv[3]);
  const int height = std::stoi(argv[4]);
  std::vector<char> pixels(std::filesystem::file_size(argv[2]));
  std::ifstream(argv[2], std::ios::binary).read(pixels.data(), std::ssize(pixels));
  const std::size_t size = std::size_t{3} * width * height;
  const std::size_t count = pixels.size() / size;
  // The clip plays forwards, then backwards, and so on.
  const auto place = [&](std::size_t i) {
    return std::min(i % (2 * count), 2 * count - 1 - i % (2 * count));
  };
  const auto frame = [&](std::size_t i) {
    return view(&pixels[place(i) * size], width, height, PixelFormat::kBgr);
  };

  Tracker tracker(model);
  Fitter fitter(model);
  std::vector<Box> boxes(count, Box{0, 0, static_cast<float>(width), static_cast<float>(height)});
  std::vector<double> tracked(kTrackedFrames);
  std::vector<double> full(kFits);
  std::vector<double> overrun(kFits);
  int held = 0;
  long settled = 0;
  for (int i = 0; i < kTrackedFrames; ++i) {
    std::span<const Track* const> tracks;
    tracked[i] = microseconds([&] { tracks = tracker.update(frame(i)); });
    if (!tracks.empty()) boxes[place(i)] = bounds(tracks[0]->points);
    held += static_cast<int>(tracks.size());
    if (i == kTrackedFrames / 100) settled = peak_kilobytes();
  }
  const long growth = peak_kilobytes() - settled;
  for (int i = 0; i < kFits; ++i)
    full[i] = microseconds([&] { fitter.fit(frame(i), boxes[place(i)]); });
  const double median = quantile(full, 0.5);
  for (int i = 0; i < kFits; ++i) {
    const double allowed = median * (i % 97 + 1) / 100;
    const FitOptions options{.deadline = Seconds(allowed * 1e-6)};
    overrun[i] = microseconds([&] { fitter.fit(frame(i), boxes[place(i)], options); }) - allowed;
  }

  std::printf("instruction set    %s\n", std::string(instruction_set()).c_str());
  std::printf("full fit           p50 %.1f us, p99 %.1f us\n", median, quantile(full, 0.99));
  std::printf("tracked frame      p50 %.1f us, p99 %.1f us = %.2f of a full fit; held %d of %d\n",
              quantile(tracked, 0.5), quantile(tracked, 0.99), quantile(tracked, 0.99) / median,
              held, kTrackedFrames);
  std::printf("deadline overrun   p99 %.1f us = %.3f of a full fit\n", quantile(overrun, 0.99),
              quantile(overrun, 0.99) / median);
  std::printf("memory growth      %ld kB over the last 99%% of the frames\n", growth);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
