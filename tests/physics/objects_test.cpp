// Catalogues of objects and of loops.

#include <numeric>
#include <random>

#include "laboratory.hpp"
#include "physics/model_words.hpp"
#include "support.hpp"
#include "templat/physics/objects/binned_sum.hpp"

namespace templat::test {
namespace {

using std::numbers::pi;
using Point = std::array<int, 3>;

enum ObjectColumn {
  object_t,
  object_id,
  object_parent,
  object_sites,
  object_volume,
  object_wraps,
  object_x,
  object_radius = 9,
  object_integral
};

Table listing_of(const std::string& model, const std::string& words, const std::string& file) {
  const Scratch scratch;
  simulate(model, concat(words, ";dt=0.01;tMax=0;outputfile=", scratch.path())).finish();
  return contents(scratch.path(file)).empty() ? Table() : read_table(scratch.path(file));
}

/// An independent catalogue, by a flood fill of the whole lattice on one rank.
class FloodFill {
 public:
  FloodFill(int side, int dimensions)
      : side_(side), dimensions_(dimensions), ids_(std::lround(std::pow(side, dimensions))) {}

  /// The rows for the sites where `field` is positive, with the weight field - 0.2 and the integral of the field.
  Table next(const std::vector<double>& field, int least_sites) {
    std::vector<std::vector<int>> objects;
    Table rows;
    seen_.clear();
    for (int site = 0; site < std::ssize(field); ++site) {
      if (!(field[site] > 0) || seen_.contains(site)) continue;
      int wraps = 0;
      const std::vector<int> sites = fill_from(site, field, wraps);
      if (std::ssize(sites) < least_sites) continue;
      objects.push_back(sites);
      rows.push_back(row_of(sites, field, wraps));
    }
    give_ids(objects, rows);
    return rows;
  }

  [[nodiscard]] const std::vector<double>& ids() const { return ids_; }

 private:
  [[nodiscard]] int index_of(const Point& point) const {
    int index = 0;
    for (int d = 0; d < dimensions_; ++d) index = index * side_ + (point[d] % side_ + side_) % side_;
    return index;
  }

  std::vector<int> fill_from(int first, const std::vector<double>& field, int& wraps) {
    for (int d = dimensions_ - 1, rest = first; d >= 0; --d, rest /= side_) seen_[first][d] = rest % side_;
    std::vector<int> sites{first};
    for (std::size_t next = 0; next < sites.size(); ++next)
      for (int step = 0; step < 2 * dimensions_; ++step) {
        Point point = seen_[sites[next]];
        point[step / 2] += step % 2 == 0 ? 1 : -1;
        if (!(field[index_of(point)] > 0)) continue;
        const auto [found, is_new] = seen_.try_emplace(index_of(point), point);
        if (is_new) sites.push_back(index_of(point));
        for (int d = 0; d < 3; ++d) wraps |= found->second[d] == point[d] ? 0 : 1 << d;
      }
    return sites;
  }

  std::vector<double> row_of(const std::vector<int>& sites, const std::vector<double>& field, int wraps) {
    const auto weighted_mean = [&](const std::function<double(const Point&)>& value) {
      std::array<double, 2> sums{};
      for (const int site : sites)
        sums = {sums[0] + std::max(field[site] - 0.2, 0.0) * value(seen_[site]),
                sums[1] + std::max(field[site] - 0.2, 0.0)};
      return wraps == 0 ? sums[0] / sums[1] : NAN;
    };
    const auto count = static_cast<double>(sites.size());
    std::vector<double> row{0, 0, 0, count, count, 1.0 * wraps, 0, 0, 0, 0, 0};
    for (int d = 0; d < dimensions_; ++d) {
      const double centre = weighted_mean([&](const Point& point) { return point[d]; });
      row[object_x + d] = centre;
      row[object_radius] += weighted_mean([&](const Point& point) { return std::pow(point[d] - centre, 2); });
    }
    row[object_radius] = std::sqrt(row[object_radius]);
    for (const int site : sites) row[object_integral] += field[site];
    return row;
  }

  void give_ids(const std::vector<std::vector<int>>& objects, Table& rows) {
    std::map<double, std::pair<int, std::size_t>> heirs;  // The largest overlap with each parent, and its row.
    for (std::size_t r = 0; r < rows.size(); ++r) {
      std::map<double, int> overlaps;
      for (const int site : objects[r]) ++overlaps[ids_[site]];
      int most = 0;
      for (const auto& [id, sites] : overlaps)
        if (id > 0 && sites > most) std::tie(rows[r][object_parent], most) = std::pair(id, sites);
      if (auto& heir = heirs[rows[r][object_parent]]; most > heir.first) heir = {most, r};
    }
    std::fill(ids_.begin(), ids_.end(), 0);
    for (std::size_t r = 0; r < rows.size(); ++r) {
      const double parent = rows[r][object_parent];
      rows[r][object_id] = parent > 0 && heirs[parent].second == r ? parent : ++last_id_;
      for (const int site : objects[r]) ids_[site] = rows[r][object_id];
    }
  }

  int side_;
  int dimensions_;
  std::map<int, Point> seen_;  ///< Where each site lies when its object is unwrapped.
  std::vector<double> ids_;
  double last_id_ = 0;
};

/// With dx = 1. The centres are compared around the box.
int mismatches(const Table& found, const Table& expected, double side) {
  int count = found.size() == expected.size() ? 0 : 1000;
  for (std::size_t r = 0; r < std::min(found.size(), expected.size()); ++r)
    for (int c = object_id; c <= object_integral; ++c) {
      const bool is_position = c >= object_x && c < object_radius;
      const double apart =
          is_position ? std::remainder(found[r][c] - expected[r][c], side) : found[r][c] - expected[r][c];
      const bool is_inside = !is_position || (found[r][c] >= 0 && found[r][c] < side);
      count += (std::abs(apart) < 1e-6 && is_inside) || (std::isnan(found[r][c]) && std::isnan(expected[r][c])) ? 0 : 1;
    }
  return count;
}

}  // namespace

TEST_CASE("a ball across the corners of the box is one object, and a slab wraps") {
  const std::string words = at_rest::free + at_rest::box;
  const double dx = pi / 8;
  const Table ball = listing_of(
      "free", words + "objects.o=min(x,L-x)^2+min(y,L-y)^2+min(z,L-z)^2<10.5*dx^2;objectIntegrals.o=2, cos(x)^0",
      "objects_o.txt");
  REQUIRE(ball.size() == 1);
  CHECK(std::vector(ball[0].begin(), ball[0].begin() + object_volume) == std::vector<double>{0, 1, 0, 147});
  CHECK(std::vector(ball[0].begin() + object_wraps, ball[0].begin() + object_radius) == std::vector<double>(4, 0));
  CHECK(ball[0][object_radius] == near(2.539484 * dx, 1e-6));
  CHECK(ball[0][object_volume] == near(147 * std::pow(dx, 3), 1e-14));
  CHECK(ball[0][object_integral] == near(2 * ball[0][object_integral + 1], 1e-14));

  const Table slab = listing_of("free", words + "objects.o=cos(x)>0.5", "objects_o.txt");
  CHECK((slab.size() == 1 && slab[0][object_wraps] == 6 && std::isnan(slab[0][object_x] + slab[0][object_radius])));
  CHECK(listing_of("free", words + "dimensions=2;objects.o=cos(x)>0.5", "objects_o.txt")[0][object_wraps] == 2);
  CHECK(listing_of("free", words + "objects.o=cos(x)>0.5", "average_objects_o.txt") == Table{{0, 1, 5.0 / 16}});
  CHECK(listing_of("free", words + "objects.o=-1", "average_objects_o.txt") == Table{{0, 0, 0}});
}

TEST_CASE(
    "catalogues of random fields are those of a flood fill, with their parents, their ids and the labels of the "
    "sites") {
  int objects = 0;
  // The shares lie on both sides of the point at which one region first reaches through the box.
  for (const auto& [dimensions, side, share, precision] : {std::tuple{3, 9, 0.25, "double"},
                                                           {3, 8, 0.36, "float"},
                                                           {3, 4, 0.5, "double"},
                                                           {2, 21, 0.55, "double"},
                                                           {2, 12, 0.64, "double"},
                                                           {1, 40, 0.7, "double"}}) {
    const int least_sites = 1 + side % 2;
    Laboratory lab(
        "free", concat(at_rest::free,
                       "dx=1;dt=0.1;objects.o=scalar_0;objectWeight.o=scalar_0-0.2;objectIntegrals.o=scalar_0;N=", side,
                       ";dimensions=", dimensions, ";objectMinSites.o=", least_sites, ";precision=", precision));
    FloodFill flood(side, dimensions);
    std::mt19937 random(side);
    std::vector<double> field(flood.ids().size());
    for (int round = 0; round < 6; ++round) {
      // A quarter of the sites change each time, so that objects split, merge and are born.
      for (double& value : field)
        if (round == 0 || random() % 4 == 0)
          value = (random() % 1000 < 1000 * share ? 1.0 : -1.0) * static_cast<double>(1 + random() % 64) / 64;
      lab.set("scalar_0", field);
      const detail::Listing listing = lab.matter->record({0, 0, 0.1, true}, {}).listings.at(0);
      std::vector<std::int64_t> counts(lab.lattice.communicator().size() + 1);
      counts[lab.lattice.communicator().rank() + 1] = std::ssize(listing.values) / 10;
      lab.lattice.communicator().sum(counts);
      std::partial_sum(counts.begin(), counts.end(), counts.begin());
      Table own;
      for (auto row = listing.values.begin(); row != listing.values.end(); row += 10) {
        own.emplace_back(row, row + 10);
        own.back().insert(own.back().begin(), 0);
      }
      const Table expected = flood.next(field, least_sites);
      REQUIRE(counts.back() == std::ssize(expected));
      const auto first = expected.begin() + counts[lab.lattice.communicator().rank()];
      CHECK(mismatches(own, {first, first + std::ssize(own)}, side) == 0);
      CHECK(lab.values("objects.o") == flood.ids());
      objects += static_cast<int>(expected.size());
    }
  }
  CHECK(objects > 300);
}

TEST_CASE("every other site may be an object, and its rows reach the file in pieces") {
  const SmallTransfers small(1024);
  const Table rows = listing_of("free", at_rest::free + "N=40;dx=1;objects.o=cos(pi*(x+y+z))", "objects_o.txt");
  REQUIRE(rows.size() == 32000);
  int wrong = 0;
  for (int r = 0; r < 32000; ++r) {
    const double site = 1600 * rows[r][object_x] + 40 * rows[r][object_x + 1] + rows[r][object_x + 2];
    wrong += rows[r][object_id] == r + 1 && std::floor(site / 2) == r && rows[r][object_radius] == 0 ? 0 : 1;
  }
  CHECK(wrong == 0);
}

TEST_CASE("loops have their lengths and sizes, and strings that meet are one") {
  const std::string words = at_rest::free + at_rest::box + "loops.s=true;strings.s=";
  const double dx = pi / 8;
  const Table ring = listing_of("free", words + "cos(x)+cos(y)+cos(z)-2.1, sin(z-0.1)", "loops_s.txt");
  REQUIRE(ring.size() == 1);
  CHECK((ring[0][1] == 28 && ring[0][3] == 0 && ring[0][4] == 0 && ring[0][5] == 0 && ring[0][6] == 0));
  CHECK(ring[0][2] == near(28 * 2 * dx / 3, 1e-14));
  CHECK(ring[0][7] == near(dx / 2, 1e-14));
  CHECK(ring[0][8] == near(3.453776 * dx, 1e-6));

  const Table straight = listing_of("free", words + "sin(x-0.1), sin(y-0.1)", "loops_s.txt");
  CHECK(column(straight, 1) == std::vector<double>(4, 16));
  CHECK(column(straight, 3) == std::vector<double>(4, 4));
  // Strings along z and along y cross, where F1 = 0 on the planes x = 0.1 and x = 0.1 + pi.
  const Table crossing = listing_of("free", words + "sin(x-0.1), sin(y-0.15)*sin(z-0.2)", "loops_s.txt");
  CHECK(column(crossing, 1) == std::vector<double>(2, 64));
  CHECK(column(crossing, 3) == std::vector<double>(2, 6));
  CHECK(column(crossing, 4) == std::vector<double>(2, 4));
}

TEST_CASE("catalogues are the same on one rank and on several, and across a resume") {
  const Scratch scratch;
  const std::string words =
      "N=13;lSide=9;lcorr=0.8;baseSeed=3;doDiffusion=false;t0=4;tRP0=4;dt=0.05;tOutputObjects=0.25;strings.s=complex_0;"
      "loops.s=true;objects.o=rho>1.5*mean(rho);objectWeight.o=rho;objectIntegrals.o=rho, s_core;outputfile=";
  run("defects_U1LocalStrings", words + scratch.path("broken/") + ";tMax=5.1;tBackupFreq=0.9");
  resume(scratch.path("broken/defects_U1LocalStrings_backup.h5"), "tMax=6");
  Communicator().on_root([&] { run("defects_U1LocalStrings", words + scratch.path("whole/") + ";tMax=6", alone()); });
  for (const char* name : {"objects_o.txt", "average_objects_o.txt", "loops_s.txt", "average_loops_s.txt"})
    CHECK_MESSAGE(contents(scratch.path(concat("broken/", name))) == contents(scratch.path(concat("whole/", name))),
                  name);
  const std::vector<double> parents = column(read_table(scratch.path("whole/objects_o.txt")), object_parent);
  CHECK(std::count(parents.begin(), parents.end(), 0) < std::ssize(parents) - 20);
  // The loops hold all of the string.
  const std::vector<double> loops = read_table(scratch.path("whole/average_loops_s.txt")).back();
  CHECK(loops[2] + loops[3] == near(read_table(scratch.path("whole/average_defects_s.txt")).back()[1], 1e-13));
}

TEST_CASE("a binned sum is the same in any order, and as accurate as its largest term") {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    std::vector<double> terms(40);
    long double exact = 0;
    double largest = 0;
    for (double& term : terms) {
      term = std::ldexp(static_cast<double>(random()) - 0x1p31, static_cast<int>(random() % 90) + 9 * round - 1000);
      exact += term;
      largest = std::max(largest, std::abs(term));
    }
    detail::BinnedSum whole;
    for (const double term : terms) whole.add(term);
    std::shuffle(terms.begin(), terms.end(), random);
    std::array<detail::BinnedSum, 2> halves;
    for (const double term : terms) halves.at(random() % 2).add(term);
    halves[1].add(halves[0]);
    CHECK(halves[1].value() == whole.value());
    CHECK(std::abs(whole.value() - exact) < 2e-15 * largest);
  }
}

TEST_CASE("a formula without a value is reported, whichever measurement holds it") {
  const Scratch scratch;
  Simulation run = simulate(
      "two_fields", at_rest::two_fields +
                        "N=4;dx=1;dt=0.1;tMax=0.1;start.p1=cos(pi*x/"
                        "2);objects.bad=log(p1)+9;objects.good=1;objectIntegrals.good=sqrt(p1);"
                        "objectWeight.good=sqrt(p1);strings.s=p2, "
                        "sqrt(p1);walls.w=p1;core.w=sqrt(p1);correlator.c=log(p1);correlatorTimes=0;outputfile=" +
                        scratch.path(""));
  run.finish();
  for (const char* key :
       {"objects.bad", "objectIntegrals.good", "objectWeight.good", "strings.s", "core.w", "correlator.c"})
    CHECK_MESSAGE(has_warned(run, concat(key, " has no value")), key);
  CHECK(!has_warned(run, "objects.good"));
}

TEST_CASE("catalogues that cannot work are refused with the reason") {
  std::string too_many = "objects.o=1;objectIntegrals.o=x";
  for (int i = 0; i < 16; ++i) too_many += ", x";
  check_refusals("two_fields", at_rest::two_fields + "N=4;dx=1;dt=0.1",
                 {{too_many, "limit of 16 formulas"},
                  {"objectWeight.o=rho", "needs a key objects with the name 'o'"},
                  {"objects.o=rho>limit", "'limit' is not known"},
                  {"objects.o=1;objectMinSites.o=0", "must be from 1"},
                  {"objects.o=1;tOutputObjects=0.01", "shorter than dt"},
                  {"walls.w=p1;loops.w=true", "strings.w"},
                  {"strings.s=p1, p2;loops.s=true;dimensions=2", "three dimensions"}});
}

}  // namespace templat::test
