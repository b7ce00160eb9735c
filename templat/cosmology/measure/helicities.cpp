#include "templat/cosmology/measure/helicities.hpp"

#include "templat/spectral/modes.hpp"
#include "templat/spectral/projectors.hpp"

namespace templat::detail {
namespace {

template <typename T>
struct Project {
  Array<const Kokkos::complex<T>*, 5> parts;
  int count;
  const Kokkos::complex<T>* first_mode;
  std::int64_t side;
  Derivative derivative;
  CentredWeights weights;

  KOKKOS_INLINE_FUNCTION void operator()(const Index<3>& n, Kokkos::complex<T>& mode) const {
    using Vector = ModeFrame::Vector;
    Array<double, 2> power{};
    if (!(n == Index<3>{})) {
      Array<Complex<double>, 5> v{};
      for (int c = 0; c < 5 && c < count; ++c) {
        const Kokkos::complex<T> part = parts[c][&mode - first_mode];
        v[c] = {part.real(), part.imag()};
      }
      const ModeFrame frame(n, side, derivative, weights);
      const Vector top{v[0], v[1], v[2]};
      power =
          count == 3
              ? frame.helicities(top)
              : frame.helicities(Array<Vector, 3>{top, Vector{v[1], v[3], v[4]}, Vector{v[2], v[4], -(v[0] + v[3])}});
    }
    mode = Kokkos::complex<T>(static_cast<T>(std::sqrt(power[0])), static_cast<T>(std::sqrt(power[1])));
  }
};

template <typename T>
void project(Workbench& bench, const std::vector<Block>& modes, int projector) {
  Project<T> kernel{{},
                    static_cast<int>(modes.size()),
                    reinterpret_cast<const Kokkos::complex<T>*>(bench.transform.modes().data),
                    bench.universe.geometry.side,
                    projector == 1   ? Derivative::centred
                    : projector == 2 ? Derivative::backward
                                     : Derivative::forward,
                    centred_weights(bench.universe.geometry.radius)};
  for (int c = 0; c < kernel.count; ++c) kernel.parts[c] = reinterpret_cast<const Kokkos::complex<T>*>(modes[c].data);
  for_each_mode<T, 3>("helicities", bench.transform, kernel);
}

}  // namespace

void find_helicities(Workbench& bench, const std::vector<Block>& parts, int projector, bool may_overwrite) {
  Transform& transform = bench.transform;
  std::vector<Buffer> more_room;
  std::vector<Block> modes;
  const auto keep_modes = [&](int part) {
    // The modes go where their sites were, unless this rank has an uneven share.
    const Block& sites = parts[part];
    Block& kept = modes.emplace_back(transform.modes());
    const bool fits = may_overwrite && kept.bytes() <= sites.extents[0] * sites.strides[0] * sites.element_bytes;
    kept.data = fits ? sites.data : more_room.emplace_back("helicities.modes", kept.bytes()).data();
    if (kept.bytes() > 0) copy_block(kept, transform.modes());
  };
  transform.forward_each(
      static_cast<int>(parts.size()), [&](int part) { copy_block(transform.sites(), parts[part]); }, keep_modes);
  (bench.universe.precision == Precision::single ? project<float> : project<double>)(bench, modes, projector);
  fence();
}

std::vector<Spectrum> helicity_spectra(Workbench& bench, double factor, const std::string& unit) {
  return {named(scaled(bench.meter.measure(bench.transform, ModePart::real), factor), "plus", unit),
          named(scaled(bench.meter.measure(bench.transform, ModePart::imaginary), factor), "minus", unit)};
}

}  // namespace templat::detail
