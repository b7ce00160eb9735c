#include "templat/cosmology/measure/spectra_out.hpp"

#include "templat/cosmology/matter.hpp"
#include "templat/cosmology/measure/helicities.hpp"
#include "templat/io/text.hpp"

namespace templat::detail {

Spectrum SpectraOut::of(const std::string& array, const std::string& name, const std::string& unit) {
  return named(matter_.bench().spectrum_of({matter_.state.place_of(array).array()}, 0, 1, 1), name, unit);
}

std::array<Spectrum, 2> SpectraOut::split(const std::array<std::string, 3>& arrays,
                                          const std::array<std::string, 2>& names, const std::string& unit) {
  Workbench& bench = matter_.bench();
  std::vector<Block> parts(3);
  for (int d = 0; d < 3; ++d)
    parts[matter_.universe.geometry.axis_of_part(d)] = matter_.state.work_space(arrays[d])->owned();
  split_along_k(bench, parts);
  return {named(bench.meter.measure(bench.transform, ModePart::real), names[0], unit),
          named(bench.meter.measure(bench.transform, ModePart::imaginary), names[1], unit)};
}

void SpectraOut::add(const std::string& name, std::vector<Spectrum> columns) {
  const std::vector<std::string>& declared = matter_.outputs.spectra;
  if (std::count(declared.begin(), declared.end(), name) == 0 ||
      !std::all_of(columns.begin(), columns.end(), [](const Spectrum& column) { return is_name(column.name); }))
    throw InputError("a sector measures the spectra ", quote(name),
                     ". Declare them first, with add_spectra, and name their columns with letters, digits and _.");
  spectra_.sets.push_back(matter_.bench().set_of(name, std::move(columns)));
}

double SpectraOut::value(const std::string& series, const std::string& column) const {
  for (const Row& row : spectra_.rows)
    for (const Quantity& quantity : row.quantities)
      if (row.series == series && quantity.name == column) return quantity.value;
  return NAN;
}

}  // namespace templat::detail
