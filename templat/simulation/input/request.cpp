#include "templat/simulation/input/request.hpp"

#include <algorithm>
#include <filesystem>

#include "templat/core/errors.hpp"
#include "templat/io/text.hpp"
#include "templat/model/model_file.hpp"
#include "templat/physics/defects/defect_facts.hpp"
#include "templat/simulation/input/regrid_keys.hpp"
#include "templat/simulation/input/settings.hpp"

namespace templat::detail {
namespace {

namespace fs = std::filesystem;

bool is_one_of(const std::string& key, std::initializer_list<std::string_view> keys) {
  return std::find(keys.begin(), keys.end(), key) != keys.end();
}

bool is_file(const std::string& path, const Communicator& ranks) {
  std::error_code error;
  return ranks.root_finds([&] { return fs::is_regular_file(path, error); });
}

/// More may follow the prefix in the name, by fn_verbosity.
bool has_run_file(const fs::path& prefix, const Communicator& ranks) {
  const auto is_run_file = [&](const fs::path& path) {
    const std::string name = path.filename();
    return name.starts_with(prefix.filename().string()) && name.ends_with("run.h5");
  };
  std::error_code error;
  return ranks.root_finds(
      [&] { return std::any_of(fs::directory_iterator("." / prefix.parent_path(), error), {}, is_run_file); });
}

/// A saved run's permission to replace files is not passed on, nor are the choices made for its machine.
KeyValues inherited(const Checkpoint& checkpoint) {
  KeyValues parameters = checkpoint.parameters;
  std::erase_if(parameters, [](const auto& entry) {
    return is_one_of(entry.first, {"input", "load_file", "load_dir", "overwriteFiles", "appendToFiles", "progress",
                                   "tuning", "tuningPin"});
  });
  return parameters;
}

/// The lattice is that of the saved fields, whatever else is given.
void adopt_saved_lattice(Parameters& parameters, const Checkpoint& checkpoint) {
  for (const char* key : {"N", "kIR", "lSide", "dx"}) {
    if (parameters.given(key) && parse_number(parameters.text(key)) != parse_number(checkpoint.parameter(key)))
      parameters.warn_if_given(
          key, concat("is ignored: the lattice is that of ", checkpoint.path,
                      key == std::string("N") ? ". To move its fields to another, give regridN." : "."));
    parameters.drop(key, Source::example);
    parameters.resolve(key, "");
  }
}

/// Compiles the file if need be. The precision and any declaration of defects decide which kernels it gets.
void load_model(const std::string& path, Request& request, const Communicator& ranks) {
  const std::vector<std::string> keys = request.parameters.keys_as_written();
  const bool declares_defects = std::any_of(keys.begin(), keys.end(), is_declaration_of_defects);
  std::tie(request.model, request.entry) = load_model_file(
      path, read_precision(request.parameters) == Precision::single, declares_defects, keys_of_runs(), ranks);
}

}  // namespace

KeyValues with_paths_from_here(const Checkpoint& checkpoint, const Communicator& ranks) {
  const auto rebased = [&](const fs::path& directory) {
    KeyValues parameters = inherited(checkpoint);
    for (auto& [key, value] : parameters) {
      if (!is_one_of(key, {"outputfile", "backup_dir", "save_dir"})) continue;
      const fs::path original = fs::weakly_canonical(fs::path(checkpoint.working_directory) / (value + "x"));
      const fs::path from_checkpoint = original.lexically_relative(checkpoint.directory);
      if (fs::path(value).is_absolute() && *from_checkpoint.begin() == "..") continue;
      value = fs::proximate(directory / from_checkpoint).string();
      value.pop_back();  // The x stood for a file name, which keeps a prefix as it is.
      if (value.empty()) value = "./";
    }
    return parameters;
  };
  KeyValues moved = rebased(fs::absolute(checkpoint.path).parent_path());
  return has_run_file(value_of(moved, "outputfile"), ranks) ? moved : rebased(checkpoint.directory);
}

bool same_place(const std::string& first, const std::string& second) {
  return fs::weakly_canonical(fs::absolute(first + "/x")) == fs::weakly_canonical(fs::absolute(second + "/x"));
}

Request request_run(const std::string& model, const std::vector<std::string>& arguments, const Communicator& ranks) {
  Request request{model};
  for (const char* ending : {".model", ".cpp"})
    if (!is_model_file(model) && !registered_models().contains(model) && is_file(model + ending, ranks))
      throw InputError("there is no model ", quote(model), ". For the file, give its whole name: ", model, ending);
  if (!is_model_file(model)) request.entry = model_named(model);
  Parameters& parameters = request.parameters;
  std::vector<std::string> settings = arguments;
  std::string file;
  if (!settings.empty() && (settings[0].find('=') == std::string::npos || is_file(settings[0], ranks))) {
    file = settings[0];
    settings.erase(settings.begin());
  }
  parameters.add_arguments(settings);
  if (!file.empty() && parameters.given("input"))
    parameters.reject("input", "is a second parameter file, after " + file + ". Give only one.");
  else
    file = parameters.path("input", file);
  if (!file.empty()) parameters.add_text(read_text(file, "parameter file", Parameters::most_file_bytes, ranks), file);

  parameters.alias("load_dir", "load_file");
  if (const std::string saved = parameters.path("load_file", ""); !saved.empty() && lower_case(saved) != "none") {
    request.saved = read_checkpoint(saved, ranks);
    parameters.record_content("load_file", content_digest(*request.saved, ranks));
    adopt_saved_lattice(parameters, *request.saved);
    drop_keys_of_first_lattice(parameters, *request.saved);
    KeyValues kept = inherited(*request.saved);
    // The new run's backups must not replace the old run's.
    std::erase_if(kept, [](const auto& pair) { return pair.first == "backup_dir"; });
    parameters.add_saved(kept, saved);
  } else if (file.empty() && !is_model_file(model)) {
    parameters.add_text(model_named(model).example, "the example " + model + ".in", Source::example);
  } else if (const std::string beside = fs::path(model).replace_extension(".in");
             file.empty() && is_file(beside, ranks)) {
    parameters.add_text(read_text(beside, "parameter file", Parameters::most_file_bytes, ranks), beside);
  }
  if (is_model_file(model)) load_model(model, request, ranks);
  return request;
}

Request request_resume(const std::string& checkpoint, const std::vector<std::string>& arguments,
                       const Communicator& ranks) {
  Request request{.arguments = arguments, .saved = read_checkpoint(checkpoint, ranks), .resumes = true};
  request.saved->parameters = keys_before_regridding(request.saved->parameters);
  request.model = request.saved->model;
  if (request.model.empty())
    throw InputError(checkpoint, " was saved by CosmoLattice. Start from it with: templat run MODEL load_file=",
                     shell_word(checkpoint));
  const KeyValues saved = with_paths_from_here(*request.saved, ranks);
  request.parameters.add_arguments(arguments);
  request.parameters.add_saved(saved, checkpoint);
  for (const char* key : {"input", "load_file"}) request.parameters.resolve(key, request.saved->parameter(key));

  if (request.parameters.given("modelFile"))
    load_model(request.parameters.path("modelFile"), request, ranks);
  else
    request.entry = model_named(request.model);
  request.continues_outputs =
      request.saved->has_outputs() && same_place(request.parameters.path("outputfile"), value_of(saved, "outputfile"));
  const std::string old_backups = value_of(saved, value_of(saved, "backup_dir").empty() ? "outputfile" : "backup_dir");
  const std::string new_backups =
      request.parameters.path(request.parameters.given("backup_dir") ? "backup_dir" : "outputfile");
  request.continues_backups =
      same_place(new_backups, old_backups) || same_place(new_backups, fs::absolute(checkpoint).parent_path());
  return request;
}

}  // namespace templat::detail
