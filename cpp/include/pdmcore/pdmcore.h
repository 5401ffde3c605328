/* The C API. No exception crosses it, and the promises of pdmcore/fitter.hpp hold here too.
 *
 * Structs can grow. Those that you fill in start with `struct_size`; set it, and leave any field
 * that you do not need at zero, which always means the default:
 *
 *     pdm_fit_options options = {.struct_size = sizeof options, .deadline = 0.0005};
 *
 * New fields are added at the end, and no struct ends in padding, so each changes `struct_size`.
 *
 * A null options pointer means all the defaults. Results belong to the fitter or tracker that made
 * them, and stay valid until its next call.
 */
#ifndef PDMCORE_H
#define PDMCORE_H

#include <stddef.h>
#include <stdint.h>

#include "pdmcore/export.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Immutable, and may be shared between threads, or freed while its fitters are still in use. */
typedef struct pdm_model pdm_model;
/* These hold scratch memory, and serve one thread at a time. */
typedef struct pdm_fitter pdm_fitter;
typedef struct pdm_tracker pdm_tracker;

/* Errors are negative, and pdm_last_error() then gives the cause. */
typedef enum pdm_status {
  PDM_OK = 0,   /* an object is probably there; only `confidence` says if its points are right */
  PDM_LOST = 1, /* there is probably no object there */
  PDM_DEADLINE = 2, /* time ran out; the result is the best so far */
  PDM_ERROR_ARGUMENT = -1,
  PDM_ERROR_FILE = -2,
  PDM_ERROR_MODEL = -3,
  PDM_ERROR_MEMORY = -4
} pdm_status;

enum { PDM_GREY = 0, PDM_BGR = 2, PDM_RGB = 3, PDM_BGRA = 4, PDM_RGBA = 5 };
enum { PDM_YUYV = 1, PDM_NV12 = 6, PDM_NV21 = 7, PDM_I420 = 8, PDM_UYVY = 9 };
enum { PDM_BT601 = 0, PDM_BT709 = 1 };

/* In the machine's own byte order. */
enum { PDM_UINT8 = 0, PDM_UINT16 = 1, PDM_INT16 = 2, PDM_FLOAT32 = 3, PDM_FLOAT64 = 4 };

typedef struct pdm_point {
  float x, y;
} pdm_point;

typedef struct pdm_box {
  float left, top, right, bottom;
} pdm_box;

typedef struct pdm_pin {
  int32_t index;
  pdm_point position;
} pdm_pin;

typedef struct pdm_image {
  size_t struct_size;
  const void* pixels; /* read in place */
  int32_t width, height;
  int32_t format;
  ptrdiff_t row_stride; /* in bytes, and may be negative; 0 for rows with no padding */
  int32_t depth;        /* the type of each value */
  /* The values that are read as black and white, in an image deeper than PDM_UINT8. If both are 0,
   * the whole range of an integer type, or 0 to 1 for floats. */
  double black, white;
  /* For the YUV formats. The defaults suit most cameras. */
  int32_t matrix;
  int32_t full_range;
  /* The first U and V of NV12, NV21 or I420, if they do not follow the luma with its padding. The
   * strides are then theirs, in bytes. */
  const void *u, *v;
  ptrdiff_t chroma_row_stride, chroma_pixel_stride;
} pdm_image;

/* Receives the time spent on each of the model's steps, then on judging results, then in the
 * detector, for as long as there is room. */
typedef struct pdm_step_times {
  double* seconds;
  size_t count;
} pdm_step_times;

typedef struct pdm_fit_options {
  size_t struct_size;
  const pdm_pin* pins;
  size_t pin_count;
  double deadline;   /* seconds allowed; 0 for no limit */
  int32_t rotate;    /* with a box: try every rotation */
  int32_t unused;    /* never read: programs built with 0.1's header have padding here */
  int32_t has_angle; /* with a box: the object's turn is known */
  float angle;       /* radians, clockwise */
  pdm_step_times step_times;
} pdm_fit_options;

typedef struct pdm_search_options {
  size_t struct_size;
  int32_t max_objects; /* 0: 16 for pdm_find, and 1 for a tracker */
  int32_t rotate;      /* search every rotation */
  float min_size;      /* the smallest object's longer side, in pixels */
  /* For a tracker only: */
  float smoothing;    /* 0 for the default, 1; `raw_points` are never smoothed */
  int32_t start_only; /* do not search: objects come from a start or from `candidates` */
  double memory;      /* the seconds for which a lost object keeps its id; 0 for the default, 3 */
  /* For pdm_find and a tracker: */
  int32_t has_min_confidence; /* if not, a find needs a chance of 0.7 that it lies on an object */
  float min_confidence;       /* the confidence that a find needs; 0 gives the best guesses */
  /* For a tracker only: */
  int32_t has_smoothing; /* take a `smoothing` of 0 to mean none */
  int32_t has_memory;    /* take a `memory` of 0 to mean none */
  int64_t objects;       /* exactly so many are there, and are always given; not with max_objects */
  /* For pdm_find and pdm_confirm only: */
  double deadline; /* seconds allowed; 0 for no limit */
  pdm_step_times step_times;
} pdm_search_options;

typedef struct pdm_frame_options {
  size_t struct_size;
  int32_t has_time; /* if not, frames come 30 to the second */
  double time;      /* seconds */
  const pdm_pin* pins;
  size_t pin_count;
  double deadline;           /* seconds allowed; 0 for no limit */
  int64_t whole_search;      /* search all of this frame, however long that takes: for recordings */
  const pdm_box* candidates; /* from a detector of your own; tried only if objects are wanted */
  size_t candidate_count;
  pdm_step_times step_times;
} pdm_frame_options;

/* The library owns these and gives pointers to them, so they too can grow at the end. */
typedef struct pdm_result {
  pdm_status status;
  float confidence; /* the chance that the fit is right */
  size_t point_count;
  const pdm_point* points;     /* pixels; smoothed, in a track */
  const pdm_point* raw_points; /* never smoothed */
  const float* uncertainty;    /* each point's expected error, in pixels */
  size_t parameter_count;
  const float* parameters;
  float scale, angle; /* the pose: negate x if mirrored, scale and turn (radians), then shift */
  pdm_point shift;
  int32_t mirrored;
  int64_t id;              /* of a track */
  const float* visibility; /* each point's chance of being in view */
  const float* depth; /* each point's, in pixels behind their mean; null if it was not learned */
  size_t attribute_count;
  const float* attributes; /* pdm_model_attribute_name gives their names */
} pdm_result;

typedef struct pdm_results {
  size_t count;
  const pdm_result* const* items;
} pdm_results;

/* The cause of this thread's last error, in UTF-8. */
PDMCORE_API const char* pdm_last_error(void);

PDMCORE_API pdm_status pdm_model_load(const char* utf8_path, pdm_model** model);
PDMCORE_API pdm_status pdm_model_from_memory(const void* bytes, size_t size, pdm_model** model);
PDMCORE_API size_t pdm_model_point_count(const pdm_model* model);
PDMCORE_API size_t pdm_model_step_count(const pdm_model* model);
/* 1 if the model can look for objects by itself, and otherwise 0. */
PDMCORE_API int32_t pdm_model_has_detector(const pdm_model* model);
/* 1 if the model fits better in colour. If 0, grey frames serve it as well. */
PDMCORE_API int32_t pdm_model_uses_colour(const pdm_model* model);
/* 1 if its results have a `depth`. */
PDMCORE_API int32_t pdm_model_has_depth(const pdm_model* model);
PDMCORE_API size_t pdm_model_attribute_count(const pdm_model* model);
/* In UTF-8, and valid until the model is freed. Null if there is no such attribute. */
PDMCORE_API const char* pdm_model_attribute_name(const pdm_model* model, size_t index);
PDMCORE_API void pdm_model_free(pdm_model* model);

PDMCORE_API pdm_status pdm_fitter_new(const pdm_model* model, pdm_fitter** fitter);
PDMCORE_API void pdm_fitter_free(pdm_fitter* fitter);
/* These two return the result's own status. */
PDMCORE_API pdm_status pdm_fit_box(pdm_fitter* fitter, const pdm_image* image, pdm_box box,
                                   const pdm_fit_options* options, const pdm_result** result);
PDMCORE_API pdm_status pdm_fit_points(pdm_fitter* fitter, const pdm_image* image,
                                      const pdm_point* start, size_t count,
                                      const pdm_fit_options* options, const pdm_result** result);
/* The objects in a whole image, best first. */
PDMCORE_API pdm_status pdm_find(pdm_fitter* fitter, const pdm_image* image,
                                const pdm_search_options* options, pdm_results* results);
/* As pdm_find, with candidates from a detector of your own. */
PDMCORE_API pdm_status pdm_confirm(pdm_fitter* fitter, const pdm_image* image, const pdm_box* boxes,
                                   size_t count, const pdm_search_options* options,
                                   pdm_results* results);
/* 1 if the last pdm_find or pdm_confirm may have left objects out, because of `max_objects` or the
 * deadline. */
PDMCORE_API int32_t pdm_find_truncated(const pdm_fitter* fitter);

PDMCORE_API pdm_status pdm_tracker_new(const pdm_model* model, const pdm_search_options* options,
                                       pdm_tracker** tracker);
PDMCORE_API void pdm_tracker_free(pdm_tracker* tracker);
/* Makes the tracker as it was when new, for another video: ids begin again at 0. This allocates. */
PDMCORE_API pdm_status pdm_tracker_reset(pdm_tracker* tracker);
/* These two start a track. If there is no object there, they return PDM_LOST and a null track. */
PDMCORE_API pdm_status pdm_tracker_start_box(pdm_tracker* tracker, const pdm_image* frame,
                                             pdm_box box, const pdm_result** track);
PDMCORE_API pdm_status pdm_tracker_start_points(pdm_tracker* tracker, const pdm_image* frame,
                                                const pdm_point* start, size_t count,
                                                const pdm_result** track);
/* The same, in at most so many seconds. If those end before the fit is judged, the track has the
 * status PDM_DEADLINE, and later frames judge it. */
PDMCORE_API pdm_status pdm_tracker_start_box_within(pdm_tracker* tracker, const pdm_image* frame,
                                                    pdm_box box, double deadline,
                                                    const pdm_result** track);
PDMCORE_API pdm_status pdm_tracker_start_points_within(pdm_tracker* tracker, const pdm_image* frame,
                                                       const pdm_point* start, size_t count,
                                                       double deadline, const pdm_result** track);
/* As pdm_tracker_start_box, without the track. */
PDMCORE_API pdm_status pdm_tracker_start(pdm_tracker* tracker, const pdm_image* frame, pdm_box box);
/* The objects held in this frame, in order of id. */
PDMCORE_API pdm_status pdm_tracker_update(pdm_tracker* tracker, const pdm_image* frame,
                                          const pdm_frame_options* options, pdm_results* tracks);
/* The tracks lost lately, whose ids are still kept, as they were last seen. This call leaves the
 * results of pdm_tracker_update valid. */
PDMCORE_API pdm_status pdm_tracker_hidden(pdm_tracker* tracker, pdm_results* tracks);
/* 1 if the next frame would try `candidates`: there is room, or a track is doubtful. */
PDMCORE_API int32_t pdm_tracker_wants_candidates(const pdm_tracker* tracker);
/* 1 while a search is under way, so that an object may be in view and not yet found. It is 0 after
 * a frame that ends a pass over the whole picture, and while no object is wanted. */
PDMCORE_API int32_t pdm_tracker_searching(const pdm_tracker* tracker);

#ifdef __cplusplus
}
#endif

#endif
