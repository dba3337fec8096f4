// Tells whether two accesses to one cell of memory could happen in either order.
#pragma once

#include "operations.h"

namespace heddle::differential {

// Groups are interpreted one after another, and a group's epoch grows at each barrier.
struct Moment {
  int group;
  int epoch;
  int item;
};

class CellHistory {
 public:
  // Each records an access, and is false if that races with an earlier one.
  bool read(const Moment& now) {
    reads_.add(now);
    return !writes_.mayOverlap(now) && !atomics_.mayOverlap(now);
  }

  bool write(const Moment& now) {
    writes_.add(now);
    return !writes_.mayOverlap(now) && !reads_.mayOverlap(now) && !atomics_.mayOverlap(now);
  }

  // Atomic updates give one result in any order only if they are all the same operation.
  bool update(const Moment& now, const Operation* operation) {
    if (operation_ != nullptr && operation_ != operation) mixed_ = true;
    operation_ = operation;
    atomics_.add(now);
    return !writes_.mayOverlap(now) && !reads_.mayOverlap(now) &&
           !(mixed_ && atomics_.mayOverlap(now));
  }

  bool wasWritten() const { return writes_.any(); }

 private:
  // All the accesses of one kind, in so far as they matter to later ones.
  class Accesses {
   public:
    bool any() const { return summary_.group != kNone; }

    bool mayOverlap(const Moment& now) const {
      return any() && (summary_.group != now.group ||
                       (summary_.epoch == now.epoch && summary_.item != now.item));
    }

    void add(const Moment& now) {
      if (!mayOverlap(now)) {
        summary_ = now;
      } else if (summary_.group != now.group) {
        summary_.group = kSeveral;
      } else {
        summary_.item = kSeveral;
      }
    }

   private:
    static constexpr int kNone = -1;
    static constexpr int kSeveral = -2;

    Moment summary_{.group = kNone};
  };

  Accesses reads_;
  Accesses writes_;
  Accesses atomics_;
  const Operation* operation_ = nullptr;
  bool mixed_ = false;
};

}  // namespace heddle::differential
