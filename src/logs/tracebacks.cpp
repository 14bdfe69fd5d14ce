#include "logs/tracebacks.h"

#include <re2/re2.h>

#include <utility>

namespace envforge::logs {
namespace {

/// A notebook shows a dozen lines of source for a frame, and other ranks may write between them.
constexpr unsigned longest_frame = 200;
constexpr std::size_t most_ranks = 1024;
constexpr std::size_t most_package_files = 8;

/// Gives the text between the two marks, and leaves in `text` what follows. Most lines of a traceback are
/// read with this, since a pattern's groups would take ten times as long.
std::string_view take_between(std::string_view& text, std::string_view first, std::string_view last) {
  const std::size_t end = text.starts_with(first) ? text.find(last, first.size()) : std::string_view::npos;
  if (end == std::string_view::npos) return {};
  const std::string_view between = text.substr(first.size(), end - first.size());
  text = trim(text.substr(end + last.size()));
  return between;
}

bool may_open_a_traceback(std::string_view line) {
  return contains(line, "File ") || contains(line, "Traceback (") || line.starts_with("Cell In");
}

}  // namespace

struct Tracebacks::Patterns {
  /// What the launchers of jobs with several processes put before a line.
  RE2 rank{R"((\[(?:rank|default)\d+\]:?|\[\d+,\d+\]<\w+>:|\([^()]*pid=\d+[^()]*\)|\d+: |[\w.-]+ \| ) ?)"};
  RE2 logger{R"((?:ERROR [\d-]+ [\d:]+ (?:\[[^\]]*\]|\S+\]) ?|\d{4}-\d\d-\d\dT[\d:.]+Z ))"};
  RE2 plain_frame{R"(File ["“]([^"”]+)["”], line (\d+))"};
  RE2 cell{R"((?:Cell |Input )(In ?\[\d+\]),? (?:line (\d+)|in ).*|(<ipython-input-\d+)\S* in .*)"};
  RE2 listed_frame{R"((?:File )?(\S.*\.pyx?)(?::(\d+),?)?(?: in \S.*)?)"};
  RE2 whole_path{R"(^(?:[/~]|\w:\\))"};
  RE2 numbered_source{R"(^(?:-*> ?)?\d+(?: |$))"};
  RE2 exception{
      R"(^(?:\w+\.)*([A-Z][a-z]\w*(?:Error|Exception|Interrupt)|[A-Z]+\w*Error|Exception|StopIteration)(?::|$)|^(?:\w+\.)+([A-Z]\w+): )"};
  RE2 installed{R"((?:site|dist)-packages[/\\]|[/\\][Ll]ib(?:64)?[/\\]|^<frozen|\.pyx$)"};
  RE2 from_compiled_code{
      "Runtime|OS|Import|Module|System|Memory|Accelerator|Cuda|CUDA|NotImplemented|Keyboard"};
};

Tracebacks::Tracebacks() : patterns_(std::make_unique<Patterns>()) {}

Tracebacks::~Tracebacks() = default;

bool Tracebacks::read_frame(std::string_view line, Open& open) const {
  const re2::StringPiece text(line.data(), line.size());
  std::string file;
  std::string number;
  std::string old_cell;
  bool is_whole = true;
  if (file = take_between(line, "File \"", "\", line "); !file.empty()) {
    number = take_until(line, ',');
    open.numbers_its_source = false;
  } else if (RE2::PartialMatch(text, patterns_->plain_frame, &file, &number)) {
    open.numbers_its_source = false;
  } else if (RE2::FullMatch(text, patterns_->cell, &file, &number, &old_cell)) {
    file = old_cell.empty() ? file : old_cell + ">";
    open.numbers_its_source = true;
  } else if (line.starts_with("File \"")) {
    is_whole = false;
  } else if (RE2::FullMatch(text, patterns_->listed_frame, &file, &number)) {
    open.numbers_its_source = true;
    is_whole = RE2::PartialMatch(file, patterns_->whole_path);
  } else {
    return false;
  }
  // Of a wrapped path, the missing part might be the one that shows a package.
  open.is_in_own_code = is_whole && !RE2::PartialMatch(file, patterns_->installed);
  if (open.is_in_own_code) open.own_place = number.empty() ? file : file + ", line " + number;
  if (contains(file, "-packages\\")) file = replace_all(file, "\\", "/");
  if (contains(file, "-packages/")) open.package_file = file;
  return true;
}

void Tracebacks::keep_package_file(const Open& open, Strings& files) {
  if (!open.package_file.empty() && !has(files, open.package_file) && files.size() < most_package_files)
    files.push_back(open.package_file);
}

Strings Tracebacks::package_files() const {
  // A process that aborts leaves its last traceback without an end.
  Strings files = package_files_;
  for (const auto& entry : open_) keep_package_file(entry.second, files);
  return files;
}

TracebackLine Tracebacks::read(std::string_view line) {
  if (++lines_since_frame_ > longest_frame || open_.size() > most_ranks) open_.clear();
  const bool may_open = may_open_a_traceback(line);
  if (open_.empty() && !may_open) return {};

  std::string rank(take_between(line, "[rank", "]:"));
  re2::StringPiece rest(line.data(), line.size());
  for (std::string part;
       RE2::Consume(&rest, patterns_->logger) || RE2::Consume(&rest, patterns_->rank, &part);)
    rank += std::exchange(part, {});
  line = trim({rest.data(), rest.size()});
  rest = {line.data(), line.size()};
  if (!may_open && !open_.contains(rank)) return {};

  const bool is_new = !open_.contains(rank);
  Open& open = open_[rank];
  if (contains(line, "Traceback (")) {
    open = {};
    lines_since_frame_ = 0;
    return {};
  }
  if (open.numbers_its_source && RE2::PartialMatch(rest, patterns_->numbered_source)) return {true};
  if (line.starts_with("raise ") || line.starts_with("except ")) return {true};
  std::string type;
  std::string other_type;
  if (RE2::PartialMatch(rest, patterns_->exception, &type, &other_type)) {
    Raised raised{open.own_place, open.is_in_own_code && other_type.empty() &&
                                      !RE2::PartialMatch(type, patterns_->from_compiled_code)};
    keep_package_file(open, package_files_);
    open_.erase(rank);
    return {false, std::move(raised)};
  }
  if (read_frame(line, open)) {
    lines_since_frame_ = 0;
  } else if (is_new) {
    open_.erase(rank);
  }
  return {};
}

}  // namespace envforge::logs
