#include "templat/physics/inflation/zeta.hpp"

#include <cmath>

#include "templat/physics/inflation/effective_k.hpp"
#include "templat/physics/inflation/inflation_kernels.hpp"
#include "templat/spectral/modes.hpp"

namespace templat::detail {
namespace {

using Reader = ArrayReader<double, 3>;

Reader reader_of(const Block& sites) {
  return {reinterpret_cast<const double*>(sites.data), to_index<3>(sites.strides)};
}

template <typename ValueAt>
void store(const Block& sites, const ValueAt& value_at) {
  for_each_index(
      "zeta.store", Box<3>{{}, to_index<3>(sites.extents)},
      Store<double, 3, ValueAt>{reinterpret_cast<double*>(sites.data), to_index<3>(sites.strides), value_at});
}

template <int Count, typename Terms>
std::vector<double> sums_of(const Decomposition& lattice, const Terms& terms) {
  ExactSums& sums = ExactSums::reusable(Count);
  add_over_sites<Count>("zeta.sums", Box<3>{{}, to_index<3>(lattice.local)}, terms, sums.sink());
  return sums.collect(lattice.ranks);
}

/// The e-folds of the sites that have arrived, and the numbers of the trapped and of the early ones.
struct Fates {
  Reader efolds;

  KOKKOS_FORCEINLINE_FUNCTION Array<double, 3> operator()(const Index<3>& site) const {
    const double value = efolds(site);
    return {larger(value, 0.0), value == SeparateUniverses::trapped ? 1.0 : 0.0,
            value == SeparateUniverses::early ? 1.0 : 0.0};
  }
};

struct ExcessOfEfolds {
  Reader efolds;
  double mean;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(const Index<3>& site) const {
    return efolds(site) < 0 ? NAN : efolds(site) - mean;
  }
};

struct ZetaOrZero {
  Reader zeta;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(const Index<3>& site) const {
    return std::fabs(zeta(site)) < HUGE_VAL ? zeta(site) : 0;
  }
};

struct Powers {
  ZetaOrZero zeta;

  KOKKOS_FORCEINLINE_FUNCTION Array<double, 3> operator()(const Index<3>& site) const {
    const double square = zeta(site) * zeta(site);
    return {square, square * zeta(site), square * square};
  }
};

enum class OnShell { mode, power, one };

/// Keeps the modes of one bin of unit width, or puts their power or 1 in their place.
struct KeepShell {
  EffectiveK k;
  double k_ir;
  int shell;
  OnShell what;
  double factor;

  KOKKOS_INLINE_FUNCTION void operator()(const Index<3>& n, Kokkos::complex<double>& mode) const {
    if (std::floor(std::sqrt(k.squared(n)) / k_ir + 0.5) != shell)
      mode = 0;
    else if (what == OnShell::mode)
      mode *= factor;
    else
      mode = factor * (what == OnShell::one ? 1 : mode.real() * mode.real() + mode.imag() * mode.imag());
  }
};

/// For the equilateral and then the squeezed triangles. The names are those of docs/inflation.md.
struct ProductsOfModes {
  Reader z_first;
  Reader z;

  KOKKOS_FORCEINLINE_FUNCTION Array<double, 2> operator()(const Index<3>& site) const {
    const double square = z(site) * z(site);
    return {square * z(site), square * z_first(site)};
  }
};

/// The terms of T and of D, for each of the two.
struct ProductsOfPowers {
  Reader p_first;
  Reader one_first;
  Reader p;
  Reader one;

  KOKKOS_FORCEINLINE_FUNCTION Array<double, 4> operator()(const Index<3>& site) const {
    const double power = p(site);
    const double count = one(site);
    return {count * count * count, 3 * power * power * count, one_first(site) * count * count,
            power * (2 * p_first(site) * count + one_first(site) * power)};
  }
};

}  // namespace

Zeta::Zeta(Workbench& bench, SharedStorage efolds) : bench_(bench), array_(std::move(efolds)) {
  const double all = bench.universe.geometry.sites();
  const std::vector<double> fates = sums_of<3>(*bench.lattice, Fates{reader_of(sites())});
  arrived_ = all - fates[1] - fates[2];
  mean_efolds = arrived_ > 0 ? fates[0] / arrived_ : NAN;
  trapped_share = fates[1] / all;
  early_share = fates[2] / all;
  store(sites(), ExcessOfEfolds{reader_of(sites()), mean_efolds});
  // The mean is 0, so the sites that count as 0 move no extreme.
  extremes_ = extremes_of<3>(*bench.lattice, ZetaOrZero{reader_of(sites())});
  if (arrived_ == 0) extremes_.least = extremes_.greatest = NAN;
}

void Zeta::transform() const {
  store(bench_.transform.sites(), ZetaOrZero{reader_of(sites())});
  bench_.transform.forward();
}

Row Zeta::moments() const {
  const std::vector<double> powers = sums_of<3>(*bench_.lattice, Powers{{reader_of(sites())}});
  const double weight = arrived_ > 0 ? 1 / arrived_ : NAN;
  return {"zeta",
          {{"efolds", "1", mean_efolds},
           {"<zeta^2>", "1", weight * powers[0]},
           {"<zeta^3>", "1", weight * powers[1]},
           {"<zeta^4>", "1", weight * powers[2]},
           {"min", "1", extremes_.least},
           {"max", "1", extremes_.greatest},
           {"trapped", "1", trapped_share},
           {"early", "1", early_share}}};
}

ResultTable Zeta::probability(int bins) const {
  ResultTable table{"pdf_zeta", {{"zeta", "1", {}}, {"density", "1", {}}}};
  const double width = (extremes_.greatest - extremes_.least) / bins;
  const std::vector<std::int64_t> counts =
      width > 0 ? histogram_of<3>(*bench_.lattice, reader_of(sites()), extremes_.least, extremes_.greatest, bins).counts
                : std::vector<std::int64_t>();
  for (int bin = 0; bin < bins; ++bin)
    table.add_row({extremes_.least + (bin + 0.5) * width,
                   counts.empty() ? NAN : static_cast<double>(counts[bin]) / (arrived_ * width)});
  return table;
}

ResultTable Zeta::bispectra(const Storages& work) const {
  const Geometry& geometry = bench_.universe.geometry;
  const EffectiveK k(geometry);
  const Block present = bench_.transform.sites();
  // Transforming zeta anew each time spares an array.
  const auto find = [&](int shell, OnShell what) {
    if (what != OnShell::one) transform();
    for_each_mode<double, 3>("zeta.shell", bench_.transform,
                             KeepShell{k, geometry.k_ir, shell, what, 1 / geometry.sites()});
    bench_.transform.backward();
    return reader_of(present);
  };
  const auto keep = [&](int shell, OnShell what, int place) {
    find(shell, what);
    copy_block(work[place]->owned(), present);
    return reader_of(work[place]->owned());
  };

  const auto shells = static_cast<int>(geometry.side / 4);
  std::vector<std::vector<double>> of_modes(shells);
  const Reader z_first = keep(1, OnShell::mode, 0);
  for (int l = 1; l <= shells; ++l)
    of_modes[l - 1] = sums_of<2>(*bench_.lattice, ProductsOfModes{z_first, find(l, OnShell::mode)});

  ResultTable table{"bispectrum_zeta", {{"k", "omega_star", {}}}};
  for (const char* shape : {"_equilateral", "_squeezed"})
    for (const auto& [name, unit] :
         {std::pair{"B", "1/omega_star^6"}, {"D", "1/omega_star^6"}, {"f_NL", "1"}, {"T", "1"}})
      table.columns.push_back({concat(name, shape), unit, {}});
  const EffectiveSpectra unit_bins(bench_, 1);
  const Reader p_first = keep(1, OnShell::power, 0);
  const Reader one_first = keep(1, OnShell::one, 1);
  for (int l = 1; l <= shells; ++l) {
    const Reader one = keep(l, OnShell::one, 2);
    const std::vector<double> of_powers =
        sums_of<4>(*bench_.lattice, ProductsOfPowers{p_first, one_first, find(l, OnShell::power), one});
    std::vector<double> row{unit_bins.bins().k_mean[l - 1]};
    for (const int shape : {0, 1}) {
      const double triangles = std::round(std::pow(geometry.sites(), 2) * of_powers[2 * shape]);
      const double b = std::pow(geometry.dx, 6) * geometry.sites() * of_modes[l - 1][shape] / triangles;
      const double d = std::pow(geometry.dx, 6) * of_powers[2 * shape + 1] / triangles;
      row.insert(row.end(), {b, d, 5 * b / (6 * d), triangles});
    }
    table.add_row(row);
  }
  return table;
}

}  // namespace templat::detail
