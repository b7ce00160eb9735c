#pragma once

#include <functional>

#include "templat/cosmology/dynamics.hpp"
#include "templat/cosmology/results.hpp"
#include "templat/cosmology/settings.hpp"
#include "templat/io/field_file.hpp"

namespace templat::detail {

struct Averages {
  EnergySums sums;
  std::vector<Row> rows;
  std::vector<Quantity> energies;  ///< The parts of the energy density.
};

struct SnapshotKind {
  std::string label;
  std::string file;  ///< Without prefix and ending.
};

const std::vector<SnapshotKind>& snapshot_kinds();

/// The fields of a run, as the run loop sees them. Everything that touches the lattice is collective.
class Matter {
 public:
  virtual ~Matter() = default;

  virtual Dynamics& dynamics() = 0;
  [[nodiscard]] virtual const Decomposition& lattice() const = 0;

  /// The homogeneous values and their fluctuations.
  virtual void start(double a, double a_dot) = 0;
  /// The arrays to save or load, under their names in a save file.
  virtual std::vector<NamedBlock> state() = 0;
  /// The lattice mean of the second derivative of V by each field.
  virtual std::vector<double> mean_curvatures() = 0;

  /// What `averages`, `diagnostics` and `spectra` will return, so that the files can be checked first.
  [[nodiscard]] virtual std::vector<std::string> series_names() const = 0;
  [[nodiscard]] virtual std::vector<SpectrumName> spectrum_names() const = 0;

  virtual Averages averages(const Moment& moment) = 0;
  /// The rows that the user asked for beyond those.
  virtual std::vector<Row> diagnostics(const Averages& averages) = 0;
  virtual std::vector<SpectrumSet> spectra(const Moment& moment, double a_dot) = 0;
  /// Calls `take` with each array of the label in turn, named after its group.
  virtual void snapshot(const std::string& label, const Moment& moment,
                        const std::function<void(const NamedBlock&)>& take) = 0;
};

/// How a run will use the ranks and their memory.
struct Footprint {
  std::shared_ptr<const Decomposition> lattice;
  double state_bytes;  ///< On the busiest rank, as is the next.
  double needed_bytes;
  double free_bytes;
};

/// Allocates nothing. Throws an InputError that starts with `size_origin` if the run does not fit. Collective.
Footprint plan_footprint(const Physics& physics, const Communicator& ranks, const std::string& size_origin);

/// Allocates the fields, all zero.
std::unique_ptr<Matter> make_matter(const Physics& physics, const Footprint& footprint);

}  // namespace templat::detail
