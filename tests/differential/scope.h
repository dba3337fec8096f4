// The types, variables and arrays of the kernel that is being generated. They appear on demand.
#pragma once

#include <set>
#include <utility>

#include "program.h"
#include "random.h"

namespace heddle::differential {

// A kernel draws on a random subset of these, so that each also appears in simple company.
enum class Feature {
  Groups,  // Without it, the kernel cannot tell how it is grouped.
  Barriers,
  Collectives,
  NarrowTypes,
  Reals,
  Vectors,
  Structs,
  PrivateArrays,
  Pointers,
  Aliasing,
  Atomics,
  Loops,
  EarlyExits,
  Switches,
  Gotos,
  Idioms,
  Count,
};

// How a value is meant to differ between work-items. It is a tendency: the reference has the truth.
enum class Shape { Uniform, Affine, Varying };

// A reserved array belongs to one idiom.
enum class Storage { Input, Output, Counters, Local, Private, Reserved };

// Which elements of a shared array a work-item takes for its own.
struct Ownership {
  int perItem = 1;
  bool adjacent = true;
  bool reversed = false;
};

class Scope {
 public:
  // Adds to `program`, whose launch is settled.
  Scope(Program& program, Random& random, std::set<Feature> features);

  bool has(Feature feature) const { return features_.contains(feature); }
  const Launch& launch() const { return program_.launch; }

  Type indexType();
  Type integerType();
  Type anyType();
  Lane randomLane(Type type);

  // From 0, over all dimensions.
  const Expression& globalNumber() const { return globalNumber_; }
  const Expression& localNumber() const { return localNumber_; }
  Expression itemCount() const { return volume(Query::GlobalSize); }
  Expression groupSize() const { return volume(Query::LocalSize); }

  Expression argument(Type type, Lane value);
  // Returns the first of their numbers.
  int newLabels(int count) { return std::exchange(labelCount_, labelCount_ + count); }
  // Only its creator assigns to it.
  Expression newCounter(Type type, Shape shape);
  Expression newVariable(Type type, Shape shape);
  // Only its creator uses it, and the host does not see it.
  Expression reserveVariable(Type type, bool isVolatile = false);
  // An existing or a new one.
  Expression assignable(Shape shape);
  std::optional<Expression> readable(Shape shape);
  std::vector<Expression> writtenVariables() const;

  int newArray(Storage storage, std::vector<Type> fields, int count);
  // It gets random content if it has none.
  int reserve(Memory memory);
  int newPointer(int array);
  // An existing or a new array, or a pointer.
  int array(Storage storage);
  std::vector<int> arraysIn(Storage storage) const;
  std::vector<int> arraysLike(int array) const;
  Storage writableStorage();

  const Memory& memory(int array) const { return program_.memories[array]; }
  Storage storageOf(int array) const { return arrays_[array].storage; }
  Ownership ownershipOf(int array) const { return arrays_[array].ownership; }
  Expression element(int array, Expression index, int field = 0) const;

  // What must run before the other statements.
  const Block& prologue() const { return prologue_; }

 private:
  struct Name {
    Expression variable;
    Shape shape;
    bool isAssignable;
  };

  struct Array {
    Storage storage;
    Ownership ownership;
  };

  Expression declare(Variable variable);
  Expression declareNumber(const std::string& name, bool isGlobal);
  Expression volume(Query size) const;
  std::vector<Type> elementFields();
  void fillRandomly(Memory& memory);
  int add(Memory memory, const Array& array);
  int inventArray(Storage storage);
  void initializeLocal(int array);

  Program& program_;
  Random& random_;
  std::set<Feature> features_;
  std::vector<Type> record_;
  std::vector<Name> names_;
  std::vector<Array> arrays_;
  Block prologue_;
  Expression globalNumber_;
  Expression localNumber_;
  int labelCount_ = 0;
};

}  // namespace heddle::differential
