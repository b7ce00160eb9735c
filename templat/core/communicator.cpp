#include "templat/core/communicator.hpp"

#include <algorithm>

#include "templat/core/errors.hpp"

namespace templat {
namespace {

void all_reduce(std::span<std::int64_t> values, MPI_Op operation, const Communicator& ranks) {
  if (ranks.size() == 1) return;
  constexpr std::size_t piece = std::size_t{1} << 24;  // MPI counts are 32-bit.
  for (std::size_t done = 0; done < values.size(); done += piece)
    MPI_Allreduce(MPI_IN_PLACE, &values[done], static_cast<int>(std::min(piece, values.size() - done)), MPI_INT64_T,
                  operation, ranks.handle());
}

}  // namespace

Communicator::Communicator(MPI_Comm handle) : handle_(std::make_shared<MPI_Comm>(handle)) {
  MPI_Comm_rank(handle, &rank_);
  MPI_Comm_size(handle, &size_);
}

Communicator Communicator::owning(MPI_Comm handle) {
  Communicator result(handle);
  result.handle_.reset(new MPI_Comm(handle), [](MPI_Comm* owned) {
    int finalized = 0;
    MPI_Finalized(&finalized);
    if (finalized == 0) MPI_Comm_free(owned);
    delete owned;
  });
  return result;
}

Communicator Communicator::split(int group) const {
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm_split(handle(), group, rank_, &part);
  return owning(part);
}

Communicator Communicator::node() const {
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm_split_type(handle(), MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &part);
  return owning(part);
}

void Communicator::barrier() const { MPI_Barrier(handle()); }
void Communicator::sum(std::span<std::int64_t> values) const { all_reduce(values, MPI_SUM, *this); }
void Communicator::max(std::span<std::int64_t> values) const { all_reduce(values, MPI_MAX, *this); }

double Communicator::max(double value) const {
  if (size_ > 1) MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, handle());
  return value;
}

void Communicator::broadcast(std::string& text, int root) const {
  int length = static_cast<int>(text.size());
  MPI_Bcast(&length, 1, MPI_INT, root, handle());
  text.resize(length);
  MPI_Bcast(text.data(), length, MPI_CHAR, root, handle());
}

void Communicator::together(const std::function<void()>& work) const {
  constexpr char input_error = 'i';
  constexpr char run_error = 'r';
  std::string failure;
  try {
    work();
  } catch (const InputError& error) {
    failure = detail::concat(input_error, error.what());
  } catch (const std::exception& error) {
    failure = detail::concat(run_error, error.what());
  }
  int first_failed = failure.empty() ? size_ : rank_;
  MPI_Allreduce(MPI_IN_PLACE, &first_failed, 1, MPI_INT, MPI_MIN, handle());
  if (first_failed == size_) return;
  broadcast(failure, first_failed);
  if (failure.front() == input_error) throw InputError(failure.substr(1));
  throw RunError(failure.substr(1));
}

bool Communicator::root_finds(const std::function<bool()>& look) const {
  bool found = false;
  on_root([&] { found = look(); });
  return max(found ? 1 : 0) > 0;
}

void Communicator::on_root(const std::function<void()>& work) const {
  together([&] {
    if (rank_ == 0) work();
  });
}

}  // namespace templat
