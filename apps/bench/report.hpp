#pragma once

#include <string>
#include <variant>
#include <vector>

#include "templat/core/communicator.hpp"

namespace templat::app {

/// Columns as wide as their widest cell.
std::string aligned(const std::vector<std::vector<std::string>>& rows);

/// The named results of a benchmark, in order.
class Report {
 public:
  /// Starts with the case and the machine.
  Report(const std::string& name, const Communicator& ranks);

  void add(const std::string& name, const std::string& text) { entries_.push_back({name, text}); }
  void add(const std::string& name, double number) { entries_.push_back({name, number}); }

  /// The same for a row of the table that follows.
  Report& add_row() { return rows_.emplace_back(Report()); }

  [[nodiscard]] std::string json() const;
  [[nodiscard]] std::string table() const;

 private:
  Report() = default;

  struct Entry {
    std::string name;
    std::variant<std::string, double> value;

    [[nodiscard]] std::string shown() const;
  };

  std::vector<Entry> entries_;
  std::vector<Report> rows_;
};

}  // namespace templat::app
