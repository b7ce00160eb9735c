#include "templat/physics/inflation/delta_n.hpp"

#include <cmath>

#include "templat/core/log.hpp"
#include "templat/io/text.hpp"
#include "templat/physics/inflation/inflation_keys.hpp"

namespace templat::detail {
namespace {

constexpr double most_steps_of_site = 1e6;
/// The largest k / (a H) at which gradients count as negligible.
constexpr double separate_k = 0.1;
constexpr double harmless_step_error = 1e-6;

Program read_surface(SectorSetup& setup, const std::vector<std::string>& fields) {
  Program program;
  if (!setup.input.has("deltaNSurface")) return program;
  const FormulaNames& names = setup.universe.names;
  std::vector<std::string> variables = fields;
  for (const std::string& field : fields) variables.push_back(field + "_dot");
  variables.emplace_back("rho");
  const Formula formula = names.read(setup.input.parameters(), "deltaNSurface", variables);
  if (!setup.input.all_good()) return program;
  add_to_program(formula, program, [&](const Formula& name) {
    const auto found = std::find(variables.begin(), variables.end(), name.text);
    program.push_back(found == variables.end()
                          ? Instruction{Operation::number, 0, names.value_of(name, {})}
                          : Instruction{Operation::array, static_cast<int>(found - variables.begin())});
  });
  return program;
}

}  // namespace

DeltaN::DeltaN(SectorSetup& setup)
    : matter_(setup.matter),
      scalars_(scalars_of(setup.matter).fields),
      efolds_(recorded_real(setup.input, "deltaNEfolds", 5)),
      most_efolds_(recorded_real(setup.input, "deltaNMaxEfolds", 30)),
      step_(recorded_real(setup.input, "deltaNStep", 0.01)),
      surface_(read_surface(setup, scalars_.physics.names)) {
  Input& input = setup.input;
  if (most_efolds_ / step_ > most_steps_of_site)
    input.reject(input.has("deltaNStep") ? "deltaNStep" : "deltaNMaxEfolds",
                 concat("would let a site take over ", most_steps_of_site,
                        " steps. Raise deltaNStep, or lower deltaNMaxEfolds."));
  if (input.has("deltaNSurface")) {
    if (input.is_kept("deltaNEfolds")) input.warn_if_given("deltaNEfolds", "has no effect beside deltaNSurface.");
  } else if (efolds_ >= most_efolds_) {
    input.reject(input.has("deltaNEfolds") ? "deltaNEfolds" : "deltaNMaxEfolds",
                 "would leave most sites trapped. Make deltaNMaxEfolds larger than deltaNEfolds.");
  }
  // Other evolvers keep their momenta at another time than the fields, so those are copied.
  if (!setup.universe.uses_runge_kutta())
    setup.state.passing_bytes.emplace_back(
        [count = scalars_.physics.content.singlets](double array_bytes) { return count * array_bytes; });
}

double DeltaN::last_density(const MeanFields& means) const {
  Homogeneous site = means.as_universe(scalars_.physics);
  const auto whole_steps = static_cast<int>(efolds_ / step_);
  for (int step = 0; step < whole_steps; ++step) site = site.after(step_);
  return site.after(efolds_ - whole_steps * step_).matter().density;
}

double DeltaN::efolds_of_mean(const InflationKernels& kernels, SeparateUniverses universes,
                              const MeanFields& means) const {
  // Each number has room for the lanes that are loaded with it, and the result comes last.
  constexpr std::int64_t room = lane_count<double>;
  const std::int64_t count = std::ssize(means.phi);
  std::vector<double> numbers((2 * count + 1) * room);
  for (std::int64_t f = 0; f < count; ++f) {
    numbers[f * room] = means.phi[f];
    numbers[(count + f) * room] = means.velocity[f];
  }
  const Buffer site = Buffer::from_host("delta_n.mean", numbers);
  universes.fields = {site.data<double>(), room, 0};
  universes.momenta = {site.data<double>() + count * room, room, 0};
  universes.efolds = site.data<double>() + 2 * count * room;
  universes.extents = {1, 1, 1};
  universes.to_efolds = 1 / means.hubble;
  kernels.count_efolds(universes);
  return site.to_host<double>()[2 * count * room];
}

void DeltaN::count_efolds(const Moment& moment, const MeanFields& means, const Block& target) const {
  const Universe& universe = matter_.universe;
  State& state = matter_.state;
  Storages momenta = scalars_.momenta();
  if (!universe.uses_runge_kutta()) {
    momenta = FieldStorage::make_set(matter_.bench().lattice, sizeof(double), matter_.bench().ghost_width,
                                     static_cast<int>(momenta.size()));
    for (std::size_t f = 0; f < momenta.size(); ++f)
      copy_block(momenta[f]->owned(),
                 scalars_of(matter_).level_momentum(state.place_of(scalars_.group.momentum_names[f]), moment));
  }
  const Buffer surface = Buffer::from_host("delta_n.surface", surface_.empty() ? Program(1) : surface_);
  SeparateUniverses universes{ArraySet<double>::of(scalars_.fields()),
                              ArraySet<double>::of(momenta),
                              reinterpret_cast<double*>(target.data),
                              state.grid().extents,
                              state.grid().strides,
                              std::pow(means.a, -universe.momentum_power()) / means.hubble,
                              universe.units.gravity(),
                              step_,
                              most_efolds_,
                              surface.data<Instruction>(),
                              static_cast<int>(surface_.size()),
                              surface_.empty() ? last_density(means) : 0};
  const std::shared_ptr<const InflationKernels> kernels = scalars_.physics.model->inflation_kernels();
  kernels->count_efolds(universes);

  const double with_whole_step = efolds_of_mean(*kernels, universes, means);
  universes.step /= 2;
  const double with_half_step = efolds_of_mean(*kernels, universes, means);
  if (const double change = std::abs(with_whole_step - with_half_step); change > harmless_step_error)
    warn(concat("deltaNStep = ", step_, " is not accurate: half of it ",
                std::min(with_whole_step, with_half_step) < 0
                    ? "decides whether the mean site arrives"
                    : concat("changes the e-folds of the mean site by ", format_number(change, 2)),
                ". Lower deltaNStep, or choose a surface within inflation."));
  if (const double depth = std::sqrt(universe.largest_k_squared()) / (means.a * means.hubble);
      depth > separate_k && universe.character.is_inhomogeneous())
    warn(concat("deltaN leaves out all gradients, but at t = ", moment.t,
                " the shortest modes still have k = ", format_number(depth, 2), " a H. Let the run inflate for ",
                std::ceil(10 * std::log(depth / separate_k)) / 10, " e-folds more, or use only the bins below ",
                separate_k, " a H."));
}

}  // namespace templat::detail
