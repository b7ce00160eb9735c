#pragma once

// The declarations of the keys. Defaults, `templat keys`, `templat check` and the rules for saved states follow from
// them.

#include <optional>
#include <string>
#include <vector>

namespace templat::detail {

/// What a key decides, and so whether `resume`, `load_file` and `appendToFiles` let it change.
enum class KeyRole {
  physics,      ///< The equations. Only a new run may change it, also from a saved state.
  start,        ///< The initial state. It has no effect on a saved one.
  origin,       ///< The initial state, but a run from a saved state uses it too, as amplitudes set the units.
  lattice,      ///< The arrays. No saved state can take a change.
  model,        ///< Which model it is.
  method,       ///< How the run solves its equations, and in which form it writes.
  layout,       ///< What the columns and bins of its spectra mean.
  measurement,  ///< What it measures beyond the usual. `resume` may add to that.
  schedule,     ///< When it measures, and when it ends. `resume` may change it.
  free,         ///< Nothing about the results: where they go, and how the job is run.
};

struct Key {
  /// One name, or several with blanks between. A final `<i>` stands for any number, and `<field>`, `<name>` or `<key>`
  /// for any name.
  std::string name;
  /// The default as a user would type it, or one for each name with ", " between. It may be a formula of keys that are
  /// read earlier. "required" and "computed" mean that there is none, and "" that the key is absent.
  std::string fallback;
  std::string help;
  KeyRole role = KeyRole::physics;
  /// If a saved state cannot follow a change of this key: the consequence, for the warning of `load_file`.
  std::string if_changed;
  /// For a key that only shapes other measurements: their keys. `resume` may change it until one of those is given.
  std::string shapes;
  /// For the library's own use. Every key of the library that is newer than the first release sets this, and has a
  /// single name. A model's parameter or a user's sector's key of that name then takes its place.
  bool gives_way = false;
};

class Keys {
 public:
  struct Group {
    std::string title;
    std::vector<Key> keys;
  };

  /// Under the last title. Throws an InputError if a name is taken, unless one of the two keys gives way.
  void add(const Key& key);
  /// Under `title` in the list of all keys.
  void add(const std::string& title, const std::vector<Key>& keys);

  /// The same for keys that each have a single name, and give way to a model's parameter of that name.
  void add_giving_way(const std::string& title, std::vector<Key> keys);
  /// For the library's own use. Removes a key that gives way to this name, whose letter case does not count.
  void make_way_for(const std::string& name);

  /// Null if no declaration fits the name.
  [[nodiscard]] const Key* find(const std::string& name) const;
  /// Nothing if the key has no default. Throws an InputError if it was not declared.
  [[nodiscard]] std::optional<std::string> fallback_of(const std::string& name) const;
  [[nodiscard]] const std::vector<Group>& groups() const { return groups_; }
  /// Of all keys, as they were declared.
  [[nodiscard]] std::vector<std::string> names() const;

 private:
  std::vector<Group> groups_;
  std::size_t last_group_ = 0;
};

}  // namespace templat::detail
