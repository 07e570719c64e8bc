//! A small RTS. Drag to select blue units. A right click on a red unit attacks it, and one on the ground marches there
//! in ranks. F runs away. Units without an order fight whoever comes near.

use bevy::color::palettes::css::{DODGER_BLUE, TOMATO};
use bevy::prelude::*;
use throng::prelude::*;

const CELL: f32 = 20.0;
const PLAYER: Team = Team(0);
const SIGHT: f32 = 10.0 * CELL;

#[derive(Component)]
struct Unit {
    /// From 1 down to 0.
    health: f32,
    /// 0 for a blow by hand.
    range: f32,
    is_selected: bool,
}

impl Unit {
    fn attack(&self, enemy: Entity) -> Destination {
        Destination::entity(enemy).within(self.range).edge_to_edge().in_line_of_fire()
    }
}

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, ThrongPlugin::default()))
        .add_systems(Startup, set_up)
        .add_systems(Update, (obey, draw))
        .add_systems(FixedUpdate, (pick_targets, strike).chain().before(ThrongSystems::Request))
        .run()
}

fn set_up(mut commands: Commands) -> Result {
    commands.spawn(Camera2d);
    let grid = NavGrid::new(Grid::new(64, 36)?).with_cell_size(CELL).with_origin(vec2(-32.0, -18.0) * CELL);
    for (team, army) in [(PLAYER, Area::new(4, 15, 6, 6)), (Team(1), Area::new(52, 15, 5, 6))] {
        for cell in army.cells() {
            let range = if cell.x < 6 || cell.x > 54 { 6.0 * CELL } else { 0.0 };
            let start = Transform::from_translation(grid.translation(grid.cell_centre(cell)));
            commands.spawn((Agent::new(8.0, 90.0), team, Unit { health: 1.0, range, is_selected: false }, start));
        }
    }
    commands.spawn(grid);
    for y in [-9.0, 9.0] {
        let size = vec2(4.0, 12.0) * CELL;
        commands.spawn((
            Obstacle::new(size),
            Sprite::from_color(Color::srgb(0.4, 0.4, 0.45), size),
            Transform::from_xyz(0.0, y * CELL, 0.0),
        ));
    }
    Ok(())
}

type Controls<'w> = (Res<'w, ButtonInput<MouseButton>>, Res<'w, ButtonInput<KeyCode>>);

fn obey(
    (buttons, keys): Controls,
    (window, camera): (Single<&Window>, Single<(&Camera, &GlobalTransform)>),
    mut units: Query<(Entity, &mut Unit, &Team, &Transform)>,
    nearby: Nearby,
    mut drag: Local<Vec2>,
    mut gizmos: Gizmos,
    mut commands: Commands,
) {
    let Some(point) = window.cursor_position().and_then(|it| camera.0.viewport_to_world_2d(camera.1, it).ok()) else {
        return;
    };
    if buttons.just_pressed(MouseButton::Left) {
        *drag = point;
    }
    if buttons.pressed(MouseButton::Left) {
        let area = Rect::from_corners(*drag, point).inflate(8.0);
        gizmos.rect_2d(area.center(), area.size(), Color::WHITE);
        for (_, mut unit, &team, place) in &mut units {
            unit.is_selected = team == PLAYER && area.contains(place.translation.xy());
        }
    }
    let selected = units.iter().filter(|(_, unit, ..)| unit.is_selected);
    if keys.just_pressed(KeyCode::KeyF) {
        for (entity, ..) in selected {
            let threats = nearby.within(entity, SIGHT).into_iter().filter(|it| it.team != Some(PLAYER));
            commands.entity(entity).try_insert(Destination::away_from(threats.map(|it| it.entity), 1.5 * SIGHT));
        }
    } else if buttons.just_pressed(MouseButton::Right) {
        match nearby.nearest_enemy(point, PLAYER, CELL) {
            Some(enemy) => {
                selected.for_each(|(it, unit, ..)| _ = commands.entity(it).try_insert(unit.attack(enemy.entity)))
            }
            None => commands.queue(GroupOrder::new(selected.map(|it| it.0), point).in_formation(Formation::Box)),
        }
    }
}

/// One that has no order, or no room at its target, turns to the nearest enemy.
fn pick_targets(
    units: Query<(Entity, &Unit, &Team, &AgentState, Option<&Destination>)>,
    nearby: Nearby,
    mut commands: Commands,
) {
    for (entity, unit, &team, &state, order) in units {
        let has_target = order.is_some_and(|order| order.targets().next().is_some());
        let is_free =
            state == AgentState::Idle || state == if has_target { AgentState::Waiting } else { AgentState::Arrived };
        if is_free && let Some(enemy) = nearby.nearest_enemy(entity, team, SIGHT) {
            commands.entity(entity).insert(unit.attack(enemy.entity));
        }
    }
}

/// `Arrived` means in range. One that has fled has arrived too, but is too far off to strike.
fn strike(
    attackers: Query<(Entity, &AgentState, &Destination)>,
    mut units: Query<(&mut Unit, &Transform)>,
    time: Res<Time>,
    mut commands: Commands,
) {
    for (entity, _, order) in attackers.iter().filter(|it| *it.1 == AgentState::Arrived) {
        if let Some(target) = order.targets().next()
            && let Ok([(_, from), (mut victim, to)]) = units.get_many_mut([entity, target])
            && from.translation.distance(to.translation) < SIGHT
        {
            victim.health -= 0.12 * time.delta_secs();
            if victim.health <= 0.0 {
                commands.entity(target).try_despawn();
            }
        }
    }
}

fn draw(units: Query<(&Unit, &Team, &Transform)>, mut gizmos: Gizmos) {
    for (unit, &team, place) in units {
        let (centre, colour) = (place.translation.xy(), if team == PLAYER { DODGER_BLUE } else { TOMATO });
        gizmos.circle_2d(centre, 8.0, if unit.is_selected { Color::WHITE } else { colour.into() });
        gizmos.circle_2d(centre, 6.0 * unit.health, colour).resolution(if unit.range > 0.0 { 3 } else { 16 });
    }
}
