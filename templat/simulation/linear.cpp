#include "templat/simulation/linear.hpp"

#include <filesystem>

#include "templat/core/log.hpp"
#include "templat/io/files.hpp"
#include "templat/physics/inflation/linear_tables.hpp"
#include "templat/simulation/input/settings.hpp"
#include "templat/simulation/output/file_format.hpp"
#include "templat/simulation/output/text_output.hpp"

namespace templat::detail {
namespace {

/// A small lattice stands in for one that is not given. It only sets the wavenumbers that the tables have by default.
void complete_lattice(Parameters& parameters) {
  const std::string origin = "by default in templat linear";
  if (!parameters.has_spelling("N")) parameters.add_default("N", "32", origin);
  if (!parameters.has_spelling("dt")) parameters.add_default("dt", "0.01", origin);
  const auto is_given = [&](const char* key) { return parameters.has_spelling(key); };
  if (std::ranges::none_of(std::array{"kIR", "lSide", "dx", "kIROverH"}, is_given))
    parameters.add_default("kIROverH", "100", origin);
}

std::string file_of(const OutputSettings& output, const std::string& table) {
  return concat(output.prefix, table, ".txt");
}

void require_room(const OutputSettings& output) {
  for (const std::string& name : linear_table_names()) {
    prepare_directory_for(file_of(output, name));
    if (output.if_files_exist != IfFilesExist::overwrite && std::filesystem::exists(file_of(output, name)))
      throw InputError(file_of(output, name),
                       " exists already. Choose another outputfile, or replace it with overwriteFiles=true.");
  }
}

/// No table of an earlier call stays beside the new ones.
void write_tables(const std::vector<ResultTable>& tables, const OutputSettings& output) {
  for (const ResultTable& table : tables) {
    const std::string draft = draft_of(file_of(output, table.name));
    std::filesystem::remove(draft);
    TextFile(draft).write(concat("# templat ", version(), ", format version ", format_version, "\n", header_line(table),
                                 table_lines(table)));
  }
  for (const std::string& name : linear_table_names()) std::filesystem::remove(file_of(output, name));
  for (const ResultTable& table : tables) replace_atomically(file_of(output, table.name));
}

}  // namespace

std::vector<ResultTable> solve_linear(const std::string& model, const std::vector<std::string>& arguments,
                                      bool always_writes, const Communicator& ranks) {
  Request request = request_run(model, arguments, ranks);
  if (request.saved)
    throw InputError(request.parameters.origin_of("load_file"),
                     ": templat linear starts from the initial values, and not from a saved state. Remove load_file.");
  complete_lattice(request.parameters);
  const RunSettings settings = read_settings(request, ranks);
  const bool writes =
      always_writes || request.parameters.source_of("outputfile").value_or(Source::saved) <= Source::file;
  if (writes) ranks.on_root([&] { require_room(settings.output); });
  std::vector<ResultTable> tables = linear_tables(*settings.matter, request.parameters);
  if (!writes || tables.empty()) return tables;
  ranks.on_root([&] { write_tables(tables, settings.output); });
  say(concat("Results: ", file_of(settings.output, "linear_*")));
  return tables;
}

}  // namespace templat::detail
