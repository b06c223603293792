#include <array>
#include <cmath>
#include <cstdint>
#include <opencv2/core.hpp>

#include "core/numbers.hpp"
#include "files/data_error.hpp"
#include "media/images/codecs.hpp"
#include "media/images/image.hpp"
#include "pipeline/eval/failures.hpp"
#include "pipeline/eval/report.hpp"
#include "pipeline/eval/svg_plot.hpp"

namespace kcf {
namespace {

constexpr std::size_t kThumbnailsPerTracker = 4;

constexpr const char* kStyle = R"(
:root{color-scheme:light dark;--page:#f5f6f8;--card:#fff;--ink:#1b2230;--faint:#5d6778;--line:#e1e4ea}
@media(prefers-color-scheme:dark){
  :root{--page:#12151b;--card:#1b2029;--ink:#e7eaf0;--faint:#9aa4b5;--line:#303744}}
body{margin:0 auto;padding:24px 16px;max-width:1040px;background:var(--page);color:var(--ink);
  font:15px/1.5 system-ui,sans-serif;overflow-wrap:anywhere}
h1{margin:0;font-size:26px} h2{margin:32px 0 0;font-size:20px} h3{margin:0;font-size:16px}
p,figcaption{color:var(--faint)} p{margin:4px 0} a{color:inherit}
section{margin-top:14px;padding:16px;background:var(--card);border:1px solid var(--line);
  border-radius:10px;overflow-x:auto}
table{width:100%;border-collapse:collapse;font-variant-numeric:tabular-nums;white-space:nowrap}
th,td{padding:5px 10px;text-align:right} tr+tr{border-top:1px solid var(--line)}
th{color:var(--faint);font-weight:600} th:first-child,td:first-child{text-align:left}
.pair{display:grid;grid-template-columns:repeat(auto-fit,minmax(300px,1fr));column-gap:14px}
.legend{display:flex;flex-wrap:wrap;gap:0 20px;margin:2px 0 8px}
i{display:inline-block;width:11px;height:11px;margin-right:7px;border-radius:3px}
svg{display:block;width:100%} svg text{fill:var(--faint);font-size:12px} .wide{min-width:640px}
.grid{stroke:var(--line)} .curve{fill:none;stroke-width:2;stroke-linejoin:round;stroke-linecap:round}
.failures{display:flex;flex-wrap:wrap;gap:10px} figure{margin:8px 0 0;width:240px;font-size:13px}
img{display:block;border-radius:6px}
)";

// Okabe and Ito's colours, which colour-blind readers can tell apart, as 0xRRGGBB.
int colour_code(std::size_t contender) {
  constexpr std::array kCodes{0x0072B2, 0xE69F00, 0x009E73, 0xCC79A7, 0x56B4E9, 0xD55E00, 0x999999};
  return kCodes[contender % kCodes.size()];
}

std::string css_colour(std::size_t contender) {
  return cv::format("#%06x", colour_code(contender));
}

cv::Scalar bgr_colour(std::size_t contender) {
  const int code = colour_code(contender);
  return cv::Scalar(code & 0xFF, code >> 8 & 0xFF, code >> 16);
}

std::string escaped(std::string_view words) {
  std::string markup;
  for (const char c : words) {
    const bool special = std::string_view("&<>\"'").find(c) != std::string_view::npos;
    markup += special ? text("&#", static_cast<int>(c), ";") : std::string(1, c);
  }
  return markup;
}

std::string base64(std::string_view bytes) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string digits;
  for (; !bytes.empty(); bytes.remove_prefix(std::min<std::size_t>(3, bytes.size()))) {
    std::uint32_t group = 0;
    for (std::size_t i = 0; i < 3; ++i)
      group = group << 8 | (i < bytes.size() ? static_cast<uchar>(bytes[i]) : 0);
    for (std::size_t i = 0; i < 4; ++i)
      digits += i <= bytes.size() ? kDigits[group >> (18 - 6 * i) & 63] : '=';
  }
  return digits;
}

// The cells are markup.
std::string table_markup(const Table& table) {
  std::string markup = "<section><table>\n";
  for (const auto& row : table) {
    const char* tag = &row == table.data() ? "th" : "td";
    markup += "<tr>";
    for (const std::string& cell : row) markup += text("<", tag, ">", cell, "</", tag, ">");
    markup += "</tr>\n";
  }
  return markup + "</table></section>\n";
}

class HtmlReport {
 public:
  explicit HtmlReport(const Evaluation& evaluation) : evaluation_(evaluation) {}

  std::string page() const {
    const std::string title = "Tracking on " + escaped(evaluation_.dataset);
    std::string markup = text(
        "<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'>"
        "<meta name='viewport' content='width=device-width,initial-scale=1'><title>",
        title, "</title><style>", kStyle, "</style></head><body>\n<h1>", title, "</h1><p>",
        describe_runs(evaluation_),
        ". Speed leaves out decoding. A frame is good above an overlap "
        "of 0.5, and bad below 0.1.</p>\n");
    for (const std::string& problem : evaluation_.problems) {
      markup += text("<p><b>Left out:</b> ", escaped(problem), "</p>\n");
    }
    markup += text(
        summary(), curves(), "<h2>AUC by sequence</h2>\n", index(),
        "<h2>Overlap over time</h2><p>The forward run from the exact start. A triangle "
        "marks a failure: the overlap fell below 0.1. The label is white in its picture.</p>\n");
    for (std::size_t i = 0; i < evaluation_.clips.size(); ++i) markup += timeline(i);
    return markup + "</body></html>\n";
  }

 private:
  std::size_t count() const { return evaluation_.contenders.size(); }

  std::string name(std::size_t contender) const {
    return text("<i style='background:", css_colour(contender), "'></i>",
                escaped(evaluation_.contenders[contender].name));
  }

  std::string legend_entry(std::size_t contender, double figure) const {
    return text("<span>", name(contender), " <b>", fixed(figure, 3), "</b></span>");
  }

  std::string summary() const {
    Table table = summary_table(evaluation_);
    for (std::size_t i = 0; i < count(); ++i) table[i + 1][0] = name(i);
    return table_markup(table);
  }

  std::string curves() const {
    SvgPlot success({470, 320}, 1, "Overlap threshold", "Share of frames above it");
    SvgPlot precision({470, 320}, 50, "Centre error threshold (pixels)",
                      "Share of frames within it");
    std::string aucs;
    std::string precisions;
    for (std::size_t i = 0; i < count(); ++i) {
      const Score score = evaluation_.total(i).score();
      success.add_curve({score.success.begin(), score.success.end()}, css_colour(i));
      precision.add_curve({score.within.begin(), score.within.end()}, css_colour(i));
      aucs += legend_entry(i, score.auc());
      precisions += legend_entry(i, score.precision());
    }
    return text("<div class='pair'><section><h3>Success (AUC)</h3><div class='legend'>", aucs,
                "</div>", success.markup(), "</section><section><h3>Precision (at 20 pixels)</h3>",
                "<div class='legend'>", precisions, "</div>", precision.markup(),
                "</section></div>\n");
  }

  std::string index() const {
    Table table{{"Sequence", "Frames"}};
    for (std::size_t i = 0; i < count(); ++i) table[0].push_back(name(i));
    for (const Clip& clip : evaluation_.clips) {
      table.push_back({text("<a href='#s", table.size() - 1, "'>", escaped(clip.name), "</a>"),
                       text(clip.labels.size())});
      for (const Tally& tally : clip.tallies) table.back().push_back(fixed(tally.score().auc(), 3));
    }
    return table_markup(table);
  }

  std::string timeline(std::size_t position) const {
    const Clip& clip = evaluation_.clips[position];
    SvgPlot plot({1000, 160}, clip.labels.size() - 1.0, "Frame", "Overlap");
    std::string legend;
    std::string pictures;
    for (std::size_t i = 0; i < count(); ++i) {
      std::vector<double> overlaps;
      overlaps.reserve(clip.labels.size());
      for (std::size_t frame = 0; frame < clip.labels.size(); ++frame) {
        overlaps.push_back(
            clip.labels[frame] ? io::overlap(clip.labels[frame], clip.boxes[i][frame]) : NAN);
      }
      plot.add_curve(overlaps, css_colour(i));
      legend += legend_entry(i, clip.tallies[i].score().auc());
      const std::vector<std::size_t> failures = find_failures(clip.labels, clip.boxes[i]);
      for (std::size_t k = 0; k < failures.size(); ++k) {
        plot.add_mark(failures[k], css_colour(i));
        if (k < kThumbnailsPerTracker && clip.frames.size() > 0)
          pictures += figure(clip, i, failures[k]);
      }
    }
    return text("<section id='s", position, "'><h3>", escaped(clip.name),
                "</h3><div class='legend'>", legend, "</div><div class='wide'>", plot.markup(),
                "</div><div class='failures'>", pictures, "</div></section>\n");
  }

  std::string figure(const Clip& clip, std::size_t contender, std::size_t frame) const {
    std::string picture;
    try {
      const cv::Mat thumbnail = failure_thumbnail(
          io::read_image(clip.frames[frame]), clip.labels[frame].value_or(cv::Rect2d()),
          clip.boxes[contender][frame], bgr_colour(contender));
      picture =
          text("<img alt='The label and the box in frame ", frame, "' src='data:image/jpeg;base64,",
               base64(io::image_codecs().encode_jpeg(thumbnail, 85)), "'>");
    } catch (const Error& error) {  // the scores stand without the picture
      picture = escaped(error.what());
    }
    return text("<figure>", picture, "<figcaption>", name(contender), ", frame ", frame,
                "</figcaption></figure>\n");
  }

  const Evaluation& evaluation_;
};

}  // namespace

std::string html_report(const Evaluation& evaluation) { return HtmlReport(evaluation).page(); }

}  // namespace kcf
