#include "templat/cosmology/potential_table.hpp"

namespace templat::detail {

TableData::TableData(std::vector<double> first, const std::vector<double>& second,
                     const std::vector<std::vector<double>>& values)
    : first_(std::move(first)),
      on_host_(spline_knots(first_, values[0])),
      on_device_(Buffer::from_host("table", on_host_)) {
  for (std::size_t i = 0; i < first_.size() && !second.empty(); ++i) {
    std::vector<double> column(second.size());
    for (std::size_t j = 0; j < second.size(); ++j) column[j] = values[j][i];
    along_second_.push_back(spline_knots(second, column));
  }
  constexpr double cells_for_knot = 4;
  const double per_width = cells_for_knot * static_cast<double>(first_.size()) / (first_.back() - first_.front());
  cells = {first_.front(), std::isfinite(per_width) ? per_width : 0};
  for (int knot = 0; knot < std::ssize(first_); ++knot) guide.resize(cells.of(first_[knot]) + 1, std::max(knot - 1, 0));
  guide.push_back(static_cast<int>(first_.size()) - 1);
  guide_on_device = Buffer::from_host("table.guide", guide);
}

void TableData::move_to(double second) {
  if (along_second_.empty()) return;
  std::vector<double> values;
  values.reserve(first_.size());
  for (const std::vector<Knot>& knots : along_second_)
    values.push_back(knots.front().x <= second && second <= knots.back().x
                         ? spline_at(knots.data(), std::ssize(knots) - 1, second)
                         : NAN);
  on_host_ = spline_knots(first_, values);
  fence();
  on_device_ = Buffer::from_host("table", on_host_);
}

}  // namespace templat::detail
