#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace heddle::os {

// The folders in which a controller, such as "cpu", may limit a process: those of its control group
// and of all that group's ancestors. `membership` is the text of /proc/self/cgroup.
std::vector<std::string> controlGroupFolders(std::string_view membership,
                                             std::string_view controller);

}  // namespace heddle::os
