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
        meter(transform, universe.geometry, universe.spectra),
        ghost_width(state.places.at(0).array()->ghost_width()) {}

  /// An array with the strides of the state's, to be written. It comes back when its last copy goes, and is then lent
  /// again. Whoever borrows says so with State::need_passing_arrays.
  SharedStorage borrow() {
    auto found =
        std::find_if(lent.begin(), lent.end(), [](const SharedStorage& each) { return each.use_count() == 1; });
    if (found == lent.end())
      found = lent.insert(found, std::make_shared<FieldStorage>(lattice, bytes_of(universe.precision), ghost_width));
    (*found)->begin_writing();
    return *found;
  }

  Storages borrow(int count) {
    Storages arrays(count);
    for (SharedStorage& array : arrays) array = borrow();
    return arrays;
  }

  /// Of `count` quantities, which share the pipeline of the transform. write(i) puts one in its sites.
  std::vector<Spectrum> spectra_of(int count, const std::function<void(int)>& write) {
    std::vector<Spectrum> spectra;
    transform.forward_each(count, write, [&](int /*quantity*/) { spectra.push_back(meter.measure(transform)); });
    return spectra;
  }

  /// The sum of those spectra, each times `factor`.
  Spectrum summed_spectra_of(int count, const std::function<void(int)>& write, double factor = 1) {
    Spectrum sum;
    for (const Spectrum& spectrum : spectra_of(count, write)) add_values(sum, scaled(spectrum, factor));
    return sum;
  }

  /// The sum of the spectra of `count` arrays from `first` on, each array times `factor`.
  Spectrum spectrum_of(const Storages& arrays, int first, int count, double factor) {
    return summed_spectra_of(
        count, [&](int c) { copy_block(transform.sites(), arrays[first + c]->owned()); }, factor * factor);
  }

  /// The spectra of one file, on the bins of the run.
  [[nodiscard]] SpectrumSet set_of(const std::string& name, std::vector<Spectrum> spectra) const {
    return {{name, universe.spectra.unbinned}, meter.bins(), std::move(spectra)};
  }

  const Universe& universe;
  std::shared_ptr<const Decomposition> lattice;
  Transform transform;  ///< Its sites are the work space for any quantity on its way out.
  SpectrumMeter meter;
  int ghost_width;
  Storages lent;
};

}  // namespace templat::detail
