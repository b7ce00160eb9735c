#pragma once

#include <array>

#include "templat/cosmology/measure/results.hpp"

namespace templat::detail {

class Matter;

/// Measures spectra for a sector, and takes its results. An array is named as in the state. All is collective.
class SpectraOut {
 public:
  /// The variance per unit ln k of an array, as a column with this name and unit.
  Spectrum of(const std::string& array, const std::string& name, const std::string& unit);
  /// Those of a vector's part along k, and of the rest of it. Its parts x, y and z are in work space, which is used up.
  std::array<Spectrum, 2> split(const std::array<std::string, 3>& arrays, const std::array<std::string, 2>& names,
                                const std::string& unit);

  /// For SectorSetup::add_spectra.
  void add(const std::string& name, std::vector<Spectrum> columns);
  /// For a series that has its rows at the times of the spectra.
  void add(Row row) { spectra_.rows.push_back(std::move(row)); }

  /// A value in such a row of another sector, as "energies_gws" has "rhoGW". NaN if the run has none.
  [[nodiscard]] double value(const std::string& series, const std::string& column) const;
  /// The total energy density.
  [[nodiscard]] double energy() const { return now_.energy; }

  /// For the library's own use.
  SpectraOut(Matter& matter, const Measured& now, Spectra& spectra) : matter_(matter), now_(now), spectra_(spectra) {}

 private:
  Matter& matter_;
  const Measured& now_;
  Spectra& spectra_;
};

}  // namespace templat::detail
