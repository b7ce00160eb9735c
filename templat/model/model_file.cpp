#include "templat/model/model_file.hpp"

#include <filesystem>

#include "templat/core/errors.hpp"
#include "templat/core/hash.hpp"
#include "templat/io/parameters.hpp"
#include "templat/io/text.hpp"
#include "templat/model/model_compiler.hpp"
#include "templat/model/registry.hpp"
#include "templat/model/text/text_model.hpp"

namespace templat::detail {
namespace {

namespace fs = std::filesystem;

/// The one model that a library registers, with the sectors that it registers. A library is loaded once, so its answer
/// is kept.
const std::pair<std::string, ModelEntry>& model_in(const std::string& library, const std::string& path,
                                                   const Communicator& ranks) {
  static std::map<std::string, std::pair<std::string, ModelEntry>> loaded;
  if (!loaded.contains(library)) {
    std::map<std::string, ModelEntry> found;
    std::vector<SectorKind> sectors;
    const auto swap_registries = [&] {
      std::swap(found, registered_models());
      std::swap(sectors, sector_kinds());
    };
    swap_registries();
    try {
      load_library(library, ranks);
    } catch (const InputError&) {
      swap_registries();
      throw;
    }
    swap_registries();
    if (found.size() != 1)
      throw InputError(path, " registers ", found.size(),
                       " models. Give it one line like: const RegisterModel<Mine> registration(\"mine\", \"...\");");
    found.begin()->second.sectors = sectors;
    loaded[library] = *found.begin();
  }
  return loaded[library];
}

}  // namespace

std::pair<std::string, ModelEntry> load_model_file(const std::string& path, bool single_precision,
                                                   bool declares_defects, const Keys& run_keys,
                                                   const Communicator& ranks) {
  if (path.ends_with(".in"))
    throw InputError(path, " looks like a parameter file. Name the model first: templat run MODEL ", path);
  const std::string text = read_text(path, "model file", Parameters::most_file_bytes, ranks);
  const std::string ending = fs::path(path).extension();
  std::shared_ptr<const TextModel> model;
  if (ending != ".cpp" && ending != ".cc" && ending != ".cxx")
    model = std::make_shared<TextModel>(text, path, run_keys, declares_defects);
  const CompiledLibrary library =
      compile_model({path, model ? model->code() : text, model != nullptr}, single_precision, ranks);
  auto [name, entry] = model_in(library.path, path, ranks);
  if (model) name = fs::path(path).stem();
  // The name goes into the names of files, and into a checkpoint's list of them.
  std::replace_if(
      name.begin(), name.end(), [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '-'; }, '_');

  entry.make = [make = entry.make, model, headers = library.headers_digest,
                file = fs::absolute(path).lexically_normal(), hash = hash_text(model ? model->meaning() : text)](
                   Parameters& parameters, ModelFacts& facts, const Communicator& its_ranks) {
    parameters.given("modelFile");
    parameters.resolve("modelFile", file);
    facts.directory = file.parent_path();
    facts.part<TextFacts>().model = model;
    make(parameters, facts, its_ranks);
    parameters.given("modelHash");
    parameters.resolve("modelHash", format_digest(hash_text(std::exchange(facts.table_values, {}), hash)));
    parameters.resolve(content_key("modelHeaders"), headers);
  };
  if (model)
    for (const auto* statements : {&model->parameters, &model->definitions})
      for (const TextModel::Statement& each : *statements) entry.own_names.push_back(each.name);
  return {name, entry};
}

}  // namespace templat::detail
