// Single searches for training to learn from, each with all that the judge, a Presence and the
// attributes would read at its end. Any number of threads may use one Observer at once.
#include "binding.hpp"
#include "lender.hpp"
#include "parts/pointwise_judge.hpp"
#include "search/sweep.hpp"

namespace pdmcore::binding {
namespace {

// One field of some fits, with a row for each.
template <typename T>
struct Rows {
  std::vector<T> values;

  template <typename Range>
  void append(const Range& more) {
    values.insert(values.end(), more.begin(), more.end());
  }

  [[nodiscard]] Array<T> array(py::ssize_t fits, py::ssize_t columns) const {
    return Array<T>({fits, columns}, values.data());
  }
};

// Gathers fits while the GIL is let go.
class Record {
 public:
  Record(Search& search, const PointwiseJudge& judge) : search_(&search), judge_(&judge) {}

  // Takes in the attempt that the search has just made.
  void add() {
    Scratch& scratch = search_->scratch();
    const Shape& shape = search_->shape();
    const Findings& findings = scratch[search_->model().findings];
    const Matrix& cues = judge_->last_cues(scratch);
    ++count_;
    for (const Point point : shape.points) points_.append(std::array{point.x, point.y});
    poses_.append(std::array{shape.pose.a, shape.pose.b, shape.pose.mirrored ? 1.0F : 0.0F});
    parameters_.append(std::span(shape.parameters).first(scratch.space.modes()));
    for (int cue = 0; cue < cues.rows(); ++cue) {
      point_cues_.append(std::span(cues.row(cue), shape.points.size()));
    }
    descriptors_.append(judge_->experts()->descriptors().last_features(scratch));
    presence_cues_.append(Presence::cues(*judge_->experts(), scratch, shape));
    presence_cues_.append(findings.mean_cues);
    attributes_.append(findings.attributes);
  }

  // The fields that training/confidence/ reads, each with one flat row for each fit.
  [[nodiscard]] py::dict arrays() const {
    Scratch& scratch = search_->scratch();
    const py::ssize_t points = scratch.space.points();
    const Findings& findings = scratch[search_->model().findings];
    const py::ssize_t cues = std::ssize(Presence::Cues{}) + std::ssize(findings.mean_cues);
    return py::dict(
        "points"_a = points_.array(count_, 2 * points), "poses"_a = poses_.array(count_, 3),
        "parameters"_a = parameters_.array(count_, scratch.space.modes()),
        "point_cues"_a = point_cues_.array(count_, judge_->last_cues(scratch).rows() * points),
        "descriptors"_a = descriptors_.array(count_, judge_->experts()->descriptors().size()),
        "presence_cues"_a = presence_cues_.array(count_, cues),
        "attributes"_a = attributes_.array(count_, std::ssize(findings.attributes)));
  }

 private:
  Search* search_;
  const PointwiseJudge* judge_;
  py::ssize_t count_ = 0;
  Rows<float> points_;
  Rows<float> poses_;
  Rows<float> parameters_;
  Rows<float> point_cues_;
  Rows<std::uint8_t> descriptors_;
  Rows<float> presence_cues_;
  Rows<float> attributes_;
};

class Observer {
 public:
  explicit Observer(const SharedModel& shared)
      : searches_([model = shared.model] { return std::make_unique<Search>(model); }),
        judge_(
            dynamic_cast<const PointwiseJudge*>(ModelData::of(shared.model).assessor.judge.get())) {
    require(judge_ != nullptr, "this model's judge is not pointwise");
  }

  // One search from each start of (starts, points, 2).
  py::dict from_starts(const py::array& image, const Floats& starts) {
    const std::span<const Point> all = as_points(starts);
    return observe(image, [all](Search& search, Record& record) {
      const ShapeSpace& space = search.model().space;
      Shape shape = space.make_shape();
      const std::size_t count = shape.points.size();
      for (std::size_t first = 0; first + count <= all.size(); first += count) {
        space.adopt(shape, all.subspan(first, count));
        search.forget();
        search.attempt(shape);
        record.add();
      }
    });
  }

  // The detector's best candidates, however poor, down to objects `min_size` pixels across.
  py::dict from_candidates(const py::array& image, int count, float min_size) {
    require(count >= 1, "count must be positive");
    return observe(image, [count, min_size](Search& search, Record& record) {
      check_sweep(search.model(), min_size);
      Shortlist shortlist(count, search.model().space.extent());
      shortlist.clear(std::numeric_limits<float>::lowest());
      Sweep sweep(search.model());
      sweep.restart(search, {.min_size = min_size});
      while (!sweep.finished()) sweep.scan_next(search.scratch(), shortlist);
      for (const Candidate& candidate : shortlist.candidates()) {
        search.forget();
        search.attempt(candidate.pose);
        record.add();
      }
    });
  }

 private:
  template <typename Function>
  py::dict observe(const py::array& image, Function function) {
    const ImageView pixels = as_view(image, false);
    const Lender<Search>::Loan search(searches_);
    Record record(*search, *judge_);
    {
      const py::gil_scoped_release released;
      search->begin(pixels, {});
      function(*search, record);
    }
    return record.arrays();
  }

  Lender<Search> searches_;
  const PointwiseJudge* judge_;
};

}  // namespace

void bind_observing(py::module_& module) {
  py::class_<Observer>(module, "Observer")
      .def(py::init<const SharedModel&>(), "model"_a)
      .def("from_starts", &Observer::from_starts, "image"_a, "starts"_a)
      .def("from_candidates", &Observer::from_candidates, "image"_a, "count"_a, "min_size"_a);
}

}  // namespace pdmcore::binding
