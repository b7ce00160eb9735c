#pragma once

#include "templat/cosmology/sector.hpp"

namespace templat::detail {

class Singlets;

/// Of all sectors, or of those that a run has.
const std::vector<SnapshotKind>& snapshot_kinds();
std::vector<SnapshotKind> snapshot_kinds(const Content& content);

/// How a run will use the ranks and their memory.
struct Footprint {
  std::shared_ptr<const Decomposition> lattice;
  int state_arrays;
  int staged_arrays;  ///< Those of them that take Runge-Kutta stages.
  int register_arrays;
  double array_bytes;  ///< On the busiest rank, as is the next.
  double needed_bytes;
  double free_bytes;
  double spare_bytes;  ///< What a GPU takes beyond that to go faster, if there is room.
};

/// Allocates nothing. Throws an InputError that starts with `size_origin` if the run does not fit. Collective.
Footprint plan_footprint(const Physics& physics, const Communicator& ranks, const std::string& size_origin);

/// The fields of a run, as the run loop sees them: all its sectors together.
class Matter {
 public:
  /// Allocates the fields, all zero.
  Matter(const Physics& physics, const Footprint& footprint);
  Matter(const Matter&) = delete;
  Matter& operator=(const Matter&) = delete;
  ~Matter();

  Dynamics& dynamics() { return *dynamics_; }
  /// These two are null if there is none.
  Follower* follower() { return follower_; }
  Dissipation* dissipation() { return dissipation_.get(); }
  [[nodiscard]] const Decomposition& lattice() const { return *bench_.lattice; }

  void start(double a, double a_dot);
  std::vector<NamedBlock> state();
  void load(const SavedFields& saved);
  /// The lattice means of the masses squared, as Physics::initial_masses_squared lists them.
  std::vector<double> mean_curvatures(double a = 1);
  /// Unlike the measurements below, this also takes a state whose momenta lag.
  EnergySums sums(const Moment& moment);

  [[nodiscard]] OutputNames names() const;
  Averages averages(const Moment& moment);
  std::vector<Row> diagnostics(const Averages& averages, const Moment& moment = {});
  Spectra spectra(const Moment& moment, const Background& background);
  void snapshot(const std::string& label, const Moment& moment, const TakeArray& take);

 private:
  Workbench bench_;
  std::unique_ptr<Dynamics> dynamics_;
  Singlets* singlets_ = nullptr;
  Sectors sectors_;
  std::unique_ptr<Dissipation> dissipation_;
  Follower* follower_ = nullptr;
};

}  // namespace templat::detail
