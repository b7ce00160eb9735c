#pragma once

#include "templat/lattice/field.hpp"
#include "templat/spectral/modes.hpp"
#include "templat/spectral/shells.hpp"

namespace templat {

/// The modes in one shell of r, the length of the integer wavevector.
struct PowerBin {
  double centre;
  double mean_radius;
  std::int64_t modes;
  double mean_power;  ///< Of |f(n)|^2.
};

/// The Fourier modes f(n) = sum_x f(x) exp(-2 pi i n.x / N) of one real field at a time. Every call is collective.
template <typename T, int NDim>
class Fft {
 public:
  explicit Fft(const Lattice<NDim>& lattice) : lattice_(lattice), transform_(lattice.decomposition(), sizeof(T)) {}

  template <Expression Operand>
  void forward(const Operand& f) {
    if constexpr (NDim == 1) {
      Field<T, 1> line(lattice_, 0);
      line = f;
      detail::copy_block(transform_.sites(), as_column(line));
    } else {
      const auto node = detail::as_node(f);
      auto needs = detail::needs_of(node);
      needs.add(lattice_.decomposition());
      detail::evaluate<T>(transform_.sites(), node, needs);
    }
    transform_.forward();
  }

  /// The inverse of `forward`, normalised. Uses up the modes.
  void backward(Field<T, NDim>& f) {
    detail::require_same_lattice(*lattice_.decomposition(), *f.lattice().decomposition());
    transform_.backward();
    f.storage()->begin_writing();
    detail::copy_block(NDim == 1 ? as_column(f) : f.storage()->owned(), transform_.sites());
    f /= lattice_.sites();
  }

  /// Calls body(n, mode) in a kernel, with an Index n in (-N/2, N/2] and a Kokkos::complex<T>& mode. Above one
  /// dimension, only the modes whose last component is not negative are stored. Keep f(-n) = conj(f(n)).
  template <typename Body>
  void for_each_mode(const Body& body) {
    detail::for_each_mode<T, NDim>("fft.modes", transform_, body);
  }

  /// The bins that hold modes, without the zero mode. At the default width they are centred on 1, 2, ...
  std::vector<PowerBin> binned_power(double width = 1) {
    detail::Shells shells(transform_, detail::even_shells(transform_.extents(), width));
    const std::vector<double> power = shells.power(transform_).sum;
    std::vector<PowerBin> bins;
    for (std::int64_t shell = 0; shell < std::ssize(power); ++shell)
      if (const double modes = shells.multiplicity()[shell]; modes > 0)
        bins.push_back({detail::even_shell_centre(shell, width), shells.radius().sum[shell] / modes,
                        static_cast<std::int64_t>(modes), power[shell] / modes});
    return bins;
  }

 private:
  static detail::Block as_column(const Field<T, NDim>& line) {
    const detail::Block& owned = line.storage()->owned();
    return detail::Block::packed(owned.data, sizeof(T), {owned.extents[0], 1});
  }

  Lattice<NDim> lattice_;
  detail::Transform transform_;
};

}  // namespace templat
