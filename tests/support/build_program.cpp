// build-program [OPTIONS]: builds the source on stdin and writes the program's binary to stdout.
#include <iostream>
#include <iterator>

#include "support/opencl.h"

int main(int count, char** arguments) {
  try {
    const std::string source(std::istreambuf_iterator<char>(std::cin), {});
    std::cout << heddle::test::Program(source, count > 1 ? arguments[1] : "").binary();
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
