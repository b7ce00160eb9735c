#pragma once

namespace templat {
namespace detail {

enum class Kernels { no, yes };

}  // namespace detail

/// Starts MPI and Kokkos, unless the program already has, and stops what it started.
/// Make one at the top of `main`; it must outlive every field. Removes --kokkos-... from the arguments.
class Runtime {
 public:
  Runtime(int& argc, char**& argv) : Runtime(argc, argv, detail::Kernels::yes) {}
  /// For the library's own use.
  Runtime(int& argc, char**& argv, detail::Kernels kernels);
  ~Runtime();
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;

 private:
  bool started_mpi_ = false;
  bool started_kokkos_ = false;
};

}  // namespace templat
