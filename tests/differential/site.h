// The place in a kernel where an idiom is being written, and the phrases that idioms share.
#pragma once

#include "expression_generator.h"

namespace heddle::differential {

class Site {
 public:
  // `filler` makes random statements for the body of a loop.
  Site(Scope& scope, Random& random, Block& block, bool mayWait, std::function<Block()> filler)
      : scope(scope),
        random(random),
        expressions(scope, random),
        mayWait(mayWait),
        block_(block),
        filler_(std::move(filler)) {}

  void add(const Block& statements);
  void add(Statement statement);
  // The body of a loop, at times with random statements after it.
  Block padded(Block body);

  // As ints from 0. Further dimensions count as more rows.
  Expression item() const { return convert(kInt, scope.globalNumber()); }
  Expression member() const { return convert(kInt, scope.localNumber()); }
  Expression column() const { return coordinate(0); }
  Expression row() const;
  int items() const { return scope.launch().itemCount(); }
  int width() const { return static_cast<int>(scope.launch().global[0]); }
  int height() const { return items() / width(); }

  // Arrays that no other statement uses. `content` gives an input's element from its index.
  int input(Type type, int count, const std::function<Integer(int)>& content = {});
  int output(Type type, int count);
  int local(Type type, int count);
  Expression at(int array, Expression index) const;
  Expression at(int array, int index) const { return at(array, constant(kInt, index)); }

  // An int that is a literal or an argument.
  Expression given(int value);
  // The same from memory, where no variant can fix it.
  Expression loaded(int value);
  // A number of iterations. With few work-items the reference can afford more.
  int length();
  // A value that differs between work-items, and that the compiler cannot foresee.
  Expression data(Type type);
  // A variable that later statements may use, and that the host sees in the end.
  Expression result(Type type) { return scope.newVariable(type, Shape::Varying); }
  Expression counter() { return scope.newCounter(kInt, Shape::Uniform); }
  Type narrowType() { return {static_cast<Scalar>(random.below(4))}; }
  // Of up to four bytes.
  Type smallType();

  Scope& scope;
  Random& random;
  ExpressionGenerator expressions;
  // Whether a barrier may stand here.
  const bool mayWait;

 private:
  Expression coordinate(int dimension) const;

  Block& block_;
  std::function<Block()> filler_;
};

// for (counter = first; counter < end; ++counter)
Statement loop(const Expression& counter, Expression first, Expression end, Block body);
Statement loop(const Expression& counter, Expression end, Block body);

// Stirs a value into an unsigned hash, so that each value and their order leave a trace.
Statement stir(const Expression& hash, Expression value);

Statement barrier();
Statement atomic(Expression target, std::string_view spelling, Expression operand);
// pointer = &place
Statement point(int pointer, Expression place);

// With these an idiom reads like the code that it makes. The right side takes the left's type.
#define HEDDLE_INFIX(symbol)                                               \
  template <typename Right>                                                \
  Expression operator symbol(const Expression& left, const Right& right) { \
    return apply(left, #symbol, right);                                    \
  }
HEDDLE_INFIX(+)
HEDDLE_INFIX(-)
HEDDLE_INFIX(*)
HEDDLE_INFIX(/)
HEDDLE_INFIX(%)
HEDDLE_INFIX(&)
HEDDLE_INFIX(|)
HEDDLE_INFIX(^)
HEDDLE_INFIX(>>)
HEDDLE_INFIX(<)
HEDDLE_INFIX(>)
#undef HEDDLE_INFIX

}  // namespace heddle::differential
