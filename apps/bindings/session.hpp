#pragma once

// A Simulation in the form that Python needs. This header includes neither Kokkos nor Python.

#include <atomic>
#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <tuple>

#include "sites.hpp"

namespace templat::app {

/// Python code has raised an exception on another rank. `what` is its first line.
struct FailureElsewhere : std::runtime_error {
  FailureElsewhere(int its_rank, const std::string& line) : std::runtime_error(line), rank(its_rank) {}

  int rank;
};

/// Whether that is the first line of the exception that Ctrl-C raises.
inline bool is_interrupt(std::string_view line) { return line.starts_with("KeyboardInterrupt"); }

/// What a run is, as against where it has got to.
struct RunFacts {
  std::string model;
  std::map<std::string, std::string> parameters;
  std::map<std::string, double> units;
  std::vector<std::string> fields;
  double dt = 0;
  double t_max = 0;
  int rank = 0;
  std::vector<std::int64_t> shape;
  std::vector<std::int64_t> own_origin;
  std::vector<std::int64_t> own_shape;
};

/// What is called while a run advances. An exception in either ends that on all ranks, and is passed on.
struct AdvanceHooks {
  /// Ten times a second, and at the end, with a line that shows the progress. It need not be on all ranks at once.
  std::function<void(const std::string& progress)> look;
  /// With the position of an observer that is due.
  std::function<void(int)> observe;
};

/// The caller holds the library's mutex, except for `t` and `a`. The functions are collective, as in a Simulation, but
/// for those, `close`, `facts` and `take_warnings`.
class Session {
 public:
  /// `communicator` is the Fortran handle of one, which mpi4py gives. The default is all ranks.
  explicit Session(std::optional<int> communicator);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  /// Keeps the text of a model as a file in the cache, where a resumed run finds it again, and returns its path.
  std::string store_model(const std::string& text, const std::string& ending);
  void start(const std::string& model, const std::vector<std::string>& arguments);
  void resume(const std::string& checkpoint, const std::vector<std::string>& arguments);
  void close();
  /// The tables of `templat linear`, which needs no run. Each column is its name, its unit and its values.
  using Columns = std::vector<std::tuple<std::string, std::string, std::vector<double>>>;
  std::map<std::string, Columns> linear(const std::string& model, const std::vector<std::string>& arguments);

  [[nodiscard]] double t() const { return t_; }
  [[nodiscard]] double a() const { return a_; }
  RunFacts facts();
  /// Those since the last call.
  std::vector<std::string> take_warnings();

  /// By so many steps, or else to that time, or else to tMax.
  bool advance(std::optional<std::int64_t> steps, std::optional<double> t, const AdvanceHooks& hooks);
  void observe(int position, double every);
  void forget_observers();
  void set(const std::vector<std::string>& arguments);
  void save(const std::string& path);
  std::map<std::string, std::map<std::string, double>> measure();
  std::map<std::string, std::map<std::string, std::vector<double>>> spectra();

  Sites field(const std::string& name);
  Sites host_copy(const std::string& name);
  Sites gather(const std::string& name, int root);
  Sites begin_edit(const std::string& name, bool on_host);
  /// With the first line of an exception that has ended the edit on this rank, no rank makes it.
  void end_edit(const std::string& failure);

 private:
  struct Parts;

  void note_time();

  std::unique_ptr<Parts> parts_;
  std::atomic<double> t_ = 0;
  std::atomic<double> a_ = 1;
};

/// Whether fields lie in the memory of a GPU.
bool fields_are_on_device();

}  // namespace templat::app
