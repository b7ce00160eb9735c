#include "templat/cosmology/measure/standard_outputs.hpp"

#include "templat/core/errors.hpp"
#include "templat/cosmology/random_modes.hpp"

namespace templat::detail {
namespace {

// An empty unit is not known, and neither are those that follow from it.
std::string per_time(const std::string& unit) {
  return unit.empty() ? unit : unit == "1" ? "omega_star" : unit + " omega_star";
}
std::string squared(const std::string& unit) { return unit.empty() || unit == "1" ? unit : concat("(", unit, ")^2"); }

/// Of one variable, and of its time derivative if it has a momentum.
class VariableOutputs final : public Sector {
 public:
  VariableOutputs(SectorSetup& setup, const State::Place& variable)
      : Sector(setup), name_(variable.name), has_momentum_(!variable.is_momentum()) {
    const std::vector<std::string>& labels = setup.outputs.snapshots;
    if (snapshot_file_stem(name_) != "snapshot_" + name_ || std::count(labels.begin(), labels.end(), name_) > 0)
      throw InputError("a sector declares the variable ", name_,
                       ", which is the label of a snapshot. Choose another name.");
    if (setup.outputs.units.contains(name_)) unit_ = setup.outputs.units.at(name_);
    setup.outputs.labels.try_emplace(name_, name_);
    setup.add_series(name_);
    setup.outputs.spectra.push_back(name_);
    setup.outputs.snapshots.push_back(name_);
    FormulaNames& names = setup.universe.names;
    names.add_with_slopes(name_, {.label = name_, .group = name_, .array = name_}, setup.universe.geometry);
    if (const std::string dot = name_ + "_dot";
        has_momentum_ && (!names.variables.contains(dot) || names.variables.at(dot).gives_way))
      names.variables[dot] = {dot, dot};
  }

  [[nodiscard]] Needs needs() const override { return {.follows_stencil_order = true}; }

  void add_averages(const Moment& moment, Averages& averages) override {
    Row& row = averages.rows.emplace_back(Row{name_});
    add_moments(name_, "", unit_, 1, row);
    if (has_momentum_) add_moments("pi_" + name_, "_dot", per_time(unit_), velocity(moment), row);
  }

  void add_spectra(const Measured& now, Spectra& spectra) override {
    const ArrayGroup& group = *state().place_of(name_).group;
    std::vector columns{
        named(bench().spectrum_of(has_momentum_ ? group.fields : group.momenta, 0, 1, 1), "power", squared(unit_))};
    if (has_momentum_)
      columns.push_back(
          named(bench().spectrum_of(group.momenta, 0, 1, velocity(now.moment)), "power_dot", squared(per_time(unit_))));
    spectra.sets.push_back(bench().set_of(name_, columns));
  }

  void snapshot(const std::string& label, const Moment& moment, const TakeArray& take) override {
    if (label == name_) return take({name_, state().place_of(name_).array()->owned()});
    if (!has_momentum_ || label != name_ + "_dot") return;
    set_sites(bench().transform.sites(), 0, {{velocity(moment), state().place_of("pi_" + name_).array()->owned()}});
    take({label, bench().transform.sites()});
  }

 private:
  [[nodiscard]] double velocity(const Moment& moment) const {
    return state().velocity_of(state().place_of(name_), moment.a).value_or(0);
  }

  void add_moments(const std::string& array, const std::string& ending, const std::string& unit, double factor,
                   Row& row) {
    in_precision(universe().precision, [&]<typename T>(T /*type*/) {
      const Field<T, 3>& values = state().field<T>(array);
      const double centre = mean(values);
      row.quantities.push_back({"mean" + ending, unit, factor * centre});
      row.quantities.push_back({"rms" + ending, unit, factor * std::sqrt(mean(square(values - centre)))});
    });
  }

  std::string name_;
  std::string unit_;
  bool has_momentum_;
};

/// Writes each row of a list of the state once the run has reached its time.
class ListOutput final : public UndemandingSector {
 public:
  ListOutput(SectorSetup& setup, const std::string& name, std::vector<std::string> columns)
      : UndemandingSector(setup),
        name_(name),
        columns_(std::move(columns)),
        appends_(setup.input.boolean("appendToFiles") && setup.saved != nullptr),
        written_(setup.state.numbers[name + ".written"]) {
    columns_.insert(columns_.begin(), "t");
  }

  [[nodiscard]] Due due_at(const Tick& tick) const override {
    return tick.step == 0 || is_due(static_cast<std::size_t>(written_), tick) ? Due::state : Due::nothing;
  }

  void record(const Tick& tick, const Moment& /*moment*/, Records& records) override {
    // New outputs list the rows from the beginning.
    const std::size_t first = tick.step == 0 && !appends_ ? 0 : static_cast<std::size_t>(written_);
    std::size_t end = first;
    while (is_due(end, tick)) end += columns_.size();
    written_ = static_cast<double>(end);
    const double* const values = state().list(name_).data();
    const bool is_root = state().lattice().communicator().rank() == 0;
    records.listings.push_back({name_, columns_, {values + first, values + (is_root ? end : first)}, true});
  }

 private:
  [[nodiscard]] bool is_due(std::size_t row_start, const Tick& tick) const {
    const std::vector<double>& list = state().list(name_);
    return row_start + columns_.size() <= list.size() && list[row_start] <= tick.t + 1e-9 * tick.dt;
  }

  std::string name_;
  std::vector<std::string> columns_;
  bool appends_;
  double& written_;  ///< How many of its numbers are in the file.
};

}  // namespace

void add_standard_outputs(SectorSetup& setup, std::size_t first_place) {
  for (const State::Place& place : std::span(setup.state.places).subspan(first_place))
    if (place.has_outputs) setup.add<VariableOutputs>(place);
  for (const auto& [name, columns] : setup.outputs.written_lists)
    if (!setup.state.numbers.contains(name + ".written")) setup.add<ListOutput>(name, columns);
}

}  // namespace templat::detail
