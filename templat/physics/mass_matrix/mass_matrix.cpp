#include "templat/physics/mass_matrix/mass_matrix.hpp"

#include <algorithm>
#include <cmath>

#include "templat/core/errors.hpp"
#include "templat/cosmology/keys/input.hpp"
#include "templat/io/number_table.hpp"
#include "templat/io/text.hpp"
#include "templat/physics/mass_matrix/matrix_sweep.hpp"
#include "templat/physics/scalars/scalar_physics.hpp"

namespace templat {
namespace {

using namespace detail;

std::string row_key(int row) { return concat("massMatrixRow", row); }

/// Masses squared spread evenly from 1 to 2, with couplings that fall off with distance.
std::vector<double> example_matrix(int fields, double mixing) {
  std::vector<double> matrix;
  for (int i = 0; i < fields; ++i)
    for (int j = 0; j < fields; ++j) matrix.push_back(i == j ? 1 + i / (fields - 1.0) : mixing / std::abs(i - j));
  return matrix;
}

std::vector<double> matrix_from_file(Parameters& parameters, int fields, const Communicator& ranks) {
  std::vector<double> matrix;
  try {
    for (const NumberRow& row : read_number_table(parameters.path("massMatrix"), fields, ranks))
      matrix.insert(matrix.end(), row.values.begin(), row.values.end());
    if (std::ssize(matrix) != fields * fields)
      parameters.reject("massMatrix",
                        concat("has ", std::ssize(matrix) / fields, " rows. Give nFields = ", fields, " of them."));
  } catch (const InputError& error) {
    parameters.reject("massMatrix", concat("cannot be used: ", error.what()));
  }
  matrix.resize(static_cast<std::size_t>(fields) * fields);
  return matrix;
}

/// The rows become parameters, so that a checkpoint holds the matrix and does not need its file.
std::vector<double> read_matrix(Input& input, int fields, const Communicator& ranks) {
  Parameters& parameters = input.parameters();
  const auto is_new = [&](const std::string& key) {
    return parameters.source_of(key).value_or(Source::saved) != Source::saved;
  };
  const double mixing = input.real("mixing");
  input.path("massMatrix");
  bool has_rows = false;
  for (int i = 0; i < fields; ++i) has_rows = parameters.given(row_key(i)) || has_rows;
  std::vector<double> matrix;
  if (is_new("massMatrix")) {
    matrix = matrix_from_file(parameters, fields, ranks);
    for (const std::string& key : {std::string("mixing"), row_key(0)})
      parameters.warn_if_given(key, "has no effect beside massMatrix.");
  } else if (has_rows) {
    for (int i = 0; i < fields; ++i)
      for (const double element : parameters.reals(row_key(i), fields)) matrix.push_back(element);
    parameters.warn_if_given("mixing", "has no effect beside the rows of the matrix, given or saved.");
  } else {
    matrix = example_matrix(fields, mixing);
  }

  double largest = 0;
  for (const double element : matrix) largest = std::max(largest, std::abs(element));
  for (int i = 0; i < fields; ++i)
    for (int j = 0; j < i; ++j) {
      double& lower = matrix[i * fields + j];
      double& upper = matrix[j * fields + i];
      if (std::abs(lower - upper) > 1e-6 * largest)
        parameters.reject(is_new("massMatrix") ? "massMatrix" : row_key(i),
                          concat("is not symmetric: row ", i + 1, " has ", lower, " in column ", j + 1, ", and row ",
                                 j + 1, " has ", upper, " in column ", i + 1, ". Make them equal."));
      lower = upper = (lower + upper) / 2;
    }
  for (int i = 0; i < fields; ++i) {
    std::vector<std::string> row(fields);
    for (int j = 0; j < fields; ++j) row[j] = format_exactly(matrix[i * fields + j]);
    parameters.resolve(row_key(i), join(row, " "));
  }
  return matrix;
}

/// One value stands for all the fields.
std::vector<double> for_each_field(Parameters& parameters, const std::string& key, int fields,
                                   std::optional<double> fallback) {
  if (parameters.words(key).size() != 1) return parameters.reals(key, fields, fallback);
  return std::vector<double>(fields, parameters.real(key));
}

}  // namespace

std::vector<Key> MassMatrixModel::keys() {
  return {{"nFields", "required",
           "The model has this many real scalars, from 2 to 128. A single number in `initial_amplitudes` or "
           "`initial_momenta` stands for all of them.",
           KeyRole::lattice},
          {"massMatrix", "",
           "This file holds the symmetric matrix M of the squared masses, with one row on each line, in units of ω⋆². "
           "The run records the rows as keys, so a checkpoint does not need the file, and `templat resume` refuses one "
           "with other numbers.",
           KeyRole::free},
          {"massMatrixRow<i>", "",
           "This list gives row i of M, counted from 0. Give all the rows in this way if you use no file."},
          {"mixing", "0.1",
           "If neither a file nor rows are given, the diagonal of M rises evenly from 1 to 2. Each other element is "
           "this pure number divided by its distance from the diagonal."},
          {"vendorGemm", "false",
           "If true, the tuner may choose the matrix product of CBLAS or cuBLAS for the force. The last bits of the "
           "results then depend on its choice, and on the number of ranks.",
           KeyRole::method}};
}

MassMatrixModel::MassMatrixModel(ModelSetup& setup) {
  Input input(setup.parameters(), keys());
  const auto fields = static_cast<int>(input.integer("nFields", 2, most_matrix_fields));
  auto& scalars = setup.facts().part<ScalarFacts>();
  scalars.content.singlets = fields;
  scalars.amplitudes = for_each_field(setup.parameters(), "initial_amplitudes", fields, std::nullopt);
  scalars.momenta = for_each_field(setup.parameters(), "initial_momenta", fields, 0);
  scalars.model =
      make_mass_matrix_model(fields, read_matrix(input, fields, setup.ranks()), input.boolean("vendorGemm"));
}

}  // namespace templat
