//! What the window asks to be shown.

use bevy::math::{Vec2, Vec3, Vec3Swizzles};
use throng::grid::Area;
use throng::search::Goals;

use crate::window::orbit::Orbit;

#[derive(Clone, Default, PartialEq)]
pub struct Overlays {
    /// Colours agents by state rather than by team.
    pub by_state: bool,
    pub routes: bool,
    pub raw_routes: bool,
    pub search: bool,
    pub hierarchy: bool,
    pub fields: bool,
    pub stuck: bool,
    pub shading: Shading,
    /// The start and goals of a search that was picked from the slowest.
    pub picked_search: Option<(Vec2, Goals)>,
}

/// What the window is looking at, and for.
#[derive(Clone, Default, PartialEq)]
pub struct View {
    pub area: Area,
    /// Screen points a cell.
    pub zoom: f32,
    /// In a 3D level, the other two are of its picture.
    pub orbit: Option<Orbit>,
    pub overlays: Overlays,
}

impl View {
    /// Where a translation is drawn, if it is.
    pub fn shown(&self, translation: Vec3) -> Option<Vec2> {
        self.orbit.map_or(Some(translation.xy()), |orbit| orbit.shown(translation))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Shading {
    #[default]
    None,
    Costs,
    Clearance,
    Regions,
    Density,
}
