#include "templat/physics/formulas/mask_correction.hpp"

#include "templat/core/log.hpp"
#include "templat/cosmology/measure/distribution.hpp"
#include "templat/spectral/modes.hpp"

namespace templat::detail {
namespace {

/// Of C_M(0). Below this, the ratio is mostly rounding.
constexpr double least_overlap = 1e-6;

/// The square of the real part is then the positive part of the value, and that of the imaginary part the negative.
struct SplitBySign {
  double factor;

  template <typename T>
  KOKKOS_INLINE_FUNCTION void operator()(const Index<3>& /*n*/, Kokkos::complex<T>& mode) const {
    const double value = factor * mode.real();
    const auto root = static_cast<T>(std::sqrt(std::fabs(value)));
    mode = value < 0 ? Kokkos::complex<T>(0, root) : Kokkos::complex<T>(root, 0);
  }
};

struct SquareMode {
  double scale;

  template <typename T>
  KOKKOS_INLINE_FUNCTION void operator()(const Index<3>& /*n*/, Kokkos::complex<T>& mode) const {
    const double real = scale * mode.real();
    const double imaginary = scale * mode.imag();
    mode = Kokkos::complex<T>(static_cast<T>(real * real + imaginary * imaginary), 0);
  }
};

template <typename T>
struct DivideSites {
  T* sites;
  Index<3> strides;
  ArrayReader<T, 3> divisors;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Index<3>& site) const {
    sites[offset_of(site, strides)] /= divisors(site);
  }
};

/// Replaces the sites of the transform with their correlation C.
void correlate_sites(Workbench& bench) {
  bench.transform.forward();
  in_precision(bench.universe.precision, [&]<typename T>(T /*type*/) {
    for_each_mode<T, 3>("mask.square", bench.transform, SquareMode{1 / bench.universe.geometry.sites()});
  });
  bench.transform.backward();
}

}  // namespace

Spectrum spectrum_without_spread(const Universe& universe, std::vector<double> values) {
  Spectrum spectrum{.value = std::move(values)};
  if (universe.spectra.with_spread)
    spectrum.variance = spectrum.least = spectrum.greatest = std::vector<double>(spectrum.value.size(), NAN);
  return spectrum;
}

Spectrum signed_spectrum(Workbench& bench, double factor) {
  in_precision(bench.universe.precision, [&]<typename T>(T /*type*/) {
    for_each_mode<T, 3>("spectrum.signs", bench.transform, SplitBySign{factor});
  });
  Spectrum spectrum = bench.meter.measure(bench.transform, ModePart::real);
  add_values(spectrum, scaled(bench.meter.measure(bench.transform, ModePart::imaginary), -1));
  return spectrum_without_spread(bench.universe, spectrum.value);
}

Spectrum MaskCorrection::spectrum(Workbench& bench, const std::function<void()>& write_mask,
                                  const std::function<void()>& write_masked, const std::string& key, double t) {
  write_mask();
  correlate_sites(bench);
  // The greatest correlation is the one at no distance.
  if (const Extremes<3> found = extremes_of_sites(bench);
      !(found.least >= least_overlap * found.greatest && found.least > 0)) {
    if (!std::exchange(has_warned_, true))
      warn(concat("at t = ", t, " the mask of ", key,
                  " leaves no pairs of sites at some distance, so its bias cannot be removed and the "
                  "corrected spectrum is NaN. That needs a mask which keeps more of the box."));
    return spectrum_without_spread(bench.universe, std::vector<double>(bench.meter.bins().k_centre.size(), NAN));
  }
  const Block sites = bench.transform.sites();
  const SharedStorage of_mask = bench.borrow();
  copy_block(of_mask->owned(), sites);
  write_masked();
  correlate_sites(bench);
  in_precision(bench.universe.precision, [&]<typename T>(T /*type*/) {
    for_each_index(
        "mask.divide", Box<3>{{}, to_index<3>(sites.extents)},
        DivideSites<T>{reinterpret_cast<T*>(sites.data),
                       to_index<3>(sites.strides),
                       {reinterpret_cast<const T*>(of_mask->owned().data), to_index<3>(of_mask->owned().strides)}});
  });
  bench.transform.forward();
  return signed_spectrum(bench, bench.universe.geometry.sites());
}

}  // namespace templat::detail
