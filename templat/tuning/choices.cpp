#include "templat/tuning/choices.hpp"

#include <algorithm>

#include "templat/core/errors.hpp"

namespace templat {
namespace {

void require_word(const std::string& word) {
  if (word.empty() || word.find_first_of(" \t\r\n=|") != std::string::npos)
    throw InputError("'", word, "' cannot name a tuning variable or choice. Use one word, without = or |.");
}

}  // namespace

Choices::Choices(std::string variable, std::vector<std::string> labels, std::vector<Tile> tiles)
    : variable_(std::move(variable)), labels_(std::move(labels)), tiles_(std::move(tiles)) {
  require_word(variable_);
  for (const std::string& label : labels_) require_word(label);
  if (labels_.empty()) throw InputError("The tuning variable ", variable_, " has no candidates. Give at least one.");
}

Choices Choices::of_names(std::string variable, std::vector<std::string> names) {
  return {std::move(variable), std::move(names), {}};
}

Choices Choices::of_sizes(std::string variable, const std::vector<std::int64_t>& sizes) {
  std::vector<Tile> tiles(sizes.size());
  std::transform(sizes.begin(), sizes.end(), tiles.begin(), [](std::int64_t size) { return Tile{size}; });
  return of_tiles(std::move(variable), std::move(tiles));
}

Choices Choices::of_tiles(std::string variable, std::vector<Tile> tiles) {
  for (const Tile& tile : tiles)
    if (tile.size() != tiles[0].size() ||
        std::any_of(tile.begin(), tile.end(), [](std::int64_t size) { return size < 1; }))
      throw InputError("The candidates for ", variable, " must be positive, and have the same number of axes.");
  std::vector<std::string> labels(tiles.size());
  std::transform(tiles.begin(), tiles.end(), labels.begin(), detail::tile_label);
  return {std::move(variable), std::move(labels), std::move(tiles)};
}

std::string detail::tile_label(const Tile& tile) {
  std::string label;
  for (const std::int64_t size : tile) label.append(label.empty() ? "" : "x").append(std::to_string(size));
  return label;
}

std::string detail::to_text(const Setting& setting) {
  std::string text;
  for (const auto& [variable, label] : setting) text += concat(text.empty() ? "" : " ", variable, "=", label);
  return text;
}

detail::Setting detail::parse_setting(const std::string& text) {
  Setting setting;
  std::istringstream words(text);
  for (std::string word; words >> word;)
    if (const std::size_t equals = word.find('='); equals != std::string::npos)
      setting.emplace_back(word.substr(0, equals), word.substr(equals + 1));
  return setting;
}

}  // namespace templat
