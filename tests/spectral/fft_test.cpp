#include "templat/spectral/fft.hpp"

#include "lattice/samples.hpp"

namespace templat::test {
namespace {

/// Subtracts the transform of cos(2 pi mode.x / N + phase).
template <int NDim>
struct SubtractWave {
  Index<NDim> mode;
  double half_sites;
  double phase;

  template <typename T>
  KOKKOS_INLINE_FUNCTION void operator()(const Index<NDim>& n, Kokkos::complex<T>& value) const {
    for (int sign = -1; sign <= 1; sign += 2) {
      bool matches = true;
      for (int d = 0; d < NDim; ++d) matches = matches && n[d] == sign * mode[d];
      if (matches) value -= Kokkos::complex<T>(half_sites * std::cos(phase), half_sites * sign * std::sin(phase));
    }
  }
};

std::vector<double> flattened(const std::vector<PowerBin>& bins) {
  std::vector<double> numbers;
  numbers.reserve(bins.size());
  for (const PowerBin& bin : bins) numbers.push_back(bin.mean_power);
  return numbers;
}

}  // namespace

TEST_CASE_TEMPLATE("the FFT finds a plane wave's two modes, inverts, and keeps the variance", C, TEMPLAT_ALL_CASES) {
  using T = typename C::Real;
  const double rounding = 100 * std::numeric_limits<T>::epsilon();
  const SmallTransfers pieces(1000);
  const Lattice<C::NDim> lattice(C::extents());
  const auto sites = static_cast<double>(lattice.sites());
  Fft<T, C::NDim> fft(lattice);
  Field<T, C::NDim> f(lattice);
  Field<T, C::NDim> back(lattice);

  auto mode = low_mode<C::NDim>();
  mode[0] = -2;
  f = plane_wave(lattice, mode, 0.3);
  fft.forward(f);
  fft.for_each_mode(SubtractWave<C::NDim>{mode, sites / 2, 0.3});
  fft.backward(back);
  CHECK(max_abs(back) < rounding);

  f = gaussian_noise(lattice, "1");
  fft.forward(f);
  double power = 0;
  std::int64_t modes = 0;
  for (const PowerBin& bin : fft.binned_power(0.7)) {
    power += bin.mean_power * static_cast<double>(bin.modes);
    modes += bin.modes;
  }
  CHECK(modes == lattice.sites() - 1);
  CHECK(power / (sites * sites) == near(mean(f * f) - std::pow(mean(f), 2), rounding));
  fft.backward(back);
  CHECK(max_abs(back - f) < rounding);
}

TEST_CASE("slabs, pencils and ranks without modes give the spectrum of one rank") {
  const auto spectrum_on = [](const Lattice<3>& lattice) {
    Fft<double, 3> fft(lattice);
    fft.forward(gaussian_noise(lattice, "2"));
    return flattened(fft.binned_power());
  };
  const std::int64_t ranks = Communicator().size();
  for (const Index<3>& extents : {Index<3>{12, 9, 10}, Index<3>{5, 4, 2}})
    for (const Index<3>& grid :
         {Index<3>{ranks, 1, 1}, Index<3>{1, ranks, 1}, Index<3>{ranks == 4 ? 2 : 1, ranks == 4 ? 2 : ranks, 1}})
      // cuFFT takes two axes at once where it can, and rounds differently then.
      CHECK(relative_difference(spectrum_on(Lattice<3>(extents, Communicator(), grid)),
                                spectrum_on(Lattice<3>(extents, alone()))) <= (on_gpu ? 1e-14 : 0));
}

TEST_CASE("unit bins hold the known numbers of modes") {
  const auto bins_of = [](std::int64_t side) { return Fft<float, 3>(Lattice<3>({side, side, side})).binned_power(); };
  const std::vector<PowerBin> bins = bins_of(32);
  std::vector<std::int64_t> counts(bins.size());
  std::transform(bins.begin(), bins.end(), counts.begin(), [](const PowerBin& bin) { return bin.modes; });
  CHECK(counts.size() == 28);
  CHECK(std::vector(counts.begin(), counts.begin() + 10) ==
        std::vector<std::int64_t>{18, 62, 98, 210, 350, 450, 602, 762, 1142, 1250});
  CHECK(std::vector(counts.end() - 3, counts.end()) == std::vector<std::int64_t>{44, 24, 1});
  CHECK(bins[0].mean_radius == near((6 + 12 * std::sqrt(2)) / 18, 1e-14));
  CHECK(bins[1].mean_radius == near(2.23080, 3e-6));
  CHECK(bins[2].mean_radius == near(3.13416, 3e-6));

  const std::vector<PowerBin> small = bins_of(8);
  std::int64_t total = 0;
  for (const PowerBin& bin : small) total += bin.modes;
  CHECK(std::vector{small[0].modes, small[1].modes, total} == std::vector<std::int64_t>{18, 62, 511});
}

TEST_CASE("a transpose of 2^31 values is cut into pieces that MPI can count") {
  std::int64_t values = 0;
  std::int64_t largest = 0;
  for (const detail::Piece& piece : detail::transfer_pieces({1024, 1024, 2050}, 8)) {
    values += detail::product(piece.extents);
    largest = std::max(largest, detail::product(piece.extents));
  }
  CHECK(values == std::int64_t{1024} * 1024 * 2050);
  CHECK(8 * largest <= detail::transfer_piece_bytes());
}

}  // namespace templat::test
