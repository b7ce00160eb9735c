// Complex scalars and SU(2) doublets.

#include "templat/cosmology/random_modes.hpp"
#include "templat/physics/gauge/gauge_start.hpp"
#include "templat/physics/gauge/measured_sector.hpp"
#include "templat/physics/scalars/force.hpp"
#include "templat/physics/scalars/scalar_sector.hpp"

namespace templat::detail {
namespace {

template <typename T, Algebra Which>
class ChargedSector final : public MeasuredSector<T, ChargedQuantities<T, Which>> {
  using Quantities = ChargedQuantities<T, Which>;
  using Base = MeasuredSector<T, Quantities>;
  using Base::bench, Base::universe, Base::content_, Base::fields_, Base::index_;
  static constexpr bool complex = Which == Algebra::complex;
  static constexpr int parts = Quantities::parts;
  static constexpr const char* norm_label = complex ? "CS" : "SU2D";

 public:
  ChargedSector(SectorSetup& setup, const GaugeFields& fields, int index)
      : Base(setup, fields, index, index + (complex ? 0 : fields.content.complex_scalars + fields.content.u1_fields)),
        k_(index + (complex ? 0 : content_.complex_scalars)),
        first_(content_.charged_array(k_)) {
    std::vector<std::string> names;
    std::vector<std::string> momenta;
    for (int c = 0; c < parts; ++c) {
      names.push_back(part_name(c));
      momenta.push_back(part_name(c, "pi_"));
      setup.outputs.series.push_back(part_name(c));
    }
    setup.state.add_fields(fields.group, names, momenta, scalar_velocity(universe()));

    setup.outputs.series.push_back("norm_" + name());
    setup.outputs.spectra.push_back(spectra_name());
    if (complex && index == 0) setup.outputs.snapshots.emplace_back(norm_label);
    const std::string& own_name = fields.scalars.names[content_.singlets + k_];
    setup.outputs.labels[name()] = own_name;
    // Member by member, since nvcc drops the designators of a list in a template.
    SiteVariable& norm = setup.universe.names.variables[own_name] = {norm_label, concat(norm_label, "_", index)};
    norm.scalar = content_.singlets + k_;
    norm.is_norm = norm.is_value = true;
    this->declare_energies(setup, concat("E_", norm_label), own_name + "_kinetic", own_name + "_gradient",
                           content_.singlets + k_);
  }

  void start(const Instant& now) override {
    const bool fluctuates = universe().allows_fluctuations() && !(complex && fields_.homogeneous_complex);
    start_charged(bench(), scalars_of(this->matter()).fields, k_, name(), fluctuates, now);
    if (!fluctuates) return;
    scalars_of(this->matter()).fields.measure(now.a);
    warn_if_lost_in_rounding(universe(), name(), this->measured()[0]);
  }

  void add_averages(const Moment& moment, Averages& averages) override {
    const std::vector<Moments>& measured = this->measured();
    const double a = moment.a;
    const double to_derivative = std::pow(a, this->alpha() - 3);
    const double canonical = std::numbers::sqrt2;
    for (int c = 0; c < parts; ++c) {
      averages.rows.push_back(moments_row(part_name(c), measured[c].times(canonical),
                                          measured[parts + c].times(canonical * to_derivative)));
      if (!complex) averages.rows.back().cosmolattice_group = "average_" + part_name(c);
    }
    averages.rows.push_back(moments_row("norm_" + name(), measured[Quantities::norm],
                                        measured[Quantities::momentum_norm].times(to_derivative)));
    const double kinetic = measured[Quantities::momentum_squared].mean;
    const double gradient = measured[Quantities::gradient_squared].mean / std::pow(this->dx(), 2);
    averages.sums.values[kinetic_sum] += kinetic;
    averages.sums.values[gradient_sum] += gradient;
    scalars_of(this->matter()).typical[content_.singlets + k_] = {measured[Quantities::norm].mean_square(),
                                                                  kinetic != 0 || gradient != 0};
    const std::string whose = complex                  ? concat("cmplxscal", index_)
                              : content_.doublets == 1 ? "SU2matter"
                                                       : concat("SU2matter", index_);
    averages.energies.push_back({"E^kin_" + whose, energy_unit, kinetic / std::pow(a, 6)});
    averages.energies.push_back({"E^grad_" + whose, energy_unit, gradient / (a * a)});
  }

  void add_spectra(const Measured& now, Spectra& spectra) override {
    const Moment& moment = now.moment;
    const double to_derivative = std::pow(moment.a, this->alpha() - 3);
    spectra.sets.push_back(bench().set_of(
        spectra_name(),
        {named(bench().spectrum_of(fields_.fields(), first_, parts, 1), "phi", "f_star^2", Spectrum::Of::field),
         named(bench().spectrum_of(fields_.momenta(), first_, parts, to_derivative), "pi", energy_unit)}));
  }

  void snapshot(const std::string& label, const Moment& moment, const TakeArray& take) override {
    const Weights energy = energy_weights(moment.a);
    const Weights weights = label == concat("E_", norm_label, "_K")   ? Weights{energy[0]}
                            : label == concat("E_", norm_label, "_G") ? Weights{energy[1]}
                            : label == norm_label                     ? Weights{{Quantities::norm, 1}}
                                                                      : Weights();
    if (!weights.empty()) take({concat(label, "_", index_), this->write(weights)});
  }

  void add_energy_density(const Moment& moment) override { this->write(energy_weights(moment.a), Writing::adds); }

 private:
  [[nodiscard]] std::string name() const { return concat(complex ? "cmplx_scalar_" : "SU2Doublet_", index_); }
  [[nodiscard]] std::string part_name(int c, const std::string& momentum = "") const {
    return complex ? concat(c == 0 ? "Re_" : "Im_", momentum, name()) : concat(momentum, name(), "_", c);
  }
  [[nodiscard]] std::string spectra_name() const {
    return concat(complex ? "norm_cmplx_scalar_" : "norm_SU2Doublet_scalar_", index_);
  }
  [[nodiscard]] Weights energy_weights(double a) const {
    return {{Quantities::momentum_squared, std::pow(a, -6)},
            {Quantities::gradient_squared, std::pow(a * this->dx(), -2)}};
  }

  int k_;  ///< Among the charged fields.
  int first_;
};

template <typename T>
using ComplexSector = ChargedSector<T, Algebra::complex>;
template <typename T>
using DoubletSector = ChargedSector<T, Algebra::doublet>;

}  // namespace

void add_charged_sectors(SectorSetup& setup, const GaugeFields& fields) {
  for (int index = 0; index < fields.content.complex_scalars; ++index)
    setup.add_in_precision<ComplexSector>(fields, index);
  for (int index = 0; index < fields.content.doublets; ++index) setup.add_in_precision<DoubletSector>(fields, index);
}

}  // namespace templat::detail
