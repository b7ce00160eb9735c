#include "lattice/samples.hpp"

namespace templat::test {

TEST_CASE_TEMPLATE("a plane wave is an eigenvector of the Laplacian, also in place", C, TEMPLAT_ALL_CASES) {
  using T = typename C::Real;
  const Lattice<C::NDim> lattice(C::extents());
  const auto mode = low_mode<C::NDim>();
  double eigenvalue = 0;
  for (int d = 0; d < C::NDim; ++d)
    eigenvalue -= 4 * std::pow(std::sin(std::numbers::pi * mode[d] / lattice.extent(d)), 2);

  Field<T, C::NDim> wave(lattice);
  wave = plane_wave(lattice, mode);
  Field<T, C::NDim> f = wave;
  f = laplacian(f);
  CHECK(max_abs(f - eigenvalue * wave) < 200 * std::numeric_limits<T>::epsilon());  // Nine terms, from angles up to 25.
}

TEST_CASE("the lowest sine has its eigenvalue whether or not blocks divide the lattice") {
  for (const std::int64_t side : {30, 33}) {
    const Lattice<3> lattice({side, side, side});
    Field<double, 3> f(lattice);
    for (int axis = 0; axis < 3; ++axis) {
      f = sin(2 * std::numbers::pi / side * coordinate(lattice, axis));
      CHECK(max_abs(laplacian(f) + 4 * std::pow(std::sin(std::numbers::pi / side), 2) * f) < 1e-14);
    }
  }
}

TEST_CASE_TEMPLATE("reductions give the same bits on any number of ranks", C, TEMPLAT_ALL_CASES) {
  const auto reduce_on = [](const Communicator& ranks) {
    const Lattice<C::NDim> lattice(C::extents(), ranks);
    Field<typename C::Real, C::NDim> f(lattice, 0);
    f = gaussian_noise(lattice, "seed");
    return std::vector{mean(f), max(f)};
  };
  CHECK(reduce_on(Communicator()) == reduce_on(alone()));
}

TEST_CASE("shifts and differences wrap around, with ghosts of any width") {
  const Lattice<2> lattice({13, 2});
  Field<double, 2> f(lattice, 3);
  Field<double, 2> g(lattice, 1);
  const auto x = coordinate(lattice, 0);
  const auto y = coordinate(lattice, 1);
  f = x + 100 * y;
  g = shift(shift(f, 0, -3), 1, 3);
  CHECK(max_abs(g - (where(x < 3, x + 10, x - 3) + 100 * (1 - y))) == 0);
  CHECK(max_abs(shift(x, 0, -16) - shift(f - 100 * y, 0, -3)) == 0);
  CHECK(min(forward_difference(f, 0)) == -12);
  CHECK(max(centred_difference(f, 0)) == 1);
  CHECK(max_abs(backward_difference(forward_difference(g, 0), 0) + backward_difference(forward_difference(g, 1), 1) -
                laplacian(g)) == 0);
  CHECK(contains(error_of([&] { f = shift(g, 0, 2); }), "1 ghost layers"));
  CHECK(contains(error_of([&] { f = shift(g, 2); }), "no axis 2"));
}

TEST_CASE("arithmetic and maths functions act site by site") {
  const Lattice<2> lattice({8, 5});
  Field<double, 2> f(lattice);
  f = 3;
  f *= 4;
  f -= 2;
  f /= 5 * f / f;
  f += f;
  CHECK(sum(f) == 160);
  f = 0.5 + uniform_noise(lattice, "1");
  CHECK(max_abs(square(sin(f)) + square(cos(f)) - 1) < 1e-15);
  CHECK(max_abs(tanh(f) - sinh(f) / cosh(f)) < 1e-15);
  CHECK(max_abs(exp(log(f) / 2) - sqrt(f)) + max_abs(pow(f, 3) - f * f * f) < 4e-15);
  CHECK(max_abs(atan(tan(f)) - atan2(sin(f), cos(f))) < 1e-15);
  CHECK(max_abs(fmax(f, 1) - fmin(f, 1) - abs(f - 1)) == 0);
  CHECK(mean((f >= 1 && !(f > 2)) || f <= 1) == 1);

  f = where(coordinate(lattice, 0) > 6, sqrt(-f), f);
  CHECK(std::isnan(mean(f)));
  CHECK(std::isnan(min(f)));
  CHECK(std::isnan(max(f)));
  const Field<double, 2> other(Lattice<2>({8, 6}));
  CHECK(contains(error_of([&] { f += other; }), "different lattices"));
}

TEST_CASE_TEMPLATE("extremes come with their first place, and one bad site is found", C, TEMPLAT_ALL_CASES) {
  const Lattice<C::NDim> lattice(C::extents());
  constexpr int last = C::NDim - 1;
  Field<typename C::Real, C::NDim> f(lattice);
  f = where(coordinate(lattice, 0) >= 4 && coordinate(lattice, last) >= 4, 7, -1);
  Index<C::NDim> corner{};
  corner[0] = corner[last] = 4;
  const auto found = extremes(f);
  CHECK(std::vector{found.least, found.greatest} == std::vector{-1.0, 7.0});
  CHECK((found.least_at == Index<C::NDim>{} && found.greatest_at == corner));
  CHECK(all_finite(f));
  f = where(coordinate(lattice, 0) > lattice.extent(0) - 2, HUGE_VAL, f);
  CHECK(!all_finite(f));
}

TEST_CASE("a histogram counts each site once") {
  const Lattice<2> lattice({10, 3});
  Field<double, 2> f(lattice);
  f = where(coordinate(lattice, 0) > 8, std::nan(""), coordinate(lattice, 0));
  const Histogram found = histogram(f, 1, 7, 3);
  CHECK(found.counts == std::vector<std::int64_t>{6, 6, 9});
  CHECK(std::vector{found.below, found.above, found.not_a_number} == std::vector<std::int64_t>{3, 3, 3});
}

TEST_CASE("an indicator that is true on a quarter of the sites averages to 0.25, past float's 2^24") {
  const Lattice<3> lattice({512, 512, 512});
  CHECK(mean(coordinate<float>(lattice, 0) < 128) == 0.25);
}

TEST_CASE("sites are counted in 64 bits, and a lattice too small for its ranks is refused") {
  CHECK(Lattice<3>({1291, 1291, 1291}).sites() == 2151685171);
  const Layout<3> layout{.extents = {1289, 1289, 1289}, .ghosts = {1, 1, 1}};
  CHECK(detail::offset_of<3>({1290, 1290, 1290}, layout.strides()) == 2151685170);
  CHECK(detail::choose_rank_grid({64, 64, 64}, 4) == detail::Shape{4, 1, 1});
  CHECK(detail::choose_rank_grid({64, 64, 64}, 256) == detail::Shape{16, 16, 1});
  CHECK(contains(error_of([] { detail::choose_rank_grid({4, 4, 4}, 5); }), "fewer ranks"));
}

}  // namespace templat::test
