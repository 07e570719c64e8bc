
use std::time::Duration;

use bevy::{ecs::entity::MapEntities, prelude::*, time::TimeUpdateStrategy};
use bevy_ggrs::{LoadWorld, LocalInputs, LocalPlayers, RollbackFrameCount, SaveWorld, prelude::*};
use serde::{Deserialize, Serialize};
use throng::{prelude::*, snapshot::Checkpoint, state_hash};

const FRAMES: i32 = 600;
const FRAME_RATE: usize = 30;
const CHECK_DISTANCE: usize = 7;
const RADII: [f32; 3] = [0.4, 0.8, 1.3];

type Config = GgrsConfig<Input>;

fn main() -> Result {
    let mut app = game()?;
    app.add_plugins(roll_back_throng);
    play(&mut app)?;
    let hash = state_hash(app.world_mut());
    println!("{FRAMES} frames in sync, ending on {hash:016x}\n{:?}", app.world().resource::<Tally>());
    Ok(())
}

/// Carries the checkpoint through GGRS's own store of frames.
#[derive(Resource, Clone, MapEntities)]
struct Saved(#[entities] Checkpoint);

/// All that Throng needs for rollback. None of its components is registered with GGRS, nor is `Transform`.
fn roll_back_throng(app: &mut App) {
    let take = |world: &mut World| {
        let checkpoint = Checkpoint::take(world);
        world.insert_resource(Saved(checkpoint));
    };
    let restore = |world: &mut World| _ = world.resource::<Saved>().0.clone().restore(world);
    app.rollback_resource_with_clone::<Saved>()
        // GGRS brings the dead back under new ids, which the checkpoint must learn before it is restored.
        .add_systems(SaveWorld, take.before(SaveWorldSystems::Snapshot))
        .add_systems(LoadWorld, restore.after(LoadWorldSystems::Mapping));
}

/// What one player does in one frame.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
enum Input {
    #[default]
    Wait,
    Train(usize),
    March(IVec2),
    Chase,
    Kill,
    Build(IVec2),
    Demolish,
    Paint(IVec2, Terrain),
}

/// A unit or a building. Entities and the order of a query change in a rollback, so pieces go by number.
#[derive(Component, Clone, Copy, Hash)]
#[require(Rollback)]
struct Piece {
    player: usize,
    number: u32,
}

#[derive(Resource, Clone, Copy, Debug, Default, Hash)]
struct Tally {
    pieces: u32,
    killed: u32,
    demolished: u32,
    orders_ended: u32,
}

#[derive(Resource, Default, Hash)]
struct CrowdHash(u64);

#[derive(Resource)]
struct Mismatch(SyncTestMismatch);

fn game() -> Result<App> {
    let session = SessionBuilder::<Config>::new().with_num_players(2)?.with_check_distance(CHECK_DISTANCE);
    let hash_crowd = |world: &mut World| world.resource_mut::<CrowdHash>().0 = state_hash(world);
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, GgrsPlugin::<Config>::default(), ThrongPlugin::in_schedule(GgrsSchedule)))
        .insert_resource(Session::SyncTest(session.start_synctest_session()?))
        .insert_resource(RollbackFrameRate(FRAME_RATE))
        .init_resource::<Tally>()
        .init_resource::<CrowdHash>()
        .rollback_component_with_copy::<Piece>()
        .rollback_resource_with_copy::<Tally>()
        .checksum_component_with_hash::<Piece>()
        .checksum_resource_with_hash::<Tally>()
        .checksum_resource_with_hash::<CrowdHash>()
        .add_systems(SaveWorld, hash_crowd.before(SaveWorldSystems::Checksum))
        .add_systems(ReadInputs, script)
        .add_systems(GgrsSchedule, obey.before(ThrongSystems::Request))
        .add_observer(|_: On<OrderEnded>, mut tally: ResMut<Tally>| tally.orders_ended += 1)
        .add_observer(|found: On<SyncTestMismatch>, mut commands: Commands| {
            commands.insert_resource(Mismatch(found.event().clone()));
        });

    let mut grid = Grid::new(48, 32)?;
    grid.paint(Area::new(23, 6, 2, 20), Terrain::WALL);
    app.world_mut().spawn(NavGrid::new(grid));
    Ok(app)
}

/// Runs a frame to each update, without waiting for the clock.
fn play(app: &mut App) -> Result {
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / FRAME_RATE as u32));
    while app.world().resource::<RollbackFrameCount>().0 < FRAMES {
        app.update();
        // Left to itself, bevy_ggrs only logs a warning and stops advancing.
        if let Some(Mismatch(found)) = app.world().get_resource() {
            return Err(format!("out of sync: {found:?}").into());
        }
    }
    Ok(())
}

/// Stands in for the mouse. Inputs come closer together than the check distance, so rollbacks span several.
fn script(mut commands: Commands, frame: Res<RollbackFrameCount>, players: Res<LocalPlayers>) {
    let inputs = players.0.iter().map(|&player| {
        let time = frame.0 + 2 * player as i32;
        let cell = ivec2(8 + time * 7 % 31, 3 + time * 11 % 26);
        let input = match time % 60 {
            0 | 3 | 6 => Input::Train(time as usize / 3 % RADII.len()),
            10 => Input::March(cell),
            15 | 40 => Input::Build(cell),
            20 => Input::Paint(cell, Terrain::WALL),
            25 => Input::Paint(cell, Terrain::SWAMP),
            30 => Input::Chase,
            45 => Input::Kill,
            50 => Input::Demolish,
            _ => Input::Wait,
        };
        (player, input)
    });
    commands.insert_resource(LocalInputs::<Config>(inputs.collect()));
}

fn obey(
    mut commands: Commands,
    inputs: Res<PlayerInputs<Config>>,
    pieces: Query<(Entity, &Piece, Has<Agent>)>,
    mut map: Single<&mut NavGrid>,
    mut tally: ResMut<Tally>,
) {
    let mut by_age: Vec<_> = pieces.iter().collect();
    by_age.sort_by_key(|(_, piece, _)| piece.number);
    let owned = |player, units| {
        let theirs = by_age.iter().filter(move |&&(_, piece, is_unit)| piece.player == player && is_unit == units);
        theirs.map(|&(entity, ..)| entity)
    };

    for (player, &(input, _)) in inputs.iter().enumerate() {
        let mut place = |point: Vec2| {
            tally.pieces += 1;
            (Piece { player, number: tally.pieces }, Transform::from_translation(point.extend(0.0)))
        };
        let oldest_enemy = owned(1 - player, true).next();
        match input {
            Input::Wait => {}
            Input::Train(size) => {
                for row in 0..3 {
                    let barracks = vec2(3.0 + 42.0 * player as f32, 4.0 + 3.0 * (3 * size + row) as f32);
                    commands.spawn((place(barracks), Agent::new(RADII[size], 6.0)));
                }
            }
            Input::March(cell) => {
                let order = GroupOrder::new(owned(player, true), map.cell_centre(cell));
                commands.queue(order.in_formation(Formation::Box));
            }
            Input::Chase => {
                for (unit, enemy) in owned(player, true).step_by(3).zip(owned(1 - player, true)) {
                    commands.entity(unit).try_insert(Destination::entity(enemy));
                }
            }
            Input::Kill => {
                if let Some(enemy) = oldest_enemy {
                    commands.entity(enemy).despawn();
                    tally.killed += 1;
                }
            }
            Input::Build(cell) => _ = commands.spawn((place(map.cell_centre(cell)), Obstacle::new(Vec2::splat(3.0)))),
            Input::Demolish => {
                if let Some(building) = owned(player, false).next() {
                    commands.entity(building).despawn();
                    tally.demolished += 1;
                }
            }
            Input::Paint(cell, terrain) => map.paint(Area::new(cell.x, cell.y, 2, 2), terrain),
        }
    }
}

