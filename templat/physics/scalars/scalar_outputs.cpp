// What is measured of the real scalars and of the potential.

#include <cmath>

#include "templat/cosmology/measure/distribution.hpp"
#include "templat/physics/scalars/covariance.hpp"
#include "templat/physics/scalars/force.hpp"
#include "templat/physics/scalars/scalar_sector.hpp"

namespace templat::detail {

void ScalarSector::declare_outputs(SectorSetup& setup) {
  Input& input = setup.input;
  input.parameters().alias("OccNumb", "flagON");
  wants_occupation_ = input.boolean("flagON") && count_ > 0;
  wants_covariance_ = input.boolean("covariance") && count_ > 0;
  wants_extremes_ = input.boolean("extremes");
  histogram_bins_ = static_cast<int>(input.integer("histogramBins", 0, 1000));
  if (count_ == 0)
    for (const char* key : {"covariance", "extremes", "histogramBins", "flagON"})
      input.warn_if_given(key, "has no effect: this model has no real scalar.");
  if (wants_occupation_ && physics.content.has_metric > 0)
    input.reject("flagON", "has no meaning with a field-space metric. Set it to false.");

  OutputNames& outputs = setup.outputs;
  FormulaNames& names = setup.universe.names;
  if (count_ > 0) outputs.snapshots = {"S", "E_S_K", "E_S_G"};
  outputs.snapshots.emplace_back("E_V");
  names.variables["V"] = {"E_V", "E_V"};
  if (wants_covariance_) outputs.series.emplace_back("covariance");
  for (int f = 0; f < count_; ++f) {
    outputs.labels[scalar_name(f)] = physics.names[f];
    outputs.series.push_back(scalar_name(f));
    outputs.spectra.push_back(scalar_name(f));
    if (wants_occupation_) outputs.binned_spectra.push_back("ON_" + scalar_name(f));
    if (wants_extremes_) outputs.series.push_back("extremes_" + scalar_name(f));
    if (histogram_bins_ > 0) outputs.series.push_back("histogram_" + scalar_name(f));
    names.add_with_slopes(
        physics.names[f],
        {.label = "S", .group = concat("S_", f), .array = scalar_name(f), .scalar = f, .is_value = true},
        universe().geometry);
    for (const auto& [ending, label] : {std::pair{"_kinetic", "E_S_K"}, {"_gradient", "E_S_G"}, {"_dot", "S_dot"}})
      names.variables[physics.names[f] + ending] = {.label = label, .group = concat(label, "_", f), .scalar = f};
  }
}

void ScalarSector::add_averages(const Moment& moment, Averages& averages) {
  const SingletMoments all = method_->moments(moment);
  const double a = moment.a;
  std::vector<double>& sums = averages.sums.values;
  for (int f = 0; f < count_; ++f) {
    const auto& [phi, pi, differences_squared, weighted_pi_squared] = all.fields[f];
    const double kinetic = weighted_pi_squared.value_or(pi.mean_square()) / 2;
    const double gradient = differences_squared / (2 * std::pow(universe().geometry.dx, 2));
    averages.rows.push_back(moments_row(scalar_name(f), phi, pi.times(scalar_velocity(universe())(a))));
    sums[kinetic_sum] += kinetic;
    sums[gradient_sum] += gradient;
    averages.energies.push_back(
        {concat("E^kin_scal", f), energy_unit, kinetic / std::pow(a, 2 * universe().momentum_power())});
    averages.energies.push_back({concat("E^grad_scal", f), energy_unit, gradient / (a * a)});
    typical[f] = {std::copysign(std::sqrt(phi.mean_square()), phi.mean), kinetic != 0 || gradient != 0};
  }
  std::copy(all.coupled.begin(), all.coupled.end(), sums.begin() + scalar_sums);
  for (std::size_t j = 0; j < all.terms.size(); ++j) {
    sums[potential_sum] += all.terms[j];
    averages.last_energies.push_back({concat("Vpot_term_", j), energy_unit, all.terms[j]});
  }
}

void ScalarSector::add_diagnostics(const Moment& /*moment*/, Averages& averages) {
  std::vector<Block> phi;
  std::vector<double> means;
  for (int f = 0; f < count_; ++f) {
    phi.push_back(fields.fields()[f]->owned());
    means.push_back(averages.rows[f].quantities[0].value);
  }
  if (wants_covariance_) {
    const std::vector<double> matrix = covariance(state().decomposition(), phi, means);
    Row& row = averages.rows.emplace_back(Row{.series = "covariance", .matrix_side = count_});
    for (std::size_t at = 0; at < matrix.size(); ++at)
      row.quantities.push_back({concat("cov_", at / phi.size(), "_", at % phi.size()), "f_star^2", matrix[at]});
  }
  for (int f = 0; f < count_ && (wants_extremes_ || histogram_bins_ > 0); ++f)
    add_distribution(scalar_name(f), "f_star", phi[f], wants_extremes_, histogram_bins_, bench(), averages.rows);
}

void ScalarSector::add_spectra(const Measured& now, Spectra& spectra) {
  const std::vector<double> masses = unit_meter_ ? mean_masses_squared(now.moment.a) : std::vector<double>();
  const double velocity = scalar_velocity(universe())(now.moment.a);
  const std::vector<Spectrum> found = bench().spectra_of(2 * count_, [&](int i) {
    write(now.moment, i / 2, i % 2 == 0 ? Density::OfField{.phi = 1} : Density::OfField{.pi = velocity});
  });
  auto next = found.begin();
  for (int f = 0; f < count_; ++f, next += 2) {
    spectra.sets.push_back(bench().set_of(
        scalar_name(f), {named(next[0], "phi", "f_star^2", Spectrum::Of::field), named(next[1], "pi", energy_unit)}));
    if (unit_meter_)
      spectra.sets.push_back({{"ON_" + scalar_name(f)}, unit_meter_->bins(), {occupation_number(now, f, masses[f])}});
  }
}

void ScalarSector::snapshot(const std::string& label, const Moment& moment, const TakeArray& take) {
  if (label == "E_V") {
    method_->write(moment, {std::vector<Density::OfField>(count_), 1}, bench().transform.sites());
    return take({label, bench().transform.sites()});
  }
  const Density::OfField energy = energy_weights(moment.a);
  const Density::OfField weights{.phi = label == "S" ? 1.0 : 0.0,
                                 .pi = label == "S_dot" ? scalar_velocity(universe())(moment.a) : 0,
                                 .pi_squared = label == "E_S_K" ? energy.pi_squared : 0,
                                 .gradient_squared = label == "E_S_G" ? energy.gradient_squared : 0};
  for (int f = 0; f < count_ && weights != Density::OfField(); ++f)
    take({concat(label, "_", f), write(moment, f, weights)});
}

void ScalarSector::add_energy_density(const Moment& moment) {
  method_->write(moment, {std::vector(count_, energy_weights(moment.a)), 1}, bench().transform.sites());
}

Block ScalarSector::level_momentum(const State::Place& momentum, const Moment& moment) {
  return write(moment, momentum.index, {.pi = 1});
}

Density::OfField ScalarSector::energy_weights(double a) const {
  return {.pi_squared = 0.5 / std::pow(a, 2 * universe().momentum_power()),
          .gradient_squared = 0.5 / std::pow(a * universe().geometry.dx, 2)};
}

Block ScalarSector::write(const Moment& moment, int field, const Density::OfField& weights) {
  Block sites = bench().transform.sites();
  Density density{std::vector<Density::OfField>(count_)};
  density.fields[field] = weights;
  if (weights.phi == 1 && weights.pi == 0)
    copy_block(sites, fields.fields()[field]->owned());
  else
    method_->write(moment, density, sites);
  return sites;
}

/// n_k = (omega |u_k|^2 + |du_k/d eta|^2 / omega) / 2, where u = a phi and eta is the conformal time.
Spectrum ScalarSector::occupation_number(const Measured& now, int field, double mass_squared) {
  const Geometry& geometry = universe().geometry;
  const double a = now.moment.a;
  const double scale = universe().beta() * std::pow(geometry.dx, geometry.dimensions) / geometry.sites() * a * a /
                       (2 * geometry.slice_coefficient());
  SpectrumMeter& meter = unit_meter_.value();
  std::vector<double> field_weights;
  std::vector<double> velocity_weights;
  for (const double k : meter.bins().k_mean) {
    const double omega = std::sqrt(k * k + a * a * mass_squared);
    const double weight = scale / std::pow(k, 3 - geometry.dimensions);
    field_weights.push_back(weight * omega);
    velocity_weights.push_back(weight * std::pow(a, 2 * (1 - universe().units.alpha)) / omega);
  }
  const std::array<Density::OfField, 2> quantities{
      {{.phi = 1}, {.phi = now.a_dot / a, .pi = scalar_velocity(universe())(a)}}};
  Spectrum occupation;
  bench().transform.forward_each(
      2, [&](int i) { write(now.moment, field, quantities[i]); },
      [&](int i) {
        add_values(occupation, meter.weighted_power(bench().transform, i == 0 ? field_weights : velocity_weights));
      });
  return named(occupation, "n", "1");
}

}  // namespace templat::detail
