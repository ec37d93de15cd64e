//! A detailed base's histogram, as CSV and as an SVG plot.

use std::fs;
use std::path::{Path, PathBuf};

use super::outcome::Outcome;
use crate::Method;
use crate::commands::words::{exact, percent};
use crate::file::{FileError, in_file, make_folder};

const WIDTH: f64 = 720.0;
const HEIGHT: f64 = 420.0;
const LEFT: f64 = 64.0;
const RIGHT: f64 = WIDTH - 16.0;
const TOP: f64 = 56.0;
const BOTTOM: f64 = HEIGHT - 48.0;
/// The scale is logarithmic, and begins below 1 so that a count of 1 has a bar.
const LOWEST_EXPONENT: f64 = -1.0;
const MOST_TICKS: usize = 12;
const BAR_COLOUR: &str = "#7aa6d6";

/// Gives the files, of which another search has none.
pub fn write(outcome: &Outcome, folder: &Path) -> Result<Vec<PathBuf>, FileError> {
    let subject = outcome.subject();
    let counted = outcome.sums().positions;
    if subject.method != Method::Histogram || counted == 0 {
        return Ok(Vec::new());
    }
    let bins = &outcome.sums().counts;
    let expected = outcome.expected();
    let share = percent(counted, subject.base.size());
    let title = format!("Base {}: {} numbers, {share} of its range", subject.base, exact(counted));
    // It must neither pass for the whole base's, nor replace that.
    let mark = if outcome.is_complete() { "" } else { "-incomplete" };
    make_folder(folder)?;
    let mut files = Vec::new();
    for (extension, text) in [("csv", csv(bins, &expected)), ("svg", svg(&title, bins, &expected))] {
        let path = folder.join(format!("base-{}-histogram{mark}.{extension}", subject.base));
        fs::write(&path, text).map_err(in_file(&path))?;
        files.push(path);
    }
    Ok(files)
}

fn csv(bins: &[u128], expected: &[f64]) -> String {
    let rows = (1..)
        .zip(bins)
        .zip(expected)
        .map(|((uniques, count), expected): ((u32, _), _)| format!("{uniques},{count},{expected:.5e}\n"));
    format!("num_uniques,count,expected\n{}", String::from_iter(rows))
}

fn svg(title: &str, bins: &[u128], expected: &[f64]) -> String {
    let largest = bins.iter().map(|&count| count as f64).chain(expected.iter().copied()).fold(10.0, f64::max);
    let highest_exponent = largest.log10().ceil();
    let y_of = |count: f64| {
        BOTTOM - (BOTTOM - TOP) * (count.log10() - LOWEST_EXPONENT) / (highest_exponent - LOWEST_EXPONENT)
    };
    let step = (RIGHT - LEFT) / bins.len() as f64;
    let x_of = |uniques: usize| LEFT + step * (uniques as f64 - 0.5);

    let mut lines = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif" font-size="12">"#
        ),
        format!("<title>{title}</title>"),
        format!(r#"<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>"#),
        format!(r#"<text x="{LEFT}" y="22" font-size="15">{title}</text>"#),
        format!(r#"<text x="{LEFT}" y="42">Bars: counted. Dots: expected of random digits.</text>"#),
    ];
    let exponents = highest_exponent as usize + 1;
    for exponent in (0..exponents).step_by(exponents.div_ceil(MOST_TICKS)) {
        let y = y_of(10f64.powi(exponent as i32));
        lines.push(format!(r##"<path d="M{LEFT} {y:.1}H{RIGHT}" stroke="#ddd"/>"##));
        lines.push(format!(
            r#"<text x="{}" y="{:.1}">10<tspan dy="-5" font-size="9">{exponent}</tspan></text>"#,
            LEFT - 32.0,
            y + 4.0
        ));
    }
    for (uniques, (&count, &expected)) in (1..).zip(bins.iter().zip(expected)) {
        let x = x_of(uniques);
        if count > 0 {
            let y = y_of(count as f64);
            lines.push(format!(
                r#"<rect x="{:.1}" y="{y:.1}" width="{:.1}" height="{:.1}" fill="{BAR_COLOUR}"><title>{uniques}: {}</title></rect>"#,
                x - 0.4 * step,
                0.8 * step,
                BOTTOM - y,
                exact(count)
            ));
        }
        if expected.log10() >= LOWEST_EXPONENT {
            lines.push(format!(r#"<circle cx="{x:.1}" cy="{:.1}" r="2.5"/>"#, y_of(expected)));
        }
        if bins.len() <= MOST_TICKS || uniques % 5 == 0 {
            lines.push(format!(
                r#"<text x="{x:.1}" y="{}" text-anchor="middle">{uniques}</text>"#,
                BOTTOM + 16.0
            ));
        }
    }
    lines.extend([
        format!(r#"<path d="M{LEFT} {TOP}V{BOTTOM}H{RIGHT}" fill="none" stroke="black"/>"#),
        format!(
            r#"<text x="{}" y="{}" text-anchor="middle">Distinct digits in n² and n³</text>"#,
            LEFT.midpoint(RIGHT),
            HEIGHT - 10.0
        ),
        format!(
            r#"<text transform="translate(18 {}) rotate(-90)" text-anchor="middle">Numbers</text>"#,
            TOP.midpoint(BOTTOM)
        ),
        "</svg>\n".into(),
    ]);
    lines.join("\n")
}
