#pragma once

#include <string>
#include <variant>
#include <vector>

#include "templat/core/communicator.hpp"

namespace templat::app {

/// The named results of a benchmark, in order.
class Report {
 public:
  /// Starts with the case and the machine.
  Report(const std::string& name, const Communicator& ranks);

  void add(const std::string& name, const std::string& text) { entries_.push_back({name, text}); }
  void add(const std::string& name, double number) { entries_.push_back({name, number}); }

  [[nodiscard]] std::string json() const;
  [[nodiscard]] std::string table() const;

 private:
  struct Entry {
    std::string name;
    std::variant<std::string, double> value;
  };

  std::vector<Entry> entries_;
};

}  // namespace templat::app
