#include "bench/stream.hpp"

#include "templat/core/buffer.hpp"
#include "templat/core/machine.hpp"
#include "templat/parallel/layout.hpp"

namespace templat::app {
namespace {

using namespace detail;

/// Updates the arrays together, `run` numbers of each in turn.
void update_in_place(const std::vector<Buffer>& arrays, std::int64_t count, std::int64_t run) {
  const std::int64_t workers = host_concurrency();
  Kokkos::parallel_for("stream.update", HostRangePolicy(0, workers), [&](std::int64_t worker) {
    const std::int64_t last = share_begin(count, workers, worker + 1);
    for (std::int64_t begin = share_begin(count, workers, worker); begin < last; begin += run)
      for (const Buffer& array : arrays) {
        double* const values = array.data<double>() + begin;
        const std::int64_t length = smaller(run, last - begin);
        for (std::int64_t i = 0; i < length; ++i) values[i] = multiply_add(0.5, values[i], 1.0);
      }
  });
}

}  // namespace

Streamed time_beside_stream(const std::vector<Work>& others, int arrays, double bytes_each, const Communicator& ranks) {
  const double room = 0.45 * free_bytes_per_rank(ranks) / arrays;
  const auto count = static_cast<std::int64_t>(std::min(bytes_each, room) / sizeof(double)) + 1;
  const std::int64_t bytes = count * std::int64_t{sizeof(double)};
  std::vector<Work> works = others;
  if constexpr (on_gpu) {
    const Kokkos::View<double*> source("stream.source", arrays * count);
    const Kokkos::View<double*> target("stream.target", arrays * count);
    Kokkos::deep_copy(source, 1.0 / 3);
    works.emplace_back([=] { Kokkos::deep_copy(ExecutionSpace(), target, source); });
  } else {
    std::vector<Buffer> buffers(arrays);
    for (Buffer& buffer : buffers) buffer = Buffer("stream.array", bytes);
    // Processors differ in whether they stream one array or several at once faster. The faster is the yardstick.
    for (const std::int64_t run : {std::int64_t{32}, count})
      works.emplace_back([=] { update_in_place(buffers, count, run); });
  }
  std::vector<double> seconds = median_seconds(works, ranks, 21);
  const double fastest = *std::min_element(&seconds[others.size()], seconds.data() + seconds.size());
  seconds.resize(others.size());
  return {2.0 * arrays * static_cast<double>(bytes) * ranks.size() / fastest, seconds};
}

void add_rates(Report& report, double sites, double bytes_per_site, double seconds, double stream_bytes_per_second) {
  report.add("sites_per_second", sites / seconds);
  report.add("bytes_per_site", bytes_per_site);
  report.add("stream_bytes_per_second", stream_bytes_per_second);
  report.add("fraction_of_stream", sites / seconds * bytes_per_site / stream_bytes_per_second);
}

}  // namespace templat::app
