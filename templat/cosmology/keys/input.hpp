#pragma once

#include "templat/cosmology/keys/keys.hpp"
#include "templat/io/parameters.hpp"

namespace templat::detail {

/// Reads declared keys, with their declared defaults. A bad value does not throw: it is noted, a harmless one is
/// returned, and the run reports all problems of its input together.
class Input {
 public:
  /// These two are for the library's own use.
  Input(Parameters& parameters, Keys keys) : parameters_(parameters), keys_(std::move(keys)) {}
  Input(Parameters& parameters, const std::vector<Key>& keys) : parameters_(parameters) { keys_.add("", keys); }

  double real(const std::string& key, Sign sign = Sign::any);
  double positive(const std::string& key) { return real(key, Sign::positive); }
  /// A shorter list is filled up with the default.
  std::vector<double> reals(const std::string& key, std::size_t count) {
    return parameters_.reals(key, count, number_for(key));
  }
  /// A list of any length.
  std::vector<double> reals(const std::string& key) { return parameters_.reals(key, parameters_.words(key).size()); }
  std::int64_t integer(const std::string& key, std::int64_t least, std::int64_t most);
  std::vector<std::int64_t> integers(const std::string& key, std::size_t count) {
    return parameters_.integers(key, count, static_cast<std::int64_t>(number_for(key).value_or(0)));
  }
  bool boolean(const std::string& key) { return parameters_.boolean(key, keys_.fallback_of(key) == "true"); }
  /// The position of the value in `names`.
  int choice(const std::string& key, const std::vector<std::string>& names);
  std::string text(const std::string& key) { return parameters_.text(key, keys_.fallback_of(key)); }
  /// As `text`, but with every character as it was typed.
  std::string path(const std::string& key) { return parameters_.path(key, keys_.fallback_of(key)); }

  bool given(const std::string& key) { return parameters_.given(key); }
  /// Refuses the value. The text follows "KEY = VALUE " in the message, and should give the cause and the cure.
  void reject(const std::string& key, const std::string& cause_and_cure) { parameters_.reject(key, cause_and_cure); }
  /// Warns, after "KEY ", if the user gave the key a value other than its default.
  void warn_if_given(const std::string& key, const std::string& warning) { parameters_.warn_if_given(key, warning); }
  /// The same, whoever gave the value.
  void warn(const std::string& key, const std::string& warning) { parameters_.warn(key, warning); }
  [[nodiscard]] bool all_good() const { return parameters_.all_good(); }
  /// Whether a key that gives way is still the sector's in this run. Ask this before reading one.
  [[nodiscard]] bool is_kept(const std::string& key) const {
    const Key* const declared = keys_.find(key);
    return declared != nullptr && declared->gives_way;
  }

  // The rest is for the library's own use.
  [[nodiscard]] Parameters& parameters() const { return parameters_; }
  void make_way_for(const std::string& name) { keys_.make_way_for(name); }
  /// Whether a key that gives way is kept, and given.
  bool has(const std::string& key) { return is_kept(key) && given(key); }
  /// Whether it is given, and true.
  bool is_on(const std::string& key) { return has(key) && boolean(key); }
  /// The NAME of each such key STEM.NAME that is given, in the order of the alphabet. Refuses those past `most`.
  std::vector<std::string> names_after(const std::string& stem, std::size_t most);
  /// Refuses each such key STEM.NAME that nothing has read, since it lacks the key OWNER.NAME that it belongs to.
  void refuse_unowned(const std::string& stem, const std::string& owner);

 private:
  [[nodiscard]] std::optional<double> number_for(const std::string& key) const;

  Parameters& parameters_;
  Keys keys_;
};

}  // namespace templat::detail
