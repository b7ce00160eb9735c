#include "templat/cosmology/sector.hpp"

namespace templat::detail {

Workbench::Workbench(Physics its_physics, const std::shared_ptr<const Decomposition>& its_lattice)
    : physics(std::move(its_physics)),
      lattice(its_lattice),
      transform(its_lattice, bytes_of(physics.precision)),
      meter(transform, physics.geometry, physics.spectra) {}

Spectrum Workbench::spectrum_of_sites() {
  transform.forward();
  return meter.measure(transform);
}

Spectrum Workbench::spectrum_of(const Block& array, double factor) {
  copy_block(transform.sites(), array);
  return scaled(spectrum_of_sites(), factor * factor);
}

}  // namespace templat::detail
