#include "templat/spectral/shells.hpp"

#include <algorithm>

#include "templat/core/errors.hpp"

namespace templat::detail {
namespace {

constexpr double most_shells = 1e7;

double inner_radius(double width) { return width >= 1 ? 0.5 : 1 - width / 2; }

/// The modes that one column has met since it entered its present shell.
struct Run {
  std::int64_t transverse = 0;  ///< r^2 without axis 0.
  std::int64_t shell = 0;
  std::int64_t next_edge = 0;
  double weight = 0;  ///< 2 if each stored mode also stands for its conjugate.
  double sum = 0;
  double sum_of_squares = 0;
  double least = HUGE_VAL;
  double greatest = 0;
};

/// Marches along axis 0, taking n and -n together, so that r only grows. No rank splits that axis, which fixes
/// the order within each run, and the runs are added exactly.
template <typename T>
struct GatherShells {
  static constexpr int columns_per_item = on_gpu ? 1 : 64;

  const T* modes;  ///< Null to count every mode as 1.
  int exponent;
  ModePart part;
  int axes;
  Index<most_axes> lattice;
  Index<most_axes> local;
  Index<most_axes> first;
  std::int64_t columns;
  const std::int64_t* edges;
  std::int64_t shells;
  ExactSink sums;
  ExactSink squares;
  std::int64_t* extremes;  ///< Null without the spread.

  KOKKOS_INLINE_FUNCTION Run start(std::int64_t column) const {
    Run run;
    TEMPLAT_UNROLL
    for (int d = most_axes - 1; d > 0; --d) {
      if (d >= axes) continue;
      const std::int64_t n = signed_mode(first[d] + column % local[d], lattice[d]);
      column /= local[d];
      run.transverse += n * n;
      if (d == axes - 1) run.weight = n == 0 || 2 * n == lattice[d] ? 1 : 2;
    }
    return run;
  }

  KOKKOS_INLINE_FUNCTION void deposit(const Run& run, std::int64_t item) const {
    sums.for_worker(item).add(run.shell, run.weight * run.sum);
    if (extremes == nullptr || run.least > run.greatest) return;
    squares.for_worker(item).add(run.shell, run.weight * run.sum_of_squares);
    // Doubles that are not negative are ordered like their bits.
    Kokkos::atomic_fetch_max(extremes + 2 * run.shell, INT64_MAX - same_bits<std::int64_t>(run.least));
    Kokkos::atomic_fetch_max(extremes + 2 * run.shell + 1, same_bits<std::int64_t>(run.greatest));
  }

  KOKKOS_INLINE_FUNCTION Run moved_to(std::int64_t r_squared, const Run& run) const {
    std::int64_t low = run.shell;
    std::int64_t high = low + 2 < shells && r_squared < edges[low + 2] ? low + 2 : shells;
    while (high - low > 1) {
      const std::int64_t middle = (low + high) / 2;
      if (r_squared < edges[middle])
        high = middle;
      else
        low = middle;
    }
    return {run.transverse, low, high < shells ? edges[high] : INT64_MAX, run.weight};
  }

  KOKKOS_INLINE_FUNCTION double power_at(std::int64_t mode) const {
    if (modes == nullptr) return 1;
    const double real = part == ModePart::imaginary ? 0 : modes[2 * mode];
    const double imaginary = part == ModePart::real ? 0 : modes[2 * mode + 1];
    return real * real + imaginary * imaginary;
  }

  KOKKOS_INLINE_FUNCTION void add(double value, Run& run) const {
    run.sum += value;
    if (extremes == nullptr) return;
    run.sum_of_squares += value * value;
    run.least = smaller(run.least, value);
    run.greatest = larger(run.greatest, value);
  }

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t item) const {
    const std::int64_t first_column = item * columns_per_item;
    const auto count = static_cast<int>(smaller<std::int64_t>(columns_per_item, columns - first_column));
    Run runs[columns_per_item];
    for (int c = 0; c < columns_per_item && c < count; ++c) runs[c] = start(first_column + c);
    for (std::int64_t n = 0; 2 * n <= lattice[0]; ++n) {
      const bool paired = n > 0 && 2 * n < lattice[0];
      for (int c = 0; c < columns_per_item && c < count; ++c) {
        const double ahead = power_at(n * columns + first_column + c);
        const double behind = paired ? power_at((lattice[0] - n) * columns + first_column + c) : 0;
        Run& run = runs[c];
        const std::int64_t r_squared = run.transverse + n * n;
        if (r_squared == 0) continue;
        if (r_squared >= run.next_edge) {
          deposit(run, item);
          run = moved_to(r_squared, run);
        }
        double factor = exponent % 2 == 1 ? std::sqrt(static_cast<double>(r_squared)) : 1;
        if (exponent >= 2) factor *= static_cast<double>(r_squared);
        add(factor * ahead, run);
        if (paired) add(factor * behind, run);
      }
    }
    for (int c = 0; c < columns_per_item && c < count; ++c) deposit(runs[c], item);
  }
};

}  // namespace

double even_shell_centre(std::int64_t shell, double width) {
  return inner_radius(width) + (static_cast<double>(shell) + 0.5) * width;
}

ShellEdges even_shells(const Shape& extents, double width) {
  double corner_squared = 0;
  for (const std::int64_t extent : extents)
    if (extent > 1) corner_squared += std::pow(static_cast<double>(extent) / 2, 2);
  const double inner = inner_radius(width);
  const double count = std::ceil((std::sqrt(corner_squared) - inner) / width);
  if (!(width > 0 && count <= most_shells))
    throw InputError("Bins of width ", width, " are too narrow: the limit is ", most_shells, " bins. Make them wider.");

  const auto shell_of = [&](std::int64_t r_squared) {
    return std::floor((std::sqrt(static_cast<double>(r_squared)) - inner) / width);
  };
  ShellEdges edges{0};
  while (static_cast<double>(edges.size()) < count) {
    const auto shell = static_cast<double>(edges.size());
    auto edge = static_cast<std::int64_t>(std::pow(inner + shell * width, 2) * (1 - 1e-14));
    while (shell_of(edge) < shell) ++edge;
    edges.push_back(edge);
  }
  return edges;
}

ShellEdges distinct_shells(const Shape& extents) {
  ShellEdges found{0};
  for (const std::int64_t extent : extents) {
    const std::int64_t half = extent / 2;
    if (half == 0) continue;
    const ShellEdges before = std::exchange(found, {});
    if (before.size() == 1) {
      for (std::int64_t n = 0; n <= half; ++n) found.push_back(n * n);
      continue;
    }
    std::vector<bool> occurs(before.back() + half * half + 1);
    for (std::int64_t n = 0; n <= half; ++n)
      for (const std::int64_t r_squared : before) occurs[r_squared + n * n] = true;
    for (std::size_t r_squared = 0; r_squared < occurs.size(); ++r_squared)
      if (occurs[r_squared]) found.push_back(static_cast<std::int64_t>(r_squared));
  }
  if (found.size() > 1) found.erase(found.begin());
  return found;
}

Shells::Shells(const Transform& transform, const ShellEdges& edges)
    : count_(static_cast<std::int64_t>(edges.size())),
      edges_(Buffer::from_host("shells.edges", edges)),
      sums_(count_),
      multiplicity_(gather(transform, false, 0, Spread::no).sum),
      radius_(gather(transform, false, 1, Spread::yes)) {}

ShellStatistics Shells::power(const Transform& transform, int exponent, Spread spread, ModePart part) {
  return gather(transform, true, exponent, spread, part);
}

namespace {

template <typename T>
void launch(GatherShells<T> kernel, const Transform& transform, bool with_modes) {
  const Block modes = transform.modes();
  kernel.modes = with_modes ? reinterpret_cast<const T*>(modes.data) : nullptr;
  kernel.axes = static_cast<int>(modes.extents.size());
  kernel.columns = modes.strides[0];
  std::copy_n(transform.extents().begin(), kernel.axes, kernel.lattice.values);
  std::copy_n(modes.extents.begin(), kernel.axes, kernel.local.values);
  std::copy_n(transform.first_mode().begin(), kernel.axes, kernel.first.values);
  Kokkos::parallel_for("shells.gather", RangePolicy(0, divide_up(kernel.columns, kernel.columns_per_item)), kernel);
}

}  // namespace

ShellStatistics Shells::gather(const Transform& transform, bool with_modes, int exponent, Spread spread,
                               ModePart part) {
  std::optional<ExactSums> squares;
  Buffer extremes;
  if (spread == Spread::yes) {
    squares.emplace(count_);
    extremes = Buffer("shells.extremes", 2 * count_ * std::int64_t{sizeof(std::int64_t)});
  }
  const auto launch_as = [&](auto real) {
    launch(GatherShells<decltype(real)>{.exponent = exponent,
                                        .part = part,
                                        .edges = edges_.data<std::int64_t>(),
                                        .shells = count_,
                                        .sums = sums_.sink(),
                                        .squares = squares ? squares->sink() : ExactSink(),
                                        .extremes = extremes.data<std::int64_t>()},
           transform, with_modes);
  };
  if (transform.sites().element_bytes == sizeof(float))
    launch_as(0.0F);
  else
    launch_as(0.0);

  ShellStatistics statistics{sums_.collect(transform.ranks())};
  if (!squares) return statistics;
  statistics.sum_of_squares = squares->collect(transform.ranks());
  std::vector<std::int64_t> bits = extremes.to_host<std::int64_t>();
  transform.ranks().max(bits);
  for (std::int64_t shell = 0; shell < count_; ++shell) {
    statistics.least.push_back(same_bits<double>(INT64_MAX - bits[2 * shell]));
    statistics.greatest.push_back(same_bits<double>(bits[2 * shell + 1]));
  }
  return statistics;
}

}  // namespace templat::detail
