#include "templat/io/number_table.hpp"

#include <algorithm>

#include "templat/core/errors.hpp"
#include "templat/core/hash.hpp"
#include "templat/io/text.hpp"

namespace templat::detail {
namespace {

constexpr std::size_t most_bytes = 16 << 20;

bool starts_like_a_number(const std::string& word) {
  const std::size_t digit = word.find_first_not_of("+-.");
  return digit != std::string::npos && std::isdigit(static_cast<unsigned char>(word[digit])) != 0;
}

/// A spreadsheet writes these for a cell whose formula failed, and most of them look like a comment.
void refuse_failed_cells(const std::string& line, const std::string& where) {
  const std::vector<std::string> words = split(line, " ,;\"");
  if (words.empty()) return;
  for (const char* mark : {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#error!", "n/a", "nan"})
    if (lower_case(words[0]) == mark)
      throw InputError(where, ": ", quote(words[0]),
                       " stands for a number that is missing. Give the number, or delete the row.");
}

/// The titles of the columns in a heading or a comment, in lower case and without what they have in brackets.
std::vector<std::string> titles_in(const std::string& line) {
  std::string bare;
  int depth = 0;
  for (const char letter : lower_case(line)) {
    if (letter == '(' || letter == '[') ++depth;
    if (depth == 0 && letter != '#' && letter != '"') bare += letter;
    if (depth > 0 && (letter == ')' || letter == ']')) --depth;
  }
  std::vector<std::string> titles = split(bare, bare.find_first_of(",;") == std::string::npos ? " " : ",;");
  for (std::string& title : titles) title = join(split(title, " _"), "_");
  return titles;
}

void refuse_another_order(const std::string& heading, const ColumnNames& names, const std::string& where) {
  const std::vector<std::string> titles = titles_in(heading);
  if (titles.size() != names.size()) return;
  const auto fits = [&](std::size_t title, std::size_t column) {
    return std::any_of(names[column].begin(), names[column].end(),
                       [&](const std::string& name) { return lower_case(name) == titles[title]; });
  };
  for (std::size_t title = 0; title < titles.size(); ++title)
    for (std::size_t column = 0; column < names.size(); ++column)
      if (fits(title, column) && !fits(title, title) && !fits(column, column))
        throw InputError(where, ": the heading has ", quote(titles[title]), " in column ", title + 1, ", but ",
                         names[column][0], " is read from column ", column + 1,
                         ". Put the columns in that order, or correct the heading.");
}

}  // namespace

std::uint64_t digest_of(std::span<const NumberRow> rows) {
  std::uint64_t digest = empty_hash;
  for (const NumberRow& row : rows)
    for (const double value : row.values) digest = hash_text(format_exactly(value) + " ", digest);
  return digest;
}

std::vector<NumberRow> read_number_table(const std::string& path, std::size_t columns, const Communicator& ranks,
                                         const ColumnNames& names) {
  std::vector<NumberRow> rows;
  int line_number = 0;
  for (const std::string& line : split_lines(plain_characters(read_text(path, "table", most_bytes, ranks)))) {
    const std::string where = path + ":" + std::to_string(++line_number);
    refuse_failed_cells(line, where);
    const std::vector<std::string> words = split(without_comment(line), " ,;\"");
    const auto numeric = static_cast<std::size_t>(std::count_if(words.begin(), words.end(), starts_like_a_number));
    const bool heading =
        rows.empty() && (words.empty() || (!starts_like_a_number(words[0]) && 2 * numeric < words.size()));
    if (heading) refuse_another_order(line, names, where);
    if (words.empty() || heading) continue;
    NumberRow& row = rows.emplace_back(NumberRow{line_number, {}});
    for (const std::string& word : words) {
      const std::optional<double> value = parse_number(word);
      if (!value)
        throw InputError(where, ": ", quote(word),
                         " is not a finite number. Correct it, or start the line with # to skip it.");
      row.values.push_back(*value);
    }
    if (words.size() != columns)
      throw InputError(where, ": this row has ", words.size(), " numbers. Give ", columns,
                       " a row, with a decimal point and no thousands separator.");
  }
  if (rows.empty()) throw InputError(path, " holds no numbers. Give ", columns, " a row.");
  return rows;
}

}  // namespace templat::detail
