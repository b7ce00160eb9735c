#include "commands.hpp"
#include "templat/core/errors.hpp"
#include "templat/core/log.hpp"
#include "templat/lattice/transport_choice.hpp"
#include "templat/parallel/functions.hpp"
#include "templat/simulation/output/file_format.hpp"
#include "templat/tuning/cache.hpp"

namespace templat::app {

using namespace detail;

void info(const Arguments& /*arguments*/) {
  say(concat("templat   ", version(), ", format version ", format_version, " for results and ", checkpoint_version,
             " for checkpoints"));
  say(concat("Kokkos    ", kokkos_version(), ", ", backend_name()));
  say(concat("device    ", device_name()));
  say(concat("threads   ", host_threads()));
  say(concat("ranks     ", Communicator().size(), ", with the transports", transport_names()));
  if (!on_gpu)
    say(maths::is_vectorised ? "functions vectorised, by libmvec"
                             : "functions scalar, so potentials with tanh, pow and the like are several times slower");
  say(concat("HDF5      ", Hdf5File::library_version(), Hdf5File::is_parallel() ? ", parallel" : ", serial"));
  say(concat("tuning    ", tuning_cache_path()));
}

}  // namespace templat::app
