#include "reference.h"

#include <algorithm>

#include "flow.h"
#include "races.h"

namespace heddle::differential {
namespace {

constexpr int kStepsPerItem = 1200;

using Triple = std::array<std::uint64_t, 3>;

struct Address {
  int memory;
  Integer element;
};

struct Item {
  int number;
  Triple localId;
  std::vector<Value> variables;
  // By the number of the memory: where it points, and a private array's lanes.
  std::vector<Address> bases;
  std::vector<std::vector<Lane>> privateLanes;
  std::vector<int> iterations;
  int position = 0;
  int stepsTaken = 0;
};

enum class Access { None, Read, Write, Update };

// Of the groups, and of the work-items in each.
enum class Order { Forward, Backward };

class Interpreter {
 public:
  Interpreter(const Program& program, Order order)
      : program_(program),
        order_(order),
        launch_(program.launch),
        flow_(program.body),
        usedMemories_(Usage(program).memories),
        sharedLanes_(program.memories.size()),
        histories_(program.memories.size()) {}

  Results run() {
    requireKnownSubGroups();
    resetMemories(Space::Global);
    resetMemories(Space::Constant);

    for (int dimension = 0; dimension < 3; ++dimension) {
      groupCount_[dimension] = (launch_.global[dimension] - 1) / launch_.local[dimension] + 1;
    }
    for (int turn = 0; turn < volume(groupCount_); ++turn) {
      group_ = inOrder(turn, volume(groupCount_));
      runGroup();
    }
    return std::move(sharedLanes_);
  }

 private:
  static int volume(const Triple& sizes) {
    return static_cast<int>(sizes[0] * sizes[1] * sizes[2]);
  }

  static Triple coordinates(int number, const Triple& sizes) {
    return {number % sizes[0], number / sizes[0] % sizes[1], number / sizes[0] / sizes[1]};
  }

  int inOrder(int turn, int count) const {
    return order_ == Order::Forward ? turn : count - 1 - turn;
  }

  [[noreturn]] void fail(Fault::Kind kind, const Expression* expression = nullptr) const {
    throw Fault{kind, statement_, expression};
  }

  // Drivers differ in whether a sub-group may span two rows.
  void requireKnownSubGroups() const {
    const int size = launch_.subGroupSize;
    if (size == 0 || launch_.local[1] * launch_.local[2] == 1) return;
    if (launch_.local[0] % size != 0 || launch_.global[0] % size != 0) fail(Fault::Kind::Malformed);
  }

  void resetMemories(Space space) {
    for (const int id : usedMemories_) {
      const Memory& memory = program_.memories[id];
      if (memory.space != space || memory.aliasOf >= 0) continue;
      sharedLanes_[id] = memory.initial;
      sharedLanes_[id].resize(memory.count * memory.lanesPerElement());
      if (!memory.isReadOnly) histories_[id].assign(sharedLanes_[id].size(), {});
    }
  }

  Item newItem(int number) const {
    Item item{.number = number,
              .localId = coordinates(number, groupSize_),
              .bases = std::vector<Address>(program_.memories.size()),
              .privateLanes = Results(program_.memories.size()),
              .iterations = std::vector<int>(flow_.loops.size())};
    for (const Variable& variable : program_.variables) {
      item.variables.emplace_back().fill(variable.initial);
    }
    for (const int id : usedMemories_) {
      const Memory& memory = program_.memories[id];
      item.bases[id] = memory.aliasOf >= 0 ? item.bases[memory.aliasOf] : Address{id, 0};
      if (memory.space == Space::Private) item.privateLanes[id] = memory.initial;
    }
    return item;
  }

  void runGroup() {
    groupId_ = coordinates(group_, groupCount_);
    for (int dimension = 0; dimension < 3; ++dimension) {
      const std::uint64_t size = launch_.local[dimension];
      groupSize_[dimension] =
          std::min(size, launch_.global[dimension] - groupId_[dimension] * size);
    }
    resetMemories(Space::Local);

    std::vector<Item> items;
    items.reserve(volume(groupSize_));
    for (int number = 0; number < volume(groupSize_); ++number) {
      items.push_back(newItem(number));
    }

    do {
      for (int turn = 0; turn < volume(groupSize_); ++turn) {
        runUntilItWaits(items[inOrder(turn, volume(groupSize_))]);
      }
    } while (meetInSubGroups(items) || meet(items));
  }

  const Statement* awaited(const Item& item) const {
    const Step& step = flow_.steps[item.position];
    return step.kind == Step::Kind::Stop ? nullptr : step.statement;
  }

  bool meetInSubGroups(std::span<Item> items) {
    const std::size_t size = launch_.subGroupSize;
    bool met = false;
    for (std::size_t first = 0; size != 0 && first < items.size(); first += size) {
      const std::span<Item> members = items.subspan(first, std::min(size, items.size() - first));
      const bool waits = std::ranges::any_of(members, [&](const Item& item) {
        return awaited(item) != nullptr && awaited(item)->kind == Statement::Kind::SubGroup;
      });
      if (waits) met = meet(members);
    }
    return met;
  }

  // All must wait at one statement in the same iteration of each loop. False if all have ended.
  bool meet(std::span<Item> items) {
    const auto leader = std::ranges::find_if(items, [&](Item& item) { return awaited(item); });
    if (leader == items.end()) return false;

    statement_ = awaited(*leader);
    for (const Item& item : items) {
      if (item.position != leader->position) fail(Fault::Kind::Divergence);
      for (const int loop : flow_.steps[item.position].loops) {
        if (item.iterations[loop] != leader->iterations[loop]) fail(Fault::Kind::Divergence);
      }
    }

    switch (statement_->kind) {
      case Statement::Kind::FullBarrier: ++globalEpoch_; [[fallthrough]];
      case Statement::Kind::LocalBarrier: ++localEpoch_; break;
      default: runCollective(items);
    }
    for (Item& item : items) {
      ++item.position;
    }
    return true;
  }

  void runCollective(std::span<Item> items) {
    std::vector<Lane> inputs;
    for (Item& item : items) {
      item_ = &item;
      inputs.push_back(evaluate(statement_->operands[1])[0]);
    }

    const Type type = statement_->operands[1].type;
    const Operation& operation = *statement_->operation;
    const Integer identity = operation.spelling == "min"   ? type.highest()
                             : operation.spelling == "max" ? type.lowest()
                                                           : 0;
    std::vector<Lane> prefixes{type.wrap(identity)};
    for (const Lane input : inputs) {
      const std::optional<Lane> next = operation.apply(type, prefixes.back(), input);
      if (!next) fail(Fault::Kind::Malformed);
      prefixes.push_back(*next);
    }
    const std::size_t zeros = std::ranges::count(inputs, 0);

    const auto resultOf = [&](std::size_t member) -> Lane {
      switch (statement_->collective) {
        case Collective::Reduce: return prefixes.back();
        case Collective::ScanInclusive: return prefixes[member + 1];
        case Collective::ScanExclusive: return prefixes[member];
        case Collective::Any: return zeros < inputs.size();
        case Collective::All: return zeros == 0;
        case Collective::Broadcast: break;
      }
      const std::size_t source = statement_->id;
      if (source >= std::min(inputs.size(), groupSize_[0])) fail(Fault::Kind::Malformed);
      return inputs[source];
    };
    for (std::size_t member = 0; member < items.size(); ++member) {
      item_ = &items[member];
      store(statement_->operands[0], {resultOf(member)});
    }
  }

  void runUntilItWaits(Item& item) {
    item_ = &item;
    while (true) {
      const Step& step = flow_.steps[item.position];
      statement_ = step.statement;
      if (step.kind == Step::Kind::Stop) return;
      if (step.kind == Step::Kind::Execute && waitsForOthers(*statement_)) return;

      if (++item.stepsTaken > kStepsPerItem) {
        if (!step.loops.empty()) statement_ = flow_.loops[step.loops.back()];
        fail(Fault::Kind::TooSlow);
      }
      item.position = take(step) ? step.target : item.position + 1;
    }
  }

  static bool waitsForOthers(const Statement& statement) {
    using enum Statement::Kind;
    const Statement::Kind kind = statement.kind;
    return kind == WorkGroup || kind == SubGroup || kind == LocalBarrier || kind == FullBarrier;
  }

  // True if it jumps.
  bool take(const Step& step) {
    const std::vector<Expression>& operands = statement_->operands;
    const bool hasCounter = statement_->kind == Statement::Kind::For;

    switch (step.kind) {
      case Step::Kind::Jump: return true;
      case Step::Kind::JumpIf: return holds(operands[0]);
      case Step::Kind::JumpUnless: return !holds(operands[0]);
      case Step::Kind::JumpIfCase:
        return evaluate(operands[0])[0] == static_cast<Lane>(step.number);
      case Step::Kind::EnterLoop:
        item_->iterations[step.number] = 0;
        if (hasCounter) store(operands[1], evaluate(operands[2]));
        return false;
      case Step::Kind::RepeatLoop:
        ++item_->iterations[step.number];
        if (hasCounter) store(operands[1], evaluate(operands[3]));
        return false;
      default: execute(); return false;
    }
  }

  void execute() {
    const std::vector<Expression>& operands = statement_->operands;
    switch (statement_->kind) {
      case Statement::Kind::Assign: return store(operands[0], evaluate(operands[1]));
      case Statement::Kind::CopyStruct: {
        const std::span<const Lane> source = access(operands[1], Access::Read);
        const std::vector<Lane> copy(source.begin(), source.end());
        std::ranges::copy(copy, access(operands[0], Access::Write).begin());
        return;
      }
      case Statement::Kind::Point: return pointAt(operands[0]);
      case Statement::Kind::PointThroughTable:
        access(operands[0], Access::None);
        access(operands[2], Access::None);
        return pointAt(operands[evaluate(operands[1])[0] % 2 == 0 ? 0 : 2]);
      case Statement::Kind::PointThroughBuffer:
        pointAt(operands[0]);
        return store(operands[2], evaluate(operands[1]));
      default: return executeAtomic();
    }
  }

  void pointAt(const Expression& place) {
    access(place, Access::None);
    item_->bases[statement_->id] = addressOf(place);
  }

  void executeAtomic() {
    const std::vector<Expression>& operands = statement_->operands;
    const Lane operand = evaluate(operands[1])[0];

    // The old value is certain only if no other work-item comes near.
    const bool keepsOld = operands.size() > 2;
    const bool mustBeAlone = keepsOld && statement_->kind != Statement::Kind::DrawTicket;
    if (mustBeAlone) access(operands[0], Access::Read);
    Lane& cell = access(operands[0], mustBeAlone ? Access::Write : Access::Update)[0];

    const Lane old = cell;
    const Type type = operands[0].type;
    const Type wideEnough = type.isSigned() ? kLong : kULong;
    cell = type.wrap(*statement_->operation->apply(wideEnough, old, operand));
    if (keepsOld) store(operands[2], {old});
  }

  Address addressOfPixel(const Expression& pixel) {
    const Memory& image = program_.memories[pixel.id];
    const auto coordinate = [&](int dimension, int size) {
      const Integer wanted = kInt.integerOf(evaluate(pixel.operands[dimension])[0]);
      const Integer inside = std::clamp<Integer>(wanted, 0, size - 1);
      if (inside != wanted && !image.isReadOnly) fail(Fault::Kind::OutOfBounds, &pixel);
      return inside;
    };
    const int width = image.imageWidth;
    return {pixel.id, coordinate(1, image.count / width) * width + coordinate(0, width)};
  }

  Address addressOf(const Expression& element) {
    if (program_.memories[element.id].isImage()) return addressOfPixel(element);

    const Expression& index = element.operands[0];
    Address address = item_->bases[element.id];
    address.element += index.type.integerOf(evaluate(index)[0]);
    return address;
  }

  std::span<Lane> access(const Expression& element, Access kind) {
    const auto [id, index] = addressOf(element);
    const Memory& memory = program_.memories[id];
    const bool isPrivate = memory.space == Space::Private;
    std::vector<Lane>& lanes = isPrivate ? item_->privateLanes[id] : sharedLanes_[id];

    const bool isWhole = element.field == Expression::kWholeStruct;
    const Integer start =
        index * memory.lanesPerElement() + (isWhole ? 0 : memory.firstLaneOf(element.field));
    const std::size_t count = isWhole ? memory.lanesPerElement() : element.type.width;
    if (index < 0 || start + count > lanes.size()) fail(Fault::Kind::OutOfBounds, &element);

    const auto first = static_cast<std::size_t>(start);
    if (!isPrivate && !memory.isReadOnly && kind != Access::None) {
      for (CellHistory& history : std::span(histories_[id]).subspan(first, count)) {
        record(history, memory.space == Space::Local, kind, element);
      }
    }
    return std::span(lanes).subspan(first, count);
  }

  void record(CellHistory& history, bool isLocal, Access kind, const Expression& element) const {
    if (isLocal && kind != Access::Write && !history.wasWritten()) {
      fail(Fault::Kind::Uninitialized, &element);
    }

    const Moment now{group_, isLocal ? localEpoch_ : globalEpoch_, item_->number};
    const bool ordered = kind == Access::Read    ? history.read(now)
                         : kind == Access::Write ? history.write(now)
                                                 : history.update(now, statement_->operation);
    if (!ordered) fail(Fault::Kind::Race, &element);
  }

  void store(const Expression& target, const Value& value) {
    if (target.kind == Expression::Kind::Variable) {
      item_->variables[target.id] = value;
    } else if (target.kind == Expression::Kind::Swizzle) {
      for (int lane = 0; const int component : target.components) {
        item_->variables[target.operands[0].id][component] = value[lane++];
      }
    } else if (program_.memories[target.id].holdsHalves) {
      std::transform(
          value.begin(), value.begin() + target.type.width, access(target, Access::Write).begin(),
          [](Lane lane) { return kFloat.round(static_cast<_Float16>(Type::realOf(lane))); });
    } else {
      std::copy_n(value.begin(), target.type.width, access(target, Access::Write).begin());
    }
  }

  Lane answer(Query query, int dimension) const {
    const int subGroupSize = std::max(launch_.subGroupSize, 1);
    const int subGroup = item_->number / subGroupSize;

    switch (query) {
      case Query::GlobalId:
        return launch_.offset[dimension] + groupId_[dimension] * launch_.local[dimension] +
               item_->localId[dimension];
      case Query::GlobalSize: return launch_.global[dimension];
      case Query::GlobalOffset: return launch_.offset[dimension];
      case Query::LocalId: return item_->localId[dimension];
      case Query::LocalSize: return groupSize_[dimension];
      case Query::GroupId: return groupId_[dimension];
      case Query::GroupCount: return groupCount_[dimension];
      case Query::SubGroupLocalId: return item_->number % subGroupSize;
      case Query::SubGroupId: return subGroup;
      case Query::SubGroupSize: break;
    }
    return std::min(subGroupSize, volume(groupSize_) - subGroup * subGroupSize);
  }

  bool holds(const Expression& condition) { return evaluate(condition)[0] != 0; }

  Value evaluateOperation(const Expression& expression) {
    std::array<Value, 3> values{};
    for (int number = 0; const Expression& operand : expression.operands) {
      values[number++] = evaluate(operand);
    }

    const Operation& operation = *expression.operation;
    Value result{};
    for (int lane = 0; lane < expression.type.width; ++lane) {
      const std::optional<Lane> outcome = operation.apply(
          expression.operands[0].type, values[0][lane], values[1][lane], values[2][lane]);
      if (!outcome) {
        fail(values[1][lane] == 0 ? Fault::Kind::ZeroDivisor : Fault::Kind::Overflow, &expression);
      }
      result[lane] = *outcome;
    }
    return result;
  }

  Value evaluate(const Expression& expression) {
    using enum Expression::Kind;
    const std::vector<Expression>& operands = expression.operands;
    Value result{};

    switch (expression.kind) {
      case Constant: result.fill(expression.constant); break;
      case Variable: return item_->variables[expression.id];
      case WorkItem: return {answer(expression.query, expression.id)};
      case Element: std::ranges::copy(access(expression, Access::Read), result.begin()); break;
      case Operation: return evaluateOperation(expression);
      case Conditional: return evaluate(operands[holds(operands[0]) ? 1 : 2]);
      case And: return {holds(operands[0]) && holds(operands[1])};
      case Or: return {holds(operands[0]) || holds(operands[1])};
      case Convert:
      case ConvertSaturated:
        result = evaluate(operands[0]);
        for (Lane& lane : std::span(result).first(expression.type.width)) {
          lane = convertLane(operands[0].type, expression.type, lane, expression.kind != Convert);
        }
        break;
      case Swizzle:
        std::ranges::transform(expression.components, result.begin(),
                               [whole = evaluate(operands[0])](int lane) { return whole[lane]; });
        break;
      case Vector:
        std::ranges::transform(operands, result.begin(),
                               [&](const Expression& operand) { return evaluate(operand)[0]; });
        break;
    }
    return result;
  }

  const Program& program_;
  Order order_;
  const Launch& launch_;
  Flow flow_;
  std::vector<int> usedMemories_;
  Results sharedLanes_;
  std::vector<std::vector<CellHistory>> histories_;

  Triple groupCount_{};
  Triple groupId_{};
  Triple groupSize_{};
  int group_ = 0;
  int localEpoch_ = 0;
  int globalEpoch_ = 0;
  Item* item_ = nullptr;
  const Statement* statement_ = nullptr;
};

bool drawsTickets(const Program& program) {
  bool draws = false;
  forEachStatement(program.body, [&](const Statement& statement) {
    draws = draws || statement.kind == Statement::Kind::DrawTicket;
  });
  return draws;
}

}  // namespace

Results runReference(const Program& program) {
  Results results = Interpreter(program, Order::Forward).run();

  // The idioms hide who drew which ticket, but a repair or the shrinker may have spoilt that.
  if (drawsTickets(program) && Interpreter(program, Order::Backward).run() != results) {
    throw Fault{Fault::Kind::Malformed};
  }
  return results;
}

}  // namespace heddle::differential
