#include "templat/cosmology/scalars/sector.hpp"

#include "templat/core/errors.hpp"
#include "templat/cosmology/scalars/diagnostics.hpp"
#include "templat/cosmology/scalars/start.hpp"
#include "templat/cosmology/vacuum.hpp"

namespace templat::detail {
namespace {

std::string name_of(int field) { return concat("scalar_", field); }

class ScalarSector final : public Sector {
 public:
  ScalarSector(Workbench& bench, Singlets& fields)
      : Sector(bench), fields_(fields), count_(physics_.facts.content.singlets) {
    if (physics_.spectra.occupation_numbers)
      unit_meter_.emplace(bench.transform, physics_.geometry,
                          SpectrumSettings{.with_spread = physics_.spectra.with_spread});
  }

  void start(double a, double a_dot) override {
    start_scalars(fields_, bench_.transform, physics_, a, a_dot);
    if (!physics_.has_fluctuations()) return;
    const SingletMoments measured = fields_.moments({a, 0});
    for (int f = 0; f < count_; ++f)
      if (physics_.fluctuates(f)) warn_if_lost_in_rounding(physics_, concat("scalar ", f), measured.fields[f].phi);
  }

  std::vector<NamedBlock> state() override {
    std::vector<NamedBlock> arrays;
    for (int f = 0; f < count_; ++f) {
      arrays.push_back({name_of(f) + "(x)", fields_.phi(f)});
      arrays.push_back({concat("pi_", name_of(f), "(x)"), fields_.pi(f)});
    }
    return arrays;
  }

  void add_names(OutputNames& names) const override {
    for (int f = 0; f < count_; ++f) {
      names.series.push_back(name_of(f));
      names.spectra.push_back({name_of(f), physics_.spectra.unbinned});
      if (unit_meter_) names.spectra.push_back({"ON_" + name_of(f)});
    }
    for (const std::string& name : diagnostic_names(physics_.diagnostics, count_)) names.series.push_back(name);
  }

  void add_averages(const Moment& moment, Averages& averages) override {
    const SingletMoments all = fields_.moments(moment);
    const double a = moment.a;
    for (int f = 0; f < count_; ++f) {
      const auto& [phi, pi, differences_squared, weighted_pi_squared] = all.fields[f];
      const double kinetic = weighted_pi_squared.value_or(pi.mean_square()) / 2;
      const double gradient = differences_squared / (2 * std::pow(physics_.geometry.dx, 2));
      averages.rows.push_back(moments_row(name_of(f), phi, pi.times(to_derivative(a))));
      averages.sums.kinetic += kinetic;
      averages.sums.gradient += gradient;
      averages.energies.push_back({concat("E^kin_scal", f), energy_unit, kinetic / std::pow(a, 6)});
      averages.energies.push_back({concat("E^grad_scal", f), energy_unit, gradient / (a * a)});
    }
    averages.sums.coupled = all.coupled;
    for (std::size_t j = 0; j < all.terms.size(); ++j) {
      averages.sums.potential += all.terms[j];
      averages.potential_terms.push_back({concat("Vpot_term_", j), energy_unit, all.terms[j]});
    }
  }

  void add_diagnostics(const Averages& averages, const Moment& /*moment*/, std::vector<Row>& rows) override {
    std::vector<Block> phi;
    std::vector<double> means;
    for (int f = 0; f < count_; ++f) {
      phi.push_back(fields_.phi_to_read(f));
      means.push_back(averages.rows[f].quantities[0].value);
    }
    for (Row& row : diagnostic_rows(physics_, *bench_.lattice, phi, means)) rows.push_back(std::move(row));
  }

  void add_spectra(const Moment& moment, const Background& background, Spectra& spectra) override {
    const std::vector<double> curvatures = unit_meter_ ? fields_.mean_curvatures(moment.a) : std::vector<double>();
    const auto spectrum_of = [&](int field, const Density::OfField& weights) {
      write(moment, field, weights);
      return bench_.spectrum_of_sites();
    };
    for (int f = 0; f < count_; ++f) {
      spectra.sets.push_back({{name_of(f), physics_.spectra.unbinned},
                              bench_.meter.bins(),
                              {named(spectrum_of(f, {.phi = 1}), "phi", "f_star^2"),
                               named(spectrum_of(f, {.pi = to_derivative(moment.a)}), "pi", energy_unit)}});
      if (unit_meter_)
        spectra.sets.push_back({{"ON_" + name_of(f)},
                                unit_meter_->bins(),
                                {occupation_number(moment, f, background.a_dot, curvatures[f])}});
    }
  }

  void snapshot(const std::string& label, const Moment& moment, const TakeArray& take) override {
    if (label == "E_V") {
      fields_.write(moment, {std::vector<Density::OfField>(count_), 1}, bench_.transform.sites());
      return take({label, bench_.transform.sites()});
    }
    const Density::OfField energy = energy_weights(moment.a);
    const Density::OfField weights{.phi = label == "S" ? 1.0 : 0.0,
                                   .pi = label == "S_dot" ? to_derivative(moment.a) : 0,
                                   .pi_squared = label == "E_S_K" ? energy.pi_squared : 0,
                                   .gradient_squared = label == "E_S_G" ? energy.gradient_squared : 0};
    for (int f = 0; f < count_ && weights != Density::OfField(); ++f) {
      write(moment, f, weights);
      take({concat(label, "_", f), bench_.transform.sites()});
    }
  }

  void add_energy_density(const Moment& moment) override {
    fields_.write(moment, {std::vector(count_, energy_weights(moment.a)), 1}, bench_.transform.sites());
  }

  void add_stress(Stress& stress) override { fields_.add_stress(stress); }

 private:
  [[nodiscard]] double to_derivative(double a) const { return std::pow(a, physics_.facts.units.alpha - 3); }

  [[nodiscard]] Density::OfField energy_weights(double a) const {
    return {.pi_squared = 0.5 / std::pow(a, 6), .gradient_squared = 0.5 / std::pow(a * physics_.geometry.dx, 2)};
  }

  /// Puts one field's part of a density into the transform's work space.
  void write(const Moment& moment, int field, const Density::OfField& weights) {
    if (weights.phi == 1 && weights.pi == 0) return copy_block(bench_.transform.sites(), fields_.phi_to_read(field));
    Density density{std::vector<Density::OfField>(count_)};
    density.fields[field] = weights;
    fields_.write(moment, density, bench_.transform.sites());
  }

  Spectrum occupation_number(const Moment& moment, int field, double a_dot, double curvature) {
    const Geometry& geometry = physics_.geometry;
    const ProgramUnits& units = physics_.facts.units;
    const double a = moment.a;
    const double scale = physics_.beta() * std::pow(geometry.dx, geometry.dimensions) / geometry.sites() * a * a /
                         (2 * geometry.slice_coefficient());
    std::vector<double> field_weights;
    std::vector<double> velocity_weights;
    for (const double k : unit_meter_->bins().k_mean) {
      const double omega = std::sqrt(k * k + a * a * curvature);
      const double weight = scale / std::pow(k, 3 - geometry.dimensions);
      field_weights.push_back(weight * omega);
      velocity_weights.push_back(weight * std::pow(a, 2 * (1 - units.alpha)) / omega);
    }
    const auto power_of = [&](const Density::OfField& quantity, const std::vector<double>& weights) {
      write(moment, field, quantity);
      bench_.transform.forward();
      return unit_meter_->weighted_power(bench_.transform, weights);
    };
    Spectrum occupation = power_of({.phi = 1}, field_weights);
    add_values(occupation, power_of({.phi = a_dot / a, .pi = to_derivative(a)}, velocity_weights));
    return named(occupation, "n", "1");
  }

  Singlets& fields_;
  int count_;
  std::optional<SpectrumMeter> unit_meter_;  ///< For occupation numbers, whose bins are one wide.
};

}  // namespace

std::vector<SnapshotKind> scalar_snapshots(const Content& content) {
  std::vector<SnapshotKind> kinds;
  if (content.singlets > 0)
    kinds = {{"S", "snapshot_scalar_singlet"},
             {"E_S_K", "kinetic_energy_snapshot_scalar"},
             {"E_S_G", "gradient_energy_snapshot_scalar"}};
  kinds.push_back({"E_V", "potential_energy_snapshot"});
  return kinds;
}

std::unique_ptr<Sector> make_scalar_sector(Workbench& bench, Singlets& fields) {
  return std::make_unique<ScalarSector>(bench, fields);
}

}  // namespace templat::detail
