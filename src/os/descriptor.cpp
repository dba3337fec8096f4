#include "os/descriptor.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace heddle::os {
namespace {

FileIdentity identityOf(int number) {
  struct stat status{};
  fstat(number, &status);
  return {status.st_dev, status.st_ino};
}

}  // namespace

Descriptor::Descriptor(int number) : number_(number) {
  // If the application has closed a standard stream, what it prints must not arrive here.
  if (number >= 0 && number <= STDERR_FILENO) {
    number_ = fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(number);
  }
  if (number_ >= 0) identity_ = identityOf(number_);
}

Descriptor::~Descriptor() {
  if (number() >= 0) close(number_);
}

int Descriptor::number() const {
  return number_ >= 0 && identityOf(number_) == identity_ ? number_ : -1;
}

bool Descriptor::isPrivate() const {
  struct stat status{};
  return fstat(number(), &status) == 0 && status.st_uid == geteuid() &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

}  // namespace heddle::os
