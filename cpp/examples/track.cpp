// Tracks through raw BGR frames on standard input, and prints the frame, the id and the points.
//
//     ffmpeg -i clip.mp4 -f rawvideo -pix_fmt bgr24 - | track model.pdm 640 480
#include <cstdio>
#include <pdmcore/pdmcore.hpp>
#include <string>
#include <vector>

int main(int argc, char** argv) try {
  if (argc != 4) {
    std::fputs("usage: track MODEL WIDTH HEIGHT < FRAMES\n", stderr);
    return 2;
  }
  const int width = std::stoi(argv[2]);
  const int height = std::stoi(argv[3]);
  std::vector<unsigned char> pixels(std::size_t{3} * width * height);
  const auto frame = pdmcore::view(pixels.data(), width, height, pdmcore::PixelFormat::kBgr);

  pdmcore::Tracker tracker(pdmcore::Model::load(argv[1]));
  for (int number = 0; std::fread(pixels.data(), pixels.size(), 1, stdin) == 1; ++number) {
    for (const pdmcore::Track* track : tracker.update(frame)) {
      std::printf("%d %d", number, static_cast<int>(track->id));
      for (const pdmcore::Point point : track->points) std::printf(" %.4f %.4f", point.x, point.y);
      std::putchar('\n');
    }
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "track: %s\n", error.what());
  return 1;
}
