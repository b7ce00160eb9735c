#pragma once

// Reductions over three nested ranges, in portable Kokkos alone.

#include <algorithm>
#include <bit>
#include <vector>

#include "templat/core/communicator.hpp"
#include "templat/core/errors.hpp"
#include "templat/parallel/array.hpp"
#include "templat/parallel/reducers.hpp"

namespace templat {

/// Which level of parallelism takes which index of body(i, j, k).
enum class Nesting {
  league,         ///< A team of one thread for each i, which loops over j and k.
  team_thread,    ///< A team for each i; its threads share j, and each loops over k.
  thread_vector,  ///< As team_thread, and a thread's vector lanes share k.
  team_vector,    ///< A team for each i; all its threads and lanes share the pairs (j, k).
  collapsed,      ///< No teams: one flat range over all (i, j, k).
};

struct Hierarchy {
  /// Of i, j and k.
  Index<3> extents{0, 1, 1};
  /// 0 for the default. Both are lowered to a power of two that the back end allows.
  int team_size = 0;
  int vector_length = 0;
};

namespace detail {

/// Presents a reducer of ours to Kokkos.
template <typename Reducer, typename Space>
class AsKokkosReducer {
 public:
  using reducer = AsKokkosReducer;
  using value_type = typename Reducer::value_type;
  using result_view_type = Kokkos::View<value_type, Space, Kokkos::MemoryUnmanaged>;

  KOKKOS_FORCEINLINE_FUNCTION explicit AsKokkosReducer(value_type& result) : result_(&result), is_scalar_(true) {}
  KOKKOS_FORCEINLINE_FUNCTION explicit AsKokkosReducer(const Kokkos::View<value_type, Space>& result)
      : result_(result.data()) {}

  KOKKOS_FORCEINLINE_FUNCTION void init(value_type& value) const { value = Reducer::identity(); }
  KOKKOS_FORCEINLINE_FUNCTION void join(value_type& into, const value_type& value) const { Reducer::join(into, value); }
#if TEMPLAT_VOLATILE_JOIN
  KOKKOS_FORCEINLINE_FUNCTION void join(volatile value_type& into, const volatile value_type& value) const {
    Reducer::join(const_cast<value_type&>(into), const_cast<const value_type&>(value));
  }
#endif
  KOKKOS_FORCEINLINE_FUNCTION value_type& reference() const { return *result_; }
  KOKKOS_FORCEINLINE_FUNCTION result_view_type view() const { return result_view_type(result_); }
  KOKKOS_FORCEINLINE_FUNCTION bool references_scalar() const { return is_scalar_; }

 private:
  value_type* result_;
  bool is_scalar_ = false;
};

template <typename Reducer, typename Space, bool TakesCustom>
struct ForBackend {
  using type = AsKokkosReducer<Reducer, Space>;
};

template <typename Reducer, typename Space>
struct ForBackend<Reducer, Space, false> {
  static_assert(
      requires { typename Reducer::template Builtin<Space>; },
      "this back end lacks that reducer: it has only Sum, Prod, Min, Max, LAnd, LOr, BAnd and BOr");
  using type = typename Reducer::template Builtin<Space>;
};

template <Nesting How, typename Reducer, typename Body, bool TakesCustom>
struct NestedReduction {
  using value_type = typename Reducer::value_type;
  using Value = value_type;
  using Inner = typename ForBackend<Reducer, Kokkos::HostSpace, TakesCustom>::type;

  Body body;
  Index<3> extents;

  KOKKOS_FORCEINLINE_FUNCTION void add_row(std::int64_t i, std::int64_t j, Value& partial) const {
    for (std::int64_t k = 0; k < extents[2]; ++k) Reducer::join(partial, body(i, j, k));
  }

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t flat, Value& partial) const {
    const std::int64_t row = flat / extents[2];
    Reducer::join(partial, body(row / extents[1], row % extents[1], flat % extents[2]));
  }

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team, Value& partial) const {
    const std::int64_t i = team.league_rank();
    Value of_team = Reducer::identity();
    if constexpr (How == Nesting::league) {
      for (std::int64_t j = 0; j < extents[1]; ++j) add_row(i, j, of_team);
    } else if constexpr (How == Nesting::team_thread) {
      Kokkos::parallel_reduce(
          Kokkos::TeamThreadRange(team, extents[1]), [&](std::int64_t j, Value& own) { add_row(i, j, own); },
          Inner(of_team));
    } else if constexpr (How == Nesting::thread_vector) {
      Kokkos::parallel_reduce(
          Kokkos::TeamThreadRange(team, extents[1]),
          [&](std::int64_t j, Value& own) {
            Value of_row = Reducer::identity();
            Kokkos::parallel_reduce(
                Kokkos::ThreadVectorRange(team, extents[2]),
                [&](std::int64_t k, Value& lane) { Reducer::join(lane, body(i, j, k)); }, Inner(of_row));
            Reducer::join(own, of_row);
          },
          Inner(of_team));
    } else {
      Kokkos::parallel_reduce(
          Kokkos::TeamVectorRange(team, extents[1] * extents[2]),
          [&](std::int64_t pair, Value& lane) { Reducer::join(lane, body(i, pair / extents[2], pair % extents[2])); },
          Inner(of_team));
    }
    Kokkos::single(Kokkos::PerTeam(team), [&] { Reducer::join(partial, of_team); });
  }
};

template <Nesting How, typename Reducer, bool TakesCustom, typename Body, typename Result>
void launch_reduction(const std::string& label, const Hierarchy& hierarchy, const Body& body, const Result& result) {
  const Index<3>& extents = hierarchy.extents;
  const NestedReduction<How, Reducer, Body, TakesCustom> kernel{body, extents};
  if constexpr (How == Nesting::collapsed) {
    Kokkos::parallel_reduce(label, RangePolicy(0, extents[0] * extents[1] * extents[2]), kernel, result);
  } else {
    if (extents[0] > INT32_MAX) throw InputError(label, ": a league has at most 2^31 - 1 teams. Move work to j or k.");
    const auto league = static_cast<int>(extents[0]);
    // Any kernel can have 256 threads on a GPU, if their values fit in shared memory.
    const int most =
        on_gpu ? std::clamp<int>(32768 / sizeof(typename Reducer::value_type), 32, 256) : smaller(concurrency(), 64);
    const bool has_lanes = on_gpu && (How == Nesting::thread_vector || How == Nesting::team_vector);
    const auto within = [](int asked, int limit) {
      return static_cast<int>(std::bit_floor<unsigned>(asked > 0 ? smaller(asked, limit) : limit));
    };
    const int lanes = has_lanes ? within(hierarchy.vector_length, 32) : 1;
    const int threads =
        How == Nesting::league || (!on_gpu && hierarchy.team_size == 0) ? 1 : within(hierarchy.team_size, most / lanes);
    Kokkos::parallel_reduce(label, TeamPolicy(league, threads, lanes), kernel, result);
  }
}

/// Joins every rank's value in the order of the ranks.
template <typename Reducer>
typename Reducer::value_type across_ranks(const typename Reducer::value_type& own, const Communicator& ranks) {
  if (ranks.size() == 1) return own;
  std::vector<Array<typename Reducer::value_type, 1>> values(ranks.size());
  MPI_Allgather(&own, sizeof(own), MPI_BYTE, values.data(), sizeof(own), MPI_BYTE, ranks.handle());
  auto total = Reducer::identity();
  for (const auto& value : values) Reducer::join(total, value[0]);
  return total;
}

inline bool is_empty(const Hierarchy& hierarchy) {
  return hierarchy.extents[0] <= 0 || hierarchy.extents[1] <= 0 || hierarchy.extents[2] <= 0;
}

}  // namespace detail

/// Joins body(i, j, k) over the hierarchy of every rank, and waits for the result. Empty ranges give the identity.
/// The last bits of a floating-point Sum or Prod depend on the launch; those of sum(field) do not. Collective.
template <typename Reducer, Nesting How = Nesting::thread_vector, bool TakesCustom = detail::takes_custom_reducers,
          typename Body>
typename Reducer::value_type reduce(const std::string& label, const Hierarchy& hierarchy, const Body& body,
                                    const Communicator& ranks = Communicator()) {
  using Result = typename detail::ForBackend<Reducer, Kokkos::HostSpace, TakesCustom>::type;
  auto own = Reducer::identity();
  if (!detail::is_empty(hierarchy))
    detail::launch_reduction<How, Reducer, TakesCustom>(label, hierarchy, body, Result(own));
  return detail::across_ranks<Reducer>(own, ranks);
}

/// The same into a view on the device, for later kernels. On one rank it does not wait; on more it must.
template <typename Reducer, Nesting How = Nesting::thread_vector, typename Body>
void reduce_into(const Kokkos::View<typename Reducer::value_type, MemorySpace>& result, const std::string& label,
                 const Hierarchy& hierarchy, const Body& body, const Communicator& ranks = Communicator()) {
  using Result = typename detail::ForBackend<Reducer, MemorySpace, detail::takes_custom_reducers>::type;
  if (ranks.size() > 1 || detail::is_empty(hierarchy))
    Kokkos::deep_copy(result, reduce<Reducer, How>(label, hierarchy, body, ranks));
  else
    detail::launch_reduction<How, Reducer, detail::takes_custom_reducers>(label, hierarchy, body, Result(result));
}

}  // namespace templat
