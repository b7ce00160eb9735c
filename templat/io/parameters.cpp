#include "templat/io/parameters.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "templat/core/errors.hpp"
#include "templat/io/formula.hpp"
#include "templat/io/text.hpp"

namespace templat::detail {
namespace {

constexpr std::size_t most_problems_shown = 20;
constexpr std::size_t longest_value = 4096;
// Of the keys that one formula leads to.
constexpr int deepest_reference = 8;
constexpr int most_lookups = 64;

bool contains(const std::vector<std::string>& words, const std::string& word) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

/// Where the value after the `=` at `equals` begins and ends, without blanks and quotes.
std::pair<std::size_t, std::size_t> span_of_value(const std::string& assignment, std::size_t equals) {
  const std::size_t end = assignment.find_last_not_of(' ') + 1;
  const std::size_t begin = std::min(assignment.find_first_not_of(' ', equals + 1), end);
  const bool quoted = end > begin + 1 && assignment[begin] == assignment[end - 1] &&
                      (assignment[begin] == '"' || assignment[begin] == '\'');
  return quoted ? std::pair(begin + 1, end - 1) : std::pair(begin, end);
}

/// Whether the first bracket closes at the end, unlike that of (1 + 2) * (3 + 4).
bool is_bracketed(const std::string& value) {
  const std::string ends = value.size() > 1 ? concat(value.front(), value.back()) : "";
  int depth = 0;
  for (std::size_t at = 0; ends == "()" && at + 1 < value.size(); ++at)
    if ((depth += (value[at] == '(' ? 1 : 0) - (value[at] == ')' ? 1 : 0)) == 0) return false;
  return ends == "[]" || ends == "()" || ends == "{}";
}

/// Splits at commas, semicolons and quotes. A comma inside brackets separates arguments, and stays.
std::vector<std::string> list_parts(std::string value) {
  int depth = 0;
  for (char& letter : value) {
    depth += (letter == '(' ? 1 : 0) - (letter == ')' ? 1 : 0);
    if (letter == ',' && depth <= 0) letter = ';';
  }
  return split(value, ";\"'");
}

/// Blanks separate items, but not inside brackets or beside * / ^ and comparisons. In a `single` value, a +, a - or a
/// word of logic between blanks joins too.
std::vector<std::string> list_items(std::string value, bool single = false) {
  value = trim(value.substr(0, value.find("//")));
  if (is_bracketed(value)) value = value.substr(1, value.size() - 2);
  const auto is_operator = [](char letter) { return std::string_view("*/^<>").find(letter) != std::string_view::npos; };
  std::vector<std::string> items;
  for (const std::string& part : list_parts(value)) {
    bool open = false;
    int depth = 0;
    for (const std::string& word : split(part, " ")) {
      const bool joins =
          (single && contains({"+", "-", "and", "or", "not"}, word)) || word == "\u2264" || word == "\u2265";
      if (!items.empty() && (open || depth > 0 || joins || is_operator(word.front())))
        items.back() += " " + word;
      else
        items.push_back(word);
      open = joins || is_operator(word.back()) || word.ends_with("<=") || word.ends_with(">=");
      depth += static_cast<int>(std::count(word.begin(), word.end(), '(') - std::count(word.begin(), word.end(), ')'));
    }
  }
  return items;
}

/// Whether a word such as 4,86 could be one number as well as two.
bool may_have_decimal_comma(const std::string& word) {
  const std::size_t comma = word.find(',');
  return comma != std::string::npos && comma > 0 && comma == word.find_first_not_of("+-0123456789") &&
         comma == word.rfind(',') && std::isdigit(static_cast<unsigned char>(word[comma + 1])) != 0 &&
         word.find('.') == std::string::npos && word != "0,0";
}

bool same_value(const std::string& first, const std::string& second) {
  const std::vector<std::string> one = list_items(first);
  const std::vector<std::string> other = list_items(second);
  return std::equal(one.begin(), one.end(), other.begin(), other.end(), [](const auto& a, const auto& b) {
    return a == b || (parse_number(a) && parse_number(a) == parse_number(b));
  });
}

}  // namespace

std::string format_digest(std::uint64_t digest) { return concat("h", std::hex, digest); }

void Parameters::add(const std::string& typed, const std::string& origin, Source source) {
  const std::string assignment = plain_characters(typed);
  const std::size_t equals = assignment.find('=');
  const std::string key = trim(assignment.substr(0, equals));
  if (equals == std::string::npos || key.empty()) {
    problems_.push_back(concat(origin, ": ", quote(trim(assignment)), " is not a setting. Write key = value",
                               source == Source::command_line ? ", with no blanks, or in quotes: \"key=1 2\"."
                                                              : ", or start the line with # for a comment."));
    return;
  }
  const auto [begin, end] = span_of_value(assignment, equals);
  const std::string value = assignment.substr(begin, end - begin);
  if (value.empty())
    note(key, concat(origin, ": ", quote(key), " has no value. Give it one, or remove it."));
  else if (value.size() > longest_value)
    note(key,
         concat(origin, ": the value of ", quote(key), " is past the limit of ", longest_value, " bytes. Shorten it."));
  else if (value.find_first_of("\r\n") != std::string::npos)
    note(key, concat(origin, ": the value of ", quote(key), " has a line break. Remove it."));
  else
    entries_.push_back({key, value, origin, source, "", as_typed(typed, begin, end)});
}

void Parameters::add_arguments(const std::vector<std::string>& arguments) {
  // A job script saved on Windows ends its last argument with a carriage return.
  for (const std::string& argument : arguments)
    add(argument.substr(0, argument.find_last_not_of('\r') + 1), "command line", Source::command_line);
}

void Parameters::add_text(const std::string& text, const std::string& name, Source source) {
  file_name_ = name;
  int line_number = 0;
  for (const std::string& line : split_lines(text)) {
    ++line_number;
    if (const std::string setting = without_comment(line); !trim(plain_characters(setting)).empty())
      add(setting, concat(name, ":", line_number), source);
  }
}

void Parameters::add_saved(const KeyValues& saved, const std::string& name) {
  for (const auto& [key, value] : saved)
    if (!value.empty()) entries_.push_back({key, value, name, Source::saved, "", value});
}

void Parameters::add_default(const std::string& key, const std::string& value, const std::string& origin) {
  add(concat(key, "=", value), origin, Source::model);
}

std::vector<std::string> Parameters::keys_starting_with(const std::string& stem, std::size_t most) const {
  std::set<std::string> keys;
  for (const Entry& entry : entries_)
    if (entry.key.starts_with(stem) && keys.size() < most) keys.insert(entry.key);
  return {keys.begin(), keys.end()};
}

std::vector<std::string> Parameters::keys_as_written() const {
  std::vector<std::string> keys;
  for (const Source source : {Source::model, Source::saved, Source::example, Source::file, Source::command_line})
    for (const Entry& entry : entries_)
      if (entry.source == source) keys.push_back(entry.key);
  return keys;
}

std::set<std::string> Parameters::keys_set_by_model() const {
  std::set<std::string> keys;
  for (const Entry& entry : entries_)
    if (entry.source == Source::model) keys.insert(entry.key);
  return keys;
}

void Parameters::alias(const std::string& old_key, const std::string& key) {
  std::vector<Source> with_new_key;
  for (const Entry& entry : entries_)
    if (entry.key == key) with_new_key.push_back(entry.source);
  const auto is_old = [&](const Entry& entry) { return lower_case(entry.key) == lower_case(old_key); };
  std::erase_if(entries_, [&](const Entry& entry) {
    return is_old(entry) && std::count(with_new_key.begin(), with_new_key.end(), entry.source) > 0;
  });
  for (Entry& entry : entries_)
    if (is_old(entry)) entry.key = key;
}

bool Parameters::has_spelling(const std::string& key) const {
  return std::any_of(entries_.begin(), entries_.end(),
                     [&](const Entry& entry) { return lower_case(entry.key) == lower_case(key); });
}

void Parameters::drop(const std::string& key, Source source) {
  find(key);
  std::erase_if(entries_, [&](const Entry& entry) { return entry.read_as == key && entry.source <= source; });
}

const Parameters::Entry* Parameters::find(const std::string& key) {
  if (!contains(known_keys_, key)) known_keys_.push_back(key);
  const std::string folded = lower_case(key);
  const Entry* best = nullptr;
  // Beside the exact spelling, another is a key of its own, as a model's n is beside N.
  std::set<Source> spelt_exactly;
  for (const Entry& entry : entries_)
    if (entry.key == key) spelt_exactly.insert(entry.source);
  for (Entry& entry : entries_) {
    const bool exact = entry.key == key;
    const bool other_case = !exact && entry.source <= Source::file && entry.key.size() == key.size() &&
                            lower_case(entry.key) == folded && !contains(known_keys_, entry.key) &&
                            !contains(reserved_, entry.key) && !spelt_exactly.contains(entry.source);
    if (!exact && !other_case) continue;
    if (!entry.read_as.empty() && entry.read_as != key)
      note(key, concat(entry.origin, ": ", quote(entry.key), " could be ", entry.read_as, " or ", key,
                       ". Set both, each in its own letter case."));
    entry.read_as = key;
    if (best != nullptr && best->source == entry.source && !same_value(best->value, entry.value))
      note(key, concat(entry.origin, ": ", key, " is ", quote(entry.value), " here, and ", quote(best->value), " at ",
                       best->origin, ". Remove one of them."));
    if (best == nullptr || entry.source < best->source) best = &entry;
  }
  return best;
}

const Parameters::Entry* Parameters::find_or_require(const std::string& key, bool required) {
  const Entry* entry = find(key);
  if (entry == nullptr && required)
    note(key, concat(key, " is missing. Add '", key, " = ...' to ", file_name_, ", or ", key, "=... to the command."));
  return entry;
}

std::optional<Source> Parameters::source_of(const std::string& key) {
  const Entry* entry = find(key);
  return entry == nullptr ? std::nullopt : std::optional(entry->source);
}

std::string Parameters::origin_of(const std::string& key) {
  const Entry* entry = find(key);
  return entry == nullptr ? "by default" : entry->origin;
}

void Parameters::note(const std::string& key, const std::string& problem) {
  if (problems_.size() <= most_problems_shown) {
    if (contains(keys_with_problems_, key)) return;
    keys_with_problems_.push_back(key);
  }
  problems_.push_back(problem);
}

void Parameters::reject(const std::string& key, const std::string& cause_and_cure) {
  const Entry* entry = find(key);
  note(key, entry == nullptr ? concat(key, " ", cause_and_cure)
                             : concat(entry->origin, ": ", key, " = ", quote(entry->value), " ", cause_and_cure));
}

void Parameters::warn(const std::string& key, const std::string& warning) {
  warnings_.push_back(concat(origin_of(key), ": ", key, " ", warning));
}

void Parameters::warn_if_given(const std::string& key, const std::string& warning) {
  if (source_of(key).value_or(Source::saved) <= Source::file && !at_default_.contains(key)) warn(key, warning);
}

std::string Parameters::text(const std::string& key, const std::optional<std::string>& fallback) {
  const Entry* entry = find_or_require(key, !fallback);
  return resolved_[key] = entry == nullptr ? fallback.value_or("") : entry->value;
}

std::string Parameters::path(const std::string& key, const std::optional<std::string>& fallback) {
  const Entry* entry = find_or_require(key, !fallback);
  if (entry != nullptr && entry->source != Source::saved && entry->value.starts_with('"'))
    reject(key, "opens a quotation mark that does not close at its end. Put the whole path in quotes, or none of it.");
  return resolved_[key] = entry == nullptr ? fallback.value_or("") : entry->typed;
}

void Parameters::record_content(const std::string& key, std::uint64_t digest) {
  resolve(content_key(key), format_digest(digest));
}

double Parameters::value_of_formula(const std::string& text, int depth, int& lookups_left) {
  return evaluate(parse_formula(text), [&](const Formula& name) -> std::optional<double> {
    const bool exists =
        std::any_of(entries_.begin(), entries_.end(), [&](const Entry& each) { return each.key == name.text; });
    if (!exists && resolved_.contains(name.text)) return parse_number(resolved_.at(name.text));
    if (!exists) return lookup_ && name.text != "pi" ? lookup_(name.text) : std::nullopt;
    if (depth == deepest_reference || --lookups_left < 0)
      throw FormulaError(name.column,
                         concat(quote(name.text), " refers to itself, or through too many other keys. Give a number"));
    const std::vector<std::string> items = list_items(find(name.text)->value, true);
    if (items.size() != 1)
      throw FormulaError(name.column, concat(quote(name.text), " is not one number. Give the number itself"));
    return value_of_formula(items[0], depth + 1, lookups_left);
  });
}

std::vector<double> Parameters::numbers(const Entry& entry, const std::string& key, bool commas_may_be_decimal,
                                        bool single) {
  const std::vector<std::string> words = split(entry.value, " ;");
  if (commas_may_be_decimal && std::any_of(words.begin(), words.end(), may_have_decimal_comma))
    reject(key, "is ambiguous. Write a decimal point, not a comma, and blanks between numbers.");
  std::vector<double> values;
  for (const std::string& item : list_items(entry.value, single)) {
    std::string cure = "Write it like 0.25, 1e-3 or 2*pi/32";
    double value = std::nan("");
    try {
      int lookups_left = most_lookups;
      value = value_of_formula(item, 0, lookups_left);
    } catch (const FormulaError& error) {
      if (item.find_first_of("*/^(<> ") != std::string::npos) cure = concat("As a formula: ", error.what());
      if (contains({"and", "or", "not"}, item)) cure = "In a list, put brackets around each item that holds logic";
    }
    if (!std::isfinite(value))
      reject(key, concat("cannot be read: ", quote(item), " is not a finite number. ", cure, "."));
    values.push_back(std::isfinite(value) ? value : 1);
  }
  return values;
}

std::vector<double> Parameters::list(const std::string& key, std::size_t count, std::optional<double> fallback,
                                     bool whole) {
  std::vector<double> values;
  if (const Entry* entry = find_or_require(key, !fallback)) {
    values = numbers(*entry, key, !whole, count == 1);
    if (values.empty() || values.size() > count || (values.size() < count && !fallback))
      reject(key, concat("has ", values.size(), values.size() == 1 ? " number" : " numbers", ". Give ", count, "."));
    for (const double value : values)
      if (whole && (value != std::floor(value) || std::abs(value) > 0x1p53)) reject(key, "must be a whole number.");
  }
  if (contains(keys_with_problems_, key)) values.clear();
  values.resize(count, fallback.value_or(1));
  if (fallback && values == std::vector<double>(count, *fallback)) at_default_.insert(key);
  std::vector<std::string> texts(count);
  std::transform(values.begin(), values.end(), texts.begin(), format_exactly);
  resolved_[key] = join(texts, " ");
  return values;
}

double Parameters::real(const std::string& key, std::optional<double> fallback, Sign sign) {
  const double value = list(key, 1, fallback, false)[0];
  if (sign == Sign::any || value > 0 || (sign == Sign::not_negative && value == 0)) return value;
  reject(key, sign == Sign::positive ? "must be greater than 0." : "must not be negative.");
  return 1;
}

std::int64_t Parameters::integer(const std::string& key, std::optional<std::int64_t> fallback, std::int64_t least,
                                 std::int64_t most) {
  const std::optional<double> as_real = fallback ? std::optional(static_cast<double>(*fallback)) : std::nullopt;
  const auto value = static_cast<std::int64_t>(list(key, 1, as_real, true)[0]);
  if (value < least || value > most) reject(key, concat("must be from ", least, " to ", most, "."));
  return std::clamp(value, least, most);
}

std::vector<double> Parameters::reals(const std::string& key, std::size_t count, std::optional<double> fallback) {
  return list(key, count, fallback, false);
}

std::vector<std::int64_t> Parameters::integers(const std::string& key, std::size_t count, std::int64_t fallback) {
  const std::vector<double> values = list(key, count, static_cast<double>(fallback), true);
  return {values.begin(), values.end()};
}

bool Parameters::boolean(const std::string& key, bool fallback) {
  const std::string value = lower_case(join(list_items(text(key, fallback ? "true" : "false")), " "));
  const bool yes = contains({"true", "1", "yes", "on", ".true."}, value);
  if (!yes && !contains({"false", "0", "no", "off", ".false."}, value)) reject(key, "must be true or false.");
  if (yes == fallback) at_default_.insert(key);
  resolved_[key] = yes ? "true" : "false";
  return yes;
}

int Parameters::choice(const std::string& key, const std::vector<std::string>& names, int fallback) {
  const std::string value = join(list_items(text(key, names[fallback])), " ");
  for (int i = 0; i < std::ssize(names); ++i)
    if (lower_case(value) == lower_case(names[i]) || value == std::to_string(i)) {
      resolved_[key] = names[i];
      return i;
    }
  reject(key, concat("is not known. Did you mean ", nearest_word(value, names), "? The choices are ", join(names, ", "),
                     "."));
  return fallback;
}

std::vector<std::string> Parameters::words(const std::string& key) { return list_items(text(key, "")); }

void Parameters::report_unknown() {
  std::vector<std::string>& reports = tolerant_ ? warnings_ : problems_;
  std::map<std::string, std::string> read;
  for (const Entry& entry : entries_)
    if (!entry.read_as.empty()) read[concat(lower_case(entry.key), static_cast<int>(entry.source))] = entry.value;
  for (Entry& entry : entries_) {
    if (!entry.read_as.empty() || entry.source == Source::saved) continue;
    const auto in_another_case = read.find(concat(lower_case(entry.key), static_cast<int>(entry.source)));
    if (in_another_case != read.end() && same_value(in_another_case->second, entry.value)) continue;
    entry.read_as = entry.key;
    // Finding the nearest key takes time, and a file may have a great many.
    const bool shown = reports.size() < (tolerant_ ? 5 : 1) * most_problems_shown;
    if (shown)
      reports.push_back(concat(entry.origin, ": unknown key ", quote(entry.key), ". The nearest is ",
                               nearest_word(entry.key, known_keys_),
                               tolerant_ ? ". It is ignored." : ". Correct it, or remove it."));
    else if (!tolerant_)
      reports.emplace_back();
  }
}

void Parameters::finish() {
  report_unknown();
  if (problems_.empty()) return;
  if (problems_.size() == 1) throw InputError(problems_[0]);
  const std::size_t count = problems_.size();
  problems_.resize(std::min(count, most_problems_shown));
  if (count > most_problems_shown) problems_.emplace_back("...");
  throw InputError(concat(count), " problems in the input:\n  ", join(problems_, "\n  "));
}

}  // namespace templat::detail
