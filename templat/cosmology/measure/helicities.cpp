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

template <typename T>
struct SplitAlongK {
  Array<const Kokkos::complex<T>*, 3> parts;
  const Kokkos::complex<T>* first_mode;
  std::int64_t side;

  /// On a Nyquist plane n and -n do not point opposite ways, so the mode takes the mean of both.
  KOKKOS_INLINE_FUNCTION void operator()(const Index<3>& n, Kokkos::complex<T>& mode) const {
    Array<double, 2> power{};
    const auto n_squared = static_cast<double>(n[0] * n[0] + n[1] * n[1] + n[2] * n[2]);
    for (int sign = -1; sign <= 1 && n_squared > 0; sign += 2) {
      Array<Complex<double>, 3> v;
      Array<double, 3> k;
      Complex<double> along{};
      for (int d = 0; d < 3; ++d) {
        const Kokkos::complex<T> part = parts[d][&mode - first_mode];
        v[d] = {part.real(), part.imag()};
        k[d] = static_cast<double>(2 * n[d] == side ? sign * n[d] : n[d]);
        along = along + k[d] / n_squared * v[d];
      }
      power[0] += n_squared * norm_squared(along) / 2;
      for (int d = 0; d < 3; ++d) power[1] += norm_squared(v[d] - k[d] * along) / 2;
    }
    mode = Kokkos::complex<T>(static_cast<T>(std::sqrt(power[0])), static_cast<T>(std::sqrt(power[1])));
  }
};

/// Calls `use` with the modes of all the parts.
void with_modes_of(Transform& transform, const std::vector<Block>& parts, bool may_overwrite,
                   const std::function<void(const std::vector<Block>& modes)>& use) {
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
  use(modes);
  fence();
}

}  // namespace

void find_helicities(Workbench& bench, const std::vector<Block>& parts, int projector, bool may_overwrite) {
  with_modes_of(bench.transform, parts, may_overwrite, [&](const std::vector<Block>& modes) {
    (bench.universe.precision == Precision::single ? project<float> : project<double>)(bench, modes, projector);
  });
}

void split_along_k(Workbench& bench, const std::vector<Block>& parts) {
  with_modes_of(bench.transform, parts, true, [&](const std::vector<Block>& modes) {
    in_precision(bench.universe.precision, [&]<typename T>(T /*type*/) {
      const auto first_of = [](const Block& block) { return reinterpret_cast<const Kokkos::complex<T>*>(block.data); };
      for_each_mode<T, 3>("split", bench.transform,
                          SplitAlongK<T>{{first_of(modes[0]), first_of(modes[1]), first_of(modes[2])},
                                         first_of(bench.transform.modes()),
                                         bench.universe.geometry.side});
    });
  });
}

std::vector<Spectrum> helicity_spectra(Workbench& bench, double factor, const std::string& unit) {
  return {named(scaled(bench.meter.measure(bench.transform, ModePart::real), factor), "plus", unit),
          named(scaled(bench.meter.measure(bench.transform, ModePart::imaginary), factor), "minus", unit)};
}

}  // namespace templat::detail
