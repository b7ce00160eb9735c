// Checkpoints and snapshots that are written while the run goes on.

#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <filesystem>
#include <thread>

#include "laboratory.hpp"

namespace {

enum class Disk { working, stalled, full };
/// As the threads that write in the background find it.
std::atomic<Disk> background_disk{Disk::working};
const std::thread::id main_thread = std::this_thread::get_id();

}  // namespace

/// The library's calls come here.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" ssize_t pwrite(int descriptor, const void* data, size_t bytes, off_t offset) {
  if (std::this_thread::get_id() != main_thread) {
    background_disk.wait(Disk::stalled);
    errno = ENOSPC;
    if (background_disk == Disk::full) return -1;
  }
  return syscall(SYS_pwrite64, descriptor, data, bytes, offset);
}

namespace templat::test {
namespace {

/// On the last rank alone.
void set_disk(Disk state) {
  if (Communicator().rank() == Communicator().size() - 1) background_disk = state;
  background_disk.notify_all();
}

/// It saves at steps 10 and 20. `after_step` gets the number of each step.
Simulation saving_run(const Scratch& out, const std::string& words, const std::function<void(int)>& after_step) {
  const std::string settings = "N=6;lambda=1e-3;baseSeed=1;tMax=0.29;tOutputFreq=1;outputfile=" + out.path() + ";";
  return Simulation("lphi4", detail::split(settings + words, ";"),
                    {.on_warning = [](const std::string& /*line*/) {},
                     .after_step = [=](const Simulation& own) { after_step(std::lround(own.t() / own.dt())); }});
}

double time_of_checkpoint(const Scratch& out) {
  return detail::read_checkpoint(out.path("lphi4_backup.h5"), Communicator()).state.evolver.clock.time();
}

const std::string with_both = "tBackupFreq=0.1;snapshots=S;tOutputRareFreq=0.1";

}  // namespace

TEST_CASE("a run goes on while its files are written, and they hold the state of their own time") {
  const Scratch out;
  Simulation simulation = saving_run(out, with_both, [&](int step) {
    if (step == 19) set_disk(Disk::working);
    if (step == 10 || step == 18) CHECK(!std::filesystem::exists(out.path("lphi4_backup.h5")));
  });
  simulation.step(9);
  set_disk(Disk::stalled);
  simulation.step(10);
  CHECK(time_of_checkpoint(out) == near(0.1, 1e-12));

  Simulation resumed =
      Simulation::resume(out.path("lphi4_backup.h5"), {}, {.on_warning = [](const std::string& /*line*/) {}});
  CHECK(read_dataset(out.path("snapshot_scalar_singlet.h5"), "S_1/0.1") ==
        read_dataset(out.path("lphi4_backup.h5"), "scalar_1(x)"));
  resumed.step(9);
  CHECK(resumed.measure() == simulation.measure());
}

TEST_CASE("a disk that fills up in the background ends the run with that cause, and keeps the last checkpoint") {
  for (const std::string& words : {with_both, std::string("tBackupFreq=0.1;snapshots=S;tOutputRareFreq=0.17")}) {
    CAPTURE(words);
    const Scratch out;
    Simulation simulation = saving_run(out, words, [](int /*step*/) {});
    simulation.step(15);
    set_disk(Disk::full);
    const std::string error = error_of<RunError>([&] { simulation.finish(); });
    set_disk(Disk::working);
    CHECK(contains(error, words == with_both ? "lphi4_backup.h5.partial: No space" : "singlet.h5: No space"));
    CHECK(!std::filesystem::exists(out.path("lphi4_backup.h5.partial")));
    CHECK(time_of_checkpoint(out) == near(0.1, 1e-12));
    CHECK(contains(contents(out.path("lphi4.infos")), "No space"));
  }
}

TEST_CASE("an observer that throws loses no file that was being written") {
  const Scratch out;
  Simulation simulation = saving_run(out, with_both, [](int /*step*/) {});
  simulation.observe([](Simulation& /*own*/) { throw std::out_of_range("enough"); }, 0.1);
  CHECK(error_of<std::out_of_range>([&] { simulation.finish(); }) == "enough");
  CHECK(time_of_checkpoint(out) == near(0.1, 1e-12));
}

}  // namespace templat::test
