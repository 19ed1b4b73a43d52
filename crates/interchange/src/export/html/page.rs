//! What every report is made of.

use base64::prelude::{BASE64_STANDARD, Engine};
use bytesize::ByteSize;

use crate::export::markup::Markup;

const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";

/// A whole report, given its body.
pub(in crate::export) fn page(title: &str, body: impl FnOnce(&mut Markup)) -> String {
    let mut html = Markup::html();
    html.parent("html", &[("lang", &"en")], |html| {
        html.parent("head", &[], |html| {
            html.empty("meta", &[("charset", &"utf-8")]);
            html.empty("meta", &[("http-equiv", &"Content-Security-Policy"), ("content", &POLICY)]);
            html.empty("meta", &[("name", &"viewport"), ("content", &"width=device-width")]);
            html.leaf("title", title);
            html.parent("style", &[], |html| html.trusted(include_str!("report.css")));
        });
        html.parent("body", &[], body);
    });
    html.finish()
}

pub(in crate::export) fn facts(
    html: &mut Markup,
    facts: impl Iterator<Item = (&'static str, String)>,
) {
    html.parent("dl", &[], |html| {
        for (name, value) in facts {
            html.parent("div", &[], |html| {
                html.leaf("dt", name);
                html.leaf("dd", value);
            });
        }
    });
}

/// A paragraph, if there is anything to say.
pub(in crate::export) fn line(html: &mut Markup, class: &str, text: &str) {
    if !text.is_empty() {
        html.leaf_with("p", &[("class", &class)], text);
    }
}

pub(in crate::export) fn picture(html: &mut Markup, jpeg: &[u8]) {
    let url = format!("data:image/jpeg;base64,{}", BASE64_STANDARD.encode(jpeg));
    html.empty("img", &[("alt", &""), ("src", &url)]);
}

pub(super) fn joined(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
}

pub(super) fn clock(duration_s: f64) -> String {
    let seconds = duration_s.round() as u64;
    format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

pub(super) fn size(bytes: u64) -> String {
    ByteSize(bytes).display().si().to_string()
}
