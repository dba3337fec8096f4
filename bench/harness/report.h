// The tables, as Markdown, and the chart. Ratios say how many times as fast the first driver is.
#pragma once

#include <string>
#include <vector>

#include "harness/fixed_costs.h"
#include "harness/kernel_timing.h"

namespace heddle::bench {

class Report {
 public:
  explicit Report(std::vector<Driver> drivers) : drivers_(std::move(drivers)) {}

  void printKernelHeading() const;
  void addKernel(const KernelResult& result, double peakFlops);
  void printMeans() const;
  void printPeaks() const;
  void printFixedCosts(const std::vector<FixedCost>& costs) const;

  // One ratio for each stage, to the best peer at that stage.
  static void printStagesHeading();
  void addStages(const StagesResult& result);
  void printStageMeans() const;

  std::string chartAsSvg() const;

 private:
  using Row = std::vector<std::optional<double>>;

  // To each peer and, where there are several, to the best of them.
  Row ratios(const Row& costs) const;
  std::vector<std::string> comparisonHeadings(const std::string& unit) const;
  std::vector<std::string> comparisonCells(const Row& costs) const;
  Row meanRatios() const;

  std::vector<Driver> drivers_;
  std::vector<KernelResult> kernels_;
  std::vector<Row> stageRatios_;
  std::vector<double> peakFlops_;
  std::vector<double> bandwidths_;
};

}  // namespace heddle::bench
