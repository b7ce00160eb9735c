#pragma once

#include "templat/numerics/dual.hpp"
#include "templat/numerics/spline.hpp"

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define TEMPLAT_IN_DEVICE_CODE true
#else
#define TEMPLAT_IN_DEVICE_CODE false
#endif

namespace templat {
namespace detail {

/// Cuts the range of a table into cells of one width, so that only the few knots near a value need be searched.
struct TableCells {
  double first = 0;
  double per_width = 0;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int of(double x) const { return static_cast<int>((x - first) * per_width); }
};

/// What a PotentialTable points to.
class TableData {
 public:
  /// `values` has a row for each of `second`, which is empty for a function of one variable.
  TableData(std::vector<double> first, const std::vector<double>& second,
            const std::vector<std::vector<double>>& values);

  /// Interpolates to that value of the second variable. Outside the table, the function becomes NaN.
  void move_to(double second);

  [[nodiscard]] const std::vector<Knot>& on_host() const { return on_host_; }
  [[nodiscard]] const Knot* on_device() const { return on_device_.data<Knot>(); }

  TableCells cells;
  /// For each cell, and for one more, the last knot before it. The first knot stands in where there is none.
  std::vector<int> guide;
  Buffer guide_on_device;

 private:
  std::vector<double> first_;
  std::vector<std::vector<Knot>> along_second_;
  std::vector<Knot> on_host_;
  Buffer on_device_;
};

}  // namespace detail

/// A tabulated function for a potential, joined by cubic splines. It is NaN outside the table, which ends the run.
class PotentialTable {
 public:
  PotentialTable() = default;
  /// For the library's own use: see ModelSetup::table.
  explicit PotentialTable(detail::TableData& data) : data_(&data) { point(); }

  /// For a table of two variables, sets the second, such as a temperature.
  void move_to(double second) {
    data_->move_to(second);
    point();
  }

  template <int Order = 0, detail::Plain Number>
  KOKKOS_INLINE_FUNCTION Number operator()(Number x) const {
    return on<Order>(piece_of(x), x);
  }

  template <int Order = 0, typename T, int Count>
  KOKKOS_INLINE_FUNCTION detail::Dual<T, Count> operator()(const detail::Dual<T, Count>& x) const {
    return on<Order>(piece_of(x.plain()), x);
  }

 private:
  /// Null outside the table.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION const detail::Knot* piece_of(double x) const {
    const detail::Knot* const knots = TEMPLAT_IN_DEVICE_CODE ? on_device_ : on_host_;
    if (!(knots[0].x <= x && x <= knots[last_].x)) return nullptr;
    const int* const guide = (TEMPLAT_IN_DEVICE_CODE ? guide_on_device_ : guide_on_host_) + cells_.of(x);
    return detail::piece_at(knots, guide[0], detail::smaller<std::int64_t>(guide[1] + 1, last_), x);
  }

  template <int Order, detail::Plain Number>
  KOKKOS_FORCEINLINE_FUNCTION static Number on(const detail::Knot* piece, Number x) {
    return static_cast<Number>(piece == nullptr ? NAN : detail::on_piece<Order>(piece, x));
  }

  template <int Order, typename T, int Count>
  KOKKOS_FORCEINLINE_FUNCTION static detail::Dual<T, Count> on(const detail::Knot* piece,
                                                               const detail::Dual<T, Count>& x) {
    return x.chain(on<Order>(piece, x.value), on<Order + 1>(piece, x.value));
  }

  void point() {
    on_host_ = data_->on_host().data();
    on_device_ = data_->on_device();
    cells_ = data_->cells;
    guide_on_host_ = data_->guide.data();
    guide_on_device_ = data_->guide_on_device.data<int>();
    last_ = std::ssize(data_->on_host()) - 1;
  }

  detail::TableData* data_ = nullptr;
  const detail::Knot* on_host_ = nullptr;
  const detail::Knot* on_device_ = nullptr;
  std::int64_t last_ = 0;
  detail::TableCells cells_;
  const int* guide_on_host_ = nullptr;
  const int* guide_on_device_ = nullptr;
};

}  // namespace templat
