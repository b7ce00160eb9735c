#include <random>

#include "lattice/samples.hpp"
#include "templat/lattice/multiplet_field.hpp"
#include "templat/lattice/random.hpp"

namespace templat::test {

TEST_CASE_TEMPLATE("our sine and cosine agree with the standard library's", T, float, double) {
  std::mt19937 random(1);
  const double epsilon = std::numeric_limits<T>::epsilon();
  for (int sample = 0; sample < 20000; ++sample) {
    const auto angle = static_cast<T>((static_cast<double>(random()) / 0x1p31 - 1) * std::pow(10, sample % 16 - 12));
    const auto [sine, cosine] = detail::sine_and_cosine(angle);
    const double exact = angle;
    REQUIRE(std::abs(sine - std::sin(exact)) <= 2 * epsilon * std::min(std::abs(exact), 1.0));
    REQUIRE(std::abs(cosine - std::cos(exact)) <= 2 * epsilon);
  }
}

TEST_CASE("SU(2) matrices multiply as the Pauli matrices do") {
  const Su2<double> first{0, 1, 0, 0};
  const Su2<double> second{0, 0, 1, 0};
  CHECK((first * second)[3] == -1);  // (i sigma_1)(i sigma_2) = -i sigma_3
  CHECK((first * first)[0] == -1);
  const Doublet<double> turned = second * Doublet<double>{1, 2, 3, 4};  // i sigma_2 = ((0, 1), (-1, 0))
  CHECK(std::vector(turned.parts, turned.parts + 4) == std::vector<double>{3, 4, -1, -2});
}

TEST_CASE_TEMPLATE("complex and SU(2) expressions obey their algebra", T, float, double) {
  const Lattice<3> lattice({5, 6, 9});
  const double rounding = 100 * std::numeric_limits<T>::epsilon();
  const auto noise = [&](const char* name) {
    Field<T, 3> field(lattice);
    field = gaussian_noise(lattice, "1", name);
    return field;
  };
  const Field<T, 3> x = noise("x");
  const Field<T, 3> y = noise("y");

  Field<Complex<T>, 3> phase(lattice);
  phase = complex_of(cos(x), sin(x));
  phase = shift(phase, 0) * dagger(phase);  // It reads itself at other sites.
  CHECK(max_abs(phase[1] - sin(forward_difference(x, 0))) < rounding);
  CHECK(max_abs(part<0>(2 * laplacian(phase)) - 2 * laplacian(phase[0])) < rounding);

  Field<Su2<T>, 3> u(lattice);
  u = exponential(su2_of(0, x, y, 0.5));
  CHECK(max_abs(trace_deficit(u) - (2 - 2 * cos(sqrt(x * x + y * y + 0.25)))) < rounding);
  Field<Doublet<T>, 3> d(lattice);
  d = doublet_of(x, 1, y, -x);
  Field<Doublet<T>, 3> back = d;
  back -= dagger(u) * (u * d);
  CHECK(max_abs(sqrt(norm_squared(back))) < rounding);
  CHECK(max_abs(cross(d, complex_of(0, x) * d) - x * dot(d, d)) < 50 * rounding);
  CHECK(max_abs(part<3>(colour_current(d, su2_of(0, 0, 0, x) * d)) - x * dot(d, d)) < 50 * rounding);
}

}  // namespace templat::test
