//! A few wanderers for the map examples, drawn by gizmos.

use bevy::prelude::*;
use throng::prelude::*;

const WANDERERS: usize = 24;

pub fn plugin(app: &mut App) {
    app.add_plugins((ThrongPlugin::default(), MapAssetPlugin, ThrongGizmosPlugin));
    app.add_systems(Update, (populate, wander));
}

fn free_points(grid: &NavGrid) -> Vec<Vec2> {
    grid.area().cells().filter(|&cell| grid.is_free(cell)).map(|cell| grid.cell_centre(cell)).collect()
}

fn populate(grid: Single<&NavGrid, Added<NavGrid>>, mut commands: Commands) {
    let (points, cell) = (free_points(&grid), grid.cell_size());
    for point in points.iter().step_by(points.len().div_ceil(WANDERERS)) {
        commands.spawn((Agent::new(0.35 * cell, 2.0 * cell), Transform::from_translation(point.extend(10.0))));
    }
    let middle = grid.to_world(grid.size().as_vec2() / 2.0);
    commands.spawn((Camera2d, Transform::from_translation(middle.extend(0.0)).with_scale(vec3(0.5, 0.5, 1.0))));
}

fn wander(grid: Single<&NavGrid>, agents: Query<(Entity, &AgentState)>, mut turn: Local<usize>, mut commands: Commands) {
    for (agent, _) in agents.iter().filter(|(_, state)| !state.is_busy()) {
        let points = free_points(&grid);
        *turn += 97;
        commands.entity(agent).insert(Destination::point(points[*turn % points.len()]));
    }
}
