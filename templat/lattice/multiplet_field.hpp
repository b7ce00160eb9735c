#pragma once

// Fields of complex numbers, SU(2) matrices and doublets, and their algebra in expressions. Sums, products, real
// factors, shifts and differences are written as for real fields.

#include "templat/lattice/algebra.hpp"
#include "templat/lattice/field.hpp"

namespace templat {

using detail::Complex;
using detail::Doublet;
using detail::Su2;

namespace detail {

template <Algebra Which>
struct Join {
  template <typename... Parts>
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(Parts... parts) const {
    using Common = std::common_type_t<Parts...>;
    using T = std::conditional_t<std::is_floating_point_v<Common>, Common, double>;
    return Multiplet<Which, T>{static_cast<T>(parts)...};
  }
};

template <typename First, typename... Others>
auto first_node(const First& first, const Others&... others) {
  if constexpr (Expression<First>)
    return as_node(first);
  else
    return first_node(others...);
}

template <Algebra Which, typename... Parts>
auto join(const Parts&... parts) {
  return apply_to<Join<Which>>(as_node_beside<decltype(first_node(parts...))>(parts)...);
}

template <int Part>
struct TakePart {
  template <Algebra Which, typename T>
  KOKKOS_FORCEINLINE_FUNCTION T operator()(const Multiplet<Which, T>& x) const {
    static_assert(0 <= Part && Part < Multiplet<Which, T>::size, "there is no such part");
    return x[Part];
  }
};

template <Algebra Which, typename T, int NDim, typename Bound>
struct StoreParts {
  Array<T*, Multiplet<Which, T>::size> first_owned;
  Index<NDim> strides;
  Bound value_at;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Index<NDim>& site) const {
    const auto value = value_at(site);
    store(value, offset_of(site, strides));
  }

  template <typename Other>
  KOKKOS_FORCEINLINE_FUNCTION void store(const Multiplet<Which, Other>& value, std::int64_t offset) const {
    TEMPLAT_UNROLL
    for (int c = 0; c < value.size; ++c) first_owned[c][offset] = static_cast<T>(value[c]);
  }
};

}  // namespace detail

/// A Field<Complex<T>, NDim>, Field<Su2<T>, NDim> or Field<Doublet<T>, NDim>: one real field for each part.
template <detail::Algebra Which, typename T, int NDim>
class Field<detail::Multiplet<Which, T>, NDim> {
  static constexpr int size = detail::Multiplet<Which, T>::size;

 public:
  /// Zero everywhere.
  explicit Field(const Lattice<NDim>& lattice, int ghost_width = 1)
      : parts_(size, Field<T, NDim>(lattice, ghost_width)) {}

  /// The right side may read this field at other sites: that costs a temporary field.
  template <Expression Operand>
  Field& operator=(const Operand& operand) {
    const auto node = detail::as_node(operand);
    static_assert(decltype(node)::dimension == NDim, "these fields have different dimensions");
    auto needs = detail::needs_of(node);
    needs.add(lattice().decomposition());
    const bool reads_itself = std::any_of(parts_.begin(), parts_.end(), [&](const Field<T, NDim>& part) {
      return std::count(needs.shifted_fields.begin(), needs.shifted_fields.end(), part.storage()) > 0;
    });
    if (reads_itself) {
      Field result(lattice(), 0);
      result = operand;
      return *this = result;
    }
    detail::StoreParts<Which, T, NDim, decltype(node.bind())> store{
        {}, detail::to_index<NDim>(parts_[0].storage()->owned().strides), node.bind()};
    for (int c = 0; c < size; ++c) {
      parts_[c].storage()->begin_writing();
      store.first_owned[c] = reinterpret_cast<T*>(parts_[c].storage()->owned().data);
    }
    detail::store_at_all_sites(store, needs);
    return *this;
  }

  template <Expression Operand>
  Field& operator+=(const Operand& operand) {
    return *this = *this + operand;
  }
  template <Expression Operand>
  Field& operator-=(const Operand& operand) {
    return *this = *this - operand;
  }

  Field<T, NDim>& operator[](int part) { return parts_.at(part); }
  const Field<T, NDim>& operator[](int part) const { return parts_.at(part); }
  [[nodiscard]] const Lattice<NDim>& lattice() const { return parts_[0].lattice(); }

  /// For the library's own use.
  [[nodiscard]] auto node() const {
    if constexpr (size == 2)
      return detail::join<Which>(parts_[0], parts_[1]);
    else
      return detail::join<Which>(parts_[0], parts_[1], parts_[2], parts_[3]);
  }

 private:
  std::vector<Field<T, NDim>> parts_;
};

// From real expressions and numbers, of which at least one is an expression.

template <typename Real, typename Imaginary>
auto complex_of(const Real& real, const Imaginary& imaginary) {
  return detail::join<detail::Algebra::complex>(real, imaginary);
}

template <typename P0, typename P1, typename P2, typename P3>
auto su2_of(const P0& part_0, const P1& part_1, const P2& part_2, const P3& part_3) {
  return detail::join<detail::Algebra::su2>(part_0, part_1, part_2, part_3);
}

template <typename P0, typename P1, typename P2, typename P3>
auto doublet_of(const P0& part_0, const P1& part_1, const P2& part_2, const P3& part_3) {
  return detail::join<detail::Algebra::doublet>(part_0, part_1, part_2, part_3);
}

template <int Part, Expression Operand>
auto part(const Operand& operand) {
  return detail::apply_to<detail::TakePart<Part>>(detail::as_node(operand));
}

// Each function of algebra.hpp, site by site.
#define TEMPLAT_SITE_BY_SITE(function, Name)                              \
  namespace detail {                                                      \
  struct Name {                                                           \
    template <typename... Values>                                         \
    KOKKOS_FORCEINLINE_FUNCTION auto operator()(Values... values) const { \
      return function(values...);                                         \
    }                                                                     \
  };                                                                      \
  template <Expression First, Expression... Others>                       \
  auto function(const First& first, const Others&... others) {            \
    return apply_to<Name>(as_node(first), as_node(others)...);            \
  }                                                                       \
  }                                                                       \
  using detail::function;

TEMPLAT_SITE_BY_SITE(dagger, Dagger)
TEMPLAT_SITE_BY_SITE(dot, Dot)
TEMPLAT_SITE_BY_SITE(cross, Cross)
TEMPLAT_SITE_BY_SITE(norm_squared, NormSquared)
TEMPLAT_SITE_BY_SITE(colour_current, ColourCurrent)
TEMPLAT_SITE_BY_SITE(exponential, Exponential)
TEMPLAT_SITE_BY_SITE(trace_deficit, TraceDeficit)

#undef TEMPLAT_SITE_BY_SITE

}  // namespace templat
