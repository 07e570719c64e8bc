//! A scenario on a level, whose units are metres.

use std::sync::Arc;

use bevy::prelude::*;

use super::error::{Blame, Checked, ensure};
use super::file::ONE_MAP;
use super::{Scenario, ScenarioError};
use crate::maps::level::{self, Triangle};

pub(super) const NOT_IN_A_LEVEL: &str = "a level cannot have it, only a flat map";

/// The level of the running scenario. There is none on a flat map, or in a run that was resumed.
#[derive(Resource, Clone)]
pub struct Architecture {
    /// Its triangles, for drawing.
    pub triangles: Arc<[Triangle]>,
    /// A scenario of this level and nothing else.
    pub(super) empty: Arc<Scenario>,
}

impl Scenario {
    /// Its level, unless its map is flat.
    pub(super) fn architecture(&self) -> Checked<Option<Architecture>> {
        let file = self.map.as_ref().filter(|map| level::is_level(map));
        if file.is_none() && self.solids.is_empty() {
            let given = [("bake", self.bake != default()), ("import", self.import != default())];
            return given
                .into_iter()
                .try_for_each(|(key, is_given)| ensure(!is_given, key, "it needs a level"))
                .map(|()| None);
        }
        let is_alone = self.rows.is_none() && self.size.is_none() && self.generator.is_none();
        ensure(is_alone && self.map.as_ref() == file, "", ONE_MAP)?;
        let flat_only = [
            ("layer", self.layer.is_none()),
            ("level", self.level.is_none()),
            ("paint", self.paint.is_empty()),
            ("door", self.doors.is_empty()),
            ("link", self.links.is_empty()),
            ("obstacle", self.obstacles.is_empty()),
            ("event", self.events.is_empty()),
            ("defence", self.defence.is_none()),
        ];
        flat_only.into_iter().try_for_each(|(key, is_absent)| ensure(is_absent, key, NOT_IN_A_LEVEL))?;
        self.bake.check().blame("bake")?;
        let read = file.map(|file| level::read(file, self.import)).transpose();
        let mut triangles = read.map_err(|error| ScenarioError::new(error).under(self.map_key()))?.unwrap_or_default();
        triangles.extend(self.solids.iter().flat_map(super::Solid::triangles));
        let map = file.and_then(|file| std::path::absolute(file).ok());
        let empty = Self { map, solids: self.solids.clone(), bake: self.bake, import: self.import, ..default() };
        Ok(Some(Architecture { triangles: triangles.into(), empty: empty.into() }))
    }
}
