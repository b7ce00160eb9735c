#pragma once

// What the sectors of U(1) and SU(2) fields share.

#include "templat/physics/gauge/gauge_start.hpp"
#include "templat/physics/gauge/measured_sector.hpp"

namespace templat::detail {

template <typename T, typename Quantities>
class VectorSector : public MeasuredSector<T, Quantities> {
 public:
  void snapshot(const std::string& label, const Moment& moment, const TakeArray& take) override {
    if (label == snapshot_stem_ + "_K" || label == snapshot_stem_ + "_G")
      take({concat(label, "_", this->index_), this->write({energy_weights(moment.a)[label.back() == 'G']})});
  }

  void add_energy_density(const Moment& moment) override { this->write(energy_weights(moment.a), Writing::adds); }

 protected:
  /// `in_formulas` starts the names of its energies there.
  VectorSector(SectorSetup& setup, const GaugeFields& fields, int index, std::string group, std::string snapshot_stem,
               const std::string& in_formulas, int set)
      : MeasuredSector<T, Quantities>(setup, fields, index, set),
        group_(std::move(group)),
        snapshot_stem_(std::move(snapshot_stem)) {
    setup.outputs.series.insert(setup.outputs.series.end(), {"norm_" + name(), "gauss_" + name()});
    setup.outputs.spectra.push_back("norm_" + name());
    this->declare_energies(setup, snapshot_stem_, in_formulas + "_electric", in_formulas + "_magnetic");
  }

  [[nodiscard]] std::string name() const { return concat(group_, "_", this->index_); }
  [[nodiscard]] double to_electric(double a) const { return std::pow(a, this->alpha() - 1); }

  /// The modes of the start, for that gauge field.
  [[nodiscard]] VectorStart modes_of_start(int field, const std::string& stream, const Instant& now) const {
    const GaugeFields& fields = this->fields_;
    const HomogeneousCouplings couplings = fields.couplings_at(fields.scalars.initial_variables());
    return {fields.starts[field], stream, now, couplings.functions[field], couplings.masses_squared[field]};
  }

  /// `whose` ends the names of the energies.
  void add_common_averages(const std::vector<Moments>& measured, double a, const std::string& whose,
                           Averages& averages) const {
    const Moments electric = measured[Quantities::electric].times(to_electric(a));
    const Moments& magnetic = measured[Quantities::magnetic];
    averages.rows.push_back({"norm_" + name(),
                             {{"<|E|>", strength_unit, electric.mean},
                              {"<|B|>", strength_unit, magnetic.mean},
                              {"<|E|^2>", strength_squared_unit, electric.mean_square()},
                              {"<|B|^2>", strength_squared_unit, magnetic.mean_square()},
                              {"rms(|E|)", strength_unit, std::sqrt(electric.variance)},
                              {"rms(|B|)", strength_unit, std::sqrt(magnetic.variance)}}});

    // With next to no charge, both sides are mostly rounding, and are compared with the terms that cancel in L.
    const double charge = measured[Quantities::gauss_right].mean;
    const double violation = measured[Quantities::gauss_difference].mean;
    const double sum = measured[Quantities::gauss_sum].mean;
    const double terms = measured[Quantities::gauss_scale].mean;
    // For transverse waves along the axes, those terms are rounding too, and the field itself sets the scale.
    const double of_field = measured[Quantities::electric].mean / this->dx();
    const bool are_rounding = terms < 100 * std::numeric_limits<T>::epsilon() * of_field;
    const double scale = are_rounding ? of_field : sum < 1e-3 * terms ? terms : sum;
    averages.rows.push_back({"gauss_" + name(),
                             {{"av|LHS-RHS|_over_av|LHS+RHS|", "1", violation == 0 ? 0 : violation / scale},
                              {"av|LHS|", "omega_star^3", measured[Quantities::gauss_left].mean},
                              {"av|RHS|", "omega_star^3", charge}}});

    const double weight = 0.5 / this->universe().beta();
    const double stretch = stretch_at(a);
    const double electric_energy = weight * stretch * measured[Quantities::electric_squared].mean;
    const double magnetic_energy = weight / stretch * measured[Quantities::magnetic_squared].mean;
    averages.sums.values[electric_sum] += electric_energy;
    averages.sums.values[magnetic_sum] += magnetic_energy;
    averages.energies.push_back({"E^kin_" + whose, energy_unit, electric_energy / std::pow(a, 4)});
    averages.energies.push_back({"E^grad_" + whose, energy_unit, magnetic_energy / std::pow(a, 4)});
  }

  void add_both_spectra(const Spectrum& electric, const Spectrum& magnetic, Spectra& spectra) const {
    spectra.sets.push_back(
        this->bench().set_of("norm_" + name(), {named(electric, "E", strength_squared_unit),
                                                named(magnetic, "B", strength_squared_unit, Spectrum::Of::curl)}));
  }

  static constexpr const char* strength_unit = "omega_star^2";
  static constexpr const char* strength_squared_unit = "omega_star^4";

 private:
  [[nodiscard]] double stretch_at(double a) const { return group_ == "U1" ? this->fields_.scalars.stretch(a) : 1; }

  [[nodiscard]] Weights energy_weights(double a) const {
    const double weight = 0.5 / (this->universe().beta() * std::pow(a, 4));
    const double stretch = stretch_at(a);
    return {{Quantities::electric_squared, weight * stretch}, {Quantities::magnetic_squared, weight / stretch}};
  }

  std::string group_;
  std::string snapshot_stem_;
};

}  // namespace templat::detail
