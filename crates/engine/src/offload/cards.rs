//! Noticing the cards that are mounted.

use futures_util::future::join_all;
use rushes_runtime::lock;
use rushes_worker::storage::card::is_likely_card;
use rushes_worker::storage::drives::{self, FolderIdentity};

use crate::library::{Card, Library};

impl Library {
    /// The volumes that look like camera cards. Only a [started](crate::Queue::start) queue looks for them.
    pub fn cards(&self) -> Vec<Card> {
        lock(&self.cards).clone()
    }
}

/// Each shows as soon as it answers, so a dead share delays none.
pub(crate) async fn look_for_cards(library: &Library) {
    let mounts = drives::mounts();
    lock(&library.cards).retain(|card| mounts.iter().any(|it| it.point == card.path));
    let look = async |top: std::path::PathBuf| {
        let (drive, path) = (library.storage().drive_of(&top), top.to_str()?.to_owned());
        let name = top.file_name().unwrap_or(top.as_os_str()).to_string_lossy().into();
        let is_card =
            move || FolderIdentity::of(&top).is_ok_and(|it| !it.is_remote) && is_likely_card(&top);
        let is_card = drive.run(is_card).await == Ok(true) && drives::is_mounted(path.as_ref());
        let mut cards = lock(&library.cards);
        let known = cards.extract_if(.., |it| it.path == path).next();
        let noticed_ms =
            known.map_or_else(|| jiff::Timestamp::now().as_millisecond(), |it| it.noticed_ms);
        cards.extend(is_card.then_some(Card { name, path, noticed_ms }));
        cards.sort_by(|a, b| a.path.cmp(&b.path));
        Some(())
    };
    let own = drives::mount_point(&library.folder);
    join_all(mounts.into_iter().map(|it| it.point).filter(|it| *it != own).map(look)).await;
}
