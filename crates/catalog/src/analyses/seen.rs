//! The rows of moments that are seen.

use rusqlite::{Connection, OptionalExtension, Row};

use super::centres::{self, Centre};
use super::packing::{pack, unpack};
use super::spans::{Bounds, TakeTime};
use super::stretches::{Item, StretchId};
use super::vectors::Quantised;
use crate::error::Result;

/// The number of a row of `seen_moments`.
pub(crate) fn moment_id(stretch: StretchId, place: usize) -> i64 {
    (stretch << 16) + place as i64
}

/// A moment in its part.
#[derive(Clone, Debug)]
pub(crate) struct StoredMoment {
    pub(crate) first_frame: u64,
    /// The sample that its vector and JPEG are of.
    pub(crate) at: TakeTime,
    pub(crate) last_frame: u64,
    pub(crate) vector: Quantised,
    pub(crate) jpeg: Option<Vec<u8>>,
}

const COLUMNS: &str = "first_frame, frame, last_frame, time_us, vector";

impl StoredMoment {
    fn from_row(row: &Row<'_>) -> rusqlite::Result<Self> {
        let frame = |column| row.get::<_, i64>(column).map(i64::cast_unsigned);
        Ok(Self {
            first_frame: frame(0)?,
            at: TakeTime { frame: frame(1)?, time_us: row.get(3)? },
            last_frame: frame(2)?,
            vector: Quantised(row.get(4)?),
            jpeg: None,
        })
    }
}

/// The JPEGs of a stretch, each with its frame.
pub(super) fn jpegs_of(sql: &Connection, stretch: StretchId) -> Result<Vec<(u64, Vec<u8>)>> {
    let mut select = sql.prepare_cached("SELECT jpegs FROM stretch_jpegs WHERE stretch_id = ?")?;
    Ok(select.query_row([stretch], |row| unpack(row, 0)).optional()?.unwrap_or_default())
}

impl Item for StoredMoment {
    fn at(&self) -> TakeTime {
        self.at
    }

    fn confine(&mut self, Bounds { start, end }: Bounds) {
        self.at.frame = self.at.frame.clamp(start.frame, end.frame - 1);
        self.first_frame = self.first_frame.clamp(start.frame, self.at.frame);
        self.last_frame = self.last_frame.clamp(self.at.frame, end.frame - 1);
    }

    fn tally(&self) -> (bool, bool) {
        (true, false)
    }

    fn load(sql: &Connection, stretch: StretchId) -> Result<Vec<Self>> {
        let mut select = sql.prepare_cached(&format!(
            "SELECT {COLUMNS} FROM seen_moments WHERE id >= ? AND id < ? ORDER BY id"
        ))?;
        let ids = (moment_id(stretch, 0), moment_id(stretch + 1, 0));
        let mut moments: Vec<_> =
            select.query_map(ids, Self::from_row)?.collect::<Result<_, _>>()?;
        for (frame, jpeg) in jpegs_of(sql, stretch)? {
            if let Some(moment) = moments.iter_mut().find(|it| it.at.frame == frame) {
                moment.jpeg = Some(jpeg);
            }
        }
        Ok(moments)
    }

    fn save(sql: &Connection, stretch: StretchId, model: &str, moments: &[Self]) -> Result<()> {
        let mut insert =
            sql.prepare_cached("INSERT INTO seen_moments VALUES (?, ?, ?, ?, ?, ?)")?;
        for (place, it) in moments.iter().enumerate() {
            let [first, frame, last] =
                [it.first_frame, it.at.frame, it.last_frame].map(u64::cast_signed);
            insert.execute((
                moment_id(stretch, place),
                first,
                frame,
                last,
                it.at.time_us,
                &it.vector.0,
            ))?;
        }
        let vectors = Vec::from_iter(moments.iter().map(|it| it.vector.values()));
        let (id, centre): (i64, Centre) = centres::take_for(sql, model, &vectors)?;
        let sketches = Vec::from_iter(vectors.iter().flat_map(|vector| centre.sketch(vector)));
        sql.prepare_cached("INSERT INTO stretch_sketches VALUES (?, ?, ?)")?
            .execute((stretch, id, sketches))?;
        let jpegs = moments.iter().filter_map(|it| Some((it.at.frame, it.jpeg.as_ref()?)));
        let jpegs = Vec::from_iter(jpegs);
        if !jpegs.is_empty() {
            sql.prepare_cached("INSERT INTO stretch_jpegs VALUES (?, ?)")?
                .execute((stretch, pack(&jpegs)?))?;
        }
        Ok(())
    }
}
