#include "bench/cases.hpp"
#include "commands.hpp"
#include "templat/core/errors.hpp"
#include "templat/core/log.hpp"
#include "templat/io/text.hpp"
#include "templat/model/model_file.hpp"
#include "templat/model/registry.hpp"

namespace templat::app {
namespace {

using namespace detail;

Report measure(const Arguments& arguments, const Communicator& ranks) {
  const std::string& name = arguments.subject;
  if (registered_models().contains(name) || is_model_file(name)) return bench_model(name, arguments.words, ranks);
  const std::map<std::string, Case*> cases{
      {"launch", bench_launch}, {"transfer", bench_transfer}, {"stream", bench_stream}, {"reduce", bench_reduce},
      {"gemm", bench_gemm},     {"halo", bench_halo},         {"fft", bench_fft},       {"suite", bench_suite}};
  if (!cases.contains(name)) {
    std::vector<std::string> names;
    names.reserve(cases.size() + registered_models().size());
    for (const auto& [known, run] : cases) names.push_back(known);
    for (const auto& [known, entry] : registered_models()) names.push_back(known);
    throw InputError("there is no benchmark ", quote(name), ". The nearest is ", nearest_word(name, names),
                     "; the cases are ", join(names, ", "), ".");
  }
  Parameters parameters;
  parameters.add_arguments(arguments.words);
  Report report(name, ranks);
  cases.at(name)(parameters, ranks, report);
  return report;
}

}  // namespace

void bench(const Arguments& arguments) {
  const Report report = measure(arguments, Communicator());
  say(arguments.json ? report.json() : report.table());
}

}  // namespace templat::app
