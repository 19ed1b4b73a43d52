//! Writes XML and HTML in which a value is only ever text.

use std::fmt::Display;

pub(super) type Attributes<'a> = &'a [(&'a str, &'a dyn Display)];

/// Tags and attribute names are trusted; values are escaped.
pub(super) struct Markup {
    text: String,
    depth: usize,
}

impl Markup {
    pub(super) fn new(prologue: &str) -> Self {
        Self { text: prologue.into(), depth: 0 }
    }

    pub(super) fn xml(doctype: &str) -> Self {
        Self::new(&format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!DOCTYPE {doctype}>"))
    }

    /// An element with others inside.
    pub(super) fn parent(
        &mut self,
        tag: &str,
        attributes: Attributes,
        fill: impl FnOnce(&mut Self),
    ) {
        self.start(tag, attributes, ">");
        self.depth += 1;
        fill(self);
        self.depth -= 1;
        self.new_line();
        self.text.extend(["</", tag, ">"]);
    }

    pub(super) fn empty(&mut self, tag: &str, attributes: Attributes) {
        self.start(tag, attributes, "/>");
    }

    /// An element with text inside.
    pub(super) fn leaf(&mut self, tag: &str, value: impl Display) {
        self.leaf_with(tag, &[], value);
    }

    pub(super) fn leaf_with(&mut self, tag: &str, attributes: Attributes, value: impl Display) {
        self.start(tag, attributes, ">");
        self.escape(&value);
        self.text.extend(["</", tag, ">"]);
    }

    /// Markup of our own, as it is.
    pub(super) fn trusted(&mut self, markup: &'static str) {
        self.text.push_str(markup);
    }

    pub(super) fn finish(self) -> String {
        self.text + "\n"
    }

    fn new_line(&mut self) {
        self.text.push('\n');
        self.text.extend(std::iter::repeat_n('\t', self.depth));
    }

    fn start(&mut self, tag: &str, attributes: Attributes, end: &str) {
        self.new_line();
        self.text.extend(["<", tag]);
        for (name, value) in attributes {
            self.text.extend([" ", name, "=\""]);
            self.escape(value);
            self.text.push('"');
        }
        self.text.push_str(end);
    }

    fn escape(&mut self, value: &dyn Display) {
        for letter in value.to_string().chars() {
            match letter {
                '&' => self.text.push_str("&amp;"),
                '<' => self.text.push_str("&lt;"),
                '>' => self.text.push_str("&gt;"),
                '"' => self.text.push_str("&quot;"),
                // A parser would turn these into spaces in an attribute.
                '\t' => self.text.push_str("&#9;"),
                '\n' => self.text.push_str("&#10;"),
                '\r' => self.text.push_str("&#13;"),
                // XML has no way to write these.
                '\0'..='\x1f' | '\u{fffe}' | '\u{ffff}' => self.text.push(' '),
                _ => self.text.push(letter),
            }
        }
    }
}
