#include <sys/syscall.h>
#include <unistd.h>

#include <filesystem>
#include <random>

#include "laboratory.hpp"

namespace {

namespace fs = std::filesystem;

/// Each file that was sent to the disk, with its length then, while a test listens.
std::vector<std::pair<std::string, std::uintmax_t>>* synced = nullptr;

}  // namespace

/// The library's calls come here.
extern "C" int fsync(int descriptor) {
  if (synced != nullptr) {
    const fs::path path = fs::read_symlink("/proc/self/fd/" + std::to_string(descriptor));
    synced->emplace_back(path, fs::is_directory(path) ? 0 : fs::file_size(path));
  }
  return static_cast<int>(syscall(SYS_fsync, descriptor));
}

namespace templat::test {

using namespace detail;

TEST_CASE("all that a checkpoint relies on is on disk before it is") {
  const Scratch out(alone());
  std::vector<std::pair<std::string, std::uintmax_t>> calls;
  synced = &calls;
  // It stops after one step, and then writes nothing more to these files.
  run("lphi4", "N=4;snapshots=S;hdf5Spectra=true;maxWallTime=1e-9;outputfile=" + out.path("new/deep"), alone());
  synced = nullptr;
  const fs::path folder = fs::canonical(out.path("new/deep"));
  const auto checkpoint =
      std::find_if(calls.begin(), calls.end(), [](const auto& call) { return contains(call.first, "_backup"); });
  REQUIRE(checkpoint != calls.end());
  const auto count_before = [&](const std::string& path, std::uintmax_t bytes) {
    return std::count(calls.begin(), checkpoint, std::pair(path, bytes));
  };
  for (const fs::path& path : fs::directory_iterator(folder)) {
    CAPTURE(path);
    if (path.extension() == ".txt" || path.filename() == "snapshot_scalar_singlet.h5")
      CHECK(count_before(path, fs::file_size(path)) > 0);
  }
  CHECK(count_before(folder / "spectra.h5.partial", fs::file_size(folder / "spectra.h5")) > 0);
  CHECK(count_before(folder.parent_path(), 0) > 0);
  // The names of those files go before it, and its own after it.
  CHECK(checkpoint[-1].first == folder);
  CHECK(std::count(checkpoint, calls.end(), std::pair(folder.string(), std::uintmax_t{0})) > 0);
}

TEST_CASE("a bit flipped anywhere in a checkpoint changes nothing that is read, or is refused" *
          doctest::test_suite("long")) {
  const Scratch out;
  run("lphi4", "N=2;kIR=2;tMax=0.1;tBackupFreq=0.1;friction.chi=1;bath=true;outputfile=" + out.path());
  const std::string good = contents(out.path("lphi4_backup.h5"));
  for (const std::string precision : {"double", "float"}) {
    Laboratory lab("lphi4", "N=2;precision=" + precision);
    const auto read = [&](const std::string& bytes) {
      const Checkpoint saved = read_checkpoint(out.write("copy.h5", bytes), Communicator());
      lab.matter->load({saved.path});
      require_undamaged(saved, *lab.matter);
      const EvolverState& state = saved.state.evolver;
      Table numbers{{state.a, state.a_dot, state.lag, saved.state.numbers.at("bath"), state.clock.time(),
                     saved.state.first_energy}};
      for (const std::string& name : lab.array_names()) numbers.push_back(lab.values(name));
      return std::tuple(numbers, saved.parameters, saved.model, saved.state.ledger, saved.directory);
    };
    const auto expected = read(good);
    std::mt19937 random(1);
    int refused = 0;
    for (std::size_t at = 0; at < good.size(); ++at) {
      // Most of the file is the padding of its parameters.
      if (random() % (good[at] == 0 ? 80 : 6) != 0) continue;
      std::string bytes = good;
      bytes[at] = static_cast<char>(bytes[at] ^ 1 << random() % 8);
      CAPTURE(at);
      const std::string error = error_of([&] { CHECK(read(bytes) == expected); });
      refused += error.empty() ? 0 : 1;
      CHECK((error.empty() || contains(error, "copy.h5")));
    }
    CHECK(refused > 300);
  }
}

}  // namespace templat::test
