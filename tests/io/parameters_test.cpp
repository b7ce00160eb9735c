#include "templat/io/parameters.hpp"

#include <numbers>
#include <random>

#include "support.hpp"
#include "templat/io/number_table.hpp"
#include "templat/io/text.hpp"

namespace templat::test {
namespace {

using namespace detail;
using namespace std::string_literals;

KeyValues read_all(const std::string& text, const std::vector<std::string>& arguments = {}) {
  Parameters parameters;
  parameters.add_arguments(arguments);
  parameters.add_text(text, "run.in");
  parameters.integer("N", 8, 2, 5000);
  parameters.real("lambda", 1);
  parameters.reals("amplitudes", 2, 0);
  parameters.boolean("expansion", false);
  parameters.choice("evolver", {"LF", "VV2"});
  parameters.text("outputfile", "./");
  parameters.finish();
  return parameters.resolved();
}

std::string problem_with(const std::string& text) {
  return error_of([&] { read_all(text); });
}

}  // namespace

TEST_CASE("a parameter file means the same however it is typed") {
  const KeyValues expected{{"N", "1000"},         {"amplitudes", "-0.25 3"}, {"evolver", "VV2"},
                           {"expansion", "true"}, {"lambda", "9e-14"},       {"outputfile", "my runs/"}};
  for (const char* text :
       {"N = 1000\nlambda = 9e-14\namplitudes = -0.25 3\nexpansion = true\nevolver = VV2\noutputfile = my runs/\n",
        "N=1e3\r\nlambda=9d-14\r\namplitudes=[-1/4, 3.]\r\nexpansion=True\r\nevolver=1\r\noutputfile=\"my runs/\"",
        "// start\rn\t=\t1000#a=b\rLAMBDA\u00a0= +9E-14 // c\ramplitudes = \u22120.25,3;\rexpansion = yes\revolver = "
        "vv2\r"
        "outputfile = my runs/ \rN = 1000.0\r"})
    CHECK(read_all(text) == expected);
}

TEST_CASE("a value may be a formula, also of other keys") {
  const auto value = [](const std::string& text, const char* key = "lambda") { return value_of(read_all(text), key); };
  CHECK(value("lambda = (1 + 2) * (3 + 4)") == "21");
  CHECK(value("lambda = 2 ^ -2 - 1") == "-0.75");
  CHECK(value("lambda = -2**2*sqrt(|1 - 5|)") == "-8");
  CHECK(value("lambda = 5\u00d710^3") == "5000");
  CHECK(value("lambda = 2*pi/N\nN = 2^6") == format_exactly(2 * std::numbers::pi / 64));
  CHECK(value("amplitudes = 1 / 4 -2 * (1 + 1)", "amplitudes") == "0.25 -4");
  for (const char* ambiguous : {"lambda = 1 -2", "amplitudes = 1 - 2", "lambda = 2 pi", "lambda = 2pi"})
    CHECK(!problem_with(ambiguous).empty());
  CHECK(contains(problem_with("lambda = 2*lambda"), "refers to itself"));
  CHECK(contains(problem_with("lambda = sqr(2)"), "The nearest is sqrt"));
  CHECK(contains(problem_with("lambda = " + std::string(2000, '(') + "1" + std::string(2000, ')')),
                 "nested past the limit"));
}

TEST_CASE("a random formula has the value that it was built from") {
  std::mt19937 random(7);
  const std::function<std::pair<std::string, double>(int)> build = [&](int depth) -> std::pair<std::string, double> {
    if (depth == 0) {
      const auto number = static_cast<double>(1 + random() % 99) / 8;
      return {format_exactly(number), number};
    }
    const auto [left, x] = build(depth - 1);
    const auto [right, y] = build(static_cast<int>(random() % depth));
    const std::array<std::pair<std::string, double>, 5> choices{
        {{concat("(", left, " + ", right, ")"), x + y},
         {concat("(", left, "-", right, ")"), x - y},
         {concat("(", left, " *", right, ")"), x * y},
         {concat("(", left, "/exp(sin(", right, ")))"), x / std::exp(std::sin(y))},
         {concat("(-|", left, "|^0.5)"), -std::pow(std::abs(x), 0.5)}}};
    return choices[random() % choices.size()];
  };
  for (int trial = 0; trial < 300; ++trial) {
    const auto [text, expected] = build(trial % 6);
    CHECK(parse_number(value_of(read_all("lambda = " + text), "lambda")).value_or(0) == near(expected, 1e-13));
  }
}

TEST_CASE("the command line beats the file") { CHECK(read_all("N = 4", {"N=6"})[0].second == "6"); }

TEST_CASE("a bad setting is reported with its line, cause and cure") {
  CHECK(problem_with("\nlamdba = 1") ==
        "run.in:2: unknown key 'lamdba'. The nearest is lambda. Correct it, or remove it.");
  for (const auto& [text, cause] : KeyValues{{"expansion = falsel", "true or false"},
                                             {"N = true", "not a finite number"},
                                             {"N = 2.5", "whole number"},
                                             {"N = 1", "from 2 to 5000"},
                                             {"lambda = 0,01", "decimal point"},
                                             {"amplitudes = -4,86e30", "decimal point"},
                                             {"lambda = nan", "not a finite number"},
                                             {"lambda = 1/0", "not a finite number"},
                                             {"lambda = 1e999", "not a finite number"},
                                             {"amplitudes = 1 2 3", "has 3 numbers. Give 2"},
                                             {"evolver = VV3", "Did you mean VV2"},
                                             {"N =", "no value"},
                                             {"N 32", "key = value"}}) {
    CHECK(problem_with(text).starts_with("run.in:1: "));
    const std::string problem = problem_with(text);
    CHECK_MESSAGE(contains(problem, cause), problem);
  }
  CHECK(contains(problem_with("N = 4\nN = 6"), "run.in:2: N is '6' here, and '4' at run.in:1"));
  CHECK(problem_with("N = x\nfoo = 1\nexpansion = 2").starts_with("3 problems"));
}

TEST_CASE("any text is either read or refused as bad input") {
  std::mt19937 random(5);
  const std::vector<std::string> pieces{"N", "amplitudes", "evolver", "=",  " ", "\n", "\r", "#", "/",    "1",
                                        "-", "e",          ",",       "\"", "[", "]",  ".",  ";", "\xe2", "9e99"};
  int refused = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    std::string text = trial % 2 == 0 ? "amplitudes=" : "N=";
    for (unsigned i = random() % 8; i > 0; --i) text += pieces[random() % pieces.size()];
    refused += problem_with(text).empty() ? 0 : 1;
  }
  CHECK(0 < refused);
  CHECK(refused < 3000);
}

TEST_CASE("files are read in the encodings that editors save, and only up to their limit") {
  const Scratch scratch;
  const auto read = [&](const std::string& bytes) {
    return read_text(scratch.write("f", bytes), "file", 1 << 20, Communicator());
  };
  CHECK(read("\xEF\xBB\xBFN=1") == "N=1");
  CHECK(read("\xFF\xFEN\0=\0\x12\x22"s) == "N=\u2212");
  CHECK(read("\xFE\xFF\0N\0="s) == "N=");
  CHECK(contains(error_of([&] { read("N\0=\0"s); }), "not a text file"));
  CHECK(contains(error_of([&] { read(std::string((1 << 20) + 1, '#')); }), "larger than 1 MiB"));
  CHECK(contains(error_of([&] { read_text(scratch.path("none"), "file", 9, Communicator()); }), "No such file"));
}

TEST_CASE("a table may have headings and any usual separator, but no broken row") {
  const Scratch scratch;
  const auto read = [&](const std::string& text) {
    return read_number_table(scratch.write("t", text), 2, Communicator());
  };
  const std::vector<NumberRow> rows = read("Spectrum\r\nk,F\r\n\r\n1,2e3\r\n# note\r\n3;\t4\r\n");
  CHECK(rows.size() == 2);
  CHECK(rows.at(0).values == std::vector{1.0, 2e3});
  CHECK(rows.at(1).line == 6);
  CHECK(contains(error_of([&] { read("1 2\n3,5 4\n"); }), "t:2: this row has 3 numbers"));
  CHECK(contains(error_of([&] { read("nan 2\n3 4\n"); }), "t:1: 'nan'"));
}

}  // namespace templat::test
