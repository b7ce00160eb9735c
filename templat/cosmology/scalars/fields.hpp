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
  [[nodiscard]] const Block& phi_to_read(int field) const { return phi_[field]->owned(); }

  /// Brings the ghosts up to date. Valid until the fields change. Collective.
  Observation observe(const Moment& moment);

  [[nodiscard]] int count() const { return static_cast<int>(phi_.size()); }
  [[nodiscard]] const ScalarKernels& kernels() const { return *kernels_; }
  /// For one launch of a kernel on these fields.
  [[nodiscard]] TuningContext begin_tuning(const std::string& kernel) const {
    return {kernel, problem_, lattice_->ranks, lattice_->is_worth_tuning()};
  }

 private:
  using Storages = std::vector<SharedStorage>;

  [[nodiscard]] ForceWeights force_at(double a) const;
  [[nodiscard]] double weight_of(const Drift& drift) const;
  void drift_sites(const std::vector<Box<3>>& boxes, const std::array<double, 2>& weights, const Storages& target);
  /// The CPU's kicks need the ghosts at the ends of each row, which this way of drifting fills.
  [[nodiscard]] bool drifts_by_rows() const { return !on_gpu && kernels_->style() != SweepStyle::march; }
  [[nodiscard]] std::vector<Box<3>> all_sites() const;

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
  std::string problem_;
  Halo halo_;
  ExactSums sums_{sweep_sums};
};

}  // namespace templat::detail
