#include "runs/comparison.hpp"

namespace templat::test {
namespace {

/// v1.3 has no bin for the corner mode of some lattices: it counts it in the one before.
Table with_corner_merged(Table block, std::size_t bins) {
  if (block.size() == bins) return block;
  const std::vector<double> corner = block.back();
  block.pop_back();
  std::vector<double>& last = block.back();
  for (std::size_t c = 1; c + 1 < last.size(); ++c) last[c] += corner[c] * last[0] / corner[0];
  last.back() += corner.back();
  return block;
}

}  // namespace

void compare_averages(Table found, const std::string& expected_path, double tolerance, double scale) {
  const Table expected = read_table(expected_path);
  CHECK(found.size() == expected.size() + 1);
  found.pop_back();
  for (std::size_t c = 0; c < expected[0].size(); ++c) {
    for (std::vector<double>& row : found) row.at(c) *= c >= 2 ? scale : 1;
    double difference = relative_difference(column(found, c), column(expected, c));
    // A residual is a difference of numbers near 1, so it is compared absolutely.
    if (c == 1 && (contains(expected_path, "conservation") || contains(expected_path, "gauss"))) {
      difference = 0;
      for (std::size_t row = 0; row < found.size(); ++row)
        difference = std::max(difference, 10 * std::abs(found[row][1] - expected[row][1]));
    }
    CHECK(difference < tolerance);
  }
}

void compare_spectra(const std::vector<Table>& found, const std::string& expected_path, double tolerance, int spectra) {
  const std::vector<Table> expected = read_blocks(expected_path);
  CHECK(found.size() == expected.size() + 1);
  for (std::size_t time = 0; time < expected.size(); ++time) {
    const Table block = with_corner_merged(found.at(time), expected[time].size());
    CHECK(column(block, 0) == column(expected[time], 0));
    CHECK(column(block, block[0].size() - 1) == column(expected[time], expected[time][0].size() - 1));
    double worst = 0;
    for (std::size_t bin = 0; bin < block.size(); ++bin)
      for (int c = 1; c <= spectra; ++c)
        worst = std::max(worst, relative_difference({block[bin][c]}, {expected[time][bin][c]}));
    CHECK(worst < tolerance);
  }
}

}  // namespace templat::test
