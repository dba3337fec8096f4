// Idioms in which work-items share counters and local memory.
#include <algorithm>

#include "idioms.h"
#include "site.h"

namespace heddle::differential {
namespace {

Statement byFirstMember(const Site& site, Statement statement) {
  return when(apply(site.member(), "==", 0), {std::move(statement)});
}

Expression newLocalCounter(Site& site) {
  const Expression counter = site.at(site.local(kUInt, 1), 0);
  site.add({byFirstMember(site, assign(counter, constant(kUInt, 0))), barrier()});
  return counter;
}

Statement draw(const Expression& ticket, const Expression& counter, int step) {
  Statement statement = atomic(counter, "+", constant(kUInt, step));
  statement.kind = Statement::Kind::DrawTicket;
  statement.operands.push_back(ticket);
  return statement;
}

Expression scrambled(const Expression& ticket) {
  return (ticket * 40503 + 1) * (ticket ^ 0x5bd1e995);
}

// Another member of the group, or the same one.
Expression partner(Site& site, const Expression& distance) {
  const Expression size = convert(kInt, site.scope.groupSize());
  return site.random.percent(50) ? size - 1 - site.member() : (site.member() + distance) % size;
}

}  // namespace

// atomic_add(&bins[x % n], 1), at times into local bins first.
void addHistogram(Site& site) {
  const int count = site.random.among({1, 7, 16, 256, 5000});
  const int bins = site.output(kUInt, count);
  const Expression bin = site.data(kUInt) % count;
  const Expression weight = site.random.percent(50) ? constant(kUInt, 1) : site.data(kUInt);
  const char* operation = site.random.among({"+", "+", "+", "-", "max", "|", "^"});
  if (!site.mayWait || count > 16) return site.add(atomic(site.at(bins, bin), operation, weight));

  const int nearBins = site.local(kUInt, count);
  const Expression index = site.counter();
  const auto forEachBin = [&](Statement statement) {
    return byFirstMember(site, loop(index, constant(kInt, count), {std::move(statement)}));
  };
  site.add({forEachBin(assign(site.at(nearBins, index), constant(kUInt, 0))), barrier(),
            atomic(site.at(nearBins, bin), operation, weight), barrier(),
            forEachBin(atomic(site.at(bins, index), "+", site.at(nearBins, index))), barrier()});
}

// ticket = atomic_inc(&counter). Who gets which is open, so only the set of tickets may show.
void addTickets(Site& site) {
  const bool isLocal = site.mayWait && site.random.percent(75);
  const Expression counter = isLocal ? newLocalCounter(site) : site.at(site.output(kUInt, 1), 0);
  const Expression ticket = site.scope.reserveVariable(kUInt);
  const Statement drawing = draw(ticket, counter, site.random.among({1, 1, 1, 3}));

  site.add(assign(ticket, constant(kUInt, 0)));
  site.add(site.random.percent(70) ? drawing
                                   : when(site.expressions.condition(Shape::Varying), {drawing}));
  if (site.mayWait) site.add(barrier());

  const int count = site.random.among({1, 64, 300});
  site.add(atomic(site.at(site.output(kUInt, count), ticket % count), "+", scrambled(ticket)));
  if (isLocal) site.add({stir(site.result(kUInt), counter), barrier()});
}

// while ((job = atomic_inc(&next)) < n) sum += f(job);
void addWorkQueue(Site& site) {
  const Expression next = newLocalCounter(site);
  const Expression job = site.scope.reserveVariable(kUInt);
  const Expression sum = site.scope.reserveVariable(kUInt);
  const Expression isLeft = job < site.given(site.random.between(1, 100));

  site.add(assign(sum, constant(kUInt, 0)));
  site.add(Statement{
      .kind = Statement::Kind::DoWhile,
      .operands = {isLeft},
      .blocks = {{draw(job, next, 1), when(isLeft, {assign(sum, sum + scrambled(job))})}}});
  site.add({barrier(), atomic(site.at(site.output(kUInt, 1), 0), "+", sum)});
}

// One work-item announces each round of a barrier loop. The others take their own ways round it, by
// `continue`, and at times enter it by a `goto` into a branch.
void addRounds(Site& site) {
  using Kind = Statement::Kind;
  const int size = site.scope.launch().groupSize();
  const Expression round = site.at(site.local(kInt, 1), 0);
  const int tile = site.local(kUInt, size);
  const Expression seen = site.scope.reserveVariable(kInt);
  const Expression sum = site.result(kUInt);
  site.add({byFirstMember(site, assign(round, constant(kInt, 0))), barrier()});

  Statement announce = byFirstMember(site, assign(round, round + 1));
  if (site.random.percent(40)) {
    const int label = site.scope.newLabels(1);
    const Expression isEven = apply(site.member() % 2, "==", 0);
    site.add(Statement{.kind = Kind::Goto, .operands = {site.member() < size - 1}, .id = label});
    announce = when(isEven, {{.kind = Kind::Label, .id = label}, announce});
  }

  Block entry{announce};
  if (site.random.percent(30)) {
    // All but the announcer may as well start at the barrier.
    const int label = site.scope.newLabels(1);
    const Expression skips = both(site.member() > 0, apply(site.data(kUInt) % 2, "==", 0));
    site.add(Statement{.kind = Kind::Goto, .operands = {skips}, .id = label});
    entry.push_back({.kind = Kind::Label, .id = label});
  }

  const Expression rests = apply(site.member(), "!=", site.random.among({0, size / 2, size - 1}));
  Block body{barrier(),
             assign(seen, round),
             when(seen > site.given(site.random.between(2, 5)), {{.kind = Kind::Break}}),
             assign(site.at(tile, site.member()), site.data(kUInt) + seen),
             barrier(),
             when(rests, {{.kind = Kind::Continue}}),
             stir(sum, site.at(tile, partner(site, seen)))};
  body.insert(body.begin(), entry.begin(), entry.end());
  site.add({{.kind = Kind::DoWhile, .operands = {constant(kInt, 1)}, .blocks = {std::move(body)}},
            barrier()});
}

// One work-item reads a local scalar and overwrites it, and needs the old value after a barrier.
void addReadThenOverwrite(Site& site) {
  const Type type = site.random.percent(60) ? Type{Scalar::UChar} : site.smallType();
  const Expression state = site.at(site.local(type, 1), 0);
  const Expression old = site.result(type);
  site.add({byFirstMember(site, assign(state, site.data(type))), barrier(),
            byFirstMember(site, assign(old, state))});

  // The compiler cannot merge a loop with the test above, least of all one whose index may wrap.
  const Statement overwrite = assign(state, constant(type, site.random.between(100, 120)));
  const Expression index = site.scope.reserveVariable(kInt);
  Statement strided = loop(index, site.member(), constant(kInt, 1), {overwrite});
  strided.operands[3] = convert(kInt, convert(kULong, index) + site.scope.groupSize());
  site.add(site.random.percent(85) ? strided : byFirstMember(site, overwrite));

  site.add({barrier(), assign(site.result(type), state), barrier()});
}

// Local arrays that are shorter than a vector, and stores to them under conditions.
void addTinyLocalArrays(Site& site) {
  const Type type = site.random.percent(85) ? site.narrowType() : kInt;
  const int count = std::min(site.random.among({2, 2, 3, 4}), site.scope.launch().groupSize());
  std::vector<int> arrays(site.random.between(2, 3));
  std::ranges::generate(arrays, [&] { return site.local(type, count); });
  const Expression x = site.scope.reserveVariable(kUInt);

  Block stores;
  for (const int array : arrays) {
    stores.push_back(assign(site.at(array, site.member()), x + array));
  }
  for (int more = site.random.between(1, 2); more > 0; --more) {
    const Expression target = site.at(arrays[more - 1], site.member());
    stores.push_back(when(x > site.random.between(3, 50), {assign(target, x >> more)}));
  }
  site.add({assign(x, site.data(kUInt)), when(site.member() < count, stores), barrier()});

  const Expression hash = site.result(kUInt);
  for (const int array : arrays) {
    site.add(stir(hash, site.at(array, x % count)));
  }
  site.add(barrier());
}

// The group copies one tile after another to local memory, and reads it there in another order.
void addTiles(Site& site) {
  const Type type = site.random.among({kInt, kUInt, kFloat, kULong});
  const int tiles = site.random.between(1, 5);
  const int spacing = site.random.among({1, 1, 1, 16});
  const int source = site.input(type, site.items() * tiles * spacing);
  const int tile = site.local(type, site.scope.launch().groupSize());
  const Expression step = site.counter();
  const Expression hash = site.result(kUInt);

  const Expression index = (step * site.items() + site.item()) * spacing;
  site.add(loop(step, site.given(tiles),
                {assign(site.at(tile, site.member()), site.at(source, index)), barrier(),
                 stir(hash, site.at(tile, partner(site, step + 1))), barrier()}));
}

// A value goes round the group, and changes between the barriers.
void addRelay(Site& site) {
  const Type type = site.random.among({kUInt, kULong});
  const int mailboxes = site.local(type, site.scope.launch().groupSize());
  const Expression value = site.result(type);
  const Expression step = site.counter();
  const Block round{assign(site.at(mailboxes, site.member()), value ^ 5), barrier(),
                    stir(value, site.at(mailboxes, partner(site, step))), barrier()};

  site.add(assign(value, site.data(type)));
  site.add(loop(step, site.loaded(site.random.between(1, 4)), round));

  // Nobody reads this one.
  if (site.random.percent(50)) {
    site.add(
        assign(site.at(site.local(type, site.scope.launch().groupSize()), site.member()), value));
  }
}

}  // namespace heddle::differential
