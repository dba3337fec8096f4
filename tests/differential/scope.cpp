#include "scope.h"

#include <algorithm>
#include <stdexcept>

namespace heddle::differential {

Scope::Scope(Program& program, Random& random, std::set<Feature> features)
    : program_(program), random_(random), features_(std::move(features)) {
  record_.resize(random_.between(2, 4));
  std::ranges::generate(record_, [&] { return anyType(); });

  globalNumber_ = declareNumber("gid", true);
  localNumber_ = has(Feature::Groups) ? declareNumber("lid", false) : globalNumber_;
}

Type Scope::indexType() {
  return random_.among({kInt, kInt, kInt, kUInt, kUInt, kLong, kULong});
}

Type Scope::integerType() {
  const bool narrow = has(Feature::NarrowTypes) && random_.percent(40);
  return narrow ? Type{static_cast<Scalar>(random_.below(4))} : indexType();
}

Type Scope::anyType() {
  Type type = integerType();
  if (has(Feature::Reals) && random_.percent(35)) {
    type.scalar = random_.percent(70) ? Scalar::Float : Scalar::Double;
  }
  if (has(Feature::Vectors) && random_.percent(35)) type.width = random_.among({2, 2, 3, 4, 4, 8});
  return type;
}

Lane Scope::randomLane(Type type) {
  if (type.isReal()) return type.round(random_.between(-800, 800) / 8.0);

  switch (random_.below(10)) {
    case 0: return type.wrap(type.highest() - random_.below(20));
    case 1: return type.wrap(type.lowest() + random_.below(20));
    case 2: return type.wrap(-random_.below(20));
    case 3:
    case 4: return type.wrap(random_.bits());
    case 5:
    case 6: return type.wrap(random_.below(300));
    default: return type.wrap(random_.below(9));
  }
}

Expression Scope::declare(Variable variable) {
  const int id = static_cast<int>(program_.variables.size());
  const Type type = variable.type;
  program_.variables.push_back(std::move(variable));
  return {.kind = Expression::Kind::Variable, .type = type, .id = id};
}

Expression Scope::declareNumber(const std::string& name, bool isGlobal) {
  const Type type = indexType();
  const auto coordinate = [&](int dimension) {
    Expression id = query(isGlobal ? Query::GlobalId : Query::LocalId, dimension);
    if (isGlobal && launch().offset[dimension] != 0) {
      id = apply(id, "-", query(Query::GlobalOffset, dimension));
    }
    return convert(type, id);
  };

  Expression number = coordinate(launch().dimensions - 1);
  for (int dimension = launch().dimensions - 2; dimension >= 0; --dimension) {
    const Expression size = query(isGlobal ? Query::GlobalSize : Query::LocalSize, dimension);
    number = apply(apply(number, "*", size), "+", coordinate(dimension));
  }

  const Expression variable = declare({.name = name, .type = type});
  prologue_.push_back(assign(variable, number));
  names_.push_back({variable, Shape::Affine, false});
  return variable;
}

Expression Scope::volume(Query size) const {
  Expression product = query(size, 0);
  for (int dimension = 1; dimension < launch().dimensions; ++dimension) {
    product = apply(product, "*", query(size, dimension));
  }
  return product;
}

Expression Scope::argument(Type type, Lane value) {
  const std::string name = "n" + std::to_string(program_.variables.size());
  const Expression variable = declare({name, type, true, value});
  names_.push_back({variable, Shape::Uniform, false});
  return variable;
}

Expression Scope::newCounter(Type type, Shape shape) {
  const Expression variable = declare({"i" + std::to_string(program_.variables.size()), type});
  names_.push_back({variable, shape, false});
  return variable;
}

Expression Scope::newVariable(Type type, Shape shape) {
  const std::string name =
      "uav"[static_cast<int>(shape)] + std::to_string(program_.variables.size());
  const Lane initial = shape == Shape::Varying ? randomLane(type) : random_.below(5);
  const Expression variable = declare({name, type, false, initial});
  names_.push_back({variable, shape, true});
  return variable;
}

Expression Scope::reserveVariable(Type type, bool isVolatile) {
  const std::string name = "t" + std::to_string(program_.variables.size());
  return declare({.name = name, .type = type, .isVolatile = isVolatile});
}

Expression Scope::assignable(Shape shape) {
  std::vector<Expression> candidates;
  for (const Name& name : names_) {
    if (name.isAssignable && name.shape == shape) candidates.push_back(name.variable);
  }
  if (random_.below(static_cast<int>(candidates.size()) + 1) != 0) return random_.among(candidates);
  return newVariable(shape == Shape::Varying ? anyType() : integerType(), shape);
}

std::optional<Expression> Scope::readable(Shape shape) {
  std::vector<Expression> candidates;
  for (const Name& name : names_) {
    if (name.shape == shape) candidates.push_back(name.variable);
  }
  if (candidates.empty()) return {};
  // The latest is often the induction variable of the loop that is being generated.
  return random_.percent(35) ? candidates.back() : random_.among(candidates);
}

std::vector<Expression> Scope::writtenVariables() const {
  std::vector<Expression> variables;
  for (const Name& name : names_) {
    const bool isCounter = program_.variables[name.variable.id].name[0] == 'i';
    if (name.isAssignable || (isCounter && random_.percent(40))) variables.push_back(name.variable);
  }
  return variables;
}

int Scope::add(Memory memory, const Array& array) {
  constexpr std::array kPrefixes{"in", "out", "counters", "shared", "own", "array"};
  const int id = static_cast<int>(arrays_.size());
  memory.name =
      (memory.isPointer ? "p" : kPrefixes[static_cast<int>(array.storage)]) + std::to_string(id);
  program_.memories.push_back(std::move(memory));
  arrays_.push_back(array);
  return id;
}

void Scope::fillRandomly(Memory& memory) {
  for (int index = 0; memory.space != Space::Local && index < memory.count; ++index) {
    for (const Type field : memory.fields) {
      std::generate_n(std::back_inserter(memory.initial), field.width,
                      [&] { return randomLane(field); });
    }
  }
}

int Scope::reserve(Memory memory) {
  if (memory.initial.empty()) fillRandomly(memory);
  return add(std::move(memory), {.storage = Storage::Reserved});
}

int Scope::newArray(Storage storage, std::vector<Type> fields, int count) {
  Memory memory{.fields = std::move(fields), .count = count, .isArgument = true};
  if (storage == Storage::Input) {
    memory.isReadOnly = true;
    if (count <= 300 && random_.percent(50)) memory.space = Space::Constant;
    if (count <= 8 && memory.space == Space::Constant) memory.isArgument = random_.percent(30);
  } else if (storage == Storage::Local) {
    memory.space = Space::Local;
    memory.isArgument = random_.percent(40);
  } else if (storage == Storage::Private) {
    memory.space = Space::Private;
    memory.isArgument = count == 1 && memory.holdsStructs();
  }

  fillRandomly(memory);
  return add(std::move(memory), {.storage = storage});
}

int Scope::newPointer(int array) {
  Memory pointer = memory(array);
  pointer.isArgument = false;
  pointer.isPointer = true;
  pointer.aliasOf = array;
  pointer.initial.clear();
  return add(std::move(pointer), Array(arrays_[array]));
}

std::vector<Type> Scope::elementFields() {
  if (has(Feature::Structs) && random_.percent(40)) return record_;
  // Arrays of one type can stand in for each other.
  if (!arrays_.empty() && random_.percent(35)) return random_.among(program_.memories).fields;
  return {anyType()};
}

int Scope::inventArray(Storage storage) {
  const int items = launch().itemCount();
  const Ownership ownership{.perItem = random_.among({1, 1, 1, 2, 3, 4, 5}),
                            .adjacent = random_.percent(65),
                            .reversed = random_.percent(12)};
  int id = 0;

  switch (storage) {
    case Storage::Input:
      return newArray(storage, elementFields(),
                      random_.among({1, 4, 7, 256, 300, items, items, items + 5, 4 * items + 9}));
    case Storage::Counters:
      return newArray(storage, {random_.among({kInt, kUInt})}, random_.among({1, 4, 19, 64}));
    case Storage::Private: {
      std::vector<Type> fields = elementFields();
      const bool isPlain = fields.size() == 1 && !fields[0].isVector();
      const int count = isPlain ? random_.among({2, 3, 4, 8, 13}) : random_.between(1, 3);
      return newArray(storage, std::move(fields), count);
    }
    case Storage::Output: id = newArray(storage, elementFields(), items * ownership.perItem); break;
    case Storage::Local:
      id = newArray(storage, {anyType()}, launch().groupSize() * ownership.perItem);
      initializeLocal(id);
      break;
    case Storage::Reserved: throw std::logic_error("only an idiom makes a reserved array");
  }
  arrays_[id].ownership = ownership;

  if (storage == Storage::Output && has(Feature::Aliasing) && random_.percent(60)) {
    Memory alias = memory(id);
    alias.aliasOf = id;
    add(std::move(alias), Array(arrays_[id]));
  }
  return id;
}

void Scope::initializeLocal(int array) {
  const Expression index = declare({"k" + std::to_string(array), kInt});
  const Expression target = element(array, index);
  Expression value = convert(target.type.component(), apply(index, "^", 21));
  if (target.type.isVector()) {
    value = {.kind = Expression::Kind::Vector,
             .type = target.type,
             .operands = std::vector(target.type.width, value)};
  }

  prologue_.push_back({.kind = Statement::Kind::For,
                       .operands = {apply(index, "<", memory(array).count), index,
                                    convert(kInt, localNumber_), apply(index, "+", groupSize())},
                       .blocks = {{assign(target, value)}}});
  prologue_.push_back({.kind = Statement::Kind::LocalBarrier});
}

std::vector<int> Scope::arraysIn(Storage storage) const {
  std::vector<int> ids;
  for (int id = 0; id < std::ssize(arrays_); ++id) {
    if (arrays_[id].storage == storage) ids.push_back(id);
  }
  return ids;
}

std::vector<int> Scope::arraysLike(int array) const {
  std::vector<int> ids = arraysIn(storageOf(array));
  std::erase_if(ids, [&](int id) {
    return memory(id).fields != memory(array).fields || memory(id).space != memory(array).space;
  });
  return ids;
}

int Scope::array(Storage storage) {
  const std::vector<int> existing = arraysIn(storage);
  const int count = static_cast<int>(existing.size());
  return random_.below(3 * count * count + 1) == 0 ? inventArray(storage) : random_.among(existing);
}

Storage Scope::writableStorage() {
  if (has(Feature::PrivateArrays) && random_.percent(45)) return Storage::Private;
  return has(Feature::Barriers) && random_.percent(40) ? Storage::Local : Storage::Output;
}

Expression Scope::element(int array, Expression index, int field) const {
  return {.kind = Expression::Kind::Element,
          .type = memory(array).fields[std::max(field, 0)],
          .operands = {std::move(index)},
          .id = array,
          .field = field};
}

}  // namespace heddle::differential
