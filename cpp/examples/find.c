/* Finds the objects in a picture and prints their points, one object a line.
 *
 *     find model.pdm picture.ppm
 */
#include <pdmcore/pdmcore.h>
#include <stdio.h>
#include <stdlib.h>

#include "ppm.h"

int main(int argc, char** argv) {
  pdm_image image = {.struct_size = sizeof image, .format = PDM_RGB};
  FILE* file = argc == 3 ? fopen(argv[2], "rb") : NULL;
  unsigned char* pixels = file != NULL ? read_ppm(file, &image.width, &image.height) : NULL;
  if (file != NULL) fclose(file);
  if (pixels == NULL) {
    fputs("usage: find MODEL PICTURE, where the picture is a binary PPM file\n", stderr);
    return 2;
  }
  image.pixels = pixels;

  pdm_model* model = NULL;
  pdm_fitter* fitter = NULL;
  pdm_results found = {0};
  const int failed = pdm_model_load(argv[1], &model) < 0 || pdm_fitter_new(model, &fitter) < 0 ||
                     pdm_find(fitter, &image, NULL, &found) < 0;
  if (failed) fprintf(stderr, "find: %s\n", pdm_last_error());

  for (size_t i = 0; i < found.count; ++i) {
    const pdm_result* object = found.items[i];
    printf("%.3f", object->confidence);
    for (size_t p = 0; p < object->point_count; ++p) {
      printf(" %.4f %.4f", object->points[p].x, object->points[p].y);
    }
    putchar('\n');
  }

  pdm_fitter_free(fitter);
  pdm_model_free(model);
  free(pixels);
  return failed;
}
