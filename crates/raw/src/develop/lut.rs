//! Colour look-up tables, from `.cube` files as Adobe specifies them and as Resolve writes them.

use std::fmt::{self, Write};

/// The most points on a side of a 3D table.
const MOST_CUBE_POINTS: usize = 129;
const MOST_CURVE_POINTS: usize = 65_536;
/// What curves, domains and larger cubes are resampled to.
const BAKED_POINTS: usize = 65;

type Rgb = [f32; 3];

/// A cube of colours over inputs from 0 to 1, in which red counts fastest.
#[derive(Clone, Debug, PartialEq)]
pub struct Lut {
    points: usize,
    colours: Vec<Rgb>,
}

/// Why a `.cube` file could not be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {reason}")]
pub struct LutError {
    line: usize,
    reason: String,
}

/// One of the two tables that a file may hold.
#[derive(Clone, Copy)]
struct Table {
    points: usize,
    domain: [Rgb; 2],
}

impl Table {
    /// Where a colour falls in the domain, from 0 to 1.
    fn place(self, colour: Rgb) -> Rgb {
        let [low, high] = self.domain;
        [0, 1, 2].map(|at| ((colour[at] - low[at]) / (high[at] - low[at])).clamp(0.0, 1.0))
    }
}

struct CubeFile {
    curve: Table,
    cube: Table,
    rows: Vec<Rgb>,
    /// Whether the tables take, and whether they give, black and white at [`VIDEO_LEVELS`].
    takes_video_range: bool,
    gives_video_range: bool,
}

/// Black and white in video range: 64 and 940 of 1023.
const VIDEO_LEVELS: [f32; 2] = [64.0 / 1023.0, 940.0 / 1023.0];
const UNIT: [Rgb; 2] = [[0.0; 3], [1.0; 3]];
const DISORDERED: &str = "the domain above has a minimum that is not below its maximum";

fn numbers<const N: usize>(text: &str) -> Result<[f32; N], String> {
    // Some programs write decimal commas.
    let number = |word: &str| {
        word.trim_end_matches(',').replace(',', ".").parse().ok().filter(|it: &f32| it.abs() < 1e9)
    };
    let found: Option<Vec<_>> = text.split_whitespace().map(number).collect();
    found.and_then(|found| found.try_into().ok()).ok_or_else(|| {
        format!("expected {N} number{}, found \"{text:.40}\"", if N == 1 { "" } else { "s" })
    })
}

impl CubeFile {
    fn expected_rows(&self) -> usize {
        self.curve.points + self.cube.points.pow(3)
    }

    fn has_ordered_domains(&self) -> bool {
        let is_ordered = |[low, high]: [Rgb; 2]| (0..3).all(|at| low[at] < high[at]);
        is_ordered(self.curve.domain) && is_ordered(self.cube.domain)
    }

    fn read_line(&mut self, line: &str) -> Result<(), String> {
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let size = |most: usize| match rest.trim().parse() {
            _ if !self.rows.is_empty() => Err("a size must come before the rows".into()),
            Ok(points) if (2..=most).contains(&points) => Ok(points),
            _ => Err(format!("the size must be a whole number from 2 to {most}")),
        };
        let range = || numbers::<2>(rest).map(|ends| ends.map(|end| [end; 3]));
        match &*word.to_ascii_uppercase() {
            "LUT_1D_SIZE" => self.curve.points = size(MOST_CURVE_POINTS)?,
            "LUT_3D_SIZE" => self.cube.points = size(MOST_CUBE_POINTS)?,
            "LUT_1D_INPUT_RANGE" => self.curve.domain = range()?,
            "LUT_3D_INPUT_RANGE" => self.cube.domain = range()?,
            "LUT_IN_VIDEO_RANGE" => self.takes_video_range = true,
            "LUT_OUT_VIDEO_RANGE" => self.gives_video_range = true,
            keyword @ ("DOMAIN_MIN" | "DOMAIN_MAX") => {
                let (end, value) = (usize::from(keyword == "DOMAIN_MAX"), numbers(rest)?);
                (self.curve.domain[end], self.cube.domain[end]) = (value, value);
            }
            // A title, or a keyword of some maker's own.
            _ if self.rows.is_empty() && word.starts_with(char::is_alphabetic) => {}
            _ if self.expected_rows() == 0 => {
                return Err("no LUT_3D_SIZE or LUT_1D_SIZE comes before it".into());
            }
            _ if self.rows.len() == self.expected_rows() => {
                return Err(format!(
                    "there are more than the {} rows that the size calls for",
                    self.rows.len()
                ));
            }
            _ if !self.has_ordered_domains() => return Err(DISORDERED.into()),
            _ => self.rows.push(numbers(line)?),
        }
        Ok(())
    }

    /// One cube from full range to full range, so that whoever applies it need know no keyword.
    fn bake(self) -> Lut {
        let ([black, white], gives_video_range) = (VIDEO_LEVELS, self.gives_video_range);
        let mut lut = self.into_cube();
        if gives_video_range {
            let levels = lut.colours.as_flattened_mut().iter_mut();
            levels.for_each(|level| *level = ((*level - black) / (white - black)).clamp(-1e8, 1e8));
        }
        lut
    }

    fn into_cube(mut self) -> Lut {
        let cube =
            Lut { points: self.cube.points, colours: self.rows.split_off(self.curve.points) };
        let takes_unit =
            self.rows.is_empty() && self.cube.domain == UNIT && !self.takes_video_range;
        if takes_unit && cube.points <= BAKED_POINTS {
            return cube;
        }
        Lut::sampled(BAKED_POINTS, |mut colour| {
            if self.takes_video_range {
                let [black, white] = VIDEO_LEVELS;
                colour = colour.map(|level| black + level * (white - black));
            }
            if !self.rows.is_empty() {
                let places = self.curve.place(colour).map(|share| between(share, self.rows.len()));
                colour = [0, 1, 2].map(|at| {
                    let (below, share) = places[at];
                    self.rows[below][at] * (1.0 - share) + self.rows[below + 1][at] * share
                });
            }
            if cube.points > 0 { cube.look_up(self.cube.place(colour)) } else { colour }
        })
    }
}

/// The point below a share of the way along, and how far past it that is.
fn between(share: f32, points: usize) -> (usize, f32) {
    let place = share * (points - 1) as f32;
    let below = (place as usize).min(points - 2);
    (below, place - below as f32)
}

impl Lut {
    /// Reads a `.cube` file: a 3D table, a 1D one, or a 1D one that shapes the input of a 3D one.
    pub fn parse(text: &str) -> Result<Self, LutError> {
        let absent = Table { points: 0, domain: UNIT };
        let mut file = CubeFile {
            curve: absent,
            cube: absent,
            rows: Vec::new(),
            takes_video_range: false,
            gives_video_range: false,
        };
        let mut last_line = 1;
        let lines = text.trim_start_matches('\u{FEFF}').lines().flat_map(|line| line.split('\r'));
        for (line, text) in (1..).zip(lines) {
            let text = text.split('#').next().unwrap_or_default().trim();
            if !text.is_empty() {
                file.read_line(text).map_err(|reason| LutError { line, reason })?;
                last_line = line;
            }
        }
        let reason = match (file.rows.len(), file.expected_rows()) {
            (_, 0) => "it has no LUT_3D_SIZE or LUT_1D_SIZE".into(),
            (found, expected) if found < expected => {
                format!("it ends after {found} of its {expected} rows")
            }
            _ if !file.has_ordered_domains() => DISORDERED.into(),
            _ => return Ok(file.bake()),
        };
        Err(LutError { line: last_line, reason })
    }

    /// A table of a function, with `points` on a side.
    pub fn sampled(points: usize, function: impl Fn(Rgb) -> Rgb) -> Self {
        let level = |step: usize| (step % points) as f32 / (points - 1) as f32;
        let colour = |at: usize| function([at, at / points, at / points.pow(2)].map(level));
        Self { points, colours: (0..points.pow(3)).map(colour).collect() }
    }

    /// Tetrahedral interpolation, as FFmpeg and Resolve can do. The input is from 0 to 1.
    pub fn look_up(&self, colour: Rgb) -> Rgb {
        let places = colour.map(|share| between(share, self.points));
        let strides = [1, self.points, self.points.pow(2)];
        let mut steps = [0, 1, 2].map(|axis| (places[axis].1, strides[axis]));
        steps.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let mut at = (0..3).map(|axis| places[axis].0 * strides[axis]).sum::<usize>();
        let mut sum = self.colours[at];
        for (share, stride) in steps {
            let (from, to) = (self.colours[at], self.colours[at + stride]);
            sum = [0, 1, 2].map(|channel| sum[channel] + share * (to[channel] - from[channel]));
            at += stride;
        }
        sum
    }
}

/// The plainest `.cube` file that holds it.
impl fmt::Display for Lut {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "LUT_3D_SIZE {}", self.points)?;
        self.colours.iter().try_for_each(|[r, g, b]| write!(out, "\n{r:.5} {g:.5} {b:.5}"))?;
        out.write_char('\n')
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const SWAP: &str = "LUT_3D_SIZE 2\n0 0 0\n0 0 1\n0 1 0\n0 1 1\n1 0 0\n1 0 1\n1 1 0\n1 1 1\n";

    #[track_caller]
    fn assert_maps(text: &str, from: Rgb, to: Rgb) {
        let found = Lut::parse(text).unwrap().look_up(from);
        assert!((0..3).all(|at| (found[at] - to[at]).abs() < 1e-3), "{found:?}");
    }

    #[test]
    fn a_file_as_people_have_it_is_the_same_table() {
        let heading =
            "\u{FEFF}# Made by hand\nTITLE \"Day #1\"\n\ndomain_min 0 0 0\nMAKERS_OWN_KEY\n";
        let spaced = SWAP.to_lowercase().replace(' ', "\t ").replace("1\n", "1,0e0 # note\n\n");
        for ending in ["\n", "\r\n", "\r"] {
            assert_eq!(
                Lut::parse(&format!("{heading}{spaced}").replace('\n', ending)),
                Lut::parse(SWAP)
            );
        }
        assert_maps(SWAP, [0.2, 0.9, 0.5], [0.5, 0.9, 0.2]);
    }

    #[test]
    fn domains_curves_and_shapers_apply() {
        assert_maps(&format!("DOMAIN_MAX 2 2 4\n{SWAP}"), [0.2, 0.9, 0.8], [0.2, 0.45, 0.1]);
        assert_maps("LUT_1D_SIZE 3\n0 0 1\n0.8 0.5 0.5\n1 1 0", [0.25; 3], [0.4, 0.25, 0.75]);
        let shaped =
            SWAP.replacen('\n', "\nLUT_1D_SIZE 2\nLUT_1D_INPUT_RANGE -1 1\n0 0 0\n1 1 1\n", 1);
        assert_maps(&shaped, [0.0, 0.5, 1.0], [1.0, 0.75, 0.5]);
    }

    #[test]
    fn video_range_keywords_scale_what_goes_in_and_what_comes_out() {
        let (full, video) = ([0.0, 0.5, 1.0], [64.0, 502.0, 940.0].map(|code| code / 1023.0));
        for table in [SWAP, "LUT_1D_SIZE 2\n1 1 1\n0 0 0\n"] {
            let plain = Lut::parse(table).unwrap();
            let widen = |colour: Rgb| colour.map(|level| (level * 1023.0 - 64.0) / 876.0);
            let (taken, given) = ("LUT_IN_VIDEO_RANGE\n", "lut_out_video_range\n");
            assert_maps(&format!("{taken}{table}"), full, plain.look_up(video));
            assert_maps(&format!("{given}{table}"), video, widen(plain.look_up(video)));
            assert_maps(&format!("{taken}{given}{table}"), full, widen(plain.look_up(video)));
        }
    }

    #[test]
    fn a_broken_file_names_its_line() {
        for (text, message) in [
            (SWAP.replace("0 1 1", "0 one 1"), "line 5: expected 3 numbers"),
            (SWAP.replace("0 1 1", "nan 1 1"), "line 5: expected 3 numbers"),
            (SWAP.replace("1 1 1\n", ""), "line 8: it ends after 7 of its 8 rows"),
            (format!("{SWAP}1 1 1"), "line 10: there are more than"),
            (SWAP.replace('2', "9999999"), "line 1: the size must be"),
            (format!("{SWAP}DOMAIN_MAX 0 1 1"), "line 10: the domain above"),
            ("\n0 0 0".into(), "line 2: no LUT_3D_SIZE"),
        ] {
            let error = Lut::parse(&text).unwrap_err().to_string();
            assert!(error.starts_with(message), "{error}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn whatever_is_read_reads_back_from_its_plain_form(at in 0..SWAP.len(), extra in "[-0-9.e\n #é]{0,3}") {
            if let Ok(lut) = Lut::parse(&[&SWAP[..at], &extra, &SWAP[at..]].concat()) {
                prop_assert_eq!(Lut::parse(&lut.to_string()).unwrap().to_string(), lut.to_string());
            }
        }
    }
}
