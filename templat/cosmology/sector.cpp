#include "templat/cosmology/sector.hpp"

#include "templat/core/errors.hpp"
#include "templat/cosmology/sector_setup.hpp"
#include "templat/io/text.hpp"

namespace templat::detail {

Sector::Sector(SectorSetup& setup) : SectorInternals(setup.matter, setup.state.declaring_sector) {}

State& Sector::state() const { return matter().state; }

const Universe& Sector::universe() const { return matter().universe; }

const Instant& Sector::instant() const { return matter().engine().now(); }

void Sector::add_stress(Stress& stress) {
  const std::vector<int>& owners = state().owners_of_energies;
  if (std::count(owners.begin(), owners.end(), position()) > 0) stress.is_incomplete = true;
}

Workbench& SectorInternals::bench() const { return matter_.bench(); }

void SectorInternals::load(const SavedRun& saved) {
  if (const std::vector<NamedBlock> arrays = matter_.state.saved_arrays(position_); !arrays.empty())
    read_arrays(saved.path, matter_.state.decomposition(), arrays);
}

bool differs_from_saved(const std::string& ours, const std::string& saved) {
  const std::vector<std::string> first = split(ours, " ");
  const std::vector<std::string> second = split(saved, " ");
  for (std::size_t i = 0; i < std::min(first.size(), second.size()); ++i) {
    if (!parse_number(first[i]) && !parse_number(second[i]) && first[i] != second[i]) return true;
    const double value = parse_number(first[i]).value_or(0);
    if (std::abs(value - parse_number(second[i]).value_or(value)) > 1e-5 * std::abs(value)) return true;
  }
  return false;
}

std::string raise_n(const Universe& universe, double factor) {
  const double side = 2 * std::ceil(static_cast<double>(universe.geometry.side) * factor / 2);
  return universe.geometry.side == universe.given_side ? concat("Raise N to ", side, " or more at the same kIR")
                                                       : concat("Raise this lattice's regridN to ", side, " or more");
}

}  // namespace templat::detail
