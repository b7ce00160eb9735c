#pragma once

// Text as people type and save it.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "templat/core/communicator.hpp"

namespace templat::detail {

/// The file as UTF-8, read by rank 0 for all. `what` names it in errors, such as "parameter file". Collective.
std::string read_text(const std::string& path, const std::string& what, std::size_t most_bytes,
                      const Communicator& ranks);

/// Splits at LF, CRLF or CR.
std::vector<std::string> split_lines(std::string_view text);
/// The non-empty runs between any of `separators`.
std::vector<std::string> split(std::string_view text, std::string_view separators);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
std::string trim(std::string_view text);
std::string lower_case(std::string text);

/// Tabs and no-break spaces become blanks; the minus signs and quotes of word processors become ASCII.
std::string plain_characters(std::string_view text);
/// The part of `text` whose plain characters are those from `begin` to `end`.
std::string as_typed(std::string_view text, std::size_t begin, std::size_t end);
/// What stands before a `#`, or before a `//` that starts a word. A value in quotes may hold both.
std::string without_comment(const std::string& line);
/// In quotes if need be, so that a parameter file, or a shell, reads it back as it is.
std::string as_value(const std::string& text);
std::string shell_word(const std::string& text);
std::string replaced(std::string text, const std::string& from, const std::string& to);
/// In quotes, shortened, and with control characters replaced, for a message.
std::string quote(std::string_view text);

/// A finite number, also with a Fortran exponent (9d-14) or as a fraction (1/3).
std::optional<double> parse_number(std::string_view text);
/// With `digits` significant digits, as printf's %g.
std::string format_number(double value, int digits);
/// The shortest text that reads back as `value`.
std::string format_exactly(double value);
std::string format_fixed(double value, int decimals);
double rounded(double value, int digits);
/// To 1, 2 or 5 times a power of ten, for a value that a message recommends.
double rounded_down(double value);
std::string format_percent(double share);
std::string format_bytes(double bytes);
/// Such as "4.2 s" or "3 h 05 min".
std::string format_duration(double seconds);
/// The present time, by a strftime pattern.
std::string format_local_time(const char* pattern);

/// The candidate that takes the fewest edits, letter case aside.
std::string nearest_word(const std::string& word, const std::vector<std::string>& candidates);

}  // namespace templat::detail
