// Idioms in which a work-item loops over memory.
#include "idioms.h"
#include "site.h"

namespace heddle::differential {
namespace {

// For each work-item an int from `lowest` to `highest`, which comes from memory.
Expression ownNumber(Site& site, int lowest, int highest) {
  const int table =
      site.input(kInt, site.items(), [&](int) { return site.random.between(lowest, highest); });
  const Expression number = site.scope.reserveVariable(kInt);
  site.add(assign(number, site.at(table, site.item())));
  return number;
}

int smallNumbers(Site& site, Type type, int count, int limit) {
  return site.input(type, count, [&](int) { return site.random.below(limit); });
}

// Each work-item hashes a string that starts elsewhere. The pointer may skip escaped characters.
void writeWalk(Site& site, bool skips) {
  const int length = site.length();
  const int lastStart = site.random.among({40, 5000});
  const Type type = site.smallType();
  const int text = smallNumbers(site, type, lastStart + (skips ? 2 : 1) * length + 1, 100);
  const int pointer = site.scope.newPointer(text);
  site.add(point(pointer, site.at(text, ownNumber(site, 0, lastStart))));

  const Expression end = site.random.percent(80) ? ownNumber(site, 0, length) : site.loaded(length);
  const Expression index = site.counter();
  const Expression character = site.scope.reserveVariable(type);
  const Expression hash = site.result(kUInt);

  Block body{assign(character, site.at(pointer, index))};
  if (skips) body.push_back(when(character < 15, {point(pointer, site.at(pointer, 1))}));
  body.insert(body.end(), site.random.between(2, 4), stir(hash, character));
  site.add(loop(index, end, site.padded(body)));
}

}  // namespace

void addWalk(Site& site) {
  writeWalk(site, /*skips=*/false);
}

void addSkippingWalk(Site& site) {
  writeWalk(site, /*skips=*/true);
}

// for (i < n) sum += matrix[id * n + i]
void addRowSum(Site& site) {
  const int length = site.length();
  const int pitch = length + site.random.among({0, 0, 3, 30});
  const int matrix = site.input(site.smallType(), site.items() * pitch);
  const Expression index = site.counter();
  const Expression sum = site.result(kUInt);

  const Expression element = site.at(matrix, site.item() * site.given(pitch) + index);
  const Expression end = site.random.percent(30) ? site.given(length) : site.loaded(length);
  const bool keepsOrder = site.items() > 4 && site.random.percent(60);
  site.add(loop(index, end,
                site.padded({keepsOrder ? stir(sum, element) : assign(sum, sum + element)})));
}

// for (i = first; i < end; ++i) if (keys[i] == key) break;
void addSearch(Site& site) {
  const int length = site.length();
  const int keys = smallNumbers(site, site.smallType(), length, 50);
  const Expression first = ownNumber(site, 0, 9);
  const Expression end = ownNumber(site, length - 2, length);
  const Expression key = ownNumber(site, 0, 55);
  const Expression index = site.scope.newCounter(kInt, Shape::Varying);

  const Expression isFound = apply(site.at(keys, index), site.random.among({"==", "==", ">"}), key);
  site.add(loop(index, first, end, {when(isFound, {{.kind = Statement::Kind::Break}})}));
  site.add(stir(site.result(kUInt), index));
}

// for (i < n) if (values[i] < limit) kept[count++] = i;
void addFilter(Site& site) {
  const int length = site.length();
  const int values = smallNumbers(site, site.smallType(), length, 100);
  const int kept = site.output(kInt, site.items() * length);
  const Expression end = ownNumber(site, length - 9, length);
  const Expression limit = ownNumber(site, 0, site.random.among({10, 30, 100}));
  const Expression index = site.counter();
  const Expression count = site.scope.newCounter(kInt, Shape::Varying);

  const Block keep = site.padded(
      {assign(site.at(kept, site.item() * length + count), index), assign(count, count + 1)});
  site.add(assign(count, constant(kInt, 0)));
  site.add(loop(index, end, {when(site.at(values, index) < limit, keep)}));
}

// The product of a matrix in compressed sparse rows and a vector.
void addSparseRows(Site& site) {
  constexpr int kColumns = 50;
  const int rowsEach = site.items() <= 4 ? site.random.between(17, 25) : site.random.between(1, 3);
  const int rows = site.items() * rowsEach;
  int entries = 0;
  const int starts =
      site.input(kInt, rows + 1, [&](int) { return entries += site.random.below(9); });

  const Type type = site.random.among({kUInt, kFloat, kDouble});
  const int values = site.input(type, entries + 1);
  const int columns = smallNumbers(site, kInt, entries + 1, kColumns);
  const int vector = site.input(type, kColumns);
  const Expression row = site.scope.newCounter(kInt, Shape::Affine);
  const Expression entry = site.scope.newCounter(kInt, Shape::Varying);
  const Expression sum = site.result(type);

  const Expression term = site.at(values, entry) * site.at(vector, site.at(columns, entry));
  site.add(
      loop(row, site.item() * rowsEach, (site.item() + 1) * rowsEach,
           {assign(sum, constant(type, 0)),
            loop(entry, site.at(starts, row), site.at(starts, row + 1), {assign(sum, sum + term)}),
            assign(site.at(site.output(type, rows), row), sum)}));
}

// for (k < n) sum += left[row * n + k] * right[k * pitch + column]
void addColumnProduct(Site& site) {
  const Type type = site.random.among({kUInt, kFloat, kFloat, kDouble});
  const int depth = site.random.between(9, 24);
  const int pitch = site.width() + site.random.among({0, 300, 300});
  const int left = site.input(type, site.height() * depth);
  const int right = site.input(type, depth * pitch);
  const Expression step = site.counter();
  const Expression sum = site.result(type);

  const Expression end = site.loaded(depth);
  const Expression term = site.at(left, site.row() * depth + step) *
                          site.at(right, step * site.given(pitch) + site.column());
  site.add(loop(step, end, site.padded({assign(sum, sum + term)})));
}

}  // namespace heddle::differential
