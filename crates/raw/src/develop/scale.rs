//! Catmull-Rom scaling of developed rows: the plain twin of the GPU's, and its stand-in.

use std::collections::VecDeque;
use std::ops::Range;

use super::Row;

/// From a picture's own width and height to others.
#[derive(Clone, Copy)]
pub(crate) struct Scale {
    pub(crate) source: (usize, usize),
    pub(crate) size: (usize, usize),
}

impl Scale {
    /// An odd last row or column is dropped where that alone gives the size.
    pub(crate) fn new(own: (usize, usize), size: (usize, usize)) -> Self {
        Self { source: if size == (own.0 & !1, own.1 & !1) { size } else { own }, size }
    }

    pub(crate) fn is_needed(self) -> bool {
        self.source != self.size
    }

    /// The rows that some rows of the result are made from.
    pub(crate) fn source_rows(self, rows: Range<usize>) -> Range<usize> {
        let reach = |row| Taps::new(self.source.1, self.size.1, row).places;
        if self.is_needed() { reach(rows.start).start..reach(rows.end - 1).end } else { rows }
    }
}

/// The places that one place of the result is made from, with weights that sum to 1.
struct Taps {
    places: Range<usize>,
    weights: Vec<f32>,
}

impl Taps {
    fn new(from: usize, to: usize, at: usize) -> Self {
        let ratio = from as f32 / to as f32;
        let (centre, spread) = ((at as f32 + 0.5) * ratio - 0.5, ratio.max(1.0));
        let end = from.min((centre + 2.0 * spread) as usize + 1);
        let places = (centre - 2.0 * spread).ceil() as usize..end;
        let weigh = |place| match ((place as f32 - centre) / spread).abs() {
            d if d < 1.0 => (1.5 * d - 2.5) * d * d + 1.0,
            d => ((2.5 - 0.5 * d) * d - 4.0) * d + 2.0,
        };
        let sum: f32 = places.clone().map(weigh).sum();
        Self { weights: places.clone().map(|place| weigh(place) / sum).collect(), places }
    }
}

/// Makes the rows of the result, in rising order.
pub(super) struct Scaler {
    scale: Scale,
    across: Vec<Taps>,
    /// The source rows still needed, and the number of the one after them.
    rows: VecDeque<Row>,
    next: usize,
}

impl Scaler {
    pub(super) fn new(scale: Scale, first_row: usize) -> Self {
        let across = (0..scale.size.0).map(|x| Taps::new(scale.source.0, scale.size.0, x));
        let next = scale.source_rows(first_row..first_row + 1).start;
        Self { scale, across: across.collect(), rows: VecDeque::new(), next }
    }

    /// `develop` fills a source row.
    pub(super) fn row(
        &mut self,
        y: usize,
        out: &mut Row,
        mut develop: impl FnMut(usize, &mut Row),
    ) {
        let Scale { source, size } = self.scale;
        let down = Taps::new(source.1, size.1, y);
        for number in self.next..down.places.end {
            let mut row = super::new_row(source.0);
            develop(number, &mut row);
            self.rows.push_back(row);
        }
        self.next = down.places.end;
        self.rows.drain(..self.rows.len() - down.places.len());
        for (channel, out) in out.iter_mut().enumerate() {
            let mut mixed = vec![0.0; source.0];
            for (row, weight) in self.rows.iter().zip(&down.weights) {
                mixed.iter_mut().zip(&row[channel]).for_each(|(sum, value)| *sum += weight * value);
            }
            for (out, taps) in out.iter_mut().zip(&self.across) {
                let terms = mixed[taps.places.clone()].iter().zip(&taps.weights);
                *out = terms.map(|(value, weight)| value * weight).sum::<f32>().clamp(0.0, 1.0);
            }
        }
    }
}
