#include "physics/gauge_matrices.hpp"

namespace templat::test {
namespace {

using Element = GaugeMatrices::Number;
using Matrix = GaugeMatrices::Matrix;

constexpr Element i_unit{0, 1};
const std::array<Matrix, 4> pauli{Matrix{1, 0, 0, 1}, Matrix{0, 1, 1, 0}, Matrix{0, -i_unit, i_unit, 0},
                                  Matrix{1, 0, 0, -1}};

Matrix operator*(const Matrix& x, const Matrix& y) {
  return {x[0] * y[0] + x[1] * y[2], x[0] * y[1] + x[1] * y[3], x[2] * y[0] + x[3] * y[2], x[2] * y[1] + x[3] * y[3]};
}
Matrix operator*(Element z, const Matrix& x) { return {z * x[0], z * x[1], z * x[2], z * x[3]}; }
Matrix operator+(const Matrix& x, const Matrix& y) { return {x[0] + y[0], x[1] + y[1], x[2] + y[2], x[3] + y[3]}; }
Matrix adjoint(const Matrix& x) { return {conj(x[0]), conj(x[2]), conj(x[1]), conj(x[3])}; }
Element trace(const Matrix& x) { return x[0] + x[3]; }
double part_of(const Matrix& x, int c) { return c == 0 ? trace(x).real() / 2 : trace(pauli[c] * x).imag() / 2; }

std::string charged_name(int k, int c, const char* prefix) {
  return k < 2 ? concat(c == 0 ? "Re_" : "Im_", prefix, "cmplx_scalar_", k) : concat(prefix, "SU2Doublet_0_", c);
}
std::string link_name(int axis, int c, const char* prefix) { return concat(prefix, "SU2Fld_0_", axis + 1, "_", c); }
std::string potential_name(int field, int axis, const char* prefix) {
  return concat(prefix, "U1_", field, "_", axis + 1);
}

}  // namespace

GaugeMatrices::GaugeMatrices(const Laboratory& lab)
    : side_(static_cast<int>(lab.lattice.extent(0))),
      dx_(lab.universe.geometry.dx),
      beta_(lab.universe.beta()),
      gauge_(lab.gauge()) {
  for (const std::string& name : lab.array_names()) arrays_[name] = lab.values(name);
}

int GaugeMatrices::moved(int site, int axis, int steps) const {
  const int stride = axis == 0 ? side_ * side_ : axis == 1 ? side_ : 1;
  const int position = site / stride % side_;
  return site + ((position + steps + side_) % side_ - position) * stride;
}

double GaugeMatrices::potential(int field, int axis, int site, const char* prefix) const {
  return at(potential_name(field, axis, prefix), site);
}

Matrix GaugeMatrices::charged(int k, int site, const char* prefix) const {
  const auto pair = [&](int c) {
    return Element(at(charged_name(k, c, prefix), site), at(charged_name(k, c + 1, prefix), site));
  };
  return {pair(0), 0, k < 2 ? 0 : pair(2), 0};
}

Matrix GaugeMatrices::link(int axis, int site, const char* prefix) const {
  Matrix sum = (*prefix == '\0' ? at(link_name(axis, 0, prefix), site) : 0) * pauli[0];
  for (int b = 1; b <= 3; ++b) sum = sum + i_unit * at(link_name(axis, b, prefix), site) * pauli[b];
  return sum;
}

void GaugeMatrices::transform_into(const Laboratory& lab) const {
  const auto angle = [](int site, int which) {
    return 3 * std::sin(1.0 + 7.3 * site * site + 2.1 * which * (site + 1));
  };
  const auto rotation = [&](int site) {
    Matrix product = pauli[0];
    for (int b = 1; b <= 3; ++b)
      product = product * (std::cos(angle(site, b + 1)) * pauli[0] + i_unit * std::sin(angle(site, b + 1)) * pauli[b]);
    return product;
  };
  auto result = arrays_;
  for (int site = 0; site < side_ * side_ * side_; ++site) {
    for (const char* prefix : {"", "pi_"})
      for (int k = 0; k < 3; ++k) {
        const double phase = gauge_.u1_coupling(k, 0) * angle(site, 0) + gauge_.u1_coupling(k, 1) * angle(site, 1);
        const Matrix psi = std::polar(1.0, phase) * (k == 2 ? rotation(site) : pauli[0]) * charged(k, site, prefix);
        for (int c = 0; c < (k == 2 ? 4 : 2); ++c)
          result[charged_name(k, c, prefix)][site] = c % 2 == 0 ? psi[c].real() : psi[c - 1].imag();
      }
    for (int axis = 0; axis < 3; ++axis) {
      const int next = moved(site, axis, 1);
      for (int g = 0; g < 2; ++g) result[potential_name(g, axis, "")][site] += (angle(next, g) - angle(site, g)) / dx_;
      for (int c = 0; c < 4; ++c)
        result[link_name(axis, c, "")][site] = part_of(rotation(site) * link(axis, site) * adjoint(rotation(next)), c);
      for (int b = 1; b <= 3; ++b)
        result[link_name(axis, b, "pi_")][site] =
            part_of(rotation(site) * link(axis, site, "pi_") * adjoint(rotation(site)), b);
    }
  }
  for (const auto& [name, values] : result) lab.set(name, values);
}

std::vector<double> GaugeMatrices::gauss_residuals() const {
  std::vector<double> residuals;
  for (int site = 0; site < side_ * side_ * side_; ++site) {
    for (int g = 0; g < 2; ++g) {
      double& residual = residuals.emplace_back();
      for (int i = 0; i < 3; ++i)
        residual += (potential(g, i, site, "pi_") - potential(g, i, moved(site, i, -1), "pi_")) / dx_;
      for (int k = 0; k < 3; ++k)
        residual -=
            2 * beta_ * gauge_.u1_coupling(k, g) * trace(adjoint(charged(k, site)) * charged(k, site, "pi_")).imag();
    }
    for (int b = 1; b <= 3; ++b) {
      double& residual =
          residuals.emplace_back(beta_ * gauge_.su2_coupling / 2 *
                                 trace(adjoint(charged(2, site)) * pauli[b] * charged(2, site, "pi_")).imag());
      for (int i = 0; i < 3; ++i) {
        const int behind = moved(site, i, -1);
        residual += (part_of(link(i, site, "pi_"), b) -
                     part_of(adjoint(link(i, behind)) * link(i, behind, "pi_") * link(i, behind), b)) /
                    dx_;
      }
    }
  }
  return residuals;
}

Table GaugeMatrices::stress(double a) const {
  Table parts(5);
  for (int site = 0; site < side_ * side_ * side_; ++site) {
    const auto covariant = [&](int k, int i) {
      const double phase =
          gauge_.u1_coupling(k, 0) * potential(0, i, site) + gauge_.u1_coupling(k, 1) * potential(1, i, site);
      return (1 / dx_) *
             (std::polar(1.0, -dx_ * phase) * (k == 2 ? link(i, site) : pauli[0]) * charged(k, moved(site, i, 1)) +
              -1.0 * charged(k, site));
    };
    const auto slope = [&](const std::string& name, int i) {
      return (at(name, moved(site, i, 1)) - at(name, site)) / dx_;
    };
    const auto magnetic = [&](int g, int i) {
      return slope(potential_name(g, (i + 2) % 3, ""), (i + 1) % 3) -
             slope(potential_name(g, (i + 1) % 3, ""), (i + 2) % 3);
    };
    const auto element = [&](int i, int j) {
      double sum = slope("scalar_0", i) * slope("scalar_0", j);
      for (int k = 0; k < 3; ++k) sum += 2 * trace(adjoint(covariant(k, j)) * covariant(k, i)).real();
      for (int g = 0; g < 2; ++g)
        sum -= (potential(g, i, site, "pi_") * potential(g, j, site, "pi_") + magnetic(g, i) * magnetic(g, j)) /
               (beta_ * a * a);
      return sum;
    };
    const double third_of_trace = (element(0, 0) + element(1, 1) + element(2, 2)) / 3;
    const std::array values{element(0, 0) - third_of_trace, element(0, 1), element(0, 2),
                            element(1, 1) - third_of_trace, element(1, 2)};
    for (int c = 0; c < 5; ++c) parts[c].push_back(values[c]);
  }
  return parts;
}

}  // namespace templat::test
