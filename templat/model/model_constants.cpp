#include "templat/model/model_constants.hpp"

#include "templat/core/errors.hpp"

namespace templat::detail {

std::map<std::string, double> constants_of(const ModelFacts& facts) {
  std::map<std::string, double> constants = facts.constants;
  constants.insert({{"m_p", planck_mass}, {"f_star", facts.units.f_star}, {"omega_star", facts.units.omega_star}});
  return constants;
}

ModelConstants::ModelConstants(const ModelEntry& model, Parameters& parameters, const Communicator& ranks)
    : model_(model), parameters_(parameters), unread_(parameters), ranks_(ranks) {
  unread_.look_up_names_with(
      [](const std::string& name) { return name == "m_p" ? std::optional(planck_mass) : std::nullopt; });
  parameters_.look_up_names_with([this](const std::string& name) { return value_of(name); });
}

std::optional<double> ModelConstants::value_of(const std::string& name) {
  if (name == "m_p") return planck_mass;
  if (!constants_) {
    ModelFacts facts;
    try {
      state_facts(model_, unread_, facts, ranks_);
    } catch (const InputError&) {
      facts.constants.clear();  // The real model reports it.
    }
    constants_ = constants_of(facts);
  }
  if (!constants_->contains(name)) return std::nullopt;
  return used_[name] = constants_->at(name);
}

void ModelConstants::confirm(const ModelFacts& facts) {
  constants_ = constants_of(facts);
  for (const auto& [name, value] : used_)
    if (parameters_.all_good() && (*constants_)[name] != value)
      throw InputError("the formula of a key holds ", name, ", which the model works out from keys that hold formulas ",
                       "of its constants. Write a number in place of ", name, ".");
}

}  // namespace templat::detail
