#pragma once

namespace heddle::compiler {

// Builds one file that the command line names, for work on the compiler itself. Returns the exit
// status.
int buildFromCommandLine(int argc, char** argv);

}  // namespace heddle::compiler
