#include "templat/physics/gauge/gauge_keys.hpp"

#include <algorithm>

#include "templat/core/errors.hpp"

namespace templat::detail {
namespace {

/// CosmoLattice's examples misspell these keys, and it then ignores them.
std::vector<double> read_charges(Input& input, const std::string& stem, std::size_t count) {
  const std::string key = stem + "_charges";
  const std::string misspelt = stem + "Charges";
  const bool is_misspelt = input.parameters().has_spelling(misspelt);
  input.parameters().alias(misspelt, key);
  if (count == 0) return {};
  std::vector<double> charges = input.reals(key, count);
  if (is_misspelt && charges != std::vector<double>(count, 1))
    input.warn_if_given(key,
                        concat("is used as given. CosmoLattice ignores the spelling ", misspelt, ", and takes 1."));
  return charges;
}

void read_u1_couplings(Input& input, GaugeFields& fields) {
  const GaugeContent& content = fields.content;
  const auto couplings = content.u1_fields > 0 ? input.reals("gU1s", content.u1_fields) : std::vector<double>();
  const auto read_pairs = [&](const char* stem, int first, int last) {
    const auto begin = fields.u1_couplings.begin() + std::ptrdiff_t{first} * content.u1_fields;
    const auto end = fields.u1_couplings.begin() + std::ptrdiff_t{last} * content.u1_fields;
    const std::vector<double> charges = read_charges(input, stem, std::count(begin, end, 1.0));
    auto charge = charges.begin();
    for (auto pair = begin; pair != end; ++pair)
      if (*pair != 0) *pair = *charge++ * couplings[(pair - begin) % content.u1_fields];
  };
  read_pairs("CSU1", 0, content.complex_scalars);
  read_pairs("SU2DoubletU1", content.complex_scalars, content.charged());
}

void read_su2_coupling(Input& input, GaugeFields& fields) {
  const GaugeContent& content = fields.content;
  const std::vector<double> charges =
      read_charges(input, "SU2DoubletSU2", static_cast<std::size_t>(content.su2_fields) * content.doublets);
  if (content.su2_fields == 0) return;
  const double coupling = input.reals("gSU2s", 1)[0];
  fields.su2_coupling = coupling * (charges.empty() ? 1 : charges[0]);
  if (fields.su2_coupling == 0)
    input.reject(coupling == 0 ? "gSU2s" : "SU2DoubletSU2_charges",
                 "cannot be 0, because the links are divided by it. Give a small value instead.");
  if (std::adjacent_find(charges.begin(), charges.end(), std::not_equal_to<>()) != charges.end())
    input.reject("SU2DoubletSU2_charges", "must be the same for all doublets, since they share the links.");
}

void read_gauge_start(Input& input, GaugeFields& fields, bool from_saved_state) {
  const GaugeContent& content = fields.content;
  if (content.u1_fields > 0) {
    enum { usual, with_matter, plane_waves, zero_b, bunch_davies, network, white_noise, both_vacua };
    const int type = input.choice(
        "ICtype_U1", {"Default", "RandomWithMatter", "PlaneWaves", "PlaneWavesZeroB", "BunchDavisTransverseU1",
                      "DefectsNetwork", "DefectsWhiteNoise", "BunchDavisWithMatter"});
    const bool is_network = type == network || type == white_noise;
    const std::vector<double>& couplings = fields.u1_couplings;
    const bool has_charges =
        content.complex_scalars > 0 || std::any_of(couplings.begin(), couplings.end(), [](double e) { return e != 0; });
    if (type == plane_waves)
      input.reject("ICtype_U1", "has no definition. Use PlaneWavesZeroB, or BunchDavisTransverseU1 to have B too.");
    if (is_network) fields.complex_network = type == network ? NetworkStart::correlated : NetworkStart::white;
    if (is_network && content.complex_scalars == 0)
      input.reject("ICtype_U1", "needs a complex scalar, which this model lacks. Use Default.");
    fields.u1_start =
        type == bunch_davies || type == both_vacua || (type == usual && !has_charges && content.axions > 0)
            ? GaugeModes::vacuum
        : type == zero_b || (type == usual && !has_charges) ? GaugeModes::electric_vacuum
                                                            : GaugeModes::none;
    fields.homogeneous_complex = fields.u1_start != GaugeModes::none && type != both_vacua;
    const std::string for_both = " For the vacuum of both, set ICtype_U1 = BunchDavisWithMatter.";
    if (!from_saved_state && fields.homogeneous_complex && content.complex_scalars > 0)
      input.parameters().warn("ICtype_U1", "leaves the complex scalars without fluctuations." + for_both);
    if (!from_saved_state && type == usual && has_charges && content.axions > 0)
      input.parameters().warn(
          "ICtype_U1",
          "gives the charged fields their vacuum, and none to the gauge field that the axion amplifies." + for_both);
  }
  if (content.su2_fields > 0) {
    const int type = input.choice("ICtype_SU2", {"Default", "RandomWithMatter", "PlaneWaves", "PlaneWavesZeroB"});
    if (type == 2) input.reject("ICtype_SU2", "has no definition. Use PlaneWavesZeroB.");
    fields.su2_start = type == 3 ? GaugeModes::electric_vacuum : GaugeModes::none;
  }
}

void read_axion(Input& input, GaugeFields& fields, ScalarPhysics& scalars) {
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

/// Notes which fields have a charge, and refuses a potential that would not be gauge invariant.
void note_charges(Input& input, const GaugeFields& fields, ScalarPhysics& scalars) {
  const GaugeContent& content = fields.content;
  for (int k = 0; k < content.charged(); ++k) {
    bool is_charged = k >= content.complex_scalars && content.su2_fields > 0;
    for (int g = 0; g < content.u1_fields; ++g) is_charged = is_charged || fields.u1_coupling(k, g) != 0;
    scalars.is_charged[content.singlets + k] = is_charged;
  }
  for (const int k : scalars.with_parts)
    if (scalars.is_charged[content.singlets + k])
      input.reject("CSU1_charges", concat("gives a charge to ", scalars.names[content.singlets + k],
                                          ", but the potential holds its parts or its phase, and so is not gauge "
                                          "invariant. Set that charge to 0, or use only the norm."));
}

bool read_helicities(Input& input, int u1_fields) {
  const bool wanted = input.boolean("flagChiralPS");
  if (wanted && u1_fields == 0)
    input.reject("flagChiralPS", "needs a U(1) field, which this model lacks. Set it to false.");
  return wanted;
}

}  // namespace

void declare_gauge_keys(Keys& keys) {
  const std::string broken = "the fields will not obey the Gauss law";
  keys.add(
      "Gauge fields",
      {{"gU1s", "1", "This list gives the coupling of each U(1) field, as a pure number.", KeyRole::physics, broken},
       {"gSU2s", "1", "This is the coupling of the SU(2) field, as a pure number. It cannot be 0.", KeyRole::physics,
        broken},
       {"CSU1_charges", "1",
        "This list gives one charge, a pure number, for each pair of a complex scalar and a U(1) field that the model "
        "couples. All charges of the first scalar come first, then those of the second, and so on. The spelling "
        "`CSU1Charges` works too.",
        KeyRole::physics, broken},
       {"SU2DoubletU1_charges", "1",
        "This list gives the U(1) charges of the doublets, in the same order. The spelling `SU2DoubletU1Charges` works "
        "too.",
        KeyRole::physics, broken},
       {"SU2DoubletSU2_charges", "1",
        "This list gives the SU(2) charge of each doublet, as a pure number. All doublets must have the same one, and "
        "it cannot be 0. The spelling `SU2DoubletSU2Charges` works too.",
        KeyRole::physics, broken},
       {"alphaLambda_AxionU1", "1",
        "This pure number, times `gAxionU1`, is the α_Λ in the coupling (α_Λ/4)(φ/m_p) F F̃ of an axion φ to a U(1) "
        "field. A model with an axion needs a Runge-Kutta evolver.",
        KeyRole::physics, broken},
       {"gAxionU1", "1", "This pure number multiplies `alphaLambda_AxionU1`. Only their product matters.",
        KeyRole::physics, broken},
       {"tNonLinearAxionU1", "-1",
        "For this much program time after `t0` the run is in the linear regime, in which the gauge field acts neither "
        "on the axion nor on the expansion. With a negative value, it acts on both from the start."},
       {"ICtype_U1", "Default",
        "This chooses how the U(1) fields start. `RandomWithMatter` gives the charged scalars their vacuum "
        "fluctuations, and the gauge field only the electric field that the Gauss law then demands. `PlaneWavesZeroB` "
        "adds transverse vacuum modes to the electric field, and `BunchDavisTransverseU1` adds them to the potential A "
        "too; with either, the complex scalars start homogeneous. `BunchDavisWithMatter` gives both the gauge field "
        "and the complex scalars their vacuum. `DefectsNetwork` and `DefectsWhiteNoise` start the complex scalars so "
        "that strings form. `Default` means `RandomWithMatter` if any field is charged. Otherwise it means "
        "`BunchDavisTransverseU1` in a model with an axion, and `PlaneWavesZeroB` in one without.",
        KeyRole::start},
       {"ICtype_SU2", "Default",
        "This chooses how the SU(2) field starts. `Default` and `RandomWithMatter` give it only the electric field "
        "that the Gauss law demands, and `PlaneWavesZeroB` adds transverse vacuum modes to that. The links "
        "start at 1, with no magnetic field, unless a [start of their "
        "own](formulas.md#charged-fields-and-gauge-fields) turns them.",
        KeyRole::start},
       {"flagChiralPS", "false",
        "If true, the spectra include the two helicities of the potential A and of the electric field E, for each U(1) "
        "field.",
        KeyRole::measurement}});
  keys.add_giving_way(
      "Gauge fields",
      {{"netCharge", "refuse",
        "This chooses what happens if the [additions to the start](formulas.md#charged-fields-and-gauge-fields) leave "
        "a mean charge, which a periodic box cannot hold. "
        "`refuse` stops the run before it starts. `background` takes the mean from the charge of each U(1) field for "
        "the whole run, as a uniform background of the opposite sign would. "
        "`remove` adds the uniform rotation of the charged fields that cancels it.",
        KeyRole::start}});
}

void read_gauge_keys(Input& input, GaugeFields& fields, ScalarPhysics& scalars, bool from_saved_state) {
  read_u1_couplings(input, fields);
  read_su2_coupling(input, fields);
  note_charges(input, fields, scalars);
  if (fields.content.u1_fields + fields.content.su2_fields > 0 && input.has("netCharge"))
    fields.net_charge = static_cast<NetCharge>(input.choice("netCharge", {"refuse", "background", "remove"}));
  read_gauge_start(input, fields, from_saved_state);
  if (fields.content.axions > 0) read_axion(input, fields, scalars);
  if (fields.universe().geometry.radius > 1)
    input.reject("laplacianOrder", "must be 2 unless all fields are real scalars, without a metric.");
  fields.wants_helicities = read_helicities(input, fields.content.u1_fields);
}

void refuse_gauge_keys(Input& input) {
  for (const char* stem : {"CSU1", "SU2DoubletU1", "SU2DoubletSU2"}) read_charges(input, stem, 0);
  read_helicities(input, 0);
}

}  // namespace templat::detail
