//! Which copies of a clip to believe, when each is as it was recorded and they are not alike.

use super::files::Round;
use crate::verdict::Verdict;

/// One copy's checksum, and what is known of it.
pub(super) struct Witness {
    pub(super) xxh64: i64,
    pub(super) is_proven: bool,
    pub(super) verdict: Verdict,
    pub(super) is_link: bool,
    /// When that checksum was first recorded for it.
    pub(super) first_round: Round,
}

/// A checksum that is proven outweighs any that is not, and then the one that more copies have. But
/// none outweighs an older one, as a file that has rotted since may have been copied and listed.
pub(super) fn verdicts(copies: &[Witness]) -> Vec<Verdict> {
    let accepted = || copies.iter().filter(|it| it.verdict == Verdict::Accepted);
    // A person's choice settles a dispute, but says nothing against a copy that was in none.
    let is_overruled = |copy: &Witness| {
        !copy.verdict.is_good()
            && accepted().next().is_some()
            && accepted().all(|it| it.xxh64 != copy.xxh64)
    };
    let weighed =
        || copies.iter().filter(|it| it.verdict != Verdict::Accepted && !is_overruled(it));
    let alike = |xxh64: i64| weighed().filter(move |it| it.xxh64 == xxh64);
    let weight = |xxh64| {
        (alike(xxh64).any(|it| it.is_proven), alike(xxh64).filter(|it| !it.is_link).count())
    };
    let age = |xxh64| alike(xxh64).map(|it| it.first_round).min();
    let beats = |one, other| weight(one) > weight(other) && age(one) <= age(other);
    let verdict = |copy: &Witness| {
        let rivals = || weighed().map(|it| it.xxh64).filter(|&it| it != copy.xxh64);
        match copy.verdict {
            Verdict::Accepted => Verdict::Accepted,
            _ if is_overruled(copy) || rivals().any(|it| beats(it, copy.xxh64)) => Verdict::Differs,
            _ if !rivals().all(|it| beats(copy.xxh64, it)) => Verdict::Disputed,
            // Those that outweighed it may have gone, which does not make it right.
            Verdict::Differs if rivals().next().is_none() && accepted().next().is_none() => {
                Verdict::Differs
            }
            Verdict::Recorded if weight(copy.xxh64).1 < 2 => Verdict::Recorded,
            _ => Verdict::Verified,
        }
    };
    copies.iter().map(verdict).collect()
}

#[cfg(test)]
mod tests {
    use super::Verdict::{Accepted, Differs, Disputed, Recorded, Verified};
    use super::*;

    fn copy(xxh64: i64) -> Witness {
        Witness { xxh64, is_proven: false, verdict: Recorded, is_link: false, first_round: 1 }
    }

    fn proven(xxh64: i64) -> Witness {
        Witness { is_proven: true, verdict: Verified, ..copy(xxh64) }
    }

    #[test]
    fn proof_outweighs_numbers_and_a_tie_blames_neither() {
        assert_eq!(verdicts(&[copy(1)]), [Recorded]);
        assert_eq!(verdicts(&[copy(1), copy(1)]), [Verified; 2]);
        assert_eq!(verdicts(&[copy(1), copy(2)]), [Disputed; 2]);
        assert_eq!(verdicts(&[copy(1), copy(2), copy(1)]), [Verified, Differs, Verified]);
        assert_eq!(verdicts(&[copy(1), proven(2), copy(1)]), [Differs, Verified, Differs]);
        assert_eq!(verdicts(&[proven(1), proven(2), copy(3)]), [Disputed, Disputed, Differs]);
    }

    #[test]
    fn later_copies_cannot_condemn_an_earlier_reading() {
        let later = || Witness { first_round: 2, ..proven(2) };
        assert_eq!(verdicts(&[copy(1), later(), later()]), [Disputed; 3]);
    }

    #[test]
    fn accepting_a_copy_settles_a_dispute_and_condemns_no_other() {
        let with = |verdict, xxh64| Witness { verdict, ..copy(xxh64) };
        let disputed = [with(Accepted, 1), with(Disputed, 2), with(Disputed, 1)];
        assert_eq!(verdicts(&disputed), [Accepted, Differs, Verified]);
        assert_eq!(verdicts(&[with(Accepted, 1), proven(2)]), [Accepted, Verified]);
        assert_eq!(verdicts(&[with(Differs, 1), with(Differs, 1)]), [Differs; 2]);
    }
}
