// One table of the runs by which templat's speed is judged.

#include "bench/cases.hpp"
#include "templat/cosmology/matter.hpp"
#include "templat/io/text.hpp"

namespace templat::app {
namespace {

using namespace detail;

struct SuiteRun {
  const char* words;
  std::int64_t side_on_gpu;
  std::int64_t side_on_cpu = 128;
};

const std::vector<SuiteRun> suite_runs{{"lphi4", 512},
                                       {"tanh2", 512},
                                       {"lphi4 withGWs=true", 256},
                                       {"defects_ONGlobal nFields=2", 512},
                                       {"defects_ONGlobal nFields=2 precision=float", 512},
                                       {"defects_ONGlobal nFields=2 withGWs=true", 512},
                                       {"lphi4U1", 256},
                                       {"defects_U1LocalStrings", 256},
                                       {"lphi4U1 withGWs=true", 256},
                                       {"lphi4SU2U1", 256, 64},
                                       {"lphi4SU2U1 withGWs=true", 256, 64},
                                       {"axionU1_m2phi2", 256},
                                       {"axionU1_m2phi2 withGWs=true", 256},
                                       {"NMC_lphi4", 256},
                                       {"lphi4 friction.chi=0.1 noiseTemperature=1", 256},
                                       {"lphi4 laplacianOrder=4", 256},
                                       {"lphi4 evolver=RK4_5", 256},
                                       {"nflation covariance=false", 256},
                                       {"higgsless withGWs=false", 256},
                                       {"higgsless", 256},
                                       {"scalar_fluid", 256},
                                       {"lphi4 dimensions=2", 2048, 1024}};

/// On the largest lattice, of up to that side, that fits.
ModelSpeed speed_where_it_fits(const SuiteRun& run, std::int64_t side, const Communicator& ranks) {
  for (;; side /= 2) {
    std::vector<std::string> words = split(run.words, " ");
    const std::string model = std::exchange(words.front(), concat("N=", side));
    try {
      return speed_of_model(model, words, ranks);
    } catch (const TooLarge&) {
      if (side < 8) throw;
    }
  }
}

}  // namespace

void bench_suite(Parameters& parameters, const Communicator& ranks, Report& report) {
  const std::int64_t largest = parameters.integer("N", 100000, 4, 100000);
  parameters.finish();
  for (const SuiteRun& run : suite_runs) {
    const ModelSpeed speed =
        speed_where_it_fits(run, std::min(on_gpu ? run.side_on_gpu : run.side_on_cpu, largest), ranks);
    Report& row = report.add_row();
    row.add("run", run.words);
    row.add("N", static_cast<double>(speed.side));
    row.add("seconds_per_step", speed.step);
    row.add("fraction_of_stream", speed.sites * speed.bytes_per_site / speed.step / speed.stream_bytes_per_second);
    row.add("seconds_per_averages", speed.averages);
    row.add("seconds_per_spectra", speed.spectra);
  }
}

}  // namespace templat::app
