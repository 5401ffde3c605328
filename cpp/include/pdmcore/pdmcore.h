/** @file
 * The C API. No exception crosses it. Once a fitter or a tracker has been made, its calls allocate
 * nothing, take no lock, do no I/O and start no thread, except to report an error.
 *
 * Structs can grow. Those that you fill in start with `struct_size`. Set it, and leave any field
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

/** A trained model. It is immutable, so threads may share it. */
typedef struct pdm_model pdm_model;
/** A model with the scratch memory to fit and find. It serves one thread at a time. */
typedef struct pdm_fitter pdm_fitter;
/** Follows objects through one video. It serves one thread at a time. */
typedef struct pdm_tracker pdm_tracker;

/** The outcome of a call. Errors are negative, and pdm_last_error() then gives the cause. */
typedef enum pdm_status {
  PDM_OK = 0,       /**< An object is probably there. Only `confidence` vouches for its points. */
  PDM_LOST = 1,     /**< There is probably no object there. */
  PDM_DEADLINE = 2, /**< Time ran out. The result is the best so far. */
  PDM_ERROR_ARGUMENT = -1, /**< An argument cannot be used. */
  PDM_ERROR_FILE = -2,     /**< A file cannot be read. */
  PDM_ERROR_MODEL = -3,    /**< A model is damaged, or comes from a newer release. */
  PDM_ERROR_MEMORY = -4    /**< Memory ran out. */
} pdm_status;

/** The layout of an image's pixels. */
enum pdm_format {
  PDM_GREY = 0,
  PDM_YUYV = 1,
  PDM_BGR = 2,
  PDM_RGB = 3,
  PDM_BGRA = 4,
  PDM_RGBA = 5,
  PDM_NV12 = 6,
  PDM_NV21 = 7,
  PDM_I420 = 8,
  PDM_UYVY = 9
};

/** How a YUV image codes its colours. */
enum pdm_matrix { PDM_BT601 = 0, PDM_BT709 = 1 };

/** The type of each value of a pixel, in the machine's own byte order. */
enum pdm_depth { PDM_UINT8 = 0, PDM_UINT16 = 1, PDM_INT16 = 2, PDM_FLOAT32 = 3, PDM_FLOAT64 = 4 };

/** A place in pixels. Pixel centres lie on whole numbers, from 0, with y down. */
typedef struct pdm_point {
  float x, y;
} pdm_point;

/** A box roughly round the landmarks, in pixels. */
typedef struct pdm_box {
  float left, top, right, bottom;
} pdm_box;

/** A landmark whose place is known. The fit passes through it, and the other points follow. */
typedef struct pdm_pin {
  int32_t index;
  pdm_point position;
} pdm_pin;

/** Your pixels, which are read in place. */
typedef struct pdm_image {
  size_t struct_size;
  const void* pixels;
  int32_t width, height;
  int32_t format;       /**< A pdm_format. */
  ptrdiff_t row_stride; /**< In bytes, and may be negative. 0 means rows with no padding. */
  int32_t depth;        /**< A pdm_depth. */
  /** The values that are read as black and white, in an image deeper than PDM_UINT8. If both are 0,
   * they span the whole range of an integer type, or 0 to 1 for floats. */
  double black, white;
  int32_t matrix;     /**< A pdm_matrix, for the YUV formats. */
  int32_t full_range; /**< 1 if YUV values span 0 to 255. Most cameras use the limited range. */
  /** The first U and V of NV12, NV21 or I420, if they do not follow the luma with its padding. */
  const void *u, *v;
  /** The strides of `u` and `v`, in bytes, if those are given. */
  ptrdiff_t chroma_row_stride, chroma_pixel_stride;
} pdm_image;

/** Receives the time spent on each of the model's steps, then on judging results, then in the
 * detector. Room for pdm_model_step_count() + 2 values is enough. */
typedef struct pdm_step_times {
  double* seconds;
  size_t count;
} pdm_step_times;

/** The options of one fit. */
typedef struct pdm_fit_options {
  size_t struct_size;
  const pdm_pin* pins;
  size_t pin_count;
  double deadline;   /**< The seconds allowed. 0 means no limit. */
  int32_t rotate;    /**< With a box: try every rotation. */
  int32_t unused;    /**< Never read, since programs built for release 0.1 have padding here. */
  int32_t has_angle; /**< With a box: the object's turn is known. */
  float angle;       /**< That turn, in radians, clockwise. */
  pdm_step_times step_times;
} pdm_fit_options;

/** The options of pdm_find() and pdm_confirm(), and of a new tracker. */
typedef struct pdm_search_options {
  size_t struct_size;
  int32_t max_objects; /**< Up to 64. By default 16 for a find, and 1 for a tracker. */
  int32_t rotate;      /**< Search every rotation, and not just those seen in training. */
  float min_size;      /**< The smallest object's longer side, in pixels. */
  float smoothing;     /**< Tracker: larger values trade lag for steadiness. By default 1. */
  int32_t start_only;  /**< Tracker: do not search. Objects come from starts and `candidates`. */
  double memory;       /**< Tracker: the seconds that a lost object keeps its id. By default 3. */
  /** Use `min_confidence`. If not, a find needs a chance of 0.7 that it lies on an object. */
  int32_t has_min_confidence;
  float min_confidence;  /**< The confidence that a find needs. 0 gives the best guesses. */
  int32_t has_smoothing; /**< Tracker: take a `smoothing` of 0 to mean none. */
  int32_t has_memory;    /**< Tracker: take a `memory` of 0 to mean none. */
  /** Tracker: exactly so many objects are there, and are always given. Not with `max_objects`. */
  int64_t objects;
  double deadline;           /**< Find: the seconds allowed. 0 means no limit. */
  pdm_step_times step_times; /**< Find: where the time went. */
} pdm_search_options;

/** The options of one frame of a tracker. */
typedef struct pdm_frame_options {
  size_t struct_size;
  int32_t has_time;    /**< If not, frames come 30 to the second. */
  double time;         /**< The frame's timestamp, in seconds. */
  const pdm_pin* pins; /**< These apply to the object that lies nearest to them. */
  size_t pin_count;
  double deadline;           /**< The seconds allowed. 0 means no limit. */
  int64_t whole_search;      /**< Search all of this frame, however long that takes. */
  const pdm_box* candidates; /**< From your own detector. They are tried only if wanted. */
  size_t candidate_count;
  pdm_step_times step_times;
} pdm_frame_options;

/** A fit, or one object in one frame. The library owns it, so it too can grow at the end. */
typedef struct pdm_result {
  pdm_status status;
  float confidence; /**< The chance that the fit is right. */
  size_t point_count;
  const pdm_point* points;     /**< In pixels. A track's are smoothed. */
  const pdm_point* raw_points; /**< Never smoothed. */
  const float* uncertainty;    /**< Each point's expected error, in pixels. */
  size_t parameter_count;
  const float* parameters; /**< Of the shape model. */
  float scale;             /**< Of the pose, which mirrors, scales, turns and then shifts. */
  float angle;             /**< Of the pose, in radians, clockwise. */
  pdm_point shift;         /**< Of the pose, in pixels. */
  int32_t mirrored;        /**< 1 if the pose negates x. */
  int64_t id;              /**< Of a track. */
  const float* visibility; /**< Each point's chance of being in view. */
  const float* depth;      /**< Each point's, in pixels behind their mean. Null if not learned. */
  size_t attribute_count;
  const float* attributes; /**< pdm_model_attribute_name() gives their names. */
} pdm_result;

/** The objects of one picture or frame. */
typedef struct pdm_results {
  size_t count;
  const pdm_result* const* items;
} pdm_results;

/** The cause of this thread's last error, in UTF-8. */
PDMCORE_API const char* pdm_last_error(void);

/** Reads a model file. */
PDMCORE_API pdm_status pdm_model_load(const char* utf8_path, pdm_model** model);
/** Reads a model from a file's contents, which may be freed afterwards. */
PDMCORE_API pdm_status pdm_model_from_memory(const void* bytes, size_t size, pdm_model** model);
/** The number of landmarks. */
PDMCORE_API size_t pdm_model_point_count(const pdm_model* model);
/** The number of steps in one whole fit. */
PDMCORE_API size_t pdm_model_step_count(const pdm_model* model);
/** 1 if the model can look for objects by itself, and otherwise 0. */
PDMCORE_API int32_t pdm_model_has_detector(const pdm_model* model);
/** 1 if the model fits better in colour. If 0, grey frames serve it as well. */
PDMCORE_API int32_t pdm_model_uses_colour(const pdm_model* model);
/** 1 if the model's results have a `depth`. */
PDMCORE_API int32_t pdm_model_has_depth(const pdm_model* model);
/** The number of a result's `attributes`. */
PDMCORE_API size_t pdm_model_attribute_count(const pdm_model* model);
/** An attribute's name in UTF-8, valid until the model is freed. Null if there is no such one. */
PDMCORE_API const char* pdm_model_attribute_name(const pdm_model* model, size_t index);
/** Frees a model. Its fitters and trackers go on working. */
PDMCORE_API void pdm_model_free(pdm_model* model);

/** Makes a fitter, and takes all the memory that it will need. */
PDMCORE_API pdm_status pdm_fitter_new(const pdm_model* model, pdm_fitter** fitter);
/** Frees a fitter and its results. */
PDMCORE_API void pdm_fitter_free(pdm_fitter* fitter);
/** Fits from a box, and returns the result's own status. */
PDMCORE_API pdm_status pdm_fit_box(pdm_fitter* fitter, const pdm_image* image, pdm_box box,
                                   const pdm_fit_options* options, const pdm_result** result);
/** Fits from a shape at any rotation, in which NaN marks a point that is not known. It returns the
 * result's own status. */
PDMCORE_API pdm_status pdm_fit_points(pdm_fitter* fitter, const pdm_image* image,
                                      const pdm_point* start, size_t count,
                                      const pdm_fit_options* options, const pdm_result** result);
/** Finds and fits the objects in a whole image, best first. */
PDMCORE_API pdm_status pdm_find(pdm_fitter* fitter, const pdm_image* image,
                                const pdm_search_options* options, pdm_results* results);
/** As pdm_find(), with candidates from a detector of your own. */
PDMCORE_API pdm_status pdm_confirm(pdm_fitter* fitter, const pdm_image* image, const pdm_box* boxes,
                                   size_t count, const pdm_search_options* options,
                                   pdm_results* results);
/** 1 if the last pdm_find() or pdm_confirm() may have left objects out, because of `max_objects` or
 * the deadline. */
PDMCORE_API int32_t pdm_find_truncated(const pdm_fitter* fitter);

/** Makes a tracker, and takes all the memory that it will need. */
PDMCORE_API pdm_status pdm_tracker_new(const pdm_model* model, const pdm_search_options* options,
                                       pdm_tracker** tracker);
/** Frees a tracker and its results. */
PDMCORE_API void pdm_tracker_free(pdm_tracker* tracker);
/** Makes the tracker as it was when new, so ids begin again at 0. This call allocates. */
PDMCORE_API pdm_status pdm_tracker_reset(pdm_tracker* tracker);
/** Starts a track from a box. If no object is there, it returns PDM_LOST and a null track. */
PDMCORE_API pdm_status pdm_tracker_start_box(pdm_tracker* tracker, const pdm_image* frame,
                                             pdm_box box, const pdm_result** track);
/** As pdm_tracker_start_box(), from a shape. */
PDMCORE_API pdm_status pdm_tracker_start_points(pdm_tracker* tracker, const pdm_image* frame,
                                                const pdm_point* start, size_t count,
                                                const pdm_result** track);
/** As pdm_tracker_start_box(), in at most so many seconds. If those end before the fit is judged,
 * the track has the status PDM_DEADLINE, and later frames judge it. */
PDMCORE_API pdm_status pdm_tracker_start_box_within(pdm_tracker* tracker, const pdm_image* frame,
                                                    pdm_box box, double deadline,
                                                    const pdm_result** track);
/** As pdm_tracker_start_box_within(), from a shape. */
PDMCORE_API pdm_status pdm_tracker_start_points_within(pdm_tracker* tracker, const pdm_image* frame,
                                                       const pdm_point* start, size_t count,
                                                       double deadline, const pdm_result** track);
/** As pdm_tracker_start_box(), without giving the track. */
PDMCORE_API pdm_status pdm_tracker_start(pdm_tracker* tracker, const pdm_image* frame, pdm_box box);
/** Takes the next frame, and gives the objects held in it, in order of id. */
PDMCORE_API pdm_status pdm_tracker_update(pdm_tracker* tracker, const pdm_image* frame,
                                          const pdm_frame_options* options, pdm_results* tracks);
/** The tracks lost lately, whose ids are still kept, as they were last seen. This call leaves the
 * results of pdm_tracker_update() valid. */
PDMCORE_API pdm_status pdm_tracker_hidden(pdm_tracker* tracker, pdm_results* tracks);
/** 1 if the next frame would try `candidates`: there is room, or a track is doubtful. */
PDMCORE_API int32_t pdm_tracker_wants_candidates(const pdm_tracker* tracker);
/** 1 while a search is under way, so that an object may be in view and not yet found. It is 0 after
 * a frame that ends a pass over the whole picture, and while no object is wanted. */
PDMCORE_API int32_t pdm_tracker_searching(const pdm_tracker* tracker);

#ifdef __cplusplus
}
#endif

#endif
