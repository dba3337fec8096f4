#include "os/control_groups.h"

#include <algorithm>

namespace heddle::os {
namespace {

// Removes the field and its separator from `text`.
std::string_view takeField(std::string_view& text, char separator) {
  const std::string_view field = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(field.size() + 1, text.size()));
  return field;
}

bool isListed(std::string_view controller, std::string_view list) {
  while (!list.empty()) {
    if (takeField(list, ',') == controller) return true;
  }
  return false;
}

// The root is included, since a container sees its own group there.
std::vector<std::string> groupAndAncestors(const std::vector<std::string>& mounts,
                                           std::string_view group) {
  std::vector<std::string> folders = mounts;
  for (; group.size() > 1 && group.starts_with('/'); group = group.substr(0, group.rfind('/'))) {
    for (const std::string& mount : mounts) {
      folders.push_back(mount + std::string(group));
    }
  }
  return folders;
}

}  // namespace

// Each line is "number:controllers:group". That of version 2 lists no controller.
std::vector<std::string> controlGroupFolders(std::string_view membership,
                                             std::string_view controller) {
  const std::string root = "/sys/fs/cgroup";
  std::string_view unifiedGroup;
  while (!membership.empty()) {
    std::string_view rest = takeField(membership, '\n');
    takeField(rest, ':');
    const std::string_view list = takeField(rest, ':');
    if (list.empty()) unifiedGroup = rest;
    if (!isListed(controller, list)) continue;

    // Controllers that share a hierarchy are mounted under their list, mostly with links to it.
    std::vector mounts{root + '/' + std::string(controller)};
    if (list != controller) mounts.push_back(root + '/' + std::string(list));
    return groupAndAncestors(mounts, rest);
  }
  return groupAndAncestors({root}, unifiedGroup);
}

}  // namespace heddle::os
