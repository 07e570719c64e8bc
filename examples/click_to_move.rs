//! A left click sends a squad to the pointer, and with Shift adds a stop. A right click builds.

use bevy::prelude::*;
use throng::prelude::*;

const CELL: f32 = 32.0;

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, ThrongPlugin::default(), ThrongGizmosPlugin))
        .add_systems(Startup, set_up)
        .add_systems(Update, obey_clicks)
        .add_observer(|ended: On<OrderEnded>| info!("{}: {:?}", ended.entity, ended.outcome))
        .run()
}

fn set_up(mut commands: Commands) -> Result {
    commands.spawn(Camera2d);
    let grid = NavGrid::new(Grid::new(40, 22)?).with_cell_size(CELL).with_origin(vec2(-20.0, -11.0) * CELL);
    for cell in Area::new(3, 8, 5, 5).cells() {
        let start = Transform::from_translation(grid.translation(grid.cell_centre(cell)));
        commands.spawn((Agent::new(11.0, 160.0), start));
    }
    commands.spawn(grid);
    commands.spawn(building(Vec2::ZERO, vec2(2.0, 12.0) * CELL));
    Ok(())
}

fn building(centre: Vec2, size: Vec2) -> impl Bundle {
    let sprite = Sprite::from_color(Color::srgb(0.4, 0.4, 0.45), size);
    (Obstacle::new(size), sprite, Transform::from_translation(centre.extend(0.0)))
}

fn obey_clicks(
    mut commands: Commands,
    buttons: Res<ButtonInput<MouseButton>>,
    keys: Res<ButtonInput<KeyCode>>,
    window: Single<&Window>,
    camera: Single<(&Camera, &GlobalTransform)>,
    grid: Single<&NavGrid>,
    squad: Query<Entity, With<Agent>>,
) {
    let ((camera, eye), Some(pointer)) = (*camera, window.cursor_position()) else { return };
    let Ok(point) = camera.viewport_to_world_2d(eye, pointer) else { return };
    if buttons.just_pressed(MouseButton::Left) {
        let order = GroupOrder::new(squad, point).in_formation(Formation::Box);
        let shift = keys.any_pressed([KeyCode::ShiftLeft, KeyCode::ShiftRight]);
        commands.queue(if shift { order.queued() } else { order });
    }
    if buttons.just_pressed(MouseButton::Right) {
        commands.spawn(building(grid.cell_centre(grid.cell_at(point)), Vec2::splat(3.0 * CELL)));
    }
}
