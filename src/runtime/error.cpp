// The one file of the library that compiles fmt's implementation.
#define FMT_HEADER_ONLY

#include "runtime/error.h"

#include <cstdio>

#include "runtime/settings.h"

namespace heddle::runtime {

Failure currentFailure() noexcept {
  try {
    throw;
  } catch (const KernelFault& fault) {
    return {fault.code(), fault.what(), true};
  } catch (const Error& error) {
    return {error.code(), error.what()};
  } catch (const std::bad_alloc&) {
    return {CL_OUT_OF_HOST_MEMORY, "out of memory"};
  } catch (const std::length_error&) {
    return {CL_OUT_OF_HOST_MEMORY, "a size is too large to allocate"};
  } catch (const std::exception& error) {
    return {CL_OUT_OF_RESOURCES, error.what()};
  } catch (...) {
    return {CL_OUT_OF_RESOURCES, "a function of the application threw an exception"};
  }
}

std::string formatPacked(fmt::string_view pattern, fmt::format_args values) {
  return fmt::vformat(pattern, values);
}

void failPacked(cl_int code, fmt::string_view reason, fmt::format_args values) {
  throw Error(code, formatPacked(reason, values));
}

void printLine(std::string_view text) noexcept {
  std::fprintf(stderr, "heddle: %.*s\n", static_cast<int>(text.size()), text.data());
}

void log(std::string_view text) noexcept {
  if (settings().log) printLine(text);
}

}  // namespace heddle::runtime
