// What `why`, `tree` and `outdated` have in common.
#pragma once

#include "cli/command.h"
#include "cli/output/render.h"
#include "plan/holding.h"
#include "workspace/generations.h"
#include "workspace/package_graph.h"

namespace envforge::cli {

/// An environment's packages, and what holds its stack back on one machine.
class PackageReasons {
 public:
  PackageReasons(const Arguments& arguments, Workspace& workspace);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const Generation& stack() const { return held_.generation; }
  [[nodiscard]] const host::Host& host() const { return host_; }
  [[nodiscard]] const PackageGraph& graph() const { return graph_; }
  [[nodiscard]] const std::vector<plan::HeldPart>& parts() const { return parts_; }
  /// The part of the stack that this package is. It is null for any other package.
  [[nodiscard]] const plan::HeldPart* part_named(const std::string& package) const;
  /// The same, or the part that pins this package to one release, or that this package pins.
  [[nodiscard]] const plan::HeldPart* part_tied_to(const std::string& package) const;

 private:
  const Libraries& libraries_;
  std::string name_;
  host::Host host_;
  HeldGeneration held_;
  PackageGraph graph_;
  std::vector<plan::HeldPart> parts_;
  Strings of_cuda_;
};

/// Such as "the driver keeps CUDA from 13.0: ...".
std::string describe_hold(const plan::HeldPart& part, const plan::Hold& hold);
/// A line for each hold of these parts.
std::string format_holds(const std::vector<plan::HeldPart>& parts);
Json holds_json(const std::vector<plan::HeldPart>& parts);

}  // namespace envforge::cli
