#include <filesystem>

#include "support.hpp"
#include "templat/io/hdf5.hpp"

namespace templat::test {

TEST_CASE("bad input is refused on every rank, with its cause, before any file is made") {
  const Scratch out;
  const std::string file = out.write("a file", "3 1 1\n2 1 1\n");
  const std::vector<std::pair<std::string, std::string>> words_and_causes{
      {"kCutof=3", "The nearest is kCutOff"},
      {"dt=0.08", "LF needs dt < 0.06"},
      {"dt=0.06;evolver=VV4", "VV4 needs dt < 0.05"},
      {"N=200000;dt=1e-7", "is free. Lower N"},
      {"N=2000000", "past the limit"},
      {"kIR=1;lSide=6", "another box"},
      {"lambda=-1", "greater than 0"},
      {"initial_amplitudes=0 0", "f_star = 0"},
      {"initial_amplitudes=1e18", "has 1 number. Give 2"},
      {"tMax=-1", "before t0"},
      {"tOutputFreq=0.001", "shorter than dt"},
      {"fixedBackground=true", "H0 is missing"},
      {"fixedBackground=true;H0=1e12;omegaEoS=-1", "a = 0 or infinity"},
      {"evolver=RK3_3;dt=0.06", "RK3_3 needs dt < 0.05"},
      {"laplacianOrder=4;dt=0.065", "LF needs dt < 0.059"},
      {"maxWallTime=12:30", "1-12:00:00"},
      {"laplacianOrder=3", "2, 4 or 6"},
      {"flagChiralPS=true", "needs a U(1) field"},
      {"doDiffusion=true", "needs defects. Declare them"},
      {"q=1;evolver=VV8;dt=0.1;withGWs=true", "unstable for the gravitational waves"},
      {"withGWs=1;dimensions=2", "needs three dimensions"},
      {"withGWs=1;wReheating=0", "Give TReheating"},
      {"withGWs=1;TReheating=1e9", "wReheating is missing"},
      {"withGWs=falsel", "true or false"},
      {"spectraVerbosity=true", "not a finite number"},
      {"PS_type=0", "unbinned"},
      {"snapshots=E_SK", "The nearest is E_S_K"},
      {"snap_uppercoord=65", "from 1 to N"},
      {"appendToFiles=true;overwriteFiles=true", "only one"},
      {"ext_PS0=" + out.path("absent"), "No such file"},
      {"ext_PS1=" + file, "a file:2: k = 2 is not above"},
      {"ext_PS2=none", "unknown key"},
      {"input=" + out.path("absent.in"), "No such file"},
      {"load_file=" + file, "cannot read"},
      {"save_dir=" + file + "/below", "cannot write in"}};
  for (const auto& entry : words_and_causes) {
    const std::string error = error_of([&] { run("lphi4", concat(entry.first, ";outputfile=", out.path())); });
    CHECK_MESSAGE(contains(error, entry.second), entry.first, ": ", error);
  }
  const std::vector<std::pair<std::string, std::string>> of_gauge_fields{
      {"gSU2s=0", "cannot be 0"},
      {"gU1s=1e-4", "needs dt < 0.00"},
      {"CSU1Charges=1 2", "has 2 numbers. Give 1"},
      {"SU2Doublet_initial_norm=0", "SU2Doublet_initial_norm = '0' leaves"},
      {"ICtype_U1=PlaneWaves", "Use PlaneWavesZeroB"},
      {"dimensions=2", "must be 3"},
      {"load_file=runs/reference/lphi4U1-lf/start.h5;input=../models/lphi4SU2U1.in;tMax=101", "has no field"}};
  for (const auto& entry : of_gauge_fields) {
    const std::string error = error_of([&] { run("lphi4SU2U1", concat(entry.first, ";outputfile=", out.path())); });
    CHECK_MESSAGE(contains(error, entry.second), entry.first, ": ", error);
  }
  const std::vector<std::array<std::string, 3>> of_other_models{
      {"NMC_lphi4", "evolver=LF", "must be RK2"},
      {"NMC_lphi4", "initial_amplitudes=5e18 1e18", "no positive Planck mass"},
      {"axionU1_m2phi2", "evolver=VV2", "must be RK2"},
      {"axionU1_m2phi2", "laplacianOrder=4", "all fields are real scalars"},
      {"defects_ONGlobal", "ICtype_S=Default", "must be DefectsNetwork"},
      {"defects_ONGlobal", "dtdiff=0.045", "needs dtdiff < 0.04"},
      {"defects_ONGlobal", "nFields=2;qbias=0.1", "is for walls"},
      {"defects_ONGlobal", "t0=0", "H0 is needed"},
      {"defects_U1LocalStrings", "sRP=0.5", "tRPMax is missing"},
      {"defects_U1LocalStrings", "diffusionevolver=LF", "must be RK2"}};
  for (const auto& entry : of_other_models) {
    const std::string error = error_of([&] { run(entry[0], concat(entry[1], ";outputfile=", out.path())); });
    CHECK_MESSAGE(contains(error, entry[2]), entry[1], ": ", error);
  }
  CHECK(contains(error_of([] { run("lphi", ""); }), "The nearest is lphi4"));
  CHECK(std::distance(std::filesystem::directory_iterator(out.path()), {}) == 1);
}

TEST_CASE("a run that stops being finite ends with an error, and keeps what it wrote") {
  const Scratch out;
  // Stable at the start, but a negative q drives chi to infinity.
  const std::string error = error_of<RunError>(
      [&] { run("lphi4", "N=8;q=-3000;expansion=false;tOutputFreq=0.05;tBackupFreq=0.01;outputfile=" + out.path()); });
  CHECK(contains(error, "stopped being finite"));
  const Table rows = read_table(out.path("average_energies.txt"));
  CHECK(rows.size() > 3);
  CHECK(std::isfinite(rows.back().back()));
  CHECK(read_dataset(out.path("run.h5"), "averages/energies/t").size() == rows.size());
  CHECK(detail::Hdf5File(out.path("run.h5"), detail::Hdf5File::Mode::read).text_attribute("/", "status") == "failed");
  const std::vector<double> saved = read_dataset(out.path("lphi4_backup.h5"), "scalar_1(x)");
  CHECK(relative_difference(saved, saved) == 0);
}

}  // namespace templat::test
