#include "templat/physics/scalars/scalar_physics.hpp"

#include <cmath>

#include "templat/core/errors.hpp"
#include "templat/cosmology/model_setup.hpp"
#include "templat/physics/scalars/potential_at.hpp"

namespace templat {

double ModelSetup::initial_amplitude(int field) const {
  return facts_.part<detail::ScalarFacts>().amplitudes.at(field);
}

void ModelSetup::couple_to_curvature(int field) {
  auto& scalars = facts_.part<detail::ScalarFacts>();
  if (!scalars.is_alone || field < 0 || field >= scalars.content.singlets)
    throw InputError("the model calls couple_to_curvature(", field,
                     "). That needs a real scalar, in a model with no other fields.");
  scalars.xis.resize(scalars.content.singlets);
  scalars.xis[field] = 1;
}

void ModelSetup::name_fields(const std::vector<std::string>& names) {
  const int count = facts_.part<detail::ScalarFacts>().content.variables();
  if (std::ssize(names) != count || !std::all_of(names.begin(), names.end(), detail::is_name))
    throw InputError("the model's name_fields must list ", count, " names of letters, digits and _.");
  facts_.names = names;
}

namespace detail {

std::vector<Key> homogeneous_keys() {
  return {{"initial_amplitudes", "required",
           "This list gives the homogeneous value of each real scalar at the start, in GeV. The models of defects "
           "start around zero, and do not use it.",
           KeyRole::origin},
          {"initial_momenta", "0", "This list gives the derivative of each of those values by cosmic time, in GeV².",
           KeyRole::origin},
          {"cmplx_field_initial_norm", "required",
           "This list gives the homogeneous norm of each complex scalar at the start, in GeV.", KeyRole::origin},
          {"SU2Doublet_initial_norm", "required",
           "This list gives the homogeneous norm of each SU(2) doublet at the start, in GeV.", KeyRole::origin},
          {"cmplx_momentum_initial_norm", "required",
           "This list gives the derivative of each complex scalar's norm by cosmic time, in GeV². It is negative if "
           "the norm is falling.",
           KeyRole::origin},
          {"SU2Doublet_initial_momenta_norm", "required",
           "This list gives the derivative of each doublet's norm by cosmic time, in GeV². It is negative if the norm "
           "is falling.",
           KeyRole::origin}};
}

void read_homogeneous_start(Parameters& parameters, ScalarFacts& scalars) {
  Input input(parameters, homogeneous_keys());
  const auto read = [&](int count, const char* amplitudes, const char* momenta) {
    if (count == 0) return;
    for (const double value : input.reals(amplitudes, count)) scalars.amplitudes.push_back(value);
    for (const double value : input.reals(momenta, count)) scalars.momenta.push_back(value);
  };
  read(scalars.content.singlets, "initial_amplitudes", "initial_momenta");
  read(scalars.content.complex_scalars, "cmplx_field_initial_norm", "cmplx_momentum_initial_norm");
  read(scalars.content.doublets, "SU2Doublet_initial_norm", "SU2Doublet_initial_momenta_norm");
}

void add_coupled_matter(const double* sums, double a, MeanMatter& matter) {
  matter.per_hubble_squared += 3 * sums[xi_square];
  matter.per_hubble += 6 * sums[xi_product] / std::pow(a, 3);
  matter.extra_trace += 12 * (sums[xi_kinetic] / std::pow(a, 6) - sums[xi_gradient] / (a * a)) - 6 * sums[xi_virial];
  matter.trace_per_ricci -= sums[xi_trace_square];
}

std::vector<double> ScalarPhysics::initial_variables() const {
  std::vector<double> variables(content.variables());
  for (int f = 0; f < content.variables(); ++f) variables[f] = std::pow(initial_phi(f), f < content.singlets ? 1 : 2);
  return variables;
}

double ScalarPhysics::part_of(int k, int c, double norm) const {
  // Equal parts have exactly no charge.
  if (k >= content.complex_scalars || phases[k] == std::numbers::pi / 4)
    return norm / std::sqrt(content.parts_of_charged(k));
  return norm * (c == 0 ? std::cos(phases[k]) : std::sin(phases[k]));
}

std::vector<double> ScalarPhysics::arguments_for(const std::vector<double>& variables) const {
  std::vector<double> arguments(variables.begin(), variables.begin() + content.singlets);
  for (int k = 0; k < content.charged(); ++k) {
    const int f = content.singlets + k;
    const double norm = std::copysign(std::sqrt(variables[f]), initial_phi(f));
    if (content.passes_parts(k))
      arguments.insert(arguments.end(), {part_of(k, 0, norm), part_of(k, 1, norm)});
    else
      arguments.push_back(variables[f]);
  }
  return arguments;
}

double ScalarPhysics::initial_mass_squared(int k, int c) const {
  const HomogeneousPotential potential = initial_potential();
  const int at = content.argument_of(k);
  if (content.passes_parts(k)) return potential.curvature[at + c] / 2;
  const double norm_squared = initial_variables()[content.singlets + k];
  const bool has_equal_parts = part_of(k, 0, 1) == part_of(k, 1, 1);
  const double own =
      has_equal_parts ? norm_squared / content.parts_of_charged(k) : norm_squared * std::pow(part_of(k, c, 1), 2);
  return radial_mass_squared(own, potential.gradient[at], potential.curvature[at]);
}

void ScalarPhysics::add_homogeneous_matter(double a, MeanMatter& matter) const {
  const HomogeneousPotential potential = initial_potential();
  matter.add(potential.value, -1);
  for (int f = 0; f < content.variables(); ++f)
    matter.add(initial_metric(f) * std::pow(initial_pi(f, a), 2) / (f < content.singlets ? 2 : 1) / std::pow(a, 6), 1);
  for (int f = 0; f < content.singlets; ++f)
    for (int other = f + 1; other < content.end_of_metric_row(f); ++other)
      matter.add(
          potential.metric[content.metric_entry(f, other)] * initial_pi(f, a) * initial_pi(other, a) / std::pow(a, 6),
          1);
  for (int f = 0; f < std::ssize(xis); ++f) {
    const double xi = xis[f];
    const double phi = initial_phi(f);
    const double pi = initial_pi(f, a);
    const std::array<double, coupled_sums> sums{xi * pi * pi / 2,
                                                0,
                                                xi * phi * potential.gradient[f],
                                                xi * phi * phi,
                                                xi * phi * pi,
                                                xi * (6 * xi - 1) * phi * phi};
    add_coupled_matter(sums.data(), a, matter);
  }
}

Eigensystem ScalarPhysics::normal_modes(const std::vector<double>& phi, const std::vector<double>& curvatures) const {
  const int count = content.singlets;
  const std::vector<double> entries = model->at(phi).metric;
  std::vector<double> second = model->second_derivatives(phi);
  for (std::size_t f = 0; f < curvatures.size(); ++f) second[f * (count + 1)] = curvatures[f];
  std::vector<double> metric(second.size());
  for (int at = 0; at < count * count; ++at) metric[at] = entries[content.metric_entry(at / count, at % count)];
  return eigensystem_of(second, metric, count);
}

std::vector<double> ScalarPhysics::masses_squared(const std::vector<double>& variables) const {
  if (content.has_full_metric > 0) return normal_modes(variables).values;
  const std::vector<double> arguments = arguments_for(variables);
  const HomogeneousPotential potential = model->at(arguments);
  std::vector<double> masses(content.variables());
  for (int f = 0; f < content.variables(); ++f)
    masses[f] = mass_squared_of(content, f, arguments, potential.gradient, potential.curvature);
  for (std::size_t f = 0; f < potential.metric.size(); ++f) masses[f] /= potential.metric[f];
  if (vector_mass_squared) masses.push_back(vector_mass_squared(variables));
  return masses;
}

std::vector<double> ScalarPhysics::initial_masses_squared() const {
  std::vector<double> variables = initial_variables();
  if (vacuum) variables[0] = *vacuum;
  return masses_squared(variables);
}

std::vector<KeyOfField> keys_of_fields(Parameters& parameters, const std::vector<std::string>& names,
                                       const std::string& stem, bool derivatives) {
  for (const std::string& name : names)
    for (const char* ending : {"", "_dot"}) parameters.reserve(concat(stem, ".", name, ending));
  std::vector<KeyOfField> found;
  for (int f = 0; f < std::ssize(names); ++f)
    for (const bool derivative : {false, true})
      if (const std::string key = concat(stem, ".", names[f], derivative ? "_dot" : "");
          (derivatives || !derivative) && parameters.given(key))
        found.push_back({key, f, derivative});
  return found;
}

}  // namespace detail
}  // namespace templat
