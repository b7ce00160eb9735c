// How a Run comes to be, up to its first step.

#include <cmath>
#include <filesystem>
#include <iostream>

#include "templat/core/machine.hpp"
#include "templat/cosmology/stepping/group_sweep.hpp"
#include "templat/io/text.hpp"
#include "templat/lattice/reductions.hpp"
#include "templat/lattice/transport_choice.hpp"
#include "templat/simulation/advice/start_advice.hpp"
#include "templat/simulation/output/unfinished_step.hpp"
#include "templat/simulation/run_loop.hpp"

namespace templat::detail {
namespace {

template <typename Make>
auto heard_by(const Listener& listener, const Make& make) {
  const Listening listening(listener);
  return make();
}

}  // namespace

Listener Run::make_listener() {
  return {options_.on_message, [this](const std::string& line) {
            warnings_.push_back(line);
            if (options_.on_warning) return options_.on_warning(line);
            if (options_.ranks.rank() == 0) std::cerr << "warning: " + line + "\n";
          }};
}

Run::Run(const std::function<Request()>& make_request, SimulationOptions options, const MakePlan& plan_trial)
    : options_(std::move(options)),
      listener_(make_listener()),
      request_(heard_by(listener_, make_request)),
      plan_(
          heard_by(listener_, [&] { return plan_trial ? plan_trial(request_) : plan_run(request_, options_.ranks); })),
      watches_(std::make_unique<Watches>(matter(), request_.saved.has_value())) {
  const Scope scope(*this);
  pinned_transport();  // One rank needs none, but checks the pin too.
  matter().allocate(plan_.footprint);
  if (!plan_trial) take_outputs();

  // No earlier output changes until the state is known to be good, or diffusion has something to record.
  const auto record_diffusion = [&](double s, const std::vector<Row>& rows, bool snapshots) {
    const Diffusion& diffusion = matter().diffusion.value();
    outputs_->begin();
    if (s == 0) say(concat("Diffusing for ", diffusion.steps, " steps"));
    if (!rows.empty()) outputs_->record(s, rows);
    if (!snapshots) return;
    outputs_->snapshots().write(diffusion.snapshot_labels, diffusion_suffix, matter(), {}, s, diffusion.dt);
    writer_.finish();
  };
  state_ = start_state(request_, settings(), outputs_ ? DiffusionObserver(record_diffusion) : DiffusionObserver());
  const std::vector<double> unfinished = std::exchange(state_.unfinished_step, {});
  evolver_ = make_evolver(matter(), evolver_state_in(unfinished, state_.evolver));
  first_own_step_ = clock().step;
  last_step_ = step_of_t_max();
  needs_opening_ = request_.saved.has_value();
  state_.is_recorded = state_.is_recorded && (request_.continues_outputs || !outputs_);

  if (!plan_trial) check_start();
  if (!plan_trial && matter().engine().has_expressions()) try_sectors();
  if (!plan_trial && !settings().pins.empty()) check_pins();
  if (!unfinished.empty()) take_up_step(unfinished, state_.evolver, *evolver_, matter());
  if (!plan_trial && phase_ == Phase::new_run && request_.saved) apply_events();
  if (!plan_trial && phase_ == Phase::new_run) regrid_if_due();
}

std::unique_ptr<Evolver> Run::make_evolver(Matter& matter, const EvolverState& state) {
  return std::make_unique<Evolver>(matter.engine(), matter.universe.expansion, matter.universe.scheme, state,
                                   matter.follower(), matter.between_steps());
}

std::int64_t Run::step_of_t_max() const {
  const double steps = (matter().universe.t_max - clock().origin) / matter().universe.dt;
  return std::max(static_cast<std::int64_t>(std::ceil(steps - 0.5)), clock().step);
}

bool Run::is_asked_to_write() {
  return options_.always_writes || request_.parameters.source_of("outputfile").value_or(Source::saved) != Source::saved;
}

/// A program, unlike the command, may change its working directory during the run.
void Run::anchor_paths() {
  const auto anchor = [here = std::filesystem::current_path()](std::string& path) {
    if (!path.empty()) path = (here / path).string();
  };
  OutputSettings& output = plan_.settings.output;
  for (std::string* path : {&output.prefix, &output.backup_file, &output.save_prefix}) anchor(*path);
  for (auto& [key, value] : plan_.settings.resolved)
    if (key == "outputfile" || key == "backup_dir" || key == "save_dir") anchor(value);
}

void Run::take_outputs() {
  if (!is_asked_to_write()) {
    for (const char* key : {"tBackupFreq", "backup_dir", "save_dir", "snapshots"})
      if (request_.parameters.source_of(key).value_or(Source::saved) <= Source::file)
        warn(concat(request_.parameters.origin_of(key), ": ", key,
                    " has no effect, since a Simulation writes no files without outputfile."));
    return;
  }
  if (!options_.always_writes) anchor_paths();
  outputs_ = std::make_unique<Outputs>(request_, settings(), warnings_, writer_, options_.ranks);
  if (plan_.at_the_end && outputs_->are_finished()) {
    outputs_.reset();
    phase_ = Phase::finished;
    return;
  }
  outputs_->check();
  writer_.allow_copies(room_for_copies(options_.ranks));
}

void Run::check_start() {
  const double energy = matter().mean_matter(evolver_->moment()).density;
  if (!std::isfinite(energy))
    throw InputError("the energy at the start is not finite. Check the initial values, or the file that was loaded.");
  if (!request_.resumes) state_.first_energy = energy;
  if (request_.saved) return;
  for (const std::string& fault : faults_of_start(matter(), energy)) {
    warn(fault);
    watches_->constraints.blame_start();
  }
  for (const std::string& warning : predict(matter()).warnings) warn(warning);
}

/// Calls the rates and measurements of users' sectors once, changing nothing, so that a mistake in them is found before
/// any output.
void Run::try_sectors() {
  State& state = matter().state;
  const double a = evolver_->moment().a;
  const auto refuse = [](const std::string& what) {
    throw InputError(what,
                     " is not finite at the start. Choose program units in which the numbers are nearer to 1. In a "
                     "sector of your own, check the formula. Work space holds nothing from one call to the next: what "
                     "the start leaves belongs in State::add_fixed.");
  };
  state.spoil_scratch();
  matter().engine().find_rates(a);
  for (const State::Place& place : state.places)
    in_precision(matter().universe.precision, [&]<typename T>(T /*type*/) {
      if (place.takes_rates() && !all_finite(Field<T, 3>(state.lattice(), place.group->momentum_changes[place.index])))
        refuse("the rate of " + place.name);
    });
  state.spoil_scratch();
  Sums sums(state.sums);
  matter().engine().add_energies(sums);
  for (std::size_t i = 0; i < sums.values.size(); ++i)
    if (!std::isfinite(sums.values[i])) refuse("the energy " + state.sums[i].name);
  sample_rows(matter(), {a});
}

/// Launches each kernel once, changing nothing, so that a bad pin is refused before any output.
void Run::check_pins() {
  const Moment moment{evolver_->moment().a};
  Engine& engine = matter().engine();
  engine.sweep({}, {moment.a});

  sample_rows(matter(), moment);
  matter().spectra({moment});

  const std::vector<int> depths = matter().pass_depths();
  if (depths.size() > 1 && settings().pins.contains(steps_kernel))
    take_in_passes(matter().state, "", 1, depths, [](TuningContext& /*tuning*/, int /*first*/, int /*depth*/) {});

  // Kernels, or single variables, that only a step uses.
  std::vector<std::string> moving{"general.drift"};
  if (!matter().reads_leading_momenta()) moving.insert(moving.end(), {"stage.update", stress_kernel});
  if (on_gpu && !matter().reads_leading_momenta())
    moving.insert(moving.end(), {"general.kick rimmed", "general.kick prefetch"});
  for (const int depth : depths.size() > 1 ? depths : std::vector<int>())
    for (const char* variable : {"rows", "rimmed"}) moving.push_back(concat(steps_kernel, " by", depth, ".", variable));
  std::vector<std::string> replaced;
  if (on_gpu && !matter().reads_leading_momenta()) replaced.emplace_back("general.kick tile");
  for (const auto& sector : matter().sectors) {
    for (const std::string& kernel : sector->moving_kernels()) moving.push_back(kernel);
    for (const std::string& kernel : sector->replaced_kernels()) replaced.push_back(kernel);
  }
  const auto is_among = [](const std::vector<std::string>& names, const std::string& pin) {
    return std::any_of(names.begin(), names.end(),
                       [&](const std::string& name) { return pin == name || pin.starts_with(name + " "); });
  };
  std::vector<std::string> unused = unused_pins();
  std::erase_if(unused, [&](const std::string& pin) { return is_among(moving, pin); });
  std::erase_if(unused, [&](const std::string& pin) {
    const bool is_replaced = is_among(replaced, pin);
    if (is_replaced)
      warn(concat("tuningPin: ", pin,
                  " has no effect, since this run takes another kernel for that work. `templat tune` lists those."));
    return is_replaced;
  });
  if (!unused.empty())
    throw InputError("tuningPin: this run has no ", join(unused, ", and no "),
                     ". `templat tune` lists its kernels and variables.");
}

/// So that the first checkpoint holds up the run no longer than the others do.
void Run::reserve_copy_of_state() {
  const std::int64_t interval = settings().schedule.backups;
  if (interval > 0 && clock().step + interval - (clock().step - state_.first_step) % interval < last_step_)
    writer_.reserve(matter().state.saved_arrays());
}

void Run::begin_outputs() {
  if (phase_ != Phase::new_run) return;
  if (outputs_) outputs_->begin();
  phase_ = Phase::running;
  if (outputs_) reserve_copy_of_state();
  record_regrids();
  const Universe& universe = matter().universe;
  const int ranks = options_.ranks.size();
  say(concat(settings().model, ": ", universe.geometry.side, "^", universe.geometry.dimensions, " sites, ",
             universe.scheme.name, ", dt = ", universe.dt, ", to t = ", universe.t_max, ", seed ", universe.seed,
             ", on ", ranks, ranks == 1 ? " rank" : " ranks", " (", backend_name(), ", ", device_name(), ")"));
}

}  // namespace templat::detail
