#include "host/gpu_catalog.h"

#include <fmt/format.h>

namespace envforge::host {
namespace {

/// Lower-case runs of letters or digits, less the makers' words: "rtx3090" and "GeForce RTX 3090" agree.
Strings tokens_of(std::string_view name) {
  std::string spaced;
  for (const char c : lower(name.substr(0, 200))) {
    if (!spaced.empty() && is_digit(c) != is_digit(spaced.back())) spaced += ' ';
    spaced += is_digit(c) || is_letter(c) ? c : ' ';
  }
  for (const char* brand : {"nvidia", "geforce", "tesla", "quadro", "grid"})
    spaced = replace_all(spaced, brand, " ");
  return words(spaced);
}

std::string digits_of(std::string text) {
  std::erase_if(text, [](char c) { return !is_digit(c); });
  return text;
}

/// Swapped digits, or a wrong last one of four, which never tells two generations apart.
bool is_slip(const std::string& typed, const std::string& number) {
  return std::ranges::is_permutation(typed, number) ||
         (typed.size() == 4 && number.size() == 4 && typed.starts_with(number.substr(0, 3)));
}

bool starts_with(const Strings& tokens, const Strings& prefix) {
  return !prefix.empty() && prefix.size() <= tokens.size() &&
         std::equal(prefix.begin(), prefix.end(), tokens.begin());
}

/// How well a model explains what was typed; zero for not at all. Words after the model name the board
/// ("A100-SXM4-80GB"), and the series may be left out ("1080 Ti", "A6000").
std::size_t score(const Strings& typed, const Strings& model) {
  if (starts_with(typed, model)) return model.size() * 2;
  if (model.size() < 2 || !has({"gtx", "rtx", "gt"}, model[0])) return 0;
  return starts_with(typed, Strings(model.begin() + 1, model.end())) ? model.size() * 2 - 3 : 0;
}

}  // namespace

GpuFamily& GpuCatalog::add_models(Capability capability, const std::string& architecture,
                                  const Strings& names) {
  const auto known = std::ranges::find(families_, capability, &GpuFamily::capability);
  GpuFamily& family = known == families_.end() ? families_.emplace_back() : *known;
  family.capability = capability;
  if (!architecture.empty()) family.architecture = architecture;
  append(family.models, names);
  for (const std::string& name : names) models_.push_back({{name, capability}, tokens_of(name)});
  return family;
}

Host GpuCatalog::with_models(Host host) const {
  for (Gpu& gpu : host.gpus) {
    if (gpu.name.empty()) continue;
    const std::optional<Gpu> model = find(gpu.name);
    if (model && model->capability == gpu.capability && !model->name.empty()) gpu.name = model->name;
  }
  return host;
}

bool GpuCatalog::implies_arm(const Host& host) const {
  return std::ranges::any_of(with_models(host).gpus, [&](const Gpu& gpu) {
    const GpuFamily* own = family(gpu.capability);
    return own != nullptr && (own->is_jetson || has(own->with_arm, gpu.name));
  });
}

bool GpuCatalog::throttles_by_design(const Gpu& gpu) const {
  const GpuFamily* own = family(gpu.capability);
  const std::optional<Gpu> model = find(gpu.name);
  return own != nullptr && model && has(own->throttling, model->name);
}

bool GpuCatalog::is_data_centre(const Gpu& gpu) const {
  const GpuFamily* own = family(gpu.capability);
  if (own == nullptr || own->is_all_data_centre) return own != nullptr;
  const Strings tokens = tokens_of(gpu.name);
  return std::ranges::any_of(models_, [&](const Model& model) {
    return model.gpu.capability == gpu.capability && starts_with(tokens, model.tokens) &&
           has(own->data_centre, model.gpu.name);
  });
}

std::optional<Gpu> GpuCatalog::find(std::string_view text) const {
  if (const auto capability = parse_capability(text)) return Gpu{"", *capability};
  const Strings typed = tokens_of(text);
  const Model* best = nullptr;
  std::size_t best_score = 1;
  for (const Model& model : models_) {
    if (const std::size_t points = score(typed, model.tokens); points >= best_score) {
      best = &model;
      best_score = points;
    }
  }
  if (best == nullptr) return std::nullopt;
  // "RTX 4000 Blackwell" must not be taken for the Turing card whose name starts the same way.
  const std::string own = lower(family(best->gpu.capability)->architecture);
  for (const GpuFamily& other : families_) {
    const std::string architecture = lower(other.architecture);
    if (architecture != own && has(typed, architecture)) return std::nullopt;
  }
  // Some numbers have been used for several generations, and a letter after such a number makes another card.
  const bool has_letter = typed.size() > best->tokens.size() && typed[best->tokens.size()].size() == 1 &&
                          is_letter(typed[best->tokens.size()][0]);
  const auto shares_number = [&](const Model& other) {
    return other.gpu.capability != best->gpu.capability && starts_with(other.tokens, best->tokens);
  };
  if (has_letter && std::ranges::any_of(models_, shares_number)) return std::nullopt;
  return best->gpu;
}

std::string GpuCatalog::hint(std::string_view text) const {
  const std::string typed = join(tokens_of(text), "");
  // A card with a similar number may be of another generation, so only a slip of the fingers gets a hint.
  const auto distance = [&](const Model& model) {
    const std::string name = join(model.tokens, "");
    return is_slip(digits_of(typed), digits_of(name)) ? edit_distance(typed, name) : typed.size() + 3;
  };
  const auto nearest = std::ranges::min_element(models_, {}, distance);
  const bool close = nearest != models_.end() && distance(*nearest) <= 2;
  return fmt::format("{}`envforge matrix gpus` lists the names; a compute capability such as 8.6 works too",
                     close ? fmt::format("did you mean `{}`? ", nearest->gpu.name) : "");
}

const GpuFamily* GpuCatalog::family(Capability capability) const {
  const auto found = std::ranges::find(families_, capability, &GpuFamily::capability);
  return found == families_.end() ? nullptr : &*found;
}

}  // namespace envforge::host
