//! Debug drawing with Bevy's gizmos.
//!
//! ```
//! use bevy::prelude::*;
//! use throng::prelude::*;
//!
//! fn show_only_routes(mut store: ResMut<GizmoConfigStore>) {
//!     let (config, parts) = store.config_mut::<ThrongGizmos>();
//!     config.enabled = true;
//!     *parts = ThrongGizmos { routes: true, agents: false, velocities: false, walls: false };
//! }
//! ```

use std::f32::consts::TAU;

use bevy::color::palettes::tailwind;
use bevy::prelude::*;
use rustc_hash::FxHashSet;

use crate::grid::{Area, Floor};
use crate::world::Poses;
use crate::{Agent, AgentState, Journey, NavGrid, OnGrid, Velocity};

/// How many cells beyond an agent's body walls are drawn.
const WALL_REACH: f32 = 2.0;
/// An arrow is as long as the way walked in this time.
const ARROW_SECONDS: f32 = 0.5;

/// Draws what [`ThrongGizmos`] asks for, at each agent's own height. The app needs Bevy's
/// `GizmoPlugin`, which is among the `DefaultPlugins`.
pub struct ThrongGizmosPlugin;

impl Plugin for ThrongGizmosPlugin {
    fn build(&self, app: &mut App) {
        let enabled = |store: Res<GizmoConfigStore>| store.config::<ThrongGizmos>().0.enabled;
        app.init_gizmo_group::<ThrongGizmos>().add_systems(PostUpdate, draw.run_if(enabled));
    }
}

/// The gizmo config group, which says what is drawn: by default, everything.
#[derive(GizmoConfigGroup, Reflect, Clone, Copy, Debug)]
#[reflect(Default)]
pub struct ThrongGizmos {
    /// A circle for each body: grey if idle, blue on its way, yellow while it waits, green once it
    /// has arrived, and red if it could not.
    pub agents: bool,
    /// The rest of each route.
    pub routes: bool,
    /// An arrow to where each agent would be in half a second.
    pub velocities: bool,
    /// The edges of the nearby cells that each agent's profile may not enter.
    pub walls: bool,
}

impl Default for ThrongGizmos {
    fn default() -> Self {
        Self { agents: true, routes: true, velocities: true, walls: true }
    }
}

type Drawn<'a> = (&'a Agent, Entity, &'a AgentState, &'a Velocity, &'a Journey, Option<&'a OnGrid>);

fn draw(mut gizmos: Gizmos<ThrongGizmos>, agents: Query<Drawn>, grids: Query<(Entity, &NavGrid)>, poses: Poses) {
    let (parts, only_grid) = (*gizmos.config_ext, grids.single().ok());
    let mut outlined = FxHashSet::default();
    for (agent, entity, &state, velocity, journey, on) in &agents {
        let Some((zone, grid)) = on.map_or(only_grid, |on| grids.get(on.0).ok()) else { continue };
        let Some(translation) = poses.of(entity).map(|pose| pose.translation.as_vec3()) else { continue };
        let (along, across) = (grid.translation(Vec2::X), grid.translation(Vec2::Y));
        let normal = along.cross(across);
        let lift = if grid.is_level() { Vec3::ZERO } else { normal * translation.dot(normal) };
        let place = |cells| grid.to_translation(cells) + lift;

        if parts.agents {
            // On tiles that are not square it is foreshortened as they are.
            let rim = |side| Vec2::from_angle(side as f32 * TAU / 16.0) * agent.radius / grid.cell_size();
            let points = (0..=16).map(|side| translation + grid.translation(grid.frame.scaled(rim(side))));
            gizmos.linestrip(points, colour_of(state));
        }
        if parts.routes && !journey.ahead().is_empty() {
            let waypoints = journey.ahead().iter().copied().map(place);
            gizmos.linestrip(std::iter::once(translation).chain(waypoints), tailwind::SKY_700);
        }
        if parts.velocities && velocity.0 != Vec2::ZERO {
            gizmos.arrow(translation, translation + grid.translation(velocity.0 * ARROW_SECONDS), Color::WHITE);
        }
        if parts.walls
            && state != AgentState::Invalid
            && let Some(floor) = grid
                .planners()
                .map(|it| it.floor())
                .find(|it| *it.profile() == agent.profile && !it.kind().shuns_holders)
        {
            let position = grid.to_cells(translation);
            let reach = agent.radius / grid.cell_size() + WALL_REACH;
            for edge in wall_edges(floor, Area::spanning(position - reach, position + reach)) {
                if outlined.insert((zone, edge)) {
                    gizmos.line(place(edge[0].as_vec2()), place(edge[1].as_vec2()), tailwind::ORANGE_400);
                }
            }
        }
    }
}

/// The sides of an area's open cells that have a wall beyond them, from corner to corner.
fn wall_edges(floor: &Floor, area: Area) -> impl Iterator<Item = [IVec2; 2]> {
    const SIDES: [(IVec2, [IVec2; 2]); 4] = [
        (IVec2::NEG_X, [IVec2::ZERO, IVec2::Y]),
        (IVec2::NEG_Y, [IVec2::ZERO, IVec2::X]),
        (IVec2::X, [IVec2::X, IVec2::ONE]),
        (IVec2::Y, [IVec2::Y, IVec2::ONE]),
    ];
    area.intersection(floor.area()).cells().filter(|&cell| !floor.is_wall(cell)).flat_map(move |cell| {
        let walled = SIDES.into_iter().filter(move |&(outwards, _)| floor.is_wall(cell + outwards));
        walled.map(move |(_, corners)| corners.map(|corner| cell + corner))
    })
}

fn colour_of(state: AgentState) -> Srgba {
    match state {
        AgentState::Idle | AgentState::Paused => tailwind::GRAY_400,
        AgentState::Walking | AgentState::Crossing => tailwind::SKY_300,
        AgentState::Planning | AgentState::Waiting => tailwind::YELLOW_300,
        AgentState::Arrived => tailwind::GREEN_400,
        AgentState::Partial | AgentState::Unreachable | AgentState::Blocked | AgentState::Invalid => tailwind::RED_500,
    }
}
