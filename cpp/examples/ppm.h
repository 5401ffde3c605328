/* Pictures for the examples, in a format that takes no library. */
#ifndef PPM_H
#define PPM_H

#include <stdio.h>
#include <stdlib.h>

/* Reads the next binary PPM picture, which may have no comments. The caller frees its RGB pixels.
 */
static unsigned char* read_ppm(FILE* file, int* width, int* height) {
  if (fscanf(file, " P6 %5d %5d 255", width, height) != 2 || *width < 1 || *height < 1) return NULL;
  const size_t size = (size_t)*width * (size_t)*height * 3;
  unsigned char* pixels = size <= (size_t)1 << 29 ? malloc(size) : NULL;
  if (pixels != NULL && (fgetc(file) == EOF || fread(pixels, 1, size, file) != size)) {
    free(pixels);
    return NULL;
  }
  return pixels;
}

#endif
