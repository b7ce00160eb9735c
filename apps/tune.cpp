#include <algorithm>
#include <iterator>

#include "bench/report.hpp"
#include "bench/timing.hpp"
#include "commands.hpp"
#include "scratch_run.hpp"
#include "templat/core/errors.hpp"
#include "templat/core/log.hpp"
#include "templat/io/text.hpp"
#include "templat/lattice/transport_choice.hpp"
#include "templat/tuning/cache.hpp"

namespace templat::app {
namespace {

using namespace detail;

std::vector<TuningResult> tune_all(ScratchRun& run, Retune how) {
  restart_tuning(how);
  until_tuned([&] { run.steps(); });
  until_tuned([&] { run.averages(); });
  until_tuned([&] { run.spectra(); });
  return tuning_results();
}

/// The transports that were tuned so far, each named with what it carries.
std::vector<TuningResult> tuned_transports() {
  std::vector<TuningResult> transports;
  for (TuningResult result : tuning_results()) {
    if (result.kernel != transport_kernel) continue;
    result.kernel += " (" + result.problem.substr(0, result.problem.find(' ')) + ")";
    transports.push_back(result);
  }
  return transports;
}

std::string milliseconds(double seconds) { return format_number(1000 * seconds, 4); }
std::string excess(double seconds, double best) { return format_fixed(100 * (seconds / best - 1), 1) + "%"; }

}  // namespace

void tune(const Arguments& arguments) {
  const Communicator ranks;
  // Transports are tuned as the run starts.
  set_tuning(true);
  restart_tuning(Retune::afresh);
  ScratchRun run(arguments.subject, arguments.words, ranks);
  std::vector<TuningResult> results = tuned_transports();
  set_tuning(true);  // The parameters may have turned it off.
  std::ranges::copy(tune_all(run, Retune::afresh), std::back_inserter(results));
  std::vector<std::vector<std::string>> rows{{"kernel", "tried", "default ms", "best ms", "default", "best"}};
  for (const TuningResult& result : results)
    rows.push_back({result.kernel, concat(result.settings_tried, " of ", result.settings_in_all),
                    milliseconds(result.default_seconds), milliseconds(result.best_seconds),
                    to_text(result.default_setting), to_text(result.best)});
  say(results.empty()
          ? "Nothing to tune: the kernels are pinned, or a rank has too few sites for their launch to matter."
          : aligned(rows));

  if (arguments.exhaustive) {
    rows = {{"kernel", "tried", "best ms", "tuned is slower by", "default is slower by", "best"}};
    for (const TuningResult& result : tune_all(run, Retune::exhaustively))
      rows.push_back({result.kernel, concat(result.settings_tried), milliseconds(result.best_seconds),
                      excess(result.earlier_best_seconds, result.best_seconds),
                      excess(result.default_seconds, result.best_seconds), to_text(result.best)});
    say("\nTrying every choice:\n" + aligned(rows));
  }
  if (results.empty()) return;
  if (results.back().cached)
    say("\nSaved in " + tuning_cache_path());
  else
    warn("the results could not be saved. Set TEMPLAT_CACHE to a directory that can be written.");
}

}  // namespace templat::app
