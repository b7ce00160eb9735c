#pragma once

#include "templat/cosmology/scalars/model.hpp"
#include "templat/cosmology/scalars/singlets.hpp"
#include "templat/lattice/halo.hpp"

namespace templat::detail {

/// The scalar fields and their canonical momenta pi = a^(3 - alpha) phi', and the passes that move them.
class ScalarFields final : public Dynamics, public Singlets {
 public:
  /// `model` must outlive this. `second_copy` lets a marching sweep take one pass instead of two. The results are the
  /// same.
  ScalarFields(const ScalarModel& model, Precision precision, std::shared_ptr<const Decomposition> lattice, double dx,
               double alpha, bool second_copy);

  EnergySums sweep(const Drifts& drifts, const Kick& kick) override;
  void drift(const Drift& drift) override;
  void set_time(const Instant& now) override { model_.set_time(now); }

  Block phi(int field) override;
  Block pi(int field) override;
  [[nodiscard]] const Block& phi_to_read(int field) const override { return phi_[field]->owned(); }
  void add_stress(Stress& stress) override;

  SingletMoments moments(const Moment& moment) override;
  std::vector<double> mean_curvatures(double a) override;
  void write(const Moment& moment, const Density& density, const Block& target) override;

 private:
  using Storages = std::vector<SharedStorage>;

  /// Brings the ghosts up to date. Valid until the fields change. Collective.
  Observation observe(const Moment& moment);
  [[nodiscard]] int count() const { return static_cast<int>(phi_.size()); }
  /// For one launch of a kernel on these fields.
  [[nodiscard]] TuningContext begin_tuning(const std::string& kernel) const {
    return {kernel, problem_, lattice_->ranks, lattice_->is_worth_tuning()};
  }
  /// The lattice means of `sums`.
  std::vector<double> means_of(ExactSums& sums) const;
  [[nodiscard]] ForceWeights force_at(double a) const;
  [[nodiscard]] double weight_of(const Drift& drift) const;
  void drift_sites(const std::vector<Box<3>>& boxes, const std::array<double, 2>& weights, const Storages& target);
  /// The CPU's kicks need the ghosts at the ends of each row, which this way of drifting fills.
  [[nodiscard]] bool drifts_by_rows() const { return !on_gpu && kernels_->style() != SweepStyle::march; }
  [[nodiscard]] std::vector<Box<3>> all_sites() const;

  const ScalarModel& model_;
  std::shared_ptr<const ScalarKernels> kernels_;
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
  bool neighbours_current_ = false;  ///< The ghosts that a sweep reads.
  ExactSums sums_{sweep_sums};
};

}  // namespace templat::detail
