/* Times finding, fitting and tracking on a device that has no Python, as `pdmcore bench` does.
 *
 *     ffmpeg -i clip.mp4 -frames:v 200 -f image2pipe -c:v ppm frames.ppm
 *     bench frames.ppm model.pdm [other.pdm ...]
 *
 * It prints a row of microseconds for each model and kind of work. The columns after "worst" are
 * the mean time in each stage. PDMCORE_ISA chooses the instruction set.
 */
#define _POSIX_C_SOURCE 199309L /* NOLINT(bugprone-reserved-identifier): for clock_gettime */

#include <pdmcore/pdmcore.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "ppm.h"

enum { MOST_FRAMES = 1000, MOST_CALLS = 20000, MOST_STAGES = 128 };
/* Passes over the frames are repeated until one kind of work has taken this long. */
static const double ENOUGH_SECONDS = 1;

typedef struct Bench {
  pdm_image frames[MOST_FRAMES];
  pdm_box boxes[MOST_FRAMES]; /* round the best find in each frame; empty if there is none */
  size_t frame_count;
  pdm_model* model;
  pdm_fitter* fitter;
  pdm_tracker* tracker;
} Bench;

/* One call on one frame. It returns 1 if there was an object, and 0 if there was none. */
typedef int (*Work)(Bench* bench, size_t frame, pdm_step_times stages);

static pdm_status checked(pdm_status status) {
  if (status >= 0) return status;
  fprintf(stderr, "bench: %s\n", pdm_last_error());
  exit(1);
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static pdm_box box_round(const pdm_result* object) {
  const pdm_point first = object->points[0];
  pdm_box box = {first.x, first.y, first.x, first.y};
  for (size_t i = 1; i < object->point_count; ++i) {
    const pdm_point point = object->points[i];
    if (point.x < box.left) box.left = point.x;
    if (point.y < box.top) box.top = point.y;
    if (point.x > box.right) box.right = point.x;
    if (point.y > box.bottom) box.bottom = point.y;
  }
  return box;
}

static int find(Bench* bench, size_t frame, pdm_step_times stages) {
  const pdm_search_options options = {
      .struct_size = sizeof options, .max_objects = 1, .step_times = stages};
  pdm_results found = {0};
  checked(pdm_find(bench->fitter, &bench->frames[frame], &options, &found));
  bench->boxes[frame] = found.count > 0 ? box_round(found.items[0]) : (pdm_box){0};
  return found.count > 0;
}

static int fit(Bench* bench, size_t frame, pdm_step_times stages) {
  const pdm_fit_options options = {.struct_size = sizeof options, .step_times = stages};
  const pdm_result* result = NULL;
  const pdm_image* image = &bench->frames[frame];
  return checked(pdm_fit_box(bench->fitter, image, bench->boxes[frame], &options, &result)) ==
         PDM_OK;
}

static int track(Bench* bench, size_t frame, pdm_step_times stages) {
  const pdm_frame_options options = {.struct_size = sizeof options, .step_times = stages};
  pdm_results tracks = {0};
  checked(pdm_tracker_update(bench->tracker, &bench->frames[frame], &options, &tracks));
  return tracks.count > 0;
}

static int compare_seconds(const void* first, const void* second) {
  const double difference = *(const double*)first - *(const double*)second;
  return (difference > 0) - (difference < 0);
}

/* Prints the rest of a row: the calls, the share of them with an object, and the times. */
static void measure(Bench* bench, Work work) {
  static double seconds[MOST_CALLS];
  double last[MOST_STAGES] = {0};
  double sums[MOST_STAGES] = {0};
  const size_t steps = pdm_model_step_count(bench->model);
  const pdm_step_times stages = {last, steps + 2};
  size_t calls = 0;
  int objects = 0;
  const double end = now() + ENOUGH_SECONDS;
  do {
    checked(pdm_tracker_reset(bench->tracker));
    for (size_t frame = 0; frame < bench->frame_count; ++frame) {
      if (work == fit && bench->boxes[frame].right == bench->boxes[frame].left) continue;
      const double begun = now();
      objects += work(bench, frame, stages);
      seconds[calls++] = now() - begun;
      for (size_t i = 0; i < stages.count; ++i) sums[i] += last[i];
    }
  } while (calls > 0 && calls + bench->frame_count <= MOST_CALLS && now() < end);

  printf("\t%zu", calls);
  if (calls > 0) {
    qsort(seconds, calls, sizeof *seconds, compare_seconds);
    const double to_mean = 1e6 / (double)calls;
    printf("\t%.2f\t%.1f\t%.1f\t%.1f", objects / (double)calls, 1e6 * seconds[calls / 2],
           1e6 * seconds[calls * 99 / 100], 1e6 * seconds[calls - 1]);
    printf("\t%.1f\t%.1f", to_mean * sums[steps + 1], to_mean * sums[steps]);
    for (size_t i = 0; i < steps; ++i) printf("\t%.1f", to_mean * sums[i]);
  }
  putchar('\n');
}

static void read_frames(Bench* bench, const char* path) {
  FILE* file = fopen(path, "rb");
  if (file == NULL) return;
  /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the frames are kept until the program ends */
  while (bench->frame_count < MOST_FRAMES) {
    pdm_image frame = {.struct_size = sizeof frame, .format = PDM_RGB};
    frame.pixels = read_ppm(file, &frame.width, &frame.height);
    if (frame.pixels == NULL) break;
    bench->frames[bench->frame_count++] = frame;
  }
  fclose(file);
}

int main(int argc, char** argv) {
  static Bench bench;
  if (argc > 2) read_frames(&bench, argv[1]);
  if (bench.frame_count == 0) {
    fputs("usage: bench FRAMES MODEL..., where FRAMES is binary PPM pictures in one file\n",
          stderr);
    return 2;
  }
  const Work works[] = {find, fit, track}; /* Fitting starts from what was found. */
  const char* const names[] = {"find", "fit", "track"};

  puts("model\twork\tcalls\theld\tp50\tp99\tworst\tdetect\tjudge\tsteps");
  for (int i = 2; i < argc; ++i) {
    checked(pdm_model_load(argv[i], &bench.model));
    checked(pdm_fitter_new(bench.model, &bench.fitter));
    checked(pdm_tracker_new(bench.model, NULL, &bench.tracker));
    for (size_t work = 0; work < sizeof works / sizeof *works; ++work) {
      printf("%s\t%s", argv[i], names[work]);
      measure(&bench, works[work]);
    }
    pdm_tracker_free(bench.tracker);
    pdm_fitter_free(bench.fitter);
    pdm_model_free(bench.model);
  }
  return 0;
}
