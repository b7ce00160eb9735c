#include "templat/spectral/transform.hpp"

#include <algorithm>

#include "templat/parallel/layout.hpp"

namespace templat::detail {
namespace {

constexpr int transpose_tag = 1 << 14;  // Above those of the halo.

Shape with_last_axis(Shape extents) {
  if (extents.size() == 1) extents.push_back(1);
  return extents;
}

Block share_of(const Block& block, int axis, std::int64_t parts, std::int64_t part) {
  const std::int64_t begin = share_begin(block.extents[axis], parts, part);
  return block.slice(axis, begin, share_begin(block.extents[axis], parts, part + 1) - begin);
}

}  // namespace

std::vector<Transform::Stage> Transform::stages_for(const Decomposition& decomposition) {
  const Shape extents = with_last_axis(decomposition.extents);
  Shape local = with_last_axis(decomposition.local);
  local.back() = local.back() / 2 + 1;
  std::vector<Stage> stages;
  int traded = static_cast<int>(extents.size()) - 1;
  for (int axis = traded - 1; axis >= 0; --axis) {
    const Shape before = local;
    const std::int64_t parts = decomposition.grid[axis];
    const std::int64_t place = decomposition.place[axis];
    local[axis] = extents[axis];
    local[traded] = share_begin(before[traded], parts, place + 1) - share_begin(before[traded], parts, place);
    stages.push_back({axis, traded, before, local});
    if (extents[axis] > 1) traded = axis;
  }
  return stages;
}

std::int64_t Transform::largest_array(const std::vector<Stage>& stages) {
  std::int64_t modes = 0;
  for (const Stage& stage : stages) modes = std::max({modes, product(stage.before), product(stage.after)});
  return modes;
}

double Transform::bytes_needed(const Decomposition& decomposition, int real_bytes) {
  const double array = 2.0 * real_bytes * static_cast<double>(largest_array(stages_for(decomposition)));
  return array * (decomposition.ranks.size() > 1 ? 2 : 1) + (on_gpu ? array / 8 : 0);
}

Transform::Transform(std::shared_ptr<const Decomposition> decomposition, int real_bytes)
    : decomposition_(std::move(decomposition)),
      real_bytes_(real_bytes),
      extents_(with_last_axis(decomposition_->extents)),
      first_mode_(extents_.size(), 0),
      stages_(stages_for(*decomposition_)) {
  const std::int64_t bytes = largest_array(stages_) * 2 * real_bytes;
  work_ = Buffer("fft.work", bytes, local_fft_memory());
  if (ranks().size() > 1) {
    spare_ = Buffer("fft.spare", bytes, local_fft_memory());
    const std::int64_t piece = std::min(bytes, std::max<std::int64_t>(transfer_piece_bytes(), 16));
    outgoing_ = Buffer("fft.outgoing", piece, Memory::message);
    incoming_ = Buffer("fft.incoming", piece, Memory::message);
  }

  const int first_axis = stages_.front().axis;
  const bool planes = !decomposition_->is_split(first_axis) && extents_[first_axis] > 1 && extents_.back() > 1;
  const Shape lengths(extents_.end() - (planes ? 2 : 1), extents_.end());
  real_fft_ = plan_real(real_bytes, product(decomposition_->local) / product(lengths), lengths);
  for (const Stage& stage : stages_) {
    const auto middle = stage.after.begin() + stage.axis;
    const bool needed = *middle > 1 && !(planes && stage.axis == first_axis);
    stage_ffts_.push_back(needed ? plan_complex(real_bytes, product({stage.after.begin(), middle}), *middle,
                                                product({middle + 1, stage.after.end()}))
                                 : nullptr);
    if (decomposition_->is_split(stage.axis))
      first_mode_[stage.traded] =
          share_begin(stage.before[stage.traded], decomposition_->grid[stage.axis], decomposition_->place[stage.axis]);
  }
}

Block Transform::sites() const {
  Shape padded = stages_.front().before;
  padded.back() *= 2;
  return Block::packed(work_.data(), real_bytes_, padded)
      .slice(static_cast<int>(padded.size()) - 1, 0, extents_.back());
}

Block Transform::modes() const { return Block::packed(work_.data(), 2 * real_bytes_, stages_.back().after); }

void Transform::forward() {
  real_fft_->run(work_.data(), Direction::forward);
  for (std::size_t i = 0; i < stages_.size(); ++i) {
    transpose(stages_[i], Direction::forward);
    if (stage_ffts_[i]) stage_ffts_[i]->run(work_.data(), Direction::forward);
  }
}

void Transform::backward() {
  for (std::size_t i = stages_.size(); i-- > 0;) {
    if (stage_ffts_[i]) stage_ffts_[i]->run(work_.data(), Direction::backward);
    transpose(stages_[i], Direction::backward);
  }
  real_fft_->run(work_.data(), Direction::backward);
}

/// An all-to-all between the ranks along one axis, made of pairwise exchanges.
void Transform::transpose(const Stage& stage, Direction direction) {
  const Decomposition& cut = *decomposition_;
  if (!cut.is_split(stage.axis)) return;
  const bool forward = direction == Direction::forward;
  const Block source = Block::packed(work_.data(), 2 * real_bytes_, forward ? stage.before : stage.after);
  const Block target = Block::packed(spare_.data(), 2 * real_bytes_, forward ? stage.after : stage.before);
  const std::int64_t parts = cut.grid[stage.axis];
  const std::int64_t place = cut.place[stage.axis];
  const auto rank_at = [&](std::int64_t distance) {
    Shape steps(cut.axes(), 0);
    steps[stage.axis] = distance;
    return cut.neighbour(steps);
  };
  for (std::int64_t distance = 0; distance < parts; ++distance) {
    const Block outgoing = share_of(source, forward ? stage.traded : stage.axis, parts, (place + distance) % parts);
    const Block incoming =
        share_of(target, forward ? stage.axis : stage.traded, parts, (place + parts - distance) % parts);
    if (distance == 0)
      copy_block(incoming, outgoing);
    else
      exchange(outgoing, rank_at(distance), incoming, rank_at(-distance));
  }
  std::swap(work_, spare_);
}

void Transform::exchange(const Block& outgoing, int to_rank, const Block& incoming, int from_rank) const {
  const int element_bytes = outgoing.element_bytes;
  const std::vector<Piece> sent = transfer_pieces(outgoing.extents, element_bytes);
  const std::vector<Piece> received = transfer_pieces(incoming.extents, element_bytes);
  const Shape nothing(outgoing.extents.size(), 0);
  for (std::size_t i = 0; i < std::max(sent.size(), received.size()); ++i) {
    const bool sending = i < sent.size();
    const bool receiving = i < received.size();
    const Block message = Block::packed(outgoing_.data(), element_bytes, sending ? sent[i].extents : nothing);
    const Block reply = Block::packed(incoming_.data(), element_bytes, receiving ? received[i].extents : nothing);
    if (sending) copy_block(message, outgoing.part(sent[i].begin, sent[i].extents));
    fence();
    MPI_Sendrecv(message.data, static_cast<int>(message.bytes()), MPI_BYTE, sending ? to_rank : MPI_PROC_NULL,
                 transpose_tag, reply.data, static_cast<int>(reply.bytes()), MPI_BYTE,
                 receiving ? from_rank : MPI_PROC_NULL, transpose_tag, ranks().handle(), MPI_STATUS_IGNORE);
    if (receiving) copy_block(incoming.part(received[i].begin, received[i].extents), reply);
  }
}

}  // namespace templat::detail
