#include "templat/simulation/simulation.hpp"

#include <algorithm>
#include <cmath>

#include "templat/cosmology/background/background_rows.hpp"
#include "templat/cosmology/random_modes.hpp"
#include "templat/io/text.hpp"
#include "templat/simulation/output/text_output.hpp"
#include "templat/simulation/run_loop.hpp"

namespace templat {

using namespace detail;

namespace {

/// Keeps a flag set while it lives.
class Raised {
 public:
  explicit Raised(bool& flag) : flag_(flag) { flag_ = true; }
  Raised(const Raised&) = delete;
  Raised& operator=(const Raised&) = delete;
  ~Raised() { flag_ = false; }

 private:
  bool& flag_;
};

/// The array behind a name, and the factor that turns its values into the quantity of that name.
struct NamedArray {
  const State::Place& place;
  double factor;
};

NamedArray quantity_named(const State& state, const std::string& name, double a) {
  const std::string_view ending = "_dot";
  if (state.find(name) == nullptr && name.ends_with(ending)) {
    const State::Place& field = state.place_of(name.substr(0, name.size() - ending.size()));
    for (const State::Place& place : state.places)
      if (const std::optional<double> velocity = state.velocity_of(field, a);
          velocity && place.group == field.group && place.is_momentum() && place.index == field.index)
        return {place, *velocity};
  }
  return {state.place_of(name), 1};
}

/// Whether it is a quantity that a sector works out from its fields.
bool is_derived(const Matter& matter, const std::string& name) {
  return matter.outputs.quantities.contains(name) && matter.state.find(name) == nullptr;
}

/// A momentum that belongs to a field is not stored at the time of that field.
bool is_computed(const State::Place& place) { return place.is_momentum() && !place.group->fields.empty(); }

SharedStorage array_like(const State& state, int ghost_width) {
  return std::make_shared<FieldStorage>(state.lattice().decomposition(), bytes_of(state.universe().precision),
                                        ghost_width);
}

}  // namespace

Simulation::Simulation(std::unique_ptr<Run> run) : run_(std::move(run)) {}

Simulation::Simulation(const std::string& model, const std::vector<std::string>& arguments,
                       const SimulationOptions& options)
    : Simulation(std::make_unique<Run>([&] { return request_run(model, arguments, options.ranks); }, options)) {}

Simulation Simulation::resume(const std::string& checkpoint, const std::vector<std::string>& arguments,
                              const SimulationOptions& options) {
  return Simulation(
      std::make_unique<Run>([&] { return request_resume(checkpoint, arguments, options.ranks); }, options));
}

Simulation::Simulation(Simulation&&) noexcept = default;
Simulation& Simulation::operator=(Simulation&&) noexcept = default;
Simulation::~Simulation() = default;

double Simulation::t() const { return run_->clock().time(); }
double Simulation::dt() const { return run_->clock().dt; }
double Simulation::t_max() const { return run_->clock().time_at(run_->last_step()); }
double Simulation::a() const { return run_->evolver().state().a; }
const Lattice<3>& Simulation::lattice() const { return run_->matter().state.lattice(); }
const std::vector<std::string>& Simulation::warnings() const { return run_->warnings(); }

bool Simulation::step(std::int64_t count) {
  // Regridding may change the step on the way, so only then is it not known where so many end.
  if (run_->settings().next_regrid() == nullptr || count <= 0) return advance(t() + static_cast<double>(count) * dt());
  const std::int64_t wanted = run_->steps_taken() + count;
  return advance_until(HUGE_VAL, count) && run_->steps_taken() == wanted;
}

void Simulation::require_outside_observer() const {
  if (is_advancing_ || is_editing_)
    throw InputError(is_editing_ ? "an edit" : "an observer", " cannot step its own simulation. Step it from outside.");
}

void Simulation::set(const std::vector<std::string>& arguments) {
  if (is_editing_) throw InputError("an edit cannot change a parameter. Make the changes one after the other.");
  run_->change_keys(arguments);
}

std::int64_t Simulation::step_at(double t) const {
  const Clock& clock = run_->clock();
  return static_cast<std::int64_t>(std::clamp(std::ceil((t - clock.origin) / clock.dt - 0.5), -0x1p62, 0x1p62));
}

bool Simulation::advance(double t) {
  require_outside_observer();
  if (std::isnan(t) || step_at(t) < run_->clock().step)
    throw InputError("cannot advance to t = ", t, ", since the run is at t = ", this->t(),
                     " already. Give a later time.");
  if (step_at(t) > run_->last_step() && !run_->is_ended_by_condition())
    throw InputError("cannot advance to t = ", t, ", past tMax = ", t_max(),
                     ", up to which the input was checked. Give a later tMax, at the start or with `set`.");
  return advance_until(t) && run_->clock().step >= step_at(t);
}

bool Simulation::finish() { return advance_until(HUGE_VAL); }

bool Simulation::advance_until(double t, std::int64_t count) {
  require_outside_observer();
  const Raised advancing(is_advancing_);
  const auto is_due = [&](const Observer& observer, std::int64_t step) {
    return run_->is_multiple(std::llround(std::clamp(observer.every / dt(), 1.0, 1e18)), step);
  };
  run_->begin_stepping();
  bool goes_on = true;
  for (; goes_on && count > 0 && run_->clock().step < std::min(step_at(t), run_->last_step()); --count) {
    const std::int64_t next = run_->clock().step + 1;
    goes_on = run_->step(
        next == step_at(t) || count == 1 ||
        std::any_of(observers_.begin(), observers_.end(), [&](const Observer& each) { return is_due(each, next); }));
    if (goes_on && run_->options().after_step) run_->options().after_step(*this);
    try {
      // An observer may add another.
      for (const Observer& observer : std::vector(observers_))
        if (is_due(observer, run_->clock().step)) observer.call(*this);
    } catch (...) {
      run_->matter().state.finish_sending();
      run_->wait_for_files();
      throw;
    }
  }
  run_->end_stepping();
  return goes_on;
}

void Simulation::observe(const std::function<void(Simulation&)>& observer, double every) {
  if (!(every > dt() * (1 - 1e-9)))
    throw InputError("an observer cannot be called every ", every, ", which is shorter than dt = ", dt(),
                     ". Make it at least that.");
  observers_.push_back({observer, std::round(every / dt()) * dt()});
}

void Simulation::copy_field(const std::string& name, SharedStorage& copy) {
  const Run::Scope scope(*run_);
  Matter& matter = run_->matter();
  const Moment moment = run_->readable_moment();
  if (is_derived(matter, name)) {
    if (!copy) copy = array_like(matter.state, matter.state.reach());
    copy->begin_writing();
    return matter.snapshot(name, moment, [&](const NamedBlock& array) { copy_block(copy->owned(), array.block); });
  }
  const auto [place, factor] = quantity_named(matter.state, name, moment.a);
  if (!copy)
    copy = array_like(matter.state, is_computed(place) && matter.state.reach() == matter.universe.geometry.radius
                                        ? 1
                                        : matter.state.reach());
  copy->begin_writing();
  set_sites(copy->owned(), 0,
            {{factor, is_computed(place) ? matter.sectors[place.owner]->level_momentum(place, moment)
                                         : place.array()->owned()}});
}

SharedStorage Simulation::array_of(const std::string& name) {
  const Run::Scope scope(*run_);
  if (!is_derived(run_->matter(), name)) {
    const State::Place& place = quantity_named(run_->matter().state, name, run_->readable_moment().a).place;
    if (!is_computed(place)) return place.array();
  }
  SharedStorage copy;
  copy_field(name, copy);
  return copy;
}

template <typename T>
const Field<T, 3>& Simulation::field(const std::string& name) {
  const Run::Scope scope(*run_);
  State& state = run_->matter().state;
  const bool is_stored = !is_derived(run_->matter(), name);
  const State::Place& place =
      is_stored ? quantity_named(state, name, run_->readable_moment().a).place : state.places[0];
  const Field<T, 3>& stored = state.field<T>(place.name);  // This also checks T.
  // A user's kernels need equal ghost widths, so they never see the deeper ghosts of a pass of several steps.
  if (is_stored && !is_computed(place) && stored.ghost_width() == state.reach()) return stored;

  std::shared_ptr<void>& kept = copies_[name];
  if (kept && static_cast<Field<T, 3>*>(kept.get())->lattice().decomposition() != lattice().decomposition())
    kept.reset();
  SharedStorage array = kept ? static_cast<Field<T, 3>*>(kept.get())->storage() : nullptr;
  copy_field(name, array);
  if (!kept) kept = std::make_shared<Field<T, 3>>(lattice(), array);
  return *static_cast<Field<T, 3>*>(kept.get());
}

SharedStorage Simulation::begin_edit(const std::string& name) {
  const State& state = run_->matter().state;
  if (is_derived(run_->matter(), name))
    throw InputError(name, " cannot be edited, since it is worked out from the fields. Edit one of those: ",
                     join(state.names_for_users(), ", "), ".");
  const auto [place, factor] = quantity_named(state, name, a());
  if (place.is_bound)
    throw InputError(name,
                     " cannot be edited by itself, since it is one part of a link, which must keep its norm. Edit the "
                     "momenta of the links.");
  if (is_editing_) throw InputError("an edit cannot hold another. Make them one after the other.");
  run_->level();
  // A copy, so that an exception leaves the state as it was.
  SharedStorage values = array_like(state, state.reach());
  values->begin_writing();
  set_sites(values->owned(), 0, {{factor, place.array()->owned()}});
  is_editing_ = true;
  return values;
}

void Simulation::end_edit(const std::string& name, const SharedStorage& values) {
  is_editing_ = false;
  try {
    if (values) make_edit(name, values);
  } catch (const InputError&) {
    run_->leave_level();
    throw;
  }
  run_->leave_level();
}

void Simulation::make_edit(const std::string& name, const SharedStorage& values) {
  State& state = run_->matter().state;
  const NamedArray edited = quantity_named(state, name, a());
  if (!in_precision(state.universe().precision,
                    [&]<typename T>(T /*type*/) { return all_finite(Field<T, 3>(lattice(), values)); }))
    throw InputError("the edit leaves ", name, " with values that are not finite, and is not made. Check it.");
  const auto assign = [&](double factor, const SharedStorage& source) {
    state.finish_sending();
    edited.place.array()->begin_writing();
    set_sites(edited.place.array()->owned(), 0, {{factor, source->owned()}});
    fence();
  };
  const SharedStorage before = array_like(state, 0);
  copy_block(before->owned(), edited.place.array()->owned());
  try {
    run_->edit(name, [&] { assign(1 / edited.factor, values); });
  } catch (const InputError&) {
    assign(1, before);
    throw;
  }
}

template <typename T>
void Simulation::edit(const std::string& name, const std::function<void(Field<std::type_identity_t<T>, 3>&)>& change) {
  State& state = run_->matter().state;
  state.field<T>(quantity_named(state, name, a()).place.name);  // Refuses another precision.
  Field<T, 3> values(lattice(), begin_edit(name));
  try {
    const Run::Scope scope(*run_);
    change(values);
  } catch (...) {
    end_edit(name, nullptr);
    throw;
  }
  end_edit(name, values.storage());
}

template const Field<float, 3>& Simulation::field<float>(const std::string&);
template const Field<double, 3>& Simulation::field<double>(const std::string&);
template void Simulation::edit<float>(const std::string&, const std::function<void(Field<float, 3>&)>&);
template void Simulation::edit<double>(const std::string&, const std::function<void(Field<double, 3>&)>&);

std::map<std::string, std::map<std::string, double>> Simulation::measure() {
  const Run::Scope scope(*run_);
  Measured now = run_->measure();
  run_->matter().add_diagnostics(now);
  std::map<std::string, std::map<std::string, double>> all;
  for (const Row& row : all_rows(now, run_->matter().universe, run_->first_energy()))
    for (const Quantity& quantity : row.quantities) all[row.series][quantity.name] = quantity.value;
  return all;
}

std::map<std::string, std::map<std::string, std::vector<double>>> Simulation::spectra() {
  const Run::Scope scope(*run_);
  const Spectra found = run_->matter().spectra(run_->measure());
  std::map<std::string, std::map<std::string, std::vector<double>>> all;
  for (const SpectrumSet& set : found.sets) {
    all[set.id.name] = {{"k", set.bins.k_centre}, {"k_mean", set.bins.k_mean}, {"multiplicity", set.bins.multiplicity}};
    for (const BinColumn& column : value_columns(set)) all[set.id.name][column.name] = column.values;
  }
  for (const ResultTable& table : found.tables)
    for (const ResultTable::Column& column : table.columns) all[table.name][column.name] = column.values;
  for (const Row& row : found.rows)
    for (const Quantity& quantity : row.quantities) all[row.series][quantity.name] = {quantity.value};
  return all;
}

void Simulation::save(const std::string& path) { run_->save(path); }

}  // namespace templat
