#pragma once

// What the sectors of charged scalars and of gauge fields share.

#include "templat/cosmology/measure/quantities.hpp"
#include "templat/physics/gauge/gauge_sector.hpp"
#include "templat/physics/gauge/gauge_site.hpp"

namespace templat::detail {

/// `Quantities` is a set as quantities.hpp describes it, with add_stress, and is made by Quantities::of(fields, index).
template <typename T, typename Quantities>
class MeasuredSector : public Sector {
 public:
  [[nodiscard]] Needs needs() const override { return {.three_dimensions = true}; }

 protected:
  MeasuredSector(SectorSetup& setup, const GaugeFields& fields, int index)
      : Sector(setup), fields_(fields), content_(fields.content), index_(index) {}

  std::vector<Moments> measure() {
    fields_.observe(true);
    return moments_of<T>(state(), Quantities::of(fields_, index_));
  }

  /// To the sites of the transform, which it returns.
  Block write(const Weights& weights, Writing writing = Writing::sets) {
    fields_.observe(true);
    write_quantities<T>(state(), Quantities::of(fields_, index_), weights, bench().transform.sites(), writing);
    return bench().transform.sites();
  }

  Spectrum spectrum_of(const Weights& weights) {
    write(weights);
    return bench().spectrum_of_sites();
  }

  void add_own_stress(Stress& stress, double first_weight, double second_weight = 0) {
    fields_.observe(false);
    TuningContext tuning = state().begin_tuning(stress_kernel, problem_of<Quantities>({}));
    add_stress_of<T>(tuning, Quantities::of(fields_, index_), stress, first_weight, second_weight);
  }

  /// Declares the snapshots STEM_K and STEM_G of its two energies, and their names in formulas.
  void declare_energies(SectorSetup& setup, const std::string& stem, const std::string& first,
                        const std::string& second) {
    for (const auto& [name, label] : {std::pair{first, stem + "_K"}, {second, stem + "_G"}}) {
      if (index_ == 0) setup.outputs.snapshots.push_back(label);
      setup.universe.names.variables[name] = {label, concat(label, "_", index_)};
    }
  }

  [[nodiscard]] double dx() const { return universe().geometry.dx; }
  [[nodiscard]] double alpha() const { return universe().units.alpha; }

  const GaugeFields& fields_;
  const GaugeContent& content_;
  int index_;  ///< Among the fields of its kind.
};

}  // namespace templat::detail
