#include "templat/cosmology/keys/keys.hpp"

#include <algorithm>

#include "templat/core/errors.hpp"
#include "templat/io/text.hpp"

namespace templat::detail {
namespace {

/// The position among the names of `key` that stands for `name`, if any does.
std::optional<std::size_t> place_of(const std::string& name, const Key& key) {
  const std::vector<std::string> patterns = split(key.name, " ");
  for (std::size_t i = 0; i < patterns.size(); ++i) {
    const std::size_t stem = patterns[i].find('<');
    if (patterns[i] == name) return i;
    if (stem == std::string::npos || name.size() <= stem || name.compare(0, stem, patterns[i], 0, stem) != 0) continue;
    if (!patterns[i].ends_with("<i>") || name.find_first_not_of("0123456789", stem) == std::string::npos) return i;
  }
  return std::nullopt;
}

/// Whether a key that gives way would take that name, or names of the same family.
bool would_take(const Key& key, const std::string& name) {
  const std::size_t stem = key.name.find('<');
  return lower_case(key.name) == lower_case(name) ||
         (stem != std::string::npos && name.starts_with(key.name.substr(0, stem)));
}

}  // namespace

void Keys::add(const Key& key) {
  if (key.gives_way)
    for (const std::string& name : names())
      if (would_take(key, name)) return;
  for (const std::string& name : split(key.name, " ")) {
    make_way_for(name);
    if (find(name) != nullptr) throw InputError("the key ", name, " is declared twice. Give yours another name.");
  }
  if (groups_.empty()) groups_.emplace_back();
  groups_[last_group_].keys.push_back(key);
}

void Keys::add(const std::string& title, const std::vector<Key>& keys) {
  last_group_ = std::find_if(groups_.begin(), groups_.end(), [&](const Group& group) { return group.title == title; }) -
                groups_.begin();
  if (last_group_ == groups_.size()) groups_.push_back({title});
  for (const Key& key : keys) add(key);
}

void Keys::add_giving_way(const std::string& title, std::vector<Key> keys) {
  for (Key& key : keys) key.gives_way = true;
  add(title, keys);
}

void Keys::make_way_for(const std::string& name) {
  for (Group& group : groups_)
    std::erase_if(group.keys, [&](const Key& key) { return key.gives_way && would_take(key, name); });
}

const Key* Keys::find(const std::string& name) const {
  for (const Group& group : groups_)
    for (const Key& key : group.keys)
      if (place_of(name, key)) return &key;
  return nullptr;
}

std::optional<std::string> Keys::fallback_of(const std::string& name) const {
  const Key* const key = find(name);
  if (key == nullptr) throw InputError("the key ", name, " is read, but not declared. Add it in declare_keys.");
  const std::vector<std::string> each = split(key->fallback, ",");
  const bool is_listed = each.size() > 1 && each.size() == split(key->name, " ").size();
  const std::string fallback = is_listed ? trim(each[place_of(name, *key).value_or(0)]) : key->fallback;
  return fallback == "required" || fallback == "computed" ? std::nullopt : std::optional(fallback);
}

std::vector<std::string> Keys::names() const {
  std::vector<std::string> all;
  for (const Group& group : groups_)
    for (const Key& key : group.keys)
      for (const std::string& name : split(key.name, " ")) all.push_back(name);
  return all;
}

}  // namespace templat::detail
