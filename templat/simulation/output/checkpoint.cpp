#include "templat/simulation/output/checkpoint.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "templat/core/errors.hpp"
#include "templat/io/checksum.hpp"
#include "templat/io/files.hpp"
#include "templat/io/text.hpp"
#include "templat/simulation/output/file_format.hpp"
#include "templat/simulation/output/unfinished_step.hpp"

namespace templat::detail {
namespace {

constexpr const char* format = "templat checkpoint";

std::string directory_of(const std::string& path) {
  return std::filesystem::weakly_canonical(std::filesystem::absolute(path)).parent_path().string();
}

bool is_field(const std::string& dataset) { return dataset.ends_with("(x)"); }

/// This number of a sector has an attribute of its own, as in the first release.
constexpr const char* bath = "bath";

double bath_of(const RunState& state) { return state.numbers.contains(bath) ? state.numbers.at(bath) : 0; }

/// What versions 3 and 4 have added, as lines that each start with a keyword.
std::string further_lines(const RunState& state) {
  std::string lines = state.is_recorded ? "recorded 1\n" : "";
  for (const double value : state.unfinished_step) lines += concat("step ", format_exactly(value), "\n");
  for (const auto& [name, value] : state.numbers)
    if (name != bath) lines += concat("number ", format_exactly(value), " ", name, "\n");
  if (state.regrids > 0) lines += concat("regrids ", state.regrids, "\n");
  for (const auto& [name, list] : state.lists) {
    if (list.empty()) continue;
    lines += "list " + name;
    for (const double value : list) lines += " " + format_exactly(value);
    lines += "\n";
  }
  return lines;
}

/// The digest tells whether a line was damaged.
void read_further_lines(const std::string& lines, RunState& state) {
  for (const std::string& line : split_lines(lines)) {
    const std::vector<std::string> words = split(line, " ");
    if (words.size() < 2) continue;
    const double value = std::strtod(words[1].c_str(), nullptr);
    if (words[0] == "recorded") state.is_recorded = true;
    if (words[0] == "step") state.unfinished_step.push_back(value);
    if (words[0] == "number") state.numbers[words.back()] = value;
    if (words[0] == "regrids" && value >= 0 && value < 1e6) state.regrids = std::llround(value);
    for (std::size_t i = 2; i < words.size() && words[0] == "list"; ++i)
      state.lists[words[1]].push_back(std::strtod(words[i].c_str(), nullptr));
  }
}

/// Of all that we read but the arrays, for which their checksums stand.
std::uint64_t header_digest(const Checkpoint& checkpoint) {
  const RunState& state = checkpoint.state;
  const EvolverState& evolver = state.evolver;
  const ProgramUnits units = checkpoint.units.value_or(ProgramUnits());
  std::vector<std::string> parts{checkpoint.model, checkpoint.working_directory, checkpoint.directory, state.ledger,
                                 checkpoint.checksums};
  for (const double number : {units.alpha, units.f_star, units.omega_star, evolver.clock.origin, evolver.clock.dt,
                              evolver.a, evolver.a_dot, evolver.lag, bath_of(state), state.first_energy})
    parts.push_back(format_exactly(number));
  for (const std::int64_t steps : {evolver.clock.step, evolver.earlier_steps, state.first_step, state.stop_step})
    parts.push_back(std::to_string(steps));
  for (const auto& [key, value] : checkpoint.parameters)
    if (!value.empty()) parts.insert(parts.end(), {key, value});
  if (const std::string more = further_lines(state); !more.empty()) parts.push_back(more);
  return hash_text(join(parts, std::string(1, '\0')));
}

double single_number(const Hdf5File& file, const std::string& path, const std::string& name) {
  if (file.has(name) && product(file.extents(name)) == 1)
    if (const double value = file.numbers(name)[0]; std::isfinite(value)) return value;
  throw InputError(path, " has no usable ", name, ". Give a checkpoint or a CosmoLattice save file.");
}

/// CosmoLattice also records the defaults of its keys, in forms that nobody would type. It does not record what it
/// fixes when it is compiled, but the arrays show that.
void translate_parameters(const Hdf5File& file, Checkpoint& checkpoint) {
  const auto field = std::find_if(checkpoint.arrays.begin(), checkpoint.arrays.end(), is_field);
  const std::size_t dimensions = field == checkpoint.arrays.end() ? 3 : file.extents(*field).size();
  for (auto& [key, value] : checkpoint.parameters) {
    std::vector<std::string> words = split(value, " ");
    std::erase(words, "\u2716");  // Its mark for nothing.
    if (key.starts_with("snap_") && words.size() > dimensions) words.resize(dimensions);
    const std::string magnitude = words.size() == 1 ? lower_case(words[0].substr(words[0][0] == '-' ? 1 : 0)) : "";
    const bool unset = magnitude == "inf" || magnitude == "infinity" || magnitude == "nan" ||
                       (magnitude.starts_with("1.797") && magnitude.ends_with("308"));
    value = unset || (key == "PS_type" && dimensions != 3) ? "" : join(words, " ");
  }
  const auto singlets = std::count_if(checkpoint.arrays.begin(), checkpoint.arrays.end(),
                                      [](const std::string& name) { return name.starts_with("scalar_"); });
  checkpoint.parameters.insert(checkpoint.parameters.end(),
                               {{"dimensions", concat(dimensions)}, {"nFields", concat(singlets)}});
}

/// CosmoLattice does not save its clock or its lag, but its parameters imply them.
void infer_state(const Hdf5File& file, Checkpoint& checkpoint) {
  translate_parameters(file, checkpoint);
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
  if (number("format_version") > checkpoint_version)
    throw InputError(checkpoint.path, " has format version ", number("format_version"),
                     ", and this templat reads up to ", checkpoint_version, ". Use templat ", text("templat_version"),
                     " or later.");
  checkpoint.model = text("model");
  checkpoint.working_directory = text("working_directory");
  checkpoint.directory = text("directory");
  checkpoint.units = {number("alpha"), number("f_star"), number("omega_star")};
  RunState& state = checkpoint.state;
  state.evolver.clock = {number("clock_origin"), number("dt")};
  state.evolver.lag = number("lag");
  state.numbers[bath] = file.number_attribute("/", bath).value_or(0);
  read_further_lines(file.text_attribute("/", "further").value_or(""), state);
  state.first_energy = number("first_energy");
  // A count that is not whole is damaged, and the digest would not see that once it is cut off.
  const auto steps = [&](const char* name) {
    const double count = file.number_attribute("/", name).value_or(0);
    if (!(count >= 0 && count < 0x1p62 && count == std::floor(count)))
      throw InputError(checkpoint.path, " is damaged: its ", name, " is ", count, ". Use another copy.");
    return static_cast<std::int64_t>(count);
  };
  state.evolver.clock.step = steps("step");
  state.evolver.earlier_steps = steps("earlier_steps");
  state.first_step = steps("first_step");
  state.stop_step = steps("stop_step");
  state.ledger = text("outputs");
  checkpoint.checksums = file.text_attribute("/", "checksums").value_or("");
}

Checkpoint read_here(const std::string& path) {
  if (!std::filesystem::is_regular_file(path)) throw InputError("there is no file ", path, ". Check the path.");
  const Hdf5File file(path, Hdf5File::Mode::read);
  Checkpoint checkpoint{path};
  const std::optional<std::string> kind = file.text_attribute("/", "format");
  const std::optional<std::string> digest = file.text_attribute("/", "digest");
  const auto damaged = [&] { return InputError(path, " is damaged: it is not as it was written. Use another copy."); };
  checkpoint.arrays = file.members("/");
  if (digest && (kind != format || !file.has("Parameters"))) throw damaged();
  if (kind.value_or(format) != format || !file.has("Parameters"))
    throw InputError(
        path, " holds no saved state. Give a checkpoint, such as <model>_backup.h5, or a CosmoLattice save file.");
  for (const std::string& entry : file.strings("Parameters"))
    if (const std::size_t equals = entry.find('='); equals != std::string::npos)
      checkpoint.parameters.emplace_back(trim(entry.substr(0, equals)), entry.substr(equals + 1));
  kind ? read_state(file, checkpoint) : infer_state(file, checkpoint);

  EvolverState& evolver = checkpoint.state.evolver;

  const bool expands = checkpoint.parameter("expansion") != "false";
  // CosmoLattice leaves these unset where it does not evolve them.
  if (expands || digest) evolver.a = single_number(file, path, "aI");
  if (kind || (expands && checkpoint.parameter("fixedBackground") != "true"))
    evolver.a_dot = single_number(file, path, evolver.lag == 0 ? "aDotI" : "aDotSI");
  if ((digest || (kind && file.number_attribute("/", "format_version") != 1)) &&
      digest != format_digest(header_digest(checkpoint)))
    throw damaged();
  return checkpoint;
}

void write_header(const std::string& path, const Checkpoint& checkpoint) {
  Hdf5File file(path, Hdf5File::Mode::create_checked);
  stamp_format(file, format, checkpoint_version);
  file.set_attribute("/", "digest", format_digest(header_digest(checkpoint)));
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
  file.set_attribute("/", bath, bath_of(state));
  file.set_attribute("/", "further", further_lines(state));
  file.set_attribute("/", "first_step", static_cast<double>(state.first_step));
  file.set_attribute("/", "earlier_steps", static_cast<double>(evolver.earlier_steps));
  file.set_attribute("/", "stop_step", static_cast<double>(state.stop_step));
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

SavedRun Checkpoint::for_sectors() const {
  const EvolverState& evolver = state.evolver;
  return {.path = path,
          .is_ours = !model.empty(),
          .parameters = parameters,
          .arrays = arrays,
          .numbers = state.numbers,
          .lists = state.lists,
          .t = evolver.clock.time(),
          .a = evolver.a,
          .dt = evolver.clock.dt,
          .lag = evolver.lag,
          .follower_lag = state.unfinished_step.empty() ? evolver.lag : follower_lag_in(state.unfinished_step)};
}

Checkpoint read_checkpoint(const std::string& path, const Communicator& ranks) {
  Checkpoint checkpoint;
  ranks.together([&] { checkpoint = read_here(path); });
  return checkpoint;
}

std::uint64_t content_digest(const Checkpoint& checkpoint, const Communicator& ranks) {
  std::uint64_t digest = header_digest(checkpoint);
  for (const std::string& name : checkpoint.arrays)
    if (checkpoint.checksums.empty() && is_field(name))
      digest = hash_text(concat(name, checksum_in_file(checkpoint.path, name, ranks)), digest);
  return digest;
}

void require_undamaged(const Checkpoint& checkpoint, Matter& matter) {
  const Communicator& ranks = matter.state.decomposition().ranks;
  std::map<std::string, std::vector<std::string>> saved;
  for (const std::string& line : split_lines(checkpoint.checksums))
    saved[line.substr(0, line.find(' '))] = split(line, " ");
  for (const auto& [name, block] : matter.state.saved_arrays()) {
    if (!saved.contains(name) || saved[name].size() != 3) continue;
    // An array that was loaded in another precision no longer has the bits that were summed.
    const std::int64_t sum = saved[name][1] == concat(block.element_bytes)
                                 ? checksum(matter.state.decomposition(), block)
                                 : checksum_in_file(checkpoint.path, name, ranks);
    if (saved[name][2] == concat(sum)) continue;
    if (read_checkpoint(checkpoint.path, ranks).checksums != checkpoint.checksums)
      throw InputError(checkpoint.path, " was replaced by another job while it was being read. Try again.");
    throw InputError(checkpoint.path, " is damaged: ", name, " is not as it was written. Use another copy.");
  }
}

void write_checkpoint(const std::string& path, const std::string& model, const KeyValues& parameters,
                      const RunState& state, Matter& matter, ArrayWriter& writer, bool at_once) {
  const Decomposition& lattice = matter.state.decomposition();
  std::string checksums;
  for (const NamedBlock& array : matter.state.saved_arrays())
    checksums += concat(array.name, " ", array.block.element_bytes, " ", checksum(lattice, array.block), "\n");
  // On a full disk, the draft holds the space that the other outputs need.
  const auto discard = [path] {
    std::error_code ignored;
    std::filesystem::remove(draft_of(path), ignored);
  };
  try {
    lattice.ranks.on_root([&] {
      write_header(draft_of(path), {path,
                                    model,
                                    parameters,
                                    state,
                                    std::filesystem::current_path(),
                                    directory_of(path),
                                    matter.universe.units,
                                    {},
                                    checksums});
    });
    writer.write(draft_of(path), lattice, matter.state.saved_arrays(), whole_lattice(lattice), at_once);
  } catch (const RunError&) {
    if (lattice.ranks.rank() == 0) discard();
    throw;
  }
  writer.submit({.commit = [path, &writer] { writer.replace(path); }, .discard = discard});
}

}  // namespace templat::detail
