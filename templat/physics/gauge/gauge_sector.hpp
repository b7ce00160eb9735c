#pragma once

#include "templat/cosmology/sector_setup.hpp"
#include "templat/physics/gauge/gauge_fields.hpp"

namespace templat::detail {

/// The keys, the kick and the measuring pass that all charged scalars and gauge fields share. Each of them has a sector
/// of its own as well, for its start and its measurements.
class GaugeSector final : public LibrarySector {
 public:
  explicit GaugeSector(SectorSetup& setup);

  GaugeFields fields;

  [[nodiscard]] Needs needs() const override;
  void prepare() override;
  [[nodiscard]] bool leaves_stress() const override { return true; }
  [[nodiscard]] bool fuses(const Pass& pass) const override;
  void kick(const Pass& pass) override;
  void move_fields(const Drifts& drifts) override;
  void update_fields(const Stage& stage) override;
  void catch_up() override { sweep_.value().catch_up(); }
  [[nodiscard]] std::vector<std::string> moving_kernels() const override;
  [[nodiscard]] std::vector<std::string> replaced_kernels() const override { return {"links.kick"}; }
  void add_stress(Stress& stress) override;

  void require_fitting(const SavedRun& saved) const override;
  void warn_of_changes(const SavedRun& saved, const KeyValues& ours) const override;
  [[nodiscard]] std::string against_regridding() const override;
  void prepare_regridding() override;
  void finish_regridding(const Regridding& regridding) override;
  void add_outlook(Outlook& outlook) const override;
  void watch_step(const Frequencies& frequencies, Advice& advice) const override;
  void watch_averages(const Measured& now, Advice& advice) override;
  [[nodiscard]] std::string explain_violation(double violation) const override;

 private:
  void declare_couplings(SectorSetup& setup);
  [[nodiscard]] bool is_staged() const { return fields.scalars.model->marches() && is_worth_staging(fields.content); }

  std::optional<GroupSweep> sweep_;
  /// The largest share of the energy that an axion's gauge field has held while the expansion ignored it.
  double ignored_share_ = 0;
};

// Each adds the sectors of the fields of its kind.
void add_charged_sectors(SectorSetup& setup, const GaugeFields& fields);
void add_u1_sectors(SectorSetup& setup, GaugeFields& fields);
void add_su2_sector(SectorSetup& setup, const GaugeFields& fields);

}  // namespace templat::detail
