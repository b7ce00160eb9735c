#include "templat/simulation/checkpoint.hpp"

#include <cmath>
#include <filesystem>

#include "templat/core/errors.hpp"
#include "templat/io/checksum.hpp"
#include "templat/io/files.hpp"
#include "templat/io/text.hpp"
#include "templat/simulation/file_format.hpp"

namespace templat::detail {
namespace {

constexpr const char* format = "templat checkpoint";

std::string directory_of(const std::string& path) {
  return std::filesystem::weakly_canonical(std::filesystem::absolute(path)).parent_path().string();
}

std::string checksum_label(const NamedBlock& array) { return concat(array.name, " ", array.block.element_bytes, " "); }

std::string checksum_line(const Decomposition& lattice, const NamedBlock& array) {
  return concat(checksum_label(array), checksum(lattice, array.block));
}

double single_number(const Hdf5File& file, const std::string& path, const std::string& name) {
  if (file.has(name) && product(file.extents(name)) == 1)
    if (const double value = file.numbers(name)[0]; std::isfinite(value)) return value;
  throw InputError(path, " has no usable ", name, ". Give a checkpoint or a CosmoLattice save file.");
}

/// CosmoLattice does not save its clock or its lag, but its parameters imply them.
void infer_state(const Hdf5File& file, Checkpoint& checkpoint) {
  EvolverState& evolver = checkpoint.state.evolver;
  const std::string scheme = checkpoint.parameter("evolver");
  const std::optional<double> dt = parse_number(checkpoint.parameter("dt"));
  if (!dt) throw InputError(checkpoint.path, " does not list its dt. Give a checkpoint or a CosmoLattice save file.");
  evolver.clock = {single_number(file, checkpoint.path, "tSave"), *dt, 0};
  evolver.lag = scheme.empty() || scheme == "LF" || scheme == "0" ? *dt / 2 : 0;
}

void read_state(const Hdf5File& file, Checkpoint& checkpoint) {
  const auto required = [&](const auto& value, const char* name) {
    if (!value) throw InputError(checkpoint.path, " is damaged: it lacks the attribute ", name, ". Use another copy.");
    return *value;
  };
  const auto text = [&](const char* name) { return required(file.text_attribute("/", name), name); };
  const auto number = [&](const char* name) { return required(file.number_attribute("/", name), name); };
  if (number("format_version") > format_version)
    throw InputError(checkpoint.path, " has format version ", number("format_version"),
                     ", and this templat reads up to ", format_version, ". Use templat ", text("templat_version"),
                     " or later.");
  checkpoint.model = text("model");
  checkpoint.working_directory = text("working_directory");
  checkpoint.directory = text("directory");
  checkpoint.units = {number("alpha"), number("f_star"), number("omega_star")};
  RunState& state = checkpoint.state;
  state.evolver.clock = {number("clock_origin"), number("dt"), static_cast<std::int64_t>(number("step"))};
  state.evolver.lag = number("lag");
  state.evolver.bath = file.number_attribute("/", "bath").value_or(0);
  state.first_step = static_cast<std::int64_t>(number("first_step"));
  state.first_energy = number("first_energy");
  state.ledger = text("outputs");
  checkpoint.checksums = file.text_attribute("/", "checksums").value_or("");
}

Checkpoint read_here(const std::string& path) {
  if (!std::filesystem::is_regular_file(path)) throw InputError("there is no file ", path, ". Check the path.");
  const Hdf5File file(path, Hdf5File::Mode::read);
  const std::optional<std::string> kind = file.text_attribute("/", "format");
  if (kind.value_or(format) != format || !file.has("Parameters"))
    throw InputError(
        path, " holds no saved state. Give a checkpoint, such as <model>_backup.h5, or a CosmoLattice save file.");
  Checkpoint checkpoint{path};
  for (const std::string& entry : file.strings("Parameters"))
    if (const std::size_t equals = entry.find('='); equals != std::string::npos)
      checkpoint.parameters.emplace_back(trim(entry.substr(0, equals)), trim(entry.substr(equals + 1)));
  kind ? read_state(file, checkpoint) : infer_state(file, checkpoint);

  EvolverState& evolver = checkpoint.state.evolver;
  checkpoint.arrays = file.members("/");
  if (file.has("fldGWs_0(x)") || checkpoint.parameter("withGWs") == "true") {
    // CosmoLattice 2.0, which saves five parts, leapfrogs them by default under any evolver.
    const bool leapfrogs = !kind && !file.has("fldGWs_5(x)") && checkpoint.parameter("doLFforGWs") != "false";
    checkpoint.wave_lag = leapfrogs ? evolver.clock.dt / 2 : evolver.lag;
  }
  const bool expands = checkpoint.parameter("expansion") != "false";
  // CosmoLattice leaves these unset where it does not evolve them.
  if (expands) evolver.a = single_number(file, path, "aI");
  if (kind || (expands && checkpoint.parameter("fixedBackground") != "true"))
    evolver.a_dot = single_number(file, path, evolver.lag == 0 ? "aDotI" : "aDotSI");
  return checkpoint;
}

void write_header(const std::string& path, const Checkpoint& checkpoint) {
  Hdf5File file(path, Hdf5File::Mode::create);
  stamp_format(file, format);
  const RunState& state = checkpoint.state;
  const EvolverState& evolver = state.evolver;
  file.set_attribute("/", "model", checkpoint.model);
  file.set_attribute("/", "working_directory", checkpoint.working_directory);
  file.set_attribute("/", "directory", checkpoint.directory);
  file.set_attribute("/", "alpha", checkpoint.units->alpha);
  file.set_attribute("/", "f_star", checkpoint.units->f_star);
  file.set_attribute("/", "omega_star", checkpoint.units->omega_star);
  file.set_attribute("/", "clock_origin", evolver.clock.origin);
  file.set_attribute("/", "dt", evolver.clock.dt);
  file.set_attribute("/", "step", static_cast<double>(evolver.clock.step));
  file.set_attribute("/", "lag", evolver.lag);
  file.set_attribute("/", "bath", evolver.bath);
  file.set_attribute("/", "first_step", static_cast<double>(state.first_step));
  file.set_attribute("/", "first_energy", state.first_energy);
  file.set_attribute("/", "outputs", state.ledger);
  file.set_attribute("/", "checksums", checkpoint.checksums);

  const auto write_number = [&](const char* name, double value) {
    file.write_numbers(name, {1}, std::span(&value, 1));
  };
  write_number("tSave", evolver.clock.time());
  for (const char* name : {"aI", "aIM", "aSI"}) write_number(name, evolver.a);
  for (const char* name : {"aDotI", "aDotSI", "aDotSIM"}) write_number(name, evolver.a_dot);
  std::vector<std::string> entries;
  for (const auto& [key, value] : checkpoint.parameters)
    if (!value.empty()) entries.push_back(concat(key, "=", value));
  file.write_strings("Parameters", entries);
  file.close();
}

}  // namespace

Checkpoint read_checkpoint(const std::string& path, const Communicator& ranks) {
  Checkpoint checkpoint;
  ranks.together([&] { checkpoint = read_here(path); });
  return checkpoint;
}

void require_undamaged(const Checkpoint& checkpoint, Matter& matter) {
  if (checkpoint.checksums.empty()) return;
  const std::vector<std::string> lines = split_lines(checkpoint.checksums);
  for (const NamedBlock& array : matter.state())
    for (const std::string& line : lines)
      if (line.starts_with(checksum_label(array)) && line != checksum_line(matter.lattice(), array))
        throw InputError(checkpoint.path, " is damaged: ", array.name, " is not as it was written. Use another copy.");
}

void write_checkpoint(const std::string& path, const std::string& model, const ProgramUnits& units,
                      const KeyValues& parameters, const RunState& state, Matter& matter) {
  const Decomposition& lattice = matter.lattice();
  std::string checksums;
  for (const NamedBlock& array : matter.state()) checksums += checksum_line(lattice, array) + "\n";
  try {
    lattice.ranks.on_root([&] {
      write_header(draft_of(path), {path,
                                    model,
                                    parameters,
                                    state,
                                    std::filesystem::current_path(),
                                    directory_of(path),
                                    units,
                                    {},
                                    {},
                                    checksums});
    });
    write_arrays(draft_of(path), lattice, matter.state(), whole_lattice(lattice));
    lattice.ranks.on_root([&] { replace_atomically(path); });
  } catch (const RunError&) {
    // On a full disk, the draft holds the space that the other outputs need.
    std::error_code ignored;
    if (lattice.ranks.rank() == 0) std::filesystem::remove(draft_of(path), ignored);
    throw;
  }
}

}  // namespace templat::detail
