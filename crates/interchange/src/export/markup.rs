//! Writes XML and HTML in which a value is only ever text.

use std::fmt::Display;

use quick_xml::Writer;
use quick_xml::events::attributes::Attribute;
use quick_xml::events::{BytesDecl, BytesEnd, BytesStart, BytesText, Event};
use quick_xml::name::QName;

pub(super) type Attributes<'a> = &'a [(&'a str, &'a dyn Display)];

/// Tags and attribute names are trusted; values are escaped.
pub(super) struct Markup(Writer<Vec<u8>>);

impl Markup {
    pub(super) fn xml(doctype: &str) -> Self {
        Self::new(Some(BytesDecl::new("1.0", Some("UTF-8"), None)), doctype)
    }

    pub(super) fn html() -> Self {
        Self::new(None, "html")
    }

    fn new(declaration: Option<BytesDecl<'_>>, doctype: &str) -> Self {
        let mut markup = Self(Writer::new_with_indent(Vec::new(), b'\t', 1));
        if let Some(declaration) = declaration {
            markup.write(Event::Decl(declaration));
        }
        markup.write(Event::DocType(BytesText::new(doctype)));
        markup
    }

    /// An element with others inside.
    pub(super) fn parent(
        &mut self,
        tag: &str,
        attributes: Attributes,
        fill: impl FnOnce(&mut Self),
    ) {
        self.write(Event::Start(start_tag(tag, attributes)));
        fill(self);
        self.write(Event::End(BytesEnd::new(tag)));
    }

    pub(super) fn empty(&mut self, tag: &str, attributes: Attributes) {
        self.write(Event::Empty(start_tag(tag, attributes)));
    }

    /// An element with text inside.
    pub(super) fn leaf(&mut self, tag: &str, value: impl Display) {
        self.leaf_with(tag, &[], value);
    }

    pub(super) fn leaf_with(&mut self, tag: &str, attributes: Attributes, value: impl Display) {
        let text = Event::Text(BytesText::from_escaped(escape(&value)));
        self.parent(tag, attributes, |markup| markup.write(text));
    }

    /// Markup of our own, as it is.
    pub(super) fn trusted(&mut self, markup: &'static str) {
        // As a text event, it would keep the next tag from starting a line.
        self.0.get_mut().extend(markup.bytes());
    }

    pub(super) fn finish(self) -> String {
        String::from_utf8(self.0.into_inner()).expect("only strings were written") + "\n"
    }

    fn write(&mut self, event: Event<'_>) {
        self.0.write_event(event).expect("writing to memory cannot fail");
    }
}

fn start_tag<'a>(tag: &'a str, attributes: Attributes) -> BytesStart<'a> {
    let attributes = attributes
        .iter()
        .map(|&(name, value)| Attribute { key: QName(name), value: escape(value).into() });
    BytesStart::new(tag).with_attributes(attributes)
}

/// Escapes as for an attribute, which suits text too: tabs and line breaks survive any parser.
fn escape(value: &dyn Display) -> String {
    // XML 1.0 has no way to write these (section 2.2), and quick-xml would pass them through.
    let is_forbidden = |letter| matches!(letter, '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}');
    let text = value.to_string().replace(is_forbidden, " ");
    // Attributes are in double quotes, so apostrophes can stay readable.
    Attribute::from(("", text.as_str())).value.replace("&apos;", "'")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_escaped_and_forbidden_characters_become_spaces() {
        let text = "<&>\"'&apos;\t\n\r\0\x0b\x1f\u{ffff}é";
        let escaped = "&lt;&amp;&gt;&quot;'&amp;apos;&#9;&#10;&#13;    é";
        let mut xml = Markup::xml("a");
        xml.parent("a", &[], |xml| {
            xml.leaf_with("b", &[("v", &text)], text);
            xml.leaf("c", "");
            xml.parent("d", &[], |xml| xml.trusted("<e/>"));
            xml.empty("f", &[("v", &1)]);
        });
        let expected = format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!DOCTYPE a>\n<a>\n\
             \t<b v=\"{escaped}\">{escaped}</b>\n\t<c></c>\n\t<d><e/>\n\t</d>\n\t<f v=\"1\"/>\n</a>\n"
        );
        assert_eq!(xml.finish(), expected);
    }
}
