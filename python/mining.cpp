// Single fits for training to learn from, each with what a Presence would read at its end.
// Any number of threads may use one Miner at once.
#include "binding.hpp"
#include "lender.hpp"
#include "search/sweep.hpp"

namespace pdmcore::binding {
namespace {

// The fitted points (fits, points, 2), the descriptors (fits, values), and the cues (fits, cues).
using Mined = std::tuple<Floats, Array<std::uint8_t>, Floats>;

// Gathers fits while the GIL is let go.
class Record {
 public:
  explicit Record(const ModelData& model)
      : experts_(model.judge->experts()), point_count_(model.space.points()) {}

  void add(Search& search) {
    const auto append = [](auto& all, const auto& more) {
      all.insert(all.end(), more.begin(), more.end());
    };
    append(points_, search.shape().points);
    append(descriptors_, experts_->descriptors().last_features(search.scratch()));
    append(cues_, Presence::cues(*experts_, search.scratch(), search.shape()));
  }

  [[nodiscard]] Mined arrays() const {
    const py::ssize_t fits = std::ssize(points_) / point_count_;
    const py::ssize_t values = experts_->descriptors().size();
    return {Floats({fits, point_count_, py::ssize_t{2}},
                   reinterpret_cast<const float*>(points_.data())),
            Array<std::uint8_t>({fits, values}, descriptors_.data()),
            Floats({fits, py::ssize_t{std::tuple_size_v<Presence::Cues>}}, cues_.data())};
  }

 private:
  const Experts* experts_;
  py::ssize_t point_count_;
  std::vector<Point> points_;
  std::vector<std::uint8_t> descriptors_;
  std::vector<float> cues_;
};

class Miner {
 public:
  explicit Miner(const SharedModel& shared)
      : searches_([model = shared.model] { return std::make_unique<Search>(model); }) {
    const ModelData& model = ModelData::of(shared.model);
    check_sweep(model, std::nullopt);
    require(model.judge->experts() != nullptr, "this model's judge has no experts");
  }

  Mined from_start(const py::array& image, const Floats& start) {
    const std::span<const Point> points = as_points(start);
    return mine(image, [points](Search& search, Record& record) {
      const ShapeSpace& space = search.model().space;
      Shape shape = space.make_shape();
      space.adopt(shape, points);
      search.attempt(shape);
      record.add(search);
    });
  }

  // The detector's best candidates, however poor, down to objects `min_size` pixels across.
  Mined from_candidates(const py::array& image, int count, float min_size) {
    require(count >= 1, "count must be positive");
    return mine(image, [count, min_size](Search& search, Record& record) {
      Shortlist shortlist(count, search.model().space.extent());
      shortlist.clear(std::numeric_limits<float>::lowest());
      Sweep sweep(search.model());
      sweep.restart(search, {.min_size = min_size});
      while (!sweep.finished()) sweep.scan_next(search.scratch(), shortlist);
      for (const Candidate& candidate : shortlist.candidates()) {
        search.forget();
        search.attempt(candidate.pose);
        record.add(search);
      }
    });
  }

 private:
  template <typename Work>
  Mined mine(const py::array& image, Work work) {
    const ImageView pixels = as_view(image, false);
    const Lender<Search>::Loan search(searches_);
    Record record(search->model());
    {
      const py::gil_scoped_release released;
      search->begin(pixels, {});
      work(*search, record);
    }
    return record.arrays();
  }

  Lender<Search> searches_;
};

}  // namespace

void bind_mining(py::module_& module) {
  py::class_<Miner>(module, "Miner")
      .def(py::init<const SharedModel&>(), "model"_a)
      .def("from_start", &Miner::from_start, "image"_a, "start"_a)
      .def("from_candidates", &Miner::from_candidates, "image"_a, "count"_a, "min_size"_a);
}

}  // namespace pdmcore::binding
