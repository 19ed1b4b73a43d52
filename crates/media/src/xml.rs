//! The small XML documents that cameras write, which keep their values in attributes or as text.

use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

/// An element, without the elements inside it.
pub(crate) struct Element {
    /// Without any namespace prefix.
    pub(crate) name: String,
    attributes: Vec<(String, String)>,
    /// What it has before any element inside it.
    pub(crate) text: String,
}

impl Element {
    fn read(tag: &BytesStart<'_>) -> Option<Self> {
        let attributes = tag.attributes().map(|attribute| {
            // XML forbids `<` here, and it would let a tag slip past `is_within_limits`.
            let attribute = attribute.ok().filter(|it| !it.value.contains('<'))?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0).ok()?;
            Some((attribute.key.into_inner().into(), value.into()))
        });
        let name = tag.local_name().into_inner().into();
        Some(Self { name, attributes: attributes.collect::<Option<_>>()?, text: String::new() })
    }

    pub(crate) fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }
}

/// Every element in order, or `None` if the document is damaged, unfinished or over the limits.
///
/// One with a DTD is refused, so no entity but XML's own five is ever expanded.
pub(crate) fn elements(xml: &str) -> Option<Vec<Element>> {
    if !is_within_limits(xml) {
        return None;
    }
    let (mut reader, mut elements, mut depth) = (Reader::from_str(xml), Vec::new(), 0usize);
    let mut is_in_text = false;
    loop {
        let event = reader.read_event().ok()?;
        if let Some(part) = text_of(&event) {
            if let Some(Element { text, .. }) = elements.last_mut().filter(|_| is_in_text) {
                *text += &part;
            }
            continue;
        }
        is_in_text = matches!(event, Event::Start(_));
        match event {
            Event::Start(tag) => {
                elements.push(Element::read(&tag)?);
                depth += 1;
            }
            Event::Empty(tag) => elements.push(Element::read(&tag)?),
            Event::End(_) => depth = depth.checked_sub(1)?,
            Event::DocType(_) => return None,
            Event::Eof => return (depth == 0).then_some(elements),
            _ => {}
        }
    }
}

/// Text comes in pieces, as each `&amp;` is one of its own.
fn text_of(event: &Event<'_>) -> Option<String> {
    match event {
        Event::Text(text) => Some(text.xml10_content().into()),
        Event::GeneralRef(name) => match name.resolve_char_ref() {
            Ok(Some(letter)) => Some(letter.into()),
            _ => resolve_xml_entity(&name.xml10_content()).map(Into::into),
        },
        _ => None,
    }
}

/// Bounds the time and memory that a file can cost. A real document has a few hundred elements at
/// most, and a handful of the rest.
fn is_within_limits(xml: &str) -> bool {
    const MOST_ELEMENTS: usize = 1000;
    const MOST_ATTRIBUTES: usize = 64;
    const MOST_NAMESPACES: usize = 64;
    xml.matches('<').count() <= MOST_ELEMENTS
        && xml.matches("xmlns").count() <= MOST_NAMESPACES
        && xml.split('<').all(|tag| tag.matches('=').count() <= MOST_ATTRIBUTES)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prefixes_are_dropped_and_values_unescaped() {
        let xml = "\u{feff}<?xml version='1.0'?><!-- <c/> --><n:a xmlns:n='n'>\
                   <b v='&lt;&amp;&#233;\n&#10;'/></n:a>";
        let found = elements(xml).unwrap();
        assert!(found.iter().map(|element| &element.name).eq(["a", "b"]));
        assert_eq!(found[1].attribute("v"), Some("<&é \n"));
    }

    #[test]
    fn text_belongs_to_the_element_that_it_opens() {
        let found = elements("<a>1<b>R&amp;D &#233;</b>2<c/>3</a>").unwrap();
        assert!(found.iter().map(|element| &element.text).eq(["1", "R&D é", ""]));
    }

    #[test]
    fn damaged_documents_and_custom_entities_are_refused() {
        for xml in [
            "<a><b v='1'/>",
            "<a><b v='1",
            "<a></b>",
            "<a/></a>",
            "<a v='1' v='2'/>",
            "<a v='<'/>",
            "<a v='&e;'/>",
            "<!DOCTYPE a [<!ENTITY e 'x'>]><a>&e;</a>",
        ] {
            assert!(elements(xml).is_none(), "{xml}");
        }
    }
}
