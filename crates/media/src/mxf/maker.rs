//! What wrote the file, and when.

use super::packages::Packages;
use super::sets::{Set, Sets};
use crate::{Created, camera_name};

const PREFACE: u8 = 0x2F;
const IDENTIFICATION: u8 = 0x30;

const LAST_MODIFIED: u16 = 0x3B02;
const COMPANY_NAME: u16 = 0x3C01;
const PRODUCT_NAME: u16 = 0x3C02;
const PACKAGE_CREATED: u16 = 0x4405;

const CAMERA_MAKERS: [&str; 8] =
    ["arri", "canon", "fujifilm", "hitachi", "ikegami", "jvc", "panasonic", "sony"];
/// Every other camera has a number in its name.
const CAMERA_NAMES: [&str; 5] = ["alexa", "amira", "burano", "varicam", "venice"];
/// Those makers' programs, and P2, which is only a kind of card.
const OTHER_PRODUCTS: [&str; 9] =
    ["browse", "catalyst", "converter", "p2", "sdk", "tool", "utility", "vegas", "viewer"];

/// Every program that writes to a file names itself in the same way as a camera does.
pub(super) fn camera(sets: &Sets) -> Option<String> {
    sets.of_class(IDENTIFICATION).find_map(|writer| {
        let (company, product) = writer.text(COMPANY_NAME).zip(writer.text(PRODUCT_NAME))?;
        camera_name(Some(&company), Some(&product)).filter(|_| is_camera(&company, &product))
    })
}

fn is_camera(company: &str, product: &str) -> bool {
    let (company, product) = (company.to_lowercase(), product.to_lowercase());
    CAMERA_MAKERS.iter().any(|maker| company.starts_with(maker))
        && !OTHER_PRODUCTS.iter().any(|word| product.split(' ').any(|it| it.starts_with(word)))
        && (product.contains(|it: char| it.is_ascii_digit())
            || CAMERA_NAMES.iter().any(|name| product.contains(name)))
}

/// When the clip was made, or failing that when the file was last written.
pub(super) fn created(packages: &Packages<'_>) -> Option<Created> {
    timestamp(packages.material.set, PACKAGE_CREATED, "PackageCreationDate").or_else(|| {
        timestamp(packages.sets.of_class(PREFACE).next()?, LAST_MODIFIED, "LastModifiedDate")
    })
}

/// It is in UTC, and all zeros where it is not known (ST 377-1, section 4.3).
fn timestamp(set: &Set, tag: u16, name: &str) -> Option<Created> {
    let [high, low, month, day, hour, minute, second, _] = set.array(tag)?;
    let year = u16::from_be_bytes([high, low]);
    let text = format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}Z");
    Created::parse(&text, name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn programs_and_kinds_of_media_are_not_cameras() {
        for (company, product, expected) in [
            ("Sony", "PXW-FS7", true),
            ("CANON", "EOS C300 Mark II", true),
            ("ARRI", "ALEXA Mini", true),
            ("Sony", "Mem", false),
            ("Panasonic", "P2", false),
            ("Sony Creative Software", "Vegas Pro 13", false),
            ("FFmpeg", "OP1a Muxer", false),
            ("Avid Technology, Inc.", "Avid Media Composer 6.5.2", false),
        ] {
            assert_eq!(is_camera(company, product), expected, "{company} {product}");
        }
    }
}
