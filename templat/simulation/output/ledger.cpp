#include "templat/simulation/output/ledger.hpp"

#include <sstream>

#include "templat/core/errors.hpp"
#include "templat/io/text.hpp"

namespace templat::detail {

Ledger Ledger::from_text(const std::string& text) {
  Ledger ledger;
  for (const std::string& line : split_lines(text)) {
    std::istringstream words(line);
    std::string kind;
    std::string name;
    std::string dataset;
    words >> kind >> name;
    if (kind == "text")
      words >> ledger.texts[name].bytes >> ledger.texts[name].hash;
    else if (kind == "hdf5")
      ledger.tables.try_emplace(name);
    else if (kind == "snapshot")
      words >> ledger.last_snapshots[name];
    else if (kind == "owned")
      ledger.owned.insert(name);
    else if (kind == "appended")
      words >> ledger.appended.emplace();
    else if (words >> dataset)
      words >> ledger.tables[name][dataset].rows >> ledger.tables[name][dataset].hash;
    if (!words || name.find('/') != std::string::npos)
      throw InputError("the checkpoint's list of outputs is damaged at ", quote(line), ". Use another copy.");
  }
  return ledger;
}

std::string Ledger::text() const {
  std::string lines = concat("appended runs ", appended.value_or(0), "\n");
  for (const std::string& name : owned) lines += concat("owned ", name, "\n");
  for (const auto& [name, mark] : texts) lines += concat("text ", name, " ", mark.bytes, " ", mark.hash, "\n");
  for (const auto& [name, datasets] : tables) {
    lines += concat("hdf5 ", name, "\n");
    for (const auto& [dataset, mark] : datasets)
      lines += concat("rows ", name, " ", dataset, " ", mark.rows, " ", mark.hash, "\n");
  }
  for (const auto& [name, dataset] : last_snapshots) lines += concat("snapshot ", name, " ", dataset, "\n");
  return lines;
}

}  // namespace templat::detail
