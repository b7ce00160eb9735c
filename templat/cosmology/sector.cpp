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

void take_snapshot(Workbench& bench, const Sectors& sectors, const std::string& label, const Moment& moment,
                   const TakeArray& take) {
  for (const auto& sector : sectors)
    label == "E" ? sector->add_energy_density(moment) : sector->snapshot(label, moment, take);
  if (label == "E") take({"E_Total", bench.transform.sites()});
}

}  // namespace templat::detail
