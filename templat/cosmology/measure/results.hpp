#pragma once

// What a measurement hands to the output code, which knows no physics.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "templat/cosmology/stepping/dynamics.hpp"

namespace templat::detail {

inline constexpr const char* energy_unit = "f_star^2 omega_star^2";
inline constexpr const char* derivative_unit = "f_star omega_star";

struct Moments {
  double mean = 0;
  double variance = 0;

  /// From the differences to a typical value, which keeps a small variance accurate beside a large mean.
  static Moments about(double centre, double mean_offset, double mean_offset_squared);

  [[nodiscard]] double mean_square() const { return mean * mean + variance; }
  [[nodiscard]] Moments times(double factor) const { return {factor * mean, factor * factor * variance}; }
};

/// For each set of quantities in turn.
using SetMoments = std::vector<std::vector<Moments>>;

struct Quantity {
  std::string name;
  std::string unit;
  double value;
};

/// One row of a time series.
struct Row {
  std::string series;
  std::vector<Quantity> quantities;
  /// Not 0 if the quantities are a square matrix, which HDF5 files then hold as one dataset.
  std::int64_t matrix_side = 0;
  /// Its group in CosmoLattice's average.h5, where that is not `series`.
  std::string cosmolattice_group;
};

Row moments_row(const std::string& series, const Moments& field, const Moments& derivative);

/// The bins of a spectrum that hold modes.
struct Bins {
  std::vector<double> k_centre;
  std::vector<double> k_mean;
  std::vector<double> k_variance;
  std::vector<double> k_least;
  std::vector<double> k_greatest;
  std::vector<double> multiplicity;
};

struct Spectrum {
  /// What it is the spectrum of, so that the run can tell whether the lattice holds that field's power.
  enum class Of { anything, field, curl };

  std::string name;
  std::string unit;
  std::vector<double> value;
  // Of the modes in each bin; empty unless asked for.
  std::vector<double> variance;
  std::vector<double> least;
  std::vector<double> greatest;
  Of of = Of::anything;
};

Spectrum named(Spectrum spectrum, const std::string& name, const std::string& unit,
               Spectrum::Of of = Spectrum::Of::anything);
Spectrum scaled(Spectrum spectrum, double factor);
/// The spread stays that of the first term.
void add_values(Spectrum& sum, const Spectrum& term);

struct SpectrumName {
  std::string name;
  bool unbinned = false;
};

/// Spectra on the same bins, which go into one file.
struct SpectrumSet {
  SpectrumName id;
  Bins bins;
  std::vector<Spectrum> spectra;
  bool has_plain_columns = false;  ///< Its file has the mean k and no spreads, whatever spectraVerbosity says.
};

/// Columns of one length that are no spectrum, such as a probability density.
struct ResultTable {
  struct Column {
    std::string name;
    std::string unit;
    std::vector<double> values;
  };
  std::string name;
  std::vector<Column> columns;

  /// One value for each column.
  void add_row(const std::vector<double>& values) {
    for (std::size_t j = 0; j < columns.size(); ++j) columns[j].values.push_back(values[j]);
  }
};

/// On the bins of a finer lattice in the same box, with NaN in those that it lacks.
SpectrumSet padded(SpectrumSet set, const Bins& bins);

/// What the sectors measure at every tOutputFreq.
struct Averages {
  std::vector<Row> rows;
  double energy = NAN;  ///< The total energy density, in Sector::add_diagnostics.

  // The rest is for the library's own use.
  Sums sums;
  /// The columns of the series "energies": the terms that belong to one field, and after all of those the others.
  std::vector<Quantity> energies;
  std::vector<Quantity> last_energies;
  std::vector<Quantity> beside_scale_factor;
  std::map<std::string, double> for_conditions;  ///< The values that stopWhen and snapshotWhen may test.
};

/// What the sectors measure at every tOutputInfreq.
struct Spectra {
  std::vector<SpectrumSet> sets;
  std::vector<Row> rows;  ///< Series that are taken with the spectra.
  std::vector<ResultTable> tables;
};

/// A list of things at one time, such as objects. Each rank has some rows, which follow those of the rank before it.
struct Listing {
  std::string name;
  std::vector<std::string> columns;
  std::vector<double> values;  ///< Row by row.
  bool has_own_times = false;  ///< Its first column is t.
};

/// What the sectors measure at times of their own.
struct Records {
  std::vector<Row> rows;
  std::vector<Listing> listings;
};

/// The averages of one moment, and what follows from them.
struct Measured {
  Moment moment;
  double a_dot = 0;
  double energy = 0;  ///< The total energy density.
  MeanMatter matter;
  Averages averages;

  /// The sum of the magnitudes of the energy's terms. It exceeds the energy where they cancel.
  [[nodiscard]] double size() const {
    double sum = 0;
    for (const auto* terms : {&averages.energies, &averages.last_energies})
      for (const Quantity& term : *terms) sum += std::abs(term.value);
    return std::max(sum, std::abs(energy));
  }
  /// Whether so little is left of the terms that nothing should be divided by the energy.
  [[nodiscard]] bool is_cancelled(double an_energy) const { return std::abs(an_energy) < 0.1 * size(); }
};

}  // namespace templat::detail
