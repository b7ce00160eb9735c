#include "templat/physics/gauge/gauge_keys.hpp"

#include <algorithm>

#include "templat/core/errors.hpp"
#include "templat/physics/gauge/coupling_keys.hpp"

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

void read_u1_start(Input& input, GaugeFields& fields, bool from_saved_state) {
  const GaugeContent& content = fields.content;
  enum { usual, with_matter, plane_waves, zero_b, bunch_davies, network, white_noise, both_vacua, vacuum };
  const int type = input.choice(
      "ICtype_U1", {"Default", "RandomWithMatter", "PlaneWaves", "PlaneWavesZeroB", "BunchDavisTransverseU1",
                    "DefectsNetwork", "DefectsWhiteNoise", "BunchDavisWithMatter", "Vacuum"});
  const bool is_network = type == network || type == white_noise;
  const std::vector<double>& couplings = fields.u1_couplings;
  const bool has_charges =
      content.complex_scalars > 0 || std::any_of(couplings.begin(), couplings.end(), [](double e) { return e != 0; });
  if (type == plane_waves)
    input.reject("ICtype_U1", "has no definition. Use PlaneWavesZeroB, or BunchDavisTransverseU1 to have B too.");
  if (is_network) fields.complex_network = type == network ? NetworkStart::correlated : NetworkStart::white;
  if (is_network && content.complex_scalars == 0)
    input.reject("ICtype_U1", "needs a complex scalar, which this model lacks. Use Default.");
  const GaugeModes of_plain_fields =
      type == bunch_davies || type == both_vacua || (type == usual && !has_charges && content.axions > 0)
          ? GaugeModes::massless_vacuum
      : type == zero_b || (type == usual && !has_charges) ? GaugeModes::electric_vacuum
                                                          : GaugeModes::none;
  for (int g = 0; g < content.u1_fields; ++g) {
    const bool is_coupled = content.with_function.has(g) || content.with_mass.has(g);
    fields.starts.push_back(type == vacuum || (type == usual && is_coupled) ? GaugeModes::vacuum : of_plain_fields);
  }
  fields.homogeneous_complex = of_plain_fields != GaugeModes::none && type != both_vacua;
  const std::string for_both = " For the vacuum of both, set ICtype_U1 = BunchDavisWithMatter.";
  if (!from_saved_state && fields.homogeneous_complex && content.complex_scalars > 0)
    input.parameters().warn("ICtype_U1", "leaves the complex scalars without fluctuations." + for_both);
  if (!from_saved_state && type == usual && fields.starts[0] == GaugeModes::none && content.axions > 0)
    input.parameters().warn(
        "ICtype_U1",
        "gives the charged fields their vacuum, and none to the gauge field that the axion amplifies." + for_both);
}

void read_su2_start(Input& input, GaugeFields& fields) {
  const GaugeContent& content = fields.content;
  enum { usual, with_matter, plane_waves, zero_b, vacuum };
  const int type =
      input.choice("ICtype_SU2", {"Default", "RandomWithMatter", "PlaneWaves", "PlaneWavesZeroB", "Vacuum"});
  if (type == plane_waves) input.reject("ICtype_SU2", "has no definition. Use PlaneWavesZeroB.");
  const bool is_coupled = content.with_function.has(content.su2()) || content.su2_axions > 0;
  fields.starts.push_back(type == vacuum || (type == usual && is_coupled) ? GaugeModes::vacuum
                          : type == zero_b                                ? GaugeModes::electric_vacuum
                                                                          : GaugeModes::none);
  fields.start_turns_links = fields.starts.back() == GaugeModes::vacuum && fields.universe().allows_fluctuations();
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
       {"ICtype_U1", "Default",
        "This chooses how the U(1) fields start. `RandomWithMatter` gives the charged scalars their vacuum "
        "fluctuations, and the gauge field only the electric field that the Gauss law then demands. `PlaneWavesZeroB` "
        "adds transverse vacuum modes to the electric field, and `BunchDavisTransverseU1` adds them to the potential A "
        "too; with either, the complex scalars start homogeneous. `BunchDavisWithMatter` gives both the gauge field "
        "and the complex scalars their vacuum. `DefectsNetwork` and `DefectsWhiteNoise` start the complex scalars so "
        "that strings form. `Vacuum` gives the charged scalars their vacuum, and each U(1) field [that of its kinetic "
        "function and mass](couplings.md#the-vacuum). `Default` means `Vacuum` for a field that has either. For the "
        "others it means `RandomWithMatter` if any field is charged. Otherwise it means "
        "`BunchDavisTransverseU1` in a model with an axion, and `PlaneWavesZeroB` in one without.",
        KeyRole::start},
       {"ICtype_SU2", "Default",
        "This chooses how the SU(2) field starts. `RandomWithMatter` gives it only the electric field that the Gauss "
        "law demands, and `PlaneWavesZeroB` adds transverse vacuum modes to that. With either, the links start at 1, "
        "unless a [start of their own](formulas.md#charged-fields-and-gauge-fields) turns them. `Vacuum` gives [the "
        "vacuum](couplings.md#the-vacuum) to the links too. `Default` means `Vacuum` if the field has a kinetic "
        "function or an axion, and `RandomWithMatter` otherwise.",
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
  declare_coupling_keys(keys);
}

void read_gauge_keys(Input& input, GaugeFields& fields, ScalarPhysics& scalars, bool from_saved_state) {
  read_u1_couplings(input, fields);
  read_su2_coupling(input, fields);
  note_charges(input, fields, scalars);
  if (fields.content.u1_fields + fields.content.su2_fields > 0 && input.has("netCharge"))
    fields.net_charge = static_cast<NetCharge>(input.choice("netCharge", {"refuse", "background", "remove"}));
  if (fields.content.u1_fields > 0) read_u1_start(input, fields, from_saved_state);
  if (fields.content.su2_fields > 0) read_su2_start(input, fields);
  fields.start_needs_gauss_laws =
      fields.start_turns_links || fields.content.with_mass.count + fields.content.su2_axions > 0;
  read_coupling_keys(input, fields, scalars, from_saved_state);
  if (fields.universe().geometry.radius > 1)
    input.reject("laplacianOrder", "must be 2 unless all fields are real scalars, without a metric.");
  fields.wants_helicities = read_helicities(input, fields.content.u1_fields);
}

void refuse_gauge_keys(Input& input) {
  for (const char* stem : {"CSU1", "SU2DoubletU1", "SU2DoubletSU2"}) read_charges(input, stem, 0);
  read_helicities(input, 0);
}

}  // namespace templat::detail
