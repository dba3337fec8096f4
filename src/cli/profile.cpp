#include "cli/profile.h"

#include <fmt/core.h>

#include <algorithm>
#include <istream>
#include <map>

#include "cli/json.h"

namespace heddle::cli {
namespace {

struct Row {
  const Record* first = nullptr;
  std::uint64_t count = 0;
  std::uint64_t total = 0;
  std::uint64_t least = UINT64_MAX;
  std::uint64_t most = 0;
  double amount = 0;
};

const char* unitOf(const Record& record) {
  return record.kind == "kernel" ? "work-items" : "bytes";
}

std::string rateOf(const Row& row) {
  if (row.amount == 0 || row.total == 0) return "";
  const double perNanosecond = row.amount / static_cast<double>(row.total);
  return row.first->kind == "kernel" ? fmt::format("{:.1f} M items/s", 1000 * perNanosecond)
                                     : fmt::format("{:.1f} GB/s", perNanosecond);
}

}  // namespace

std::vector<Record> readRecords(std::istream& stream) {
  std::vector<Record> records;
  for (Record record; stream >> record.kind >> record.process >> record.thread >> record.start >>
                          record.duration >> record.amount &&
                      std::getline(stream.ignore(), record.name);) {
    records.push_back(record);
  }
  return records;
}

std::string takeExplanations(std::vector<Record>& records) {
  constexpr std::size_t kMostExplanations = 5;
  constexpr std::uint64_t kLeastPercent = 2;
  struct Code {
    std::uint64_t duration = 0;
    std::string explanation;
  };

  std::map<std::uint64_t, Code> byHash;
  std::uint64_t total = 0;
  for (const Record& record : records) {
    if (record.kind == "explanation") byHash[record.amount].explanation = record.name;
    if (record.kind != "code") continue;
    byHash[record.amount].duration += record.duration;
    total += record.duration;
  }
  std::erase_if(records,
                [](const Record& it) { return it.kind == "code" || it.kind == "explanation"; });

  std::vector<Code> hottest;
  for (const auto& [hash, code] : byHash) {
    if (100 * code.duration > kLeastPercent * total) hottest.push_back(code);
  }
  std::ranges::sort(hottest, std::greater(), &Code::duration);
  hottest.resize(std::min(hottest.size(), kMostExplanations));

  std::string text;
  for (auto& [duration, explanation] : hottest) {
    std::ranges::replace(explanation, '\f', '\n');
    text += fmt::format("\n{}% of the kernels' time: {}", 100 * duration / total, explanation);
  }
  return text;
}

std::string profileTable(std::span<const Record> records) {
  if (records.empty()) return "heddle: the program built nothing and ran no command\n";

  std::map<std::pair<std::string, std::string>, Row> byName;
  for (const Record& record : records) {
    Row& row = byName.try_emplace({record.kind, record.name}, Row{&record}).first->second;
    ++row.count;
    row.total += record.duration;
    row.least = std::min(row.least, record.duration);
    row.most = std::max(row.most, record.duration);
    row.amount += static_cast<double>(record.amount);
  }

  std::vector<Row> rows;
  rows.reserve(byName.size());
  for (const auto& [name, row] : byName) {
    rows.push_back(row);
  }
  std::ranges::sort(rows, std::greater(), &Row::total);

  std::string table =
      fmt::format("{:8} {:>7} {:>10} {:>9} {:>9} {:>9} {:>17}  {}\n", "kind", "count", "total ms",
                  "mean ms", "least ms", "most ms", "rate", "name");
  const auto milliseconds = [](std::uint64_t time) { return static_cast<double>(time) / 1e6; };
  for (const Row& row : rows) {
    table +=
        fmt::format("{:8} {:7} {:10.3f} {:9.3f} {:9.3f} {:9.3f} {:>17}  {}\n", row.first->kind,
                    row.count, milliseconds(row.total), milliseconds(row.total / row.count),
                    milliseconds(row.least), milliseconds(row.most), rateOf(row), row.first->name);
  }
  return table;
}

void writeTimeline(std::span<const Record> records, std::ostream& stream) {
  const auto earliest = std::ranges::min_element(records, {}, &Record::start);
  const auto microseconds = [](std::uint64_t time) { return static_cast<double>(time) / 1e3; };

  stream << R"({"displayTimeUnit": "ns", "traceEvents": [)";
  for (const Record& record : records) {
    Json event{{"name", record.name},
               {"cat", record.kind},
               {"ph", "X"},
               {"pid", record.process},
               {"tid", record.thread},
               {"ts", microseconds(record.start - earliest->start)},
               {"dur", microseconds(record.duration)}};
    if (record.amount != 0) event["args"][unitOf(record)] = record.amount;
    stream << (&record == records.data() ? "\n" : ",\n") << toText(event, -1);
  }
  stream << "\n]}\n";
}

}  // namespace heddle::cli
