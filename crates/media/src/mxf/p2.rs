//! The clip XML of a P2 card.

use crate::bytes::text;
use crate::{Created, Metadata, camera_name, xml};

/// Takes camera, date and slate from a P2 clip's XML, and warns of sound that it lists and
/// `metadata` lacks. Any other document changes nothing.
pub fn read_p2_xml(xml: &str, metadata: &mut Metadata) {
    let elements = xml::elements(xml).unwrap_or_default();
    if elements.first().is_none_or(|root| root.name != "P2Main") {
        return;
    }
    let value = |name: &str| text(elements.iter().find(|it| it.name == name)?.text.as_bytes());
    // The first is when it was shot, and the second when it was put on this card.
    let created = (["StartDate", "CreationDate"].into_iter())
        .find_map(|name| Created::parse(&value(name)?, &format!("P2Main/{name}")));
    metadata.created = created.or(metadata.created.take());
    let camera = camera_name(value("Manufacturer").as_deref(), value("ModelName").as_deref());
    metadata.camera = camera.or(metadata.camera.take());
    // A camera that is given no name for a clip puts its id there.
    let title = value("UserClipName").filter(|name| value("GlobalClipID").as_ref() != Some(name));
    metadata.add_details([
        ("Title", title),
        ("Scene", value("SceneNo.")),
        ("Take", value("TakeNo.")),
    ]);

    let listed = elements.iter().filter(|it| it.name == "Audio").count();
    let found = metadata.audio_channels() as usize;
    if found < listed {
        metadata.warnings.push(format!(
            "{} of its {listed} sound channels are missing: copy the card's AUDIO folder whole",
            listed - found
        ));
    }
}
