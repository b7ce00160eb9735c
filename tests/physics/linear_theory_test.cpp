// `templat linear`. It launches no kernel and has no lattice, so it is tested on one rank.

#include "physics/inflation_words.hpp"

#include <filesystem>
#include <random>
#include "support.hpp"
#include "templat/core/log.hpp"
#include "templat/numerics/eigensystem.hpp"
#include "templat/simulation/linear.hpp"

namespace templat::test {
namespace {

struct Linear {
  Linear(const std::string& model, const std::string& words) {
    const detail::Listener listener{{}, [&](const std::string& line) { warnings += line + "\n"; }};
    const detail::Listening listening(listener);
    for (const detail::ResultTable& table :
         detail::solve_linear(model, detail::split(words, ";"), false, Communicator()))
      for (const auto& column : table.columns) tables[table.name.substr(7)][column.name] = column.values;
  }

  std::map<std::string, std::map<std::string, std::vector<double>>> tables;
  std::string warnings;
};

}  // namespace

TEST_SUITE("long") {
  TEST_CASE("power-law inflation has exactly n_s = 7 / 9 and r = 16 epsilon") {
    // On the attractor epsilon is 1 / 10, so 3 H^2 = V / (1 - 1 / 30) and v = H / sqrt(5).
    Linear power_law("inflaton", inflating::efolds +
                                     "exponential=1;initial_amplitudes=0;initial_momenta=sqrt(2/"
                                     "29)*m_p*1.5e13;tMax=40;linearK=100 1e5 3;pivotEfolds=25");
    for (const char* table : {"spectrum", "pivot"})
      for (std::size_t i = 0; i < power_law.tables[table]["k"].size(); ++i) {
        CHECK(power_law.tables[table]["n_s"][i] == near(7.0 / 9, 1e-5));
        CHECK(power_law.tables[table]["r"][i] == near(1.6, 1e-5));
        CHECK(power_law.tables[table]["P_S"][i] == 0);
      }
    CHECK(power_law.tables["spectrum"]["k"][1] == near(std::sqrt(1e7), 1e-14));
    CHECK(power_law.tables["pivot"]["k"].at(0) == near(std::sqrt(10.0 / 29) * std::exp(0.9 * 15), 1e-8));
    CHECK(power_law.tables["background"]["efolds"].size() == 4001);
    CHECK(power_law.tables["background"]["phi"].back() == near(40 / std::sqrt(5.0), 1e-9));
    CHECK(power_law.warnings.empty());
  }

  TEST_CASE("Starobinsky's model has the pivot of the curvature's own equation, however long it has inflated") {
    Linear example("inflaton", inflating::starobinsky + "initial_amplitudes=1.3636e19;startEfoldsBeforeEnd=58");
    const std::vector<double>& efolds = example.tables["background"]["efolds"];
    CHECK(efolds.back() - efolds.front() == near(70.0077, 1e-6));
    CHECK(efolds.back() == near(58, 1e-9));
    CHECK(example.tables["background"]["epsilon"].back() == near(1, 1e-7));
    CHECK(example.tables["spectrum"]["k"].size() == 50);
    for (Linear linear : {example, Linear("inflaton", "plateau=1;m=3.1e13;initial_amplitudes=8.65*m_p")}) {
      CHECK(linear.tables["pivot"]["P_R"].at(0) == near(2.25349e-9, 1e-5));
      CHECK(linear.tables["pivot"]["n_s"].at(0) == near(0.96490, 1e-5));
      CHECK(linear.tables["pivot"]["r"].at(0) == near(3.5496e-3, 1e-4));
    }
  }

  TEST_CASE("the spectra of two fields do not depend on their basis") {
    const std::string common = inflating::efolds + "tMax=12;linearK=2e3 2e5 3;pivotEfolds=20;";
    Linear straight("two_inflatons", common + "initial_amplitudes=10*m_p 5*m_p");
    Linear turned("two_inflatons",
                  common + "angle=0.6;initial_amplitudes=(10*cos(0.6)-5*sin(0.6))*m_p, (10*sin(0.6)+5*cos(0.6))*m_p");
    for (const char* table : {"spectrum", "pivot"})
      for (const char* column : {"P_R", "P_t", "n_s"})
        CHECK(relative_difference(turned.tables[table][column], straight.tables[table][column]) < 1e-6);
    CHECK(relative_difference(turned.tables["spectrum"]["P_S"], straight.tables["spectrum"]["P_S"]) < 1e-4);
  }

  TEST_CASE("the Floquet exponents of lphi4 are those of the Lame equation") {
    for (const auto& [q, k_squared, exponent] : {std::tuple{1, 0.229, 0.14699},
                                                 {2, 0.0, 0.23590},
                                                 {3, 1.615, 0.03598},
                                                 {8, 0.0, 0.23723},
                                                 {100, 0.0, 0.22670},
                                                 {300, 9.04, 0.08220}}) {
      auto chart = Linear("lphi4", concat("q=", q, ";floquetAmplitudes=1 -2;floquetK=sqrt(", k_squared, ") 2*sqrt(",
                                          k_squared, ") 2"))
                       .tables["floquet"];
      CHECK(std::abs(chart["mu_chi"].at(0) - exponent) < 1e-4);
      CHECK(std::abs(chart["mu"].at(0) - exponent) < 1e-4);
      // The model has no scale of its own.
      CHECK(chart["mu_chi"].at(3) == near(2 * chart["mu_chi"][0], 1e-7));
    }
    Linear own("lphi4", "q=0;floquetAmplitudes=1;floquetK=sqrt(1.615) 2 2");
    CHECK(std::abs(own.tables["floquet"]["mu_phi"].at(0) - 0.03598) < 1e-4);
    CHECK(own.tables["floquet"]["mu"].at(1) == 0);
    CHECK(own.tables.size() == 1);
  }

  TEST_CASE("fields that mix grow at the rate of their lowest eigenvalue") {
    const std::string matrix =
        "nFields=3;massMatrixRow0=1 0 0;massMatrixRow1=0 1 2;massMatrixRow2=0 2 "
        "1;initial_amplitudes=1e17;initial_momenta=1e32;";
    auto chart = Linear("nflation", matrix + "floquetAmplitudes=1;floquetK=0.6 0.6 1").tables["floquet"];
    CHECK(chart["mu"].at(0) == near(0.8, 1e-9));
    CHECK(chart["mu_scalar_1"].at(0) == 0);
  }

  TEST_CASE("linear theory refuses what it cannot solve, and says what it cannot reach") {
    for (const auto& [model, words, text] :
         {std::tuple{"inflaton", "V0=1;initial_amplitudes=0", "clock = efolds and tMax"},
          {"inflaton", "V0=1;initial_amplitudes=0;clock=efolds", "does not end within 1000"},
          {"inflaton", "exponential=1;initial_amplitudes=0;initial_momenta=1e33;floquetAmplitudes=1",
           "does not come back"},
          {"inflaton", "m2=1;initial_amplitudes=1e17;floquetAmplitudes=0", "does not move"},
          {"inflaton", "m2=1;initial_amplitudes=1e17;floquetAmplitudes=1;floquetK=0 1e9 2", "Lower floquetK"},
          {"two_inflatons", "angle=0.1;initial_amplitudes=1e17 0;floquetAmplitudes=1", "exerts a force on chi"},
          {"lphi4", "linearK=0 1 5", "must be the first k"},
          {"lphi4", "floquetK=0 1 1e9", "from 1 to 10000"},
          {"lphi4", "expansion=false", "self-consistent"},
          {"lphi4", "friction.phi=1", "friction"},
          {"lphi4U1", "N=8", "real scalars alone"}}) {
      const std::string keys = words;
      const std::string message = error_of([&, model = model] { Linear(model, keys); });
      CHECK_MESSAGE(contains(message, text), concat(keys, " gave: ", message));
    }
    Linear brief("inflaton", "m2=1;initial_amplitudes=8*m_p;linearK=1 100 2");
    CHECK(std::isnan(brief.tables["pivot"]["n_s"].at(0)));
    CHECK(contains(brief.warnings, "pivotEfolds = 55"));
    CHECK(contains(brief.warnings, "raise the first of linearK"));
    CHECK(contains(Linear("lphi4", "").warnings, "do not inflate"));
  }

  TEST_CASE("linear theory replaces its files only if it is allowed to") {
    const Scratch scratch;
    const std::string words = concat("m2=1;initial_amplitudes=16*m_p;floquetK=0 1 3;outputfile=", scratch.path());
    Linear first("inflaton", words + ";floquetAmplitudes=1");
    CHECK(relative_difference(column(read_table(scratch.path("linear_spectrum.txt")), 4),
                              first.tables["spectrum"]["n_s"]) < 1e-14);
    CHECK(contents(scratch.path("linear_floquet.txt")).starts_with("# templat"));
    CHECK(contains(error_of([&] { Linear("inflaton", words); }), "overwriteFiles=true"));
    const Linear second("inflaton", words + ";overwriteFiles=true");
    CHECK(!std::filesystem::exists(scratch.path("linear_floquet.txt")));
  }

  TEST_CASE("an eigensystem gives its matrix back") {
    std::mt19937 random(3);
    for (const int side : {1, 2, 7}) {
      std::vector<double> matrix(side * side);
      for (int i = 0; i < side; ++i)
        for (int j = 0; j <= i; ++j)
          matrix[i * side + j] = matrix[j * side + i] = i == j ? 1 : static_cast<double>(random()) / 0x1p32;
      const auto [values, vectors] = detail::eigensystem_of(matrix, side);
      std::vector<double> rebuilt(matrix.size());
      for (int at = 0; at < side * side; ++at)
        for (int a = 0; a < side; ++a)
          rebuilt[at] += values[a] * vectors[a * side + at / side] * vectors[a * side + at % side];
      CHECK(relative_difference(rebuilt, matrix) < 1e-14);
    }
  }
}

}  // namespace templat::test
