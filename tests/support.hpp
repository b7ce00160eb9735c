#pragma once

// Tests run on any number of ranks, but for the suite "long". They start in this directory.

#include <doctest/doctest.h>

#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "templat/core/communicator.hpp"
#include "templat/core/errors.hpp"
#include "templat/simulation/simulation.hpp"

namespace templat::test {

using detail::concat;
using Table = std::vector<std::vector<double>>;

/// An empty directory that all ranks share.
class Scratch {
 public:
  explicit Scratch(Communicator ranks = Communicator());
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] std::string path(const std::string& name = "") const { return concat(directory_, "/", name); }
  /// Returns the file's path.
  std::string write(const std::string& name, const std::string& bytes) const;

 private:
  Communicator ranks_;
  std::string directory_;
};

/// Lowers the size of MPI and HDF5 transfers while it lives.
class SmallTransfers {
 public:
  explicit SmallTransfers(std::int64_t bytes);
  SmallTransfers(const SmallTransfers&) = delete;
  SmallTransfers& operator=(const SmallTransfers&) = delete;
  ~SmallTransfers();

 private:
  std::int64_t before_;
};

inline Communicator alone() { return Communicator(MPI_COMM_SELF); }

inline bool contains(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

/// Within `tolerance` times the larger of the two values.
inline doctest::Approx near(double value, double tolerance) {
  return doctest::Approx(value).epsilon(tolerance).scale(0);
}

/// The message of the Error that `work` throws; empty if it throws none.
template <typename Error = InputError>
std::string error_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

std::string contents(const std::string& path);
/// The rows of numbers in a text file, in blocks between empty lines.
std::vector<Table> read_blocks(const std::string& path);
inline Table read_table(const std::string& path) { return read_blocks(path).at(0); }
std::vector<double> read_dataset(const std::string& path, const std::string& name);
std::vector<double> column(const Table& table, std::size_t index);
/// The largest difference over the largest expected value. Infinite if the lengths differ or a value is NaN.
double relative_difference(const std::vector<double>& found, const std::vector<double>& expected);

/// `templat run` and `templat resume`, without their standard output. `words` are separated by semicolons.
void run(const std::string& model, const std::string& words, const Communicator& ranks = Communicator());
void resume(const std::string& checkpoint, const std::string& words, const Communicator& ranks = Communicator());
/// A run that keeps its warnings to itself.
Simulation simulate(const std::string& model, const std::string& words, const Communicator& ranks = Communicator());

/// Checks that the model refuses each case's words, after the common ones, with a message that holds the case's text.
void check_refusals(const std::string& model, const std::string& common,
                    const std::vector<std::pair<std::string, std::string>>& cases);

/// Whether any warning of the run holds that text.
bool has_warned(const Simulation& simulation, const std::string& text);

/// The final state saved in `directory`.
std::string final_state(const std::string& directory);

}  // namespace templat::test
