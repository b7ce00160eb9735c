#include "templat/spectral/shells.hpp"

#include <algorithm>

#include "templat/core/errors.hpp"

namespace templat::detail {
namespace {

constexpr double most_shells = 1e7;

double inner_radius(double width) { return width >= 1 ? 0.5 : 1 - width / 2; }

constexpr int columns_per_item = on_gpu ? 1 : 64;

/// How far an item marches. A plane or a line has too few columns to keep a GPU busy, so there they are cut. This
/// fixes the order of the additions, and so depends on the whole lattice alone.
std::int64_t steps_of_item(const Shape& extents) {
  const bool is_flat = std::count_if(extents.begin(), extents.end(), [](std::int64_t n) { return n > 1; }) < 3;
  return on_gpu && is_flat ? 8 : extents[0] / 2 + 1;
}

/// For each of some columns, the modes that it has met since it entered its present shell.
struct Runs {
  template <typename T>
  using Each = Array<T, columns_per_item>;

  Each<std::int64_t> transverse;  ///< r^2 without axis 0.
  Each<std::int64_t> shell;
  Each<std::int64_t> next_edge;
  Each<double> weight;  ///< 2 if each stored mode also stands for its conjugate.
  Each<double> sum;
  Each<double> sum_of_squares;
  Each<double> least;
  Each<double> greatest;
};

/// Marches along axis 0, taking n and -n together, so that r only grows. No rank splits that axis, which fixes
/// the order within each run, and the runs are added exactly.
template <typename T>
struct GatherShells {
  using Powers = Runs::Each<double>;

  const T* modes;  ///< Null to count every mode as 1.
  int exponent;
  ModePart part;
  int axes;
  Index<most_axes> lattice;
  Index<most_axes> local;
  Index<most_axes> first;
  std::int64_t columns;
  std::int64_t steps;
  const std::int64_t* edges;
  std::int64_t shells;
  ExactSink sums;
  ExactSink squares;
  std::int64_t* extremes;  ///< Null without the spread.

  KOKKOS_FORCEINLINE_FUNCTION void start(Runs& runs, int c, std::int64_t column, std::int64_t first_n) const {
    TEMPLAT_UNROLL
    for (int d = most_axes - 1; d > 0; --d) {
      if (d >= axes) continue;
      const std::int64_t n = signed_mode(first[d] + column % local[d], lattice[d]);
      column /= local[d];
      runs.transverse[c] += n * n;
      if (d == axes - 1) runs.weight[c] = n == 0 || 2 * n == lattice[d] ? 1 : 2;
    }
    runs.least[c] = HUGE_VAL;
    enter_shell(runs, c, runs.transverse[c] + first_n * first_n, 0);
  }

  KOKKOS_FORCEINLINE_FUNCTION void enter_shell(Runs& runs, int c, std::int64_t r_squared, std::int64_t low) const {
    // Mostly it is the lowest that it can be.
    for (std::int64_t high = low + 1 < shells && r_squared < edges[low + 1] ? low : shells; high - low > 1;) {
      const std::int64_t middle = (low + high) / 2;
      if (r_squared < edges[middle])
        high = middle;
      else
        low = middle;
    }
    runs.shell[c] = low;
    runs.next_edge[c] = low + 1 < shells ? edges[low + 1] : INT64_MAX;
  }

  KOKKOS_FORCEINLINE_FUNCTION void deposit(Runs& runs, int c, std::int64_t item) const {
    const std::int64_t shell = runs.shell[c];
    sums.for_worker(item).add(shell, runs.weight[c] * runs.sum[c]);
    runs.sum[c] = 0;
    if (extremes == nullptr || runs.least[c] > runs.greatest[c]) return;
    squares.for_worker(item).add(shell, runs.weight[c] * runs.sum_of_squares[c]);
    // Doubles that are not negative are ordered like their bits.
    Kokkos::atomic_fetch_max(extremes + 2 * shell, INT64_MAX - same_bits<std::int64_t>(runs.least[c]));
    Kokkos::atomic_fetch_max(extremes + 2 * shell + 1, same_bits<std::int64_t>(runs.greatest[c]));
    runs.sum_of_squares[c] = runs.greatest[c] = 0;
    runs.least[c] = HUGE_VAL;
  }

  /// Ends the runs that leave their shell at `n`. They are listed first, since a CPU cannot predict which they are.
  KOKKOS_FORCEINLINE_FUNCTION void change_shells(Runs& runs, int count, std::int64_t n, std::int64_t item) const {
    Runs::Each<int> leaving;
    int listed = 0;
    for (int c = 0; c < count; ++c) {
      leaving[listed] = c;
      listed += runs.transverse[c] + n * n >= runs.next_edge[c] ? 1 : 0;
    }
    for (int i = 0; i < listed; ++i) {
      const int c = on_gpu ? 0 : leaving[i];
      deposit(runs, c, item);
      enter_shell(runs, c, runs.transverse[c] + n * n, runs.shell[c] + 1);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void read(Powers& powers, int count, std::int64_t first_mode) const {
    if (modes == nullptr) {
      for (int c = 0; c < count; ++c) powers[c] = 1;
      return;
    }
    const double of_real = part == ModePart::imaginary ? 0 : 1;
    const double of_imaginary = part == ModePart::real ? 0 : 1;
    for (int c = 0; c < count; ++c) {
      const double real = of_real * modes[2 * (first_mode + c)];
      const double imaginary = of_imaginary * modes[2 * (first_mode + c) + 1];
      powers[c] = real * real + imaginary * imaginary;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch(int count, std::int64_t first_mode) const {
    const int numbers = on_gpu || modes == nullptr ? 0 : 2 * count;
    for (int number = 0; number < numbers; number += 64 / sizeof(T)) prefetch_line(modes + 2 * first_mode + number);
  }

  KOKKOS_FORCEINLINE_FUNCTION void add(Runs& runs, int count, std::int64_t n, Powers& powers) const {
    for (int c = 0; c < count && exponent > 0; ++c) {
      const auto r_squared = static_cast<double>(runs.transverse[c] + n * n);
      powers[c] *= (exponent % 2 == 1 ? std::sqrt(r_squared) : 1) * (exponent >= 2 ? r_squared : 1);
    }
    const int zero_modes = n == 0 && runs.transverse[0] == 0 ? 1 : 0;
    if (zero_modes > 0) powers[0] = 0;
    for (int c = 0; c < count; ++c) runs.sum[c] += powers[c];
    for (int c = 0; c < count && extremes != nullptr; ++c) {
      if (c < zero_modes) continue;
      runs.sum_of_squares[c] += powers[c] * powers[c];
      runs.least[c] = smaller(runs.least[c], powers[c]);
      runs.greatest[c] = larger(runs.greatest[c], powers[c]);
    }
  }

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t item) const {
    const GatherShells own = *this;  // A copy that no deposit can alias.
    const std::int64_t across = divide_up(columns, columns_per_item);
    const std::int64_t column = item % across * columns_per_item;
    const std::int64_t first_n = item / across * steps;
    const int count = on_gpu ? 1 : static_cast<int>(smaller<std::int64_t>(columns_per_item, columns - column));
    Runs runs{};
    for (int c = 0; c < count; ++c) start(runs, c, column + c, first_n);
    for (std::int64_t n = first_n; n < first_n + steps && 2 * n <= lattice[0]; ++n) {
      const bool paired = n > 0 && 2 * n < lattice[0];
      Powers ahead;
      Powers behind;
      own.read(ahead, count, n * columns + column);
      if (paired) own.read(behind, count, (lattice[0] - n) * columns + column);
      if (2 * n + 2 <= lattice[0]) {
        own.prefetch(count, (n + 1) * columns + column);
        own.prefetch(count, (lattice[0] - n - 1) * columns + column);
      }
      own.change_shells(runs, count, n, item);
      own.add(runs, count, n, ahead);
      if (paired) own.add(runs, count, n, behind);
    }
    for (int c = 0; c < count; ++c) deposit(runs, c, item);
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
  kernel.steps = steps_of_item(transform.extents());
  const std::int64_t items =
      divide_up(kernel.columns, columns_per_item) * divide_up(kernel.lattice[0] / 2 + 1, kernel.steps);
  Kokkos::parallel_for("shells.gather", RangePolicy(0, items), kernel);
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
