//! Two charts side by side, as SVG.

const PANEL_WIDTH_PX: f64 = 420.0;
/// Left, top, width and height of the area inside a panel's axes.
const AREA_PX: [f64; 4] = [55.0, 50.0, 340.0, 160.0];
const COLOURS: [&str; 2] = ["#c77700", "#55607a"];

pub(crate) struct Panel {
    pub(crate) title: &'static str,
    /// Each with its name and its values by second.
    pub(crate) lines: [(&'static str, Vec<(f64, f64)>); 2],
}

pub(crate) fn plot(panels: [Panel; 2]) -> String {
    let width = 2.0 * PANEL_WIDTH_PX;
    let panels: String =
        panels.iter().zip([0.0, PANEL_WIDTH_PX]).map(|(it, x)| it.draw(x)).collect();
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {width} 240' font-family='sans-serif' \
         font-size='12'>\n<rect width='{width}' height='240' fill='white'/>\n{panels}</svg>\n"
    )
}

impl Panel {
    fn draw(&self, offset_px: f64) -> String {
        let [left, top, width, height] = AREA_PX;
        let (left, bottom) = (left + offset_px, top + height);
        let points = self.lines.iter().flat_map(|(_, points)| points);
        let (seconds, most) =
            points.fold((0f64, 0f64), |most, it| (most.0.max(it.0), most.1.max(it.1)));
        let text = |x: f64, y: f64, style: &str, words: &str| {
            format!("<text x='{x}' y='{y}' {style}>{words}</text>\n")
        };
        let mut svg = [
            format!("<path d='M{left},{top} V{bottom} h{width}' fill='none' stroke='#bbb'/>\n"),
            text(left, 24.0, "font-weight='bold'", self.title),
            text(left - 6.0, top + 4.0, "text-anchor='end'", &format!("{most:.0}")),
            text(left - 6.0, bottom + 4.0, "text-anchor='end'", "0"),
            text(left + width, bottom + 18.0, "text-anchor='end'", &format!("{seconds:.1} s")),
        ]
        .concat();
        for (((name, points), colour), x) in self.lines.iter().zip(COLOURS).zip([130.0, 245.0]) {
            let place = |(s, value): &(f64, f64)| {
                format!("{:.0},{:.1} ", left + width * s / seconds, bottom - height * value / most)
            };
            let points: String = points.iter().map(place).collect();
            svg += &format!(
                "<polyline points='{points}' fill='none' stroke='{colour}' stroke-width='2'/>\n"
            );
            svg += &text(left + x, 24.0, &format!("fill='{colour}'"), name);
        }
        svg
    }
}
