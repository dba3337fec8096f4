# CPack reads this once for each kind of package. install_extras.cmake.in reads the variable.
set(ENV{HEDDLE_PACKAGE_KIND} ${CPACK_GENERATOR})
