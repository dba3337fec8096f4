#include "site.h"

#include <algorithm>

namespace heddle::differential {

void Site::add(const Block& statements) {
  block_.insert(block_.end(), statements.begin(), statements.end());
}

void Site::add(Statement statement) {
  block_.push_back(std::move(statement));
}

Block Site::padded(Block body) {
  if (random.percent(25)) std::ranges::move(filler_(), std::back_inserter(body));
  return body;
}

Expression Site::coordinate(int dimension) const {
  const Expression id = query(Query::GlobalId, dimension);
  const bool isShifted = scope.launch().offset[dimension] != 0;
  return convert(kInt, isShifted ? id - query(Query::GlobalOffset, dimension) : id);
}

Expression Site::row() const {
  if (scope.launch().dimensions < 3) return coordinate(1);
  return coordinate(2) * query(Query::GlobalSize, 1) + coordinate(1);
}

int Site::input(Type type, int count, const std::function<Integer(int)>& content) {
  Memory memory{.fields = {type}, .count = count, .isArgument = true, .isReadOnly = true};
  for (int index = 0; content && index < count; ++index) {
    memory.initial.push_back(constant(type, content(index)).constant);
  }
  return scope.reserve(std::move(memory));
}

int Site::output(Type type, int count) {
  return scope.reserve({.fields = {type}, .count = count, .isArgument = true});
}

int Site::local(Type type, int count) {
  return scope.reserve(
      {.space = Space::Local, .fields = {type}, .count = count, .isArgument = random.percent(15)});
}

Expression Site::at(int array, Expression index) const {
  return scope.element(array, std::move(index));
}

Expression Site::given(int value) {
  return random.percent(40) ? constant(kInt, value) : scope.argument(kInt, kInt.wrap(value));
}

Expression Site::loaded(int value) {
  return at(input(kInt, 1, [&](int) { return value; }), 0);
}

int Site::length() {
  return items() <= 4 ? random.between(65, 130) : random.between(17, 40);
}

Expression Site::data(Type type) {
  Expression element = at(input(type, items()), item());
  if (type.isReal() || random.percent(75)) return element;
  return element ^ expressions.value(type, Shape::Varying, 1);
}

Type Site::smallType() {
  return random.percent(50) ? narrowType() : random.among({kInt, kUInt, kFloat});
}

Statement loop(const Expression& counter, Expression first, Expression end, Block body) {
  return {.kind = Statement::Kind::For,
          .operands = {apply(counter, "<", std::move(end)), counter,
                       convert(counter.type, std::move(first)), counter + 1},
          .blocks = {std::move(body)}};
}

Statement loop(const Expression& counter, Expression end, Block body) {
  return loop(counter, constant(counter.type, 0), std::move(end), std::move(body));
}

Statement stir(const Expression& hash, Expression value) {
  return assign(hash, apply(hash ^ (hash >> 15), "+", std::move(value)) * 16777619);
}

Statement barrier() {
  return {.kind = Statement::Kind::LocalBarrier};
}

Statement atomic(Expression target, std::string_view spelling, Expression operand) {
  const Type type = target.type;
  return {.kind = Statement::Kind::Atomic,
          .operands = {std::move(target), convert(type, std::move(operand))},
          .operation = &operationSpelled(spelling)};
}

Statement point(int pointer, Expression place) {
  place.field = Expression::kWholeStruct;
  return {.kind = Statement::Kind::Point, .operands = {std::move(place)}, .id = pointer};
}

}  // namespace heddle::differential
