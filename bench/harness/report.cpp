#include "harness/report.h"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <cstdio>

#include "harness/machine.h"

namespace heddle::bench {
namespace {

constexpr int kKernelWidth = 20;
constexpr int kCostWidth = 44;
constexpr int kCellWidth = 9;
constexpr int kStageWidth = 14;

void printRow(const std::string& name, int width, const std::vector<std::string>& cells,
              int cellWidth = kCellWidth) {
  fmt::print("| {:<{}} |", name, width);
  for (const std::string& cell : cells) {
    fmt::print(" {:>{}} |", cell, cellWidth);
  }
  fmt::print("\n");
  std::fflush(stdout);
}

void printHeading(const std::string& name, int width, const std::vector<std::string>& cells,
                  int cellWidth = kCellWidth) {
  fmt::print("\n");
  printRow(name, width, cells, cellWidth);
  const std::string rule = std::string(cellWidth - 1, '-') + ':';
  printRow(std::string(width, '-'), width, std::vector(cells.size(), rule), cellWidth);
}

std::string number(std::optional<double> value) {
  return value ? fmt::format("{:.{}f}", *value, *value < 100 ? 2 : 0) : "-";
}

std::string share(double amount, std::optional<double> seconds, double peak) {
  return amount > 0 && seconds ? fmt::format("{:.0f}%", 100 * amount / *seconds / peak) : "";
}

using Row = std::vector<std::optional<double>>;

Row geometricMeans(const std::vector<Row>& rows) {
  Row means(rows.empty() ? 0 : rows.front().size());
  for (std::size_t column = 0; column < means.size(); ++column) {
    double logarithms = 0;
    int count = 0;
    for (const Row& row : rows) {
      if (const std::optional<double> ratio = row[column]) {
        logarithms += std::log(*ratio);
        ++count;
      }
    }
    if (count > 0) means[column] = std::exp(logarithms / count);
  }
  return means;
}

void printStages(const std::string& name, const Row& ratios) {
  std::vector<std::string> cells;
  std::ranges::transform(ratios, std::back_inserter(cells), number);
  printRow(name, kKernelWidth, cells, kStageWidth);
}

std::string escapeXml(const std::string& text) {
  std::string escaped;
  for (const char character : text) {
    const bool special = character == '<' || character == '>' || character == '&';
    escaped += special ? fmt::format("&#{};", int{character}) : std::string(1, character);
  }
  return escaped;
}

}  // namespace

Report::Row Report::ratios(const Row& costs) const {
  Row result;
  std::optional<double> toBest;
  for (std::size_t peer = 1; peer < drivers_.size(); ++peer) {
    std::optional<double>& ratio = result.emplace_back();
    if (!costs[0] || !costs[peer]) continue;
    ratio = *costs[peer] / *costs[0];
    toBest = std::min(*ratio, toBest.value_or(*ratio));
  }
  if (result.size() > 1) result.push_back(toBest);
  return result;
}

Report::Row Report::meanRatios() const {
  std::vector<Row> rows;
  rows.reserve(kernels_.size());
  for (const KernelResult& kernel : kernels_) {
    rows.push_back(ratios(kernel.seconds));
  }
  return geometricMeans(rows);
}

std::vector<std::string> Report::comparisonHeadings(const std::string& unit) const {
  std::vector<std::string> headings;
  headings.reserve(2 * drivers_.size());
  for (const Driver& driver : drivers_) {
    headings.push_back(driver.name + unit);
  }
  for (std::size_t peer = 1; peer < drivers_.size(); ++peer) {
    headings.push_back("vs " + drivers_[peer].name);
  }
  if (drivers_.size() > 2) headings.emplace_back("vs best");
  return headings;
}

std::vector<std::string> Report::comparisonCells(const Row& costs) const {
  std::vector<std::string> cells;
  std::ranges::transform(costs, std::back_inserter(cells), number);
  std::ranges::transform(ratios(costs), std::back_inserter(cells), number);
  return cells;
}

void Report::printKernelHeading() const {
  std::vector<std::string> headings = comparisonHeadings(" ms");
  headings.insert(headings.end(), {"FMA peak", "bandwidth"});
  printHeading("kernel", kKernelWidth, headings);
}

void Report::addKernel(const KernelResult& result, double peakFlops) {
  kernels_.push_back(result);
  if (result.flops > 0) peakFlops_.push_back(peakFlops);
  if (result.bytes > 0) bandwidths_.push_back(result.plainBytesPerSecond);

  Row milliseconds = result.seconds;
  for (std::optional<double>& time : milliseconds) {
    if (time) *time *= 1e3;
  }
  std::vector<std::string> cells = comparisonCells(milliseconds);
  cells.push_back(share(result.flops, result.seconds[0], peakFlops));
  cells.push_back(share(result.bytes, result.seconds[0], result.plainBytesPerSecond));
  printRow(result.name, kKernelWidth, cells);
}

void Report::printMeans() const {
  if (drivers_.size() < 2) return;

  std::vector<std::string> cells(drivers_.size());
  std::ranges::transform(meanRatios(), std::back_inserter(cells), number);
  cells.resize(cells.size() + 2);
  printRow("geometric mean", kKernelWidth, cells);
}

void Report::printStagesHeading() {
  printHeading("kernel", kKernelWidth, {kStages.begin(), kStages.end()}, kStageWidth);
}

void Report::addStages(const StagesResult& result) {
  Row& row = stageRatios_.emplace_back();
  for (const Row& seconds : result.seconds) {
    row.push_back(ratios(seconds).back());
  }
  printStages(result.name, row);
}

void Report::printStageMeans() const {
  printStages("geometric mean", geometricMeans(stageRatios_));
}

void Report::printPeaks() const {
  const auto printRange = [](const std::vector<double>& rates, std::string_view what) {
    if (rates.empty()) return;
    const auto [least, most] = std::ranges::minmax(rates);
    fmt::print(", {:.0f} to {:.0f} {}", least / 1e9, most / 1e9, what);
  };
  fmt::print("\n{} cores", coreCount());
  printRange(peakFlops_, "GFLOP/s of FMA");
  printRange(bandwidths_, "GB/s in a plain parallel loop");
  fmt::print("\n");
}

void Report::printFixedCosts(const std::vector<FixedCost>& costs) const {
  printHeading("fixed cost", kCostWidth, comparisonHeadings(""));
  for (const FixedCost& cost : costs) {
    printRow(cost.name + " (" + cost.unit + ")", kCostWidth, comparisonCells(cost.values));
  }
}

// A row for each kernel, with a bar for each peer that starts at 1 on a logarithmic axis.
std::string Report::chartAsSvg() const {
  constexpr std::array kColours{"#2b6cb0", "#dd8a1e", "#38a169", "#805ad5"};
  constexpr int kWidth = 760;
  constexpr int kTop = 64;
  constexpr int kBarHeight = 7;
  constexpr double kLowest = 0.25;
  constexpr double kHighest = 128;
  const auto position = [&](double ratio) {
    return 160 + 64 * std::log2(std::clamp(ratio, kLowest, kHighest) / kLowest);
  };

  std::vector<std::pair<std::string, Row>> rows;
  rows.reserve(kernels_.size() + 1);
  for (const KernelResult& kernel : kernels_) {
    rows.emplace_back(kernel.name, ratios(kernel.seconds));
  }
  std::ranges::sort(rows, std::greater(), [](const auto& row) { return row.second.back(); });
  rows.emplace(rows.begin(), "geometric mean", meanRatios());

  const std::size_t peers = drivers_.size() - 1;
  const std::size_t rowHeight = std::max<std::size_t>(peers, 2) * kBarHeight + 5;
  const std::size_t bottom = kTop + rows.size() * rowHeight;

  std::string svg;
  const auto add = [&]<typename... T>(fmt::format_string<T...> element, T&&... values) {
    svg += fmt::format(element, std::forward<T>(values)...) + '\n';
  };
  add(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}" )"
      R"(font-family="sans-serif" font-size="12">)",
      kWidth, bottom + 10);
  add(R"(<rect width="100%" height="100%" fill="white"/>)");
  add(R"(<text x="10" y="24" font-size="14">How many times as fast {} is as</text>)",
      escapeXml(drivers_[0].name));
  for (std::size_t peer = 0; peer < peers; ++peer) {
    add(R"(<text x="{}" y="24" font-size="14" fill="{}">&#9632; {}</text>)", 300 + 100 * peer,
        kColours[peer % kColours.size()], escapeXml(drivers_[peer + 1].name));
  }

  for (int power = std::ilogb(kLowest); power <= std::ilogb(kHighest); ++power) {
    const double tick = std::exp2(power);
    add(R"(<path d="M{} {}V{}" stroke="{}"/>)", position(tick), kTop - 6, bottom,
        tick == 1 ? "black" : "#ddd");
    add(R"(<text x="{}" y="{}" text-anchor="middle">{}</text>)", position(tick), kTop - 12, tick);
  }

  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::size_t top = kTop + row * rowHeight;
    add(R"(<text x="150" y="{}" text-anchor="end" font-weight="{}">{}</text>)", top + 11,
        row == 0 ? "bold" : "normal", rows[row].first);
    for (std::size_t peer = 0; peer < peers; ++peer) {
      const double end = position(rows[row].second[peer].value_or(1));
      add(R"(<path d="M{} {}H{:.1f}v{}H{}z" fill="{}"/>)", position(1), top + peer * kBarHeight,
          end, kBarHeight, position(1), kColours[peer % kColours.size()]);
    }
  }
  return svg + "</svg>\n";
}

}  // namespace heddle::bench
