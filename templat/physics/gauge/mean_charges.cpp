#include "templat/physics/gauge/mean_charges.hpp"

#include "templat/cosmology/random_modes.hpp"
#include "templat/lattice/operators.hpp"
#include "templat/lattice/reductions.hpp"
#include "templat/numerics/semidefinite.hpp"

namespace templat::detail {
namespace {

/// As mean_product, but with the digits of small fluctuations about large means.
long double precise_mean_product(const State& state, const SharedStorage& one, const SharedStorage& other) {
  return in_precision(state.universe().precision, [&]<typename T>(T /*type*/) {
    const Field<T, 3> first(state.lattice(), one);
    const Field<T, 3> second(state.lattice(), other);
    const auto first_centre = static_cast<T>(templat::mean(first));
    const auto second_centre = static_cast<T>(templat::mean(second));
    return static_cast<long double>(first_centre) * second_centre +
           first_centre * templat::mean(second - second_centre) + second_centre * templat::mean(first - first_centre) +
           templat::mean((first - first_centre) * (second - second_centre));
  });
}

}  // namespace

double mean_product(const State& state, const SharedStorage& one, const SharedStorage& other) {
  return in_precision(state.universe().precision, [&]<typename T>(T /*type*/) {
    return templat::mean(Field<T, 3>(state.lattice(), one) * Field<T, 3>(state.lattice(), other));
  });
}

MeanCharges::MeanCharges(const GaugeFields& fields, Of which)
    : fields_(fields),
      which_(which),
      means_(fields.content.u1_fields + (which == Of::those_and_colours ? 3 * fields.content.su2_fields : 0)),
      roundings_(means_),
      responses_(means_.size(), std::vector<long double>(means_.size())) {
  const GaugeContent& content = fields.content;
  const double weight = 2 * fields.universe().beta();
  const double epsilon = epsilon_of(fields.universe().precision);
  for (int k = 0; k < content.charged(); ++k) {
    const int first = content.charged_array(k);
    const int parts = content.parts_of_charged(k);
    std::vector<Matrix> rotations(count());
    for (int a = 0; a < count(); ++a) rotations[a] = rotation(a, k);
    const auto product = [&](const Storages& one, int i, const Storages& other, int j) {
      return mean_product(fields.state, one[first + i], other[first + j]);
    };
    std::vector<double> field_squares(parts);
    std::vector<double> momentum_squares(parts);
    for (int c = 0; c < parts; ++c) {
      field_squares[c] = product(fields.fields(), c, fields.fields(), c);
      momentum_squares[c] = product(fields.momenta(), c, fields.momenta(), c);
    }
    for (int c = 0; c < parts; ++c)
      for (int d = 0; d < parts; ++d) {
        const long double with_field =
            precise_mean_product(fields.state, fields.fields()[first + c], fields.fields()[first + d]);
        const double with_momentum = product(fields.fields(), c, fields.momenta(), d);
        const double size = std::sqrt(field_squares[c] * momentum_squares[d]);
        for (int a = 0; a < count(); ++a) {
          means_[a] -= weight * rotations[a][d][c] * with_momentum;
          roundings_[a] += 4 * epsilon * weight * std::abs(rotations[a][d][c]) * size;
          for (int b = 0; b < count(); ++b)
            for (int row = 0; row < parts; ++row)
              responses_[a][b] += with_field * weight * rotations[a][row][c] * rotations[b][row][d];
        }
      }
  }
}

/// R psi is -i e psi for a U(1) field, and i g sigma psi / 4 for a colour. It is 0 for a field that is left out.
MeanCharges::Matrix MeanCharges::rotation(int generator, int k) const {
  const int parts = fields_.content.parts_of_charged(k);
  const int colour = generator - fields_.content.u1_fields;
  Matrix matrix(parts, std::vector<double>(parts));
  if (colour >= 0 ? parts == 2 : fields_.content.with_mass.has(generator) && which_ != Of::all_u1_fields) return matrix;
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
  std::vector<long double> excess(means_.begin(), means_.end());
  for (int g = 0; g < content.u1_fields; ++g) {
    excess[g] -= *fields_.backgrounds[g];
    if (which_ == Of::all_u1_fields && content.with_mass.has(g))
      excess[g] += in_precision(fields_.universe().precision, [&]<typename T>(T /*type*/) {
        return templat::mean(Field<T, 3>(fields_.state.lattice(), fields_.momenta()[content.theta_array(g)]));
      });
  }
  const std::vector<long double> turns =
      solve_semidefinite(responses_, excess, epsilon_of(fields_.universe().precision) / 20);
  for (int k = 0; k < content.charged(); ++k)
    for (int a = 0; a < count(); ++a) {
      const Matrix matrix = rotation(a, k);
      for (std::size_t row = 0; row < matrix.size(); ++row)
        for (std::size_t c = 0; c < matrix.size(); ++c) {
          if (turns[a] * matrix[row][c] == 0) continue;
          const Block momentum = fields_.momentum(content.charged_array(k) + static_cast<int>(row));
          set_sites(momentum, 0,
                    {{1, momentum},
                     {static_cast<double>(turns[a] * matrix[row][c]),
                      fields_.fields()[content.charged_array(k) + c]->owned()}});
        }
    }
}

}  // namespace templat::detail
