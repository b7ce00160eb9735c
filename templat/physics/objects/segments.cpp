#include "templat/physics/objects/segments.hpp"

#include <numeric>

#include "templat/cosmology/random_modes.hpp"

namespace templat::detail {
namespace {

template <typename T>
struct RowsOf {
  T* first;
  std::int64_t rows_in_plane;
  std::int64_t plane_stride;
  std::int64_t row_stride;

  explicit RowsOf(const Block& block)
      : first(reinterpret_cast<T*>(block.data)),
        rows_in_plane(block.extents[1]),
        plane_stride(block.strides[0]),
        row_stride(block.strides[1]) {}

  KOKKOS_FORCEINLINE_FUNCTION T* operator[](std::int64_t row) const {
    return first + row / rows_in_plane * plane_stride + row % rows_in_plane * row_stride;
  }
};

/// Without `segments` it counts those of a row, and with them it writes those.
template <typename Condition, typename Mark>
struct ScanRow {
  RowsOf<const Condition> conditions;
  RowsOf<const Mark> marks;
  std::int32_t length;
  bool merges;
  std::int64_t* firsts;
  Segment* segments;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t row) const {
    if (segments != nullptr && firsts[row] == firsts[row + 1]) return;
    const Condition* const condition = conditions[row];
    const Mark* const mark = marks[row];
    std::int64_t count = 0;
    for (std::int32_t x = next_selected(condition, 0); x < length; x = next_selected(condition, x)) {
      const std::int32_t begin = x++;
      while (merges && x < length && condition[x] > 0 && mark[x] == mark[begin]) ++x;
      if (segments != nullptr)
        segments[firsts[row] + count] = {row, begin, x - begin, static_cast<double>(mark[begin])};
      ++count;
    }
    if (segments == nullptr) firsts[row + 1] = count;
  }

  /// From x on, or the length. Most sites are not selected, which a loop without a branch tells soonest.
  KOKKOS_FORCEINLINE_FUNCTION std::int32_t next_selected(const Condition* condition, std::int32_t x) const {
    constexpr std::int32_t together = 16;
    for (; x + together <= length; x += together) {
      int selected = 0;
      TEMPLAT_SIMD_AS_A_LOOP
      for (std::int32_t s = 0; s < together; ++s) selected += condition[x + s] > 0 ? 1 : 0;
      if (selected > 0) break;
    }
    while (x < length && !(condition[x] > 0)) ++x;
    return x;
  }
};

template <typename T>
struct SumSegment {
  const Segment* segments;
  RowsOf<const T> values;
  bool takes_moments;
  double* sums;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t position) const {
    const Segment segment = segments[position];
    const T* const first = values[segment.row] + segment.begin;
    Array<double, 3> totals{};
    for (std::int32_t s = 0; s < segment.length; ++s) {
      const double value = takes_moments && first[s] < 0 ? 0 : first[s];
      totals = {totals[0] + value, totals[1] + value * s, totals[2] + value * s * s};
    }
    const int count = takes_moments ? 3 : 1;
    for (int k = 0; k < count; ++k) sums[count * position + k] = totals[k];
  }
};

struct PaintSegment {
  const Segment* segments;
  const double* values;
  RowsOf<double> target;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t position) const {
    const Segment segment = segments[position];
    double* const first = target[segment.row] + segment.begin;
    for (std::int32_t s = 0; s < segment.length; ++s) first[s] = values[position];
  }
};

std::vector<double> summed(const Buffer& segments, std::int64_t count, const Block& values, bool takes_moments) {
  if (count == 0) return {};
  const Buffer sums("segments.sums", count * (takes_moments ? 3 : 1) * std::int64_t{sizeof(double)});
  const auto launch = [&]<typename T>(T /*type*/) {
    Kokkos::parallel_for(
        "segments.sum", RangePolicy(0, count),
        SumSegment<T>{segments.data<Segment>(), RowsOf<const T>(values), takes_moments, sums.data<double>()});
  };
  values.element_bytes == sizeof(float) ? launch(0.0F) : launch(0.0);
  return sums.to_host<double>();
}

}  // namespace

Segments::Segments(const Block& condition, const Block& marks, bool merges) {
  if (condition.element_bytes == sizeof(double))
    find<double, double>(condition, marks, merges);
  else if (marks.element_bytes == sizeof(double))
    find<float, double>(condition, marks, merges);
  else
    find<float, float>(condition, marks, merges);
}

Segments::Segments(std::vector<Segment> listed) : all_(std::move(listed)) {
  if (!all_.empty()) for_kernels_ = Buffer::from_host("segments", all_);
}

template <typename Condition, typename Mark>
void Segments::find(const Block& condition, const Block& marks, bool merges) {
  const std::int64_t rows = condition.extents[0] * condition.extents[1];
  Buffer firsts("segments.rows", (rows + 1) * std::int64_t{sizeof(std::int64_t)});
  ScanRow<Condition, Mark> scan{RowsOf<const Condition>(condition),
                                RowsOf<const Mark>(marks),
                                static_cast<std::int32_t>(condition.extents[2]),
                                merges,
                                firsts.data<std::int64_t>(),
                                nullptr};
  Kokkos::parallel_for("segments.count", RangePolicy(0, rows), scan);
  firsts_ = firsts.to_host<std::int64_t>();
  std::partial_sum(firsts_.begin(), firsts_.end(), firsts_.begin());
  if (firsts_.back() == 0) return;
  firsts.copy_from_host(firsts_.data());
  for_kernels_ = Buffer("segments", firsts_.back() * std::int64_t{sizeof(Segment)});
  scan.segments = for_kernels_.data<Segment>();
  Kokkos::parallel_for("segments.list", RangePolicy(0, rows), scan);
  all_ = for_kernels_.to_host<Segment>();
}

std::vector<double> Segments::sums_of(const Block& values) const {
  return summed(for_kernels_, std::ssize(all_), values, false);
}

std::vector<double> Segments::moments_of(const Block& weights) const {
  return summed(for_kernels_, std::ssize(all_), weights, true);
}

void Segments::paint(const std::vector<double>& values, const Block& target) const {
  set_sites(target, 0);
  if (all_.empty()) return;
  const Buffer listed = Buffer::from_host("segments.values", values);
  Kokkos::parallel_for("segments.paint", RangePolicy(0, std::ssize(all_)),
                       PaintSegment{for_kernels_.data<Segment>(), listed.data<double>(), RowsOf<double>(target)});
  fence();
}

}  // namespace templat::detail
