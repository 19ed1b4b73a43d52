//! The report of an offload or a verification: one file, with no scripts and nothing to fetch.

use super::html::{facts, line, page, picture};
use super::markup::Markup;

/// What such a report says. All of it is text.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CheckPage {
    /// What kind of report it is.
    pub kind: &'static str,
    /// What it is about.
    pub title: String,
    /// What it came to.
    pub verdict: String,
    /// Whether that is good news.
    pub is_good: bool,
    /// Names and values.
    pub facts: Vec<(&'static str, String)>,
    /// Headings, each with its lines. One with none is left out.
    pub sections: Vec<(String, Vec<String>)>,
    /// The headings of the table of files.
    pub columns: Vec<String>,
    /// Its rows: a thumbnail as JPEG, and the cells.
    pub rows: Vec<(Option<Vec<u8>>, Vec<String>)>,
    /// What to know of that table.
    pub footnote: String,
}

impl CheckPage {
    /// The whole file.
    pub fn into_html(self) -> String {
        page(&self.title, |html| {
            html.parent("header", &[], |html| {
                html.leaf("p", self.kind);
                html.leaf("h1", &self.title);
            });
            line(html, if self.is_good { "verdict good" } else { "verdict" }, &self.verdict);
            facts(html, self.facts.iter().cloned());
            for (heading, lines) in self.sections.iter().filter(|it| !it.1.is_empty()) {
                html.leaf("h2", heading);
                lines.iter().for_each(|text| line(html, "line", text));
            }
            if !self.rows.is_empty() {
                html.leaf("h2", "Files");
                html.parent("table", &[("class", &"files")], |html| self.table(html));
            }
            line(html, "line", &self.footnote);
        })
    }

    fn table(&self, html: &mut Markup) {
        let has_pictures = self.rows.iter().any(|it| it.0.is_some());
        let headings = has_pictures
            .then_some("Picture")
            .into_iter()
            .chain(self.columns.iter().map(|it| &**it));
        html.parent("thead", &[], |html| {
            html.parent("tr", &[], |html| headings.for_each(|it| html.leaf("th", it)))
        });
        for (jpeg, cells) in &self.rows {
            html.parent("tr", &[], |html| {
                if has_pictures {
                    html.parent("td", &[], |html| jpeg.iter().for_each(|it| picture(html, it)));
                }
                cells.iter().for_each(|cell| html.leaf("td", cell));
            });
        }
    }
}
