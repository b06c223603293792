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

cv::Scalar bgr_colour(std::size_t contender) {
  const int code = colour_code(contender);
  return cv::Scalar(code & 0xFF, code >> 8 & 0xFF, code >> 16);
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

class HtmlReport {
 public:
  explicit HtmlReport(const Evaluation& evaluation) : evaluation_(evaluation) {}

  std::string page() const {
    std::string markup =
        page_start(evaluation_.dataset,
                   describe_runs(evaluation_) +
                       ". Speed leaves out decoding. A frame is good above an overlap of 0.5, and "
                       "bad below 0.1.",
                   evaluation_.problems);
    markup += text(
        summary(), curves(), "<h2>AUC by sequence</h2>\n", index(),
        "<h2>Overlap over time</h2><p>The forward run from the exact start. A triangle "
        "marks a failure: the overlap fell below 0.1. The label is white in its picture.</p>\n");
    for (std::size_t i = 0; i < evaluation_.clips.size(); ++i) markup += timeline(i);
    return markup + kPageEnd;
  }

 private:
  std::size_t count() const { return evaluation_.contenders.size(); }

  std::string name(std::size_t contender) const {
    return coloured_name(contender, evaluation_.contenders[contender].name);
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
