#pragma once

// The real scalars, of which there may be none, and the potential of all scalars.

#include "templat/cosmology/sector_setup.hpp"
#include "templat/physics/scalars/scalar_fields.hpp"

namespace templat::detail {

class ScalarSector final : public LibrarySector {
 public:
  explicit ScalarSector(SectorSetup& setup);

  /// For the sectors that act on the scalars.
  ScalarPhysics physics;
  ScalarFields fields;
  /// Set by a sector whose own kernel kicks the scalars too.
  bool is_kicked_by_another = false;
  bool takes_single_steps = false;  ///< That kernel cannot share a pass with later steps.

  /// What the last averages have shown of one argument of the potential.
  struct Typical {
    double value = 0;  ///< The root mean square of a real scalar with the sign of its mean, or a mean squared norm.
    bool moves = false;
  };
  std::vector<Typical> typical;

  /// The lattice means of the masses squared, as ScalarPhysics::masses_squared lists them. Collective.
  [[nodiscard]] std::vector<double> mean_masses_squared(double a = 1) const;
  /// The same without a metric or any vector field, and then the means of the potential's variables.
  [[nodiscard]] std::array<std::vector<double>, 2> mean_curvatures_and_variables(double a) const;

  [[nodiscard]] Needs needs() const override;
  Frequencies frequencies(const Probe& probe) override;
  void prepare() override;
  void start(const Instant& now) override;
  void finish_regridding(const Regridding& regridding) override;
  void set_time(const Instant& now) override { physics.model->set_time(now); }

  [[nodiscard]] bool reads_leading_momenta() const override;
  [[nodiscard]] std::vector<int> pass_depths() const override;
  [[nodiscard]] bool fuses(const Pass& pass) const override { return takes(pass) && kicker(pass).fuses(pass); }
  void kick(const Pass& pass) override {
    if (takes(pass)) kicker(pass).kick(pass);
  }
  void catch_up() override { kicker({}).catch_up(); }
  [[nodiscard]] std::vector<std::string> replaced_kernels() const override;
  /// Whether the sweep follows `fields.dampings`.
  [[nodiscard]] bool can_damp() const { return method_->can_damp(); }
  void add_mean_matter(const Sums& sums, double a, MeanMatter& matter) const override {
    if (!physics.xis.empty()) add_coupled_matter(&sums.values[scalar_sums], a, matter);
  }
  void add_stress(Stress& stress) override {
    if (!is_kicked_by_another) method_->add_stress(stress);
  }

  // In scalar_outputs.cpp.
  void add_averages(const Moment& moment, Averages& averages) override;
  void add_diagnostics(const Moment& moment, Averages& averages) override;
  void add_spectra(const Measured& now, Spectra& spectra) override;
  void snapshot(const std::string& label, const Moment& moment, const TakeArray& take) override;
  void add_energy_density(const Moment& moment) override;
  Block level_momentum(const State::Place& momentum, const Moment& moment) override;

  void warn_of_changes(const SavedRun& saved, const KeyValues& ours) const override;
  void add_homogeneous_matter(double a, MeanMatter& matter) const override {
    physics.add_homogeneous_matter(a, matter);
  }
  void add_outlook(Outlook& outlook) const override;

 private:
  /// A stage whose Hubble rate was solved first is for the sector that has summed the fields.
  [[nodiscard]] bool takes(const Pass& pass) const {
    return has_fields() && !is_kicked_by_another && !pass.is_solved_stage();
  }
  [[nodiscard]] bool has_fields() const { return physics.content.variables() > 0; }
  [[nodiscard]] ScalarMethod& kicker(const Pass& pass) const {
    return pausing_sweep_ && pass.stage == nullptr ? *pausing_sweep_ : *method_;
  }
  void read_couplings(SectorSetup& setup);
  void describe_to_sectors(SectorSetup& setup) const;
  void declare_state();
  void declare_outputs(SectorSetup& setup);
  [[nodiscard]] std::vector<double> masses_squared_for(const Probe& probe);

  [[nodiscard]] Density::OfField energy_weights(double a) const;
  /// Puts one field's part of a density into the transform's sites, and returns those.
  Block write(const Moment& moment, int field, const Density::OfField& weights);
  Spectrum occupation_number(const Measured& now, int field, double mass_squared);

  int count_;
  bool wants_covariance_ = false;
  bool wants_extremes_ = false;
  int histogram_bins_ = 0;
  bool wants_occupation_ = false;
  std::unique_ptr<ScalarMethod> method_;
  /// In a run whose kicks pause, the site kernels measure, and the fused sweep may still take the steps.
  std::unique_ptr<ScalarMethod> pausing_sweep_;
  std::optional<SpectrumMeter> unit_meter_;  ///< For occupation numbers, whose bins are one wide.
};

/// In files.
inline std::string scalar_name(int field) { return concat("scalar_", field); }

/// For the sectors that come after the scalars, which every run has.
inline ScalarSector& scalars_of(const Matter& matter) { return *matter.find<ScalarSector>(); }

}  // namespace templat::detail
