#include "templat/cosmology/settings.hpp"

namespace templat::detail {

std::vector<double> Physics::initial_variables() const {
  std::vector<double> variables(facts.content.variables());
  for (int f = 0; f < facts.content.variables(); ++f)
    variables[f] = std::pow(initial_phi(f), f < facts.content.singlets ? 1 : 2);
  return variables;
}

EnergySums Physics::homogeneous_sums(double a) const {
  EnergySums sums{.potential = initial_potential().value};
  for (int f = 0; f < facts.content.variables(); ++f)
    sums.kinetic += initial_metric(f) * std::pow(initial_pi(f, a), 2) / (f < facts.content.singlets ? 2 : 1);
  for (int f = 0; f < std::ssize(facts.xis); ++f) {
    const double xi = facts.xis[f];
    const double phi = initial_phi(f);
    sums.coupled.kinetic += xi * std::pow(initial_pi(f, a), 2) / 2;
    sums.coupled.virial += xi * phi * initial_potential().gradient[f];
    sums.coupled.square += xi * phi * phi;
    sums.coupled.product += xi * phi * initial_pi(f, a);
    sums.coupled.trace_square += xi * (6 * xi - 1) * phi * phi;
  }
  return sums;
}

double Physics::vector_mass_squared(const std::vector<double>& variables) const {
  const Content& content = facts.content;
  double sum = 0;
  for (int k = 0; k < content.charged(); ++k) {
    double couplings_squared = k < content.complex_scalars ? 0 : std::pow(facts.su2_coupling / 2, 2);
    for (int g = 0; g < content.u1_fields; ++g) couplings_squared += std::pow(facts.u1_coupling(k, g), 2);
    sum += 2 * beta() * couplings_squared * variables[content.singlets + k];
  }
  return sum;
}

std::vector<double> Physics::initial_masses_squared() const {
  std::vector<double> variables = initial_variables();
  if (facts.content.has_defects()) variables[0] = facts.content.local_strings > 0 ? 0.5 : 1;
  return masses_squared(variables);
}

std::vector<double> Physics::masses_squared(const std::vector<double>& variables) const {
  const HomogeneousPotential start = model->at(variables);
  std::vector<double> masses = start.curvature;
  for (int f = facts.content.singlets; f < facts.content.variables(); ++f)
    masses[f] = radial_mass_squared(variables[f], start.gradient[f], start.curvature[f]);
  for (std::size_t f = 0; f < start.metric.size(); ++f) masses[f] /= start.metric[f];
  if (!facts.content.only_singlets()) masses.push_back(vector_mass_squared(variables));
  return masses;
}

}  // namespace templat::detail
