#pragma once

// Fast stencil kernels of your own, on fields with three axes. docs/extending.md has an example.

#include <array>
#include <string>
#include <utility>

#include "templat/lattice/field.hpp"
#include "templat/lattice/site_sweep.hpp"

namespace templat {

/// `Lanes<T>` holds the values of a few neighbouring sites of a row on a CPU, and of one site on a GPU. It takes
/// arithmetic with itself and with a T. `Site` says where those sites are.
using detail::Lanes;
using detail::Site;

/// A field as a kernel reads it.
template <typename T>
class SiteReader {
 public:
  explicit SiteReader(const Field<T, 3>& field) : array_(detail::ArraySet<T>::of({field.storage()})) {}

  KOKKOS_FORCEINLINE_FUNCTION Lanes<T> operator()(const Site& site) const { return array_(0, site.offset); }
  /// The values one site further along `axis`, and one site back.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Lanes<T> ahead(const Site& site, int axis) const {
    return array_(0, site.offset + site.up[axis]);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Lanes<T> behind(const Site& site, int axis) const {
    return array_(0, site.offset + site.down[axis]);
  }
  /// The values at a step of -1, 0 or 1 along each axis, which reaches the neighbours across edges and corners too.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Lanes<T> near(const Site& site, const Array<int, 3>& steps) const {
    std::int64_t offset = site.offset;
    TEMPLAT_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      offset += steps[axis] > 0 ? site.up[axis] : steps[axis] < 0 ? site.down[axis] : 0;
    return array_(0, offset);
  }
  /// For the library's own use.
  KOKKOS_FORCEINLINE_FUNCTION void prefetch(std::int64_t offset, std::int64_t plane) const {
    array_.prefetch(0, 1, offset + plane);
  }

 private:
  detail::ArraySet<T> array_;
};

/// A field that a kernel reads at its own site alone.
template <typename T>
class SiteValue {
 public:
  explicit SiteValue(const Field<T, 3>& field) : array_(detail::ArraySet<T>::of({field.storage()})) {}

  KOKKOS_FORCEINLINE_FUNCTION Lanes<T> operator()(const Site& site) const { return array_(0, site.offset); }
  /// For the library's own use.
  KOKKOS_FORCEINLINE_FUNCTION void prefetch(std::int64_t offset, std::int64_t /*plane*/) const {
    array_.prefetch(0, 1, offset);
  }

 protected:
  detail::ArraySet<T> array_;
};

/// A field that a kernel changes. It has no neighbours, since other threads are changing those.
template <typename T>
class SiteWriter : public SiteValue<T> {
 public:
  explicit SiteWriter(Field<T, 3>& field) : SiteValue<T>(field) {}

  KOKKOS_FORCEINLINE_FUNCTION void store(const Site& site, Lanes<T> values) const {
    this->array_.store(0, site, values);
  }
};

namespace detail {

template <typename T>
struct Written {
  Field<T, 3>& field;
};

template <typename T>
struct Pointwise {
  const Field<T, 3>& field;
};

template <typename T>
SiteValue<T> site_view(const Pointwise<T>& source) {
  return SiteValue<T>(source.field);
}
template <typename T>
SiteReader<T> site_view(const Field<T, 3>& field) {
  return SiteReader<T>(field);
}
template <typename T>
SiteWriter<T> site_view(const Written<T>& target) {
  return SiteWriter<T>(target.field);
}

/// The fields of one sweep, which must all have the same place in memory for each site.
class SweptFields {
 public:
  SweptFields() = default;
  /// For a kernel that reads up to `reach` sites away.
  SweptFields(std::vector<SharedStorage> read, std::vector<SharedStorage> written, int reach)
      : read_(std::move(read)), written_(std::move(written)), reach_(reach) {}

  template <typename T>
  void add(const Pointwise<T>& source) {
    pointwise_.push_back(source.field.storage());
  }
  template <typename T>
  void add(const Field<T, 3>& field) {
    read_.push_back(field.storage());
  }
  template <typename T>
  void add(const Written<T>& target) {
    written_.push_back(target.field.storage());
  }

  /// Checks the fields, and calls `launch` for the interior while their halo travels, and then for the rest.
  void sweep(const std::string& label, const std::string& kernel_name,
             const std::function<void(TuningContext&, const SweepGrid&, const Box<3>&)>& launch) const;
  [[nodiscard]] const FieldStorage& first() const {
    return *(!read_.empty() ? read_ : !written_.empty() ? written_ : pointwise_).front();
  }

 private:
  std::vector<SharedStorage> read_;
  std::vector<SharedStorage> written_;
  std::vector<SharedStorage> pointwise_;
  int reach_ = 1;
};

template <typename Result>
inline constexpr int sums_in = Result::size();
template <>
inline constexpr int sums_in<void> = 0;

/// Gives a user's kernel its fields.
template <typename T, typename Kernel, typename Positions, typename... Views>
struct WithViews;

template <typename T, typename Kernel, std::size_t... Positions, typename... Views>
struct WithViews<T, Kernel, std::index_sequence<Positions...>, Views...> {
  static constexpr int sums = sums_in<std::invoke_result_t<const Kernel&, const Site&, const Views&...>>;
  Kernel kernel;
  Tuple<Views...> views;
  std::int64_t along_row;  ///< 0 if a row has one site, which is then its own neighbour.

  KOKKOS_FORCEINLINE_FUNCTION Array<Lanes<T>, sums> operator()(Site site) const {
    if (!on_gpu) {
      site.up[2] = along_row;
      site.down[2] = -along_row;
    }
    if constexpr (sums == 0) {
      kernel(site, get<Positions>(views)...);
      return {};
    } else {
      return kernel(site, get<Positions>(views)...);
    }
  }
  KOKKOS_FORCEINLINE_FUNCTION void prefetch(std::int64_t offset, std::int64_t plane) const {
    (get<Positions>(views).prefetch(offset, plane), ...);
  }
};

}  // namespace detail

/// Marks a field that the kernel of `sweep_sites` changes.
template <typename T>
detail::Written<T> written(Field<T, 3>& field) {
  return {field};
}

/// Marks a field of which it reads no neighbours, which spares that field's halo exchange.
template <typename T>
detail::Pointwise<T> pointwise(const Field<T, 3>& field) {
  return {field};
}

/// A kernel takes a Site, then a SiteReader for each field, a SiteValue for each pointwise(field) and a SiteWriter for
/// each written(field). It returns nothing, or an Array<Lanes<T>, N> of terms to add up.
template <typename Kernel, typename... Fields>
concept SiteKernel =
    std::is_invocable_v<const Kernel&, const Site&, decltype(detail::site_view(std::declval<Fields>()))...>;

/// Runs `kernel` at every site, vectorised and tuned, and returns the sums of its terms over the lattice. Those have
/// the same bits on any ranks and threads. The fields hold T, and have equal ghost widths of at least 1. Collective.
template <typename T, typename Kernel, typename... Fields>
requires SiteKernel<Kernel, Fields...> std::vector<double> sweep_sites(const std::string& label, const Kernel& kernel,
                                                                       const Fields&... fields) {
  using Bound =
      detail::WithViews<T, Kernel, std::index_sequence_for<Fields...>, decltype(detail::site_view(fields))...>;
  detail::SweptFields swept;
  (swept.add(fields), ...);
  const detail::ExactSink sink =
      Bound::sums > 0 ? detail::ExactSums::reusable(Bound::sums).sink() : detail::ExactSink();
  swept.sweep(label, detail::problem_of<Bound>({}),
              [&](TuningContext& tuning, const detail::SweepGrid& grid, const Box<3>& sites) {
                detail::sweep_sites<T>(tuning, label, grid, sites,
                                       Bound{kernel, detail::tuple_of(detail::site_view(fields)...), grid.step(2)},
                                       sink);
              });
  if constexpr (Bound::sums > 0)
    return detail::ExactSums::reusable(Bound::sums).collect(swept.first().decomposition().ranks);
  return {};
}

}  // namespace templat
