#include "support.hpp"

#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>

#include "templat/core/buffer.hpp"
#include "templat/io/hdf5.hpp"
#include "templat/io/text.hpp"
#include "templat/simulation/simulation.hpp"

namespace templat::test {
Scratch::Scratch(Communicator ranks) : ranks_(std::move(ranks)) {
  ranks_.on_root([&] {
    directory_ = std::filesystem::temp_directory_path() / "templat test.XXXXXX";
    if (mkdtemp(directory_.data()) == nullptr) throw RunError("cannot make ", directory_);
  });
  ranks_.broadcast(directory_);
}

Scratch::~Scratch() {
  ranks_.barrier();
  std::error_code ignored;
  if (ranks_.rank() == 0) std::filesystem::remove_all(directory_, ignored);
}

std::string Scratch::write(const std::string& name, const std::string& bytes) const {
  ranks_.barrier();
  ranks_.on_root([&] { std::ofstream(path(name), std::ios::binary) << bytes; });
  return path(name);
}

SmallTransfers::SmallTransfers(std::int64_t bytes) : before_(std::exchange(detail::transfer_piece_bytes(), bytes)) {}
SmallTransfers::~SmallTransfers() { detail::transfer_piece_bytes() = before_; }

std::string contents(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw RunError("the test cannot read ", path);
  return concat(file.rdbuf());
}

std::vector<Table> read_blocks(const std::string& path) {
  std::vector<Table> blocks;
  bool in_block = false;
  for (const std::string& line : detail::split_lines(contents(path))) {
    if (line.starts_with('#') || line.starts_with("1:")) continue;
    if (!std::exchange(in_block, !line.empty()) && in_block) blocks.emplace_back();
    if (!in_block) continue;
    std::vector<double>& row = blocks.back().emplace_back();
    for (const std::string& word : detail::split(line, " ")) row.push_back(std::strtod(word.c_str(), nullptr));
  }
  return blocks;
}

std::vector<double> read_dataset(const std::string& path, const std::string& name) {
  return detail::Hdf5File(path, detail::Hdf5File::Mode::read).numbers(name);
}

std::vector<double> column(const Table& table, std::size_t index) {
  std::vector<double> values;
  for (const std::vector<double>& row : table) values.push_back(row.at(index));
  return values;
}

double relative_difference(const std::vector<double>& found, const std::vector<double>& expected) {
  if (found.size() != expected.size() || found.empty()) return HUGE_VAL;
  double difference = 0;
  double largest = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (std::isnan(found[i] - expected[i])) return HUGE_VAL;
    difference = std::max(difference, std::abs(found[i] - expected[i]));
    largest = std::max(largest, std::abs(expected[i]));
  }
  return difference == 0 ? 0 : difference / largest;
}

void run(const std::string& model, const std::string& words, const Communicator& ranks) {
  Simulation(model, detail::split(words, ";"), {.ranks = ranks, .always_writes = true}).finish();
}

void resume(const std::string& checkpoint, const std::string& words, const Communicator& ranks) {
  Simulation::resume(checkpoint, detail::split(words, ";"), {.ranks = ranks, .always_writes = true}).finish();
}

Simulation simulate(const std::string& model, const std::string& words, const Communicator& ranks) {
  return Simulation(model, detail::split(words, ";"),
                    {.ranks = ranks, .on_warning = [](const std::string& /*line*/) {}});
}

void check_refusals(const std::string& model, const std::string& common,
                    const std::vector<std::pair<std::string, std::string>>& cases) {
  for (const auto& each : cases) {
    const std::string message = error_of([&] { simulate(model, concat(common, ";", each.first)); });
    CHECK_MESSAGE(contains(message, each.second), concat(each.first, " gave: ", message));
  }
}

bool has_warned(const Simulation& simulation, const std::string& text) {
  return contains(detail::join(simulation.warnings(), "\n"), text);
}

std::string final_state(const std::string& directory) {
  for (const auto& entry : std::filesystem::directory_iterator(directory))
    if (contains(entry.path().filename(), "_DATE_")) return entry.path();
  throw RunError("no final state in ", directory);
}

}  // namespace templat::test
