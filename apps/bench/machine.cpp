// What the machine itself can do: launch, transfer and stream.

#include "templat/core/machine.hpp"
#include "bench/cases.hpp"
#include "bench/stream.hpp"
#include "templat/core/errors.hpp"
#include "templat/io/text.hpp"

namespace templat::app {
namespace {

using namespace detail;

struct Nothing {
  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t /*index*/) const {}
};

}  // namespace

void require_room(double bytes, const Communicator& ranks) {
  if (const double free_bytes = free_bytes_per_rank(ranks); bytes > free_bytes)
    throw InputError("this benchmark needs ", format_bytes(bytes), " a rank, and ", format_bytes(free_bytes),
                     " is free. Make it smaller.");
}

void bench_launch(Parameters& parameters, const Communicator& ranks, Report& report) {
  parameters.finish();
  const auto launch = [] { Kokkos::parallel_for("bench.nothing", RangePolicy(0, 1), Nothing()); };
  const auto launch_and_wait = [&] {
    launch();
    fence();
  };
  const std::vector<double> seconds = median_seconds({launch, launch_and_wait}, ranks);
  report.add("seconds_per_launch", seconds[0]);
  report.add("seconds_per_launch_and_fence", seconds[1]);
}

void bench_transfer(Parameters& parameters, const Communicator& ranks, Report& report) {
  const std::int64_t most_bytes = parameters.integer("bytes", 1 << 28, 8, std::int64_t{1} << 32);
  parameters.finish();
  require_room(3 * static_cast<double>(most_bytes), ranks);
  for (std::int64_t bytes = 8;; bytes = std::min(32 * bytes, most_bytes)) {
    const Kokkos::View<char*, MemorySpace> device("bench.device", bytes);
    const Kokkos::View<char*, Kokkos::HostSpace> pageable("bench.pageable", bytes);
    const Kokkos::View<char*, PinnedSpace> pinned("bench.pinned", bytes);
    const std::vector<double> seconds =
        median_seconds({[&] { Kokkos::deep_copy(device, pageable); }, [&] { Kokkos::deep_copy(pageable, device); },
                        [&] { Kokkos::deep_copy(device, pinned); }, [&] { Kokkos::deep_copy(pinned, device); }},
                       ranks, 5);
    for (std::size_t way = 0; way < seconds.size(); ++way) {
      Report& row = report.add_row();
      row.add("bytes", static_cast<double>(bytes));
      row.add("host_memory", way < 2 ? "pageable" : "pinned");
      row.add("direction", way % 2 == 0 ? "to_device" : "to_host");
      row.add("seconds", seconds[way]);
      row.add("bytes_per_second", static_cast<double>(bytes) / seconds[way]);
    }
    if (bytes == most_bytes) return;
  }
}

void bench_stream(Parameters& parameters, const Communicator& ranks, Report& report) {
  const auto side = static_cast<double>(parameters.integer("N", on_gpu ? 512 : 256, 2, 100000));
  const auto arrays = static_cast<int>(parameters.integer("arrays", 4, 1, 256));
  const double bytes = asks_for_float(parameters) ? sizeof(float) : sizeof(double);
  parameters.finish();
  const double sites = side * side * side;
  require_room(2 * arrays * sites * bytes / ranks.size(), ranks);
  const double stream = time_beside_stream({}, arrays, sites * bytes / ranks.size(), ranks).bytes_per_second;
  report.add("N", side);
  add_rates(report, sites, 2 * arrays * bytes, 2 * arrays * bytes * sites / stream, stream);
}

}  // namespace templat::app
