#pragma once

#include "cli/output/render.h"
#include "locking/relax.h"

namespace envforge::cli {

inline Json relaxations_json(const Relaxations& changes) {
  Json list = Json::array();
  for (const Relaxation& change : changes)
    list.push_back(
        {{"name", change.subject}, {"from", change.from}, {"to", change.to}, {"reason", change.reason}});
  return list;
}

}  // namespace envforge::cli
