#pragma once

// Reductions of an expression over the whole lattice. All are collective, work in double, give the same bits on
// any number of ranks and threads, and return NaN if a site is NaN; `sum` and `mean` also if one is infinite.

#include "templat/lattice/operators.hpp"
#include "templat/parallel/team_reduce.hpp"

namespace templat {

/// Of equal values, the first site in memory order.
template <int NDim>
struct Extremes {
  double least;
  Index<NDim> least_at;
  double greatest;
  Index<NDim> greatest_at;
};

/// Equal bins. Each holds its lower edge, and the last also its upper one.
struct Histogram {
  std::vector<std::int64_t> counts;
  std::int64_t below;
  std::int64_t above;
  std::int64_t not_a_number;
};

namespace detail {

template <typename Bound>
struct AsTerm {
  Bound value_at;

  template <int NDim>
  KOKKOS_FORCEINLINE_FUNCTION Array<double, 1> operator()(const Index<NDim>& site) const {
    return {static_cast<double>(value_at(site))};
  }
};

/// A team takes a run of rows, or in one dimension a run of sites.
template <int NDim, typename Terms>
struct AtSite {
  Terms terms;
  Box<NDim> box;
  Index<NDim> origin;
  Index<NDim> lattice_strides;

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(std::int64_t team, std::int64_t j, std::int64_t k) const {
    Index<NDim> site{team * run_length + k};
    if constexpr (NDim > 1) {
      unflatten<0, NDim - 1>(team * rows_in_team(box) + j, box, site);
      site[NDim - 1] = k;
    }
    // Only the last team can reach past the box.
    if (site[0] >= box.end[0]) return Terms::Reducer::identity();
    return terms(site, offset_of(site, lattice_strides) + offset_of(origin, lattice_strides));
  }

  KOKKOS_FORCEINLINE_FUNCTION static std::int64_t rows_in_team(const Box<NDim>& box) {
    return NDim == 1 ? 1 : divide_up(4 * run_length, box.extent(NDim - 1));
  }
};

/// Joins terms(site, global position) over the lattice with Terms::Reducer, which must be exact.
template <int NDim, typename Terms>
auto reduce_over_lattice(const std::string& label, const Decomposition& lattice, const Terms& terms) {
  static_assert(Terms::Reducer::is_exact);
  static const Choices team_sizes = Choices::of_sizes("threads", on_gpu ? Tile{8, 4, 16, 2} : Tile{1});
  const Box<NDim> box{{}, to_index<NDim>(lattice.local)};
  const AtSite<NDim, Terms> body{terms, box, to_index<NDim>(lattice.origin),
                                 to_index<NDim>(Block::packed(nullptr, 0, lattice.extents).strides)};
  const std::int64_t rows = body.rows_in_team(box);
  const std::int64_t length = NDim == 1 ? run_length : lattice.local.back();
  TuningContext context(label, problem_of<Terms>(lattice.largest_local()), lattice.ranks,
                        on_gpu && lattice.is_worth_tuning());
  const Hierarchy hierarchy{{divide_up(box.size(), rows * length), rows, length},
                            static_cast<int>(context.request_size(team_sizes))};
  return reduce<typename Terms::Reducer>(label, hierarchy, body, lattice.ranks);
}

template <typename Bound>
struct ExtremesTerms {
  using Reducer = reducers::Combined<reducers::MinLoc<double>, reducers::MaxLoc<double>>;
  Bound value_at;

  template <int NDim>
  KOKKOS_FORCEINLINE_FUNCTION Reducer::value_type operator()(const Index<NDim>& site, std::int64_t place) const {
    const reducers::Located<double> here{static_cast<double>(value_at(site)), place};
    return Reducer::value_type(here, here);
  }
};

template <typename Bound>
struct FiniteTerms {
  using Reducer = reducers::LAnd<int>;
  Bound value_at;

  template <int NDim>
  KOKKOS_FORCEINLINE_FUNCTION int operator()(const Index<NDim>& site, std::int64_t /*place*/) const {
    return std::fabs(static_cast<double>(value_at(site))) < HUGE_VAL;
  }
};

template <typename Bound>
struct HistogramTerms {
  using Count = reducers::Sum<std::int64_t>;
  using Reducer = reducers::Combined<Count, Count, Count>;

  Bound value_at;
  double low;
  double high;
  std::int64_t bins;
  std::int64_t copies;  ///< Of the counts, so that atomics do not queue on a few addresses.
  std::int64_t* counts;

  template <int NDim>
  KOKKOS_FORCEINLINE_FUNCTION Reducer::value_type operator()(const Index<NDim>& site, std::int64_t place) const {
    const auto value = static_cast<double>(value_at(site));
    if (low <= value && value <= high) {
      const auto bin = static_cast<std::int64_t>((value - low) / (high - low) * static_cast<double>(bins));
      Kokkos::atomic_add(counts + (place / run_length + place) % copies * bins + smaller(bin, bins - 1),
                         std::int64_t{1});
    }
    return Reducer::value_type(value<low, value> high, value != value);
  }
};

/// Fills the ghosts that `node` reads, and returns its lattice.
template <typename Node>
std::shared_ptr<const Decomposition> prepare(const Node& node) {
  const auto needs = needs_of(node);
  refresh_ghosts(needs.shifted_fields);
  return needs.lattice;
}

/// Adds this rank's part of the sum to `sums`, and returns the lattice.
template <Expression Operand>
std::shared_ptr<const Decomposition> add_own_sites(const Operand& f, ExactSums& sums) {
  const auto node = as_node(f);
  constexpr int NDim = NodeOf<Operand>::dimension;
  auto lattice = prepare(node);
  const AsTerm<decltype(node.bind())> terms{node.bind()};
  const Shape shape = lattice->largest_local();
  TuningContext context("field.sum", problem_of<decltype(terms)>(shape), lattice->ranks, lattice->is_worth_tuning());
  add_over_sites<1>(context, "field.sum", shape, Box<NDim>{{}, to_index<NDim>(lattice->local)}, terms, sums.sink());
  return lattice;
}

template <Expression Operand>
double sum(const Operand& f) {
  ExactSums& sums = ExactSums::reusable(1);
  return sums.collect(add_own_sites(f, sums)->ranks)[0];
}

template <Expression Operand>
double mean(const Operand& f) {
  return sum(f) / static_cast<double>(product(needs_of(as_node(f)).lattice->extents));
}

template <int NDim, typename Bound>
Extremes<NDim> extremes_of(const Decomposition& lattice, const Bound& value_at) {
  const auto found = reduce_over_lattice<NDim>("field.extremes", lattice, ExtremesTerms<Bound>{value_at});
  Extremes<NDim> result{get<0>(found).value, {}, get<1>(found).value, {}};
  const Box<NDim> whole{{}, to_index<NDim>(lattice.extents)};
  unflatten<0, NDim>(get<0>(found).place, whole, result.least_at);
  unflatten<0, NDim>(get<1>(found).place, whole, result.greatest_at);
  return result;
}

template <int NDim, typename Bound>
Histogram histogram_of(const Decomposition& lattice, const Bound& value_at, double low, double high,
                       std::int64_t bins) {
  if (!(low < high && std::isfinite(high - low)) || bins < 1 || bins > 1'000'000)
    throw InputError("A histogram needs finite edges, the lower first, and 1 to a million bins.");
  const std::int64_t copies = larger<std::int64_t>(smaller<std::int64_t>(concurrency(), 65536 / bins), 1);
  const Buffer device("field.histogram", copies * bins * std::int64_t{sizeof(std::int64_t)});
  const auto outside =
      reduce_over_lattice<NDim>("field.histogram", lattice,
                                HistogramTerms<Bound>{value_at, low, high, bins, copies, device.data<std::int64_t>()});
  std::vector<std::int64_t> counts = device.to_host<std::int64_t>();
  for (std::int64_t i = bins; i < copies * bins; ++i) counts[i % bins] += counts[i];
  counts.resize(bins);
  lattice.ranks.sum(counts);
  return {counts, get<0>(outside), get<1>(outside), get<2>(outside)};
}

template <Expression Operand>
Extremes<NodeOf<Operand>::dimension> extremes(const Operand& f) {
  const auto node = as_node(f);
  const auto lattice = prepare(node);
  return extremes_of<NodeOf<Operand>::dimension>(*lattice, node.bind());
}

template <Expression Operand>
Histogram histogram(const Operand& f, double low, double high, std::int64_t bins) {
  const auto node = as_node(f);
  const auto lattice = prepare(node);
  return histogram_of<NodeOf<Operand>::dimension>(*lattice, node.bind(), low, high, bins);
}

template <Expression Operand>
bool all_finite(const Operand& f) {
  const auto node = as_node(f);
  const auto lattice = prepare(node);
  return reduce_over_lattice<NodeOf<Operand>::dimension>("field.finite", *lattice,
                                                         FiniteTerms<decltype(node.bind())>{node.bind()}) != 0;
}

template <Expression Operand>
double max(const Operand& f) {
  return extremes(f).greatest;
}

template <Expression Operand>
double min(const Operand& f) {
  return extremes(f).least;
}

template <Expression Operand>
double max_abs(const Operand& f) {
  return max(abs(f)) + 0.0;
}

}  // namespace detail

using detail::all_finite;
using detail::extremes;
using detail::histogram;
using detail::max;
using detail::max_abs;
using detail::mean;
using detail::min;
using detail::sum;

}  // namespace templat
