#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "pdmcore/export.h"
#include "pdmcore/geometry.hpp"
#include "pdmcore/image.hpp"
#include "pdmcore/model.hpp"
#include "pdmcore/seconds.hpp"

namespace pdmcore {

/// The most objects that one search or one tracker reports.
inline constexpr int kMaxObjects = 64;

/// The outcome of a fit.
enum class Status {
  kOk,        ///< An object is probably there. Only the confidence says if the points are right.
  kLost,      ///< There is probably no object there.
  kDeadline,  ///< Time ran out. The confidence is 0 if no search got as far as judging itself.
};

/// A landmark whose place is known. The fit passes through it, and the other points follow.
struct Pin {
  int index = 0;
  Point position;
};

/// The options of one fit.
struct FitOptions {
  std::span<const Pin> pinned{};
  /// The time allowed, from the start of the call.
  std::optional<Seconds> deadline{};
  /// With a box: the object's turn in radians, clockwise, if it is known.
  std::optional<float> angle{};
  /// With a box: try every rotation, not just those seen in training.
  bool rotate = false;
  /// Receives the points after each iteration, `point_count()` at a time, for as long as there is
  /// room. `Model::max_iterations() + 1` shapes are always enough.
  std::span<Point> history{};
  /// Receives the time spent on each of the `step_count()` steps, then on judging results, then in
  /// the detector, for as long as there is room.
  std::span<Seconds> step_times{};
};

/// Where a model's landmarks lie in an image, and how far to trust them.
struct Fit {
  /// In pixels; finite whatever the status.
  std::vector<Point> points;
  /// The expected error of each point, in pixels.
  std::vector<float> uncertainty;
  /// The chance that each point is in view: in the image, and with nothing in front of it.
  std::vector<float> visibility;
  /// The shape model's parameters. The points may lie a little off its instance.
  std::vector<float> parameters;
  /// Takes the shape model's instance into the image.
  Pose pose;
  /// The chance that the fit is right, from 0 to 1.
  float confidence = 0;
  Status status = Status::kLost;
  /// The number of shapes written to `FitOptions::history`.
  int history_length = 0;
  /// Each point's distance behind the points' mean, in pixels. Empty if it was not learned.
  std::vector<float> depth;
  /// One value for each of `Model::attribute_name`.
  std::vector<float> attributes;
};

/// The options of a search of one whole image.
struct FindOptions {
  int max_objects = 16;
  /// Search every rotation, not just those seen in training.
  bool rotate = false;
  /// The smallest object to look for: its longer side in pixels. By default a tenth of the image's
  /// shorter side, or less if the training images showed smaller objects.
  std::optional<float> min_size{};
  /// Give the fits that have at least this confidence; 0 gives the best guesses, however poor. By
  /// default, a fit is given if the chance that it lies on an object is at least 0.7.
  std::optional<float> min_confidence{};
  /// The time allowed, from the start of the call. Large objects are looked for first.
  std::optional<Seconds> deadline{};
  /// As in FitOptions.
  std::span<Seconds> step_times{};
};

inline namespace PDMCORE_ABI {

/// A model with the scratch memory to run it. After construction no call allocates, locks, does
/// I/O or starts a thread, except to throw Error for a bad argument. One thread at a time.
/// Results stay valid until the next call.
class PDMCORE_API Fitter {
 public:
  explicit Fitter(const Model& model);
  Fitter(Fitter&&) noexcept;
  Fitter& operator=(Fitter&&) noexcept;
  ~Fitter();

  /// Fits from a box roughly round the landmarks.
  const Fit& fit(const ImageView& image, const Box& box, const FitOptions& options = {});
  /// Fits from a shape at any rotation. NaN marks a point that is not known.
  const Fit& fit(const ImageView& image, std::span<const Point> start,
                 const FitOptions& options = {});
  /// Finds and fits the objects in a whole image, best first.
  std::span<const Fit> find(const ImageView& image, const FindOptions& options = {});
  /// As `find`, with candidates from a detector of your own.
  std::span<const Fit> confirm(const ImageView& image, std::span<const Box> boxes,
                               const FindOptions& options = {});
  /// Whether the last `find` or `confirm` may have left objects out, because of `max_objects` or
  /// the deadline.
  [[nodiscard]] bool truncated() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace PDMCORE_ABI
}  // namespace pdmcore
