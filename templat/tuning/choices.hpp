#pragma once

#include <string>
#include <vector>

#include "templat/tuning/tile_planner.hpp"

namespace templat {

/// A variable to tune, with its candidates, the default first. Names hold no blanks.
/// Making one takes time, so keep it between launches.
class Choices {
 public:
  /// Alternatives that each may have variables of their own. Each is tried.
  static Choices of_names(std::string variable, std::vector<std::string> names);
  /// Positive sizes. Similar ones are taken to run at similar speeds, so not all are tried.
  static Choices of_sizes(std::string variable, const std::vector<std::int64_t>& sizes);
  static Choices of_tiles(std::string variable, std::vector<Tile> tiles);

  [[nodiscard]] const std::string& variable() const { return variable_; }
  /// As the cache and pins write them, such as 32x4x32.
  [[nodiscard]] const std::vector<std::string>& labels() const { return labels_; }
  /// Empty for names; a size is a tile of one axis.
  [[nodiscard]] const std::vector<Tile>& tiles() const { return tiles_; }

 private:
  Choices(std::string variable, std::vector<std::string> labels, std::vector<Tile> tiles);

  std::string variable_;
  std::vector<std::string> labels_;
  std::vector<Tile> tiles_;
};

namespace detail {

/// Variables and their labels, in the order in which they were requested.
using Setting = std::vector<std::pair<std::string, std::string>>;

/// "variable=label variable=label", and back.
std::string to_text(const Setting& setting);
Setting parse_setting(const std::string& text);

/// Such as 32x4x32.
std::string tile_label(const Tile& tile);

}  // namespace detail
}  // namespace templat
