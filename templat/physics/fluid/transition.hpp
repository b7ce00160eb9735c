#pragma once

#include "templat/physics/fluid/fluid.hpp"
#include "templat/physics/fluid/nucleation.hpp"

namespace templat_fluid {

/// A first-order transition, with walls of a given speed or with those of a scalar. All of it is collective.
class Transition {
 public:
  /// The list of the state with the time and the coordinates of each bubble that was kept.
  static constexpr const char* bubbles = "bubbles";

  struct Walls {
    double broken;  ///< The share of the box that lies behind them.
    double speed;
  };

  virtual ~Transition() = default;

  /// Once the fluid has started.
  virtual void start(const Instant& now) = 0;
  /// Whether bubbles are due at the step at that time. `insert` returns whether it has kept any.
  [[nodiscard]] virtual bool is_due(double /*t*/) const { return false; }
  virtual bool insert(const Instant& /*now*/) { return false; }
  /// Also leaves the broken share of each cell in the first array of work space.
  [[nodiscard]] virtual Walls measure(const Instant& now) const = 0;

  [[nodiscard]] double bubbles_until(double t) const {
    const std::vector<double>& rows = state_.list(bubbles);
    double count = 0;
    for (std::size_t at = 0; at < rows.size() && rows[at] <= t + 1e-9 * universe_.dt; at += 1 + dimensions()) ++count;
    return count;
  }

 protected:
  explicit Transition(SectorSetup& setup) : state_(setup.state), universe_(setup.universe) {
    setup.add_written_list(bubbles, bubble_columns(universe_.geometry, false));
  }

  void keep(const std::vector<Bubble>& kept) {
    std::vector<double>& rows = state_.list_to_change(bubbles);
    for (const Bubble& bubble : kept) {
      rows.push_back(bubble.t);
      rows.insert(rows.end(), bubble.position.begin(), bubble.position.begin() + dimensions());
    }
  }

  /// For the time of the last candidate of an exponential nucleation.
  void watch_last_candidate(const Instant& then) const {
    if (const double broken = measure(then).broken; broken < 0.99)
      warn(concat("the candidates for bubbles run out at t = ", then.t, ", when only ", broken,
                  " of the box is broken, so later bubbles are missing. Lower wallSpeed to the true speed of the "
                  "walls, which draws more."));
  }

 private:
  [[nodiscard]] int dimensions() const { return universe_.geometry.dimensions; }

  State& state_;
  const Universe& universe_;
};

}  // namespace templat_fluid
