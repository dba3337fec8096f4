// Idioms that address memory in a particular way.
#include "idioms.h"
#include "site.h"

namespace heddle::differential {
namespace {

Expression clamped(const Expression& value, const Expression& highest) {
  return apply(apply(value, "max", 0), "min", highest);
}

Expression pixel(const Site& site, int image, Expression column, Expression row) {
  Expression element = site.at(image, std::move(column));
  element.operands.push_back(std::move(row));
  return element;
}

}  // namespace

// h = id * large + addend; if (h < n) ... table[h]. The index wraps between neighbours.
void addHashedIndex(Site& site) {
  const int count = site.random.among({300, 2000});
  // Times the size of an element, the first ones wrap to the stride of a dense access.
  const Lane factor =
      site.random.among<Lane>({0x80000001, 0x80000001, 0x80000001, 0x40000001, 0xC0000001,
                               0x7FFFFFFF, 0xCC9E2D51, site.random.bits() | 1});
  // So that a work-item is in range, and not one that comes first in a vector.
  const int lucky = site.random.below(site.items()) | 1;
  const Lane addend = site.random.below(count / 2) - factor * lucky;
  const Expression index = convert(kUInt, site.item()) * factor + addend;
  const Expression isInside = index < site.given(count);
  const Type type = site.random.percent(75) ? kUInt : site.smallType();

  if (site.random.percent(70)) {
    const Expression element = site.at(site.input(type, count), index);
    site.add(assign(site.result(type), conditional(isInside, element, constant(type, 0))));
  } else {
    site.add(when(isInside, {assign(site.at(site.output(type, count), index), site.data(type))}));
  }
  if (site.mayWait) site.add(barrier());
}

// table[x & 15], as in a cipher.
void addTableLookup(Site& site) {
  const int count = site.random.among({4, 8, 8, 16, 16, 32});
  const int table = site.scope.reserve({.space = Space::Constant,
                                        .fields = {site.smallType()},
                                        .count = count,
                                        .isArgument = site.random.percent(30),
                                        .isReadOnly = true});
  const Expression hash = site.result(kUInt);
  site.add(assign(hash, site.data(kUInt)));
  for (int rounds = site.random.between(1, 4); rounds > 0; --rounds) {
    site.add(stir(hash, site.at(table, (hash >> site.random.below(20)) & (count - 1))));
  }
}

// if (x < n) ... bytes[x]
void addGuardedGather(Site& site) {
  const int count = site.random.among({301, 1022, 4096});
  const Type type = site.random.percent(85) ? Type{Scalar::UChar} : site.narrowType();
  const int places =
      site.input(kUInt, site.items(), [&](int) { return site.random.below(count + count / 3); });
  const Expression place = site.at(places, site.item());
  const Expression element = site.at(site.input(type, count), place);
  site.add(when(place < site.given(count), {stir(site.result(kUInt), element)}));
}

// to[column * height + row] = from[row * width + column]
void addTransposition(Site& site) {
  const Type type = site.random.among({kFloat, kFloat, kInt, kULong, Type{Scalar::UShort}});
  Expression from = site.row() * site.given(site.width()) + site.column();
  Expression to = site.column() * site.given(site.height()) + site.row();
  if (site.random.percent(50)) std::swap(from, to);
  site.add(assign(site.at(site.output(type, site.items()), to),
                  site.at(site.input(type, site.items()), from)));
}

// to[id] = a[id] * 3 + b[id], with records such as float4.
void addRecords(Site& site) {
  const Type type = site.random.among({kFloat, kFloat, kUInt}).withWidth(site.random.among({2, 4}));
  const auto record = [&] { return site.at(site.input(type, site.items()), site.item()); };

  Expression value = record() * site.random.between(2, 9);
  for (int terms = site.random.below(3); terms > 0; --terms) {
    value = apply(value, site.random.among({"+", "-", "*"}), record());
  }
  site.add(assign(site.at(site.output(type, site.items()), site.item()), value));
}

// Reads the neighbours in a grid, and at its edges clamps or leaves them out.
void addStencil(Site& site) {
  const int grid = site.input(site.smallType(), site.items());
  const Expression width = site.given(site.width());
  const Expression height = site.given(site.height());
  const Expression hash = site.result(kUInt);
  const bool clamps = site.random.percent(50);

  for (int points = site.random.between(2, 5); points > 0; --points) {
    const Expression x = site.column() + site.random.between(-2, 2);
    const Expression y = site.row() + (site.height() > 1 ? site.random.between(-1, 1) : 0);
    if (clamps) {
      site.add(stir(hash, site.at(grid, clamped(y, height - 1) * width + clamped(x, width - 1))));
    } else {
      const Expression isInside = both(both(x > -1, x < width), both(y > -1, y < height));
      site.add(when(isInside, {stir(hash, site.at(grid, y * width + x))}));
    }
  }
}

// A pointer that comes from an array of pointers, or from a ulong in a buffer.
void addStoredPointer(Site& site) {
  const Type type = site.smallType();
  const int first = site.output(type, 2 * site.items());
  const int pointer = site.scope.newPointer(first);
  const auto placeIn = [&](int array, const Expression& index) {
    return site.scope.element(array, index, Expression::kWholeStruct);
  };

  Statement pointing = point(pointer, site.at(first, site.item() * 2));
  pointing.operands.push_back(site.data(kUInt));
  if (site.random.percent(50)) {
    pointing.kind = Statement::Kind::PointThroughTable;
    pointing.operands.push_back(placeIn(site.output(type, 2 * site.items()), site.item() * 2));
  } else {
    pointing.kind = Statement::Kind::PointThroughBuffer;
    pointing.operands.push_back(placeIn(site.output(kULong, site.items()), site.item()));
  }

  const Expression hash = site.result(kUInt);
  site.add({pointing, stir(hash, site.at(pointer, 0)), assign(site.at(pointer, 1), hash)});
}

// vstore_half(vload_half(...) * x, ...)
void addHalves(Site& site) {
  const int width = site.random.among({1, 1, 2, 3, 4, 8});
  const auto halves = [&](bool isReadOnly) {
    const int array = site.scope.reserve({.fields = {kFloat},
                                          .count = site.items() * width,
                                          .isArgument = true,
                                          .isReadOnly = isReadOnly,
                                          .holdsHalves = true});
    Expression element = site.at(array, site.item() * width);
    element.type.width = width;
    return element;
  };

  const Statement store = assign(halves(false), halves(true) * site.data(kFloat.withWidth(width)));
  site.add(site.random.percent(60) ? store
                                   : when(site.expressions.condition(Shape::Varying), {store}));
}

// Reads pixels near the work-item's own or anywhere, also past the edges, and writes its own.
void addImages(Site& site) {
  const Type type = site.smallType().withWidth(site.random.among({1, 4, 4}));
  const auto image = [&](bool isReadOnly) {
    return site.scope.reserve({.fields = {type},
                               .count = site.items(),
                               .isArgument = true,
                               .isReadOnly = isReadOnly,
                               .imageWidth = site.width()});
  };
  const int source = image(true);
  const auto read = [&] {
    const Expression shift = site.random.percent(70) ? site.given(site.random.between(-2, 2))
                                                     : site.data(kInt) % site.width();
    return pixel(site, source, site.column() + shift, site.row() + site.random.between(-1, 1));
  };

  const Expression value = site.result(type);
  site.add(assign(value, apply(read(), type.isReal() ? "+" : "^", read())));
  if (site.random.percent(60)) {
    site.add(assign(pixel(site, image(false), site.column(), site.row()), value));
  }
}

}  // namespace heddle::differential
