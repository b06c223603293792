// Label files in any encoding, and the VOT toolkit's queries.

#include "datasets/tables/labels.hpp"

#include <iomanip>

#include "files/lines.hpp"
#include "fuzz.hpp"

namespace kcf::fuzz {
namespace {

std::string plain_rows(const std::vector<Label>& labels) {
  std::string rows = "x,y,w,h\n";
  for (const Label& label : labels) {
    const cv::Rect2d box = label.value_or(cv::Rect2d());
    rows += text(std::setprecision(17), box.x, ",", box.y, ",", box.width, ",", box.height, "\n");
  }
  return rows;
}

std::string with_crlf(std::string_view content) {
  std::string changed;
  for (const char c : content) changed += c == '\n' ? std::string("\r\n") : std::string(1, c);
  return changed;
}

void check_reads_as(const std::string& content, const std::vector<Label>& labels,
                    const char* promise) {
  bool same = false;
  unless_refused([&] { same = io::parse_labels(content, "labels") == labels; });
  check(same, promise);
}

}  // namespace

void test(std::string_view input) {
  unless_refused([&] {
    const std::string content = io::decode_text(std::string(input), "labels");
    const std::vector<Label> labels = io::parse_labels(content, "labels");
    for (const Label& box : labels) {
      check(!box || (is_finite(*box) && !box->empty()), "a label is finite and has an area");
    }
    check_reads_as(plain_rows(labels), labels, "labels survive being written");
    check_reads_as(with_crlf(content), labels, "line ends do not matter");
    unless_refused([&] {
      const auto fits = [&](std::size_t count) { return count == labels.size() + 2; };
      std::vector<Label> spread = io::parse_labels(content, "labels", fits);
      std::vector<Label> boxes = labels;
      std::erase(spread, std::nullopt);
      std::erase(boxes, std::nullopt);
      check(spread == boxes, "empty rows and frame numbers add only absent targets");
    });
    check(io::target_from(labels, "labels").end() == labels.size(), "a target keeps every frame");
  });
  unless_refused([&] {
    check(is_finite(io::parse_query(input, "query").start_box()), "a query's box is finite");
  });
}

}  // namespace kcf::fuzz
