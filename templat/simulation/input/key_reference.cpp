#include "templat/simulation/input/key_reference.hpp"

#include "templat/core/errors.hpp"
#include "templat/io/text.hpp"
#include "templat/simulation/input/settings.hpp"

namespace templat::detail {
namespace {

std::string shown_default(const Key& key) {
  std::vector<std::string> parts;
  for (const std::string& part : split(key.fallback, ", "))
    parts.push_back(part == "required" || part == "computed" || part == "none" ? part : concat("`", part, "`"));
  return parts.empty() ? "none" : join(parts, ", ");
}

/// What a run from a saved state does with a new value.
const char* shown_role(const Key& key) {
  switch (key.role) {
    case KeyRole::free:
    case KeyRole::schedule:
      return "resume";
    case KeyRole::measurement:
      return "add";
    case KeyRole::start:
    case KeyRole::origin:
    case KeyRole::lattice:
      return "new";
    default:
      return key.if_changed.empty() ? "load" : "new";
  }
}

std::string table_of(const std::string& title, const std::vector<Key>& keys) {
  if (keys.empty()) return "";
  std::string text = concat("\n\n## ", title, "\n\n| Key | Default | Change | Meaning |\n|---|---|---|---|");
  for (const Key& key : keys)
    text += concat("\n| `", join(split(key.name, " "), "`, `"), "` | ", shown_default(key), " | ", shown_role(key),
                   " | ", replaced(join(split_lines(key.help), " "), "|", "\\|"), " |");
  return text;
}

}  // namespace

std::string key_reference_of(const std::string& name, const ModelEntry& model) {
  Keys keys;
  keys.add("", model.keys);
  for (const SectorKind& kind : model.sectors) kind.declare_keys(keys);
  std::vector<Key> all;
  for (const Keys::Group& group : keys.groups()) all.insert(all.end(), group.keys.begin(), group.keys.end());
  return table_of(concat("The model `", name, "`"), all);
}

std::string key_reference_page() {
  std::string page =
      "# Parameters\n\n"
      "This page is the output of `templat keys`. Times, lengths and wavenumbers are in program units: see\n"
      "[physics](physics.md). `templat check` shows the values that a run would use.\n\n"
      "The column Change says how a run that has a checkpoint can take a new value: with `templat resume` (resume), "
      "with\n"
      "that too if the value only adds a measurement (add), by new outputs from the saved state with `load_file` "
      "(load), or\n"
      "only in a new run from the beginning (new). See [jobs](jobs.md#what-may-change).";
  const Keys keys = keys_of_runs();
  for (const Keys::Group& group : keys.groups()) page += table_of(group.title, group.keys);
  for (const auto& [name, model] : registered_models()) page += key_reference_of(name, model);
  return page;
}

}  // namespace templat::detail
