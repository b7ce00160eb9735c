#include "templat/lattice/copy_list.hpp"

#include "templat/parallel/layout.hpp"

namespace templat::detail {
namespace {

/// A copy of runs of contiguous bytes. A run is one or more rows on a CPU, and an element on a GPU.
struct ListedCopy {
  std::byte* to;
  const std::byte* from;
  std::int64_t first_run;  ///< Among those of the whole list.
  std::int64_t runs;
  std::int64_t run_bytes;
  int axes;
  // The fastest axis comes first, and the strides are in bytes.
  Index<most_axes> extents;
  Index<most_axes> to_strides;
  Index<most_axes> from_strides;

  KOKKOS_FORCEINLINE_FUNCTION void copy_run(std::int64_t run, std::int64_t to_shift, std::int64_t from_shift) const {
    std::byte* target = to + to_shift;
    const std::byte* source = from + from_shift;
    for (int d = 0; d < axes; ++d) {
      const std::int64_t outer = d + 1 < axes ? run / extents[d] : 0;
      const std::int64_t index = run - outer * extents[d];
      target += index * to_strides[d];
      source += index * from_strides[d];
      run = outer;
    }
    if (run_bytes == 4)
      copy_aligned<4>(target, source);
    else if (run_bytes == 8)
      copy_aligned<8>(target, source);
    else if (on_gpu)
      copy_aligned<16>(target, source);
    else
      memcpy(target, source, run_bytes);
  }

  template <int Bytes>
  KOKKOS_FORCEINLINE_FUNCTION static void copy_aligned(std::byte* target, const std::byte* source) {
    struct alignas(on_gpu ? Bytes : 4) Words {
      std::uint32_t words[Bytes / 4];
    };
    *reinterpret_cast<Words*>(target) = *reinterpret_cast<const Words*>(source);
  }
};

ListedCopy listed(const Copy& copy, std::int64_t first_run) {
  const auto& [to, from] = copy;
  ListedCopy entry{to.data, from.data, first_run, 1, to.element_bytes};
  for (std::size_t d = to.extents.size(); d-- > 0;) {
    const std::int64_t to_stride = to.strides[d] * to.element_bytes;
    const std::int64_t from_stride = from.strides[d] * to.element_bytes;
    if (to.extents[d] == 1) continue;
    // Long runs are copied faster, and threads need several.
    constexpr std::int64_t long_run = 16 << 10;
    if (!on_gpu && entry.axes == 0 && to_stride == entry.run_bytes && from_stride == entry.run_bytes &&
        entry.run_bytes < long_run) {
      entry.run_bytes *= to.extents[d];
      continue;
    }
    entry.runs *= to.extents[d];
    entry.extents[entry.axes] = to.extents[d];
    entry.to_strides[entry.axes] = to_stride;
    entry.from_strides[entry.axes++] = from_stride;
  }
  return entry;
}

/// An item is one run on a GPU, and on a CPU one thread's share of every copy.
struct RunCopies {
  const ListedCopy* entries;
  int count;
  std::int64_t items;
  std::int64_t to_shift;
  std::int64_t from_shift;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t item) const {
    if constexpr (on_gpu) {
      int low = 0;
      for (int high = count; high - low > 1;) {
        const int middle = (low + high) / 2;
        (item < entries[middle].first_run ? high : low) = middle;
      }
      entries[low].copy_run(item - entries[low].first_run, to_shift, from_shift);
    } else {
      for (int e = 0; e < count; ++e) {
        const ListedCopy entry = entries[e];
        const std::int64_t end = share_begin(entry.runs, items, item + 1);
        for (std::int64_t run = share_begin(entry.runs, items, item); run < end; ++run)
          entry.copy_run(run, to_shift, from_shift);
      }
    }
  }
};

}  // namespace

CopyList::CopyList(const std::vector<Copy>& copies) {
  std::vector<ListedCopy> entries;
  std::int64_t runs = 0;
  for (const Copy& copy : copies)
    if (product(copy.to.extents) > 0) runs += entries.emplace_back(listed(copy, runs)).runs;
  if (entries.empty()) return;
  entries_ = Buffer::from_host("copies", entries);
  count_ = static_cast<int>(entries.size());
  items_ = on_gpu ? runs : concurrency();
}

void CopyList::run(std::int64_t to_shift, std::int64_t from_shift) const {
  if (count_ == 0) return;
  Kokkos::parallel_for("copies", RangePolicy(0, items_),
                       RunCopies{entries_.data<ListedCopy>(), count_, items_, to_shift, from_shift});
}

}  // namespace templat::detail
