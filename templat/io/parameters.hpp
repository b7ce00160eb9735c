#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace templat::detail {

/// In order of precedence.
enum class Source { command_line, file, example, saved, model };

enum class Sign { any, positive, not_negative };

using KeyValues = std::vector<std::pair<std::string, std::string>>;

/// Empty if the key is absent.
inline std::string value_of(const KeyValues& entries, const std::string& key) {
  for (const auto& [name, value] : entries)
    if (name == key) return value;
  return "";
}

/// The key under which a run records the digest of the file that `key` names.
inline std::string content_key(const std::string& key) { return "hash." + key; }
std::string format_digest(std::uint64_t digest);

/// The `key = value` settings of a run. A getter with no fallback requires its key. Getters do not throw: they
/// note each problem and return a harmless value, so that `finish` can report all of them together.
class Parameters {
 public:
  static constexpr std::size_t most_file_bytes = 1 << 20;

  /// Arguments of the form key=value.
  void add_arguments(const std::vector<std::string>& arguments);
  void add_text(const std::string& text, const std::string& name, Source source = Source::file);
  void add_saved(const KeyValues& saved, const std::string& name);

  /// A model's own default.
  void add_default(const std::string& key, const std::string& value, const std::string& origin);
  /// Formulas ask `lookup` for the names that are no keys.
  void look_up_names_with(std::function<std::optional<double>(const std::string&)> lookup) {
    lookup_ = std::move(lookup);
  }
  /// Keeps `key` from being taken for another letter case of a key that is read before it.
  void reserve(const std::string& key) { reserved_.push_back(key); }
  /// Up to `most` of the keys that start with `stem`, each once, in the order of the alphabet.
  [[nodiscard]] std::vector<std::string> keys_starting_with(const std::string& stem, std::size_t most) const;
  /// All keys as a reader meets them: the model's, then those of the parameter file, then those of the command.
  [[nodiscard]] std::vector<std::string> keys_as_written() const;
  /// Those to which the model has given a default of its own.
  [[nodiscard]] std::set<std::string> keys_set_by_model() const;

  /// Reads `old_key` as `key`, which wins where both are given.
  void alias(const std::string& old_key, const std::string& key);
  /// Drops what `source`, and the sources before it, say about `key`.
  void drop(const std::string& key, Source source);

  /// Where the value in force comes from, if there is one. Counts as reading the key.
  std::optional<Source> source_of(const std::string& key);
  bool given(const std::string& key) { return source_of(key).has_value(); }
  /// Whether any source has the key, and whether a getter has asked for it. Neither counts as reading it.
  [[nodiscard]] bool has_spelling(const std::string& key) const;
  [[nodiscard]] bool was_read(const std::string& key) const { return resolved_.contains(key); }
  /// "file:line", "command line", ...
  std::string origin_of(const std::string& key);

  std::string text(const std::string& key, const std::optional<std::string>& fallback = std::nullopt);
  /// As `text`, but with every character as it was typed.
  std::string path(const std::string& key, const std::optional<std::string>& fallback = std::nullopt);
  double real(const std::string& key, std::optional<double> fallback = std::nullopt, Sign sign = Sign::any);
  std::int64_t integer(const std::string& key, std::optional<std::int64_t> fallback, std::int64_t least,
                       std::int64_t most);
  bool boolean(const std::string& key, bool fallback);
  /// The position in `names` of the value, which may also be given as that number.
  int choice(const std::string& key, const std::vector<std::string>& names, int fallback = 0);
  /// With a fallback, a shorter list is padded with it.
  std::vector<double> reals(const std::string& key, std::size_t count, std::optional<double> fallback = std::nullopt);
  std::vector<std::int64_t> integers(const std::string& key, std::size_t count, std::int64_t fallback);
  std::vector<std::string> words(const std::string& key);

  /// Notes a problem with the value of `key`. Only the first for each key is kept.
  void reject(const std::string& key, const std::string& cause_and_cure);
  /// Notes a warning about the key, whoever gave it; or only if the user gave it a value that is not its default.
  void warn(const std::string& key, const std::string& warning);
  void warn_if_given(const std::string& key, const std::string& warning);
  /// What `resolved` reports for `key`. Empty if it has not been read.
  [[nodiscard]] std::string resolved(const std::string& key) const { return was_read(key) ? resolved_.at(key) : ""; }
  /// Sets that.
  void resolve(const std::string& key, const std::string& value) { resolved_[key] = value; }
  /// Records a digest of what the file that `key` names holds, as a part of the run's identity.
  void record_content(const std::string& key, std::uint64_t digest);
  [[nodiscard]] bool all_good() const { return problems_.empty(); }

  /// From now on, an unknown key or label is a warning.
  void tolerate_unknown() { tolerant_ = true; }
  [[nodiscard]] bool tolerates_unknown() const { return tolerant_; }
  /// Notes the keys that nothing has read.
  void report_unknown();
  /// Every key that a getter has asked for.
  [[nodiscard]] const std::vector<std::string>& known_keys() const { return known_keys_; }

  /// Throws an InputError with every problem so far, keys that nothing has read included.
  void finish();

  /// Every key that was read, with the value in force.
  [[nodiscard]] KeyValues resolved() const { return {resolved_.begin(), resolved_.end()}; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  struct Entry {
    std::string key;
    std::string value;
    std::string origin;
    Source source;
    std::string read_as;
    std::string typed;  ///< The value before its characters were made plain.
  };

  void add(const std::string& typed, const std::string& origin, Source source);
  const Entry* find(const std::string& key);
  const Entry* find_or_require(const std::string& key, bool required);
  std::vector<double> numbers(const Entry& entry, const std::string& key, bool commas_may_be_decimal, bool single);
  /// A formula may name other keys. Throws a FormulaError.
  double value_of_formula(const std::string& text, int depth, int& lookups_left);
  std::vector<double> list(const std::string& key, std::size_t count, std::optional<double> fallback, bool whole);
  void note(const std::string& key, const std::string& problem);

  std::vector<Entry> entries_;
  std::string file_name_ = "the parameter file";
  std::vector<std::string> known_keys_;
  std::vector<std::string> reserved_;
  std::set<std::string> at_default_;
  std::map<std::string, std::string> resolved_;
  std::vector<std::string> problems_;
  std::vector<std::string> keys_with_problems_;
  std::vector<std::string> warnings_;
  std::function<std::optional<double>(const std::string&)> lookup_;
  bool tolerant_ = false;
};

}  // namespace templat::detail
