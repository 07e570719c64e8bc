//! What the names that designers give to layers, tiles and values mean.

use crate::grid::Terrain;
use crate::maps::MapError;

const COLLISION: &str = "collision collider collide collidable";
const WORDS: [(&str, Terrain); 6] = [
    (COLLISION, Terrain::WALL),
    ("wall obstacle solid block blocked blocking barrier impassable unwalkable", Terrain::WALL),
    ("water lake river sea", Terrain::WATER),
    ("road", Terrain::ROAD),
    ("swamp marsh mud", Terrain::SWAMP),
    ("ground floor grass sand walkable passable bridge door ladder stair", Terrain::GROUND),
];

/// Whether a name is one of `words`, whatever its case, number, punctuation or plural.
pub(super) fn is_one_of(name: &str, words: &str) -> bool {
    let name: String = name.chars().filter(|letter| letter.is_alphabetic()).flat_map(char::to_lowercase).collect();
    let ends_well = |rest: &str| {
        let kinds = ["", "s", "es"].into_iter().filter_map(|plural| rest.strip_prefix(plural));
        kinds
            .map(|kind| kind.strip_suffix('s').unwrap_or(kind))
            .any(|it| matches!(it, "" | "layer" | "tile" | "object" | "map" | "mask"))
    };
    let mut rests = words
        .split(' ')
        .filter_map(|word| name.strip_prefix(word).or_else(|| name.strip_prefix("is")?.strip_prefix(word)));
    rests.any(ends_well)
}

pub(super) fn terrain_named(name: &str) -> Option<Terrain> {
    WORDS.iter().find(|(words, _)| is_one_of(name, words)).map(|&(_, terrain)| terrain)
}

pub(super) fn means_wall(name: &str) -> bool {
    terrain_named(name) == Some(Terrain::WALL)
}

/// A layer with such a name outranks one called "Walls", which may only be their picture.
pub(super) fn means_collision(name: &str) -> bool {
    is_one_of(name, COLLISION)
}

/// Whether what a user asked for is this name.
pub(super) fn is_called(name: &str, wanted: &str) -> bool {
    name.trim().to_lowercase() == wanted.trim().to_lowercase()
}

/// Asks for a layer or level, because `wanted` is none of `names` or nothing was asked for.
pub(super) fn ask_for(what: &str, wanted: Option<&str>, names: impl Iterator<Item = impl AsRef<str>>) -> MapError {
    let names: Vec<_> = names.map(|name| format!("{:?}", name.as_ref())).collect();
    let names = names.join(", ");
    MapError::new(match wanted {
        _ if names.is_empty() => format!("there is no {what} to read a map from"),
        Some(wanted) => format!("no single {what} is called {wanted:?}; choose one of {names}"),
        None => format!("it is not clear which {what} to use; choose one of {names}"),
    })
}
