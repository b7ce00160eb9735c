#include "session.hpp"

#include <unistd.h>

#include <filesystem>

#include "process.hpp"
#include "progress_line.hpp"
#include "rendezvous.hpp"
#include "templat/core/environment.hpp"
#include "templat/core/hash.hpp"
#include "templat/io/files.hpp"
#include "templat/simulation/linear.hpp"
#include "templat/simulation/output/hdf5_output.hpp"
#include "templat/simulation/run_loop.hpp"

namespace templat::app {

using namespace detail;

namespace {

constexpr double seconds_between_looks = 0.1;

/// A copy of the caller's, who may then free theirs.
Communicator ranks_of(std::optional<int> communicator) {
  start_runtime(communicator.has_value());
  MPI_Comm handle = communicator ? MPI_Comm_f2c(*communicator) : MPI_COMM_WORLD;
  int joins_two_groups = 0;
  if (handle != MPI_COMM_NULL) MPI_Comm_test_inter(handle, &joins_two_groups);
  if (handle == MPI_COMM_NULL || joins_two_groups != 0)
    throw InputError("comm is null, or joins two groups. Give a communicator of one group that holds this rank.");
  return Communicator(handle).split(0);
}

}  // namespace

/// An exception of the user's code, kept until all ranks know of it.
struct Failure {
  void catch_from(const std::function<void()>& work) {
    try {
      work();
    } catch (const std::exception& caught) {
      exception = std::current_exception();
      line = split_lines(caught.what()).at(0);
    }
  }
  void pass_on() const {
    if (exception) std::rethrow_exception(exception);
  }

  std::exception_ptr exception;
  std::string line;
};

/// One call of `advance`.
struct Advance {
  void look(const Run& run) {
    last_look = running.seconds();
    const Clock& clock = run.clock();
    const std::int64_t done = run.steps_taken() - first_step;
    const std::int64_t left = end > clock.time() ? std::llround((end - clock.time()) / clock.dt) : 0;
    const std::string line = done > 0 ? progress_line(done, done + left, clock.time(), last_look) : "";
    if (!failure.exception) failure.catch_from([&] { hooks.look(line); });
  }

  const AdvanceHooks& hooks;
  std::int64_t first_step;
  double end;
  Stopwatch running;
  double last_look = 0;
  Failure failure;
};

struct Session::Parts {
  explicit Parts(const Communicator& its_ranks) : ranks(its_ranks), rendezvous(its_ranks) {}

  Simulation& open() {
    if (!simulation) throw InputError("this simulation is closed. Make a new one, or resume a checkpoint.");
    return *simulation;
  }

  /// The simulation, once all ranks have come to this call, and kernels that the user has started are done.
  Simulation& for_call(const std::string& call) {
    open();
    rendezvous.meet(call);
    Kokkos::fence();
    return *simulation;
  }

  SimulationOptions options(Session& session) {
    return {.ranks = ranks,
            .on_warning = [this](const std::string& line) { warnings.push_back(line); },
            .after_step = [&session](const Simulation& /*own*/) { session.note_time(); },
            .stop_reason = [this] { return stop_reason(); }};
  }

  std::string stop_reason() {
    if (advance->running.seconds() > advance->last_look + seconds_between_looks) advance->look(simulation->run());
    return advance->failure.line;
  }

  Communicator ranks;
  Rendezvous rendezvous;
  std::vector<std::string> warnings;
  std::optional<Simulation> simulation;
  Advance* advance = nullptr;

  struct Edit {
    std::string name;
    SharedStorage values;
    std::optional<Sites> on_host;
  };
  std::optional<Edit> edit;
};

Session::Session(std::optional<int> communicator) : parts_(std::make_unique<Parts>(ranks_of(communicator))) {}

Session::~Session() = default;

std::string Session::store_model(const std::string& text, const std::string& ending) {
  namespace fs = std::filesystem;
  parts_->rendezvous.meet("the model " + text);
  std::string path;
  parts_->ranks.on_root([&] {
    if (cache_directory().empty())
      throw InputError("there is no place for the text of a model. Set TEMPLAT_CACHE to a directory.");
    path = fs::absolute(cache_directory()) / "texts" / format_digest(hash_text(text)) / ("text" + ending);
    // Another job may be reading or writing the same model.
    const std::string draft = concat(path, "-", getpid(), "-", gethostid());
    prepare_directory_for(draft);
    TextFile(draft).write(text);
    fs::rename(draft, path);
  });
  parts_->ranks.broadcast(path);
  return path;
}

void Session::start(const std::string& model, const std::vector<std::string>& arguments) {
  parts_->rendezvous.meet(concat("Simulation(", model, " ", join(arguments, " "), ")"));
  parts_->simulation.emplace(model, arguments, parts_->options(*this));
  note_time();
}

void Session::resume(const std::string& checkpoint, const std::vector<std::string>& arguments) {
  parts_->rendezvous.meet(concat("resume(", checkpoint, " ", join(arguments, " "), ")"));
  parts_->simulation = Simulation::resume(checkpoint, arguments, parts_->options(*this));
  note_time();
}

void Session::close() {
  if (parts_->advance != nullptr || parts_->edit)
    throw InputError("an observer or an edit cannot close its own simulation. Close it from outside.");
  parts_->simulation.reset();
}

void Session::note_time() {
  t_ = parts_->open().t();
  a_ = parts_->open().a();
}

RunFacts Session::facts() {
  const Simulation& simulation = parts_->open();
  const RunSettings& settings = simulation.run().settings();
  RunFacts facts{.model = settings.model,
                 .units = named_units(settings.universe()),
                 .fields = settings.matter->state.names_for_users(),
                 .dt = simulation.dt(),
                 .t_max = simulation.t_max(),
                 .rank = parts_->ranks.rank()};
  for (const auto& [key, value] : settings.resolved)
    if (!value.empty()) facts.parameters[key] = value;
  const Decomposition& lattice = *simulation.lattice().decomposition();
  for (int axis = 0; axis < lattice.axes(); ++axis) {
    if (lattice.extents[axis] == 1) continue;
    facts.shape.push_back(lattice.extents[axis]);
    facts.own_origin.push_back(lattice.origin[axis]);
    facts.own_shape.push_back(lattice.local[axis]);
  }
  return facts;
}

std::map<std::string, Session::Columns> Session::linear(const std::string& model,
                                                        const std::vector<std::string>& arguments) {
  parts_->rendezvous.meet(concat("linear(", model, " ", join(arguments, " "), ")"));
  const Listener listener{{}, parts_->options(*this).on_warning};
  const Listening listening(listener);
  std::map<std::string, Columns> tables;
  for (const ResultTable& table : solve_linear(model, arguments, false, parts_->ranks))
    for (const auto& [name, unit, values] : table.columns) tables[table.name].emplace_back(name, unit, values);
  return tables;
}

std::vector<std::string> Session::take_warnings() { return std::exchange(parts_->warnings, {}); }

bool Session::advance(std::optional<std::int64_t> steps, std::optional<double> t, const AdvanceHooks& hooks) {
  Simulation& simulation =
      parts_->for_call(steps ? concat("step(", *steps, ")") : concat("advance(", t ? format_exactly(*t) : "", ")"));
  if (steps) t = simulation.t() + static_cast<double>(*steps) * simulation.dt();  // For the progress only.
  Advance own{hooks, simulation.run().steps_taken(), std::min(t.value_or(HUGE_VAL), simulation.t_max())};
  Advance* const outer = std::exchange(parts_->advance, &own);
  const std::shared_ptr<void> at_the_end(nullptr, [&](void* /*nothing*/) {
    parts_->advance = outer;
    note_time();
    if (own.failure.exception) simulation.run().forget_stop_request();
  });

  const bool has_arrived = steps ? simulation.step(*steps) : t ? simulation.advance(*t) : simulation.finish();
  own.look(simulation.run());
  parts_->rendezvous.meet("the end of advance", own.failure.line);
  own.failure.pass_on();
  return has_arrived;
}

void Session::observe(int position, double every) {
  const auto call = [this, position, parts = parts_.get()](Simulation& own) {
    note_time();
    Failure failure;
    parts->rendezvous.enter_block();
    failure.catch_from([&] { parts->advance->hooks.observe(position); });
    Kokkos::fence();
    Failure of_any_rank;
    of_any_rank.catch_from([&] {
      parts->rendezvous.leave_block("an observer", failure.line);
      failure.pass_on();
    });
    // Ctrl-C may land in an observer as well as between two steps. All ranks know of it only as the verdict.
    if (of_any_rank.exception && is_interrupt(parts->rendezvous.last_failure())) own.run().stop("KeyboardInterrupt");
    of_any_rank.pass_on();
  };
  parts_->for_call(concat("observe(every=", every, ")")).observe(call, every);
}

void Session::forget_observers() { parts_->for_call("forget_observers()").forget_observers(); }

void Session::set(const std::vector<std::string>& arguments) {
  parts_->for_call(concat("set(", join(arguments, " "), ")")).set(arguments);
}

void Session::save(const std::string& path) { parts_->for_call(concat("save(", path, ")")).save(path); }

std::map<std::string, std::map<std::string, double>> Session::measure() {
  return parts_->for_call("measure()").measure();
}

std::map<std::string, std::map<std::string, std::vector<double>>> Session::spectra() {
  return parts_->for_call("spectra()").spectra();
}

Sites Session::field(const std::string& name) {
  return sites_in_place(*parts_->for_call(concat("field(", name, ")")).array_of(name));
}

Sites Session::host_copy(const std::string& name) {
  return sites_on_host(*parts_->for_call(concat("host_copy(", name, ")")).array_of(name));
}

Sites Session::gather(const std::string& name, int root) {
  return gathered_sites(*parts_->for_call(concat("gather(", name, ", root=", root, ")")).array_of(name), root);
}

Sites Session::begin_edit(const std::string& name, bool on_host) {
  Simulation& simulation = parts_->for_call(concat("edit(", name, on_host ? ", on_host=True)" : ")"));
  Parts::Edit edit{name, simulation.begin_edit(name)};
  try {
    if (on_host && on_gpu) edit.on_host = sites_on_host(*edit.values);
  } catch (const InputError&) {
    simulation.end_edit(name, nullptr);
    throw;
  }
  parts_->rendezvous.enter_block();
  parts_->edit = edit;
  return edit.on_host ? *edit.on_host : sites_in_place(*edit.values);
}

void Session::end_edit(const std::string& failure) {
  const Parts::Edit edit = std::exchange(parts_->edit, std::nullopt).value();
  Simulation& simulation = parts_->open();
  Kokkos::fence();
  Failure elsewhere;
  elsewhere.catch_from([&] { parts_->rendezvous.leave_block("an edit", failure); });
  const bool is_made = failure.empty() && !elsewhere.exception;
  if (is_made && edit.on_host) copy_from_host(*edit.on_host, *edit.values);
  simulation.end_edit(edit.name, is_made ? edit.values : nullptr);
  elsewhere.pass_on();
}

bool fields_are_on_device() { return on_gpu; }

}  // namespace templat::app
