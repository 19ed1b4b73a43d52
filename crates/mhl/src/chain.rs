//! The file that names a history's generations, with a checksum of each.

use std::io::Read;

use jiff::Timestamp;

use crate::digest::{Algorithm, Digest};
use crate::xml::{self, escape};
use crate::{Malformed, Result, path};

/// The folder that holds a history, inside the folder that it describes.
pub const HISTORY_FOLDER: &str = "ascmhl";
/// The chain's name in there.
pub const CHAIN_FILE: &str = "ascmhl_chain.xml";
/// How many a history may have.
pub const MOST_GENERATIONS: usize = 9999;
/// Leaves room for the rest of a generation's name within the 255 bytes that file systems allow.
const MOST_FOLDER_NAME_BYTES: usize = 200;

/// One generation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    /// The name of its file.
    pub name: String,
    /// That file's checksum.
    pub c4: Digest,
}

/// What a folder's next generation is called.
pub fn generation_name(number: u32, folder_name: &str, at: Timestamp) -> String {
    let name = &folder_name[..folder_name.floor_char_boundary(MOST_FOLDER_NAME_BYTES)];
    // The reference tool takes no file with a line break in its name for a generation.
    let name = name.replace(char::is_control, "_");
    format!("{number:04}_{name}_{}.mhl", at.strftime("%Y-%m-%d_%H%M%SZ"))
}

/// `None` if it is not the name of a generation.
pub fn generation_number(name: &str) -> Option<u32> {
    let digits = name.strip_suffix(".mhl")?.split('_').next()?;
    let is_number = (4..10).contains(&digits.len()) && digits.bytes().all(|it| it.is_ascii_digit());
    is_number.then(|| digits.parse().ok())?
}

/// The generations, in order.
pub fn read_chain(input: impl Read) -> Result<Vec<Link>> {
    let (mut links, mut name, mut c4) = (Vec::new(), None, None);
    xml::read(input, "ascmhldirectory", |element| {
        match element.names[1..] {
            ["hashlist", "path"] => name = Some(path::checked(element.text)?),
            ["hashlist", "c4"] => c4 = Digest::parse(Algorithm::C4, element.text.trim()),
            ["hashlist"] if links.len() == MOST_GENERATIONS => {
                return Err(Malformed(format!("it has more than {MOST_GENERATIONS} generations")));
            }
            ["hashlist"] => {
                let name = name.take().filter(|it| !it.is_empty() && !it.contains('/'));
                let link = name.zip(c4.take()).map(|(name, c4)| Link { name, c4 });
                let lacking = || Malformed("a generation in it lacks its name or checksum".into());
                links.push(link.ok_or_else(lacking)?);
            }
            _ => {}
        }
        Ok(())
    })?;
    Ok(links)
}

/// The whole file.
pub fn write_chain(links: &[Link]) -> String {
    let mut xml = String::from(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
         <ascmhldirectory xmlns=\"urn:ASC:MHL:DIRECTORY:v2.0\">\n",
    );
    for (Link { name, c4 }, place) in links.iter().zip(1..) {
        let (number, name) = (generation_number(name).unwrap_or(place), escape(name));
        xml += &format!(
            "  <hashlist sequencenr=\"{number}\">\n    <path>{name}</path>\n    <c4>{c4}</c4>\n  </hashlist>\n"
        );
    }
    xml + "</ascmhldirectory>\n"
}
