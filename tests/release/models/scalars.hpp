#pragma once

/// Where the potential of phi is least.
inline constexpr double centre_of_well = 0.25;
