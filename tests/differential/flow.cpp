#include "flow.h"

#include <map>

namespace heddle::differential {
namespace {

constexpr int kNowhere = -1;

// Until the end, a step's target is the number of a mark.
class Flattener {
 public:
  explicit Flattener(Flow& flow) : flow_(flow) {}

  void flatten(const Block& body) {
    add(body, {});
    emit(Step::Kind::Stop, nullptr);

    for (Step& step : flow_.steps) {
      if (step.kind < Step::Kind::Jump || step.kind > Step::Kind::JumpIfCase) continue;
      if (step.target != kNowhere) step.target = marks_[step.target];
      if (step.target == kNowhere) throw Fault{Fault::Kind::Malformed, step.statement};
    }
  }

 private:
  struct Exits {
    int onBreak = kNowhere;
    int onContinue = kNowhere;
  };

  int newMark() {
    marks_.push_back(kNowhere);
    return static_cast<int>(marks_.size()) - 1;
  }

  int labelMark(int label) { return labels_.try_emplace(label, newMark()).first->second; }

  void place(int mark) { marks_[mark] = static_cast<int>(flow_.steps.size()); }

  void emit(Step::Kind kind, const Statement* statement, int target = 0, int number = 0) {
    flow_.steps.push_back({kind, statement, target, number, openLoops_});
  }

  void add(const Block& block, Exits exits) {
    for (const Statement& statement : block) {
      add(statement, exits);
    }
  }

  void add(const Statement& statement, Exits exits) {
    using enum Statement::Kind;
    switch (statement.kind) {
      case If: return addIf(statement, exits);
      case For:
      case DoWhile: return addLoop(statement);
      case Switch: return addSwitch(statement, exits);
      case Goto: return emit(Step::Kind::JumpIf, &statement, labelMark(statement.id));
      case Label: return place(labelMark(statement.id));
      case Break: return emit(Step::Kind::Jump, &statement, exits.onBreak);
      case Continue: return emit(Step::Kind::Jump, &statement, exits.onContinue);
      case Return: return emit(Step::Kind::Stop, &statement);
      default: return emit(Step::Kind::Execute, &statement);
    }
  }

  void addIf(const Statement& statement, Exits exits) {
    const int otherwise = newMark();
    const int end = newMark();
    emit(Step::Kind::JumpUnless, &statement, otherwise);
    add(statement.blocks[0], exits);
    emit(Step::Kind::Jump, &statement, end);
    place(otherwise);
    add(statement.blocks[1], exits);
    place(end);
  }

  void addLoop(const Statement& statement) {
    const int loop = static_cast<int>(flow_.loops.size());
    const bool testsFirst = statement.kind == Statement::Kind::For;
    const int top = newMark();
    const Exits exits{.onBreak = newMark(), .onContinue = newMark()};
    flow_.loops.push_back(&statement);
    openLoops_.push_back(loop);

    emit(Step::Kind::EnterLoop, &statement, 0, loop);
    place(top);
    if (testsFirst) emit(Step::Kind::JumpUnless, &statement, exits.onBreak);
    add(statement.blocks[0], exits);
    place(exits.onContinue);
    emit(Step::Kind::RepeatLoop, &statement, 0, loop);
    emit(testsFirst ? Step::Kind::Jump : Step::Kind::JumpIf, &statement, top);

    openLoops_.pop_back();
    place(exits.onBreak);
  }

  void addSwitch(const Statement& statement, Exits exits) {
    const int count = static_cast<int>(statement.blocks.size());
    std::vector<int> cases(count);
    for (int number = 0; number < count; ++number) {
      cases[number] = newMark();
      emit(number + 1 < count ? Step::Kind::JumpIfCase : Step::Kind::Jump, &statement,
           cases[number], number);
    }

    exits.onBreak = newMark();
    for (int number = 0; number < count; ++number) {
      place(cases[number]);
      add(statement.blocks[number], exits);
    }
    place(exits.onBreak);
  }

  Flow& flow_;
  std::vector<int> marks_;
  std::map<int, int> labels_;
  std::vector<int> openLoops_;
};

}  // namespace

Flow::Flow(const Block& body) {
  Flattener(*this).flatten(body);
}

}  // namespace heddle::differential
