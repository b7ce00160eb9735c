#include <array>
#include <memory>

#include "templat/linalg/product.hpp"
#include "templat/linalg/register_block.hpp"
#include "templat/linalg/vector_block.hpp"

namespace templat::detail {
namespace {

/// Where a team's block of C is.
struct Corner {
  std::int64_t batch;
  std::int64_t i;
  std::int64_t j;
};

template <typename T>
std::int64_t teams_for(const Product<T>& p, std::int64_t rows, std::int64_t columns) {
  return p.batches * divide_up(p.m(), rows) * divide_up(p.n(), columns);
}

template <typename T>
KOKKOS_FORCEINLINE_FUNCTION Corner corner_of(const Product<T>& p, int team, int rows, int columns) {
  const auto down = static_cast<int>(divide_up(p.m(), rows));
  const auto across = static_cast<int>(divide_up(p.n(), columns));
  return {team / down / across, std::int64_t{team % down} * rows, std::int64_t{team / down % across} * columns};
}

/// One thread's share of copying slabs of `Depth` x `Width` elements to scratch, through registers. Neighbouring
/// threads read along whichever axis is contiguous.
template <typename T, int Width, int Depth, int Threads>
struct SlabCopy {
  static constexpr int count = Width * Depth / Threads;
  static constexpr int pitch = Width + 16 / sizeof(T);  // The padding spreads a column over the banks.
  static_assert(Threads % Width == 0 && Threads % Depth == 0);

  const T* source;
  std::int64_t source_step;
  std::int64_t depth_stride;
  int across;
  int deep;
  int across_step;
  int deep_step;
  int width;
  T values[count];

  KOKKOS_FORCEINLINE_FUNCTION SlabCopy(const T* corner, std::int64_t width_left, std::int64_t across_stride,
                                       std::int64_t deep_stride, int thread)
      : depth_stride(deep_stride), width(static_cast<int>(smaller<std::int64_t>(width_left, Width))) {
    const bool along_depth = deep_stride == 1;
    across = along_depth ? thread / Depth : thread % Width;
    deep = along_depth ? thread % Depth : thread / Width;
    across_step = along_depth ? Threads / Depth : 0;
    deep_step = along_depth ? 0 : Threads / Width;
    source = corner + across * across_stride + deep * deep_stride;
    source_step = across_step * across_stride + deep_step * deep_stride;
  }

  /// Reads the next slab, with `padding` past the matrix.
  KOKKOS_FORCEINLINE_FUNCTION void fetch(std::int64_t depth_left, T padding) {
    const auto depth = static_cast<int>(smaller<std::int64_t>(depth_left, Depth));
    if (depth == Depth && width == Width) {
      TEMPLAT_UNROLL
      for (int e = 0; e < count; ++e) values[e] = source[e * source_step];
    } else {
      TEMPLAT_UNROLL
      for (int e = 0; e < count; ++e)
        values[e] =
            across + e * across_step < width && deep + e * deep_step < depth ? source[e * source_step] : padding;
    }
    source += Depth * depth_stride;
  }

  KOKKOS_FORCEINLINE_FUNCTION void put(T* slab) const {
    TEMPLAT_UNROLL
    for (int e = 0; e < count; ++e) slab[deep * pitch + across + e * (deep_step * pitch + across_step)] = values[e];
  }
};

/// For GPUs. While a team multiplies one pair of slabs, the next is on its way from memory.
template <typename T, int TeamRows, int TeamColumns, int Depth, int Rows>
struct SharedTiles {
  static constexpr int columns = 4;
  static constexpr int threads = TeamRows / Rows * (TeamColumns / columns);
  using CopyA = SlabCopy<T, TeamRows, Depth, threads>;
  using CopyB = SlabCopy<T, TeamColumns, Depth, threads>;
  static constexpr int pair_size = Depth * (CopyA::pitch + CopyB::pitch);

  template <int Count>
  struct alignas(16) Run {
    T at[Count];
  };

  Product<T> p;

  static void launch(const Product<T>& product) {
    Kokkos::TeamPolicy<ExecutionSpace, Kokkos::LaunchBounds<threads>> policy(
        static_cast<int>(teams_for(product, TeamRows, TeamColumns)), threads);
    policy.set_scratch_size(0, Kokkos::PerTeam(2 * pair_size * sizeof(T) + 16));
    Kokkos::parallel_for("gemm.tiled", lightweight(policy), SharedTiles{product});
  }

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const auto [batch, i, j] = corner_of(p, team.league_rank(), TeamRows, TeamColumns);
    const int thread = team.team_rank();
    const int row = thread / (TeamColumns / columns) * Rows;
    const int column = thread % (TeamColumns / columns) * columns;
    T* const scratch = team_scratch<T>(team, 2 * pair_size);
    CopyA copy_a(&p.at(p.a, batch, i, 0), p.m() - i, p.a.row_stride, p.a.column_stride, thread);
    CopyB copy_b(&p.at(p.b, batch, 0, j), p.n() - j, p.b.column_stride, p.b.row_stride, thread);
    RegisterBlock<T, Rows, columns> block;
    // The product of these paddings is -0, the one number whose addition changes nothing.
    copy_a.fetch(p.k(), -T{0});
    copy_b.fetch(p.k(), T{0});
    int half = 0;
    for (std::int64_t left = p.k(); left > 0; left -= Depth, half = pair_size - half) {
      T* const a = scratch + half;
      T* const b = a + Depth * CopyA::pitch;
      copy_a.put(a);
      copy_b.put(b);
      team.team_barrier();
      if (left > Depth) {
        copy_a.fetch(left - Depth, -T{0});
        copy_b.fetch(left - Depth, T{0});
      }
      TEMPLAT_UNROLL
      for (int l = 0; l < Depth; ++l) {
        const Run<Rows> from_a = *reinterpret_cast<const Run<Rows>*>(a + l * CopyA::pitch + row);
        const Run<columns> from_b = *reinterpret_cast<const Run<columns>*>(b + l * CopyB::pitch + column);
        block.add(from_a.at, from_b.at);
      }
    }
    block.store(p, batch, i + row, j + column, 1);
  }
};

/// For CPUs. A team of one packs panels of A and B into scratch, where it also keeps the sums between slabs.
template <typename T>
struct PackedPanels {
  static constexpr int rows = 6;
  using Block = VectorBlock<T, rows>;
  static constexpr int columns = Block::columns;
  static constexpr int depth = 256;

  Product<T> p;
  int down;  ///< Blocks in a team's tile.
  int across;

  static void launch(const Product<T>& product, const Tile& tile) {
    const PackedPanels kernel{product, static_cast<int>(divide_up(smaller(tile[0], product.m()), rows)),
                              static_cast<int>(divide_up(smaller(tile[1], product.n()), columns))};
    Kokkos::TeamPolicy<Kokkos::DefaultHostExecutionSpace> policy(
        static_cast<int>(teams_for(product, kernel.down * rows, kernel.across * columns)), 1);
    policy.set_scratch_size(1, Kokkos::PerTeam(kernel.scratch_bytes() + 64));
    Kokkos::parallel_for("gemm.tiled", policy, kernel);
  }

  [[nodiscard]] std::size_t scratch_bytes() const {
    return down * across * sizeof(Block) + depth * (down * rows + across * columns) * sizeof(T);
  }

  /// Rows from `first_row` of `matrix`, in panels of `Height`, each stored column by column.
  template <int Height>
  static void pack(const Matrix<const T>& matrix, std::int64_t batch, std::int64_t first_row, int panels,
                   std::int64_t first, int length, T* packed) {
    for (int panel = 0; panel < panels; ++panel) {
      const std::int64_t row = first_row + std::int64_t{panel} * Height;
      for (int l = 0; l < length; ++l, packed += Height) {
        if (matrix.row_stride == 1 && row + Height <= matrix.rows)
          memcpy(packed, &Product<T>::at(matrix, batch, row, first + l), Height * sizeof(T));
        else
          for (int r = 0; r < Height; ++r)
            packed[r] = Product<T>::at(matrix, batch, smaller(row + r, matrix.rows - 1), first + l);
      }
    }
  }

  [[gnu::noinline]] static void multiply(const T* __restrict a, const T* __restrict b, int length,
                                         Block& __restrict block) {
    block.add([a](int row, std::int64_t l) { return a[l * rows + row]; }, b, columns, length);
  }

  template <typename HostTeam>
  void operator()(const HostTeam& team) const {
    const auto [batch, i, j] = corner_of(p, team.league_rank(), down * rows, across * columns);
    auto* const blocks = static_cast<Block*>(team.team_scratch(1).get_shmem_aligned(scratch_bytes(), 64));
    T* const b = reinterpret_cast<T*>(blocks + down * across);
    T* const a = b + depth * across * columns;
    const auto live_down = static_cast<int>(smaller<std::int64_t>(down, divide_up(p.m() - i, rows)));
    const auto live_across = static_cast<int>(smaller<std::int64_t>(across, divide_up(p.n() - j, columns)));
    std::uninitialized_fill_n(blocks, live_down * live_across, Block());
    for (std::int64_t first = 0; first < p.k(); first += depth) {
      const auto length = static_cast<int>(smaller<std::int64_t>(depth, p.k() - first));
      pack<rows>(p.a, batch, i, live_down, first, length, a);
      pack<columns>(p.b.transposed(), batch, j, live_across, first, length, b);
      for (int x = 0; x < live_across; ++x)
        for (int y = 0; y < live_down; ++y)
          multiply(a + y * length * rows, b + x * length * columns, length, blocks[x * live_down + y]);
    }
    for (int y = 0; y < live_down; ++y)
      for (int x = 0; x < live_across; ++x) blocks[x * live_down + y].store(p, batch, i + y * rows, j + x * columns);
  }
};

}  // namespace

template <typename T>
void gemm_tiled(const Product<T>& product, TuningContext& context) {
  if constexpr (on_gpu) {
    // The rows and columns of a team's tile, and the rows of a thread's.
    static const Choices tiles = Choices::of_tiles("tile", {{64, 64, 8}, {128, 64, 8}, {128, 128, 16}, {32, 64, 4}});
    constexpr int depth = 64 / sizeof(T);
    constexpr std::array launches{SharedTiles<T, 64, 64, depth, 8>::launch, SharedTiles<T, 128, 64, depth, 8>::launch,
                                  SharedTiles<T, 128, 128, depth, 16>::launch,
                                  SharedTiles<T, 32, 64, depth, 4>::launch};
    launches[context.request(tiles)](product);
  } else {
    static const Choices tiles =
        Choices::of_tiles("tile", {{192, 256}, {96, 256}, {192, 512}, {96, 128}, {384, 256}, {384, 512}});
    PackedPanels<T>::launch(product, context.request_tile(tiles));
  }
}

template void gemm_tiled(const Product<float>&, TuningContext&);
template void gemm_tiled(const Product<double>&, TuningContext&);

}  // namespace templat::detail
