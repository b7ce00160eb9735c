// `templat new` and `templat build`.

#include <filesystem>

#include "commands.hpp"
#include "templat/core/errors.hpp"
#include "templat/core/log.hpp"
#include "templat/io/files.hpp"
#include "templat/io/formula.hpp"
#include "templat/io/text.hpp"
#include "templat/model/model_compiler.hpp"
#include "templat/model/model_file.hpp"
#include "templat/simulation/input/request.hpp"

namespace templat::app {

using namespace detail;

void new_model(const Arguments& arguments) {
  namespace fs = std::filesystem;
  const Communicator ranks;
  fs::path model = arguments.subject;
  if (!model.has_extension()) model += ".cpp";
  if (!arguments.words.empty() || !is_name(model.stem()) ||
      (model.extension() != ".cpp" && model.extension() != ".model"))
    throw InputError(
        quote(arguments.subject),
        " cannot be a new model. Give NAME for C++, or NAME.model for text, with only letters, digits and _ in NAME.");
  const fs::path parameters = fs::path(model).replace_extension(".in");
  std::vector<std::string> texts;
  for (const fs::path& path : {model, parameters}) {
    std::string& text = texts.emplace_back(read_text(
        concat(data_directory(), "/examples/my_model", path.extension().string()), "example", 1 << 20, ranks));
    const std::string name = model.stem();
    for (std::size_t at = 0; (at = text.find("my_model", at)) != std::string::npos; at += name.size())
      text.replace(at, 8, name);
  }
  ranks.on_root([&] {
    for (const fs::path& path : {model, parameters})
      if (fs::exists(path)) throw InputError(path.string(), " exists already. Choose another name, or remove it.");
    prepare_directory_for(model);
    TextFile(model).write(texts[0]);
    TextFile(parameters).write(texts[1]);
  });
  say(concat("Wrote ", model.string(), " and ", parameters.string(), ". Edit them, then: templat run ",
             model.string()));
}

void build(const Arguments& arguments) {
  const Communicator ranks;
  if (!is_model_file(arguments.subject))
    throw InputError(quote(arguments.subject), " is not a model file. A shipped model needs no building.");
  request_run(arguments.subject, arguments.words, ranks);
  say(arguments.subject + " is compiled.");
}

}  // namespace templat::app
