#pragma once

// The parts of charged scalars and of gauge fields, by the names that formulas and starts know them by.

#include "templat/cosmology/sector_setup.hpp"
#include "templat/physics/gauge/gauge_fields.hpp"

namespace templat::detail {

struct FieldPart {
  std::string name;
  int array;  ///< Its position among the fields, and that of its momentum.
  int momentum;
  int scalar = -1;     ///< The variable that it belongs to, if it is no gauge field.
  int link_axis = -1;  ///< If it is one.
  /// It is a potential C of SU(2). Its array is then a part of the link exp(-i g dx C sigma / 2).
  bool is_colour = false;
};

/// Such as psi_re, Phi_im2, U1_0_Ax and SU2_C1z.
std::vector<FieldPart> parts_of(const GaugeFields& fields);

/// The time derivative of a part over its momentum, but for any kinetic function.
double velocity_of(const GaugeFields& fields, const FieldPart& part, double a);

/// Offers those names to formulas, with the phases of the complex scalars and all their time derivatives.
void add_part_names(SectorSetup& setup, const GaugeFields& fields);

/// Replaces each link, whose last three parts hold C, with exp(-i g dx C sigma / 2).
void make_links_from_potentials(const GaugeFields& fields);

}  // namespace templat::detail
