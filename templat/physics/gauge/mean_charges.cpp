#include "templat/physics/gauge/mean_charges.hpp"

#include "templat/cosmology/random_modes.hpp"
#include "templat/lattice/operators.hpp"
#include "templat/lattice/reductions.hpp"

namespace templat::detail {
namespace {

/// Solves matrix x = right for a symmetric matrix that has no negative eigenvalue. An unknown that it does not
/// determine, such as the turn by an unbroken generator, stays 0.
std::vector<double> solve_semidefinite(std::vector<std::vector<double>> matrix, std::vector<double> right) {
  const std::size_t count = right.size();
  std::vector<double> diagonal(count);
  for (std::size_t i = 0; i < count; ++i) diagonal[i] = matrix[i][i];
  const auto is_pivot = [&](std::size_t i) { return matrix[i][i] > 1e-13 * diagonal[i]; };
  for (std::size_t i = 0; i < count; ++i)
    for (std::size_t row = 0; row < count && is_pivot(i); ++row) {
      if (row == i) continue;
      const double factor = matrix[row][i] / matrix[i][i];
      for (std::size_t column = 0; column < count; ++column) matrix[row][column] -= factor * matrix[i][column];
      right[row] -= factor * right[i];
    }
  for (std::size_t i = 0; i < count; ++i) right[i] = is_pivot(i) ? right[i] / matrix[i][i] : 0;
  return right;
}

}  // namespace

double mean_product(const State& state, const SharedStorage& one, const SharedStorage& other) {
  return in_precision(state.universe().precision, [&]<typename T>(T /*type*/) {
    return templat::mean(Field<T, 3>(state.lattice(), one) * Field<T, 3>(state.lattice(), other));
  });
}

MeanCharges::MeanCharges(const GaugeFields& fields, bool with_colours)
    : fields_(fields),
      means_(fields.content.u1_fields + (with_colours ? 3 * fields.content.su2_fields : 0)),
      roundings_(means_),
      responses_(means_.size(), means_) {
  const GaugeContent& content = fields.content;
  const double weight = 2 * fields.universe().beta();
  const double epsilon = fields.universe().precision == Precision::single ? std::numeric_limits<float>::epsilon()
                                                                          : std::numeric_limits<double>::epsilon();
  for (int k = 0; k < content.charged(); ++k) {
    const int first = content.charged_array(k);
    const int parts = content.parts_of_charged(k);
    std::vector<Matrix> rotations(count());
    for (int a = 0; a < count(); ++a) rotations[a] = rotation(a, k);
    for (int c = 0; c < parts; ++c)
      for (int d = 0; d < parts; ++d) {
        const auto product = [&](const Storages& one, int i, const Storages& other, int j) {
          return mean_product(fields.state, one[first + i], other[first + j]);
        };
        const double with_field = product(fields.fields(), c, fields.fields(), d);
        const double with_momentum = product(fields.fields(), c, fields.momenta(), d);
        const double size = std::sqrt(product(fields.fields(), c, fields.fields(), c) *
                                      product(fields.momenta(), d, fields.momenta(), d));
        for (int a = 0; a < count(); ++a) {
          means_[a] -= weight * rotations[a][d][c] * with_momentum;
          roundings_[a] += 4 * epsilon * weight * std::abs(rotations[a][d][c]) * size;
          for (int b = 0; b < count(); ++b)
            for (int row = 0; row < parts; ++row)
              responses_[a][b] += weight * rotations[a][row][c] * rotations[b][row][d] * with_field;
        }
      }
  }
}

/// R psi is -i e psi for a U(1) field, and i g sigma psi / 4 for a colour.
MeanCharges::Matrix MeanCharges::rotation(int generator, int k) const {
  const int parts = fields_.content.parts_of_charged(k);
  const int colour = generator - fields_.content.u1_fields;
  Matrix matrix(parts, std::vector<double>(parts));
  if (colour >= 0 && parts == 2) return matrix;
  for (int c = 0; c < parts; ++c) {
    Doublet<double> unit{};
    unit[c] = 1;
    Su2<double> turn{};
    if (colour >= 0) turn[colour + 1] = fields_.su2_coupling / 4;
    const Doublet<double> turned =
        colour < 0 ? Complex<double>{0, -fields_.u1_coupling(k, generator)} * unit : turn * unit;
    for (int row = 0; row < parts; ++row) matrix[row][c] = turned[row];
  }
  return matrix;
}

void MeanCharges::turn_to_backgrounds() const {
  const GaugeContent& content = fields_.content;
  std::vector<double> excess = means_;
  for (int g = 0; g < content.u1_fields; ++g) excess[g] -= *fields_.backgrounds[g];
  const std::vector<double> turns = solve_semidefinite(responses_, excess);
  for (int k = 0; k < content.charged(); ++k)
    for (int a = 0; a < count(); ++a) {
      const Matrix matrix = rotation(a, k);
      for (std::size_t row = 0; row < matrix.size(); ++row)
        for (std::size_t c = 0; c < matrix.size(); ++c) {
          if (turns[a] * matrix[row][c] == 0) continue;
          const Block momentum = fields_.momentum(content.charged_array(k) + static_cast<int>(row));
          set_sites(
              momentum, 0,
              {{1, momentum}, {turns[a] * matrix[row][c], fields_.fields()[content.charged_array(k) + c]->owned()}});
        }
    }
}

}  // namespace templat::detail
