#pragma once

#include "templat/physics/defects/core_measures.hpp"
#include "templat/physics/defects/declarations.hpp"
#include "templat/physics/defects/defect_keys.hpp"
#include "templat/physics/formulas/site_formula.hpp"
#include "templat/physics/scalars/scalar_sector.hpp"

namespace templat::detail {

/// The defects that the keys declare. It measures them, and gives a model that is no built-in one of defects its
/// network, its diffusion and its stretched couplings.
class DeclaredDefects final : public LibrarySector {
 public:
  explicit DeclaredDefects(SectorSetup& setup);

  /// Null if there is none of that name.
  [[nodiscard]] const Declaration* find(const std::string& name) const;
  [[nodiscard]] const GaugeFields& fields() const { return *fields_; }
  /// It borrows up to arrays_for(declaration) arrays. Collective.
  DefectField field_of(const Declaration& declaration, SiteFormulas& formulas) const;
  [[nodiscard]] int arrays_for(const Declaration& declaration) const;

  [[nodiscard]] Needs needs() const override { return {.follows_stencil_order = true}; }
  void continue_from(double a) override { stretch_.branch_a = a; }
  void set_time(const Instant& now) override;
  void add_diagnostics(const Moment& moment, Averages& averages) override;
  void add_spectra(const Measured& now, Spectra& spectra) override;
  void watch_averages(const Measured& now, Advice& advice) override;
  void warn_of_changes(const SavedRun& saved, const KeyValues& ours) const override;

 private:
  void read_dynamics(SectorSetup& setup);
  void declare_outputs(SectorSetup& setup, const Declaration& declaration);
  /// Lets one declaration share the pass of the averages, if the model was compiled for that.
  void fuse_with_averages(const DefectFacts& facts);
  /// The largest mass squared where the first plain declaration is in its vacuum, if there is one.
  [[nodiscard]] std::optional<double> vacuum_mass_squared(double t, double a) const;
  [[nodiscard]] bool has_masked_u1(const Declaration& declaration) const;
  /// The CoreEnergies, and then the mean of the structure.
  SetMoments measure(const Declaration& declaration, const Moment& moment);
  [[nodiscard]] Row row_of(const Declaration& declaration, const SetMoments& measured, double a) const;

  ScalarSector& scalars_;
  FieldsOfDefects fields_;
  std::vector<Declaration> declarations_;
  bool owns_dynamics_;
  RunningStretch stretch_;
  bool wants_masks_ = false;
  const Declaration* fused_ = nullptr;
  ValueWatch watch_;
  SetMoments fused_moments_;  ///< As `measure` gives them, from the last averages.
};

}  // namespace templat::detail
