//! Maps with one character a cell: plain text, and the Moving AI format of Sturtevant,
//! "Benchmarks for Grid-Based Pathfinding" (2012).

use glam::IVec2;

use super::MapError;
use crate::grid::{Grid, MAX_SIDE, Terrain};

/// The characters of each terrain, the one that is written first.
type Legend = [(&'static str, Terrain)];

const MOVING_AI: &Legend = &[(".GS", Terrain::GROUND), ("@OT", Terrain::WALL), ("W", Terrain::WATER)];
const PLAIN: &Legend = &[
    (".0GS", Terrain::GROUND),
    ("#@1XOT", Terrain::WALL),
    ("=", Terrain::ROAD),
    ("%", Terrain::SWAMP),
    ("~W", Terrain::WATER),
];
const DRAWN_WITH_SPACES: &Legend = &[(" ", Terrain::GROUND), ("#", Terrain::WALL)];

/// A line's number and its text.
type Line<'a> = (usize, &'a str);

/// Lines end with LF, CRLF or CR.
fn numbered_lines(text: &str) -> impl Iterator<Item = Line<'_>> + Clone {
    (1..).zip(text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r')))
}

/// The lines that say something, trimmed.
pub(super) fn lines(text: &str) -> impl Iterator<Item = Line<'_>> + Clone {
    numbered_lines(text).map(|(number, line)| (number, line.trim())).filter(|(_, line)| !line.is_empty())
}

/// Reads a Moving AI map if the text has that header, and otherwise plain rows of `.` for ground,
/// `#` for wall, `=` for road, `%` for swamp and `~` for water. Rows may be indented.
///
/// ```
/// let grid = throng::maps::from_text("..#.\n.==.")?;
/// assert!(!grid.is_free([2, 0].into()));
/// # Ok::<(), throng::maps::MapError>(())
/// ```
pub fn from_text(text: &str) -> Result<Grid, MapError> {
    let (_, first) = lines(text).next().ok_or_else(|| MapError::new("the map is empty"))?;
    if matches!(header_entry(first).0.as_str(), "type" | "height" | "width") {
        from_movingai(lines(text))
    } else if is_drawn_with_spaces(text) {
        from_rows(between_outer_walls(text), None, DRAWN_WITH_SPACES)
    } else {
        from_rows(lines(text), None, PLAIN)
    }
}

/// Whether the text is a maze of `#` and spaces, in which a space is a cell and not indentation.
fn is_drawn_with_spaces(text: &str) -> bool {
    lines(text).all(|(_, row)| row.bytes().all(|byte| byte == b'#' || byte == b' '))
        && lines(text).any(|(_, row)| row.contains(' '))
}

/// The rows of such a maze, without the spaces around it.
fn between_outer_walls(text: &str) -> impl Iterator<Item = Line<'_>> {
    let left = numbered_lines(text).filter_map(|(_, row)| row.find('#')).min().unwrap_or(0);
    let right = numbered_lines(text).filter_map(|(_, row)| row.rfind('#')).max().unwrap_or(0);
    let (mut numbers, rows) = (lines(text).map(|(number, _)| number), numbered_lines(text));
    let first = numbers.next().unwrap_or(0);
    let drawn = first..=numbers.last().unwrap_or(first);
    rows.filter(move |(number, row)| drawn.contains(number) && (row.len() > right || row.contains('#')))
        .map(move |(number, row)| (number, row.get(left..row.len().min(right + 1)).unwrap_or(row)))
}

fn header_entry(line: &str) -> (String, &str) {
    let (key, value) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    (key.to_ascii_lowercase(), value.trim())
}

fn from_movingai<'a>(mut lines: impl Iterator<Item = Line<'a>>) -> Result<Grid, MapError> {
    let (mut width, mut height) = (None, None);
    while let Some((number, line)) = lines.next() {
        let (key, value) = header_entry(line);
        let side = || match value.parse() {
            Ok(side @ 1..=MAX_SIDE) => Ok(Some(side as usize)),
            _ => Err(MapError::at(number, format!("the {key} is {value:.20}, but must be 1 to {MAX_SIDE}"))),
        };
        match key.as_str() {
            "type" => {}
            "width" => width = side()?,
            "height" => height = side()?,
            "map" => {
                let size = width.zip(height).ok_or(MapError::at(number, "the header needs a width and a height"))?;
                return from_rows(lines, Some(size), MOVING_AI);
            }
            _ => return Err(MapError::at(number, format!("expected type, height, width or map, not `{line:.20}`"))),
        }
    }
    Err(MapError::new("the file ends before the header's `map` line"))
}

/// Reads rows, which must have the `stated` width and height or else be as wide as the first.
fn from_rows<'a>(
    lines: impl Iterator<Item = Line<'a>>,
    stated: Option<(usize, usize)>,
    legend: &Legend,
) -> Result<Grid, MapError> {
    let mut terrains = [None; 256];
    for &(symbols, terrain) in legend {
        for symbol in symbols.bytes() {
            terrains[usize::from(symbol)] = Some(terrain);
            terrains[usize::from(symbol.to_ascii_lowercase())] = Some(terrain);
        }
    }
    let most_rows = stated.map_or(MAX_SIDE as usize, |(_, height)| height);
    let mut width = stated.map(|(width, _)| width);
    let (mut rows, mut last) = (Vec::new(), None);
    for (number, row) in lines {
        if let Some(column) = row.bytes().position(|byte| terrains[usize::from(byte)].is_none()) {
            let symbol = row[column..].chars().next().unwrap_or_default();
            let known: String = legend.iter().map(|&(symbols, _)| symbols).collect();
            return Err(MapError::at(number, format!("cell {} is {symbol:?}, which is none of `{known}`", column + 1)));
        }
        let width = *width.get_or_insert(row.len());
        if row.len() != width {
            return Err(MapError::at(number, format!("this row has {} cells, but the map is {width} wide", row.len())));
        }
        if rows.len() == most_rows {
            return Err(MapError::at(number, format!("the map must end after {most_rows} rows")));
        }
        rows.push(row.as_bytes());
        last = Some(number);
    }
    if stated.is_some() && rows.len() < most_rows {
        let cause = format!("the map ends after {} of its {most_rows} rows", rows.len());
        return Err(MapError { line: last, ..MapError::new(cause) });
    }
    let size = Grid::check_size(width.unwrap_or(0) as u64, rows.len() as u64)?.as_uvec2();
    let terrain = |cell: IVec2| terrains[usize::from(rows[cell.y as usize][cell.x as usize])].unwrap_or_default();
    Ok(Grid::from_fn(size.x, size.y, terrain)?)
}

/// Writes a Moving AI map, with `.` where [`Grid::is_free`] holds and `@` elsewhere.
pub fn to_movingai(grid: &Grid) -> String {
    let header = format!("type octile\nheight {}\nwidth {}\nmap\n", grid.size().y, grid.size().x);
    append_rows(header, grid, |cell| if grid.is_free(cell) { b'.' } else { b'@' })
}

/// Writes the baked terrain as plain text for [`from_text`]. A terrain without a name is written
/// as ground or wall.
pub fn to_text(grid: &Grid) -> String {
    let symbols: [u8; 256] = std::array::from_fn(|id| {
        let terrain = Terrain(id as u8);
        let unnamed = if grid.ground(terrain).cost.is_finite() { b'.' } else { b'#' };
        PLAIN.iter().find(|entry| entry.1 == terrain).map_or(unnamed, |entry| entry.0.as_bytes()[0])
    });
    append_rows(String::new(), grid, |cell| symbols[usize::from(grid.terrain(cell).0)])
}

fn append_rows(mut text: String, grid: &Grid, symbol: impl Fn(IVec2) -> u8) -> String {
    text.reserve(grid.area().count() + grid.size().y as usize);
    for y in 0..grid.size().y {
        text.extend((0..grid.size().x).map(|x| char::from(symbol(IVec2::new(x, y)))));
        text.push('\n');
    }
    text
}
