#include "printer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "functions.h"

namespace heddle::differential {
namespace {

using Strings = std::vector<std::string>;

std::string commaSeparated(const Strings& items) {
  return fmt::to_string(fmt::join(items, ", "));
}

std::string spaceName(Space space) {
  constexpr std::array kNames{"global ", "constant ", "local ", ""};
  return kNames[static_cast<int>(space)];
}

std::string elementType(const Memory& memory) {
  if (memory.isImage()) return memory.isReadOnly ? "read_only image2d_t" : "write_only image2d_t";

  const std::string plain = memory.holdsHalves ? "half" : memory.fields[0].name();
  const bool isConst = memory.isReadOnly && memory.space == Space::Global;
  return spaceName(memory.space) + (isConst ? "const " : "") +
         (memory.holdsStructs() ? "Record" : plain);
}

std::string parameterFor(const Memory& memory) {
  const bool isPointer = !memory.isByValue() && !memory.isImage();
  return elementType(memory) + (isPointer ? "* " : " ") + memory.name;
}

// The type in which the image functions take and give a pixel, and the end of their names.
std::pair<Type, std::string> colorOf(Type pixel) {
  if (pixel.isReal()) return {kFloat.withWidth(4), "f"};
  return pixel.isSigned() ? std::pair{kInt.withWidth(4), "i"} : std::pair{kUInt.withWidth(4), "ui"};
}

std::string widthSuffix(Type type) {
  return type.isVector() ? std::to_string(type.width) : "";
}

// A literal of exactly this type, since overloads and promotions depend on it.
std::string literal(Type type, Lane lane) {
  if (type.isVector()) return fmt::format("({})({})", type.name(), literal(type.component(), lane));
  if (type.isSigned() && type.bits() >= 32 && type.integerOf(lane) == type.lowest()) {
    return type == kInt ? "INT_MIN" : "LONG_MIN";
  }

  std::string digits = printLane(type, lane);
  switch (type.scalar) {
    case Scalar::UInt: return digits + "u";
    case Scalar::Long: return digits + "L";
    case Scalar::ULong: return digits + "UL";
    case Scalar::Float: return digits + "f";
    case Scalar::Int:
    case Scalar::Double: return digits;
    default: return fmt::format("({}){}", type.name(), digits);
  }
}

std::string initializer(const Memory& memory) {
  Strings elements;
  for (auto lane = memory.initial.begin(); lane != memory.initial.end();) {
    Strings fields;
    for (const Type type : memory.fields) {
      Strings components;
      for (int component = 0; component < type.width; ++component) {
        components.push_back(literal(type.component(), *lane++));
      }
      fields.push_back(type.isVector()
                           ? fmt::format("({})({})", type.name(), commaSeparated(components))
                           : components[0]);
    }
    elements.push_back(memory.holdsStructs() ? "{" + commaSeparated(fields) + "}" : fields[0]);
  }
  return "{" + commaSeparated(elements) + "}";
}

std::string operationName(const Operation& operation) {
  if (operation.form == Form::Call) return std::string(operation.spelling);
  switch (operation.spelling[0]) {
    case '+': return "add";
    case '-': return "sub";
    case '&': return "and";
    case '|': return "or";
    default: return "xor";
  }
}

class Printer {
 public:
  explicit Printer(const Program& program) : program_(program), usage_(program) {}

  std::string print() {
    printLaunch();
    line("#pragma OPENCL FP_CONTRACT OFF");
    printMacros();
    printProgramScope();
    const std::string start = std::exchange(text_, "");
    printSignature();

    ++depth_;
    printDeclarations();
    --depth_;
    printBlock(program_.body);
    line("}");
    return start + functions_ + text_;
  }

 private:
  void line(const std::string& content) { text_ += std::string(2 * depth_, ' ') + content + '\n'; }

  void printLaunch() {
    const Launch& launch = program_.launch;
    const auto sizes = [&](const auto& all) {
      return fmt::to_string(fmt::join(all.begin(), all.begin() + launch.dimensions, " x "));
    };
    line(fmt::format("// global {}, local {}, offset {}{}", sizes(launch.global),
                     launch.driverChoosesGroups ? "NULL" : sizes(launch.local),
                     sizes(launch.offset), usage_.needsOpenCl3 ? ", -cl-std=CL3.0" : ""));

    Strings arguments;
    for (const int id : usage_.memories) {
      const Memory& memory = program_.memories[id];
      if (!memory.isArgument) continue;
      arguments.push_back(memory.aliasOf >= 0
                              ? memory.name + " = " + program_.memories[memory.aliasOf].name
                              : fmt::format("{}[{}]", memory.name, memory.count));
    }
    for (const int id : usage_.variables) {
      const Variable& variable = program_.variables[id];
      if (!variable.isArgument) continue;
      arguments.push_back(variable.name + " = " + printLane(variable.type, variable.initial));
    }
    line("// " + commaSeparated(arguments));
  }

  void printMacros() {
    std::set<std::string> definitions;
    forEachStatement(program_.body, [&](const Statement& statement) {
      for (const Expression& operand : statement.operands) {
        forEachExpression(operand, [&](const Expression& expression) {
          const Operation* operation = expression.operation;
          if (operation == nullptr || operation->macro.empty()) return;
          definitions.insert(fmt::format("#define {}{}", operation->spelling, operation->macro));
        });
      }
    });
    for (const std::string& definition : definitions) {
      line(definition);
    }
  }

  void printProgramScope() {
    if (std::ranges::any_of(usage_.memories,
                            [&](int id) { return program_.memories[id].isImage(); })) {
      line(
          "constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | "
          "CLK_FILTER_NEAREST;");
    }

    const auto record = std::ranges::find_if(
        usage_.memories, [&](int id) { return program_.memories[id].holdsStructs(); });
    if (record != usage_.memories.end()) {
      std::string fields;
      for (int number = 0; const Type type : program_.memories[*record].fields) {
        fields += fmt::format("{} f{}; ", type.name(), number++);
      }
      line("typedef struct { " + fields + "} Record;");
    }

    for (const int id : usage_.memories) {
      const Memory& memory = program_.memories[id];
      if (memory.isInProgramScope()) printArray(memory);
    }
  }

  void printSignature() {
    Strings parameters;
    for (const int id : usage_.memories) {
      const Memory& memory = program_.memories[id];
      if (memory.isArgument) parameters.push_back(parameterFor(memory));
    }
    for (const int id : usage_.variables) {
      const Variable& variable = program_.variables[id];
      if (variable.isArgument) parameters.push_back(variable.type.name() + " " + variable.name);
    }

    if (const int size = program_.launch.subGroupSize; size != 0) {
      line(fmt::format("__attribute__((intel_reqd_sub_group_size({})))", size));
    }
    line("kernel void generated(" + commaSeparated(parameters) + ") {");
  }

  void printDeclarations() {
    for (const int id : usage_.memories) {
      const Memory& memory = program_.memories[id];
      if (memory.isPointer) {
        line(fmt::format("{}* {} = {};", elementType(memory), memory.name, base(memory.aliasOf)));
      } else if (!memory.isArgument && memory.space != Space::Constant) {
        printArray(memory);
      }
    }
    for (const int id : usage_.variables) {
      const auto& [name, type, isArgument, initial, isVolatile] = program_.variables[id];
      if (isArgument) continue;
      line(fmt::format("{}{} {} = {};", isVolatile ? "volatile " : "", type.name(), name,
                       literal(type, initial)));
    }
  }

  void printArray(const Memory& memory) {
    line(fmt::format("{} {}[{}]{};", elementType(memory), memory.name, memory.count,
                     memory.initial.empty() ? "" : " = " + initializer(memory)));
  }

  std::string base(int id) const {
    const Memory& memory = program_.memories[id];
    return memory.isByValue() ? "(&" + memory.name + ")" : memory.name;
  }

  bool isVectorOfScalars(const Expression& element) const {
    return element.kind == Expression::Kind::Element && element.field >= 0 &&
           element.type != program_.memories[element.id].fields[element.field];
  }

  std::string place(const Expression& element) const {
    const bool hasField = program_.memories[element.id].holdsStructs() && element.field >= 0;
    return fmt::format("{}[{}]{}", base(element.id), bare(element.operands[0]),
                       hasField ? fmt::format(".f{}", element.field) : "");
  }

  // Without outer parentheses.
  std::string bare(const Expression& expression) const {
    const std::string text = print(expression);
    int depth = 0;
    const auto firstClose = std::ranges::find_if(text, [&](char character) {
      depth += static_cast<int>(character == '(') - static_cast<int>(character == ')');
      return depth == 0;
    });
    const bool enclosed = text.front() == '(' && firstClose == text.end() - 1;
    return enclosed ? text.substr(1, text.size() - 2) : text;
  }

  std::string arguments(const Expression& expression) const {
    Strings items;
    for (const Expression& operand : expression.operands) {
      items.push_back(bare(operand));
    }
    return "(" + commaSeparated(items) + ")";
  }

  static std::string printQuery(const Expression& expression) {
    constexpr std::array kNames{
        "global_id", "global_size", "global_offset",      "local_id",     "local_size",
        "group_id",  "num_groups",  "sub_group_local_id", "sub_group_id", "sub_group_size"};
    const bool hasDimension = expression.query < Query::SubGroupLocalId;
    return fmt::format("get_{}({})", kNames[static_cast<int>(expression.query)],
                       hasDimension ? std::to_string(expression.id) : "");
  }

  std::string printOperation(const Expression& expression) const {
    const auto& [spelling, form, arity, onIntegers, onReals, macro] = *expression.operation;
    if (form == Form::Call) return std::string(spelling) + arguments(expression);

    const std::string last = print(expression.operands.back());
    return undoPromotion(
        expression.type,
        form == Form::Prefix
            ? fmt::format("({}{})", spelling, last)
            : fmt::format("({} {} {})", print(expression.operands[0]), spelling, last));
  }

  static std::string undoPromotion(Type type, const std::string& text) {
    return type == type.promoted() ? text : "(" + type.name() + ")" + text;
  }

  std::string print(const Expression& expression) const {
    using enum Expression::Kind;
    const auto operand = [&](int number) { return print(expression.operands[number]); };
    const Type type = expression.type;

    switch (expression.kind) {
      case Constant: return literal(type, expression.constant);
      case Variable: return program_.variables[expression.id].name;
      case WorkItem: return printQuery(expression);
      case Element: return load(expression);
      case Operation: return printOperation(expression);
      case Conditional:
        return undoPromotion(type,
                             fmt::format("({} ? {} : {})", operand(0), operand(1), operand(2)));
      case And: return fmt::format("({} && {})", operand(0), operand(1));
      case Or: return fmt::format("({} || {})", operand(0), operand(1));
      case Convert:
        return type.isVector() ? "convert_" + type.name() + arguments(expression)
                               : "(" + type.name() + ")" + operand(0);
      case ConvertSaturated: return "convert_" + type.name() + "_sat" + arguments(expression);
      case Swizzle: {
        const bool isName = expression.operands[0].kind == Variable;
        return fmt::format("{}.s{}", isName ? operand(0) : arguments(expression),
                           fmt::join(expression.components, ""));
      }
      case Vector: return "(" + type.name() + ")" + arguments(expression);
    }
    return {};
  }

  std::string load(const Expression& element) const {
    const Memory& memory = program_.memories[element.id];
    const Type type = element.type;
    if (memory.isImage()) {
      return fmt::format("convert_{}(read_image{}({}, nearest, (int2){}){})", type.name(),
                         colorOf(type).second, memory.name, arguments(element),
                         type.isVector() ? "" : ".x");
    }
    if (memory.holdsHalves) {
      return fmt::format("vload_half{}(0, {} + {})", widthSuffix(type), memory.name,
                         print(element.operands[0]));
    }
    return isVectorOfScalars(element) ? fmt::format("vload{}(0, &{})", type.width, place(element))
                                      : place(element);
  }

  std::string assignment(const Expression& target, const std::string& value) const {
    if (target.kind != Expression::Kind::Element) return print(target) + " = " + value;

    const Memory& memory = program_.memories[target.id];
    const Type type = target.type;
    if (memory.isImage()) {
      const auto [color, suffix] = colorOf(type);
      return fmt::format("write_image{}({}, (int2){}, convert_{}(({})({})))", suffix, memory.name,
                         arguments(target), color.name(), type.withWidth(4).name(), value);
    }
    if (memory.holdsHalves) {
      return fmt::format("vstore_half{}({}, 0, {} + {})", widthSuffix(type), value, memory.name,
                         print(target.operands[0]));
    }
    return isVectorOfScalars(target)
               ? fmt::format("vstore{}({}, 0, &{})", type.width, value, place(target))
               : place(target) + " = " + value;
  }

  void printStoredPointer(const Statement& statement) {
    const std::vector<Expression>& operands = statement.operands;
    const std::string pointer = base(statement.id);
    const std::string type = elementType(program_.memories[statement.id]) + "*";

    line("{");
    if (statement.kind == Statement::Kind::PointThroughTable) {
      line(fmt::format("  {} table[2] = {{&{}, &{}}};", type, place(operands[0]),
                       place(operands[2])));
      line(fmt::format("  {} = table[{} & 1];", pointer, print(operands[1])));
    } else {
      line(fmt::format("  volatile global ulong* cell = &{};", place(operands[2])));
      line(fmt::format("  *cell = (ulong)&{};", place(operands[0])));
      line(fmt::format("  {} = ({})*cell;", pointer, type));
      line(fmt::format("  *cell = {};", bare(operands[1])));
    }
    line("}");
  }

  std::string atomicCall(const Statement& statement) const {
    const std::string call = fmt::format("atomic_{}(&{}, {})", operationName(*statement.operation),
                                         place(statement.operands[0]), bare(statement.operands[1]));
    return statement.operands.size() > 2 ? assignment(statement.operands[2], call) : call;
  }

  void printCompareLoop(const Statement& statement) {
    const Expression& target = statement.operands[0];
    const std::string type = target.type.name();
    const Operation& operation = *statement.operation;
    const std::string combined = operation.form == Form::Call
                                     ? fmt::format("{}(old, operand)", operation.spelling)
                                     : fmt::format("old {} operand", operation.spelling);

    line("{");
    line(fmt::format("  volatile {}{}* cell = &{};", spaceName(program_.memories[target.id].space),
                     type, place(target)));
    line(fmt::format("  {} operand = {}, old = 0, seen;", type, bare(statement.operands[1])));
    line("  while ((seen = atomic_cmpxchg(cell, old, " + combined + ")) != old) old = seen;");
    line("}");
  }

  std::string collectiveCall(const Statement& statement) const {
    const bool ofGroup = statement.kind == Statement::Kind::WorkGroup;
    const std::string prefix = ofGroup ? "work_group_" : "sub_group_";
    const std::string value = bare(statement.operands[1]);
    const auto combining = [&](const char* name) {
      return fmt::format("{}{}_{}({})", prefix, name, operationName(*statement.operation), value);
    };

    switch (statement.collective) {
      case Collective::Reduce: return combining("reduce");
      case Collective::ScanInclusive: return combining("scan_inclusive");
      case Collective::ScanExclusive: return combining("scan_exclusive");
      case Collective::Any: return prefix + "any(" + value + ") != 0";
      case Collective::All: return prefix + "all(" + value + ") != 0";
      case Collective::Broadcast: break;
    }
    Strings item(ofGroup ? program_.launch.dimensions : 1, "0");
    item[0] = std::to_string(statement.id);
    return fmt::format("{}broadcast({}, {})", prefix, value, commaSeparated(item));
  }

  void printBlock(const Block& block) {
    ++depth_;
    for (const Statement& statement : block) {
      const std::optional<Interface> interface = interfaceOf(program_, statement);
      interface ? printAsFunction(statement, *interface) : print(statement);
    }
    --depth_;
  }

  // The first result is returned, and the others are passed back through pointers.
  void printAsFunction(const Statement& statement, const Interface& interface) {
    Strings parameters;
    Strings arguments;
    for (const int id : interface.memories) {
      parameters.push_back(parameterFor(program_.memories[id]));
      arguments.push_back(program_.memories[id].name);
    }
    for (const int id : interface.variables) {
      const Variable& variable = program_.variables[id];
      parameters.push_back(variable.type.name() + " " + variable.name);
      arguments.push_back(variable.name);
    }

    const Variable* returned = nullptr;
    std::string ending;
    for (const int id : interface.results) {
      const Variable& result = program_.variables[id];
      if (returned == nullptr) {
        returned = &result;
        continue;
      }
      parameters.push_back(fmt::format("{}{}* new_{}", result.isVolatile ? "volatile " : "",
                                       result.type.name(), result.name));
      arguments.push_back("&" + result.name);
      ending += fmt::format("  *new_{0} = {0};\n", result.name);
    }
    if (returned) ending += "  return " + returned->name + ";\n";

    const std::string name = "function" + std::to_string(functionCount_++);
    line(fmt::format("{}{}({});", returned ? returned->name + " = " : "", name,
                     commaSeparated(arguments)));

    std::string caller = std::exchange(text_, "");
    const int depth = std::exchange(depth_, 1);
    print(statement);
    functions_ += fmt::format("{} {}({}) {{\n{}{}}}\n", returned ? returned->type.name() : "void",
                              name, commaSeparated(parameters), text_, ending);
    text_ = std::move(caller);
    depth_ = depth;
  }

  void print(const Statement& statement) {
    using enum Statement::Kind;
    const std::vector<Expression>& operands = statement.operands;
    const std::vector<Block>& blocks = statement.blocks;

    switch (statement.kind) {
      case Assign:
      case CopyStruct: return line(assignment(operands[0], bare(operands[1])) + ";");
      case Point: return line(base(statement.id) + " = &" + place(operands[0]) + ";");
      case PointThroughTable:
      case PointThroughBuffer: return printStoredPointer(statement);
      case DrawTicket:
      case Atomic: return line(atomicCall(statement) + ";");
      case CompareLoop: return printCompareLoop(statement);
      case WorkGroup:
      case SubGroup: return line(assignment(operands[0], collectiveCall(statement)) + ";");
      case If:
        line("if (" + bare(operands[0]) + ") {");
        printBlock(blocks[0]);
        if (!blocks[1].empty()) line("} else {");
        printBlock(blocks[1]);
        return line("}");
      case For:
        line(fmt::format("for ({}; {}; {}) {{", assignment(operands[1], bare(operands[2])),
                         bare(operands[0]), assignment(operands[1], bare(operands[3]))));
        printBlock(blocks[0]);
        return line("}");
      case DoWhile:
        line("do {");
        printBlock(blocks[0]);
        return line("} while (" + bare(operands[0]) + ");");
      case Switch:
        line("switch (" + bare(operands[0]) + ") {");
        for (std::size_t number = 0; number < blocks.size(); ++number) {
          line(number + 1 < blocks.size() ? fmt::format("case {}:;", number) : "default:;");
          printBlock(blocks[number]);
        }
        return line("}");
      case Goto: return line(fmt::format("if ({}) goto label{};", bare(operands[0]), statement.id));
      case Label: return line(fmt::format("label{}:;", statement.id));
      case Break: return line("break;");
      case Continue: return line("continue;");
      case Return: return line("return;");
      case LocalBarrier: return line("barrier(CLK_LOCAL_MEM_FENCE);");
      case FullBarrier: return line("barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);");
    }
  }

  const Program& program_;
  Usage usage_;
  std::string text_;
  int depth_ = 0;
  std::string functions_;
  int functionCount_ = 0;
};

}  // namespace

std::string printSource(const Program& program) {
  return Printer(program).print();
}

std::string printLane(Type type, Lane lane) {
  if (!type.isReal()) return fmt::to_string(type.integerOf(lane));

  const std::string digits = fmt::to_string(Type::realOf(lane));
  return digits.find_first_of(".en") == std::string::npos ? digits + ".0" : digits;
}

}  // namespace heddle::differential
