// What HEDDLE_PROFILE has recorded, as a table and as a timeline.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <span>
#include <string>
#include <vector>

namespace heddle::cli {

struct Record {
  std::string kind;
  int process = 0;
  int thread = 0;
  // In nanoseconds.
  std::uint64_t start = 0;
  std::uint64_t duration = 0;
  std::uint64_t amount = 0;
  std::string name;
};

std::vector<Record> readRecords(std::istream& stream);

// Removes the records of HEDDLE_PROFILE_EXPLAIN, and returns the explanations of the code that ran
// longest.
std::string takeExplanations(std::vector<Record>& records);

std::string profileTable(std::span<const Record> records);

// In Chrome's trace event format, which Perfetto opens.
void writeTimeline(std::span<const Record> records, std::ostream& stream);

}  // namespace heddle::cli
