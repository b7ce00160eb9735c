// For GPUs without cuFFT. Lines are gathered into a packed array, and transformed from there into another, since that
// is the one case which every library behind kokkos-fft does without copies of its own.

#include <KokkosFFT.hpp>
#include <map>

#include "templat/spectral/local_fft.hpp"

namespace templat::detail {
namespace {

/// Batches of lines of In become lines of Out.
template <typename In, typename Out>
class PackedLines {
 public:
  PackedLines(std::int64_t in_length, std::int64_t out_length, KokkosFFT::Direction direction)
      : in_length_(in_length), out_length_(out_length), direction_(direction) {}

  /// The first two axes of each block count its lines, and the third runs along them.
  void run(const Block& source, const Block& target) {
    const auto line_bytes = static_cast<int>(std::max(in_length_ * sizeof(In), out_length_ * sizeof(Out)));
    for (const auto& [begin, extents] : transfer_pieces({source.extents[0], source.extents[1]}, line_bytes)) {
      const std::int64_t lines = product(extents);
      if (input_.bytes() < lines * line_bytes) {
        plans_.clear();
        input_ = Buffer("fft.lines", lines * line_bytes);
        output_ = Buffer("fft.lines", lines * line_bytes);
      }
      const Lines<In> input(input_.data<In>(), lines, in_length_);
      const Lines<Out> output(output_.data<Out>(), lines, out_length_);
      const Plan& plan = plans_.try_emplace(lines, ExecutionSpace(), input, output, direction_, -1).first->second;
      const Block from = source.slice(0, begin[0], extents[0]).slice(1, begin[1], extents[1]);
      const Block to = target.slice(0, begin[0], extents[0]).slice(1, begin[1], extents[1]);
      copy_block(Block::packed(input_.data(), sizeof(In), from.extents), from);
      KokkosFFT::execute(plan, input, output, KokkosFFT::Normalization::none);
      copy_block(to, Block::packed(output_.data(), sizeof(Out), to.extents));
    }
  }

 private:
  template <typename Element>
  using Lines = Kokkos::View<Element**, Kokkos::LayoutRight, ExecutionSpace>;
  using Plan = KokkosFFT::Plan<ExecutionSpace, Lines<In>, Lines<Out>>;

  std::int64_t in_length_;
  std::int64_t out_length_;
  KokkosFFT::Direction direction_;
  Buffer input_;
  Buffer output_;
  std::map<std::int64_t, Plan> plans_;  ///< By the number of lines.
};

template <typename T>
class ColumnFft final : public LocalFft {
 public:
  ColumnFft(std::int64_t length, std::int64_t inner)
      : length_(length),
        inner_(inner),
        forward_(length, length, KokkosFFT::Direction::forward),
        backward_(length, length, KokkosFFT::Direction::backward) {}

  void run(std::byte* data, std::int64_t count, Direction direction) override {
    const Block columns{data, sizeof(Mode), {count, inner_, length_, 1}, {length_ * inner_, 1, inner_, 1}};
    (direction == Direction::forward ? forward_ : backward_).run(columns, columns);
  }

 private:
  using Mode = Kokkos::complex<T>;

  std::int64_t length_;
  std::int64_t inner_;
  PackedLines<Mode, Mode> forward_;
  PackedLines<Mode, Mode> backward_;
};

/// Of rows, and then of the columns of their planes, if a plane has several rows.
template <typename T>
class RowFft final : public LocalFft {
 public:
  explicit RowFft(const Shape& lengths)
      : length_(lengths.back()),
        modes_(length_ / 2 + 1),
        rows_(product(lengths) / length_),
        forward_(length_, modes_, KokkosFFT::Direction::forward),
        backward_(modes_, length_, KokkosFFT::Direction::backward),
        columns_(rows_, modes_) {}

  void run(std::byte* data, std::int64_t count, Direction direction) override {
    const Block sites = Block::packed(data, sizeof(T), {count, rows_, 2 * modes_}).slice(2, 0, length_);
    const Block modes = Block::packed(data, 2 * sizeof(T), {count, rows_, modes_});
    if (direction == Direction::forward) forward_.run(sites, modes);
    if (rows_ > 1) columns_.run(data, count, direction);
    if (direction == Direction::backward) backward_.run(modes, sites);
  }

 private:
  std::int64_t length_;
  std::int64_t modes_;
  std::int64_t rows_;
  PackedLines<T, Kokkos::complex<T>> forward_;
  PackedLines<Kokkos::complex<T>, T> backward_;
  ColumnFft<T> columns_;
};

}  // namespace

Memory local_fft_memory() { return Memory::device; }

std::unique_ptr<LocalFft> plan_real(int real_bytes, std::int64_t /*count*/, const Shape& lengths) {
  if (real_bytes == sizeof(float)) return std::make_unique<RowFft<float>>(lengths);
  return std::make_unique<RowFft<double>>(lengths);
}

std::unique_ptr<LocalFft> plan_complex(int real_bytes, std::int64_t /*outer*/, std::int64_t length,
                                       std::int64_t inner) {
  if (real_bytes == sizeof(float)) return std::make_unique<ColumnFft<float>>(length, inner);
  return std::make_unique<ColumnFft<double>>(length, inner);
}

}  // namespace templat::detail
