#pragma once

// A sector is one kind of field. It states its own start, arrays, measurements and stress; the run loop, the
// evolvers and the output code see only this interface. Everything that touches the lattice is collective.

#include <functional>

#include "templat/cosmology/dynamics.hpp"
#include "templat/cosmology/spectra.hpp"
#include "templat/io/field_file.hpp"
#include "templat/lattice/storage.hpp"

namespace templat::detail {

/// What the sectors share.
struct Workbench {
  Workbench(Physics its_physics, const std::shared_ptr<const Decomposition>& its_lattice);

  /// Of the sites in the transform, and of `array` times `factor`.
  Spectrum spectrum_of_sites();
  Spectrum spectrum_of(const Block& array, double factor);

  Physics physics;
  std::shared_ptr<const Decomposition> lattice;
  Transform transform;  ///< Its sites are the work space for any quantity on its way out.
  SpectrumMeter meter;
};

struct Averages {
  EnergySums sums;
  std::vector<Row> rows;
  std::vector<Quantity> energies;  ///< The parts of the energy density, but for the potential.
  std::vector<Quantity> potential_terms;
  std::vector<Quantity> beside_scale_factor;
};

struct Spectra {
  std::vector<SpectrumSet> sets;
  std::vector<Row> rows;  ///< Series that are taken with the spectra.
};

/// What the averages of a moment have given.
struct Background {
  double a_dot = 0;
  double energy = 1;
  double planck_factor = 1;
};

/// What the measurements will return, so that the files can be checked first.
struct OutputNames {
  std::vector<std::string> series;
  std::vector<SpectrumName> spectra;
};

struct SnapshotKind {
  std::string label;
  std::string file;  ///< Without prefix and ending.
};

using TakeArray = std::function<void(const NamedBlock&)>;

/// A checkpoint or a CosmoLattice save file.
struct SavedFields {
  std::string path;
  double a = 1;
  double lag = 0;  ///< How far the matter's momenta are behind its fields.
  /// The same for the waves, if the file has them.
  std::optional<double> wave_lag;
  std::function<bool(const std::string& array)> has;
};

/// The anisotropic stress that drives gravitational waves, with the momenta at the time of the fields.
struct Stress {
  double a;
  /// Its traceless part, in the order 11, 12, 13, 22, 23. They hold nothing until `filled`.
  const std::vector<SharedStorage>& parts;
  bool filled = false;
  /// Real fields of one set, with the ghosts that a forward difference reads. The waves add their gradients' part.
  std::vector<SharedStorage> gradients_of;
};

class Sector {
 public:
  virtual ~Sector() = default;

  /// The homogeneous values and their fluctuations. Earlier sectors have started.
  virtual void start(double a, double a_dot) = 0;
  /// The arrays to save or load, under their names in a save file.
  virtual std::vector<NamedBlock> state() = 0;
  virtual void load(const SavedFields& saved) { read_arrays(saved.path, *bench_.lattice, state()); }

  virtual void add_names(OutputNames& names) const = 0;
  virtual void add_averages(const Moment& /*moment*/, Averages& /*averages*/) {}
  /// The rows that the user asked for beyond those.
  virtual void add_diagnostics(const Averages& /*averages*/, const Moment& /*moment*/, std::vector<Row>& /*rows*/) {}
  virtual void add_spectra(const Moment& moment, const Background& background, Spectra& spectra) = 0;
  /// Calls `take` with each array of the label in turn, named after its group, if the label is this sector's.
  virtual void snapshot(const std::string& /*label*/, const Moment& /*moment*/, const TakeArray& /*take*/) {}
  /// To the sites of the transform. The first sector sets them.
  virtual void add_energy_density(const Moment& /*moment*/) {}
  virtual void add_stress(Stress& /*stress*/) {}

 protected:
  explicit Sector(Workbench& bench) : bench_(bench), physics_(bench.physics) {}

  Workbench& bench_;
  const Physics& physics_;
};

using Sectors = std::vector<std::unique_ptr<Sector>>;

/// Of any sector's label, or of the total energy.
void take_snapshot(Workbench& bench, const Sectors& sectors, const std::string& label, const Moment& moment,
                   const TakeArray& take);

}  // namespace templat::detail
