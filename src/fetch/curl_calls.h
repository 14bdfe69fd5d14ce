// libcurl, opened at first use.
#pragma once

#include <curl/curl.h>

#include "fetch/deferred.h"

namespace envforge::fetch {

ENVFORGE_DEFERRED("libcurl.so.4", curl_easy_cleanup)
ENVFORGE_DEFERRED("libcurl.so.4", curl_easy_getinfo)
ENVFORGE_DEFERRED("libcurl.so.4", curl_easy_init)
ENVFORGE_DEFERRED("libcurl.so.4", curl_easy_setopt)
ENVFORGE_DEFERRED("libcurl.so.4", curl_easy_strerror)
ENVFORGE_DEFERRED("libcurl.so.4", curl_global_init)
ENVFORGE_DEFERRED("libcurl.so.4", curl_multi_add_handle)
ENVFORGE_DEFERRED("libcurl.so.4", curl_multi_cleanup)
ENVFORGE_DEFERRED("libcurl.so.4", curl_multi_info_read)
ENVFORGE_DEFERRED("libcurl.so.4", curl_multi_init)
ENVFORGE_DEFERRED("libcurl.so.4", curl_multi_perform)
ENVFORGE_DEFERRED("libcurl.so.4", curl_multi_poll)
ENVFORGE_DEFERRED("libcurl.so.4", curl_multi_remove_handle)

}  // namespace envforge::fetch
