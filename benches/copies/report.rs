//! The results, as a Markdown table and as a chart.

use std::fmt;

use serde::Serialize;

use crate::cases::{Case, Data, FULL_HD, word};

pub const HEADER: &str = "| Copy | Format | Size | Data | Route | ms | Dawn | Nine draws |\n|---|---|---|---|---|--:|--:|--:|";

#[derive(Serialize)]
pub struct Row {
    #[serde(flatten)]
    pub case: Case,
    pub route: String,
    pub ms: f64,
    pub dawn_ms: Option<f64>,
    pub nine_draw_ms: Option<f64>,
    /// Dawn's bytes did not read back as they were sent. Ours being wrong ends the run.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub dawn_wrong: bool,
}

/// Milliseconds to three figures or so.
pub fn rounded(ms: f64) -> String {
    let decimals = [100.0, 10.0, 1.0].into_iter().filter(|&limit| ms < limit).count();
    format!("{ms:.decimals$}")
}

impl fmt::Display for Row {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let peer = |ms: Option<f64>| {
            ms.map_or(String::new(), |ms| format!("{} ({:.1}x)", rounded(ms), ms / self.ms))
        };
        let wrong = if self.dawn_wrong { ", wrong bytes" } else { "" };
        write!(
            out,
            "| {} | {} | {} | {}{wrong} | {} |",
            self.case,
            self.route,
            rounded(self.ms),
            peer(self.dawn_ms),
            peer(self.nine_draw_ms)
        )
    }
}

/// One pair of bars for each plain 1920x1080 copy that Dawn has, scaled to the slower of the two.
pub fn chart(rows: &[Row]) -> String {
    let plain = rows.iter().filter(|row| {
        row.case.size == FULL_HD && row.case.data == Data::Random && row.case.variant.is_none()
    });
    let (mut body, mut y) = (String::new(), 56);
    for (row, dawn_ms) in plain.filter_map(|row| Some((row, row.dawn_ms?))) {
        body += &format!(
            "<text x='290' y='{}' text-anchor='end'>{} {}</text>\n",
            y + 17,
            row.case.format,
            word(row.case.op)
        );
        let ours = format!("{} ms ({:.1}x)", rounded(row.ms), dawn_ms / row.ms);
        for (ms, colour, label) in
            [(row.ms, "#1769aa", ours), (dawn_ms, "#b0b0b0", format!("{} ms", rounded(dawn_ms)))]
        {
            let width = 340.0 * ms / row.ms.max(dawn_ms);
            body +=
                &format!("<rect x='300' y='{y}' width='{width:.1}' height='12' fill='{colour}'/>");
            body += &format!("<text x='{:.1}' y='{}'>{label}</text>\n", 305.0 + width, y + 10);
            y += 13;
        }
        y += 10;
    }
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='760' height='{y}' font-family='sans-serif' font-size='12'>\n\
         <rect width='100%' height='100%' fill='white'/>\n\
         <text x='12' y='22' font-size='15'>1920x1080 random bytes: <tspan fill='#1769aa'>stencilblit</tspan> and <tspan fill='#777'>Dawn</tspan></text>\n\
         <text x='12' y='40'>Shorter is faster. Each pair has its own scale.</text>\n{body}</svg>\n"
    )
}
