// The use cases that serve a whole lab: mirrors, bundles and the report.
#pragma once

#include "lab/mirror.h"
#include "lab/results.h"
#include "pipeline/fetching.h"
#include "pipeline/hosts.h"

namespace envforge::pipeline {

struct ShareOptions {
  fs::path manifest;
  fs::path target;  ///< the mirror's folder, or the bundle's file
  bool locked = false;
  HostOptions hosts;
  SourceOptions sources;
};

struct Mirrored {
  fs::path folder;
  lab::MirrorChanges changes;
};

Mirrored fill_mirror(Workspace& workspace, const ShareOptions& options);
/// Returns the bundle's size in bytes.
std::uint64_t write_bundle(Workspace& workspace, const ShareOptions& options);

/// Compares results of `check --json`, with `lock` too unless that is empty. It writes a page unless `page`
/// is empty.
std::vector<lab::Result> report_results(Workspace& workspace, const Strings& files, const fs::path& lock,
                                        const fs::path& page);

}  // namespace envforge::pipeline
