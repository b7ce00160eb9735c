#pragma once

// What the sectors of charged scalars and of gauge fields share.

#include "templat/physics/gauge/gauge_quantities.hpp"
#include "templat/physics/gauge/gauge_sector.hpp"

namespace templat::detail {

/// `Quantities` is one of the sets of gauge_quantities.hpp.
template <typename T, typename Quantities>
class MeasuredSector : public LibrarySector {
 public:
  [[nodiscard]] Needs needs() const override { return {.three_dimensions = true}; }

 protected:
  /// `set` is its place in GaugeFields::measured, after the potential.
  MeasuredSector(SectorSetup& setup, const GaugeFields& fields, int index, int set)
      : LibrarySector(setup), fields_(fields), content_(fields.content), index_(index), set_(set) {}

  [[nodiscard]] const std::vector<Moments>& measured() const { return fields_.measured[content_.singlets + 1 + set_]; }

  /// To the sites of the transform, which it returns.
  Block write(const Weights& weights, Writing writing = Writing::sets) {
    fields_.observe(true);
    write_quantities<T>(state(), Quantities::of(fields_, index_), weights, bench().transform.sites(), writing);
    return bench().transform.sites();
  }

  /// Declares the snapshots STEM_K and STEM_G of its two energies, and their names in formulas.
  void declare_energies(SectorSetup& setup, const std::string& stem, const std::string& first,
                        const std::string& second, int scalar = -1) {
    for (const auto& [name, label] : {std::pair{first, stem + "_K"}, {second, stem + "_G"}}) {
      if (index_ == 0) setup.outputs.snapshots.push_back(label);
      SiteVariable& energy = setup.universe.names.variables[name] = {label, concat(label, "_", index_)};
      energy.scalar = scalar;
    }
  }

  [[nodiscard]] double dx() const { return universe().geometry.dx; }
  [[nodiscard]] double alpha() const { return universe().units.alpha; }

  const GaugeFields& fields_;
  const GaugeContent& content_;
  int index_;  ///< Among the fields of its kind.

 private:
  int set_;
};

}  // namespace templat::detail
