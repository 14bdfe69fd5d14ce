#include "project/relaxed_key.h"

#include "manifest/editor.h"
#include "manifest/requirement.h"

namespace envforge::project {

namespace {

bool is_key(const std::string& subject) {
  return has({"framework", "python", "cuda", "cudnn"}, subject);
}

std::string subject_of(const std::string& item) {
  return item.substr(0, item.find(' '));
}

std::string item_for(const std::string& subject, const StringMap& asked) {
  return subject + " " + (asked.contains(subject) ? asked.at(subject) : "any");
}

}  // namespace

StringMap asked_in(const yaml::Node& imported) {
  StringMap asked;
  for (const yaml::Node& entry : imported.entries()) {
    if (is_key(entry.key)) asked[entry.key] = join(entry.texts(), " and ");
    for (const std::string& item :
         has({"pip", "constraints", "conda"}, entry.key) ? entry.texts() : Strings()) {
      const std::string name = manifest::package_name(item);
      if (!name.empty() && item.size() > name.size()) asked[name] += item.substr(name.size());
    }
  }
  return asked;
}

bool is_relaxed(const yaml::Node& manifest, const std::string& subject) {
  return std::ranges::count(manifest["relaxed"].texts(), subject, subject_of) > 0;
}

std::string with_relaxed(const std::string& bytes, const std::string& original, const std::string& file,
                         const Strings& subjects, const StringMap& asked) {
  const yaml::Node before = yaml::parse(original, file);
  manifest::Editor editor(bytes, file);
  for (const std::string& subject : subjects) {
    if (is_key(subject) ? before[subject].empty() : asked.contains(subject))
      editor.add_item("relaxed", item_for(subject, asked));
  }
  return editor.text();
}

std::optional<std::string> without_outdated_relaxing(std::string_view bytes, const std::string& file,
                                                     const StringMap& asked) {
  const Strings items = yaml::parse(bytes, file)["relaxed"].texts();
  if (std::ranges::all_of(items,
                          [&](const std::string& item) { return item == item_for(subject_of(item), asked); }))
    return std::nullopt;
  manifest::Editor editor(bytes, file);
  for (const std::string& item : items) {
    const std::string subject = subject_of(item);
    if (is_key(subject)) editor.set(subject, "");
    for (const char* key : {"overrides", "conda"})
      editor.remove_items(key,
                          [&](const std::string& each) { return manifest::package_name(each) == subject; });
  }
  return editor.remove_items("relaxed", [](const std::string& /*item*/) { return true; })
             ? std::optional(editor.text())
             : std::nullopt;
}

}  // namespace envforge::project
