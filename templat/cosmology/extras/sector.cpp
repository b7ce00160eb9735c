#include "templat/cosmology/extras/sector.hpp"

#include "templat/cosmology/extras/site_formula.hpp"
#include "templat/cosmology/scalars/diagnostics.hpp"
#include "templat/lattice/reductions.hpp"

namespace templat::detail {
namespace {

using Kind = Observable::Kind;

class ExtrasSector final : public Sector {
 public:
  ExtrasSector(Workbench& bench, Singlets& singlets, const Sectors& sectors)
      : Sector(bench), singlets_(singlets), sectors_(sectors) {}

  void start(double a, double /*a_dot*/) override {
    for (const ExtraStart& extra : physics_.extras.starts) add_to_start(bench_, singlets_, extra, a);
  }
  std::vector<NamedBlock> state() override { return {}; }

  void add_names(OutputNames& names) const override {
    for (const Observable& each : physics_.extras.observables) {
      if (each.kind == Kind::spectrum) names.spectra.push_back({series_of(each), physics_.spectra.unbinned});
      if (each.kind < Kind::spectrum) names.series.push_back(series_of(each));
    }
  }

  void add_diagnostics(const Averages& /*averages*/, const Moment& moment, std::vector<Row>& rows) override {
    std::map<std::string, Row> means;
    for (const Observable& each : physics_.extras.observables) {
      if (each.kind >= Kind::spectrum) continue;
      write(each, moment);
      if (each.kind != Kind::mean) {
        const bool extremes = each.kind == Kind::extremes;
        add_distribution(each.name, "", bench_.transform.sites(), extremes,
                         extremes ? 0 : physics_.extras.histogram_bins, physics_, *bench_.lattice, rows);
        continue;
      }
      double mean = mean_of_sites();
      if (each.mask) {
        write_formula(bench_, *each.mask, numbers_at(moment), &sectors_, moment);
        mean /= mean_of_sites();
      }
      means.try_emplace(each.mean_series, Row{each.mean_series})
          .first->second.quantities.push_back({each.name, "", mean});
    }
    for (const auto& [series, row] : means) rows.push_back(row);
  }

  void add_spectra(const Moment& moment, const Background& /*background*/, Spectra& spectra) override {
    for (const Observable& each : physics_.extras.observables) {
      if (each.kind != Kind::spectrum) continue;
      write(each, moment);
      spectra.sets.push_back({{series_of(each), physics_.spectra.unbinned},
                              bench_.meter.bins(),
                              {named(bench_.spectrum_of_sites(), "power", "")}});
    }
  }

  void snapshot(const std::string& label, const Moment& moment, const TakeArray& take) override {
    for (const Observable& each : physics_.extras.observables) {
      if (each.kind != Kind::snapshot || label != observable_label + each.name) continue;
      write(each, moment);
      take({each.name, bench_.transform.sites()});
    }
  }

 private:
  static std::string series_of(const Observable& each) {
    return each.kind == Kind::mean ? each.mean_series
                                   : (each.kind == Kind::extremes    ? "extremes_"
                                      : each.kind == Kind::histogram ? "histogram_"
                                                                     : observable_label) +
                                         each.name;
  }

  static std::map<std::string, double> numbers_at(const Moment& moment) { return {{"t", moment.t}, {"a", moment.a}}; }

  void write(const Observable& each, const Moment& moment) {
    write_formula(bench_, each.formula, numbers_at(moment), &sectors_, moment, each.mask ? &*each.mask : nullptr);
  }

  double mean_of_sites() {
    const Block sites = bench_.transform.sites();
    ExactSums& sums = ExactSums::reusable(1);
    const auto add_as = [&]<typename T>(T /*type*/) {
      add_over_sites<1>("observable.mean", Box<3>{{}, to_index<3>(sites.extents)},
                        AsTerm<ArrayReader<T, 3>>{{reinterpret_cast<const T*>(sites.data), to_index<3>(sites.strides)}},
                        sums.sink());
    };
    sites.element_bytes == sizeof(float) ? add_as(0.0F) : add_as(0.0);
    return sums.collect(bench_.lattice->ranks)[0] / physics_.geometry.sites();
  }

  Singlets& singlets_;
  const Sectors& sectors_;
};

}  // namespace

std::unique_ptr<Sector> make_extras_sector(Workbench& bench, Singlets& singlets, const Sectors& sectors) {
  return std::make_unique<ExtrasSector>(bench, singlets, sectors);
}

}  // namespace templat::detail
