// Fits a picture twice, the second time between two marks that an emulator's trace shows.
//
//     instructions MODEL PIXELS WIDTH HEIGHT LEFT TOP RIGHT BOTTOM    (bench/instructions.py runs
//     it)
#include <cstdio>
#include <fstream>
#include <string>
#include <vector>

#include "base/hints.hpp"
#include "pdmcore/pdmcore.hpp"

using namespace pdmcore;

extern "C" PDMCORE_APART void mark_for_trace() {
  static volatile int marks = 0;
  marks = marks + 1;
}

int main(int argc, char** argv) try {
  if (argc != 9) return 2;
  Fitter fitter(Model::load(argv[1]));
  std::vector<char> pixels(std::filesystem::file_size(argv[2]));
  std::ifstream(argv[2], std::ios::binary).read(pixels.data(), std::ssize(pixels));
  const ImageView image =
      view(pixels.data(), std::stoi(argv[3]), std::stoi(argv[4]), PixelFormat::kBgr);
  const Box box{std::stof(argv[5]), std::stof(argv[6]), std::stof(argv[7]), std::stof(argv[8])};
  fitter.fit(image, box);
  mark_for_trace();
  const Fit& fit = fitter.fit(image, box);
  mark_for_trace();
  for (const Point point : fit.points) std::printf("%f %f\n", point.x, point.y);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
