// libarchive, opened at first use.
#pragma once

#include <archive.h>
#include <archive_entry.h>

#include "fetch/deferred.h"

namespace envforge::fetch {

ENVFORGE_DEFERRED("libarchive.so.13", archive_entry_filetype)
ENVFORGE_DEFERRED("libarchive.so.13", archive_entry_free)
ENVFORGE_DEFERRED("libarchive.so.13", archive_entry_hardlink)
ENVFORGE_DEFERRED("libarchive.so.13", archive_entry_new)
ENVFORGE_DEFERRED("libarchive.so.13", archive_entry_pathname)
ENVFORGE_DEFERRED("libarchive.so.13", archive_entry_perm)
ENVFORGE_DEFERRED("libarchive.so.13", archive_entry_set_filetype)
ENVFORGE_DEFERRED("libarchive.so.13", archive_entry_set_hardlink)
ENVFORGE_DEFERRED("libarchive.so.13", archive_entry_set_mtime)
ENVFORGE_DEFERRED("libarchive.so.13", archive_entry_set_symlink)
ENVFORGE_DEFERRED("libarchive.so.13", archive_entry_set_pathname)
ENVFORGE_DEFERRED("libarchive.so.13", archive_entry_set_perm)
ENVFORGE_DEFERRED("libarchive.so.13", archive_entry_set_size)
ENVFORGE_DEFERRED("libarchive.so.13", archive_entry_size)
ENVFORGE_DEFERRED("libarchive.so.13", archive_entry_size_is_set)
ENVFORGE_DEFERRED("libarchive.so.13", archive_entry_symlink)
ENVFORGE_DEFERRED("libarchive.so.13", archive_error_string)
ENVFORGE_DEFERRED("libarchive.so.13", archive_read_data_block)
ENVFORGE_DEFERRED("libarchive.so.13", archive_read_free)
ENVFORGE_DEFERRED("libarchive.so.13", archive_read_new)
ENVFORGE_DEFERRED("libarchive.so.13", archive_read_next_header)
ENVFORGE_DEFERRED("libarchive.so.13", archive_read_open)
ENVFORGE_DEFERRED("libarchive.so.13", archive_read_set_options)
ENVFORGE_DEFERRED("libarchive.so.13", archive_read_support_filter_bzip2)
ENVFORGE_DEFERRED("libarchive.so.13", archive_read_support_filter_gzip)
ENVFORGE_DEFERRED("libarchive.so.13", archive_read_support_filter_xz)
ENVFORGE_DEFERRED("libarchive.so.13", archive_read_support_filter_zstd)
ENVFORGE_DEFERRED("libarchive.so.13", archive_read_support_format_tar)
ENVFORGE_DEFERRED("libarchive.so.13", archive_read_support_format_zip_streamable)
ENVFORGE_DEFERRED("libarchive.so.13", archive_write_close)
ENVFORGE_DEFERRED("libarchive.so.13", archive_write_data)
ENVFORGE_DEFERRED("libarchive.so.13", archive_write_free)
ENVFORGE_DEFERRED("libarchive.so.13", archive_write_header)
ENVFORGE_DEFERRED("libarchive.so.13", archive_write_new)
ENVFORGE_DEFERRED("libarchive.so.13", archive_write_open)
ENVFORGE_DEFERRED("libarchive.so.13", archive_write_set_bytes_per_block)
ENVFORGE_DEFERRED("libarchive.so.13", archive_write_set_format_gnutar)

}  // namespace envforge::fetch
