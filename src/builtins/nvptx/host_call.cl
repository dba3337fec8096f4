// The library's services, through the log of protocol/nvptx_abi.h.
#include "nvptx.h"
#include "protocol/nvptx_abi.h"

#define GRID(field) __heddle_grid_word(__builtin_offsetof(struct HeddleGrid, field))
#define FAILURE ULONG_MAX

typedef global struct HeddleRecord* Record;

HELPER global struct HeddleLog* theLog(void) {
  return (global struct HeddleLog*)GRID(log);
}

// `size` is that of what follows the record's own fields. Returns null if the log is full.
HELPER Record append(uint service, ulong a, ulong b, uint size) {
  global struct HeddleLog* log = theLog();
  size = (sizeof(struct HeddleRecord) + size + 7) & -8;
  const ulong start = __atomic_fetch_add(&log->header.used, size, __ATOMIC_RELAXED);
  if (start + size > kHeddleLogSize) {
    __atomic_fetch_min(&log->header.end, start, __ATOMIC_RELAXED);
    return 0;
  }
  const Record record = (Record)&log->records[start / 8];
  *record = (struct HeddleRecord){service, size, a, b};
  return record;
}

// Returns the end of the copy.
HELPER global char* put(global char* to, ulong from, uint size) {
#pragma nounroll
  for (uint index = 0; index < size; ++index) {
    to[index] = ((const char*)from)[index];
  }
  return to + size;
}

HELPER uint sizeOfString(ulong text) {
  uint size = 0;
  while (text != 0 && ((const char*)text)[size++] != 0) {
  }
  return size;
}

// Returns the string's offset, or 0 for a null pointer.
HELPER ulong putString(Record record, global char** next, ulong text) {
  const ulong offset = *next - (global char*)record;
  *next = put(*next, text, sizeOfString(text));
  return text != 0 ? offset : 0;
}

// Moves past the next conversion of a format, and tells whether it is for a string.
HELPER bool takesString(const char** format) {
  bool isOpen = false;
  for (char c; (c = **format) != 0;) {
    ++*format;
    const bool isLetter = (uint)((c | 32) - 'a') < 26;
    if (isOpen && isLetter && c != 'v' && c != 'h' && c != 'l') return c == 's';
    if (c == '%') isOpen = !isOpen;
  }
  return false;
}

HELPER ulong print(ulong format, const struct HeddlePrintArgument* types, uint count,
                   const ulong* values) {
  uint words = 0;
  uint textSize = sizeOfString(format);
  const char* rest = (const char*)format;
#pragma nounroll
  for (uint index = 0; index < count; words += types[index++].components) {
    if (takesString(&rest) && types[index].kind == kHeddlePrintPointer)
      textSize += sizeOfString(values[words]);
  }

  const Record record = append(kHeddlePrint, 0, count, 8 * (count + words) + textSize);
  if (record == 0) return FAILURE;
  global ulong* keptTypes = (global ulong*)(record + 1);
  global ulong* keptValues = keptTypes + count;
  global char* next = put((global char*)keptValues, (ulong)values, 8 * words);
  record->a = putString(record, &next, format);

  rest = (const char*)format;
#pragma nounroll
  for (uint index = 0; index < count; keptValues += types[index++].components) {
    struct HeddlePrintArgument type = types[index];
    if (takesString(&rest) && type.kind == kHeddlePrintPointer) {
      type.kind = kHeddlePrintString;
      *keptValues = putString(record, &next, *keptValues);
    }
    *(global struct HeddlePrintArgument*)&keptTypes[index] = type;
  }
  return 0;
}

HELPER void failAssertion(struct HeddleAssertion assertion) {
  const Record record = append(kHeddleFailAssertion, 0, 0,
                               sizeof assertion + sizeOfString(assertion.expression) +
                                   sizeOfString(assertion.file) + sizeOfString(assertion.function));
  if (record == 0) return;
  global char* next = (global char*)(record + 1) + sizeof assertion;
  assertion.expression = putString(record, &next, assertion.expression);
  assertion.file = putString(record, &next, assertion.file);
  assertion.function = putString(record, &next, assertion.function);
  *(global struct HeddleAssertion*)(record + 1) = assertion;
}

HELPER ulong newEvent(void) {
  const ulong index = __atomic_fetch_add(&theLog()->header.eventCount, 1, __ATOMIC_RELAXED);
  if (index >= kHeddleLogEvents) return FAILURE;
  __atomic_store_n(&theLog()->references[index], 1, __ATOMIC_RELAXED);
  theLog()->durations[index][1] = 0;
  return index + 1;
}

HELPER bool isValidEvent(ulong event) {
  return event - 1 < kHeddleLogEvents &&
         event <= __atomic_load_n(&theLog()->header.eventCount, __ATOMIC_RELAXED) &&
         __atomic_load_n(&theLog()->references[event - 1], __ATOMIC_RELAXED) > 0;
}

HELPER bool captureTimes(ulong event, global ulong* place) {
  if (!isValidEvent(event)) return false;
  const global ulong* durations = theLog()->durations[event - 1];
  if (durations[1] == 0) return append(kHeddleCaptureTimes, event, (ulong)place, 0) != 0;
  place[0] = durations[0];
  place[1] = durations[1];
  return true;
}

// Returns 0 if the range is invalid, or leaves the local size open.
HELPER ulong groupSizeOf(const struct HeddleRange* range) {
  ulong size = range->localSize[0];
  if (range->dimensions > 1) size *= range->localSize[1];
  if (range->dimensions > 2) size *= range->localSize[2];
  return size <= kHeddleMaxBlockSize ? size : 0;
}

HELPER int enqueue(struct HeddleEnqueue request) {
  const struct HeddleRange* range = (const struct HeddleRange*)request.range;
  const ulong* waitList = (const ulong*)request.waitList;
  if (request.queue == 0) return CLK_INVALID_QUEUE;
  if ((waitList == 0) != (request.waitCount == 0) || (range == 0 && waitList == 0))
    return CLK_INVALID_EVENT_WAIT_LIST;
  for (uint index = 0; index < request.waitCount; ++index) {
    if (!isValidEvent(waitList[index])) return CLK_INVALID_EVENT_WAIT_LIST;
  }
  if (range != 0 &&
      (range->dimensions - 1 > 2 || (range->localSize[0] != 0 && groupSizeOf(range) == 0)))
    return CLK_INVALID_NDRANGE;
  for (ulong index = 0, room = kHeddleLocalMemorySize; index < request.localCount; ++index) {
    const ulong size = ((const ulong*)request.localSizes)[index];
    if (size == 0) return CLK_INVALID_ARG_SIZE;
    if (size > room) return CLK_OUT_OF_RESOURCES;
    room -= size;
  }

  const ulong event = request.resultEvent != 0 ? newEvent() : 0;
  if (event == FAILURE) return CLK_EVENT_ALLOCATION_FAILURE;
  const uint literalSize = range != 0 ? *(const uint*)request.literal : 0;
  const Record record = append(
      kHeddleEnqueue, event, GRID(scope),
      sizeof request + sizeof *range + 8 * (request.waitCount + request.localCount) + literalSize);
  if (record == 0) return CLK_DEVICE_QUEUE_FULL;

  *(global struct HeddleEnqueue*)(record + 1) = request;
  global char* next = (global char*)(record + 1) + sizeof request;
  if (range != 0) *(global struct HeddleRange*)next = *range;
  next = put(next + sizeof *range, request.waitList, 8 * request.waitCount);
  put(put(next, request.localSizes, 8 * request.localCount), request.literal, literalSize);
  if (event != 0) *(ulong*)request.resultEvent = event;
  return CLK_SUCCESS;
}

HELPER ulong answerQuery(ulong query, const struct HeddleRange* range) {
  if (query == kHeddleMaxGroupSize) return kHeddleMaxBlockSize;
  if (query != kHeddleSubGroupCount) return WARP_SIZE;
  return (max(groupSizeOf(range), 1ul) + WARP_SIZE - 1) / WARP_SIZE;
}

ulong OWN(__heddle_host_call)(uint service, ulong a, ulong b, ulong c, ulong d) {
  switch (service) {
    case kHeddlePrint: return print(a, (const struct HeddlePrintArgument*)b, c, (const ulong*)d);
    case kHeddleFailAssertion: failAssertion(*(const struct HeddleAssertion*)a); return 0;
    case kHeddleEnqueue: return enqueue(*(const struct HeddleEnqueue*)a);
    case kHeddleDefaultQueue: return GRID(defaultQueue);
    case kHeddleBlockQuery: return answerQuery(b, (const struct HeddleRange*)c);
    case kHeddleIsValidEvent: return isValidEvent(a);
    case kHeddleCaptureTimes: return captureTimes(a, (global ulong*)b);
    case kHeddleCreateUserEvent: {
      const ulong event = newEvent();
      return event != FAILURE && append(service, event, 0, 0) != 0 ? event : FAILURE;
    }
    case kHeddleRetainEvent:
    case kHeddleReleaseEvent:
      if (!isValidEvent(a)) return 0;
      __atomic_fetch_add(&theLog()->references[a - 1], service == kHeddleRetainEvent ? 1 : -1,
                         __ATOMIC_RELAXED);
      return 1;
    default: return isValidEvent(a) && append(service, a, b, 0) != 0;
  }
}
