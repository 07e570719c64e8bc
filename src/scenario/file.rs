//! What a scenario file says.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};

use super::error::line_at;
use super::group::is_default;
use super::{
    Barrier, Behaviour, Defence, Door, Dungeon, Event, Group, Material, Origin, Paint, Passage, Reaction,
    ScenarioError, Solid, TerrainRow,
};
use crate::Settings;
use crate::lab::reactions::Reactions;
use crate::maps;
use crate::maps::generate::Generator;
use crate::maps::level::{BakeSettings, Import};

/// The latest version of the file format.
pub const VERSION: u32 = 1;
/// How many agents wander a bare map.
const WANDERERS: usize = 500;
pub(super) const ONE_MAP: &str = "a scenario needs exactly one of `map`, `rows`, `size`, `generator` and `dungeon`";

/// A map, the agents on it, and what happens when. Units are seconds, and cells or in a level metres.
///
/// Exactly one of `map`, `rows`, `size`, `generator` and `dungeon` gives the map, unless `solids` do.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scenario {
    /// The format that it is written in.
    pub version: Option<u32>,
    /// Its name.
    pub title: String,
    /// A line on what to watch.
    pub watch: String,
    /// How long it runs without a window.
    pub seconds: Option<f32>,
    /// Seeds the agents' starts and choices, and the dungeon.
    pub seed: u64,
    /// A map file. In a scenario file the path is relative to that.
    pub map: Option<PathBuf>,
    /// The layer of `map` that holds the walls.
    pub layer: Option<String>,
    /// The level of `map`.
    pub level: Option<String>,
    /// A map as plain text.
    pub rows: Option<String>,
    /// The width and height of a map of open ground.
    pub size: Option<[u32; 2]>,
    /// A generated map.
    pub generator: Option<Generator>,
    /// Generated mazes with keys, doors and guards.
    pub dungeon: Option<Dungeon>,
    /// Boxes and ramps, which make a level or add to that of `map`.
    #[serde(rename = "solid", skip_serializing_if = "is_default")]
    pub solids: Vec<Solid>,
    /// What counts as a floor in a level.
    #[serde(skip_serializing_if = "is_default")]
    pub bake: BakeSettings,
    /// How to take the coordinates of a level's file.
    #[serde(skip_serializing_if = "is_default")]
    pub import: Import,
    /// The plugin's settings.
    #[serde(skip_serializing_if = "is_default")]
    pub settings: Settings,
    /// Changes to the terrain table.
    #[serde(skip_serializing_if = "is_default")]
    pub terrain: BTreeMap<Material, TerrainRow>,
    /// Rectangles painted over the map, in this order.
    #[serde(skip_serializing_if = "is_default")]
    pub paint: Vec<Paint>,
    /// Cells that admit only the holders of a key.
    #[serde(rename = "door", skip_serializing_if = "is_default")]
    pub doors: Vec<Door>,
    /// Ladders, teleporters and the like.
    #[serde(rename = "link", skip_serializing_if = "is_default")]
    pub links: Vec<Passage>,
    /// Buildings, moving walls and timed gates.
    #[serde(rename = "obstacle", skip_serializing_if = "is_default")]
    pub obstacles: Vec<Barrier>,
    /// Changes to the map.
    #[serde(rename = "event", skip_serializing_if = "is_default")]
    pub events: Vec<Event>,
    /// What monsters do on seeing the hero, by bands of the hero's health.
    #[serde(rename = "band")]
    pub reactions: Option<Reactions<Reaction>>,
    /// Makes it a tower defence.
    pub defence: Option<Defence>,
    /// The agents, numbered in this order.
    #[serde(rename = "group", skip_serializing_if = "is_default")]
    pub groups: Vec<Group>,
    /// Where it was read from.
    #[serde(skip)]
    pub origin: Origin,
}

/// The first point or area with too many numbers, which the TOML reader would pass over.
fn surplus(key: &str, value: &Spanned<DeValue>, text: &str) -> Option<ScenarioError> {
    let most = match key {
        "area" | "block" | "clear" => 4,
        // Their own readers count them.
        "solid" | "starts" | "goal" | "goals" | "advance" => return None,
        _ => 2,
    };
    match value.get_ref() {
        DeValue::Table(table) => table.iter().find_map(|(key, value)| surplus(key.get_ref(), value, text)),
        DeValue::Array(list)
            if list.len() > most && matches!(list[0].get_ref(), DeValue::Integer(_) | DeValue::Float(_)) =>
        {
            let error = ScenarioError::new(format_args!("expected {most} numbers, not {}", list.len()));
            Some(ScenarioError { line: Some(line_at(text, value.span().start)), ..error.under(key) })
        }
        DeValue::Array(list) => list.iter().find_map(|item| surplus(key, item, text)),
        _ => None,
    }
}

impl Scenario {
    /// Reads a `.toml` file. Any other file is taken for a bare map, which 500 agents wander.
    ///
    /// The map is read, and the values are checked, by [`spawn`](Self::spawn).
    pub fn load(path: &Path) -> Result<Self, ScenarioError> {
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
            let title = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            return Ok(Self { title, map: Some(path.into()), ..Self::default() }.with_wanderers(WANDERERS));
        }
        let text = maps::read_file(path).and_then(|bytes| maps::as_text(&bytes).map(str::to_owned));
        let mut scenario = text
            .map_err(|error| ScenarioError { line: error.line, ..ScenarioError::new(error.cause) })
            .and_then(|text| Self::from_toml(&text))
            .map_err(|error| ScenarioError { file: Some(path.into()), ..error })?;
        scenario.map = scenario.map.map(|map| path.with_file_name("").join(map));
        scenario.origin.file = Some(path.into());
        Ok(scenario)
    }

    /// Reads the text of a scenario file.
    pub fn from_toml(text: &str) -> Result<Self, ScenarioError> {
        let origin = Origin { file: None, text: text.trim_start_matches('\u{feff}').into() };
        let placed = |error: toml::de::Error| ScenarioError {
            line: error.span().map(|span| line_at(&origin.text, span.start)),
            ..ScenarioError::new(error.message())
        };
        let document = DeTable::parse(&origin.text).map_err(placed)?;
        // A later format has keys that are not known here, so its number is looked at first.
        let version = document.get_ref().get("version").and_then(|value| value.get_ref().as_integer());
        if let Some(version) = version.filter(|version| version.as_str().parse() != Ok(VERSION)) {
            let cause = format!("the file is of format {version}, and this release reads format {VERSION}");
            return Err(ScenarioError::new(cause).under("version").locate(&origin));
        }
        let surplus = document.get_ref().iter().find_map(|(key, value)| surplus(key.get_ref(), value, &origin.text));
        let scenario = Self::deserialize(Deserializer::from(document)).map_err(placed)?;
        surplus.map_or(Ok(()), Err)?;
        Ok(Self { origin, ..scenario })
    }

    /// The text of a scenario file.
    pub fn to_toml(&self) -> String {
        let map = self.map.as_ref().map(|map| map.to_string_lossy().into_owned().into());
        toml::to_string(&Self { version: Some(VERSION), map, ..self.clone() }).expect("a scenario is plain tables")
    }

    /// With this many wanderers in all, who are of the kind of its first, if it has any.
    pub fn with_wanderers(mut self, count: usize) -> Self {
        let mut wanderers = self.groups.iter_mut().filter(|group| group.behaviour == Some(Behaviour::Wander));
        let mut left = Some(count);
        for group in &mut wanderers {
            (group.starts, group.goals, group.count) = (Vec::new(), None, Some(left.take().unwrap_or(0)));
        }
        self.groups.extend(left.map(Group::wanderers));
        self
    }
}
