#pragma once

namespace heddle::compiler {

// Answers the library's requests until it closes the socket, and then ends the process.
[[noreturn]] void serve();

}  // namespace heddle::compiler
