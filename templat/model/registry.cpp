#include "templat/model/registry.hpp"

#include "templat/core/errors.hpp"
#include "templat/io/text.hpp"

namespace templat::detail {

std::map<std::string, ModelEntry>& registered_models() {
  static std::map<std::string, ModelEntry> models;
  return models;
}

void state_facts(const ModelEntry& model, Parameters& parameters, ModelFacts& facts, const Communicator& ranks) {
  Keys declared;
  declared.add("", model.keys);
  for (const std::string& name : declared.names())
    if (const std::optional<double> value = parse_number(declared.fallback_of(name).value_or("")))
      facts.declared_defaults[name] = *value;
  model.make(parameters, facts, ranks);
}

const ModelEntry& model_named(const std::string& name) {
  if (const auto found = registered_models().find(name); found != registered_models().end()) return found->second;
  std::vector<std::string> names;
  for (const auto& [known, entry] : registered_models()) names.push_back(known);
  throw InputError("there is no model ", quote(name), ". The nearest is ", nearest_word(name, names),
                   "; the models are ", join(names, ", "), ".");
}

}  // namespace templat::detail
