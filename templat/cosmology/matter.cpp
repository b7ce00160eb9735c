#include "templat/cosmology/matter.hpp"

#include <algorithm>

#include "templat/core/errors.hpp"
#include "templat/core/machine.hpp"
#include "templat/cosmology/background/background_rows.hpp"
#include "templat/cosmology/measure/energy.hpp"
#include "templat/cosmology/measure/spectra_out.hpp"
#include "templat/cosmology/random_modes.hpp"
#include "templat/io/text.hpp"
#include "templat/spectral/resample.hpp"

namespace templat::detail {
namespace {

/// The layers of ghosts that let several ranks take up to four steps in a pass.
constexpr std::int64_t deep_ghosts = 4;

Lattice<3> lattice_for(const Geometry& geometry, int reach, const Communicator& ranks, const std::string& size_origin) {
  Index<3> extents{1, 1, 1};
  for (int d = 0; d < geometry.dimensions; ++d) extents[geometry.axis_of(d)] = geometry.side;
  try {
    Lattice<3> lattice(extents, ranks);
    const Shape& grid = lattice.decomposition()->grid;
    if (const std::int64_t thinnest = geometry.side / std::max(grid[0], grid[1]); thinnest < reach)
      throw InputError("a rank has only ", thinnest, " sites along an axis, and this ",
                       reach > geometry.radius ? "model" : "laplacianOrder", " needs ", reach,
                       ". Raise N, or use fewer ranks.");
    return lattice;
  } catch (const InputError& error) {
    throw InputError(size_origin, ": ", error.what());
  }
}

/// A sector's text becomes the name of a file, a column and a dataset.
void require_declared(const Row& row, const OutputNames& outputs) {
  if (std::count(outputs.series.begin(), outputs.series.end(), row.series) == 0)
    throw InputError("a sector measures the series ", quote(row.series), ". Declare it first, with add_series.");
  std::set<std::string> names{"t", ".", ""};
  for (const Quantity& quantity : row.quantities)
    if (quantity.name.find_first_of(" \t\r\n/") != std::string::npos || !names.insert(quantity.name).second)
      throw InputError("the series ", row.series, " has a column ", quote(quantity.name),
                       ". Give each a name of its own, other than t, without blanks or /.");
  for (const auto& [name, label] : outputs.labels)
    if (name.starts_with(row.series + "/") && !names.contains(name.substr(row.series.size() + 1)))
      throw InputError("a sector sets the label of ", quote(name), ", but the series ", row.series,
                       " has no such column. Use the name that the column has in add_averages.");
}

void require_same_columns(const Row& row, const Row& first) {
  if (!std::equal(row.quantities.begin(), row.quantities.end(), first.quantities.begin(), first.quantities.end(),
                  [](const Quantity& one, const Quantity& other) { return one.name == other.name; }))
    throw RunError(
        "the series ", row.series,
        " has other columns than at first. Give the same ones every time, with NAN where there is no value.");
}

}  // namespace

std::vector<std::string> Matter::series() const {
  std::vector<std::string> names = outputs.series;
  for (const Row& row : all_rows({}, universe, 0)) names.push_back(row.series);
  return names;
}

std::vector<SpectrumName> Matter::spectrum_names() const {
  std::vector<SpectrumName> names;
  for (const std::string& name : outputs.spectra) names.push_back({name, universe.spectra.unbinned});
  for (const std::string& name : outputs.binned_spectra) names.push_back({name});
  return names;
}

bool Matter::reads_leading_momenta() const {
  return std::all_of(sectors.begin(), sectors.end(),
                     [](const auto& sector) { return sector->reads_leading_momenta(); });
}

bool Matter::has_only_kernels() const {
  return std::all_of(sectors.begin(), sectors.end(), std::mem_fn(&Sector::has_only_kernels));
}

bool Matter::may_end_run() const {
  return std::any_of(sectors.begin(), sectors.end(), std::mem_fn(&Sector::may_end_run));
}

std::vector<int> Matter::pass_depths() const {
  if (!universe.expansion.is_prescribed() || universe.uses_runge_kutta() || universe.character.has_moving_table ||
      follower() != nullptr || between_steps() != nullptr || !has_only_kernels())
    return {1};
  for (const auto& sector : sectors)
    if (std::vector<int> depths = sector->pass_depths(); depths.size() > 1) return depths;
  return {1};
}

MeanMatter Matter::homogeneous_matter(double a) const {
  MeanMatter matter;
  for (const auto& sector : sectors) sector->add_homogeneous_matter(a, matter);
  return matter;
}

Frequencies Matter::frequencies(const Probe& probe) const {
  // Substeps follow every oscillation, which leaves the Hubble friction of 3 in each e-fold.
  if (universe.expansion.counts_efolds) return {.decay = 3};
  Frequencies highest;
  for (const auto& sector : sectors) {
    const Frequencies own = sector->frequencies(probe);
    for (const auto part : {&Frequencies::fastest, &Frequencies::decay, &Frequencies::of_mass})
      if (!(own.*part <= highest.*part) && !std::isnan(highest.*part)) highest.*part = own.*part;
    if (own.longest_step < highest.longest_step)
      std::tie(highest.longest_step, highest.step_condition) = std::tie(own.longest_step, own.step_condition);
    if (own.of_follower > highest.of_follower)
      std::tie(highest.of_follower, highest.follower, highest.follower_cure) =
          std::tie(own.of_follower, own.follower, own.follower_cure);
  }
  return highest;
}

double Matter::bytes_needed(const Decomposition& cut, double array_bytes) const {
  const State::Counts arrays = state.counts();
  // The energy density of a field expression passes through an array of its own.
  const bool has_energies = *std::max_element(state.owners_of_energies.begin(), state.owners_of_energies.end()) >= 0;
  double needed = (arrays.state + arrays.registers + arrays.scratch + arrays.memos + state.passing_arrays +
                   (has_energies ? 1 : 0)) *
                      array_bytes +
                  cut.ranks.max(Transform::bytes_needed(cut, bytes_of(universe.precision))) +
                  (arrays.state + arrays.scratch) *
                      cut.ranks.max(Halo::bytes_needed(cut, bytes_of(universe.precision), state.reach())) +
                  SpectrumMeter::bytes_needed(universe.geometry, universe.spectra);
  for (const auto& bytes_for : state.passing_bytes) needed += bytes_for(array_bytes);
  return needed;
}

Footprint Matter::plan_footprint(const Communicator& ranks, const std::string& size_origin, double held_bytes) const {
  const Lattice<3> lattice = lattice_for(universe.geometry, state.reach(), ranks, size_origin);
  const Decomposition& cut = *lattice.decomposition();
  const State::Counts arrays = state.counts();
  const auto array_with = [&](int ghosts) {
    return ranks.max(FieldStorage::bytes_needed(cut.local, bytes_of(universe.precision), ghosts));
  };
  const double array = array_with(state.reach());
  const double needed = bytes_needed(cut, array);

  const double available = std::max(free_bytes_per_rank(ranks) - held_bytes, 0.0);
  if (needed > available)
    throw TooLarge(size_origin, ": N = ", universe.geometry.side, " needs ", format_bytes(needed), " of ",
                   runs_on_gpu() ? "GPU " : "", "memory", ranks.size() > 1 ? " on each rank" : "", ", and ",
                   format_bytes(available), held_bytes > 0 ? " is free beside the lattice before it" : " is free",
                   ". Lower N, or run on more ", runs_on_gpu() ? "GPUs" : "nodes",
                   universe.precision == Precision::single ? "." : ", or use precision = float.");

  // Whatever only makes the run faster is taken if it leaves some memory free.
  const double room = 0.95 * available;
  const std::int64_t thinnest = universe.geometry.side / std::max(cut.grid[0], cut.grid[1]);
  if (ranks.size() > 1 && pass_depths().size() > 1 && 2 * universe.geometry.radius <= deep_ghosts &&
      thinnest >= 2 * deep_ghosts) {
    const double deep = array_with(deep_ghosts);
    const double messages =
        arrays.state * ranks.max(Halo::bytes_needed(cut, bytes_of(universe.precision), deep_ghosts));
    if (const double most = bytes_needed(cut, deep) + arrays.spare * deep + messages; most < room)
      return {lattice, arrays, deep, needed, available, most - needed, deep_ghosts};
  }
  const double spare = arrays.spare * array;
  return {lattice, arrays, array, needed, available, needed + spare < room ? spare : 0, state.reach()};
}

void Matter::allocate(const Footprint& footprint) {
  state.allocate(footprint.lattice, footprint.spare_bytes > 0, footprint.ghost_width);
  prepare();
}

void Matter::take_over(Matter& other) {
  state.take_over(other.state);
  prepare();
}

void Matter::prepare_regridding() {
  state.finish_sending();
  for (const auto& sector : sectors) sector->prepare_regridding();
  fence();
  bench().lent.clear();
  for (ArrayGroup& group : state.groups)
    group.field_changes = group.momentum_changes = group.spare_fields = group.spare_momenta = {};
}

void Matter::take_regridded(Matter& other, const Instant& now, bool adds_vacuum) {
  const auto move = [&](const Block& old_sites, const Block& new_sites, int link_axis) {
    copy_block(other.bench().transform.sites(), old_sites);
    resample(other.bench().transform, bench().transform, link_axis);
    copy_block(new_sites, bench().transform.sites());
  };
  for (std::size_t i = 0; i < state.places.size(); ++i) {
    const State::Place& place = state.places[i];
    if (place.is_scratch()) continue;
    place.array()->begin_writing();
    move(other.state.places[i].array()->owned(), place.array()->owned(), place.link_axis);
  }
  state.take_numbers(other.state.numbers, other.state.lists);
  engine().set_time(now);
  const Regridding regridding{other.state, now, adds_vacuum,
                              [&](const Block& from, const Block& to) { move(from, to, -1); }};
  for (const auto& sector : sectors) sector->finish_regridding(regridding);
  fence();
}

void Matter::prepare() {
  bench_.emplace(state);
  for (const auto& sector : sectors) sector->prepare();
  engine_.emplace(state, sectors, !reads_leading_momenta());
}

Follower* Matter::follower() const {
  for (const auto& sector : sectors)
    if (Follower* const found = sector->follower()) return found;
  return nullptr;
}

BetweenSteps* Matter::between_steps() const {
  for (const auto& sector : sectors)
    if (BetweenSteps* const found = sector->between_steps()) return found;
  return nullptr;
}

void Matter::start(const Instant& now) {
  engine().note_time(now);
  state.is_changing = true;
  for (const auto& sector : sectors) sector->start(now);
  state.is_changing = false;
  state.saved_arrays();  // They count as changed on every rank, though a sector may have written on one alone.
}

void Matter::require_positive_functions(double a, const std::string& refusal) {
  if (!state.positivity.has_functions()) return;
  state.positivity.take_fault(state);  // It may be of a state that is gone.
  engine().sums({a});
  if (const std::string fault = state.positivity.take_fault(state); !fault.empty())
    throw InputError(refusal, " ", fault);
}

bool Matter::has_event(double t) const {
  return std::any_of(sectors.begin(), sectors.end(), [t](const auto& sector) { return sector->has_event(t); });
}

std::optional<double> Matter::apply_events(const Instant& now) {
  std::optional<double> added;
  for (const auto& sector : sectors) {
    if (!sector->has_event(now.t)) continue;
    const double before = mean_matter({now.a}).density;
    state.is_changing = true;
    if (sector->apply_event()) {
      state.saved_arrays();  // As after the start.
      const double after = mean_matter({now.a}).density;
      sector->after_event(before, after);
      added = added.value_or(0) + (after - before);
    }
    state.is_changing = false;
  }
  return added;
}

void Matter::check_rows(const std::vector<Row>& rows, std::size_t first) {
  for (const Row& row : std::span(rows).subspan(first)) {
    const auto [earliest, is_new] = first_rows_.try_emplace(row.series, row);
    is_new ? require_declared(row, outputs) : require_same_columns(row, earliest->second);
  }
}

void Matter::load(const SavedRun& saved) {
  state.take_numbers(saved.numbers, saved.lists);
  for (const State::Memo& memo : state.memos)
    if (const std::string name = memo.name + "(x)"; saved.has(name))
      read_arrays(saved.path, state.decomposition(), {{name, memo.array->owned()}});
  for (const auto& sector : sectors) sector->load(saved);
}

Measured Matter::measure(const Moment& moment, const std::function<double(const Sums&)>& a_dot_for) {
  engine().require_readable(moment);
  Measured now{.moment = moment, .averages = {.sums = Sums(state.sums)}};
  Averages& averages = now.averages;
  state.spoil_scratch();
  for (const auto& sector : sectors) sector->add_averages(moment, averages);
  check_rows(averages.rows);
  engine().add_energies(averages.sums);
  for (std::size_t i = 0; i < state.sums.size(); ++i)
    if (state.owners_of_energies[i] >= 0 && state.sums[i].dilution)
      averages.last_energies.push_back(
          {state.sums[i].name, energy_unit,
           averages.sums.values[i] / std::pow(moment.a, state.sums[i].dilution.value_or(0))});

  now.matter = engine().mean_matter(averages.sums, moment.a);
  now.a_dot = a_dot_for ? a_dot_for(averages.sums) : 0;
  measured_hubble = a_dot_for ? std::optional(universe.expansion.hubble(moment.a, now.a_dot)) : std::nullopt;
  now.energy = universe.expansion.total_energy(now.matter, moment.a, now.a_dot);
  return now;
}

void Matter::add_diagnostics(Measured& now) {
  now.averages.energy = now.energy;
  for (const auto& sector : sectors) {
    const std::size_t known = now.averages.rows.size();
    sector->add_diagnostics(now.moment, now.averages);
    if (!sector->has_only_kernels()) check_rows(now.averages.rows, known);
  }
}

Spectra Matter::spectra(const Measured& now) {
  engine().require_readable(now.moment);
  Spectra spectra;
  for (const auto& sector : sectors) sector->add_spectra(now, spectra);
  const std::size_t known = spectra.rows.size();
  SpectraOut out(*this, now, spectra);
  for (const auto& sector : sectors) sector->take_spectra(out);
  check_rows(spectra.rows, known);
  return spectra;
}

Due Matter::due_at(const Tick& tick) const {
  Due most = Due::nothing;
  for (const auto& sector : sectors) most = std::max(most, sector->due_at(tick));
  return most;
}

Records Matter::record(const Tick& tick, const Moment& moment) {
  engine().require_readable(moment);
  Records records;
  for (const auto& sector : sectors)
    if (sector->due_at(tick) != Due::nothing) sector->record(tick, moment, records);
  return records;
}

void Matter::snapshot(const std::string& label, const Moment& moment, const TakeArray& take) {
  engine().require_readable(moment);
  if (const auto owner = outputs.quantities.find(label); owner != outputs.quantities.end())
    return take({label, state.place_of(sectors[owner->second]->write_quantity(label)).array()->owned()});
  if (label != total_energy_label) {
    for (const auto& sector : sectors) sector->snapshot(label, moment, take);
    return;
  }
  Energy energy(state, bench().transform.sites(), moment.a);
  for (const auto& sector : sectors) {
    sector->add_energy_density(moment);
    sector->add_energy(energy);
  }
  take({"E_Total", bench().transform.sites()});
}

std::vector<Row> sample_rows(Matter& matter, const Moment& moment) {
  Measured now = matter.measure(moment);
  matter.add_diagnostics(now);
  return all_rows(now, matter.universe, 0);
}

}  // namespace templat::detail
