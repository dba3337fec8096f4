// A test cannot choose its control groups, so this one calls the library's parser.
#include "os/control_groups.h"

#include <gtest/gtest.h>

namespace heddle::test {
namespace {

using os::controlGroupFolders;
using Folders = std::vector<std::string>;

TEST(ControlGroups, AControllerIsFoundAnywhereInItsList) {
  for (const std::string list : {"cpu,cpuacct", "cpuacct,cpu", "cpuacct,cpu,cpuset"}) {
    const std::string mount = "/sys/fs/cgroup/" + list;
    EXPECT_EQ(controlGroupFolders("5:cpuset:/other\n4:" + list + ":/job\n0::/unified\n", "cpu"),
              (Folders{"/sys/fs/cgroup/cpu", mount, "/sys/fs/cgroup/cpu/job", mount + "/job"}));
  }
}

TEST(ControlGroups, TheUnifiedHierarchyServesTheOtherControllers) {
  EXPECT_EQ(controlGroupFolders("3:cpuacct:/a:cpu:b\n0::/user/job\n", "cpu"),
            (Folders{"/sys/fs/cgroup", "/sys/fs/cgroup/user/job", "/sys/fs/cgroup/user"}));
  EXPECT_EQ(controlGroupFolders("", "memory"), Folders{"/sys/fs/cgroup"});
}

}  // namespace
}  // namespace heddle::test
