#include <filesystem>

#include "support.hpp"
#include "templat/io/hdf5.hpp"
#include "templat/io/journal.hpp"

namespace templat::test {
namespace {

namespace fs = std::filesystem;
using detail::Hdf5File;

// A large lambda makes the fluctuations matter from the start.
const std::string strong =
    "N=12;lambda=1e-3;initial_momenta=-5e35 0;q=20;baseSeed=4;tOutputFreq=0.1;tOutputInfreq=0.5;";

std::string into(const std::string& directory) { return concat(";outputfile=", directory, ";save_dir=", directory); }

void check_same_datasets(const std::string& found, const std::string& expected, const std::string& group = "/") {
  const Hdf5File file(expected, Hdf5File::Mode::read);
  CHECK(Hdf5File(found, Hdf5File::Mode::read).members(group) == file.members(group));
  for (const std::string& name : file.members(group)) {
    CAPTURE(group + name);
    if (name == "Parameters") continue;
    if (error_of([&] { static_cast<void>(file.extents(group + name)); }).empty())
      CHECK(read_dataset(found, group + name) == file.numbers(group + name));
    else
      check_same_datasets(found, expected, concat(group, name, "/"));
  }
}

void check_same_outputs(const std::string& found, const std::string& expected) {
  for (const auto& entry : fs::directory_iterator(expected)) {
    const std::string name = entry.path().filename();
    CAPTURE(name);
    if (name.ends_with(".txt")) CHECK(contents(found + name) == contents(entry.path()));
    if (name.ends_with(".h5"))
      check_same_datasets(contains(name, "_DATE_") ? final_state(found) : found + name, entry.path());
  }
}

}  // namespace

TEST_CASE("a resumed run gives the files and the bits of an unbroken one") {
  for (const std::string options :
       {"evolver=LF;snapshots=S E;tOutputRareFreq=0.4", "evolver=VV4;flagON=true;precision=float",
        "evolver=PV2;expansion=false;hdf5Averages=true;hdf5Spectra=true",
        "evolver=LF;fixedBackground=true;H0=1e17;fn_verbosity=2;dimensions=2"}) {
    CAPTURE(options);
    const Scratch whole;
    const Scratch broken;
    run("lphi4", concat(strong, options, ";tMax=2", into(whole.path())));
    // It runs past its checkpoint at t = 1, to a time that is not an output's.
    run("lphi4", concat(strong, options, ";tMax=1.63;tBackupFreq=1;outputfile=", broken.path()));
    CHECK(read_dataset(broken.path("lphi4_backup.h5"), "tSave") == std::vector{1.0});
    resume(broken.path("lphi4_backup.h5"), "tMax=2;save_dir=" + broken.path());
    CHECK(read_dataset(final_state(broken.path()), "tSave") == std::vector{2.0});
    check_same_outputs(broken.path(), whole.path());
  }
}

TEST_CASE("so does a run with gauge fields and waves") {
  for (const std::string options :
       {"evolver=LF;snapshots=CS E_B_G E;tOutputRareFreq=0.4", "evolver=VV2;precision=float;hdf5Averages=true",
        "evolver=VV4;expansion=false", "evolver=PV2", "evolver=PV2;doLFforGWs=false;saveUnbinnedSpectra=true"}) {
    CAPTURE(options);
    const std::string words =
        "N=6;kIR=1.5;dt=0.025;lambda=1e-2;gU1s=0.35;gSU2s=0.6;baseSeed=4;withGWs=true;tOutputInfreq=0.25;" + options;
    const Scratch whole;
    const Scratch broken;
    run("lphi4SU2U1", concat(words, ";tMax=1", into(whole.path())));
    run("lphi4SU2U1", concat(words, ";tMax=0.825;tBackupFreq=0.5;outputfile=", broken.path()));
    resume(broken.path("lphi4SU2U1_backup.h5"), "tMax=1;save_dir=" + broken.path());
    check_same_outputs(broken.path(), whole.path());
  }
}

TEST_CASE("so does a run of every other kind") {
  const std::string defects =
      "N=8;lSide=4;lcorr=1;tmaxdiff=0.1;t0=1;tRP0=1;dt=0.025;sRP=-1;tRPMax=1.51;maskDefectCores=true;";
  const std::vector<std::pair<std::string, std::string>> models_and_options{
      {"lphi4", strong + "evolver=RK3_3;withGWs=true;doLFforGWs=false"},
      {"lphi4", strong + "laplacianOrder=6;withGWs=true;precision=float"},
      {"NMC_lphi4", "N=6;withGWs=true"},
      {"axionU1_m2phi2", "N=6;dt=0.025;tNonLinearAxionU1=1.7;flagChiralPS=true;withGWs=true"},
      {"defects_ONGlobal", defects + "nFields=3;snapshots=Snorm;snapshots_diffusion=S"},
      {"defects_U1LocalStrings", defects + "withGWs=true;doLFforGWs=false;evolver=PV4"},
      {"defects_U1LocalStrings", defects + "withGWs=true;hdf5Averages=true"}};
  for (const auto& entry : models_and_options) {
    CAPTURE(entry.second);
    const std::string words = concat(entry.second, contains(entry.second, "baseSeed") ? "" : ";baseSeed=2");
    const Scratch whole;
    const Scratch broken;
    run(entry.first, concat(words, ";tMax=2", into(whole.path())));
    // For the defects, the checkpoint ends the step that is split.
    run(entry.first, concat(words, ";tMax=1.7;tBackupFreq=0.525;outputfile=", broken.path()));
    resume(broken.path(entry.first + "_backup.h5"), "tMax=2;save_dir=" + broken.path());
    check_same_outputs(broken.path(), whole.path());
  }
}

TEST_CASE("a run that is out of time leaves a checkpoint from which it goes on to the same bits") {
  const Scratch whole;
  const Scratch broken;
  run("lphi4", concat(strong, "tMax=0.3", into(whole.path())));
  run("lphi4", concat(strong, "tMax=0.3;maxWallTime=1e-9", into(broken.path())));
  CHECK(Hdf5File(broken.path("run.h5"), Hdf5File::Mode::read).text_attribute("/", "status") == "stopped");
  resume(broken.path("lphi4_backup.h5"), "tMax=0.3");
  CHECK(read_dataset(broken.path("lphi4_backup.h5"), "tSave") == std::vector{0.02});
  resume(broken.path("lphi4_backup.h5"), "maxWallTime=1-00:00:00");
  check_same_outputs(broken.path(), whole.path());
}

TEST_CASE("a checkpoint that is cut short, or has one wrong bit, is refused by name") {
  const Scratch out;
  run("lphi4", concat(strong, "tMax=0.1;tBackupFreq=0.1;outputfile=", out.path()));
  const std::string good = contents(out.path("lphi4_backup.h5"));
  const std::vector<double> values = read_dataset(out.path("lphi4_backup.h5"), "pi_scalar_1(x)");
  std::string flipped = good;
  flipped.at(good.find(std::string(reinterpret_cast<const char*>(&values[777]), sizeof(double)))) ^= 1;
  const std::string energies = contents(out.path("average_energies.txt"));
  for (const std::string& bytes : {flipped, good.substr(0, good.size() - 9), good.substr(0, 700), std::string()}) {
    const std::string path = out.write("bad.h5", bytes);
    CHECK(contains(error_of([&] { resume(path, "tMax=0.2"); }), path));
  }
  CHECK(contents(out.path("average_energies.txt")) == energies);
}

TEST_CASE("a table of the scale factor may grow before a resume, but not change") {
  const auto rows = [](int count, double rate) {
    std::string text;
    for (int i = 0; i < count; ++i) text += concat(i, " ", 1 + rate * i, "\n");
    return text;
  };
  for (const char* scheme : {"LF", "PV2", "RK3_3"}) {
    CAPTURE(scheme);
    const Scratch out;
    run("lphi4", concat("N=6;tMax=0.2;tBackupFreq=0.2;evolver=", scheme, ";outputfile=", out.path(),
                        ";scaleFactorTable=", out.write("a.txt", rows(6, 0.5))));
    const std::string backup = out.path("lphi4_backup.h5");
    out.write("a.txt", rows(6, 0.6));
    CHECK(contains(error_of([&] { resume(backup, "tMax=0.4"); }), "scaleFactorTable has changed"));
    out.write("a.txt", "0 1.2\n0.2 1.1\n1 1.5\n2 2\n");  // It has the same a at the checkpoint.
    CHECK(contains(error_of([&] { resume(backup, "tMax=0.4"); }), "scaleFactorTable has changed"));
    out.write("a.txt", rows(9, 0.5));
    resume(backup, "tMax=0.4");
    CHECK(read_table(out.path("average_scale_factor.txt")).back()[1] == doctest::Approx(1.2));
  }
}

TEST_CASE("a snapshot file that a kill has broken is repaired on resuming") {
  const Scratch whole;
  const Scratch broken;
  const std::string words = strong + "snapshots=S;tOutputRareFreq=0.1;";
  run("lphi4", concat(words, "tMax=0.4", into(whole.path())));
  run("lphi4", concat(words, "tMax=0.3;tBackupFreq=0.2;outputfile=", broken.path()));
  const std::string name = "snapshot_scalar_singlet.h5";
  Communicator().on_root([&] { detail::Journal(broken.path(name), false).begin_change(); });
  broken.write(name, contents(broken.path(name)).replace(0, 900, 900, 'x') + "half an array");
  resume(broken.path("lphi4_backup.h5"), "tMax=0.4;save_dir=" + broken.path());
  check_same_outputs(broken.path(), whole.path());
}

TEST_CASE("waves go on under another evolver, and can start from a state that has none") {
  const auto energy_after = [](const std::string& first, const std::string& second) {
    const Scratch before;
    const Scratch after;
    run("lphi4", concat(strong, "dt=0.002;tMax=0.2;", first, into(before.path())));
    run("lphi4",
        concat("load_file=", final_state(before.path()), ";tMax=0.4;withGWs=true;", second, into(after.path())));
    return column(read_table(after.path("average_energies_gws.txt")), 2);
  };
  const std::vector<double> expected = energy_after("withGWs=true;evolver=VV2", "evolver=VV2");
  for (const char* second : {"evolver=VV4", "evolver=PV2;doLFforGWs=false"})
    CHECK(relative_difference(energy_after("withGWs=true;evolver=LF", second), expected) < 1e-4);
  CHECK(relative_difference(energy_after("withGWs=true;evolver=VV2", "evolver=LF"), expected) < 1e-4);

  const std::vector<double> late = energy_after("evolver=VV2", "evolver=VV2");
  CHECK(relative_difference(energy_after("evolver=VV2", "evolver=PV2;doLFforGWs=false"), late) < 1e-4);
  for (const char* second : {"evolver=LF", "evolver=VV4", "evolver=RK3_3;doLFforGWs=false"}) {
    const std::vector<double> found = energy_after("evolver=LF", second);
    CHECK(found[0] == 0);
    CHECK(relative_difference(found, late) < 1e-4);
  }
}

TEST_CASE("from one checkpoint, any number of ranks gives the same fields and averages") {
  const Scratch first(alone());
  const Scratch shared;
  const Scratch all;
  run("lphi4", concat(strong, "tMax=0.3", into(shared.path())));
  resume(final_state(shared.path()), "tMax=1" + into(first.path()), alone());
  resume(final_state(shared.path()), "tMax=1" + into(all.path()));
  check_same_datasets(final_state(all.path()), final_state(first.path()));
  check_same_datasets(all.path("run.h5"), first.path("run.h5"), "/averages/");
  CHECK(read_table(all.path("average_energies.txt")).size() == 8);
}

TEST_CASE("how often a run measures or saves does not change it") {
  for (const std::string scheme : {"LF", "VV2", "PV2"}) {
    const Scratch rarely;
    const Scratch always;
    const std::string words = concat("N=8;lambda=1e-3;baseSeed=4;tMax=0.2;evolver=", scheme);
    run("lphi4", words + into(rarely.path()));
    run("lphi4", concat(words, ";tOutputFreq=0.01;tOutputInfreq=0.02;tBackupFreq=0.07", into(always.path())));
    check_same_datasets(final_state(always.path()), final_state(rarely.path()));
  }
}

TEST_CASE("load_file starts new outputs, and may change the evolver and its step") {
  const Scratch out;
  run("lphi4", concat(strong, "tMax=0.5;dt=0.002", into(out.path("first/"))));
  const std::string load = "tMax=1;load_file=" + final_state(out.path("first/"));
  run("lphi4", load + into(out.path("same/")));
  run("lphi4", concat(load, ";evolver=PV4;dt=0.01;N=99", into(out.path("other/"))));
  const Table same = read_table(out.path("same/average_energies.txt"));
  const Table other = read_table(out.path("other/average_energies.txt"));
  CHECK(same.front() == read_table(out.path("first/average_energies.txt")).back());
  CHECK(relative_difference(other.front(), same.front()) < 1e-14);
  for (std::size_t c = 0; c < same[0].size(); ++c) CHECK(relative_difference(column(other, c), column(same, c)) < 1e-3);
  CHECK(contains(error_of([&] { run("lphi4", concat(load, ";expansion=false", into(out.path("flat/")))); }),
                 "Keep the expansion"));
}

TEST_CASE("resuming never splices, doubles or loses rows") {
  const Scratch out;
  const auto times = [&](const std::string& directory, const char* series) {
    return read_dataset(out.path(directory + "/run.h5"), concat(series, "/t"));
  };
  const std::string in_hdf5 = "N=6;hdf5Averages=true;hdf5Spectra=true;outputfile=" + out.path("a");
  run("lphi4", in_hdf5 + ";tMax=0.4;tBackupFreq=0.4;baseSeed=1");
  const std::string first_state = contents(out.path("a/lphi4_backup.h5"));
  run("lphi4", in_hdf5 + ";tMax=1;overwriteFiles=true;baseSeed=2");
  out.write("a/lphi4_backup.h5", first_state);
  CHECK(contains(error_of([&] { resume(out.path("a/lphi4_backup.h5"), "tMax=2"); }), "not as the run left it"));

  // Saved before its first row.
  run("lphi4", "N=6;tMax=0" + into(out.path("b")));
  resume(final_state(out.path("b")), "tMax=0.4;save_dir=none");
  CHECK(times("b", "averages/energies") == std::vector{0.0, 0.2, 0.4});
  CHECK(read_blocks(out.path("b/spectra_scalar_0.txt")).size() == 2);
  resume(final_state(out.path("b")), "");
  CHECK(times("b", "averages/energies").size() == 3);

  run("lphi4", concat("N=6;tMax=0.2;tBackupFreq=0.2;outputfile=", out.path("c"), ";backup_dir=", out.path("backups")));
  const std::string backup = out.path("backups/lphi4_backup.h5");
  CHECK(contains(error_of([&] { resume(backup, "tMax=1;backup_dir=" + out.path("a")); }), "another backup_dir"));
  run("lphi4", concat("tMax=0.4;load_file=", backup, ";outputfile=", out.path("child")));
  CHECK(read_dataset(backup, "tSave") == std::vector{0.2});
  CHECK(contains(error_of([&] { run("lphi4", "lambda=1e-13;load_file=" + backup); }), "is in the units"));
  CHECK(contains(error_of([&] { run("lphi4", "N=8;appendToFiles=true;outputfile=" + out.path("c")); }), "another N"));
  Communicator().on_root([&] { fs::rename(out.path("c"), out.path("d")); });
  resume(backup, "tMax=0.4;outputfile=" + out.path("d"));
  CHECK(times("d", "averages/energies") == std::vector{0.0, 0.2, 0.4});
}

// The files in format-1 must never be written again: they stand for what users have stored.
TEST_CASE("a run stored in format version 1 resumes") {
  const Scratch out;
  Communicator().on_root([&] { fs::copy("runs/format-1", out.path("stored")); });
  resume(out.path("stored/lphi4_backup.h5"), "tMax=0.5");
  run("lphi4", "N=4;lambda=1e-3;baseSeed=1;tMax=0.5;tOutputFreq=0.1;outputfile=" + out.path("fresh"));
  for (const char* series : {"averages/scalar_1/<phi^2>", "averages/scale_factor/a", "spectra/scalar_0/pi"})
    CHECK(relative_difference(read_dataset(out.path("stored/run.h5"), series),
                              read_dataset(out.path("fresh/run.h5"), series)) < 1e-12);
  CHECK(read_table(out.path("stored/average_energies.txt")).size() == 6);
}

TEST_CASE("a run that was moved resumes where it now is, and one that was damaged is left alone") {
  const Scratch out;
  const Communicator ranks;
  run("lphi4", concat(strong, "tMax=0.3;tBackupFreq=0.2;outputfile=", out.path("old")));
  ranks.on_root([&] { fs::rename(out.path("old"), out.path("new")); });
  const std::string backup = out.path("new/lphi4_backup.h5");
  resume(backup, "tMax=0.5;q=20.0");
  CHECK(read_table(out.path("new/average_energies.txt")).size() == 6);
  CHECK(!fs::exists(out.path("old")));

  const std::string before = contents(out.path("new/average_energies.txt"));
  const auto problem = [&](const std::string& path, const std::string& words) {
    return error_of([&] { resume(path, words); });
  };
  CHECK(contains(problem(backup, "dt=0.02"), "load_file="));
  CHECK(contains(problem(backup, "tMax=0.1"), "is before t = 0.4"));
  CHECK(contains(problem(out.path("new/run.h5"), ""), "holds no saved state"));
  CHECK(contains(problem("runs/reference/lphi4-lf/start.h5", ""), "saved by CosmoLattice"));
  CHECK(contains(problem(out.write("cut.h5", contents(backup).substr(0, 30000)), ""), "cut.h5"));
  out.write("new/average_scalar_1.txt", std::string(5000, '7'));
  CHECK(contains(problem(backup, "tMax=1"), "average_scalar_1.txt is missing, or is not as the run left it"));
  CHECK(contents(out.path("new/average_energies.txt")) == before);

  ranks.barrier();
  ranks.on_root([&] { Hdf5File(backup, Hdf5File::Mode::update).set_attribute("/", "format_version", 99); });
  CHECK(contains(problem(backup, ""), "format version 99"));
}

}  // namespace templat::test
