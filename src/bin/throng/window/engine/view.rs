//! What the window asks to be shown.

use bevy::math::Vec2;
use throng::grid::Area;
use throng::search::Goals;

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
    pub overlays: Overlays,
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
