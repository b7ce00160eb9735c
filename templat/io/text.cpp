#include "templat/io/text.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cstring>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <utility>

#include "templat/core/errors.hpp"

namespace templat::detail {
namespace {

constexpr std::size_t longest_quote = 60;

/// Leaves `bytes` as they are if they are not valid UTF-16.
std::string from_utf16(std::string bytes) {
  std::string text(2 * bytes.size(), '\0');
  char* input = bytes.data();
  char* output = text.data();
  std::size_t input_left = bytes.size();
  std::size_t output_left = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  iconv(converter, &input, &input_left, &output, &output_left);
  iconv_close(converter);
  return input_left == 0 ? text.substr(0, text.size() - output_left) : bytes;
}

std::string read_here(const std::string& path, const std::string& what, std::size_t most_bytes) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw InputError("cannot read the ", what, " ", path, ": ", std::strerror(errno), ". Check the path.");
  if (std::filesystem::is_directory(path)) throw InputError(path, " is a directory. Name the ", what, " itself.");
  std::string text(most_bytes + 1, '\0');
  file.read(text.data(), std::ssize(text));
  text.resize(file.gcount());
  if (text.starts_with("\x89HDF")) throw InputError(path, " is an HDF5 file, not a ", what, ". Name a text file.");
  if (text.size() > most_bytes)
    throw InputError(path, " is larger than ", most_bytes >> 20, " MiB, the limit for a ", what,
                     ". Is it the right file?");
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) text = from_utf16(text);
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (text.find('\0') != std::string::npos)
    throw InputError(path, " is not a text file. Save the ", what, " as UTF-8.");
  return text;
}

std::optional<double> parse_decimal(std::string text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.erase(0, 1);
  std::replace_if(
      text.begin(), text.end(), [](char letter) { return letter == 'd' || letter == 'D'; }, 'e');
  // libc++ lacks from_chars for double before version 20, and strtod alone would also take blanks and hexadecimals.
  if (text.empty() || text[0] == '+' || text.find_first_not_of("0123456789.eE+-") != std::string::npos)
    return std::nullopt;
  static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
  char* end = nullptr;
  errno = 0;
  const double value = strtod_l(text.c_str(), &end, plain);
  if (*end != '\0' || !std::isfinite(value) || (value == 0 && errno == ERANGE)) return std::nullopt;
  return value;
}

template <typename... Format>
std::string to_text(double value, Format... format) {
  std::array<char, 400> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value, format...).ptr};
}

std::size_t edit_distance(const std::string& first, const std::string& second) {
  std::vector<std::size_t> row(second.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above = row;
  for (std::size_t i = 0; i < first.size(); ++i) {
    const std::vector<std::size_t> two_above = std::exchange(above, row);
    row[0] = i + 1;
    for (std::size_t j = 0; j < second.size(); ++j) {
      row[j + 1] = std::min({row[j] + 1, above[j + 1] + 1, above[j] + (first[i] == second[j] ? 0 : 1)});
      const bool swapped = i > 0 && j > 0 && first[i] == second[j - 1] && first[i - 1] == second[j];
      if (swapped) row[j + 1] = std::min(row[j + 1], two_above[j - 1] + 1);
    }
  }
  return row.back();
}

/// Removes the first character of `text`, and returns its plain form.
std::string_view take_plain_character(std::string_view& text) {
  using Swap = std::pair<std::string_view, std::string_view>;
  static constexpr std::array swaps{Swap{"\t", " "},     Swap{"\x1a", ""},     Swap{"\u00a0", " "},
                                    Swap{"\u2009", " "}, Swap{"\u202f", " "},  Swap{"\u200b", ""},
                                    Swap{"\ufeff", ""},  Swap{"\u2212", "-"},  Swap{"\u2013", "-"},
                                    Swap{"\u00d7", "*"}, Swap{"\u201c", "\""}, Swap{"\u201d", "\""}};
  Swap found{text.substr(0, 1), text.substr(0, 1)};
  if (text[0] < ' ' || text[0] > '~')
    for (const Swap& swap : swaps)
      if (text.starts_with(swap.first)) found = swap;
  text.remove_prefix(found.first.size());
  return found.second;
}

}  // namespace

std::string read_text(const std::string& path, const std::string& what, std::size_t most_bytes,
                      const Communicator& ranks) {
  std::string text;
  ranks.on_root([&] { text = read_here(path, what, most_bytes); });
  ranks.broadcast(text);
  return text;
}

std::vector<std::string> split_lines(std::string_view text) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    lines.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
  }
  return lines;
}

std::vector<std::string> split(std::string_view text, std::string_view separators) {
  std::vector<std::string> parts;
  for (std::size_t begin = text.find_first_not_of(separators); begin != std::string_view::npos;) {
    const std::size_t end = text.find_first_of(separators, begin);
    parts.emplace_back(text.substr(begin, end - begin));
    begin = text.find_first_not_of(separators, end);
  }
  return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (std::size_t i = 0; i < parts.size(); ++i) text.append(i == 0 ? "" : separator).append(parts[i]);
  return text;
}

std::string trim(std::string_view text) {
  const std::size_t begin = text.find_first_not_of(' ');
  if (begin == std::string_view::npos) return "";
  return std::string(text.substr(begin, text.find_last_not_of(' ') + 1 - begin));
}

std::string lower_case(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

std::string plain_characters(std::string_view text) {
  std::string plain;
  while (!text.empty()) plain += take_plain_character(text);
  return plain;
}

std::string as_typed(std::string_view text, std::size_t begin, std::size_t end) {
  std::string typed;
  for (std::size_t at = 0; !text.empty() && at < end;) {
    const std::string_view before = text;
    const std::size_t length = take_plain_character(text).size();
    if (at > begin || (at == begin && length > 0)) typed += before.substr(0, before.size() - text.size());
    at += length;
  }
  return typed;
}

std::string without_comment(const std::string& line) {
  const std::string plain = plain_characters(line);
  const auto comment_from = [&](std::size_t at) { return std::min(plain.find('#', at), plain.find(" //", at)); };
  std::size_t end = plain.starts_with("//") ? 0 : comment_from(0);
  if (const std::size_t equals = plain.find('='); equals < end) {
    const std::size_t first = plain.find_first_not_of(' ', equals + 1);
    if (first < end && (plain[first] == '"' || plain[first] == '\''))
      if (const std::size_t closing = plain.find(plain[first], first + 1); closing != std::string::npos)
        end = comment_from(closing);
  }
  return as_typed(line, 0, end);
}

std::string as_value(const std::string& text) {
  if (text.find('#') == std::string::npos && text.find("//") == std::string::npos && text == trim(text)) return text;
  const char mark = text.find('"') == std::string::npos ? '"' : '\'';
  return mark + text + mark;
}

std::string shell_word(const std::string& text) {
  const auto is_safe = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view("_-+=./:,").find(letter) != std::string_view::npos;
  };
  if (!text.empty() && std::all_of(text.begin(), text.end(), is_safe)) return text;
  return concat("'", replaced(text, "'", "'\\''"), "'");
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

std::string quote(std::string_view text) {
  std::size_t length = std::min(text.size(), longest_quote);
  while (length < text.size() && length > 0 && (text[length] & 0xC0) == 0x80) --length;  // Not inside a character.
  std::string shown(text.substr(0, length));
  std::replace_if(
      shown.begin(), shown.end(), [](unsigned char letter) { return std::iscntrl(letter) != 0; }, '?');
  return concat("'", shown, length < text.size() ? "...'" : "'");
}

std::optional<double> parse_number(std::string_view text) {
  const std::size_t slash = text.find('/');
  const std::optional<double> numerator = parse_decimal(trim(text.substr(0, slash)));
  if (slash == std::string_view::npos || !numerator) return numerator;
  const std::optional<double> denominator = parse_decimal(trim(text.substr(slash + 1)));
  if (!denominator || !std::isfinite(*numerator / *denominator)) return std::nullopt;
  return *numerator / *denominator;
}

std::string format_number(double value, int digits) {
  return std::isnan(value) ? "nan" : to_text(value, std::chars_format::general, digits);
}

std::string format_exactly(double value) { return to_text(value); }
std::string format_fixed(double value, int decimals) { return to_text(value, std::chars_format::fixed, decimals); }

double rounded(double value, int digits) { return parse_number(format_number(value, digits)).value_or(value); }

double rounded_down(double value) {
  const double decade = std::pow(10, std::floor(std::log10(value)));
  return decade * (value >= 5 * decade ? 5 : value >= 2 * decade ? 2 : 1);
}

std::string format_percent(double share) { return format_fixed(100 * share, 0) + "%"; }

std::string format_bytes(double bytes) {
  for (const char* unit : {" kB", " MB", " GB"})
    if ((bytes /= 1000) < 999.5) return format_number(bytes, 3) + unit;
  return format_number(bytes / 1000, 3) + " TB";
}

std::string format_duration(double seconds) {
  if (seconds < 59.95) return format_fixed(seconds, 1) + " s";
  const bool hours = seconds >= 3599.5;
  const std::int64_t small = std::llround(hours ? seconds / 60 : seconds);
  return concat(small / 60, hours ? " h " : " min ", small % 60 < 10 ? "0" : "", small % 60, hours ? " min" : " s");
}

std::string format_local_time(const char* pattern) {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  localtime_r(&now, &local);
  std::array<char, 200> text{};
  return {text.data(), std::strftime(text.data(), text.size(), pattern, &local)};
}

std::string nearest_word(const std::string& word, const std::vector<std::string>& candidates) {
  const std::string wanted = lower_case(word.substr(0, longest_quote));
  std::string nearest;
  std::size_t least = std::string::npos;
  for (const std::string& candidate : candidates) {
    const std::size_t distance = edit_distance(wanted, lower_case(candidate));
    if (distance < least) nearest = candidate;
    least = std::min(least, distance);
  }
  return nearest;
}

}  // namespace templat::detail
