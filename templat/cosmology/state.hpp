#pragma once

// The arrays, numbers and sums of a run. Sectors declare them, and the state is allocated once all have done so. Memory
// estimates, checkpoints, drifts and the Runge-Kutta update follow from the declarations.

#include <algorithm>
#include <deque>
#include <functional>
#include <map>
#include <variant>

#include "templat/cosmology/positivity.hpp"
#include "templat/cosmology/stepping/sums.hpp"
#include "templat/cosmology/universe.hpp"
#include "templat/io/field_file.hpp"
#include "templat/lattice/field.hpp"
#include "templat/lattice/sweep_grid.hpp"
#include "templat/parallel/tally.hpp"

namespace templat::detail {

using Storages = std::vector<SharedStorage>;

/// Arrays that one kernel may read together. Within each list they lie at equal distances in memory.
struct ArrayGroup {
  /// Neighbouring fields that change at the rate velocity(a) times the momenta of the same positions.
  struct Drifting {
    int begin;
    int end;
    std::function<double(double a)> velocity;
    /// Under leapfrog and Verlet their sector drifts them itself, in two halves, between which their momenta change.
    bool is_split = false;
  };

  // What its sectors have declared.
  std::vector<std::string> field_names;
  std::vector<std::string> momentum_names;  ///< A first-order variable counts as a momentum without a field.
  std::vector<Drifting> drifting;
  int scratch_count = 0;
  bool follows = false;        ///< A Follower moves it, and the engine does not.
  bool takes_stages = true;    ///< It needs registers under Runge-Kutta.
  bool wants_spare = false;    ///< A fused kernel would write to a second copy, if there is room for one.
  bool reads_momenta = false;  ///< Its kick reads those of neighbouring sites, so a stage needs their second copy too.
  bool has_rates = false;      ///< Its equations come from Sector::rates.
  /// Its register holds its values of the stage before. A stage writes the new ones there, and the two trade places.
  bool alternates = false;

  [[nodiscard]] bool has_split_drift() const {
    return std::any_of(drifting.begin(), drifting.end(), std::mem_fn(&Drifting::is_split));
  }

  // The arrays, once the state is allocated. Those that the run does not need stay empty.
  Storages fields;
  Storages momenta;
  Storages scratch;
  Storages field_changes;  ///< The registers.
  Storages momentum_changes;
  Storages spare_fields;
  Storages spare_momenta;
};

/// Notes that a kernel has changed the arrays, and has filled the `kept` ghosts as well.
void mark_changed(const Storages& arrays, Ghosts kept = Ghosts::none);
/// Exchanges the memory of two lists, so that each Field keeps its meaning.
void swap_contents(const Storages& first, const Storages& second);
/// A number above 0 that rises whenever one of the arrays changes.
std::uint64_t count_changes(const Storages& arrays);

class State {
 public:
  // A sector's constructor declares with these. The names go into checkpoints, and with `has_outputs` each variable
  // gets averages, a spectrum and a snapshot label of its name. A bad or taken name is an InputError.

  /// A variable u with an equation u' = rate. It needs a Runge-Kutta evolver.
  void add_first_order(const std::string& name, bool has_outputs = true);
  /// The same for a variable of a conservation law, whose whole stage Rates::add_fluxes takes in one pass. It has no
  /// outputs of its own. Every array of the run then has three layers of ghosts.
  void add_conserved(const std::string& name);
  /// A field with the canonical momentum pi_NAME and the equations field' = a^(alpha - 3) pi and pi' = rate.
  void add_second_order(const std::string& name, bool has_outputs = true);
  /// A field that keeps the values of its start, such as a source. It is saved, and has no outputs.
  void add_fixed(const std::string& name);
  /// Work space. It holds nothing from one call of a sector's function to the next.
  void add_scratch(const std::string& name);
  /// A term of the energy. Sector::add_energy gives its value.
  void add_energy(const std::string& name, double dilution, SumTerm::Of of = SumTerm::Of::fields);
  /// A mean over the lattice that is no energy, for Sector::add_mean_matter. It gets its value as a term does.
  void add_mean(const std::string& name);
  /// Lets Sector::rates add to the rate of another sector's momentum or first-order variable, such as pi_phi.
  void act_on(const std::string& name);
  /// A number, and a list of numbers, that are saved with the state. They are 0 and empty until they are set.
  void add_number(const std::string& name);
  void add_list(const std::string& name);

  /// Once the run has started. Throws an InputError for an unknown name, or if the run is in another precision.
  template <typename T>
  Field<T, 3>& field(const std::string& name) {
    return std::get<Field<T, 3>>(field_in(sizeof(T), name));
  }
  [[nodiscard]] double number(const std::string& name) const;
  [[nodiscard]] const std::vector<double>& list(const std::string& name) const;
  /// These two work only in the start, in an event and in a Runge-Kutta stage. Elsewhere the result would depend on
  /// how often the sector is called.
  void set_number(const std::string& name, double value);
  std::vector<double>& list_to_change(const std::string& name);
  /// It always has three axes. Those that the run does not use have one site: see Geometry::axis_of.
  [[nodiscard]] const Lattice<3>& lattice() const { return lattice_.value(); }

  // The rest is for the library's own use.

  /// Where a declared array is.
  struct Place {
    using List = Storages ArrayGroup::*;

    std::string name;
    ArrayGroup* group;
    List list;
    int index;
    int owner;  ///< The position of its sector.
    bool has_outputs = false;
    bool is_acted_on = false;
    bool is_users = false;  ///< One of the public functions has declared it.
    bool is_bound = false;  ///< It is one part of a value that must keep its norm.
    int link_axis = -1;     ///< If not negative, its values lie halfway to the next site along that axis.

    [[nodiscard]] const SharedStorage& array() const { return (group->*list)[index]; }
    [[nodiscard]] bool is_momentum() const { return list == &ArrayGroup::momenta; }
    [[nodiscard]] bool is_scratch() const { return list == &ArrayGroup::scratch; }
    /// Whether Sector::rates may add to its rate.
    [[nodiscard]] bool takes_rates() const { return is_momentum() && (is_acted_on || group->has_rates); }
  };

  /// An array that a measurement remembers from one time to the next. It is saved with the state, and has no ghosts.
  struct Memo {
    std::string name;
    int element_bytes;
    SharedStorage array;
  };

  explicit State(const Universe& universe) : universe_(universe) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  ArrayGroup& add_group() { return groups.emplace_back(); }
  /// Appends fields and their momenta to a group. Without a `velocity`, their sector moves them itself.
  void add_fields(ArrayGroup& group, const std::vector<std::string>& fields, const std::vector<std::string>& momenta,
                  const std::function<double(double a)>& velocity = {});
  /// Gives an array a second name, which goes before any first one.
  void add_alias(const std::string& alias, const std::string& name) { aliases_[alias] = name; }
  /// Returns the position of the term among the sums.
  int add_sum(const SumTerm& term);

  /// That of a term which a sector has declared with add_energy or add_mean. Throws an InputError if there is none.
  [[nodiscard]] std::size_t position_of_term(const std::string& name) const;

  /// Its name should hold a point, so that it is none of a user's.
  const Memo& add_memo(const std::string& name, int element_bytes) {
    return memos.emplace_back(Memo{name, element_bytes});
  }
  [[nodiscard]] const Memo& memo(const std::string& name) const {
    return *std::find_if(memos.begin(), memos.end(), [&](const Memo& each) { return each.name == name; });
  }
  /// For work that borrows so many arrays of the Workbench at once.
  void need_passing_arrays(int count) { passing_arrays = std::max(passing_arrays, count); }

  /// The layers of ghosts that the kernels read.
  [[nodiscard]] int reach() const;
  /// Throws an InputError unless a sector may give this name to a variable.
  void require_free_name(const std::string& name) const;
  /// Whether a checkpoint has an array of that name.
  [[nodiscard]] bool saves(const std::string& name) const;
  /// Null if there is no such array.
  [[nodiscard]] const Place* find(const std::string& name) const;
  /// Throws an InputError that lists the names.
  [[nodiscard]] const Place& place_of(const std::string& name) const;
  /// The array of add_scratch with that name, which counts as changed. Throws an InputError for any other.
  const SharedStorage& work_space(const std::string& name);
  /// Of all arrays but work space. Each is the model's own name, where it has given one.
  [[nodiscard]] std::vector<std::string> names_for_users() const;
  /// The factor of its momentum in a field's rate of change. Nothing if it has no such momentum.
  [[nodiscard]] std::optional<double> velocity_of(const Place& field, double a) const;

  struct Counts {
    int state = 0;
    int staged = 0;  ///< Those of the state that take Runge-Kutta stages.
    int registers = 0;
    int scratch = 0;
    int spare = 0;
    int memos = 0;  ///< In arrays of the run's precision.

    bool operator==(const Counts&) const = default;
  };
  [[nodiscard]] Counts counts() const;
  /// All arrays start at zero. Collective.
  void allocate(const Lattice<3>& lattice, bool with_spares, int ghost_width);
  /// Whether the other has declared the same arrays and sums.
  [[nodiscard]] bool is_laid_out_as(const State& other) const;
  /// In place of `allocate`: shares the arrays of such a state, and copies its numbers.
  void take_over(State& other);
  /// Copies the numbers and lists that it has declared from another run's.
  void take_numbers(const std::map<std::string, double>& others,
                    const std::map<std::string, std::vector<double>>& other_lists);
  /// The arrays of a checkpoint, under their names there: those of one sector, or all with the memos. They count as
  /// changed.
  std::vector<NamedBlock> saved_arrays(std::optional<int> owner = std::nullopt);

  /// Fills the work space of users' sectors with NaN, so that no stale value in it can pass for a result.
  void spoil_scratch();

  /// Brings the `wanted` ghosts of the arrays up to date. Collective, as are the next three.
  void refresh(const Storages& arrays, Ghosts wanted);
  /// The same while `sweep` works on the interior. It is then called for the sites next to other ranks.
  void refresh_during(const Storages& arrays, Ghosts wanted, const std::function<void(const Box<3>&)>& sweep);
  /// Sends the faces now, and leaves them travelling until the arrays are next needed.
  void send_ahead(const Storages& arrays) {
    ahead_.start(arrays, Ghosts::faces_between_ranks, universe_.geometry.radius);
  }
  void finish_sending() { ahead_.finish(); }
  /// For a kernel that fills ghosts in its own way.
  Halo& halo() { return halo_; }

  [[nodiscard]] const Universe& universe() const { return universe_; }
  [[nodiscard]] const Decomposition& decomposition() const { return *lattice().decomposition(); }
  [[nodiscard]] const SweepGrid& grid() const { return grid_; }
  /// This rank's sites. The shell is what needs those of other ranks.
  [[nodiscard]] const Peeled<3>& sites() const { return sites_; }
  /// As many as the ghosts between ranks allow.
  [[nodiscard]] int most_steps_in_a_pass() const;
  /// Takes the sums of a pass whose sums nobody wants.
  [[nodiscard]] ExactSink unread_sums() const { return unread_sums_.value().sink(); }
  /// For one launch of a kernel on these arrays. `problem` tells it from others of that name.
  [[nodiscard]] TuningContext begin_tuning(const std::string& kernel, const std::string& problem = "",
                                           bool worth_tuning = true) const {
    return {kernel, problem_ + problem, decomposition().ranks, worth_tuning && is_worth_tuning_};
  }

  std::deque<ArrayGroup> groups;
  std::vector<Place> places;
  std::vector<SumTerm> sums;
  std::vector<int> owners_of_energies;  ///< For each sum, the sector whose add_energy gives it, or -1.
  std::map<std::string, double> numbers;
  std::deque<Memo> memos;
  /// What measurements remember beside the memos. These are saved too. A list is empty until its sector fills it.
  std::map<std::string, std::vector<double>> lists;
  Tally tally;  ///< All sums of a step go through it.
  Positivity positivity;
  const Storages* stress = nullptr;  ///< Where a follower takes the stress from, if there is one.
  int declaring_sector = 0;
  /// Memory that measurements and starts take: the most arrays that they borrow at once, and bytes beside those as a
  /// function of the bytes of one array.
  int passing_arrays = 0;
  std::vector<std::function<double(double array_bytes)>> passing_bytes;
  /// While this is set, the fields move at the rate of their forces, and the momenta serve as registers.
  bool is_diffusing = false;
  /// While this is set, the momenta are not at the time of the fields, and asking for one is an error.
  bool hides_momenta = false;
  /// While this is set, sectors may change their numbers and lists.
  bool is_changing = false;

 private:
  using AnyField = std::variant<Field<float, 3>, Field<double, 3>>;

  void add_users_group(ArrayGroup group, const std::vector<std::string>& fields,
                       const std::vector<std::string>& momenta, bool has_outputs);
  void add_users_sum(const SumTerm& term);
  [[nodiscard]] bool has_rate_arrays(const ArrayGroup& group) const;
  /// Once the groups have their arrays.
  void settle_on(const Lattice<3>& lattice);
  AnyField& field_in(int element_bytes, const std::string& name);
  void finish_sending(const Storages& arrays);

  const Universe& universe_;
  std::map<std::string, std::string> aliases_;
  std::optional<Lattice<3>> lattice_;
  std::map<std::string, AnyField> fields_;
  SweepGrid grid_{};
  Peeled<3> sites_;
  std::string problem_;
  bool is_worth_tuning_ = false;
  std::optional<ExactSums> unread_sums_;
  Halo halo_;
  Halo ahead_;
};

}  // namespace templat::detail
