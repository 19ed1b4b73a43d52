//! How many separate drives some copies are on.

use std::path::Path;

use rushes_worker::storage::drives;

use crate::library::Library;

/// What a folder would be lost with. It is empty if its drive does not say.
pub(super) type Devices = Vec<String>;

/// The folder need not exist yet.
pub(super) async fn devices_of(library: &Library, folder: &Path) -> Devices {
    let path = folder.to_owned();
    let look = move || drives::devices(path.ancestors().find(|it| it.exists())?).ok();
    library.storage().drive_of(folder).run(look).await.ok().flatten().unwrap_or_default()
}

/// Copies, by their places among the destinations.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Separation {
    /// Those of each drive.
    pub(super) drives: Vec<Vec<usize>>,
    /// Those that formatting the source could take with it.
    pub(super) on_source: Vec<usize>,
}

impl Separation {
    /// Two that share any device count as one, and one that is not known counts for nothing.
    pub(super) fn of<'a>(
        source: &Devices,
        copies: impl Iterator<Item = (usize, &'a Devices)>,
    ) -> Self {
        let (mut groups, mut on_source) = (Vec::<(Vec<usize>, Devices)>::new(), Vec::new());
        for (place, devices) in copies.filter(|it| !it.1.is_empty()) {
            let shares = |others: &Devices| others.iter().any(|it| devices.contains(it));
            if shares(source) {
                on_source.push(place);
                continue;
            }
            let (places, others): (Vec<_>, Vec<_>) =
                groups.extract_if(.., |it| shares(&it.1)).unzip();
            groups.push((
                [places.concat(), vec![place]].concat(),
                [others.concat(), devices.clone()].concat(),
            ));
        }
        Self { drives: groups.into_iter().map(|it| it.0).collect(), on_source }
    }

    /// A clause for each reason why there are fewer drives than copies.
    pub(super) fn reasons(&self, name_of: impl Fn(usize) -> String) -> Vec<String> {
        let names =
            |places: &[usize]| Vec::from_iter(places.iter().map(|&it| name_of(it))).join(" and ");
        let shared = self
            .drives
            .iter()
            .filter(|it| it.len() > 1)
            .map(|it| format!("{} are on the same drive", names(it)));
        let verb = if self.on_source.len() == 1 { "is" } else { "are" };
        let on_source = format!("{} {verb} on the source's own drive", names(&self.on_source));
        shared.chain((!self.on_source.is_empty()).then_some(on_source)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_that_share_a_disk_with_each_other_or_the_source_do_not_count() {
        let devices = |names: &str| Vec::from_iter(names.split_whitespace().map(String::from));
        let copies = ["v1 a", "v2 b", "v3 a b", "v4 c", "v5 card", ""].map(devices);
        let found = Separation::of(&devices("v0 card"), copies.iter().enumerate());
        assert_eq!(found, Separation { drives: vec![vec![0, 1, 2], vec![3]], on_source: vec![4] });
    }
}
