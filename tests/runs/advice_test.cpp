#include <filesystem>
#include <numbers>
#include <set>

#include "laboratory.hpp"
#include "templat/model/registry.hpp"
#include "templat/physics/inflation/resonance.hpp"
#include "templat/simulation/advice/constraint_watch.hpp"
#include "templat/simulation/advice/forecast.hpp"
#include "templat/simulation/advice/resolution_watch.hpp"
#include "templat/simulation/advice/start_advice.hpp"

namespace templat::test {
namespace {

using namespace detail;

RunSettings settings_of(const std::string& model, const std::string& words) {
  Request request = request_run(model, split(words, ";"), Communicator());
  return plan_run(request, Communicator()).settings;
}

std::optional<Resonance> resonance_of(const RunSettings& settings) {
  return predict_resonance(scalars_of(*settings.matter).physics);
}

std::optional<std::string> warning_of(const Resonance& band, const RunSettings& settings) {
  return resonance_warning(band, settings.universe(), predict(*settings.matter).stable_step_with);
}

}  // namespace

TEST_CASE("the reference lists the keys that runs read, and no others") {
  std::set<std::string> listed;
  for (const std::string& key : keys_of_runs().names()) CHECK(listed.insert(key).second);
  // These are read only where they are given, or for a model file.
  std::set<std::string> read{"modelFile", "modelHash", "hash.<key>"};
  for (const std::string& stem :
       split("mean meanSeries extremes histogram spectrum snapshot mask maskCorrection correlator "
             "walls strings monopoles defectVacuum core axionSpectrum emissionRange "
             "objects objectIntegrals objectWeight objectMinSites loops",
             " "))
    read.insert(stem + ".<name>");
  for (const auto& [model, entry] : registered_models()) {
    if (entry.example.empty()) continue;
    for (const Key& key : entry.keys)
      for (const std::string& name : split(key.name, " ")) listed.insert(name);
    for (const std::string& key : settings_of(model, "withGWs=false").known_keys) {
      if (key.starts_with("hash.")) continue;
      const std::string numbered = key.substr(0, key.find_last_not_of("0123456789") + 1) + "<i>";
      read.insert(contains(key, ".")          ? key.substr(0, key.find('.')) + ".<field>"
                  : listed.contains(numbered) ? numbered
                                              : key);
    }
  }
  CHECK(join({read.begin(), read.end()}, " ") == join({listed.begin(), listed.end()}, " "));
}

TEST_CASE("the predicted resonance is the Lame equation's" * doctest::test_suite("long")) {
  const std::string flat = "expansion=false;initial_momenta=0 0;tMax=150;";
  const RunSettings settings = settings_of("lphi4", flat + "q=1;N=16;kIR=0.25");
  const Resonance band = resonance_of(settings).value_or(Resonance());
  CHECK(band.field == "scalar 1");
  CHECK(band.peak_k == near(std::sqrt(0.229), 0.05));
  // n = sinh^2(mu t), which tends to exp(2 mu t) / 4.
  CHECK(band.peak_exponent == near(2 * 0.14699 * band.until - std::log(4.0), 0.03));
  CHECK(band.greatest_k == near(std::sqrt(0.5), 0.1));
  CHECK(!warning_of(band, settings));

  for (const auto& [words, cure] :
       KeyValues{{"N=16;kIR=1", "Lower kIR"}, {"N=4;kIR=0.25", "Raise N"}, {"kIR=0.25;kCutOff=0.5", "Raise kCutOff"}}) {
    const RunSettings missing = settings_of("lphi4", concat(flat, "q=1;", words));
    CHECK(contains(warning_of(resonance_of(missing).value_or(Resonance()), missing).value_or(""), cure));
  }
  CHECK(!resonance_of(settings_of("lphi4", "q=0")));

  // The inflaton's own band has 3/2 < k^2 < sqrt(3) and the rate 0.0359 (Greene et al., arXiv:hep-ph/9705347).
  const Resonance own =
      resonance_of(settings_of("lphi4", "expansion=false;initial_momenta=0 0;q=0;N=16;tMax=600")).value_or(Resonance());
  CHECK(own.field == "scalar 0");
  CHECK(own.least_k == near(std::sqrt(1.5), 0.03));
  CHECK(own.greatest_k == near(std::pow(3, 0.25), 0.03));
  CHECK(own.peak_rate == near(0.0359, 0.05));
}

TEST_CASE("modes that freeze outside the horizon are no resonance") {
  CHECK(!resonance_of(settings_of(
      "nflation", "nFields=2;N=8;kIR=50;kCutOff=200;dt=0.001;tMax=0.6;fixedBackground=true;omegaEoS=-1;H0=3e14")));
  // On a plateau the mass is tachyonic, and the frozen modes grow with the velocity of the field.
  const std::string plateau = "plateau=1;initial_amplitudes=4.5*m_p;N=8;kIR=5;dt=0.01;";
  CHECK(!resonance_of(settings_of("inflaton", plateau + "tMax=55")));
  CHECK(!resonance_of(settings_of("inflaton", plateau + "clock=efolds;tMax=25")));
}

TEST_CASE("power near the cutoff or the box is reported once") {
  Laboratory lab("lphi4", "N=16;baseSeed=1");
  ResolutionWatch watch(*lab.matter);
  const auto warnings_with = [&](int mode) {
    lab.fill("scalar_1", [&](int x, int, int) { return 0.01 * std::cos(std::numbers::pi * mode * x / 8); });
    return join(watch.of_spectra({}, lab.spectra()), "\n");
  };
  CHECK(watch.of_spectra({}, lab.spectra()).empty());
  CHECK(warnings_with(3).empty());
  CHECK(contains(warnings_with(7), "scalar_1 lies near the lattice cutoff"));
  CHECK(warnings_with(7).empty());
  CHECK(contains(warnings_with(1), "at the scale of the box"));
}

TEST_CASE("the longest modes are not blamed for being the first to stand out") {
  Laboratory lab("lphi4", "N=16;baseSeed=1");
  ResolutionWatch watch(*lab.matter);
  const double vacuum = 1 / (lab.universe.beta() * std::pow(2 * std::numbers::pi, 2));
  // The second bin has five times the energy of the first for the same multiple of the vacuum.
  const auto warnings_with = [&](std::array<double, 2> multiples) {
    std::vector<SpectrumSet> sets = lab.spectra();
    for (std::size_t bin = 0; bin < multiples.size(); ++bin)
      sets[0].spectra[0].value[bin] = multiples[bin] * vacuum * std::pow(sets[0].bins.k_mean[bin], 2);
    return join(watch.of_spectra({}, sets), "\n");
  };
  CHECK(warnings_with({200, 80}).empty());
  CHECK(contains(warnings_with({800, 80}), "at the scale of the box"));
}

TEST_CASE("a violation is judged against the sizes of the terms, and reported again when it has grown tenfold") {
  const RunSettings settings = settings_of("lphi4", "expansion=false");
  ConstraintWatch watch(*settings.matter, false);
  // The terms are 1/2 and -1/2, and their sum has moved from 1e-6 by that much.
  const auto count = [&](double change) {
    const Measured now{.energy = 1e-6 + change,
                       .averages = {.energies = {{"", "", 0.5}}, .last_energies = {{"", "", -0.5}}}};
    return watch.look(now, 1e-6, {{"energy_conservation"}}).size();
  };
  CHECK(count(1e-4) == 0);
  CHECK(count(-5e-3) == 1);
  CHECK(count(1e-2) == 0);
  CHECK(count(0.1) == 1);
}

TEST_CASE("the error of an oscillation is that of the scheme's theory") {
  // Verlet conserves p^2 + (1 - x^2 / 4) q^2, and RK3_3 has the factor 1 - x^4 / 12 + x^6 / 36 in each step.
  for (const char* name : {"LF", "VV2", "PV2"})
    CHECK(oscillation_error(scheme_named(name), 1, 10) == near(1.0 / 3, 1e-12));
  CHECK(oscillation_error(scheme_named("RK3_3"), 1, 10) == near(1 - std::pow(17.0 / 18, 10), 1e-12));
  CHECK(oscillation_error(scheme_named("VV4"), 0.02, 1) / oscillation_error(scheme_named("VV4"), 0.01, 1) ==
        near(16, 0.01));
}

TEST_CASE("the predicted disk use is that of the run") {
  for (const char* options : {"tMax=10;tOutputFreq=0.01", "tMax=0.2;snapshots=S E;tOutputRareFreq=0.01;withGWs=true"}) {
    const Scratch out;
    const std::string words = concat("N=16;", options, ";outputfile=", out.path(), ";save_dir=", out.path());
    Laboratory lab("lphi4", words);
    const RunSettings& settings = lab.plan.settings;
    const double predicted =
        disk_bytes(lab.plan, workload_of(settings, 0), measurement_size(settings, lab.evolver.moment()));
    run("lphi4", words);
    double found = 0;
    for (const auto& entry : std::filesystem::directory_iterator(out.path()))
      found += static_cast<double>(entry.file_size());
    CHECK(predicted == near(found, 0.15));
  }
}

}  // namespace templat::test
