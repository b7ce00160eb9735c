#pragma once

#include "templat/numerics/dual.hpp"

namespace templat::detail {

/// The scalars of a model. Their arrays come first in their group, in the order of the members.
struct ScalarContent {
  int singlets = 0;  ///< The real scalars.
  int complex_scalars = 0;
  int doublets = 0;
  int has_metric = 0;
  int has_parts = 0;  ///< 1 if the potential takes both parts of each complex scalar, in place of its squared norm.
  int has_full_metric = 0;  ///< 1 if the metric has entries between two fields.

  /// Complex scalars, then doublets.
  KOKKOS_FORCEINLINE_FUNCTION constexpr int charged() const { return complex_scalars + doublets; }
  /// Each singlet, then the squared norm of each charged field.
  KOKKOS_FORCEINLINE_FUNCTION constexpr int variables() const { return singlets + charged(); }
  /// The arguments of the potential are those, unless it has parts.
  KOKKOS_FORCEINLINE_FUNCTION constexpr int arguments() const { return argument_of(charged()); }
  KOKKOS_FORCEINLINE_FUNCTION constexpr int argument_of(int k) const {
    return singlets + k + has_parts * smaller(k, complex_scalars);
  }
  KOKKOS_FORCEINLINE_FUNCTION constexpr bool passes_parts(int k) const { return has_parts > 0 && k < complex_scalars; }
  KOKKOS_FORCEINLINE_FUNCTION constexpr int parts_of_charged(int k) const { return k < complex_scalars ? 2 : 4; }
  KOKKOS_FORCEINLINE_FUNCTION constexpr int charged_array(int k) const {
    return singlets + 2 * k + 2 * larger(k - complex_scalars, 0);
  }

  /// The entries of the metric are its diagonal, or its upper triangle by rows. Row `a` is 0 from this column on, and
  /// before the next.
  KOKKOS_FORCEINLINE_FUNCTION constexpr int end_of_metric_row(int a) const {
    return has_full_metric > 0 ? singlets : a + 1;
  }
  KOKKOS_FORCEINLINE_FUNCTION constexpr int begin_of_metric_row(int a) const { return has_full_metric > 0 ? 0 : a; }
  /// The place of G_ab among them.
  KOKKOS_FORCEINLINE_FUNCTION constexpr int metric_entry(int a, int b) const {
    const int row = smaller(a, b);
    return has_full_metric > 0 ? row * (2 * singlets - row - 1) / 2 + larger(a, b) : a;
  }
  KOKKOS_FORCEINLINE_FUNCTION constexpr int metric_entries() const {
    return has_metric > 0 ? metric_entry(singlets - 1, singlets - 1) + 1 : 0;
  }
  /// With more values at each site, a useful tile does not fit in the scratch memory of every GPU.
  KOKKOS_FORCEINLINE_FUNCTION constexpr bool can_stage_metric() const { return 2 * singlets + metric_entries() <= 27; }
};

/// Of a kinetic term G_ab(phi) d phi^a d phi^b.
template <typename Model>
concept HasMetric = requires(const Model& model, const Array<Dual<double, 1>, Model::scalars>& phi) {
  model.metric(phi);
};

template <typename Model>
concept HasComplexParts = std::is_same_v<decltype(Model::complex_parts), const bool> && Model::complex_parts;

/// The counts that `Model` declares. The others are 0.
template <typename Model>
KOKKOS_INLINE_FUNCTION constexpr ScalarContent scalar_content_of() {
  ScalarContent content;
  if constexpr (requires { Model::scalars; }) content.singlets = Model::scalars;
  if constexpr (requires { Model::complex_scalars; }) content.complex_scalars = Model::complex_scalars;
  if constexpr (requires { Model::su2_doublets; }) content.doublets = Model::su2_doublets;
  if constexpr (HasMetric<Model>) {
    using Fields = Array<Dual<double, 1>, Model::scalars>;
    constexpr int entries = decltype(std::declval<const Model&>().metric(Fields{}))::size();
    static_assert(entries == Model::scalars || 2 * entries == Model::scalars * (Model::scalars + 1),
                  "a model's metric returns one term for each real scalar, or the upper triangle by rows");
    content.has_metric = 1;
    content.has_full_metric = entries > Model::scalars ? 1 : 0;
  }
  if constexpr (HasComplexParts<Model>) content.has_parts = 1;
  return content;
}

}  // namespace templat::detail
