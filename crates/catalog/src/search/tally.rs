//! Counting how often each key occurs, several times for every clip.

use std::collections::BTreeMap;

/// Above any month, as `202403`, and any frame rate up to 262 in thousandths.
const TABLE_KEYS: usize = 1 << 18;

/// A map would be most of the cost of facets, so usual keys index a table.
#[derive(Default)]
pub(super) struct Tally {
    table: Vec<u32>,
    /// Keys beyond the table, and those that are only listed.
    others: BTreeMap<u32, u32>,
}

impl Tally {
    #[inline]
    pub(super) fn add(&mut self, key: u32) {
        match self.table.get_mut(key as usize) {
            Some(count) => *count += 1,
            None => self.add_beyond_table(key),
        }
    }

    #[cold]
    fn add_beyond_table(&mut self, key: u32) {
        if (key as usize) < TABLE_KEYS {
            self.table.resize(key as usize, 0);
            self.table.push(1);
        } else {
            *self.others.entry(key).or_default() += 1;
        }
    }

    /// Gives a key a count, though it may not occur.
    pub(super) fn list(&mut self, key: u32) {
        self.others.entry(key).or_default();
    }

    /// Each key that occurred or was listed and its count, the lowest key first.
    pub(super) fn by_key(mut self) -> Vec<(u32, usize)> {
        self.others.extend((0..).zip(self.table).filter(|&(_, count)| count > 0));
        self.others.into_iter().map(|(key, count)| (key, count as usize)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_and_huge_keys_are_counted_in_order() {
        let mut tally = Tally::default();
        [u32::MAX, 7, 0, 202_403, 7, 1 << 18, u32::MAX].into_iter().for_each(|key| tally.add(key));
        [3, 7].into_iter().for_each(|key| tally.list(key));
        assert_eq!(
            tally.by_key(),
            [(0, 1), (3, 0), (7, 2), (202_403, 1), (1 << 18, 1), (u32::MAX, 2)]
        );
    }
}
