/* A program for the header of commit f980f47, which lies beside it. It finds and then tracks the
 * object in a grey picture on its standard input, and prints both sets of points.
 *
 *     program MODEL WIDTH HEIGHT
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pdmcore/pdmcore.h"

/* The library must read no further than a struct's stated size, so rubbish follows each one. */
typedef union {
  pdm_image image;
  pdm_search_options search;
  pdm_frame_options frame;
  unsigned char bytes[512];
} padded;

static void clear(padded* memory, size_t size) {
  memset(memory, 0xA5, sizeof *memory);
  memset(memory, 0, size);
  memory->image.struct_size = size;
}

static void print_first(pdm_status status, const pdm_results* results) {
  if (status != PDM_OK || results->count == 0) exit(EXIT_FAILURE);
  for (size_t i = 0; i < results->items[0]->point_count; ++i) {
    printf("%f %f ", results->items[0]->points[i].x, results->items[0]->points[i].y);
  }
  puts("");
}

int main(int count, char** words) {
  static unsigned char pixels[1 << 20];
  padded picture, search, frame;
  pdm_model* model = NULL;
  pdm_fitter* fitter = NULL;
  pdm_tracker* tracker = NULL;
  pdm_results results;
  if (count != 4 || fread(pixels, 1, sizeof pixels, stdin) == 0) return EXIT_FAILURE;

  clear(&picture, sizeof picture.image);
  clear(&search, sizeof search.search);
  clear(&frame, sizeof frame.frame);
  picture.image.pixels = pixels;
  picture.image.width = (int32_t)strtol(words[2], NULL, 10);
  picture.image.height = (int32_t)strtol(words[3], NULL, 10);
  pdm_model_load(words[1], &model);
  pdm_fitter_new(model, &fitter);
  pdm_tracker_new(model, &search.search, &tracker);
  print_first(pdm_find(fitter, &picture.image, &search.search, &results), &results);
  print_first(pdm_tracker_update(tracker, &picture.image, &frame.frame, &results), &results);
  return EXIT_SUCCESS;
}
