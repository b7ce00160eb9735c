// Reading and translating text models. tests/python/test_models.py compiles and runs them.

#include "templat/model/text/text_model.hpp"

#include <random>

#include "support.hpp"
#include "templat/io/parameters.hpp"
#include "templat/simulation/input/settings.hpp"

namespace templat::test {
namespace {

using namespace detail;

const std::string head = "real phi\nparameter mass = 2\nf_star = 1\nomega_star = mass\n";

std::string complaint(const std::string& text) {
  return error_of([&] { static_cast<void>(TextModel(text, "m.model", keys_of_runs())); });
}

}  // namespace

TEST_CASE("a mistake in a text model is reported with its line, column and cure") {
  for (const auto& [lines, expected] :
       KeyValues{{"potential = mas * phi", "m.model:5:13: the name 'mas' is not known here. The nearest is mass"},
                 {"potential = tahn(phi)", "m.model:5:13:"},
                 {"potential = (phi + 1", "m.model:5:21:"},
                 {"potentail = phi", "m.model:5:1: a line cannot start with 'potentail'. The nearest is potential"},
                 {"complex psi\npotential = psi^2", "m.model:6:13: a charged field enters only through its norm"},
                 {"doublet Phi\npotential = Phi_re1", "m.model:6:13: Phi_re1 is a part of a doublet"},
                 {"complex psi\nparameter g = psi_phase", "m.model:6:15:"},
                 {"parameter g = fat", "m.model:5:15:"},
                 {"parameter phi", "m.model:5:11: the name phi is taken"},
                 {"parameter g = phi", "m.model:5:15:"},
                 {"metric chi = phi", "m.model:5:8: 'chi' is not a real field"},
                 {"metric phi = a\npotential = 0", "m.model:5: a metric cannot depend on t"},
                 {"metric U1 = phi", "m.model:5:8: the model has no gauge field 'U1'"},
                 {"gauge U1 SU2\nmetric U1_1 = phi", "It has U1_0, SU2."},
                 {"gauge U1\nmetric U1 = phi\nmetric U1_0 = 2", "has a kinetic function already"},
                 {"gauge U1\nmass_squared U1 = H\npotential = 0", "m.model:6: a mass cannot depend on t"},
                 {"gauge SU2\ndoublet D\nmetric SU2 = |D|\npotential = 0", "cannot hold a complex scalar or a doublet"},
                 {"gauge U1\nmetric phi U1 = 2", "a kinetic function takes one gauge field"},
                 {"gauge U1\nmass U1 = 2", "The nearest is mass_squared"},
                 {"gauge U1\nmass_squared = 2", "name the gauge field"},
                 {"gauge SU2\naxion SU2", "or `axion FIELD SU2`"},
                 {"gauge SU2\nmass_squared SU2 = 1", "would break the gauge symmetry"},
                 {"mass_squared phi = 1", "Put the mass of a scalar into the potential"},
                 {"gauge U1\naxion phi\nmetric U1 = 2", "m.model:7:1: the gauge field of an axion"},
                 {"gauge SU2\nmetric SU2 = 2\naxion phi SU2", "m.model:7:1: the gauge field of an axion"},
                 {"gauge U1 SU2\naxion phi\naxion phi SU2", "and not to both"},
                 {"gauge U1 U1\naxion phi U1_1", "couples to the first U(1) field"},
                 {"gauge U1\naxion phi SU2", "needs `gauge SU2`"},
                 {"complex psi\nmetric phi = 2\npotential = 0", "real fields only"},
                 {"parameter H0", "taken by a key of the run"},
                 {"gauge SU3", "m.model:5:7:"},
                 {"table U\npotential = U(phi, phi)", "m.model:6: the table U"},
                 {"potential = erf(phi)\ntable erf", "m.model:5:13: the table erf is declared below"},
                 {"table max\nparameter g = max(1, 2)", "m.model:6:15: max is a table"},
                 {"", "has no potential"}}) {
    const std::string message = complaint(head + lines);
    CHECK_MESSAGE(contains(message, expected), message);
  }
  const std::string both = complaint(head + "potential = x1\npotential = x2");
  CHECK((contains(both, ":5:") && contains(both, ":6:")));
}

TEST_CASE("a key may use a definition, with its fields in the units that the model's terms give them") {
  std::string text =
      "real phi\nparameter x\nf_star = 10\nomega_star = 1\ntable erf\nlet gev = x * phi\nlet plain = phi + phi_0\n"
      "let mixed = phi\nlet unused = gev + phi\nlet rate = 3 * H\nlet tabled = erf(phi)\n"
      "physical_potential = gev * mixed\npotential = plain * mixed\nlet u0 = t\n";
  for (int i = 1; i <= 100; ++i) text += concat("let u", i, " = u", i - 1, " + u", i - 1, "\n");
  FormulaNames names{.variables = {{"phi", {}}}};
  note_names_of_text_model({std::make_shared<TextModel>(text, "m.model"), {{"x", 2}, {"f_star", 10}, {"phi_0", 4}}},
                           names);
  const auto outcome = [&](const std::string& formula, bool over_lattice = true) {
    Parameters parameters;
    parameters.add_arguments({"key=" + formula});
    const Formula read = over_lattice ? names.read(parameters, "key", {"phi", "x", "t", "H"}, true)
                                      : names.read(parameters, "key", {"t", "H"}, false);
    const std::string refusal = error_of([&] { parameters.finish(); });
    return refusal.empty() ? concat(names.value_of(read, {{"phi", 3}, {"x", 100}, {"t", 1}, {"H", 5}})) : refusal;
  };
  CHECK(outcome("gev") == "60");
  CHECK(outcome("plain") == "7");
  CHECK(outcome("unused") == "63");
  CHECK(outcome("rate + u5", false) == "47");
  CHECK(contains(outcome("1 + plain", false), "character 5: the `let` plain cannot be used here: phi is a field"));
  CHECK(contains(outcome("mixed"), "in GeV in one term"));
  CHECK(contains(outcome("tabled"), "erf is a table of the model"));
  CHECK(contains(outcome("erf(1)"), "erf is a table of the model"));
  CHECK(contains(outcome("u100"), "past the limit"));
}

TEST_CASE("a text model past a limit is refused") {
  CHECK(contains(complaint(concat(head, "potential = ", std::string(1000, '('), "phi")), "64"));
  std::string doubling = head + "let u0 = phi\n";
  for (int i = 1; i <= 100; ++i) doubling += concat("let u", i, " = u", i - 1, " + u", i - 1, "\n");
  CHECK(contains(complaint(doubling + "potential = u100"), "past the limit"));
  std::string many = head;
  for (int i = 0; i < 600; ++i) many += "potential = phi\n";
  CHECK(contains(complaint(many), "500 statements"));
}

TEST_CASE("a text model means the same however it is typed") {
  const TextModel clean(head + "potential = -phi^2 / 2", "a");
  const TextModel typed(
      "# A model\r\nreal\tphi // inflaton\r\n\r\nparameter mass=2.\r\nf_star=1\r\nomega_star = "
      "mass\r\npotential\u00a0= \u2212phi**2/2d0",
      "b");
  CHECK(typed.code() == clean.code());
  CHECK(translate(typed, {}).coefficients == translate(clean, {}).coefficients);
}

TEST_CASE("numbers that cancel at the head of a sum keep their digits in single precision") {
  const TextModel model(head + "potential = (1 + 2^-40 - 1 + phi)^2", "a");
  const std::vector<double> numbers = translate(model, {}).coefficients;
  CHECK(std::vector<float>(numbers.begin(), numbers.end()) == std::vector<float>{0x1p-40F, 1, 1});
}

TEST_CASE("none of the user's words or numbers reach the generated code, however the file is damaged" *
          doctest::test_suite("long")) {
  const std::string good =
      "real QQa QQb\ncomplex QQc\nparameter QQd = 777\nf_star = QQd\nomega_star = 1\ntable QQe = \"QQ;\n"
      "let QQf = 777 * QQa * t\npotential = QQe(QQf) + abs(QQc)^2.777 # QQ\nset QQg = \"); QQ\n";
  std::mt19937 random(5);
  int accepted = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::string text = good;
    for (int edit = 0; edit < trial % 3; ++edit)
      text.insert(random() % text.size(), 1, "\"\\#;(){}*/|\n Q7$"[random() % 16]);
    if (!complaint(text).empty()) continue;
    ++accepted;
    const std::string code = TextModel(text, "QQ.model").code();
    CHECK_FALSE((contains(code, "QQ") || contains(code, "777") || contains(code, "$") || contains(code, "\\")));
  }
  CHECK(accepted > 700);
}

}  // namespace templat::test
