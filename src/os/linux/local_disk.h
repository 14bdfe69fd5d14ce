#pragma once

#include <linux/magic.h>
#include <sys/vfs.h>

namespace envforge {

/// Elsewhere, as on NFS or ZFS, working around the page cache is slow or refused.
inline bool is_on_plain_local_disk(int descriptor) {
  struct statfs system {};
  return ::fstatfs(descriptor, &system) == 0 &&
         (system.f_type == EXT4_SUPER_MAGIC || system.f_type == XFS_SUPER_MAGIC);
}

}  // namespace envforge
