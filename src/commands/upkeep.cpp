#include "commands/upkeep.h"

namespace envforge::cli {

std::string day_of(Time time) {
  return format_date(std::chrono::floor<std::chrono::days>(time));
}

Json upkeep_json(const plan::ServedStacks& stacks, const Upkeep& upkeep) {
  Json list = Json::array();
  for (const plan::ServedStack& stack : stacks)
    list.push_back({{"stack", check::to_json(stack.entry.choice.stack, stack.entry.platform)},
                    {"hosts", host_names_json(stack.hosts)}});
  return {{"stacks", list},
          {"own_bytes", upkeep.size.own},
          {"shared_bytes", upkeep.size.shared},
          {"made", format_time(upkeep.made)},
          {"last_used", upkeep.last_use ? Json(format_time(*upkeep.last_use)) : Json()},
          {"damaged", !upkeep.damage.empty()}};
}

}  // namespace envforge::cli
