#pragma once

#include "templat/cosmology/measure/spectra.hpp"
#include "templat/cosmology/state.hpp"

namespace templat::detail {

/// The tools that sectors share for their starts and measurements. Everything here is collective.
struct Workbench {
  explicit Workbench(const State& state)
      : universe(state.universe()),
        lattice(state.lattice().decomposition()),
        transform(lattice, bytes_of(universe.precision)),
        meter(transform, universe.geometry, universe.spectra) {}

  /// Of the sites in the transform.
  Spectrum spectrum_of_sites() {
    transform.forward();
    return meter.measure(transform);
  }

  /// The sum of the spectra of `count` arrays from `first` on, each times `factor`.
  Spectrum spectrum_of(const Storages& arrays, int first, int count, double factor) {
    Spectrum sum;
    for (int c = first; c < first + count; ++c) {
      copy_block(transform.sites(), arrays[c]->owned());
      add_values(sum, scaled(spectrum_of_sites(), factor * factor));
    }
    return sum;
  }

  /// The spectra of one file, on the bins of the run.
  [[nodiscard]] SpectrumSet set_of(const std::string& name, std::vector<Spectrum> spectra) const {
    return {{name, universe.spectra.unbinned}, meter.bins(), std::move(spectra)};
  }

  const Universe& universe;
  std::shared_ptr<const Decomposition> lattice;
  Transform transform;  ///< Its sites are the work space for any quantity on its way out.
  SpectrumMeter meter;
};

}  // namespace templat::detail
