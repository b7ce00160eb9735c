// The lattice library's own passes: reductions, the halo exchange and the FFT.

#include "bench/cases.hpp"
#include "bench/stream.hpp"
#include "templat/lattice/halo_plan.hpp"
#include "templat/lattice/random.hpp"
#include "templat/simulation/input/settings.hpp"
#include "templat/spectral/fft.hpp"

namespace templat::app {
namespace {

using namespace detail;

struct Cube {
  std::int64_t side;
  bool single;

  /// Reads the last of the keys, and checks that `arrays` fit.
  Cube(Parameters& parameters, const Communicator& ranks, Report& report, int arrays)
      : side(parameters.integer("N", on_gpu ? 512 : 256, 2, 100000)), single(asks_for_float(parameters)) {
    for (const auto& [kernel, choices] : read_pins(parameters)) pin_tuning(kernel, choices);
    parameters.finish();
    require_room(arrays * sites() * bytes() / ranks.size(), ranks);
    report.add("N", static_cast<double>(side));
    report.add("precision", single ? "float" : "double");
  }

  [[nodiscard]] double sites() const { return std::pow(static_cast<double>(side), 3); }
  [[nodiscard]] double bytes() const { return single ? sizeof(float) : sizeof(double); }

  template <typename T>
  [[nodiscard]] Field<T, 3> noise(const Communicator& ranks, int ghosts) const {
    Field<T, 3> field(Lattice<3>({side, side, side}, ranks), ghosts);
    field = uniform_noise(field.lattice(), "bench");
    restart_tuning(Retune::from_cache);
    return field;
  }

  [[nodiscard]] Streamed time(const std::vector<Work>& works, const Communicator& ranks) const {
    return time_beside_stream(works, 1, sites() * bytes() / ranks.size(), ranks);
  }
};

template <typename T>
void reduce_as(const Cube& cube, const Communicator& ranks, Report& report) {
  const Field<T, 3> f = cube.noise<T>(ranks, 1);
  const std::array names{"sum", "extremes", "all_finite", "histogram"};
  const Streamed timed = cube.time(
      {[&] { sum(f); }, [&] { extremes(f); }, [&] { all_finite(f); }, [&] { histogram(f, 0, 1, 100); }}, ranks);
  add_rates(report, cube.sites(), sizeof(T), timed.seconds[0], timed.bytes_per_second);
  for (std::size_t i = 0; i < names.size(); ++i) {
    Report& row = report.add_row();
    row.add("reduction", names[i]);
    row.add("seconds", timed.seconds[i]);
    row.add("fraction_of_stream", cube.sites() * sizeof(T) / timed.seconds[i] / timed.bytes_per_second);
  }
}

template <typename T>
void halo_as(const Cube& cube, int ghosts, const Communicator& ranks, Report& report) {
  const Field<T, 3> f = cube.noise<T>(ranks, ghosts);
  const Field<T, 3> g = f;
  HaloExchange halo;
  const Work exchange = [&] {
    halo.start(f, g);
    halo.finish();
  };
  const Streamed timed = cube.time(std::vector{exchange}, ranks);
  const Shape& local = f.lattice().decomposition()->local;
  const auto ghost_sites = static_cast<double>(
      product({local[0] + 2 * ghosts, local[1] + 2 * ghosts, local[2] + 2 * ghosts}) - product(local));
  if (const std::optional<Transport>& transport = HaloPlans::of(*f.lattice().decomposition()).transport())
    report.add("transport", transport->name());
  report.add("seconds_per_exchange", timed.seconds[0]);
  // The sites are the ghosts, each read and written for two fields.
  add_rates(report, ghost_sites * ranks.size(), 4 * sizeof(T), timed.seconds[0], timed.bytes_per_second);
}

template <typename T>
void fft_as(const Cube& cube, const Communicator& ranks, Report& report) {
  const Field<T, 3> f = cube.noise<T>(ranks, 1);
  Transform transform(f.lattice().decomposition(), sizeof(T));
  Shells shells(transform, even_shells(transform.extents(), 1));
  const auto forward = [&] {
    copy_block(transform.sites(), f.storage()->owned());
    transform.forward();
  };
  const Streamed timed = cube.time({forward, [&] { shells.power(transform); }}, ranks);
  if (ranks.size() > 1) report.add("transport", transform.transport().name());
  report.add("seconds_per_transform", timed.seconds[0]);
  report.add("seconds_per_binning", timed.seconds[1]);
  add_rates(report, cube.sites(), 2 * sizeof(T), timed.seconds[0], timed.bytes_per_second);
}

}  // namespace

void bench_reduce(Parameters& parameters, const Communicator& ranks, Report& report) {
  const Cube cube(parameters, ranks, report, 3);
  (cube.single ? reduce_as<float> : reduce_as<double>)(cube, ranks, report);
}

void bench_halo(Parameters& parameters, const Communicator& ranks, Report& report) {
  const auto ghosts = static_cast<int>(parameters.integer("ghosts", 1, 1, 8));
  const Cube cube(parameters, ranks, report, 4);
  (cube.single ? halo_as<float> : halo_as<double>)(cube, ghosts, ranks, report);
}

void bench_fft(Parameters& parameters, const Communicator& ranks, Report& report) {
  const Cube cube(parameters, ranks, report, 5);
  (cube.single ? fft_as<float> : fft_as<double>)(cube, ranks, report);
}

}  // namespace templat::app
