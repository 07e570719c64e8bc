//! What a designer has said about a layer, tile or object.

use serde_json::Value;

use super::super::names::{is_one_of, means_wall, terrain_named};
use super::model::Named;
use super::rule::{Mark, WALL, strongest};
use crate::grid::Terrain;

/// Properties come first, then the class. A name counts only for walls, because a layer called
/// "Water" often lies under the whole of the land.
pub(super) fn mark_of(name: &str, class: &str, properties: &[Named]) -> Option<Mark> {
    let stated = strongest(
        properties
            .iter()
            .filter_map(|it| mark_of_property(&it.name, &it.value).or_else(|| mark_of("", "", &it.properties))),
    );
    stated.or(terrain_named(class).map(Mark::Is)).or(means_wall(name).then_some(WALL))
}

fn mark_of_property(name: &str, value: &Value) -> Option<Mark> {
    if let Value::Object(members) = value {
        return strongest(members.iter().filter_map(|(name, value)| mark_of_property(name, value)));
    }
    if is_one_of(name, "terrain") {
        return terrain_named(value.as_str()?).map(Mark::Is);
    }
    let is_set = match value {
        Value::String(text) => text.to_ascii_lowercase(),
        other => other.to_string(),
    };
    match (terrain_named(name)?, is_set.as_str()) {
        (_, "true" | "1" | "yes") if is_one_of(name, "walkable passable") => Some(Mark::Walkable),
        (terrain, "true" | "1" | "yes") => Some(Mark::Is(terrain)),
        (Terrain::WALL, "false" | "0" | "no") => Some(Mark::Harmless),
        (_, "false" | "0" | "no") if is_one_of(name, "walkable passable") => Some(WALL),
        _ => None,
    }
}

/// The terrain of at least half of a tile's corners or edges, each of which may have a colour.
pub(super) fn mark_of_colours<'a>(colours: impl Iterator<Item = Option<&'a Named>>) -> Option<Mark> {
    let colours: Vec<_> = colours.take(8).collect();
    let marks: Vec<_> = colours.iter().flatten().map(|colour| mark_of("", &colour.name, &colour.properties)).collect();
    let covers = |&mark: &Mark| 2 * marks.iter().filter(|&&other| other == Some(mark)).count() >= colours.len();
    let chief = [Terrain::WALL, Terrain::WATER, Terrain::SWAMP, Terrain::ROAD].map(Mark::Is).into_iter().find(covers);
    (!marks.is_empty()).then_some(chief.unwrap_or(Mark::Is(Terrain::GROUND)))
}
