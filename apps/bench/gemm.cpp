#include "templat/linalg/gemm.hpp"

#include <iostream>

#include "bench/cases.hpp"
#include "bench/timing.hpp"
#include "templat/core/buffer.hpp"
#include "templat/core/errors.hpp"
#include "templat/core/machine.hpp"

namespace templat::app {
namespace {

using namespace detail;

struct Sizes {
  std::int64_t m;
  std::int64_t n;
  std::int64_t k;
  double alpha;
  double beta;
};

/// Not zeros, on which some hardware runs faster.
template <typename T>
Buffer filled(std::int64_t count) {
  std::vector<T> values(count);
  for (std::int64_t i = 0; i < count; ++i) values[i] = static_cast<T>(i * 7919 % 1009 - 504) / 1009;
  return Buffer::from_host("bench.matrix", values);
}

template <typename T>
void time_variants(const Sizes& sizes, const std::vector<std::string>& variants, const Communicator& ranks,
                   Report& report) {
  const Buffer a = filled<T>(sizes.m * sizes.k);
  const Buffer b = filled<T>(sizes.k * sizes.n);
  const Buffer c = filled<T>(sizes.m * sizes.n);
  std::vector<Work> works;
  std::vector<std::string> names = variants;
  names.emplace_back("dispatched");
  works.reserve(names.size());
  for (const std::string& name : names)
    works.emplace_back([&, name] {
      GemmOptions options;
      if (name != "dispatched") options.variant = name;
      gemm(static_cast<T>(sizes.alpha), {a.data<T>(), sizes.m, sizes.k}, {b.data<T>(), sizes.k, sizes.n},
           static_cast<T>(sizes.beta), {c.data<T>(), sizes.m, sizes.n}, options);
    });
  std::vector<double> seconds;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (ranks.rank() == 0) std::cerr << "Timing " + names[i] + "\n";
    seconds.push_back(median_seconds({works[i]}, ranks, 9)[0]);
  }
  const double flops = 2 * static_cast<double>(sizes.m) * static_cast<double>(sizes.n) * static_cast<double>(sizes.k);
  report.add("flops_per_second", flops / seconds.back());
  for (std::size_t i = 0; i < names.size(); ++i) {
    Report& row = report.add_row();
    row.add("variant", names[i]);
    row.add("seconds", seconds[i]);
    row.add("flops_per_second", flops / seconds[i]);
  }
}

}  // namespace

void bench_gemm(Parameters& parameters, const Communicator& ranks, Report& report) {
  // On a CPU the variants without blocking take seconds for one product of 1000^3, and tuning them takes dozens.
  const auto size = [&](const char* key) { return parameters.integer(key, runs_on_gpu() ? 1000 : 300, 1, INT32_MAX); };
  const Sizes sizes{size("m"), size("n"), size("k"), parameters.real("alpha", 1), parameters.real("beta", 0)};
  const bool single = asks_for_float(parameters);
  std::vector<std::string> variants = parameters.words("variants");
  if (variants.empty()) variants = gemm_variants();
  parameters.finish();
  const auto [m, n, k] =
      std::array{static_cast<double>(sizes.m), static_cast<double>(sizes.n), static_cast<double>(sizes.k)};
  require_room(2 * (m * k + k * n + m * n) * (single ? sizeof(float) : sizeof(double)), ranks);
  for (const auto& [name, value] :
       {std::pair{"m", m}, {"n", n}, {"k", k}, {"alpha", sizes.alpha}, {"beta", sizes.beta}})
    report.add(name, value);
  report.add("precision", single ? "float" : "double");
  (single ? time_variants<float> : time_variants<double>)(sizes, variants, ranks, report);
}

}  // namespace templat::app
