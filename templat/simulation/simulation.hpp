#pragma once

// A run as an object. docs/extending.md shows how a program of your own uses it.

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "templat/core/communicator.hpp"
#include "templat/core/errors.hpp"
#include "templat/core/runtime.hpp"
#include "templat/lattice/field.hpp"

namespace templat {
namespace detail {
class Run;
}

class Simulation;

struct SimulationOptions {
  Communicator ranks = Communicator();
  /// Is called on every rank with each warning. Without it, the first rank prints them to standard error.
  std::function<void(const std::string&)> on_warning;
  /// The same for lines of information, which are otherwise dropped.
  std::function<void(const std::string&)> on_message;
  /// Is called after every step, at no cost to the step. It may read the time, but not the state.
  std::function<void(const Simulation&)> after_step;
  /// Is asked before every step. If it returns a reason on any rank, the run stops after that step, with a checkpoint
  /// if it writes files. Several ranks take one step more, or with a given expansion up to nine. Give it on all ranks,
  /// or on none.
  std::function<std::string()> stop_reason;
  /// Writes files even if outputfile is not given, as `templat run` does.
  bool always_writes = false;
  /// How long the job had run before, which counts towards maxWallTime.
  double seconds_before = 0;
};

/// Every function that is not const is collective. Bad input throws an InputError, and a run that fails throws a
/// RunError, both on every rank. It needs a Runtime that outlives it.
///
/// Steps give the same bits however they are cut into calls, and whatever is measured or saved between them.
class Simulation {
 public:
  /// `model` and `arguments` are those of `templat run`: a name or a model file, and then a parameter file and
  /// key=value pairs. It writes files only if outputfile is given.
  explicit Simulation(const std::string& model, const std::vector<std::string>& arguments = {},
                      const SimulationOptions& options = {});
  /// Goes on from a checkpoint, as `templat resume` does. It too writes files only if outputfile is given, and
  /// continues those of the saved run if that is where they are.
  static Simulation resume(const std::string& checkpoint, const std::vector<std::string>& arguments = {},
                           const SimulationOptions& options = {});
  Simulation(Simulation&&) noexcept;
  Simulation& operator=(Simulation&&) noexcept;
  ~Simulation();

  /// These three return false if the run stopped on the way, because of stopWhen, maxWallTime or a `stop_reason`. A
  /// time is rounded to a whole step. One before the present, or past tMax, is an InputError. Checkpoints and snapshots
  /// are written in the background, and are whole when the call returns.
  bool step(std::int64_t count = 1);
  bool advance(double t);
  /// To tMax. Here an end by stopWhen counts as reaching it.
  bool finish();

  [[nodiscard]] double t() const;
  [[nodiscard]] double dt() const;
  [[nodiscard]] double t_max() const;
  [[nodiscard]] double a() const;
  /// It has three axes. A plane uses the first and the last, and a line the first. Regridding replaces it, and may
  /// change `dt`.
  [[nodiscard]] const Lattice<3>& lattice() const;
  /// All that the run has given so far.
  [[nodiscard]] const std::vector<std::string>& warnings() const;

  /// A field, by the model's name for it or by its name in a checkpoint. It is no copy, except on several ranks with a
  /// given expansion. NAME_dot, its derivative by program time, and pi_NAME, its canonical momentum, are computed
  /// copies. T is the precision of the run. It holds until the next step, `edit` or `set`.
  template <typename T = double>
  const Field<T, 3>& field(const std::string& name);

  /// Lets `change` assign to a field, named as for `field`. Ghosts and sums follow, and so does the rate of a
  /// self-consistent expansion, so that the Friedmann equation holds as well as before.
  template <typename T = double>
  void edit(const std::string& name, const std::function<void(Field<std::type_identity_t<T>, 3>&)>& change);

  /// Changes parameters of the equations, or tMax, with key=value pairs. The run goes on from the same state, and the
  /// rate of a self-consistent expansion follows as after an edit. A change that the state cannot take is an
  /// InputError, and is not made.
  void set(const std::vector<std::string>& arguments);

  /// The averages, by the series and columns of the files: measure()["energies"]["E_tot"].
  std::map<std::string, std::map<std::string, double>> measure();
  /// The spectra in the same way, with the columns k, k_mean and multiplicity for their bins:
  /// spectra()["scalar_1"]["phi"]. The series that a run takes with its spectra are here too, with one value in each
  /// column.
  std::map<std::string, std::map<std::string, std::vector<double>>> spectra();

  /// Calls `observer` after each step that is a multiple of the time `every` from the start. It may do anything but
  /// step. If it throws, it must do so on every rank.
  void observe(const std::function<void(Simulation&)>& observer, double every);
  void forget_observers() { observers_.clear(); }

  /// Writes a checkpoint, from which `resume` goes on with the same bits. It replaces `path` only once it is whole.
  void save(const std::string& path);

  // The rest is for the library's own use.
  explicit Simulation(std::unique_ptr<detail::Run> run);
  [[nodiscard]] detail::Run& run() const { return *run_; }
  /// The array of a field, whatever its ghosts. What `field` computes is in a new array.
  detail::SharedStorage array_of(const std::string& name);
  /// The two halves of `edit`. The first returns a copy to change. The second takes it back, or null to give up.
  detail::SharedStorage begin_edit(const std::string& name);
  void end_edit(const std::string& name, const detail::SharedStorage& values);

 private:
  struct Observer {
    std::function<void(Simulation&)> call;
    double every;
  };

  void require_outside_observer() const;
  /// Fills `copy`, which it makes if need be, with the values of the field or momentum at the present time.
  void copy_field(const std::string& name, detail::SharedStorage& copy);
  void make_edit(const std::string& name, const detail::SharedStorage& values);
  [[nodiscard]] std::int64_t step_at(double t) const;
  /// Until `t`, or for `count` steps.
  bool advance_until(double t, std::int64_t count = INT64_MAX);

  std::unique_ptr<detail::Run> run_;
  std::vector<Observer> observers_;
  bool is_advancing_ = false;
  bool is_editing_ = false;
  std::map<std::string, std::shared_ptr<void>> copies_;  ///< The fields that `field` has computed.
};

}  // namespace templat
