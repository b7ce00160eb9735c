#include "templat/physics/fluid/fluid_keys.hpp"

#include "templat/physics/fluid/nucleation.hpp"

namespace templat_fluid {
namespace {

std::vector<Key> all_keys() {
  const char* const for_later_bubbles = "it holds only for bubbles of a scalar that have not been due yet";
  return {
      {"fluidEoS", "1/3",
       "The thermal pressure of the [fluid](fluids.md) is this number w times its thermal energy. It must be above 0 "
       "and at most 1, and it must be 1/3 in a model with a transition, `radiation` or `drag`."},
      {"fluidViscosity", "0", "This is the comoving kinematic shear viscosity ν, in units of 1/ω⋆."},
      {"fluidDensity", "1",
       "This is the homogeneous thermal energy density e of the fluid at the start, in units of f⋆²ω⋆². The keys "
       "`start.fluid_e` and `startSpectrum.fluid_e` add to it. The velocity is 0 unless "
       "[other keys](fluids.md#the-start) give one.",
       KeyRole::start},
      {"fluidTemperature", "1",
       "In a model with `radiation`, this temperature replaces `fluidDensity`. It is in units of √(f⋆ω⋆), and the "
       "critical bubble is solved for it.",
       KeyRole::physics, "the fluid stays as it was saved, and only the critical bubble changes"},
      {"fluidRepairLimit", "0.01",
       "The run fails if one stage of a step must [repair](fluids.md#repairs) more than this share of the sites.",
       KeyRole::schedule},
      {"nucleation", "none",
       "Bubbles of a [first-order transition](fluids.md#nucleation) appear in this way: `none`, `exponential`, "
       "`simultaneous` or `list`. In a Higgsless model the default is `exponential`.",
       KeyRole::physics, for_later_bubbles},
      {"nucleationRate", "1",
       "With `exponential`, the rate of nucleation grows as exp(βt), where β is this number, in units of ω⋆.",
       KeyRole::physics, for_later_bubbles},
      {"bubbleCount", "required", "With `simultaneous`, this many bubbles appear at `t0`, up to 10⁷.", KeyRole::physics,
       for_later_bubbles},
      {"bubbleList", "",
       "With `list`, this gives the time and then the coordinates of one bubble after another, in units of 1/ω⋆.",
       KeyRole::physics, for_later_bubbles},
      {"bubbleFile", "",
       "In place of `bubbleList`, this file has a row for each bubble, as `bubbles.txt` of an earlier run has. It may "
       "have 16 MiB.",
       KeyRole::physics, for_later_bubbles},
      {"wallSpeed", "required",
       "The walls of a Higgsless transition move at this share of the speed of light, which is above 0 and at most 1. "
       "With scalars it is only an estimate, from which `exponential` works out how many bubbles to try.",
       KeyRole::physics, for_later_bubbles},
      {"transitionStrength", "required",
       "This is the strength α of a Higgsless transition: the vacuum energy over `fluidDensity` at the start.",
       KeyRole::start},
      {"bubbleField", "computed", "The bubbles form in the real scalar of this name. The default is the first one."},
      {"brokenValue", "1",
       "The true vacuum is the minimum of the free energy that lies downhill from this value of that scalar, in units "
       "of f⋆."},
      {"bubbleStretch", "1.2",
       "A new bubble of a scalar is this many times as wide as the critical one. It grows only if that is above 1."}};
}

double read_speed(Input& input, const std::string& key) {
  const double speed = input.positive(key);
  if (speed > 1) input.reject(key, "must be above 0 and at most 1, or signals would outrun light. Lower it.");
  return speed;
}

std::vector<Bubble> read_listed(SectorSetup& setup) {
  Input& input = setup.input;
  const std::size_t width = 1 + setup.universe.geometry.dimensions;
  const bool has_file = input.given("bubbleFile");
  if (has_file == input.given("bubbleList")) {
    input.reject("nucleation", "needs one of bubbleList and bubbleFile. Give exactly one.");
    return {};
  }
  std::vector<NumberRow> rows;
  if (has_file) {
    rows = setup.read_table("bubbleFile", bubble_columns(setup.universe.geometry, true));
  } else {
    const std::vector<double> numbers = input.reals("bubbleList");
    if (numbers.size() % width != 0)
      input.reject("bubbleList", concat("has ", numbers.size(), " numbers. Give ", width,
                                        " for each bubble: its time, and then its coordinates."));
    for (std::size_t at = 0; at + width <= numbers.size(); at += width)
      rows.push_back({static_cast<int>(1 + at / width), {numbers.data() + at, numbers.data() + at + width}});
  }
  std::vector<Bubble> bubbles;
  const double t0 = setup.universe.t0;
  for (const NumberRow& row : rows) {
    // A file of the run's own has t0 to 15 digits.
    if (row.values[0] < t0 - 1e-14 * std::abs(t0))
      input.reject(has_file ? "bubbleFile" : "bubbleList",
                   concat("has the time ", row.values[0], has_file ? " in line " : " for bubble ", row.line,
                          ", which is before t0 = ", t0, ". Raise it, or lower t0."));
    Bubble& bubble = bubbles.emplace_back(Bubble{std::max(row.values[0], t0)});
    std::copy(row.values.begin() + 1, row.values.end(), bubble.position.begin());
  }
  std::stable_sort(bubbles.begin(), bubbles.end(),
                   [](const Bubble& one, const Bubble& other) { return one.t < other.t; });
  return bubbles;
}

void read_exponential(SectorSetup& setup, Nucleation& nucleation) {
  Input& input = setup.input;
  const Geometry& geometry = setup.universe.geometry;
  nucleation.rate = input.positive("nucleationRate");
  if (!input.all_good()) return;
  if (const double count = candidate_count(nucleation, geometry); count > most_candidates)
    input.reject("nucleationRate", concat("needs ", count, " candidates for bubbles in this box, and the limit is ",
                                          most_candidates, ". Lower it, or use a smaller box."));
  if (const double size = nucleation.wall_speed / nucleation.rate; size < 3 * geometry.dx)
    input.warn("nucleationRate", concat("gives bubbles the scale wallSpeed / nucleationRate = ", size,
                                        ", which is under 3 dx = ", 3 * geometry.dx,
                                        ", so the lattice does not resolve them. Raise N, or use a smaller box."));
}

void read_bubble_field(SectorSetup& setup, Nucleation& nucleation) {
  std::vector<std::string> names;
  for (const ModelScalar& scalar : setup.real_scalars()) names.push_back(scalar.name);
  if (setup.input.given("bubbleField")) nucleation.field = setup.input.choice("bubbleField", names);
  nucleation.broken_value = setup.input.real("brokenValue");
  nucleation.stretch = setup.input.positive("bubbleStretch");
}

void warn_of_other_kinds(Input& input, Nucleation::Kind kind) {
  const auto belongs_to = [&](const char* key, Nucleation::Kind owner, const char* name) {
    if (kind != owner) input.warn_if_given(key, concat("is not used: it needs nucleation = ", name, "."));
  };
  belongs_to("nucleationRate", Nucleation::exponential, "exponential");
  belongs_to("bubbleCount", Nucleation::simultaneous, "simultaneous");
  belongs_to("bubbleList", Nucleation::list, "list");
  belongs_to("bubbleFile", Nucleation::list, "list");
}

Nucleation read_nucleation(SectorSetup& setup, bool is_higgsless) {
  Input& input = setup.input;
  Nucleation nucleation;
  nucleation.kind =
      static_cast<Nucleation::Kind>(input.choice("nucleation", {"none", "exponential", "simultaneous", "list"}));
  warn_of_other_kinds(input, nucleation.kind);
  if (nucleation.kind == Nucleation::none) return nucleation;
  if (!is_higgsless && setup.real_scalars().empty()) {
    input.reject("nucleation",
                 "needs a scalar to form bubbles in, or a Higgsless model. Use higgsless or scalar_fluid.");
    return {};
  }
  if (setup.universe.expands() && setup.universe.units.alpha != 1)
    input.reject("nucleation", "needs conformal time in an expanding universe. Give the model alpha = 1.");
  if (is_higgsless || nucleation.kind == Nucleation::exponential)
    nucleation.wall_speed = read_speed(input, "wallSpeed");
  if (nucleation.kind == Nucleation::exponential) read_exponential(setup, nucleation);
  if (nucleation.kind == Nucleation::simultaneous) nucleation.count = input.integer("bubbleCount", 1, most_candidates);
  if (nucleation.kind == Nucleation::list) nucleation.listed = read_listed(setup);
  if (!is_higgsless) read_bubble_field(setup, nucleation);
  return nucleation;
}

/// With `radiation` the temperature is given, and the thermal energy is 3 A T^4.
void read_heat(SectorSetup& setup, FluidKeys& keys) {
  Input& input = setup.input;
  const std::optional<ModelFunction> radiation = setup.model_function("radiation");
  const char* const key = radiation ? "fluidTemperature" : "fluidDensity";
  input.warn_if_given(radiation ? "fluidDensity" : "fluidTemperature",
                      concat("is not used: a model ", radiation ? "with" : "without", " `radiation` takes ", key, "."));
  if (radiation) {
    keys.temperature = input.positive(key);
    keys.density = 3 * (*radiation)(initial_scalars(setup))[0] * std::pow(keys.temperature, 4);
  } else {
    keys.density = input.positive(key);
    keys.temperature = std::pow(keys.density / 3, 0.25);
  }
  if (!input.all_good()) return;
  if (!(keys.density > 0 && std::isfinite(keys.density)))
    input.reject(key, concat("gives the thermal energy 3 A T^4 = ", keys.density,
                             " at the start. Make the model's radiation A positive at the initial amplitudes."));
  else if (keys.density < 1e-6 || keys.density > 1e6)
    input.warn(key, concat("gives the thermal energy ", keys.density,
                           ", and the reconstruction is made for 1e-6 to 1e6. Choose units that bring it near 1."));
}

void read_strength(Input& input, FluidKeys& keys) {
  keys.strength = input.real("transitionStrength", Sign::not_negative);
  const double strongest = 0.3 * std::pow(1 - keys.nucleation.wall_speed, -1.3);
  if (input.all_good() && keys.strength > strongest)
    input.warn(
        "transitionStrength",
        concat("is above ", strongest, ", near which no wall of this speed exists. Lower it, or raise wallSpeed."));
}

}  // namespace

void declare_fluid_keys(Keys& keys) { keys.add_giving_way("Fluid", all_keys()); }

std::vector<double> initial_scalars(const SectorSetup& setup) {
  std::vector<double> values;
  for (const ModelScalar& scalar : setup.real_scalars()) values.push_back(scalar.initial_value);
  return values;
}

FluidKeys read_fluid_keys(SectorSetup& setup) {
  Input& input = setup.input;
  for (const Key& key : all_keys())
    if (!input.is_kept(key.name))
      throw InputError("the model has a parameter ", key.name, ", which is a key of its fluid. Rename the parameter.");
  FluidKeys keys;
  keys.is_higgsless = setup.model_states("higgsless");
  if (keys.is_higgsless && !setup.real_scalars().empty())
    throw InputError("the model is Higgsless and has scalars. Remove one of the two.");
  keys.w = read_speed(input, "fluidEoS");
  if (std::abs(keys.w - 1.0 / 3) < 1e-12)
    keys.w = 1.0 / 3;
  else if (keys.is_higgsless || setup.model_function("radiation") || setup.model_function("drag"))
    input.reject("fluidEoS",
                 "must be 1/3 in a model with `higgsless`, `radiation` or `drag`. Write 1/3, or remove it.");
  keys.viscosity = input.real("fluidViscosity", Sign::not_negative);
  keys.repair_limit = input.real("fluidRepairLimit", Sign::not_negative);
  keys.has_waves = input.boolean("withGWs");
  read_heat(setup, keys);
  keys.nucleation = read_nucleation(setup, keys.is_higgsless);
  if (keys.is_higgsless) read_strength(input, keys);
  return keys;
}

}  // namespace templat_fluid
