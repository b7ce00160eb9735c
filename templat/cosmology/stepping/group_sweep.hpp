#pragma once

// Runs a sector's kick on its group of arrays, with the halo exchange, and in a fused pass with the drift before it or
// the Runge-Kutta update after it. A CPU does those in place, as stages of one pipeline, which may hold several steps.
// On a GPU the kernel does them itself, from one copy of the state to the other.

#include <variant>

#include "templat/cosmology/stepping/pass.hpp"
#include "templat/lattice/row_pipeline.hpp"

namespace templat::detail {

using BoxLaunch = std::function<void(TuningContext&, const Box<3>&)>;
/// A kernel with its coefficients, ready to run.
using KickKernel = std::variant<RowStage, BoxLaunch>;

/// Everything here is collective.
class GroupSweep {
 public:
  /// What the sector tells about its kick.
  struct Setting {
    std::string name;  ///< For the tuner, as is the next.
    std::string problem;
    bool marches;   ///< Its kernels are the GPU's.
    Ghosts ghosts;  ///< Those that it reads.
    /// For fields that do not simply drift: the stages that move them in a fused pass on a CPU, and their drift on some
    /// sites into the second copy on a GPU.
    std::function<std::vector<RowStage>(const Pass&)> own_stages;
    std::function<void(const Drifts&, const Box<3>&)> own_drift;
  };

  GroupSweep(State& state, ArrayGroup& group, Setting setting)
      : state_(state), group_(group), setting_(std::move(setting)) {}

  [[nodiscard]] bool fuses(const Pass& pass) const;
  /// With the ghosts of the group's scratch arrays too.
  void take(const Pass& pass, const std::function<KickKernel(const KernelPass&)>& kernel_for);
  /// Takes the passes that have waited.
  void catch_up();

  /// Exchanges the two copies of the state, after a kernel has written the second.
  void take_copies();

 private:
  [[nodiscard]] Storages arrays_read(bool with_momenta) const;
  [[nodiscard]] TuningContext begin_tuning(const Pass& pass) const;
  void take_rows(const Pass& pass, RowStage kick);
  void run_stages(TuningContext& tuning, const std::vector<RowStage>& stages, int drifts);

  State& state_;
  ArrayGroup& group_;
  Setting setting_;
  std::vector<std::vector<RowStage>> waiting_;
};

/// Takes `count` steps in passes of one of the `depths`, which the tuner chooses. The default comes first, and 1 is
/// among them. take(tuning, first, depth) makes one pass.
void take_in_passes(const State& state, const std::string& problem, int count, std::vector<int> depths,
                    const std::function<void(TuningContext&, int first, int depth)>& take);

/// The depths of a CPU's passes.
inline std::vector<int> pipeline_depths() { return {2, 4, 1}; }

/// The name that tuningPin knows.
inline constexpr const char* steps_kernel = "steps";

}  // namespace templat::detail
