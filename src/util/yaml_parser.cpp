// Builds Nodes from yaml-cpp's events. Its own tree would hide duplicate keys and sets no limits.
#include <fmt/format.h>
#include <yaml-cpp/anchor.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <map>
#include <sstream>

#include "util/encoding.h"
#include "util/yaml.h"

namespace envforge::yaml {
namespace {

constexpr std::size_t max_depth = 24;
constexpr std::size_t max_aliased_bytes = std::size_t{4} << 20U;
constexpr std::size_t max_brackets = 200;

struct Extent {
  std::size_t bytes = 0;
  std::size_t depth = 0;
};

Extent extent_of(const Node& node) {
  Extent extent{sizeof(Node) + node.key.size() + node.value.size(), 1};
  for (const Node& child : node.children) {
    const Extent below = extent_of(child);
    extent = {extent.bytes + below.bytes, std::max(extent.depth, below.depth + 1)};
  }
  return extent;
}

class Builder : public YAML::EventHandler {
 public:
  explicit Builder(const std::string& file) : file_(std::make_shared<const std::string>(file)) {
    root_.file = file_;
  }
  Node take() { return std::move(root_); }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add(make(Node::Kind::empty, mark), anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    Node node = make(Node::Kind::text, mark);
    // An unquoted "!=2.5" is a tag to YAML, and would otherwise vanish.
    if (tag.size() > 1 && tag[0] == '!')
      throw node.error(fmt::format("YAML reads `{}` as a tag", tag), "put the value in quotes");
    if (contains(value, {"\0", 1})) throw node.error("a value holds a zero byte", "remove it");
    node.value = value;
    add(std::move(node), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end())
      throw make(Node::Kind::empty, mark)
          .error("an alias refers to the value that holds it", "write the value out");
    charge(found->second, mark.line + 1);
    add(found->second, YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(make(Node::Kind::list, mark), anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(make(Node::Kind::map, mark), anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Open {
    Node node;
    YAML::anchor_t anchor;
    std::optional<Node> key{};
    std::map<std::string, int> lines{};
  };

  [[nodiscard]] Node make(Node::Kind kind, const YAML::Mark& mark) const {
    Node node;
    node.kind = kind;
    node.line = mark.line + 1;
    node.file = file_;
    return node;
  }

  void charge(const Node& copied, int line) {
    const Extent extent = extent_of(copied);
    aliased_ += extent.bytes;
    if (aliased_ > max_aliased_bytes || extent.depth + open_.size() > max_depth) {
      throw bad_input(fmt::format("{}:{}: the YAML aliases expand to too much text", *file_, line),
                      "write the values out");
    }
  }

  void open(Node node, YAML::anchor_t anchor) {
    if (open_.size() >= max_depth)
      throw node.error("the YAML is nested too deeply", "check that this is the right file");
    node.children.reserve(open_.empty() ? 0 : 4);
    open_.push_back({std::move(node), anchor});
  }

  void close() {
    Open done = std::move(open_.back());
    open_.pop_back();
    add(std::move(done.node), done.anchor);
  }

  void add(Node node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      charge(node, node.line);
      anchors_[anchor] = node;
    }
    if (open_.empty()) {
      if (node.empty()) return;
      if (!root_.empty())
        throw node.error("a second document starts here", "remove the `---` line, or split the file");
      root_ = std::move(node);
    } else if (open_.back().node.kind == Node::Kind::list) {
      open_.back().node.children.push_back(std::move(node));
    } else {
      add_to_map(open_.back(), std::move(node));
    }
  }

  static void add_to_map(Open& map, Node node) {
    if (!map.key) {
      if (node.kind != Node::Kind::text)
        throw node.error("a key must be a word", "put the value in quotes if it has braces");
      if (const auto [first, fresh] = map.lines.emplace(node.value, node.line); !fresh) {
        throw node.error(fmt::format("duplicate key `{}`; it is also on line {}", node.value, first->second),
                         "merge the two into one, or remove one");
      }
      map.key = std::move(node);
      return;
    }
    node.key = map.key->value;
    node.line = map.key->line;
    if (node.kind == Node::Kind::list) {
      for (Node& item : node.children) item.key = node.key.substr(0, 40);
    }
    map.node.children.push_back(std::move(node));
    map.key.reset();
  }

  std::shared_ptr<const std::string> file_;
  Node root_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Node> anchors_;
  std::size_t aliased_ = 0;
};

Error tab_error(const std::string& file, std::size_t line) {
  return bad_input(fmt::format("{}:{}: this line is indented with a tab", file, line),
                   "YAML takes only spaces there: replace the tab with two spaces");
}

// yaml-cpp misreads some tabs in silence, and scans all open brackets before its first event.
void screen(const Strings& lines, const std::string& file) {
  std::size_t brackets = 0;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::string_view content = trim(lines[i]);
    if (lines[i].starts_with('\t') && !content.empty() && !content.starts_with('#'))
      throw tab_error(file, i + 1);
    if (lines[i].starts_with("```"))
      throw bad_input(fmt::format("{}:{}: this is a Markdown code fence", file, i + 1),
                      "remove the lines of backticks");
    if (lines[i].starts_with("<<<<<<< "))
      throw bad_input(fmt::format("{}:{}: this file has a merge conflict", file, i + 1),
                      "keep the lines that you want from both sides, and remove the three lines of markers");
    const std::string_view key = content.substr(0, content.find(":\u00a0"));
    if (lines[i].starts_with("\u00a0") ||
        (key != content && made_of(key, "_") && lines[i].starts_with(key))) {
      throw bad_input(fmt::format("{}:{}: this line has a no-break space, as text from web pages often does",
                                  file, i + 1),
                      "type an ordinary space in its place");
    }
    for (const char c : content) {
      if ((c == ']' || c == '}') && brackets > 0) --brackets;
      if ((c == '[' || c == '{') && ++brackets > max_brackets) {
        throw bad_input(fmt::format("{}:{}: the YAML is nested too deeply", file, i + 1),
                        "check that this is the right file");
      }
    }
  }
}

Error syntax_error(const YAML::Exception& cause, const Strings& lines, const std::string& file) {
  std::size_t at = std::min(static_cast<std::size_t>(std::max(cause.mark.line, 0)), lines.size() - 1);
  const auto lacks_space = [](std::string_view line) {
    const auto colon = line.find(':');
    return colon != std::string_view::npos && made_of(trim(line.substr(0, colon)), "_") &&
           colon + 1 < line.size() && line[colon + 1] != ' ';
  };
  // The parser notices a missing space only on the next line.
  if (at > 0 && lacks_space(lines[at - 1])) --at;
  const std::string& line = lines[at];
  if (contains(line.substr(0, line.find_first_not_of(" \t")), "\t")) return tab_error(file, at + 1);
  std::string fix = "check the indentation, brackets and quotes here and on the line above";
  if (contains(line, ": >") || contains(line, ": *") || contains(line, ": !"))
    fix = R"(put the value in quotes, as in ">=11.2")";
  if (std::ranges::count(line, '[') > 1)
    fix = R"(put an item that has brackets in quotes, as in ["gym[atari]"])";
  if (contains(line, "${") && std::ranges::count(line, '{') > 1)
    fix = R"(put a value that has braces in quotes, as in "${prefix}/data")";
  if (lacks_space(line)) fix = "put a space after the colon";
  return bad_input(fmt::format("{}:{}: this is not valid YAML ({})", file, at + 1, cause.msg), fix);
}

}  // namespace

Node parse(std::string_view bytes, const std::string& file) {
  const std::string text = decode_text(bytes, file);
  const Strings lines = split(text, '\n');
  screen(lines, file);
  std::istringstream stream(text);
  Builder builder(file);
  try {
    YAML::Parser parser(stream);
    // Bounded: a stray comma makes yaml-cpp yield empty documents for ever.
    for (int documents = 0; parser.HandleNextDocument(builder); ++documents) {
      if (documents == 4)
        throw bad_input(file + ":1: this is not one YAML document",
                        "look for a stray comma or `---` at the start of a line");
    }
  } catch (const YAML::Exception& cause) {
    throw syntax_error(cause, lines, file);
  }
  return builder.take();
}

}  // namespace envforge::yaml
