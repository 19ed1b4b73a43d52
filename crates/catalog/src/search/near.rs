//! The place that `near:` names, in the ways that maps and other programs write one.

use rushes_media::Position;

use crate::text::fold;

const DEFAULT_RADIUS_M: f64 = 1000.0;
const UNITS_M: [(&[&str], f64); 4] = [
    (&["km", "kilometres", "kilometers"], 1000.0),
    (&["mi", "mile", "miles"], 1609.344),
    (&["ft", "feet"], 0.3048),
    (&["m", "metres", "meters"], 1.0),
];
/// The mean. Taking Earth for a sphere is out by at most 0.6%.
const EARTH_RADIUS_M: f64 = 6_371_009.0;
const HEMISPHERES: [char; 4] = ['n', 's', 'e', 'w'];
/// What may come between the parts of a place.
const GAPS: [char; 4] = [' ', ',', ';', '/'];

/// All that lies within some distance of a point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Circle {
    centre: Position,
    /// As an angle at Earth's centre, in degrees.
    radius: f64,
}

impl Circle {
    /// Reads a position, and then any radius.
    pub(super) fn parse(typed: &str) -> Option<Self> {
        let text = fold(&typed.replace('º', "°")).replace("geo:", "").replace("deg", "°");
        let text = text.replace(['(', ')', '[', ']', '"', '\''], " ");
        let text = text.trim_matches(GAPS);
        let (centre, radius_m) = split_radius(text).unwrap_or((text, DEFAULT_RADIUS_M));
        let centre = position(centre.trim_matches(GAPS))?;
        Some(Self { centre, radius: (radius_m / EARTH_RADIUS_M).to_degrees() })
    }

    pub(super) fn contains(&self, latitude: f64, longitude: f64) -> bool {
        let haversine = |degrees: f64| (degrees.to_radians() / 2.0).sin().powi(2);
        let cosine = |degrees: f64| degrees.to_radians().cos();
        let (north, east) = (latitude - self.centre.latitude, longitude - self.centre.longitude);
        // The first test spares nearly every clip the second.
        north.abs() <= self.radius
            && haversine(north) + cosine(latitude) * cosine(self.centre.latitude) * haversine(east)
                <= haversine(self.radius.min(180.0))
    }
}

/// What comes before a distance at the end, and that distance in metres.
fn split_radius(text: &str) -> Option<(&str, f64)> {
    let (text, unit_m) = UNITS_M.iter().find_map(|(names, metres)| {
        Some((names.iter().find_map(|name| text.strip_suffix(name))?, metres))
    })?;
    let (centre, radius) = text.trim_end().rsplit_once(GAPS)?;
    Some((centre, number(radius).filter(|&radius| radius > 0.0)? * unit_m))
}

fn position(text: &str) -> Option<Position> {
    if text.contains(HEMISPHERES) {
        return by_hemispheres(text);
    }
    if !text.contains(GAPS) {
        return Position::from_iso_6709(text);
    }
    // A comma is a decimal one only where something else parts the two numbers.
    let pair = |(latitude, longitude)| Position::new(angle(latitude)?, angle(longitude)?);
    [";", ", ", " ", ","].into_iter().find_map(|gap| {
        let (latitude, longitude) = text.split_once(gap)?;
        (latitude.contains(',') == longitude.contains(','))
            .then_some((latitude, longitude))
            .and_then(pair)
    })
}

/// As in `48.858N 2.294E` and `E 2°17.64 N 48°51.48`.
fn by_hemispheres(text: &str) -> Option<Position> {
    let angles = match Vec::from_iter(text.split(HEMISPHERES))[..] {
        ["", first, second] | [first, second, ""] => [first, second],
        _ => return None,
    };
    let (mut latitude, mut longitude) = (None, None);
    for (hemisphere, degrees) in text.matches(HEMISPHERES).zip(angles) {
        let axis = if "ns".contains(hemisphere) { &mut latitude } else { &mut longitude };
        let degrees = sexagesimal(degrees.trim_matches(GAPS))?;
        *axis = Some(if "sw".contains(hemisphere) { -degrees } else { degrees });
    }
    Position::new(latitude?, longitude?)
}

/// With no letter to end it, only a degree sign says that minutes follow, and not another word.
fn angle(text: &str) -> Option<f64> {
    let text = text.trim();
    let read = if text.contains('°') { sexagesimal } else { number };
    match text.strip_prefix('-') {
        Some(text) => read(text).map(|degrees| -degrees),
        None => read(text.trim_start_matches('+')),
    }
}

/// Degrees, and any minutes and seconds. Only the last may have a fraction.
fn sexagesimal(text: &str) -> Option<f64> {
    let parts = text.split([' ', '°']).filter(|part| !part.is_empty()).map(number);
    let is_whole = |number: f64| number.fract() == 0.0;
    match parts.collect::<Option<Vec<_>>>()?[..] {
        [degrees] => Some(degrees),
        [degrees, minutes @ ..60.0] if is_whole(degrees) => Some(degrees + minutes / 60.0),
        [degrees, minutes @ ..60.0, seconds @ ..60.0] if is_whole(degrees) && is_whole(minutes) => {
            Some(degrees + minutes / 60.0 + seconds / 3600.0)
        }
        _ => None,
    }
}

/// With no sign, and a decimal point or comma.
fn number(text: &str) -> Option<f64> {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_digit() || b".,".contains(&byte));
    text.replace(',', ".").parse().ok().filter(|_| is_plain)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The centre, and the radius in metres.
    fn read(typed: &str) -> Option<String> {
        let Circle { centre, radius } = Circle::parse(typed)?;
        Some(format!("{centre} {:.0}", radius.to_radians() * EARTH_RADIUS_M))
    }

    #[test]
    fn a_place_is_read_as_it_is_pasted() {
        for place in [
            "-33.5125,70.25",
            "-33.5125, 70.25",
            "−33.5125 +70.25",
            "(-33.5125, 70.25)",
            "[-33.5125º, 70.25º]",
            "\"-33.5125°, 70.25°\"",
            "-33,5125, 70,25",
            "-33,5125;70,25",
            "geo:-33.5125,70.25",
            "-33.5125+070.2500+570.000/",
            "33.5125° S, 70.25° E",
            "33,5125°S 70,25°E",
            "70.25E33.5125S",
            "S 33°30.75' E 070°15'",
            "33°30'45.0\"S 70°15'00.0\"E",
            "33° 30′ 45″ S, 70° 15′ 0″ E",
            "33 deg 30' 45.00\" S, 70 deg 15' 0.00\" E",
            "-33°30'45\", 70°15'",
        ] {
            for (radius, metres) in
                [("", 1000), (",5km", 5000), (", 250 m", 250), (" 0.5 miles", 805)]
            {
                let (typed, expected) = (format!("{place}{radius}"), "-33.51250+070.25000/");
                assert_eq!(read(&typed), Some(format!("{expected} {metres}")), "{typed}");
            }
        }
    }

    #[test]
    fn what_is_no_place_is_refused() {
        for typed in [
            "",
            "paris",
            "48.8",
            "48.8,",
            "91,2",
            "48,181",
            "48.8,2.3,5",
            "48.8,2.3,0km",
            "48.8,2km",
            "48.8,2.3,-1km",
            "48N 2N",
            "48N 2",
            "-48N 2E",
            "48°61'N 2°E",
            "nan,inf",
        ] {
            assert_eq!(read(typed), None, "{typed}");
        }
    }

    #[test]
    fn distance_is_measured_over_the_globe() {
        for (centre, [latitude, longitude], km) in [
            ("48.8566,2.3522", [51.5074, -0.1278], 343.6),
            ("0,179.995", [0.0, -179.995], 1.112),
            ("89.9,0", [89.9, 180.0], 22.24),
            ("10,0", [-10.0, 179.0], 19_906.0),
        ] {
            let reaches = |km: f64| {
                Circle::parse(&format!("{centre},{km}km")).unwrap().contains(latitude, longitude)
            };
            assert_eq!([0.999, 1.001, 2.0].map(|share| reaches(km * share)), [false, true, true]);
        }
    }
}
