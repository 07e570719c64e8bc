//! Moving AI `.scen` files: route queries with known answers.

use std::path::Path;

use glam::IVec2;

use super::text::lines;
use super::{MapError, as_text, read_file};
use crate::grid::{Area, MAX_SIDE};

/// The queries of a Moving AI benchmark, which are all on one map.
#[derive(Clone, Debug, PartialEq)]
pub struct Benchmark {
    /// The map's file name, without its folders.
    pub map: String,
    /// In the file's order.
    pub queries: Vec<BenchmarkQuery>,
}

/// One route to plan.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BenchmarkQuery {
    /// The first cell.
    pub start: IVec2,
    /// The last cell.
    pub goal: IVec2,
    /// The length of the shortest route, with eight neighbours and no corner cut.
    pub optimum: f64,
    /// The line of the file that it is on.
    pub line: usize,
}

/// Reads a Moving AI `.scen` file.
pub fn load_benchmark(path: impl AsRef<Path>) -> Result<Benchmark, MapError> {
    let path = path.as_ref();
    as_text(&read_file(path)?).and_then(str::parse).map_err(|error| error.in_file(path))
}

impl std::str::FromStr for Benchmark {
    type Err = MapError;

    fn from_str(text: &str) -> Result<Self, MapError> {
        let mut lines = lines(text).peekable();
        lines.next_if(|(_, line)| line.to_ascii_lowercase().starts_with("version"));
        let (mut map, mut queries) = (None, Vec::new());
        for (line, text) in lines {
            let (name, query) = parse_query(line, text).map_err(|cause| MapError::at(line, cause))?;
            let first = map.get_or_insert_with(|| name.clone());
            if *first != name {
                return Err(MapError::at(line, format!("this query is on {name}, but the first is on {first}")));
            }
            queries.push(query);
        }
        Ok(Self { map: map.ok_or_else(|| MapError::new("the benchmark has no queries"))?, queries })
    }
}

/// The map's name and the query on one line.
fn parse_query(line: usize, text: &str) -> Result<(String, BenchmarkQuery), String> {
    let fields: Vec<&str> = text.split_whitespace().collect();
    // The map's path may hold spaces, so the numbers are counted from the end.
    let [_bucket, ref path @ .., width, height, start_x, start_y, goal_x, goal_y, length] = fields[..] else {
        return Err(wrong_fields(&fields));
    };
    if path.is_empty() {
        return Err(wrong_fields(&fields));
    }
    let whole = |field: &str| match field.parse() {
        Ok(number @ 0..=MAX_SIDE) => Ok(number as i32),
        _ => Err(format!("expected a whole number from 0 to {MAX_SIDE}, not `{field:.20}`")),
    };
    let map = Area::new(0, 0, whole(width)?, whole(height)?);
    let cell = |x, y| match IVec2::new(whole(x)?, whole(y)?) {
        cell if map.contains(cell) => Ok(cell),
        _ => Err(format!("the cell ({x}, {y}) is outside a map of {width}×{height}")),
    };
    let optimum = length.parse().ok().filter(|length| (0.0..f64::INFINITY).contains(length));
    let optimum = optimum.ok_or_else(|| format!("expected a length, not `{length:.20}`"))?;
    let query = BenchmarkQuery { start: cell(start_x, start_y)?, goal: cell(goal_x, goal_y)?, optimum, line };
    Ok((path.join(" ").rsplit(['/', '\\']).next().unwrap_or_default().to_owned(), query))
}

fn wrong_fields(fields: &[&str]) -> String {
    format!("expected 9 fields (bucket, map, width, height, start x, y, goal x, y, length), not {}", fields.len())
}
