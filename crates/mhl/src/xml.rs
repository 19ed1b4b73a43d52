//! XML of any length, read and written in constant memory.

use std::fmt;
use std::io::{BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::attributes::Attribute;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::{Malformed, Result};

const MOST_DEPTH: usize = 32;
const MOST_ELEMENT_BYTES: usize = 1 << 20;
/// The only ones that say anything about a file.
const ATTRIBUTES: [&str; 2] = ["size", "action"];

/// An element that has ended, without those inside it.
pub(crate) struct Element<'a> {
    /// The names from the root's down to its own, in lower case and without prefixes.
    pub(crate) names: &'a [&'a str],
    pub(crate) text: &'a str,
    pub(crate) size: Option<&'a str>,
    pub(crate) action: Option<&'a str>,
}

struct Open {
    name: String,
    attributes: [Option<String>; 2],
}

impl Open {
    fn read(tag: &BytesStart<'_>) -> Result<Self> {
        let mut attributes = [None, None];
        // Looking for repeats takes time by the square of their number.
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute.map_err(not_xml)?;
            if let Some(at) = ATTRIBUTES.iter().position(|&name| name == attribute.key.into_inner())
            {
                let value = attribute.normalized_value(XmlVersion::Implicit1_0).map_err(not_xml)?;
                attributes[at] = Some(value.into());
            }
        }
        Ok(Self { name: tag.local_name().into_inner().to_ascii_lowercase(), attributes })
    }
}

fn not_xml(error: impl fmt::Display) -> Malformed {
    Malformed(format!("it is not sound XML in Unicode ({error})"))
}

/// Visits each element of a document as it ends. No entity but XML's own is ever expanded.
pub(crate) fn read(
    input: impl Read,
    root: &str,
    mut visit: impl FnMut(Element<'_>) -> Result<()>,
) -> Result<()> {
    let input = DecodeReaderBytesBuilder::new().utf8_passthru(true).build(input);
    let mut reader = Reader::from_reader(BufReader::new(input).take(0));
    reader.config_mut().expand_empty_elements = true;
    let (mut open, mut text, mut buffer) = (Vec::<Open>::new(), String::new(), Vec::new());
    loop {
        buffer.clear();
        reader.get_mut().set_limit(MOST_ELEMENT_BYTES.saturating_sub(text.len()) as u64);
        let event = reader.read_event_into(&mut buffer);
        if reader.get_ref().limit() == 0 {
            return Err(Malformed(format!(
                "it has an element of more than {MOST_ELEMENT_BYTES} bytes"
            )));
        }
        match event.map_err(not_xml)? {
            Event::Start(tag) => {
                open.push(Open::read(&tag)?);
                text.clear();
                if open[0].name != root {
                    return Err(Malformed(format!("it does not start with <{root}>")));
                } else if open.len() > MOST_DEPTH {
                    return Err(Malformed(format!("it is more than {MOST_DEPTH} elements deep")));
                }
            }
            Event::End(_) => {
                let names = Vec::from_iter(open.iter().map(|it| it.name.as_str()));
                let Some(Open { attributes, .. }) = open.last() else { continue };
                let [size, action] = attributes.each_ref().map(Option::as_deref);
                visit(Element { names: &names, text: &text, size, action })?;
                text.clear();
                if open.pop().is_some() && open.is_empty() {
                    return Ok(());
                }
            }
            Event::Text(piece) => text += &piece.xml10_content(),
            Event::CData(piece) => text += &piece.xml10_content(),
            Event::GeneralRef(name) => match name.resolve_char_ref().map_err(not_xml)? {
                Some(letter) => text.push(letter),
                None => {
                    let known = resolve_xml_entity(&name.xml10_content());
                    text += known.ok_or_else(|| not_xml("it has an entity of its own"))?;
                }
            },
            Event::Eof => return Err(Malformed("it is empty or cut short".into())),
            _ => {}
        }
    }
}

/// Escapes as for an attribute, which suits text too: tabs and line breaks survive any parser.
pub(crate) fn escape(text: &str) -> String {
    Attribute::from(("", text)).value.into()
}
