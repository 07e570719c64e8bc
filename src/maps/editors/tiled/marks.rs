//! What a designer has said about a layer, tile or object.

use serde_json::Value;

use super::super::names::{is_one_of, means_wall, terrain_named};
use super::model::Named;
use super::rule::{Mark, WALL};
use crate::grid::Terrain;

/// Properties come first, then the class. A name counts only for walls, because a layer called
/// "Water" often lies under the whole of the land.
pub(super) fn mark_of(name: &str, class: &str, properties: &[Named]) -> Option<Mark> {
    let marks = properties.iter().filter_map(mark_of_property);
    let strongest = marks.min_by_key(|&mark| (mark != WALL, mark == Mark::Harmless));
    strongest.or(terrain_named(class).map(Mark::Is)).or(means_wall(name).then_some(WALL))
}

fn mark_of_property(Named { name, value }: &Named) -> Option<Mark> {
    if is_one_of(name, "terrain") {
        return terrain_named(value.as_str()?).map(Mark::Is);
    }
    let is_set = match value {
        Value::String(text) => text.to_ascii_lowercase(),
        other => other.to_string(),
    };
    match (terrain_named(name)?, is_set.as_str()) {
        (terrain, "true" | "1" | "yes") => Some(Mark::Is(terrain)),
        (Terrain::WALL, "false" | "0" | "no") => Some(Mark::Harmless),
        (_, "false" | "0" | "no") if is_one_of(name, "walkable passable") => Some(WALL),
        _ => None,
    }
}

/// The terrain of a tile whose corners and edges have `colours`: that of at least half of them.
pub(super) fn mark_of_colours<'a>(colours: impl Iterator<Item = &'a Named>) -> Option<Mark> {
    let terrains: Vec<_> = colours.take(8).map(|colour| terrain_named(&colour.name)).collect();
    let covers =
        |&terrain: &Terrain| 2 * terrains.iter().filter(|&&other| other == Some(terrain)).count() >= terrains.len();
    let chief = [Terrain::WALL, Terrain::WATER, Terrain::SWAMP, Terrain::ROAD].into_iter().find(covers);
    (!terrains.is_empty()).then_some(Mark::Is(chief.unwrap_or(Terrain::GROUND)))
}
