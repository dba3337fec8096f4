# Writes OUTPUT, a source file that names this build by a hash of everything under SOURCES.
file(GLOB_RECURSE files ${SOURCES}/*)
list(SORT files)
set(hashes "${TOOLCHAIN}")
foreach(file IN LISTS files)
  file(SHA256 ${file} hash)
  string(APPEND hashes ${hash})
endforeach()
string(SHA256 id "${hashes}")
string(SUBSTRING ${id} 0 16 id)

file(WRITE ${OUTPUT} "#include \"protocol/version.h\"
std::string_view heddle::protocol::version() { return \"${VERSION}\"; }
std::string_view heddle::protocol::buildId() { return \"${VERSION}-${id}\"; }
")
