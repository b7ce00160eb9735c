#pragma once

// A sector is one kind of physics. It declares its keys and its part of the state, and gives its start, equations,
// energy and measurements. docs/extending.md takes a reader through one.

#include <memory>

#include "templat/cosmology/sector_internals.hpp"

namespace templat::detail {

class Energy;
class ModelDefaults;
class Rates;
class SpectraOut;
struct SectorSetup;

/// What a sector needs of a run. The run refuses input that does not give it that.
struct Needs {
  /// If not empty, why only Runge-Kutta will do. It follows "because" in the message.
  std::string runge_kutta;
  bool three_dimensions = false;
  /// Whether its equations follow laplacianOrder. If not, that must be 2.
  bool follows_stencil_order = false;
  /// Whether its equations conserve the total energy, but for the work of its pressure. If not, the run does not watch
  /// the Friedmann equation.
  bool conserves_energy = true;
  /// The least order in dt of a Runge-Kutta evolver, for the same reason.
  int runge_kutta_order = 2;
  /// If not empty, what it is, such as "a fluid". The model may then have only real scalars with plain equations: no
  /// metric, no coupling to the curvature, no time in the potential, and no friction.
  std::string plain_scalars;
};

/// Every function is called on all ranks together. Those with a body do nothing by default. But for the start, an event
/// and the end, they are called any number of times and in any order. So they must depend on the state alone, and
/// change nothing but work space.
class Sector : public SectorInternals {
 public:
  /// A sector that has keys hides this with its own.
  static void declare_keys(Keys& /*keys*/) {}
  /// Whether it takes part in a run. A sector that serves only some runs hides this with its own.
  static bool is_wanted(SectorSetup& /*setup*/) { return true; }
  /// The same for one that gives keys of the run other defaults. It is called for every run, before any sector is made.
  static void set_defaults(ModelDefaults& /*defaults*/) {}

  [[nodiscard]] virtual Needs needs() const { return {}; }
  /// If not empty, why its fields cannot move to another lattice. It follows "because" in the message.
  [[nodiscard]] virtual std::string against_regridding() const { return ""; }
  /// Its fastest changes, from which the limit of dt follows.
  virtual Frequencies frequencies(const Probe& /*probe*/) { return {}; }

  /// Sets its variables, which are 0 until then. The model's own fields have started. It may be called twice, first
  /// with a guess of the Hubble rate, which its energy changes. It is not called for a run from a saved state.
  virtual void start(const Instant& /*now*/) {}
  /// The right sides of its equations.
  virtual void rates(Rates& /*rates*/) {}
  /// The terms of its energy, which drive the expansion.
  virtual void add_energy(Energy& /*energy*/) {}
  /// Any mean density and pressure beside those terms. It is part of E_tot, but not of the density at a site.
  virtual void add_mean_matter(const Sums& /*sums*/, double /*a*/, MeanMatter& /*matter*/) const {}
  /// Its anisotropic stress. If a sector with energy leaves this out, a run with gravitational waves warns.
  virtual void add_stress(Stress& stress);
  /// Adds a row to `averages.rows` for each series that it has declared.
  virtual void add_averages(const Moment& /*moment*/, Averages& /*averages*/) {}
  /// The same once the total energy is known, which is then in `averages.energy`.
  virtual void add_diagnostics(const Moment& /*moment*/, Averages& /*averages*/) {}
  /// Adds the spectra that it has declared, and any rows that go with them. Those of the library have been taken.
  virtual void take_spectra(SpectraOut& /*spectra*/) {}
  /// Writes a quantity of SectorSetup::add_quantity to work space, and returns the name of that.
  virtual std::string write_quantity(const std::string& /*name*/) { return ""; }

  /// Whether it has an event at the whole step at time `t`, which is a sudden change of the state. It is asked one step
  /// ahead, so the answer must not depend on the fields.
  [[nodiscard]] virtual bool has_event(double /*t*/) const { return false; }
  /// Makes that change, before the step's measurements, and returns whether any field has changed. If so, the run
  /// takes a' from the Friedmann equation again, and calls the next function with the total energy densities.
  virtual bool apply_event() { return false; }
  virtual void after_event(double /*energy_before*/, double /*energy_after*/) {}
  /// Called when the run finishes or is stopped, for any last warnings.
  virtual void conclude() {}

 protected:
  /// The constructor of a sector reads its keys, and declares its state and its series.
  explicit Sector(SectorSetup& setup);

  [[nodiscard]] State& state() const;
  [[nodiscard]] const Universe& universe() const;
  /// The time at which the fields are, once the run has started.
  [[nodiscard]] const Instant& instant() const;
};

/// For the library's own use, as is the next.
class LibrarySector : public Sector {
 public:
  [[nodiscard]] bool has_only_kernels() const override { return true; }

 protected:
  using Sector::Sector;
};

/// A sector that works with any stencil, and never reads a momentum that leads.
class UndemandingSector : public LibrarySector {
 public:
  [[nodiscard]] Needs needs() const override { return {.follows_stencil_order = true}; }
  [[nodiscard]] bool reads_leading_momenta() const override { return true; }

 protected:
  using LibrarySector::LibrarySector;
};

using Sectors = std::vector<std::unique_ptr<Sector>>;

}  // namespace templat::detail
