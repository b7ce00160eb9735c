#include "templat/io/number_table.hpp"

#include <algorithm>

#include "templat/core/errors.hpp"
#include "templat/io/text.hpp"

namespace templat::detail {
namespace {

constexpr std::size_t most_bytes = 16 << 20;

bool starts_like_a_number(const std::string& word) {
  const std::size_t digit = word.find_first_not_of("+-.");
  return digit != std::string::npos && std::isdigit(static_cast<unsigned char>(word[digit])) != 0;
}

}  // namespace

std::vector<NumberRow> read_number_table(const std::string& path, std::size_t columns, const Communicator& ranks) {
  std::vector<NumberRow> rows;
  int line_number = 0;
  for (const std::string& line : split_lines(plain_characters(read_text(path, "table", most_bytes, ranks)))) {
    ++line_number;
    const std::vector<std::string> words = split(without_comment(line), " ,;\"");
    const auto numeric = static_cast<std::size_t>(std::count_if(words.begin(), words.end(), starts_like_a_number));
    const bool heading =
        rows.empty() && !words.empty() && !starts_like_a_number(words[0]) && 2 * numeric < words.size();
    if (words.empty() || heading) continue;
    NumberRow& row = rows.emplace_back(NumberRow{line_number, {}});
    for (const std::string& word : words) {
      const std::optional<double> value = parse_number(word);
      if (!value)
        throw InputError(path, ":", line_number, ": ", quote(word),
                         " is not a finite number. Correct it, or start the line with # to skip it.");
      row.values.push_back(*value);
    }
    if (words.size() != columns)
      throw InputError(path, ":", line_number, ": this row has ", words.size(), " numbers. Give ", columns,
                       " a row, with a decimal point and no thousands separator.");
  }
  if (rows.empty()) throw InputError(path, " holds no numbers. Give ", columns, " a row.");
  return rows;
}

}  // namespace templat::detail
