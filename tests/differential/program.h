// A generated kernel as a tree, with its launch and its inputs.
#pragma once

#include <functional>
#include <vector>

#include "operations.h"

namespace heddle::differential {

enum class Query {
  GlobalId,
  GlobalSize,
  GlobalOffset,
  LocalId,
  LocalSize,
  GroupId,
  GroupCount,
  SubGroupLocalId,
  SubGroupId,
  SubGroupSize,
};

// Has no side effects.
struct Expression {
  enum class Kind {
    Constant,     // `constant` in every component.
    Variable,     // Number `id`.
    WorkItem,     // `query` of dimension `id`.
    Element,      // `field` of memory `id` at operands[0]. A vector of a scalar array is a vload.
                  // An image has the row in operands[1], and clamps both to its edges.
    Operation,    // `operation` of the operands.
    Conditional,  // operands[0] ? operands[1] : operands[2]
    And,
    Or,
    Convert,
    ConvertSaturated,
    Swizzle,  // The `components` of operands[0].
    Vector,   // Made of its scalar operands.
  };

  static constexpr int kWholeStruct = -1;

  Kind kind = Kind::Constant;
  Type type;
  std::vector<Expression> operands;
  Lane constant = 0;
  int id = 0;
  int field = 0;
  Query query = Query::GlobalId;
  const Operation* operation = nullptr;
  std::vector<int> components;
};

enum class Collective { Reduce, ScanInclusive, ScanExclusive, Broadcast, Any, All };

struct Statement;
using Block = std::vector<Statement>;

struct Statement {
  enum class Kind {
    // The first of the operands is the target.
    Assign,
    CopyStruct,
    Point,  // Pointer `id` = &operands[0]
    // The same, but to operands[2] if operands[1] is odd, and by way of an array of pointers.
    PointThroughTable,
    // The same, by way of the ulong operands[2], which is then set to operands[1].
    PointThroughBuffer,
    Atomic,       // `operation` with operands[1]. The old value goes to operands[2], if it exists.
    CompareLoop,  // The same without operands[2], but spelled as a loop around atomic_cmpxchg.
    DrawTicket,   // An Atomic whose old value depends on the order of the work-items.
    WorkGroup,    // operands[0] = `collective` of operands[1], with `operation` or from item `id`.
    SubGroup,

    // The first of the operands is the condition.
    If,   // Two blocks.
    For,  // for (operands[1] = operands[2]; operands[0]; operands[1] = operands[3])
    DoWhile,
    Switch,  // Block n is `case n`, and the last is `default`.
    Goto,    // To label `id`.

    Label,
    Break,
    Continue,
    Return,
    LocalBarrier,
    FullBarrier,
  };

  Kind kind;
  std::vector<Expression> operands;
  std::vector<Block> blocks;
  int id = 0;
  const Operation* operation = nullptr;
  Collective collective = Collective::Reduce;
  // See functions.h.
  bool isFunction = false;

  bool setsPointer() const { return kind >= Kind::Point && kind <= Kind::PointThroughBuffer; }
};

// All are declared at the top of the kernel, so that any statement may be moved or dropped.
struct Variable {
  std::string name;
  Type type;
  bool isArgument = false;
  Lane initial = 0;
  bool isVolatile = false;
};

enum class Space { Global, Constant, Local, Private };

// An array, or a pointer into arrays.
struct Memory {
  std::string name;
  Space space = Space::Global;
  // More than one make the elements structs. A program has one struct type.
  std::vector<Type> fields;
  int count = 0;
  // A private argument is one struct, passed by value.
  bool isArgument = false;
  bool isReadOnly = false;
  bool isPointer = false;
  // Its floats are stored as halves.
  bool holdsHalves = false;
  // Not 0 for a 2D image.
  int imageWidth = 0;
  // By how much a result may differ from the reference's. For a real above 1 it is relative.
  double tolerance = 0;
  // The array that a pointer starts at, or the argument that is given the same buffer.
  int aliasOf = -1;
  // Element by element and field by field. Local memory has none.
  std::vector<Lane> initial;

  bool isByValue() const { return isArgument && space == Space::Private; }
  bool isInProgramScope() const { return space == Space::Constant && !isArgument && !isPointer; }
  bool isImage() const { return imageWidth != 0; }
  bool holdsStructs() const { return fields.size() > 1; }
  int firstLaneOf(std::size_t field) const;
  int lanesPerElement() const { return firstLaneOf(fields.size()); }
};

struct Launch {
  int dimensions = 1;
  std::array<std::uint64_t, 3> offset{};
  std::array<std::uint64_t, 3> global{1, 1, 1};
  std::array<std::uint64_t, 3> local{1, 1, 1};
  // The kernel cannot tell, and the reference runs it in groups of one.
  bool driverChoosesGroups = false;
  // Required by an attribute, unless 0.
  int subGroupSize = 0;

  int itemCount() const { return static_cast<int>(global[0] * global[1] * global[2]); }
  int groupSize() const { return static_cast<int>(local[0] * local[1] * local[2]); }
};

struct Program {
  Launch launch;
  std::vector<Variable> variables;
  std::vector<Memory> memories;
  Block body;
};

// The numbers of the variables and memories that a program mentions. It declares no others.
struct Usage {
  explicit Usage(const Program& program);

  std::vector<int> variables;
  std::vector<int> memories;
  bool needsOpenCl3 = false;
};

// Parents come before their children.
void forEachStatement(const Block& block, const std::function<void(const Statement&)>& visit);
void forEachExpression(const Expression& root, const std::function<void(const Expression&)>& visit);

Expression constant(Type type, Integer value);
Expression query(Query query, int dimension = 0);
Expression convert(Type type, Expression operand);
Expression apply(std::string_view spelling, std::vector<Expression> operands);
// Converts the right operand to the type of the left.
Expression apply(Expression left, std::string_view spelling, Expression right);
Expression apply(Expression left, std::string_view spelling, Integer right);
Expression both(Expression left, Expression right);
Expression conditional(Expression condition, Expression ifTrue, Expression ifFalse);
Expression swizzle(Expression vector, std::vector<int> components);

Statement assign(Expression target, Expression value);
Statement when(Expression condition, Block then, Block otherwise = {});

}  // namespace heddle::differential
