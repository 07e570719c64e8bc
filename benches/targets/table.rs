//! Prints rows as they are measured.

use std::fmt::Display;
use std::time::Duration;

/// How much more than its job a time may grow, for caches that the larger input outgrows.
const LEEWAY: f64 = 1.5;

#[derive(Clone, Copy)]
pub enum Target {
    AtMost(f64),
    AtLeast(f64),
}

pub fn header() {
    row("What", "Measured", "Target");
    row("---", "---", "---");
}

pub fn heading(group: &str) {
    note(format!("**{group}**"), "");
}

fn row(what: impl Display, figure: impl Display, target: impl Display) {
    println!("| {what:<68} | {figure:<34} | {target:<20} |");
}

/// A figure that has no target.
pub fn note(what: impl Display, figure: impl Display) {
    row(what, figure, "");
}

/// A value beside its target, after the `working` that it comes from.
pub fn check(what: impl Display, working: &str, value: f64, unit: &str, target: Target) {
    let (sign, limit, met) = match target {
        Target::AtMost(limit) => ('≤', limit, value <= limit),
        Target::AtLeast(limit) => ('≥', limit, value >= limit),
    };
    let verdict = if met { "" } else { ", missed" };
    row(what, format!("{working}{}{unit}", rounded(value)), format!("{sign} {limit}{unit}{verdict}"));
}

pub fn ratio(what: impl Display, above: Duration, below: Duration, target: Target) {
    check(what, &format!("{} / {} = ", time(above), time(below)), above.div_duration_f64(below), "×", target);
}

/// Times at two sizes, of which the second is `job` times the work.
pub fn growth(what: impl Display, [usual, large]: [Duration; 2], job: f64) {
    let working = format!("{} → {}: ", time(usual), time(large));
    check(what, &working, large.div_duration_f64(usual), "×", Target::AtMost(job * LEEWAY));
}

pub fn time(time: Duration) -> String {
    let nanoseconds = time.as_nanos() as f64;
    let units = [(1e9, "s"), (1e6, "ms"), (1e3, "µs")];
    let (size, unit) = units.into_iter().find(|&(size, _)| nanoseconds >= size).unwrap_or((1.0, "ns"));
    format!("{} {unit}", rounded(nanoseconds / size))
}

/// To three figures.
fn rounded(value: f64) -> String {
    let decimals = if value.fract() == 0.0 { 0.0 } else { 2.0 - value.abs().log10().floor() };
    format!("{value:.*}", decimals as usize)
}
