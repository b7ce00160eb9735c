#include "templat/cosmology/keys/input.hpp"

#include <algorithm>

#include "templat/core/errors.hpp"
#include "templat/io/formula.hpp"
#include "templat/io/text.hpp"

namespace templat::detail {

std::optional<double> Input::number_for(const std::string& key) const {
  const std::string fallback = keys_.fallback_of(key).value_or("");
  if (fallback.empty()) return std::nullopt;
  try {
    return evaluate(parse_formula(fallback),
                    [&](const Formula& name) { return parse_number(parameters_.resolved(name.text)); });
  } catch (const FormulaError& error) {
    throw InputError("the default ", quote(fallback), " of the key ", key, " cannot be read: ", error.what(), ".");
  }
}

double Input::real(const std::string& key, Sign sign) {
  std::optional<double> fallback = number_for(key);
  // A default that follows from a refused value is no second mistake.
  if (fallback && !all_good() && sign != Sign::any && (*fallback < 0 || (*fallback == 0 && sign == Sign::positive)))
    fallback = 1;
  return parameters_.real(key, fallback, sign);
}

std::int64_t Input::integer(const std::string& key, std::int64_t least, std::int64_t most) {
  const std::optional<double> fallback = number_for(key);
  return parameters_.integer(key, fallback ? std::optional(static_cast<std::int64_t>(*fallback)) : std::nullopt, least,
                             most);
}

std::vector<std::string> Input::names_after(const std::string& stem, std::size_t most) {
  std::vector<std::string> names;
  if (!is_kept(stem + ".<name>")) return names;
  for (const std::string& key : parameters_.keys_starting_with(stem + ".", most + 1)) {
    const std::string name = key.substr(stem.size() + 1);
    if (!is_name(name))
      reject(key, "needs a name of letters, digits and _ after its point.");
    else if (names.size() == most)
      reject(key, concat("is past the limit of ", most, " such keys. Remove it."));
    else
      names.push_back(name);
  }
  return names;
}

void Input::refuse_unowned(const std::string& stem, const std::string& owner) {
  constexpr std::size_t most_reported = 64;
  if (!is_kept(stem + ".<name>")) return;
  for (const std::string& key : parameters_.keys_starting_with(stem + ".", most_reported))
    if (!parameters_.was_read(key) && parameters_.source_of(key) != Source::saved)
      reject(key, concat("needs a key ", owner, " with the name ", quote(key.substr(stem.size() + 1)),
                         ". Add that, or remove this one."));
}

int Input::choice(const std::string& key, const std::vector<std::string>& names) {
  const auto fallback = std::find(names.begin(), names.end(), keys_.fallback_of(key).value_or(""));
  if (fallback == names.end()) parameters_.text(key);  // Without a default, the key is required.
  return parameters_.choice(key, names, fallback == names.end() ? 0 : static_cast<int>(fallback - names.begin()));
}

}  // namespace templat::detail
