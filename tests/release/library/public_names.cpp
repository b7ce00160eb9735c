// Uses each public name of release 0.1.0, and holds its answer to mathematics. It passes on any number of ranks.
// The names of templat/simulation/model.hpp are used by the models in ../models.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numbers>

#include "templat/core/communicator.hpp"
#include "templat/core/errors.hpp"
#include "templat/core/kokkos.hpp"
#include "templat/core/runtime.hpp"
#include "templat/lattice/expression.hpp"
#include "templat/lattice/field.hpp"
#include "templat/lattice/halo.hpp"
#include "templat/lattice/lattice.hpp"
#include "templat/lattice/multiplet_field.hpp"
#include "templat/lattice/operators.hpp"
#include "templat/lattice/random.hpp"
#include "templat/lattice/reductions.hpp"
#include "templat/lattice/stencils.hpp"
#include "templat/linalg/gemm.hpp"
#include "templat/parallel/array.hpp"
#include "templat/parallel/lambdas.hpp"
#include "templat/parallel/layout.hpp"
#include "templat/parallel/policies.hpp"
#include "templat/parallel/reducers.hpp"
#include "templat/parallel/team_reduce.hpp"
#include "templat/parallel/tuple.hpp"
#include "templat/parallel/view.hpp"
#include "templat/spectral/fft.hpp"
#include "templat/tuning/choices.hpp"
#include "templat/tuning/launchers.hpp"
#include "templat/tuning/tile_planner.hpp"
#include "templat/tuning/tuner.hpp"

#define CHECK(...) check(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __LINE__)

namespace {

using namespace templat;
using Names = std::vector<std::string>;
using Plane = Field<double, 2>;

constexpr double pi = std::numbers::pi;
int failures = 0;

void check(bool holds, const char* claim, int line) {
  if (holds) return;
  std::printf("line %d: false: %s\n", line, claim);
  ++failures;
}

bool near(double value, double expected, double tolerance = 1e-12) { return std::abs(value - expected) < tolerance; }

/// The message of the `Error` that `work` throws, or nothing.
template <typename Error>
std::string message_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

template <typename View>
auto on_host(const View& view) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
}

void ranks_and_errors() {
  static_assert(std::is_same_v<MemorySpace, ExecutionSpace::memory_space>);
  static_assert(on_gpu != std::is_same_v<ExecutionSpace, Kokkos::DefaultHostExecutionSpace>);
  static_assert(std::is_base_of_v<std::runtime_error, InputError> && std::is_base_of_v<std::runtime_error, RunError>);
  const Communicator world;
  const int rank = world.rank();
  const int size = world.size();
  CHECK(world.handle() == MPI_COMM_WORLD && Communicator(MPI_COMM_SELF).size() == 1);
  CHECK(world.split(rank).size() == 1 && world.node().size() == size);
  world.barrier();

  std::vector<std::int64_t> values{1, rank};
  world.sum(values);
  CHECK(values[0] == size && values[1] == size * (size - 1) / 2);
  values = {rank};
  world.max(values);
  CHECK(values[0] == size - 1 && world.max(0.5 * rank) == 0.5 * (size - 1));
  std::string text = std::to_string(rank);
  world.broadcast(text, size - 1);
  CHECK(text == std::to_string(size - 1));
  text = std::to_string(rank);
  world.broadcast(text);
  CHECK(text == "0");

  CHECK(world.root_finds([&] { return rank == 0; }));
  CHECK(message_of<InputError>([&] { world.on_root([&] { throw InputError("rank ", rank); }); }) == "rank 0");
  CHECK(message_of<RunError>([&] { world.together([&] { throw RunError("rank ", rank); }); }) == "rank 0");
}

void arrays_and_layouts() {
  Array<int, 3> array{1, 2, 3};
  array[0] = 4;
  array.get<1>() = 5;
  const auto [first, second, third] = array;
  CHECK(first == 4 && second == 5 && third == 3 && array.values[2] == 3);
  CHECK(array.size() == 3 && array.end() - array.begin() == 3);
  CHECK(reverse_array(array) == Array<int, 3>{3, 5, 4});

  Tuple<int, double, char> tuple(1, 2.5, 'c');
  get<0>(tuple) = 7;
  CHECK(get<1>(tuple_first<2>(tuple)) == 2.5 && get<0>(tuple_last<1>(tuple)) == 'c');
  CHECK(get<2>(reverse_tuple(tuple)) == 7);

  const Layout<2> layout{.extents = {3, 5}, .ghosts = {1, 2}, .origin = {10, 20}, .row_multiple = 4};
  CHECK(layout.padded() == Index<2>{5, 12} && layout.strides() == Index<2>{12, 1});
  CHECK(layout.global({1, 3}) == Index<2>{10, 21});
  const Box<2> box = layout.owned();
  CHECK(box.begin == Index<2>{1, 2} && box.end == Index<2>{4, 7} && box.extent(1) == 5 && box.size() == 15);
}

struct AddNumber {
  NDView<int, 2> view;
  KOKKOS_INLINE_FUNCTION void operator()(const Index<2>& site) const { at(view, site) += 10 * site[0] + site[1]; }
};

struct Gather {
  NDView<int, 2> view;
  KOKKOS_INLINE_FUNCTION void operator()(const Index<2>& site, int& partial) const { partial += at(view, site); }
};

void loops() {
  static_assert(default_order == (on_gpu ? AccessOrder::reversed : AccessOrder::forward));
  const Layout<2> layout{.extents = {2, 3}, .ghosts = {1, 1}};
  const Box<2> box{.begin = {1, 1}, .end = {3, 4}};
  const AddNumber add{make_view<int, 2>("numbers", layout.padded())};
  Kokkos::parallel_for(site_policy(layout), NDLambda<2, AddNumber>{.body = add});
  Kokkos::parallel_for(box_policy<AccessOrder::reversed>(box, {1, 2}),
                       NDLambda<2, AddNumber, AccessOrder::reversed>{add});
  Kokkos::parallel_for(outer_policy(box), InnerLoopLambda<2, AddNumber>{.body = add, .box = box});
  for_each_index("add", box, add);
  tuned_for_each_index("add", box, add);
  CHECK(on_host(add.view)(2, 3) == 5 * 23 && on_host(add.view)(0, 1) == 0);

  const int expected = 5 * (11 + 12 + 13 + 21 + 22 + 23);
  int total = 0;
  Kokkos::parallel_reduce(box_policy(box), ReduceLambda<2, Gather, int>{.body = {add.view}}, total);
  CHECK(total == expected);
  total = 0;
  reduce_over_indices("gather", box, Gather{add.view}, Kokkos::Sum<int>(total));
  CHECK(total == expected);
}

/// Over 2 x 2 x 2 indices, these give 1 to 8.
struct Count {
  KOKKOS_INLINE_FUNCTION int operator()(std::int64_t i, std::int64_t j, std::int64_t k) const {
    return static_cast<int>(1 + 4 * i + 2 * j + k);
  }
};

struct CountForEach {
  KOKKOS_INLINE_FUNCTION auto operator()(std::int64_t i, std::int64_t j, std::int64_t k) const {
    const int n = Count{}(i, j, k);
    const reducers::Located<int> located{.value = (n - 3) * (n - 3), .place = n};
    return Tuple(n, n, n, n < 8 ? 1 : 0, n == 8 ? 1 : 0, n | 16, n, located, located, n);
  }
};

struct ExclusiveOr {
  using value_type = int;
  KOKKOS_INLINE_FUNCTION static int identity() { return 0; }
  KOKKOS_INLINE_FUNCTION static void join(int& into, const int& value) { into ^= value; }
};

void reductions() {
  using namespace reducers;
  const Communicator alone(MPI_COMM_SELF);
  const Hierarchy cube{.extents = {2, 2, 2}, .team_size = 0, .vector_length = 0};
  CHECK(reduce<Sum<int>>("sum", cube, Count{}) == 36 * Communicator().size());
  CHECK(reduce<Sum<int>, Nesting::league>("sum", cube, Count{}, alone) == 36);
  CHECK(reduce<Sum<int>, Nesting::team_thread>("sum", cube, Count{}, alone) == 36);
  CHECK(reduce<Sum<int>, Nesting::thread_vector>("sum", cube, Count{}, alone) == 36);
  CHECK(reduce<Sum<int>, Nesting::team_vector>("sum", cube, Count{}, alone) == 36);
  CHECK(reduce<Sum<int>, Nesting::collapsed>("sum", cube, Count{}, alone) == 36);
  const Kokkos::View<int, MemorySpace> result("result");
  reduce_into<Sum<int>>(result, "sum", cube, Count{}, alone);
  CHECK(on_host(result)() == 36);

  using All = Combined<Prod<int>, Min<int>, Max<int>, LAnd<int>, LOr<int>, BAnd<int>, BOr<int>, MinLoc<int>,
                       MaxLoc<int>, ExclusiveOr>;
  const All::value_type all = reduce<All>("all", cube, CountForEach{}, alone);
  CHECK(get<0>(all) == 40320 && get<1>(all) == 1 && get<2>(all) == 8 && get<3>(all) == 0 && get<4>(all) == 1);
  CHECK(get<5>(all) == 16 && get<6>(all) == 15 && get<9>(all) == 8);
  CHECK(get<7>(all).value == 0 && get<7>(all).place == 3 && get<8>(all).value == 25 && get<8>(all).place == 8);

  static_assert(Sum<int>::is_exact && !Sum<double>::is_exact && std::is_same_v<ExtremeLoc<int, true>, MaxLoc<int>>);
  static_assert(std::is_same_v<Sum<int>::Builtin<Kokkos::HostSpace>, Kokkos::Sum<int, Kokkos::HostSpace>>);
  int product = Prod<int>::identity();
  Prod<int>::join(product, 6);
  CHECK(product == 6);
}

void tiles() {
  const TileAxis rows{.extent = 8, .multiple = 4, .largest = 4, .most_tiles = no_limit, .looped = true, .halo = 1};
  TileProblem problem{.axes = {rows, {.extent = 8}},
                      .most_threads = 8,
                      .thread_multiple = 8,
                      .bytes_per_site = 8,
                      .most_bytes = 1024,
                      .powers_of_two = true,
                      .resident_threads = 8,
                      .cost_per_tile = 2,
                      .cost_per_thread = 1};
  // Only one tile fits. Two of them and one idle cost (4 + 2) * 8 sites, 2 for the tile and 8 for its threads.
  const TilePlan plan = plan_tiles(problem);
  CHECK(plan.tile == Tile{4, 8} && plan.offsets[0] == Tile{0, 4} && near(plan.cost, 3 * 58));
  CHECK(rank_tiles(problem) == std::vector<Tile>{plan.tile});
  problem.most_bytes = 8;
  CHECK(!message_of<InputError>([&] { plan_tiles(problem); }).empty());
}

void tuning() {
  const Choices names = Choices::of_names("way", {"first", "second"});
  const Choices sizes = Choices::of_sizes("block", {64, 32});
  const Choices shapes = Choices::of_tiles("tile", {{2, 4}, {8, 16}});
  CHECK(names.variable() == "way" && shapes.labels() == Names{"2x4", "8x16"} && sizes.tiles()[1] == Tile{32});
  set_tuning(false);
  pin_tuning("pinned", "block=32");
  {
    TuningContext context("pinned", "problem");
    CHECK(context.request(names) == 0 && context.request_size(sizes) == 32);
    CHECK(context.request_tile(shapes) == Tile{2, 4});
  }
  pin_tuning("pinned", "");

  std::string ran;
  const Implementation one{.name = "one", .run = [&](TuningContext&) { ran += "1"; }};
  const Implementation two{.name = "two", .run = [&](TuningContext&) { ran += "2"; }};
  fastest_of("either", "problem", {one, two});
  set_tuning(true);
  TuningContext context("either", "small", Communicator(), false);
  fastest_of(context, {two, one});
  CHECK(ran == "12");
}

template <typename T>
void products() {
  const Kokkos::View<T*, MemorySpace> memory("matrices", 14);
  const auto host = Kokkos::create_mirror_view(memory);
  for (int i = 0; i < 14; ++i) host(i) = static_cast<T>(i + 1);
  Kokkos::deep_copy(memory, host);
  const Matrix<T> a{.data = memory.data(), .rows = 2, .columns = 3};
  const Matrix<T> c{
      .data = memory.data() + 6, .rows = 2, .columns = 2, .row_stride = 2, .column_stride = 1, .batch_stride = 4};
  const Matrix<const T> constant = a;

  // A A^T has 32 off its diagonal, and 77 at the end of it.
  gemm(T{2}, constant, a.transposed(), T{1}, c);
  CHECK(on_host(memory)(7) == 2 * 32 + 8 && on_host(memory)(13) == 14);
  const Names variants = gemm_variants();
  for (const char* variant : {"mdrange", "tiled", "thin"})
    CHECK(std::count(variants.begin(), variants.end(), variant) == 1);
  gemm(T{1}, a, a.transposed(), T{0}, c, GemmOptions{.batches = 2, .allow_vendor = false, .variant = "tiled"});
  CHECK(on_host(memory)(7) == 32 && on_host(memory)(13) == 77);
}

struct NumberOfSite {
  KOKKOS_INLINE_FUNCTION double operator()(const Index<2>& site) const { return 6.0 * site[0] + site[1]; }
};

struct CopyFromAhead {
  FieldView<const double, 2> from;
  FieldView<double, 2> to;
  KOKKOS_INLINE_FUNCTION void operator()(const Index<2>& site) const { to(site) = from({site[0] + 1, site[1]}); }
};

void fields() {
  static_assert(Expression<Plane> && !Expression<double>);
  const Communicator world;
  const Lattice<2> lattice({8, 6}, world, {world.size(), 1});
  CHECK(lattice.extents() == Index<2>{8, 6} && lattice.extent(1) == 6 && lattice.sites() == 48);
  CHECK(lattice.communicator().size() == world.size() && lattice.layout().extents[1] == 6);
  Plane f(lattice, 2);
  CHECK(f.ghost_width() == 2 && f.layout().ghosts[0] == 2 && f.lattice().sites() == 48 && sum(f) == 0);

  f = site_function<double>(lattice, NumberOfSite{});
  CHECK(sum(f) == 47 * 24 && mean(f) == 23.5 && min(f) == 0 && max(f) == 47 && max_abs(f - 40) == 40);
  const Extremes<2> ends = extremes(f);
  CHECK(ends.least == 0 && ends.least_at == Index<2>{0, 0});
  CHECK(ends.greatest == 47 && ends.greatest_at == Index<2>{7, 5});
  const Histogram bins = histogram(f, 1.5, 41.5, 2);
  CHECK(bins.counts == std::vector<std::int64_t>{20, 20});
  CHECK(bins.below == 2 && bins.above == 6 && bins.not_a_number == 0);
  CHECK(all_finite(f) && !all_finite(1 / f));

  Plane g = f;
  g += f;
  g *= 3;
  g -= 6;
  g /= 2;
  swap(f, g);
  CHECK(mean(f) == 3 * 23.5 - 3 && mean(g) == 23.5);
  f = g;
  HaloExchange halo;
  halo.start(f, g);
  halo.finish();
  for_each_index("copy", f.layout().owned(), CopyFromAhead{f.read(), g.write()});
  CHECK(max_abs(g - shift(f, 0)) == 0 && extremes(g).least_at == Index<2>{7, 0});
  CHECK(on_host(f.read().kokkos_view())(2, 3) == 6.0 * f.layout().origin[0] + 1);

  Field<float, 1> line(Lattice<1>({10}));
  line = coordinate<float>(line.lattice(), 0);
  CHECK(sum(line) == 45);
}

void functions() {
  const Lattice<2> lattice({8, 6});
  Plane f(lattice);
  f = 0.5;
  Plane value(lattice);
  // Each function has its own weight, so that no two can be exchanged.
  value = -f + 2 * square(f) + 3 * abs(f - 2) + 4 * sqrt(f) + 5 * exp(f) + 6 * log(f) + f * f / (f + 2);
  CHECK(near(mean(value), 4.6 + 4 * std::sqrt(0.5) + 5 * std::exp(0.5) + 6 * std::log(0.5)));
  value = sin(f) + 2 * cos(f) + 3 * tan(f) + 4 * atan(f) + 5 * sinh(f) + 6 * cosh(f) + 7 * tanh(f);
  CHECK(near(mean(value), std::sin(0.5) + 2 * std::cos(0.5) + 3 * std::tan(0.5) + 4 * std::atan(0.5) +
                              5 * std::sinh(0.5) + 6 * std::cosh(0.5) + 7 * std::tanh(0.5)));
  value = pow(f, 3) + 2 * atan2(f, -0.5) + 3 * fmin(f, 0.25) + 4 * fmax(f, 2);
  CHECK(near(mean(value), 0.125 + 1.5 * pi + 0.75 + 8));

  f = coordinate(lattice, 0);
  value = where((f > 1 && f <= 4) || !(f < 7), f, 0) + where(f >= 6, 100, 0);
  CHECK(sum(value) == 6 * (2 + 3 + 4 + 7 + 200));

  const double k = 2 * pi / 8;
  const auto phase = k * coordinate(lattice, 0);
  f = sin(phase);
  CHECK(max_abs(shift(f, 0, -1) - sin(phase - k)) < 1e-12);
  CHECK(max_abs(forward_difference(f, 0) - 2 * std::sin(k / 2) * cos(phase + k / 2)) < 1e-12);
  CHECK(max_abs(backward_difference(f, 0) - 2 * std::sin(k / 2) * cos(phase - k / 2)) < 1e-12);
  CHECK(max_abs(centred_difference(f, 0) - std::sin(k) * cos(phase)) < 1e-12);
  CHECK(max_abs(laplacian(f) + (2 - 2 * std::cos(k)) * f) < 1e-12);
}

/// The bounds are about five standard errors of 10,000 draws.
void noise() {
  const Lattice<2> lattice({100, 100});
  Plane f(lattice);
  Plane g(lattice);
  f = uniform_noise(lattice, "seed");
  CHECK(min(f) >= 0 && max(f) <= 1 && near(mean(f), 0.5, 0.015));
  f = gaussian_noise(lattice, "seed", "f");
  g = gaussian_noise(lattice, "seed", "g");
  CHECK(near(mean(f), 0, 0.05) && near(mean(f * f), 1, 0.07) && near(mean(f * g), 0, 0.05));
  g = gaussian_noise(lattice, "seed", "f");
  CHECK(max_abs(f - g) == 0);
}

template <typename Multiplet>
bool has_parts(const Field<Multiplet, 2>& field, const std::vector<double>& parts) {
  for (int c = 0; c < Multiplet::size; ++c)
    if (!near(mean(field[c]), parts[c])) return false;
  return true;
}

void multiplets() {
  const Complex<double> number{3, 4};
  const Complex<double> mixed = (2.0 * number + number * 3.0 - -number) / 2.0;
  CHECK(mixed[0] == 9 && mixed.parts[1] == 12 && (number * dagger(number))[0] == 25 && norm_squared(number) == 25);

  const Lattice<2> lattice({8, 6});
  Plane one(lattice);
  one = 1;
  Field<Complex<double>, 2> z(lattice, 2);
  z = complex_of(one, 2);
  z += z * z;
  z -= complex_of(0, one);
  CHECK(has_parts(z, {-2, 5}) && z.lattice().sites() == 48);
  CHECK(mean(part<1>(dagger(z))) == -5 && mean(norm_squared(z)) == 29);
  z[0] = 0;
  z[1] = 1;

  // exp(i pi sigma_1 / 2) = i sigma_1, and (i sigma_1)(i sigma_2) = -i sigma_3.
  Field<Su2<double>, 2> u(lattice);
  u = exponential(su2_of(0, pi / 2 * one, 0, 0));
  CHECK(has_parts(u, {0, 1, 0, 0}) && near(mean(trace_deficit(u)), 2));
  u = shift(u, 0) * su2_of(0, 0, one, 0);
  CHECK(has_parts(u, {0, 0, 0, -1}));

  // With d = (1 + 2i, 3 + 4i), d^+ d = 30 and d^+ sigma d = (22, -4, -20).
  Field<Doublet<double>, 2> d(lattice);
  Field<Doublet<double>, 2> turned(lattice);
  d = doublet_of(one, 2, 3, 4);
  turned = dagger(u) * d;
  CHECK(has_parts(turned, {-2, 1, 4, -3}));
  turned = z * d;
  CHECK(mean(dot(d, d)) == 30 && mean(cross(d, turned)) == 30);
  u = colour_current(d, turned);
  CHECK(has_parts(u, {0, 22, -4, -20}));
}

struct Differentiate {
  KOKKOS_INLINE_FUNCTION void operator()(const Index<2>& n, Kokkos::complex<double>& mode) const {
    mode *= Kokkos::complex<double>(0, static_cast<double>(n[0]));
  }
};

void transforms() {
  const Lattice<2> lattice({8, 8});
  Plane angle(lattice);
  Plane f(lattice);
  angle = 2 * pi / 8 * coordinate(lattice, 0);
  f = sin(angle);
  Fft<double, 2> fft(lattice);
  fft.forward(f);
  // The first shell has eight modes, of which two have the size 64 / 2.
  const PowerBin bin = fft.binned_power().at(0);
  CHECK(bin.centre == 1 && bin.modes == 8 && near(bin.mean_radius, (1 + std::sqrt(2.0)) / 2));
  CHECK(near(bin.mean_power, 2 * 32 * 32 / 8.0, 1e-10) && fft.binned_power(2).at(0).modes > 8);
  fft.for_each_mode(Differentiate{});
  fft.backward(f);
  CHECK(max_abs(f - cos(angle)) < 1e-12);
}

}  // namespace

int main(int argc, char** argv) {
  const Runtime runtime(argc, argv);
  for (const auto part : {ranks_and_errors, arrays_and_layouts, loops, reductions, tiles, tuning, products<float>,
                          products<double>, fields, functions, noise, multiplets, transforms})
    part();
  std::printf("%d failures\n", failures);
  return failures == 0 ? 0 : 1;
}
