#include "generator.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "expression_generator.h"
#include "focus.h"
#include "functions.h"
#include "repair.h"
#include "site.h"

namespace heddle::differential {
namespace {

using Kind = Statement::Kind;

std::set<Feature> chooseFeatures(Random& random, const Focus* focus) {
  std::set<Feature> features;
  const int density = focus ? random.among({0, 25, 45}) : random.among({25, 45, 70});
  for (int feature = 0; feature < static_cast<int>(Feature::Count); ++feature) {
    if (random.percent(density)) features.insert(static_cast<Feature>(feature));
  }

  if (random.percent(60)) features.insert(Feature::Loops);
  if (focus && focus->needsBarriers) features.insert(Feature::Barriers);
  if (features.contains(Feature::Barriers) || features.contains(Feature::Collectives)) {
    features.insert(Feature::Groups);
  }
  return features;
}

// Where a statement stands.
struct Context {
  int depth = 0;
  bool inLoop = false;
  // Every work-item of the group is meant to come here together.
  bool together = true;
  // Between labels, iterations cannot be matched, so nothing may wait for other work-items.
  bool mayWait = true;
  std::vector<int> exitLabels;

  Context inside(Shape control) const {
    Context inner = *this;
    ++inner.depth;
    inner.together = together && control == Shape::Uniform;
    return inner;
  }

  Context insideLoop(Shape control) const {
    Context inner = inside(control);
    inner.inLoop = true;
    return inner;
  }
};

class StatementGenerator {
 public:
  StatementGenerator(Program& program, Random& random, std::set<Feature> features,
                     const Focus* focus)
      : random_(random),
        scope_(program, random, std::move(features)),
        expressions_(scope_, random),
        dueFocus_(focus),
        budget_(focus ? random.among({0, 0, 0, 2, 4, 7}) : random.among({4, 8, 12, 18, 28})) {}

  Block kernelBody() {
    Block body;
    const bool waits = scope_.has(Feature::Barriers) || scope_.has(Feature::Collectives);
    if (!waits && budget_ > 0 && random_.percent(30)) {
      const Expression count = expressions_.bound(scope_.launch().itemCount());
      body.push_back(when(apply(scope_.globalNumber(), ">=", count), {{.kind = Kind::Return}}));
    }
    while (budget_ > 0) {
      addStatement(body, {});
    }
    if (dueFocus_) addIdiom(body, {});
    addObservations(body);

    body.insert(body.begin(), scope_.prologue().begin(), scope_.prologue().end());
    return body;
  }

 private:
  using Adder = void (StatementGenerator::*)(Block&, const Context&);

  void addStatement(Block& block, const Context& context) {
    const auto has = [&](Feature feature) { return scope_.has(feature); };
    const bool nests = context.depth < 4 && budget_ > 1;
    const bool waits = context.mayWait && (context.together || random_.percent(10));
    const bool shares = waits && has(Feature::Barriers);

    std::vector<Adder> choices;
    const auto offer = [&](Adder adder, int weight, bool possible = true) {
      if (possible) choices.insert(choices.end(), weight, adder);
    };
    offer(&StatementGenerator::addAssignment, 8);
    offer(&StatementGenerator::addStore, 4);
    offer(&StatementGenerator::addIf, 5, nests);
    offer(&StatementGenerator::addCountedLoop, 4, nests && has(Feature::Loops));
    offer(&StatementGenerator::addStridedLoop, 1, nests && has(Feature::Loops));
    offer(&StatementGenerator::addDoWhile, 1, nests && has(Feature::Loops));
    offer(&StatementGenerator::addSwitch, 2, nests && has(Feature::Switches));
    offer(&StatementGenerator::addIrreducibleLoop, 1, nests && has(Feature::Gotos));
    offer(&StatementGenerator::addLabelledBlock, 1, nests && has(Feature::Gotos));
    offer(&StatementGenerator::addExit, context.inLoop ? 5 : 1, has(Feature::EarlyExits));
    offer(&StatementGenerator::addGoto, 5, !context.exitLabels.empty());
    offer(&StatementGenerator::addStructCopy, 2, has(Feature::Structs));
    offer(&StatementGenerator::addPointing, 3, has(Feature::Pointers));
    offer(&StatementGenerator::addAtomic, 2, has(Feature::Atomics));
    offer(&StatementGenerator::addBarrier, 3, shares);
    offer(&StatementGenerator::addExchange, 3, shares);
    offer(&StatementGenerator::addAnnouncement, 1, shares);
    offer(&StatementGenerator::addTreeReduction, 1, shares);
    offer(&StatementGenerator::addCollective, 3, waits && has(Feature::Collectives));
    offer(&StatementGenerator::addIdiom, 3, has(Feature::Idioms));
    offer(&StatementGenerator::addIdiom, 8, dueFocus_ != nullptr);

    --budget_;
    (this->*random_.among(choices))(block, context);
  }

  Block someStatements(const Context& context) {
    Block block;
    for (int count = random_.between(1, 4); count > 0 && (block.empty() || budget_ > 0); --count) {
      addStatement(block, context);
    }
    return block;
  }

  Shape controlShape() {
    const int uniform = scope_.has(Feature::Barriers) ? 50 : 25;
    if (random_.percent(uniform)) return Shape::Uniform;
    return random_.percent(40) ? Shape::Affine : Shape::Varying;
  }

  Expression valueFor(const Expression& target, Shape shape = Shape::Varying) {
    return expressions_.value(target.type, shape, random_.among({0, 1, 1, 2, 2, 3}));
  }

  // Keeps the old value in the new one, so that every execution leaves a trace.
  Statement accumulate(const Expression& target, const Expression& value) {
    if (target.type.isReal()) return assign(target, apply(target, "+", value));
    const Expression old = random_.percent(40) ? apply(target, "*", 3) : target;
    return assign(target, apply(old, random_.among({"+", "+", "^", "-"}), value));
  }

  // A variable of its own, as statements that need one type exactly cannot convert.
  Expression receiver(Type type) { return scope_.newVariable(type, Shape::Varying); }

  // That of the kernel's focus comes first.
  void addIdiom(Block& block, const Context& context) {
    const bool mayWait = context.mayWait && context.together && scope_.has(Feature::Barriers);
    const Focus focus = dueFocus_ ? *dueFocus_ : random_.among(allFocuses());
    if (focus.needsBarriers && !mayWait) return addAssignment(block, context);

    dueFocus_ = nullptr;
    Site site(scope_, random_, block, mayWait, [&] {
      return budget_ > 0 ? someStatements(context.insideLoop(Shape::Varying)) : Block();
    });
    focus.addIdiom(site);
    budget_ -= 2;
  }

  void addAssignment(Block& block, const Context& /*context*/) {
    const Shape shape = random_.among(
        {Shape::Uniform, Shape::Affine, Shape::Varying, Shape::Varying, Shape::Varying});
    Expression target = scope_.assignable(shape);

    if (target.type.isVector() && random_.percent(40)) {
      std::vector<int> components(target.type.width);
      std::iota(components.begin(), components.end(), 0);
      std::swap(components[0], components[random_.below(target.type.width)]);
      components.resize(random_.between(1, std::min(target.type.width, 4)));
      target = swizzle(target, components);
    }

    if (shape != Shape::Varying && random_.percent(40)) {
      block.push_back(assign(target, apply(target, "+", expressions_.bound(4))));
    } else if (shape == Shape::Varying && random_.percent(60)) {
      block.push_back(accumulate(target, valueFor(target)));
    } else {
      block.push_back(assign(target, valueFor(target, shape)));
    }
  }

  void addStore(Block& block, const Context& /*context*/) {
    const int array = scope_.array(scope_.writableStorage());
    const bool byOneItem = scope_.storageOf(array) == Storage::Output && random_.percent(8);
    const Expression index = byOneItem             ? expressions_.bound(3)
                             : random_.percent(80) ? expressions_.ownIndex(array)
                                                   : expressions_.affine();
    const Expression target = expressions_.partOf(array, index);

    Statement store = random_.percent(35) ? accumulate(target, valueFor(target))
                                          : assign(target, valueFor(target));
    if (byOneItem) {
      const Expression chosen = expressions_.bound(scope_.launch().itemCount());
      store = when(apply(scope_.globalNumber(), "==", chosen), {store});
    }
    block.push_back(std::move(store));
  }

  void addStructCopy(Block& block, const Context& context) {
    const int from = scope_.array(random_.percent(40) ? Storage::Input : scope_.writableStorage());
    const int to = scope_.array(scope_.writableStorage());
    if (!scope_.memory(from).holdsStructs() || !scope_.memory(to).holdsStructs()) {
      return addStore(block, context);
    }

    const auto whole = [&](int array) {
      return scope_.element(array, expressions_.ownIndex(array), Expression::kWholeStruct);
    };
    block.push_back({.kind = Kind::CopyStruct, .operands = {whole(to), whole(from)}});
  }

  void addPointing(Block& block, const Context& /*context*/) {
    const int array = scope_.array(random_.percent(45) ? Storage::Input : scope_.writableStorage());
    const int pointer = scope_.memory(array).isPointer ? array : scope_.newPointer(array);
    const auto pointSomewhere = [&] {
      const int target = random_.among(scope_.arraysLike(pointer));
      const Expression place =
          scope_.element(target, expressions_.ownIndex(target), Expression::kWholeStruct);
      return Statement{.kind = Kind::Point, .operands = {place}, .id = pointer};
    };

    block.push_back(pointSomewhere());
    if (random_.percent(50)) {
      block.push_back(when(expressions_.condition(controlShape()), {pointSomewhere()}));
    }
  }

  void addAtomic(Block& block, const Context& /*context*/) {
    constexpr std::array kOperations{"+", "-", "min", "max", "&", "|", "^", "+"};
    std::vector<int> arrays{scope_.array(Storage::Counters)};
    for (const Storage storage : {Storage::Local, Storage::Output}) {
      std::ranges::copy_if(scope_.arraysIn(storage), std::back_inserter(arrays), [&](int array) {
        const std::vector<Type>& fields = scope_.memory(array).fields;
        return fields == std::vector{kInt} || fields == std::vector{kUInt};
      });
    }

    const int array = random_.among(arrays);
    const bool keepsOld = scope_.storageOf(array) != Storage::Counters && random_.percent(40);
    const Expression index = keepsOld || random_.percent(50)
                                 ? expressions_.ownIndex(array)
                                 : expressions_.value(kUInt, controlShape(), 1);
    const Expression target = scope_.element(array, index);

    // One operation to an array, so that the order cannot matter.
    Statement atomic{.kind = Kind::Atomic,
                     .operands = {target, valueFor(target, controlShape())},
                     .operation = &operationSpelled(kOperations[array % kOperations.size()])};
    if (keepsOld) {
      atomic.operands.push_back(receiver(target.type));
    } else if (target.type == kUInt && random_.percent(30)) {
      atomic.kind = Kind::CompareLoop;
    }
    block.push_back(std::move(atomic));
  }

  void addIf(Block& block, const Context& context) {
    const Shape shape = controlShape();
    Statement branch = when(expressions_.condition(shape), {});
    branch.blocks[0] = someStatements(context.inside(shape));
    if (random_.percent(40)) branch.blocks[1] = someStatements(context.inside(shape));
    block.push_back(std::move(branch));
  }

  void addSwitch(Block& block, const Context& context) {
    const Shape shape = controlShape();
    const int cases = random_.between(2, 5);
    Statement choice{.kind = Kind::Switch,
                     .operands = {apply(expressions_.value(kUInt, shape, 1), "%", cases + 1)}};
    for (int number = 0; number < cases; ++number) {
      Block& body = choice.blocks.emplace_back(someStatements(context.inside(shape)));
      if (random_.percent(75)) body.push_back({.kind = Kind::Break});
    }
    block.push_back(std::move(choice));
  }

  Expression tripCount(Shape shape) {
    if (shape == Shape::Uniform) return expressions_.bound(random_.among({3, 5, 9}));
    return apply(expressions_.value(kUInt, shape, 1), "%", random_.between(2, 7));
  }

  void addCountedLoop(Block& block, const Context& context) {
    const Shape shape = controlShape();
    const Type type = scope_.integerType();
    const Expression trips = convert(type, tripCount(shape));
    const bool startsApart = shape != Shape::Uniform && random_.percent(30);
    const Expression start = startsApart ? convert(type, expressions_.affine()) : constant(type, 0);
    const Expression extra = expressions_.condition(shape);

    // In a divergent loop the induction variable is uniform, but not after it.
    const Expression counter =
        scope_.newCounter(type, startsApart ? Shape::Affine : Shape::Uniform);
    Statement loop{.kind = Kind::For};
    if (startsApart) {
      loop.operands = {apply(counter, random_.among({"<", "!="}), apply(start, "+", trips)),
                       counter, start, apply(counter, "+", 1)};
    } else if (random_.percent(25)) {
      loop.operands = {apply(counter, ">", 0), counter, trips,
                       apply(counter, random_.among({"-", ">>"}), 1)};
    } else {
      loop.operands = {apply(counter, random_.among({"<", "<", "<="}), trips), counter, start,
                       apply(counter, "+", random_.among({1, 1, 1, 2}))};
    }
    if (random_.percent(15)) loop.operands[0] = both(loop.operands[0], extra);

    loop.blocks = {someStatements(context.insideLoop(shape))};
    block.push_back(std::move(loop));
  }

  // for (i = id; i < n; i += size) out[i] = ...
  void addStridedLoop(Block& block, const Context& context) {
    const int count = scope_.launch().itemCount() * random_.between(1, 3) + random_.below(40);
    const int array = scope_.newArray(Storage::Output, {scope_.anyType()}, count);
    const Expression end = expressions_.bound(count);
    const Expression counter = scope_.newCounter(scope_.indexType(), Shape::Affine);
    const Expression target = scope_.element(array, counter);

    Block body = random_.percent(50) ? someStatements(context.insideLoop(Shape::Affine)) : Block();
    body.push_back(assign(target, valueFor(target)));
    block.push_back({.kind = Kind::For,
                     .operands = {apply(counter, "<", end), counter,
                                  convert(counter.type, scope_.globalNumber()),
                                  apply(counter, "+", scope_.itemCount())},
                     .blocks = {std::move(body)}});
  }

  void addDoWhile(Block& block, const Context& context) {
    const Shape shape = controlShape();
    const Expression counter = scope_.newCounter(scope_.integerType(), Shape::Uniform);
    Block body = someStatements(context.insideLoop(shape));
    body.insert(body.begin(), assign(counter, apply(counter, "+", 1)));

    const Expression again =
        both(apply(counter, "<", random_.between(2, 6)), expressions_.condition(shape));
    block.push_back(assign(counter, constant(counter.type, 0)));
    block.push_back({.kind = Kind::DoWhile, .operands = {again}, .blocks = {std::move(body)}});
  }

  Statement jump(Expression condition, int label) {
    return {.kind = Kind::Goto, .operands = {std::move(condition)}, .id = label};
  }

  // Sections with labels, each of which can be entered from outside and from the others.
  void addIrreducibleLoop(Block& block, const Context& context) {
    Context inner = context.inside(Shape::Varying);
    inner.mayWait = false;
    const int sections = random_.between(2, 3);
    const int first = scope_.newLabels(sections);
    const Expression visits = scope_.newCounter(kInt, Shape::Varying);

    block.push_back(assign(visits, constant(kInt, 0)));
    for (int section = 1; section < sections; ++section) {
      block.push_back(jump(expressions_.condition(controlShape()), first + section));
    }
    for (int section = 0; section < sections; ++section) {
      block.push_back({.kind = Kind::Label, .id = first + section});
      block.push_back(assign(visits, apply(visits, "+", 1)));
      std::ranges::move(someStatements(inner), std::back_inserter(block));

      const bool isLast = section + 1 == sections;
      if (!isLast && random_.percent(50)) continue;
      block.push_back(jump(both(apply(visits, "<", 6), expressions_.condition(controlShape())),
                           isLast ? first : first + random_.below(sections)));
    }
  }

  // Statements at any depth inside may jump to its end.
  void addLabelledBlock(Block& block, const Context& context) {
    Context inner = context.inside(Shape::Varying);
    inner.exitLabels.push_back(scope_.newLabels(1));
    std::ranges::move(someStatements(inner), std::back_inserter(block));
    block.push_back({.kind = Kind::Label, .id = inner.exitLabels.back()});
  }

  void addGoto(Block& block, const Context& context) {
    block.push_back(
        jump(expressions_.condition(controlShape()), random_.among(context.exitLabels)));
  }

  void addExit(Block& block, const Context& context) {
    const bool returns = !context.inLoop || random_.percent(12);
    const bool waits = scope_.has(Feature::Barriers) || scope_.has(Feature::Collectives);
    const bool keepsTogether = waits && (returns || context.together) && random_.percent(85);
    const Shape shape = keepsTogether ? Shape::Uniform : controlShape();

    Expression condition = expressions_.condition(shape);
    if (returns) condition = both(condition, expressions_.condition(shape, 0));
    Block leave;
    if (returns) {
      addStore(leave, context);
    } else if (random_.percent(50)) {
      addAssignment(leave, context);
    }
    leave.push_back(
        {.kind = returns ? Kind::Return : random_.among({Kind::Break, Kind::Continue})});
    block.push_back(when(condition, std::move(leave)));
  }

  void addBarrier(Block& block, const Context& /*context*/) {
    block.push_back({.kind = random_.among({Kind::LocalBarrier, Kind::FullBarrier})});
  }

  // Each work-item writes its element, and reads that of another in its group.
  void addExchange(Block& block, const Context& /*context*/) {
    const Launch& launch = scope_.launch();
    const bool global = launch.dimensions == 1 && random_.percent(25);
    const int array = global
                          ? scope_.newArray(Storage::Output, {scope_.anyType()}, launch.itemCount())
                          : scope_.newArray(Storage::Local, {scope_.anyType()}, launch.groupSize());
    const Statement barrier{.kind = global ? Kind::FullBarrier : Kind::LocalBarrier};
    const Expression own =
        scope_.element(array, global ? scope_.globalNumber() : scope_.localNumber());

    Expression partner =
        apply(expressions_.value(kUInt, controlShape(), 1), "%", scope_.groupSize());
    if (global) {
      partner = apply(apply(scope_.globalNumber(), "-", scope_.localNumber()), "+", partner);
    }

    block.insert(block.end(), {assign(own, valueFor(own)), barrier});
    block.push_back(accumulate(receiver(own.type), scope_.element(array, partner)));
    if (random_.percent(80)) block.push_back(barrier);
  }

  // One work-item writes a value that is uniform for all after the barrier.
  void addAnnouncement(Block& block, const Context& /*context*/) {
    const Expression listener = scope_.assignable(Shape::Uniform);
    const Expression cell =
        scope_.element(scope_.newArray(Storage::Local, {listener.type}, 1), constant(kInt, 0));
    const Expression speaker =
        apply(convert(kUInt, expressions_.bound(40)), "%", scope_.groupSize());

    block.push_back(
        when(apply(scope_.localNumber(), "==", speaker), {assign(cell, valueFor(cell))}));
    block.insert(block.end(), {barrier(), assign(listener, cell), barrier()});
  }

  void addTreeReduction(Block& block, const Context& /*context*/) {
    const int size = scope_.launch().groupSize();
    const int array = scope_.newArray(Storage::Local, {scope_.anyType()}, size);
    const Expression& item = scope_.localNumber();
    const Expression own = scope_.element(array, item);
    block.insert(block.end(), {assign(own, valueFor(own)), barrier()});

    const Expression stride = scope_.newCounter(item.type, Shape::Uniform);
    const Expression other = apply(item, "+", stride);
    Expression active = apply(item, "<", stride);
    Expression start = convert(item.type, apply(scope_.groupSize(), "/", 2));
    if (random_.percent(50)) {
      active = both(active, apply(other, "<", scope_.groupSize()));
      start = constant(item.type, std::bit_ceil(static_cast<unsigned>(size)) / 2);
    }

    block.push_back(
        {.kind = Kind::For,
         .operands = {apply(stride, ">", 0), stride, start, apply(stride, ">>", 1)},
         .blocks = {{when(active, {accumulate(own, scope_.element(array, other))}), barrier()}}});
    block.push_back(accumulate(receiver(own.type), scope_.element(array, constant(kInt, 0))));
    block.push_back(barrier());
  }

  void addCollective(Block& block, const Context& /*context*/) {
    const auto collective = static_cast<Collective>(random_.below(6));
    const bool votes = collective == Collective::Any || collective == Collective::All;
    const bool ofSubGroup = scope_.launch().subGroupSize != 0 && random_.percent(70);
    const Type type = votes ? kInt : scope_.indexType();
    const Expression input = votes ? expressions_.condition(controlShape())
                                   : expressions_.value(type, controlShape(), 1);

    const bool adds = !type.isSigned() && random_.percent(70);
    block.push_back({.kind = ofSubGroup ? Kind::SubGroup : Kind::WorkGroup,
                     .operands = {receiver(type), input},
                     .id = random_.among({0, 0, 1, 5}),
                     .operation = &operationSpelled(adds ? "+" : random_.among({"min", "max"})),
                     .collective = collective});
  }

  // Stores what is left in variables, private arrays and local memory, where the host can see it.
  void addObservations(Block& block) {
    std::vector<Expression> values = scope_.writtenVariables();
    for (const Storage storage : {Storage::Private, Storage::Local}) {
      for (const int array : scope_.arraysIn(storage)) {
        values.push_back(expressions_.partOf(array, expressions_.ownIndex(array)));
      }
    }

    const int items = scope_.launch().itemCount();
    for (const Expression& value : values) {
      const int array = scope_.newArray(Storage::Output, {value.type}, items);
      block.push_back(assign(scope_.element(array, scope_.globalNumber()), value));
    }
  }

  Random& random_;
  Scope scope_;
  ExpressionGenerator expressions_;
  const Focus* dueFocus_;
  int budget_;
};

}  // namespace

Program generate(std::uint64_t seed) {
  Random random(seed);
  const Focus* focus = focusOf(seed);
  while (true) {
    const std::set<Feature> features = chooseFeatures(random, focus);
    Program program{.launch = chooseLaunch(random, focus ? focus->grid : Grid::Any, features)};
    program.body = StatementGenerator(program, random, features, focus).kernelBody();
    if (!repair(program, random)) continue;
    chooseFunctions(program, random);
    return program;
  }
}

}  // namespace heddle::differential
