#pragma once

#include "templat/cosmology/dynamics.hpp"
#include "templat/cosmology/scalars/kernels.hpp"
#include "templat/cosmology/scalars/model.hpp"
#include "templat/lattice/halo.hpp"

namespace templat::detail {

/// The scalar fields and their canonical momenta pi = a^(3 - alpha) phi', and the passes that move them.
class ScalarFields final : public Dynamics {
 public:
  /// `second_copy` lets a marching sweep take one pass instead of two. The results are the same.
  ScalarFields(const ScalarModel& model, Precision precision, std::shared_ptr<const Decomposition> lattice, double dx,
               double alpha, bool second_copy);

  EnergySums sweep(const std::array<Drift, 2>& drifts, const Kick& kick) override;
  void drift(const Drift& drift) override;

  /// The owned sites, to be changed or saved. Valid until the next sweep.
  Block phi(int field);
  Block pi(int field);

  /// Brings the ghosts up to date. Valid until the fields change. Collective.
  Observation observe(const Moment& moment);

  [[nodiscard]] int count() const { return static_cast<int>(phi_.size()); }
  [[nodiscard]] const ScalarKernels& kernels() const { return *kernels_; }

  /// See SweepPass::tile.
  void set_tile(const Index<3>& tile) { tile_ = tile; }

 private:
  using Storages = std::vector<SharedStorage>;

  [[nodiscard]] ForceWeights force_at(double a) const;
  [[nodiscard]] double weight_of(const Drift& drift) const;
  void drift_sites(const std::vector<Box<3>>& boxes, const std::array<double, 2>& weights, const Storages& target);
  [[nodiscard]] Index<3> default_tile() const;

  std::unique_ptr<ScalarKernels> kernels_;
  std::shared_ptr<const Decomposition> lattice_;
  int real_bytes_;
  double dx_;
  double alpha_;
  Storages phi_;
  Storages pi_;
  Storages spare_phi_;
  Storages spare_pi_;
  SweepGrid grid_{};
  Peeled<3> sites_;  ///< The shell is what needs other ranks' sites.
  Index<3> tile_{};
  Halo halo_;
  ExactSums sums_{sweep_sums};
};

}  // namespace templat::detail
