// Complex scalars and SU(2) doublets.

#include "templat/cosmology/gauge/sector.hpp"
#include "templat/cosmology/gauge/start.hpp"
#include "templat/cosmology/vacuum.hpp"

namespace templat::detail {
namespace {

template <typename T, Algebra Which>
struct ChargedQuantities {
  using V = Lanes<T>;
  static constexpr int parts = Multiplet<Which, T>::size;
  // The parts of the field and of its momentum come first.
  enum { norm = 2 * parts, momentum_norm, momentum_squared, gradient_squared };
  static constexpr int spread = momentum_squared;
  static constexpr int count = gradient_squared + 1;

  GaugeState<T> state;
  Content content;
  int k;

  KOKKOS_FORCEINLINE_FUNCTION Array<V, count> operator()(const Site& site) const {
    const auto psi = state.fields.template multiplet<Which>(content.charged_array(k), site.offset);
    const auto pi = state.momenta.template multiplet<Which>(content.charged_array(k), site.offset);
    const auto ahead = state.template differences<Which>(content, k, site);
    Array<V, count> values;
    TEMPLAT_UNROLL
    for (int c = 0; c < parts; ++c) {
      values[c] = psi[c];
      values[parts + c] = pi[c];
    }
    values[norm] = square_root(norm_squared(psi));
    values[momentum_norm] = square_root(norm_squared(pi));
    values[momentum_squared] = norm_squared(pi);
    values[gradient_squared] = norm_squared(ahead[0]) + norm_squared(ahead[1]) + norm_squared(ahead[2]);
    return values;
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_stress(const Site& site, const Array<T, 2>& weights,
                                              Array<V, wave_parts>& stress) const {
    add_outer_product(stress, weights[0], state.template differences<Which>(content, k, site));
  }
};

template <typename T, Algebra Which>
class ChargedSector final : public GaugeSector<T, ChargedQuantities<T, Which>> {
  using Quantities = ChargedQuantities<T, Which>;
  using Base = GaugeSector<T, Quantities>;
  using Base::bench_, Base::content_, Base::fields_, Base::index_, Base::physics_;
  static constexpr bool complex = Which == Algebra::complex;
  static constexpr int parts = Quantities::parts;

 public:
  ChargedSector(Workbench& bench, GeneralFields& fields, int index)
      : Base(bench, fields, index, {GaugeState<T>(fields), bench.physics.facts.content, charged_index(bench, index)}),
        k_(charged_index(bench, index)),
        first_(content_.charged_array(k_)) {}

  void start(double a, double a_dot) override {
    const bool fluctuates = physics_.has_fluctuations() && !(complex && physics_.start.homogeneous_complex);
    start_charged(bench_, fields_, k_, name(), fluctuates, a, a_dot);
    if (fluctuates) warn_if_lost_in_rounding(physics_, name(), this->measure({a, 0})[0]);
  }

  std::vector<NamedBlock> state() override {
    std::vector<NamedBlock> arrays;
    for (int c = 0; c < parts; ++c) {
      arrays.push_back({part_name(c) + "(x)", fields_.field(first_ + c)});
      arrays.push_back({part_name(c, "pi_") + "(x)", fields_.momentum(first_ + c)});
    }
    return arrays;
  }

  void add_names(OutputNames& names) const override {
    for (int c = 0; c < parts; ++c) names.series.push_back(part_name(c));
    names.series.push_back("norm_" + name());
    names.spectra.push_back(spectra_name());
  }

  void add_averages(const Moment& moment, Averages& averages) override {
    const std::vector<Moments> measured = this->measure(moment);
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
    averages.sums.kinetic += kinetic;
    averages.sums.gradient += gradient;
    const std::string whose = complex                  ? concat("cmplxscal", index_)
                              : content_.doublets == 1 ? "SU2matter"
                                                       : concat("SU2matter", index_);
    averages.energies.push_back({"E^kin_" + whose, energy_unit, kinetic / std::pow(a, 6)});
    averages.energies.push_back({"E^grad_" + whose, energy_unit, gradient / (a * a)});
  }

  void add_spectra(const Moment& moment, const Background& /*background*/, Spectra& spectra) override {
    fields_.observe(moment);
    const double to_derivative = std::pow(moment.a, this->alpha() - 3);
    spectra.sets.push_back(
        {spectra_name(),
         bench_.meter.bins(),
         {named(this->summed_spectrum(fields_.fields(), first_, parts, 1), "phi", "f_star^2"),
          named(this->summed_spectrum(fields_.momenta(), first_, parts, to_derivative), "pi", energy_unit)}});
  }

  void snapshot(const std::string& label, const Moment& moment, const TakeArray& take) override {
    const Weights energy = energy_weights(moment.a);
    const Weights weights = label == (complex ? "E_CS_K" : "E_SU2D_K")   ? Weights{energy[0]}
                            : label == (complex ? "E_CS_G" : "E_SU2D_G") ? Weights{energy[1]}
                            : label == (complex ? "CS" : "SU2D")         ? Weights{{Quantities::norm, 1}}
                                                                         : Weights();
    if (!weights.empty()) take({concat(label, "_", index_), this->write(moment, weights)});
  }

  void add_energy_density(const Moment& moment) override {
    this->write(moment, energy_weights(moment.a), Writing::adds);
  }

  void add_stress(Stress& stress) override { this->add_own_stress(stress, 2 / std::pow(this->dx(), 2)); }

 private:
  static int charged_index(const Workbench& bench, int index) {
    return index + (complex ? 0 : bench.physics.facts.content.complex_scalars);
  }

  [[nodiscard]] std::string name() const { return concat(complex ? "cmplx_scalar_" : "SU2Doublet_", index_); }
  [[nodiscard]] std::string part_name(int c, const std::string& momentum = "") const {
    return complex ? concat(c == 0 ? "Re_" : "Im_", momentum, name()) : concat(momentum, name(), "_", c);
  }
  [[nodiscard]] SpectrumName spectra_name() const {
    return this->spectrum_name(concat(complex ? "norm_cmplx_scalar_" : "norm_SU2Doublet_scalar_", index_));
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

GaugeSectorKind complex_scalar_kind() {
  return {&Content::complex_scalars,
          {{"CS", "snapshot_complex_scalar"},
           {"E_CS_K", "kinetic_energy_snapshot_complex_scalar"},
           {"E_CS_G", "gradient_energy_snapshot_complex_scalar"}},
          make_sector<ComplexSector>};
}

GaugeSectorKind doublet_kind() {
  return {&Content::doublets,
          {{"E_SU2D_K", "kinetic_energy_snapshot_SU2_doublet"}, {"E_SU2D_G", "gradient_energy_snapshot_SU2_doublet"}},
          make_sector<DoubletSector>};
}

}  // namespace templat::detail
