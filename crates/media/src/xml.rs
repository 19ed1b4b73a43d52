//! The small XML documents that cameras and recorders write, which keep their values in attributes or as text.

use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

/// A camera's document has a few hundred.
const MOST_TAGS: usize = 1000;
/// A name is copied for each element inside its own.
const MOST_NAME_CHARS: usize = 128;

/// An element, without the elements inside it.
pub(crate) struct Element {
    /// Without any namespace prefix.
    pub(crate) name: String,
    /// That of the element which it is in.
    pub(crate) parent: String,
    attributes: Vec<(String, String)>,
    /// What it has before any element inside it.
    pub(crate) text: String,
}

impl Element {
    fn read(tag: &BytesStart<'_>, open: &[String]) -> Option<Self> {
        let attributes = tag.attributes().map(|attribute| {
            // XML forbids `<` here, and it would let a tag slip past `is_within_limits`.
            let attribute = attribute.ok().filter(|it| !it.value.contains('<'))?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0).ok()?;
            Some((attribute.key.into_inner().into(), value.into()))
        });
        let name = tag.local_name().into_inner().chars().take(MOST_NAME_CHARS).collect();
        let parent = open.last().cloned().unwrap_or_default();
        Some(Self {
            name,
            parent,
            attributes: attributes.collect::<Option<_>>()?,
            text: String::new(),
        })
    }

    pub(crate) fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }
}

/// Every element in order, or `None` if the document is damaged, unfinished or over the limits.
///
/// One with a DTD is refused, so no entity but XML's own five is ever expanded.
pub(crate) fn elements(xml: &str) -> Option<Vec<Element>> {
    elements_up_to(xml, MOST_TAGS)
}

/// The same for a kind of document that is longer.
pub(crate) fn elements_up_to(xml: &str, most_tags: usize) -> Option<Vec<Element>> {
    if !is_within_limits(xml, most_tags) {
        return None;
    }
    let (mut reader, mut elements, mut open) = (Reader::from_str(xml), Vec::new(), Vec::new());
    // Some recorders write a note as it was typed.
    reader.config_mut().allow_dangling_amp = true;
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
                let element = Element::read(&tag, &open)?;
                open.push(elements.push_mut(element).name.clone());
            }
            Event::Empty(tag) => elements.push(Element::read(&tag, &open)?),
            Event::End(_) => drop(open.pop()?),
            Event::DocType(_) => return None,
            Event::Eof => return open.is_empty().then_some(elements),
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
            _ => {
                let name = name.xml10_content();
                Some(resolve_xml_entity(&name).map_or_else(|| format!("&{name};"), Into::into))
            }
        },
        Event::CData(text) => Some(text.xml10_content().into()),
        _ => None,
    }
}

/// Bounds the time and memory that a file can cost. A real document has a handful of attributes
/// and namespaces.
fn is_within_limits(xml: &str, most_tags: usize) -> bool {
    const MOST_ATTRIBUTES: usize = 64;
    const MOST_NAMESPACES: usize = 64;
    xml.matches('<').count() <= most_tags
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
