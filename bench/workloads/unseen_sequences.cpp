// Held-out kernels on sequences: compressed data, text, DNA and proteins.
#include <array>
#include <cmath>
#include <numeric>
#include <string_view>

#include "harness/workload.h"
#include "workloads/inputs.h"

namespace heddle::bench {
namespace {

const Benchmark kLzDecode("unseen", "lz_decode", [](Workload& work) {
  constexpr int kBlockSize = 2000;
  const int blocks = work.size(2048, 64);
  std::vector<std::uint8_t> packed;
  std::vector<std::uint8_t> plain;
  std::vector<int> starts{0};
  for (int block = 0; block < blocks; ++block) {
    for (int done = 0; done < kBlockSize;) {
      const bool isCopy = done > 0 && work.draw(0, 1) < 0.6;
      const int length = std::min(kBlockSize - done, drawInt(work, 1, isCopy ? 32 : 12));
      const int distance = drawInt(work, 1, done + 1);
      packed.push_back(length | (isCopy ? 128 : 0));
      if (isCopy) {
        packed.push_back(distance & 255);
        packed.push_back(distance >> 8);
      }
      for (int i = 0; i < length; ++i) {
        plain.push_back(isCopy ? plain[plain.size() - distance] : drawInt(work, 0, 256));
        if (!isCopy) packed.push_back(plain.back());
      }
      done += length;
    }
    starts.push_back(static_cast<int>(packed.size()));
  }
  const auto in = upload(work, packed);
  const auto out = work.output<std::uint8_t>(plain.size());

  work.launch("expand", {blocks}, {32}, in, upload(work, starts), out, kBlockSize);
  work.expect(out, 0, [&](int i) { return plain[i]; });
});

const Benchmark kHuffmanDecode("unseen", "huffman_decode", [](Workload& work) {
  constexpr int kChunkSize = 200;
  constexpr int kLongest = 8;
  const int chunks = work.size(4096, 64);
  const auto codesOfLength = upload<int>(work, {0, 0, 1, 2, 3, 4, 6, 8, 8});
  const auto symbols = work.input<std::uint8_t>(32, [](int i) { return 'A' + i * 7 % 32; });

  // A code appears once for each string of the longest length that it starts, to weigh the draws.
  struct Code {
    int bits, length, symbol;
  };
  std::vector<Code> codes;
  for (int length = 1, bits = 0, symbol = 0; length <= kLongest; ++length, bits *= 2) {
    for (int i = 0; i < codesOfLength[length]; ++i) {
      codes.insert(codes.end(), 1 << (kLongest - length), Code{bits++, length, symbols[symbol++]});
    }
  }

  const auto stream = work.input<std::uint32_t>(chunks * kChunkSize / 4, [](int) { return 0; });
  const auto firstBit = work.output<int>(chunks);
  std::vector<int> plain;
  for (int i = 0, at = 0; i < chunks * kChunkSize; ++i) {
    if (i % kChunkSize == 0) firstBit[i / kChunkSize] = at;
    const Code code = codes[drawInt(work, 0, 1 << kLongest)];
    plain.push_back(code.symbol);
    for (int bit = code.length - 1; bit >= 0; --bit, ++at) {
      stream[at / 32] |= (code.bits >> bit & 1U) << at % 32;
    }
  }
  const auto out = work.output<std::uint8_t>(plain.size());

  work.launch("decode", {chunks}, {64}, stream, firstBit, codesOfLength, symbols, out, kChunkSize);
  work.expect(out, 0, [&](int i) { return plain[i]; });
});

const Benchmark kUtf8Decode("unseen", "utf8_decode", [](Workload& work) {
  // By the number of continuation bytes.
  constexpr std::array kLead{0, 0xC0, 0xE0, 0xF0};
  constexpr std::array kFirstCode{0x20, 0x400, 0x4E00, 0x1F600};
  const int strings = work.size(1 << 15, 1 << 8);
  std::vector<std::uint8_t> text;
  std::vector<int> units;
  const auto starts = work.input<int>(strings + 1, [](int) { return 0; });
  const auto outStarts = work.input<int>(strings + 1, [](int) { return 0; });
  for (int string = 1; string <= strings; ++string) {
    const int script = drawInt(work, 0, 4);
    for (int left = drawInt(work, 8, 100); left > 0; --left) {
      const int more = work.draw(0, 1) < (script == 3 ? 0.1 : 0.8) ? script : 0;
      const int code = kFirstCode[more] + drawInt(work, 0, 80);
      text.push_back(kLead[more] | code >> 6 * more);
      for (int i = more - 1; i >= 0; --i) {
        text.push_back(0x80 | (code >> 6 * i & 0x3F));
      }
      if (more == 3) units.push_back(0xD800 + (code - 0x10000) / 1024);
      units.push_back(more == 3 ? 0xDC00 + code % 1024 : code);
    }
    starts[string] = static_cast<int>(text.size());
    outStarts[string] = static_cast<int>(units.size());
  }
  const auto out = work.output<std::uint16_t>(units.size());

  work.launch("to_utf16", {strings}, {128}, upload(work, text), starts, outStarts, out);
  work.expect(out, 0, [&](int i) { return units[i]; });
});

const Benchmark kCsvParse("unseen", "csv_parse", [](Workload& work) {
  constexpr int kFields = 8;
  const int lines = work.size(1 << 15, 1 << 8);
  std::string text;
  std::vector<double> expected(lines * kFields);
  const auto lineStarts = work.input<int>(lines + 1, [](int) { return 0; });
  for (int line = 0; line < lines; ++line) {
    for (int field = 0; field < kFields; ++field) {
      std::string cell = "\"see 4, below\"";
      if (work.draw(0, 1) < 0.9) {
        cell = work.draw(0, 1) < 0.3 ? "-" : "";
        cell += std::to_string(static_cast<int>(std::pow(10, work.draw(0, 5))));
        if (field % 2 == 1) cell += "." + std::to_string(drawInt(work, 0, 1000));
        expected[field * lines + line] = std::stod(cell);
      }
      text += cell;
      text += field == kFields - 1 ? '\n' : ',';
    }
    lineStarts[line + 1] = static_cast<int>(text.size());
  }
  const auto in = work.input<char>(text.size(), [&](int i) { return text[i]; });
  const auto columns = work.output<float>(expected.size());

  work.launch("parse", {lines}, {128}, in, lineStarts, columns);
  work.expect(columns, 1e-6, [&](int i) { return expected[i]; });
});

const Benchmark kFmIndex("unseen", "fm_index", [](Workload& work) {
  constexpr int kReadLength = 32;
  const int length = work.size(300'000, 2'000);
  const int count = work.size(1 << 16, 1 << 8);
  std::string genome(length, 0);
  std::ranges::generate(genome, [&] { return drawInt(work, 0, 4); });
  const auto suffix = [&](int start) { return std::string_view(genome).substr(start); };
  std::vector<int> suffixes(length + 1);
  std::iota(suffixes.begin(), suffixes.end(), 0);
  std::ranges::sort(suffixes, {}, suffix);

  struct Block {
    std::array<std::uint32_t, 4> before, bases;
  };
  std::vector<Block> blocks((length + 1) / 32 + 1);
  std::array<std::uint32_t, 4> totals{};
  for (int row = 0; row <= length + 1; ++row) {
    if (row % 32 == 0) blocks[row / 32].before = totals;
    if (row > length || suffixes[row] == 0) continue;
    const auto base = static_cast<std::uint8_t>(genome[suffixes[row] - 1]);
    blocks[row / 32].bases[base] |= 1U << row % 32;
    ++totals[base];
  }
  const auto firstRow = work.input<std::uint32_t>(
      5, [&](int base) { return std::accumulate(totals.begin(), totals.begin() + base, 1U); });

  int origin = 0;
  const auto reads = work.input<char>(count * kReadLength, [&](int i) {
    if (i % kReadLength == 0) origin = drawInt(work, 0, length - kReadLength);
    return genome[origin + i % kReadLength] ^ (work.draw(0, 1) < 0.02 ? 1 : 0);
  });
  const auto counts = work.output<int>(count);

  work.launch("count_reads", {count}, {128}, upload(work, blocks), firstRow, reads, kReadLength,
              counts);
  work.expect(counts, 0, [&](int i) {
    const std::string_view read(&reads[i * kReadLength], kReadLength);
    const auto prefix = [&](int start) { return suffix(start).substr(0, kReadLength); };
    return std::ranges::equal_range(suffixes, read, {}, prefix).size();
  });
});

const Benchmark kSeedExtension("unseen", "seed_extension", [](Workload& work) {
  constexpr int kLetters = 20;
  constexpr int kDrop = 16;
  const int length = work.size(200'000, 1'000);
  const int count = work.size(1 << 15, 1 << 9);
  const auto query = work.random<std::uint8_t>(length, 0, kLetters);
  // Every other stretch is related to the query.
  const auto subject = work.input<std::uint8_t>(length, [&](int i) {
    return i / 100 % 2 == 0 && work.draw(0, 1) < 0.6 ? query[i] : drawInt(work, 0, kLetters);
  });
  const auto matrix = work.input<std::int8_t>(kLetters * kLetters, [&](int i) {
    return i / kLetters == i % kLetters ? drawInt(work, 4, 9) : 1 - drawInt(work, 0, 6);
  });
  const auto seeds = work.random<int>(2 * count, 0, length);
  for (int i = 0; i < count; ++i) {
    if (work.draw(0, 1) < 0.25) seeds[2 * i + 1] = seeds[2 * i];
  }
  const auto scores = work.output<int>(count);

  work.launch("extend_seeds", {count}, {128}, query, subject, length, matrix, seeds, kDrop, scores);
  const auto extend = [&](int q, int s, int step) {
    int best = 0;
    for (int score = 0; best - score <= kDrop; q += step, s += step) {
      if (std::min(q, s) < 0 || std::max(q, s) >= length) break;
      score += matrix[query[q] * kLetters + subject[s]];
      best = std::max(best, score);
    }
    return best;
  };
  work.expect(scores, 0, [&](int i) {
    const int q = seeds[2 * i];
    const int s = seeds[2 * i + 1];
    return extend(q, s, 1) + extend(q - 1, s - 1, -1);
  });
});

}  // namespace
}  // namespace heddle::bench
