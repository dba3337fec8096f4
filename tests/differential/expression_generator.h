// Random expressions over the names of a scope.
#pragma once

#include "scope.h"

namespace heddle::differential {

class ExpressionGenerator {
 public:
  ExpressionGenerator(Scope& scope, Random& random) : scope_(scope), random_(random) {}

  Expression value(Type type, Shape shape, int depth);
  Expression condition(Shape shape, int depth = 1);
  // Derived from ids, often through a type in which it wraps.
  Expression affine();
  // Uniform, and from 0 to `highest`.
  Expression bound(int highest);

  // A field of the element, or a vector that starts at it.
  Expression partOf(int array, Expression index);
  // An index that no other work-item is likely to use.
  Expression ownIndex(int array);

 private:
  Expression fit(Type type, Expression expression);
  Expression leaf(Type type, Shape shape);
  Expression uniformLeaf();
  Expression affineBase();
  Expression affineStep(const Expression& from);
  Expression operation(Type type, Shape shape, int depth);
  Expression comparison(Shape shape, int depth);
  Expression load(Shape shape, int depth);

  Scope& scope_;
  Random& random_;
};

}  // namespace heddle::differential
