#include "templat/tuning/tools.hpp"

#include <array>
#include <map>
#include <numeric>

#include "templat/core/kokkos.hpp"

namespace templat::detail {
namespace {

namespace tools = Kokkos::Tools::Experimental;

std::size_t declare_text_input(const char* name) {
  tools::VariableInfo info{};
  info.type = tools::ValueType::kokkos_value_string;
  info.category = tools::StatisticalCategory::kokkos_value_categorical;
  info.valueQuantity = tools::CandidateValueType::kokkos_value_unbounded;
  return tools::declare_input_type(name, info);
}

struct Declared {
  std::vector<std::int64_t> positions;  ///< The tool keeps a pointer to these.
  std::size_t id = 0;
};

const Declared& declared_output(const std::string& name, const Choices& choices) {
  static std::map<std::pair<std::string, std::vector<std::string>>, Declared> all;
  Declared& declared = all[{name, choices.labels()}];
  if (!declared.positions.empty()) return declared;
  declared.positions.resize(choices.labels().size());
  std::iota(declared.positions.begin(), declared.positions.end(), 0);
  tools::VariableInfo info{};
  info.type = tools::ValueType::kokkos_value_int64;
  info.category = tools::StatisticalCategory::kokkos_value_categorical;
  info.valueQuantity = tools::CandidateValueType::kokkos_value_set;
  info.candidates = tools::make_candidate_set(declared.positions.size(), declared.positions.data());
  declared.id = tools::declare_output_type(name, info);
  return declared;
}

}  // namespace

bool tool_is_tuning() { return tools::have_tuning_tool(); }

std::size_t begin_tool_context(const std::string& kernel, const std::string& problem) {
  static const std::size_t kernel_id = declare_text_input("templat.kernel");
  static const std::size_t problem_id = declare_text_input("templat.problem");
  const std::size_t context = tools::get_new_context_id();
  tools::begin_context(context);
  std::array inputs{tools::make_variable_value(kernel_id, kernel), tools::make_variable_value(problem_id, problem)};
  tools::set_input_values(context, inputs.size(), inputs.data());
  return context;
}

std::size_t request_from_tool(std::size_t context, const std::string& name, const Choices& choices,
                              std::size_t fallback) {
  auto value = tools::make_variable_value(declared_output(name, choices).id, static_cast<std::int64_t>(fallback));
  tools::request_output_values(context, 1, &value);
  const auto position = static_cast<std::size_t>(value.value.int_value);
  return position < choices.labels().size() ? position : fallback;
}

void end_tool_context(std::size_t context) {
  fence();
  tools::end_context(context);
}

}  // namespace templat::detail
