#pragma once

// The keys of the models of inflation in the tests. The values that the tests expect of them come from solvers that do
// not use the mass matrix of gravity: they solve the curvature's own equation, or work in the Newtonian gauge.

#include <string>

namespace templat::test::inflating {

inline const std::string efolds = "clock=efolds;dt=0.01;baseSeed=1;";
/// V = phi^2 / 2.
inline const std::string quadratic = efolds + "m2=1;initial_amplitudes=17*m_p;";
inline const std::string slow_roll = quadratic + "startEfoldsBeforeEnd=20;kIROverH=10;vacuumAmplitudes=fixed;";
/// V = 1, on which a moving field comes to rest.
inline const std::string flat = efolds + "V0=1;initial_amplitudes=0;kCutOff=0;kIR=1e-3;tMax=0;deltaN=true;";
inline const std::string starobinsky = efolds + "plateau=1;m=3.1e13;tMax=9;kIROverH=10;laplacianOrder=4;N=32;";
inline const std::string ultra_slow_roll =
    starobinsky + "bump=6.75e-4;initial_amplitudes=1.2175e19;startEfoldsBeforeEnd=36.5;";

}  // namespace templat::test::inflating
