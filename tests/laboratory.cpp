#include "laboratory.hpp"

#include <random>

namespace templat::test {
namespace {

using namespace detail;

Block own_part(const Buffer& whole, const Decomposition& lattice, int element_bytes) {
  return Block::packed(whole.data(), element_bytes, lattice.extents).part(lattice.origin, lattice.local);
}

}  // namespace

Laboratory::Laboratory(const std::string& model, const std::string& words, const Communicator& ranks,
                       const std::function<void(Plan&)>& change)
    : simulation(std::make_unique<Run>([&] { return request_run(model, split(words, ";"), ranks); },
                                       SimulationOptions{ranks},
                                       [&](Request& request) {
                                         Plan made = plan_run(request, ranks);
                                         if (change) change(made);
                                         return made;
                                       })) {}

std::vector<NamedBlock> Laboratory::arrays() const {
  if (Follower* const follower = matter->follower()) follower->drift({});
  return matter->state.saved_arrays();
}

Block Laboratory::block(const std::string& name) const {
  for (const NamedBlock& array : arrays())
    if (array.name == name + "(x)") return array.block;
  throw InputError("there is no array ", name);
}

std::vector<std::string> Laboratory::array_names() const {
  std::vector<std::string> names;
  for (const NamedBlock& array : arrays()) names.push_back(array.name.substr(0, array.name.size() - 3));
  return names;
}

std::vector<double> Laboratory::gather(const Block& array) const {
  const Buffer whole("gathered", lattice.sites() * array.element_bytes);
  copy_block(own_part(whole, matter->state.decomposition(), array.element_bytes), array);
  std::vector<double> all;
  if (array.element_bytes == sizeof(float)) {
    const std::vector<float> singles = whole.to_host<float>();
    all.assign(singles.begin(), singles.end());
  } else {
    all = whole.to_host<double>();
  }
  MPI_Allreduce(MPI_IN_PLACE, all.data(), static_cast<int>(all.size()), MPI_DOUBLE, MPI_SUM,
                lattice.communicator().handle());
  return all;
}

void Laboratory::set(const std::string& name, const std::vector<double>& values) const {
  const Block array = block(name);
  const Buffer whole = array.element_bytes == sizeof(float)
                           ? Buffer::from_host("scattered", std::vector<float>(values.begin(), values.end()))
                           : Buffer::from_host("scattered", values);
  copy_block(array, own_part(whole, matter->state.decomposition(), array.element_bytes));
  fence();
}

void Laboratory::fill(const std::string& name, const std::function<double(int, int, int)>& at) const {
  const auto n = static_cast<int>(lattice.extent(0));
  std::vector<double> values(lattice.sites());
  for (int site = 0; site < n * n * n; ++site) values[site] = at(site / (n * n), site / n % n, site % n);
  set(name, values);
}

void Laboratory::randomise(double size) const {
  for (const std::string& name : array_names()) {
    if (contains(name, "GWs")) continue;
    std::mt19937 random(static_cast<unsigned>(hash_text(name)));
    const double mean = name.starts_with("SU2Fld") && name.ends_with("_0") ? 1 : 0;
    fill(name, [&](int, int, int) { return mean + size * (static_cast<double>(random()) / 0x1p31 - 1); });
  }
  for (int axis = 1; axis <= (matter->state.find("SU2Fld_0_1_0") == nullptr ? 0 : 3); ++axis) {
    Table parts(4);
    for (int c = 0; c < 4; ++c) parts[c] = values(concat("SU2Fld_0_", axis, "_", c));
    for (std::size_t site = 0; site < parts[0].size(); ++site) {
      const double norm = std::hypot(std::hypot(parts[0][site], parts[1][site]), parts[2][site], parts[3][site]);
      for (int c = 0; c < 4; ++c) parts[c][site] /= norm;
    }
    for (int c = 0; c < 4; ++c) set(concat("SU2Fld_0_", axis, "_", c), parts[c]);
  }
}

std::vector<double> Laboratory::row(const std::string& series) {
  Averages measured = averages();
  measured.rows.push_back({"energies", measured.energies});
  for (const Quantity& term : measured.last_energies) measured.rows.back().quantities.push_back(term);
  std::vector<double> numbers;
  for (const Row& each : measured.rows)
    for (const Quantity& quantity : each.quantities)
      if (each.series == series) numbers.push_back(quantity.value);
  return numbers;
}

SpectrumSet Laboratory::spectra(const std::string& name) {
  for (const SpectrumSet& set : spectra())
    if (set.id.name == name) return set;
  throw InputError("there is no spectrum ", name);
}

}  // namespace templat::test
