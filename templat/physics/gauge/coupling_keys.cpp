#include "templat/physics/gauge/coupling_keys.hpp"

#include "templat/core/errors.hpp"
#include "templat/core/log.hpp"
#include "templat/io/text.hpp"

namespace templat::detail {
namespace {

constexpr const char* su2_axion_key = "alphaLambda_AxionSU2";
constexpr const char* reference_key = "axionReference";
constexpr const char* jumps = "the electric field of SU(2) will jump, since the stored momenta hold that key";

void read_u1_axion(Input& input, GaugeFields& fields, ScalarPhysics& scalars) {
  const Universe& universe = fields.universe();
  fields.axion_coupling =
      input.real("alphaLambda_AxionU1") * input.real("gAxionU1") * universe.units.f_star / planck_mass;
  fields.linear_until = universe.t0 + input.real("tNonLinearAxionU1");
  scalars.chiral_coupling = fields.axion_coupling;
  scalars.first_is_homogeneous = scalars.has_default_start;

  if (scalars.first_is_homogeneous && scalars.external[0])
    input.reject("ext_PS0", "cannot be used with this start. Set ICtype_S = RandomWithMatter, or remove it.");
  if (universe.expansion.driven)
    input.reject("fixedBackground", "must be true for a potential that depends on time, with an axion.");
}

void read_su2_axion(Input& input, GaugeFields& fields) {
  const Universe& universe = fields.universe();
  fields.axion_coupling =
      (input.is_kept(su2_axion_key) ? input.real(su2_axion_key) : 1) * universe.units.f_star / planck_mass;
  if (input.has(reference_key)) fields.given_reference = input.real(reference_key);
  fields.initial_axion = &fields.state.numbers[initial_axion_number];
}

/// A model's code may take another branch elsewhere, so this looks at some points around the start too.
bool have_scalars(const GaugeFields& fields) {
  for (const double shift : {0.0, 1e-3, -1e-3, 1.0, -1.0, 1e3, -1e3}) {
    std::vector<double> variables = fields.scalars.initial_variables();
    for (double& variable : variables) variable += shift;
    if (fields.couplings_at(variables).vary) return true;
  }
  return false;
}

/// The longitudinal modes are smaller or larger than the others by the ratio of the mass to their k.
void require_mass_above_rounding(Input& input, const Universe& universe, int field, double mass_squared) {
  const double least = 100 * epsilon_of(universe.precision) * std::sqrt(12) / universe.geometry.dx;
  if (universe.a0 * std::sqrt(mass_squared) >= least) return;
  const std::string file = input.parameters().resolved("modelFile");
  throw InputError(file.empty() ? "the model" : file, ": the mass of U1_", field, " is ", std::sqrt(mass_squared),
                   " at the start. On this lattice, rounding would swamp the longitudinal modes of a mass below ",
                   format_number(least / universe.a0, 2), ". Leave the mass out",
                   universe.precision == Precision::single ? ", or use precision = double." : ".");
}

void check_couplings(Input& input, const GaugeFields& fields, bool from_saved_state) {
  const GaugeContent& content = fields.content;
  const HomogeneousCouplings start = fields.couplings_at(fields.scalars.initial_variables());
  if (start.has_function_on_axion)
    throw InputError(
        "the model's gauge_metric gives a kinetic function to the gauge field of its axion, whose "
        "equations have none. Return the number 1 for that field.");
  const auto require_positive = [&](int coupling, double value) {
    if (value > 0 && std::isfinite(value)) return;
    const std::string file = input.parameters().resolved("modelFile");
    throw InputError(file.empty() ? "the model" : file, ": ", name_of_coupling(content, coupling), " is ", value,
                     " at the start. It must be positive, and can hold only real scalars and constants. Change its "
                     "formula, its parameters or initial_amplitudes.");
  };
  // A saved state is checked at its own sites.
  for (int field = 0; field < std::ssize(start.functions) && !from_saved_state; ++field) {
    if (content.with_function.has(field)) require_positive(content.function_of(field), start.functions[field]);
    if (!content.with_mass.has(field)) continue;
    require_positive(content.mass_of(field), start.masses_squared[field]);
    require_mass_above_rounding(input, fields.universe(), field, start.masses_squared[field] / start.functions[field]);
  }
  if (fields.universe().scheme.family == Scheme::Family::leapfrog && content.axions + content.su2_axions == 0 &&
      have_scalars(fields))
    input.reject(
        "evolver",
        "must be a Verlet or Runge-Kutta evolver, such as VV2, because a kinetic function or a mass that holds "
        "a scalar needs the fields and the momenta at the same time.");
}

}  // namespace

void declare_coupling_keys(Keys& keys) {
  const std::string broken = "the fields will not obey the Gauss law";
  keys.add(
      "Gauge fields",
      {{"alphaLambda_AxionU1", "1",
        "This pure number, times `gAxionU1`, is the α_Λ in the coupling (α_Λ/4)(φ/m_p) F F̃ of an axion φ to a U(1) "
        "field. A model with an axion needs a Runge-Kutta evolver.",
        KeyRole::physics, broken},
       {"gAxionU1", "1", "This pure number multiplies `alphaLambda_AxionU1`. Only their product matters.",
        KeyRole::physics, broken},
       {"tNonLinearAxionU1", "-1",
        "For this much program time after `t0` the run is in the linear regime, in which the gauge field acts neither "
        "on the axion nor on the expansion. With a negative value, it acts on both from the start."}});
  keys.add_giving_way(
      "Gauge fields",
      {{su2_axion_key, "1",
        "This pure number is the α_Λ in the [coupling of an axion to SU(2)](couplings.md#an-axion-with-su2). Such a "
        "model needs a Runge-Kutta evolver.",
        KeyRole::physics, jumps},
       {reference_key, "",
        "The coupling to SU(2) holds the axion less this value, in units of f⋆. Without the key it is the axion's mean "
        "at the start. Results depend on it only through errors of the lattice, so vary it to see those.",
        KeyRole::physics, jumps}});
}

void read_coupling_keys(Input& input, GaugeFields& fields, ScalarPhysics& scalars, bool from_saved_state) {
  if (fields.content.axions > 0) read_u1_axion(input, fields, scalars);
  if (fields.content.su2_axions > 0) read_su2_axion(input, fields);
  if (fields.homogeneous_couplings && input.all_good()) check_couplings(input, fields, from_saved_state);
}

void warn_of_new_reference(const SavedRun& saved, const GaugeFields& fields) {
  if (fields.given_reference && saved.parameter(reference_key).empty() &&
      *fields.given_reference != saved.numbers.at(initial_axion_number))
    warn(concat(reference_key, " differs from that of ", saved.path, ", so ", jumps, "."));
}

std::string name_of_coupling(const GaugeContent& content, int coupling) {
  const bool is_function = coupling < content.with_function.count;
  const GaugeFieldSet& fields = is_function ? content.with_function : content.with_mass;
  int field = 0;
  while (!fields.has(field) || (is_function ? content.function_of(field) : content.mass_of(field)) != coupling) ++field;
  return concat(is_function ? "the kinetic function of " : "the mass squared of ",
                field == content.su2() ? "SU2" : concat("U1_", field));
}

}  // namespace templat::detail
