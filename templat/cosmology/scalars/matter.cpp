#include "templat/cosmology/scalars/matter.hpp"

#include "templat/core/errors.hpp"
#include "templat/core/log.hpp"
#include "templat/cosmology/scalars/diagnostics.hpp"
#include "templat/cosmology/scalars/start.hpp"

namespace templat::detail {
namespace {

/// Fluctuations within this many roundings of the mean carry visible rounding noise.
constexpr double safe_roundings = 1000;

constexpr const char* derivative_unit = "f_star omega_star";

std::string name_of(int field) { return concat("scalar_", field); }

Spectrum named(Spectrum spectrum, const std::string& name, const std::string& unit) {
  spectrum.name = name;
  spectrum.unit = unit;
  return spectrum;
}

}  // namespace

const std::vector<SnapshotKind>& snapshot_kinds() {
  static const std::vector<SnapshotKind> kinds{{"S", "snapshot_scalar_singlet"},
                                               {"E_S_K", "kinetic_energy_snapshot_scalar"},
                                               {"E_S_G", "gradient_energy_snapshot_scalar"},
                                               {"E_V", "potential_energy_snapshot"},
                                               {"E", "total_energy_snapshot"}};
  return kinds;
}

ScalarMatter::ScalarMatter(const Physics& physics, const std::shared_ptr<const Decomposition>& lattice,
                           bool second_copy)
    : physics_(physics),
      lattice_(lattice),
      fields_(*physics.model, physics.precision, lattice, physics.geometry.dx, physics.facts.units.alpha, second_copy),
      transform_(lattice, bytes_of(physics.precision)),
      meter_(transform_, physics.geometry, physics.spectra) {
  if (physics.spectra.occupation_numbers)
    unit_meter_.emplace(transform_, physics.geometry, SpectrumSettings{.with_spread = physics.spectra.with_spread});
}

void ScalarMatter::start(double a, double a_dot) {
  start_scalars(fields_, transform_, physics_, a, a_dot);
  if (!physics_.has_fluctuations() || physics_.facts.field_noise == 0) return;
  const bool single = physics_.precision == Precision::single;
  const double epsilon = single ? std::numeric_limits<float>::epsilon() : std::numeric_limits<double>::epsilon();
  const std::vector<FieldMoments> measured = moments({a, 0}).fields;
  for (int f = 0; f < fields_.count(); ++f) {
    const double roundings = std::sqrt(measured[f].phi.variance) / (epsilon * std::abs(measured[f].phi.mean));
    if (roundings < safe_roundings)
      warn(concat("the initial fluctuations of scalar ", f, " are only ", std::round(10 * roundings) / 10,
                  " times the rounding of its mean in ", single ? "float" : "double",
                  ", so rounding noise competes with the vacuum.", single ? " Use precision = double." : ""));
  }
}

std::vector<NamedBlock> ScalarMatter::state() {
  std::vector<NamedBlock> arrays;
  for (int f = 0; f < fields_.count(); ++f) {
    arrays.push_back({name_of(f) + "(x)", fields_.phi(f)});
    arrays.push_back({concat("pi_", name_of(f), "(x)"), fields_.pi(f)});
  }
  return arrays;
}

std::vector<double> ScalarMatter::mean_curvatures() {
  ExactSums& sums = ExactSums::reusable(fields_.count());
  fields_.kernels().add_curvatures(fields_.observe({}), sums.sink());
  std::vector<double> curvatures = sums.collect(lattice_->ranks);
  for (double& curvature : curvatures) curvature /= physics_.geometry.sites();
  return curvatures;
}

std::vector<std::string> ScalarMatter::series_names() const {
  std::vector<std::string> names(fields_.count());
  for (int f = 0; f < fields_.count(); ++f) names[f] = name_of(f);
  for (const std::string& name : diagnostic_names(physics_.diagnostics, fields_.count())) names.push_back(name);
  return names;
}

std::vector<SpectrumName> ScalarMatter::spectrum_names() const {
  std::vector<SpectrumName> names;
  for (int f = 0; f < fields_.count(); ++f) {
    names.push_back({name_of(f), physics_.spectra.unbinned});
    if (unit_meter_) names.push_back({"ON_" + name_of(f)});
  }
  return names;
}

ScalarMatter::AllMoments ScalarMatter::moments(const Moment& moment) {
  const Observation state = fields_.observe(moment);
  const std::size_t count = fields_.count();
  ExactSums& sums = ExactSums::reusable(moment_sums * fields_.count() + physics_.model->terms());
  std::vector<double> typical(2 * count, 0);
  TuningContext tuning = fields_.begin_tuning("scalars.moments");
  const auto sum_over = [&](const Box<3>& sites) {
    fields_.kernels().add_moments(tuning, state, sites, typical, sums.sink());
    return sums.collect(lattice_->ranks);
  };

  const std::vector<double> at_origin = sum_over(lattice_->ranks.rank() == 0 ? Box<3>{{}, {1, 1, 1}} : Box<3>{});
  for (std::size_t f = 0; f < count; ++f) {
    typical[2 * f] = at_origin[moment_sums * f + sum_phi];
    typical[2 * f + 1] = at_origin[moment_sums * f + sum_pi];
  }
  std::vector<double> means = sum_over({{}, state.grid.extents});
  for (double& mean : means) mean /= physics_.geometry.sites();

  const auto about = [](double centre, double offset, double offset_squared) {
    return Moments{centre + offset, std::max(offset_squared - offset * offset, 0.0)};
  };
  AllMoments all{{}, {&means[moment_sums * count], means.data() + means.size()}};
  for (std::size_t f = 0; f < count; ++f) {
    const double* const own = &means[moment_sums * f];
    all.fields.push_back({about(typical[2 * f], own[sum_phi], own[sum_phi_squared]),
                          about(typical[2 * f + 1], own[sum_pi], own[sum_pi_squared]),
                          own[sum_gradient_squared] / std::pow(physics_.geometry.dx, 2)});
  }
  return all;
}

Averages ScalarMatter::averages(const Moment& moment) {
  const AllMoments all = moments(moment);
  const double a = moment.a;
  const double to_derivative = std::pow(a, physics_.facts.units.alpha - 3);
  Averages averages;
  for (int f = 0; f < fields_.count(); ++f) {
    const auto& [phi, pi, gradient_squared] = all.fields[f];
    averages.rows.push_back({name_of(f),
                             {{"<phi>", "f_star", phi.mean},
                              {"<pi>", derivative_unit, to_derivative * pi.mean},
                              {"<phi^2>", "f_star^2", phi.mean_square()},
                              {"<pi^2>", energy_unit, to_derivative * to_derivative * pi.mean_square()},
                              {"rms(phi)", "f_star", std::sqrt(phi.variance)},
                              {"rms(pi)", derivative_unit, to_derivative * std::sqrt(pi.variance)}}});
    averages.sums.kinetic += pi.mean_square() / 2;
    averages.sums.gradient += gradient_squared / 2;
    averages.energies.push_back({concat("E^kin_scal", f), energy_unit, pi.mean_square() / (2 * std::pow(a, 6))});
    averages.energies.push_back({concat("E^grad_scal", f), energy_unit, gradient_squared / (2 * a * a)});
  }
  for (std::size_t j = 0; j < all.terms.size(); ++j) {
    averages.sums.potential += all.terms[j];
    averages.energies.push_back({concat("Vpot_term_", j), energy_unit, all.terms[j]});
  }
  return averages;
}

std::vector<Row> ScalarMatter::diagnostics(const Averages& averages) {
  std::vector<Block> phi;
  std::vector<double> means;
  for (int f = 0; f < fields_.count(); ++f) {
    phi.push_back(fields_.phi_to_read(f));
    means.push_back(averages.rows[f].quantities[0].value);
  }
  return diagnostic_rows(physics_, *lattice_, phi, means);
}

void ScalarMatter::write(const Observation& state, const Density& density) {
  TuningContext tuning = fields_.begin_tuning("scalars.density");
  fields_.kernels().write(tuning, state, density, transform_.sites());
}

void ScalarMatter::write(const Observation& state, int field, const Density::OfField& weights) {
  if (weights.phi == 1 && weights.pi == 0) return copy_block(transform_.sites(), fields_.phi_to_read(field));
  Density density{std::vector<Density::OfField>(fields_.count())};
  density.fields[field] = weights;
  write(state, density);
}

std::vector<SpectrumSet> ScalarMatter::spectra(const Moment& moment, double a_dot) {
  const std::vector<double> curvatures = unit_meter_ ? mean_curvatures() : std::vector<double>();
  const Observation state = fields_.observe(moment);
  const auto spectrum_of = [&](int field, const Density::OfField& weights) {
    write(state, field, weights);
    transform_.forward();
    return meter_.measure(transform_);
  };
  const std::vector<SpectrumName> names = spectrum_names();
  const double to_derivative = std::pow(moment.a, physics_.facts.units.alpha - 3);
  std::vector<SpectrumSet> sets;
  for (int f = 0; f < fields_.count(); ++f) {
    sets.push_back({names[sets.size()],
                    meter_.bins(),
                    {named(spectrum_of(f, {.phi = 1}), "phi", "f_star^2"),
                     named(spectrum_of(f, {.pi = to_derivative}), "pi", energy_unit)}});
    if (unit_meter_)
      sets.push_back(
          {names[sets.size()], unit_meter_->bins(), {occupation_number(state, f, moment.a, a_dot, curvatures[f])}});
  }
  return sets;
}

Spectrum ScalarMatter::occupation_number(const Observation& state, int field, double a, double a_dot,
                                         double curvature) {
  const Geometry& geometry = physics_.geometry;
  const ProgramUnits& units = physics_.facts.units;
  const double scale = std::pow(units.f_star / units.omega_star, 2) * std::pow(geometry.dx, geometry.dimensions) /
                       geometry.sites() * a * a / (2 * geometry.slice_coefficient());
  std::vector<double> field_weights;
  std::vector<double> velocity_weights;
  for (const double k : unit_meter_->bins().k_mean) {
    const double omega = std::sqrt(k * k + a * a * curvature);
    const double weight = scale / std::pow(k, 3 - geometry.dimensions);
    field_weights.push_back(weight * omega);
    velocity_weights.push_back(weight * std::pow(a, 2 * (1 - units.alpha)) / omega);
  }
  const auto power_of = [&](const Density::OfField& quantity, const std::vector<double>& weights) {
    write(state, field, quantity);
    transform_.forward();
    return unit_meter_->weighted_power(transform_, weights);
  };
  Spectrum occupation = power_of({.phi = 1}, field_weights);
  const Spectrum velocity = power_of({.phi = a_dot / a, .pi = std::pow(a, units.alpha - 3)}, velocity_weights);
  for (std::size_t bin = 0; bin < occupation.value.size(); ++bin) occupation.value[bin] += velocity.value[bin];
  return named(occupation, "n", "1");
}

void ScalarMatter::snapshot(const std::string& label, const Moment& moment,
                            const std::function<void(const NamedBlock&)>& take) {
  const Observation state = fields_.observe(moment);
  const bool total = label == "E";
  const Density::OfField weights{
      .phi = label == "S" ? 1.0 : 0.0,
      .pi_squared = total || label == "E_S_K" ? 0.5 / std::pow(moment.a, 6) : 0,
      .gradient_squared = total || label == "E_S_G" ? 0.5 / std::pow(moment.a * physics_.geometry.dx, 2) : 0};
  if (total || label == "E_V") {
    write(state, {std::vector(fields_.count(), weights), 1});
    return take({total ? "E_Total" : label, transform_.sites()});
  }
  for (int f = 0; f < fields_.count(); ++f) {
    write(state, f, weights);
    take({concat(label, "_", f), transform_.sites()});
  }
}

}  // namespace templat::detail
