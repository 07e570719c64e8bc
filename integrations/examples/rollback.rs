//! A tiny RTS under GGRS. In each frame its SyncTest session goes back seven frames, plays them
//! again and compares checksums. A networked game would start a `P2PSession` instead.

use std::time::Duration;

use bevy::prelude::*;
use ggrs::{GgrsRequest, PredictRepeatLast, SessionBuilder};
use serde::{Deserialize, Serialize};
use throng::{prelude::*, snapshot::Checkpoint, state_hash};

const FRAMES: i32 = 600;
const FRAME: Duration = Duration::from_nanos(33_333_333);
const CHECK_DISTANCE: usize = 7;
const RADII: [f32; 3] = [0.4, 0.8, 1.3];

struct Config;

impl ggrs::Config for Config {
    type Input = Input;
    type InputPredictor = PredictRepeatLast;
    type State = Saved;
    type Address = ();
}

fn main() -> Result {
    let mut world = game()?;
    play(&mut world, Saved::restore)?;
    println!("{FRAMES} frames in sync, ending on {:016x}\n{:?}", state_hash(&mut world), world.resource::<Tally>());
    Ok(())
}

/// One frame: Throng's part, which includes every piece's `Transform`, and the game's own.
#[derive(Clone)]
struct Saved {
    checkpoint: Checkpoint,
    pieces: Vec<(Entity, Piece)>,
    tally: Tally,
}

impl Saved {
    fn take(world: &mut World) -> Self {
        let pieces = world.query::<(Entity, &Piece)>().iter(world).map(|(entity, &piece)| (entity, piece)).collect();
        Self { checkpoint: Checkpoint::take(world), pieces, tally: *world.resource() }
    }

    fn restore(&self, world: &mut World) {
        // The dead come back under new ids, without the game's components.
        let respawned = self.checkpoint.restore(world);
        for (entity, piece) in self.pieces.iter().filter_map(|(saved, piece)| Some((respawned.get(saved)?, piece))) {
            world.entity_mut(*entity).insert(*piece);
        }
        world.insert_resource(self.tally);
    }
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
#[derive(Component, Clone, Copy)]
struct Piece {
    player: usize,
    number: u32,
}

#[derive(Resource, Clone, Copy, Debug, Default)]
struct Tally {
    pieces: u32,
    killed: u32,
    demolished: u32,
    orders_ended: u32,
}

fn game() -> Result<World> {
    let mut app = App::new();
    app.add_plugins(ThrongPlugin::in_schedule(Update)).init_resource::<Time>().init_resource::<Tally>();
    app.add_observer(|_: On<OrderEnded>, mut tally: ResMut<Tally>| tally.orders_ended += 1);

    let mut grid = Grid::new(48, 32)?;
    grid.paint(Area::new(23, 6, 2, 20), Terrain::WALL);
    app.world_mut().spawn(NavGrid::new(grid));
    Ok(std::mem::take(app.world_mut()))
}

/// Does what GGRS asks for, without waiting for the clock.
fn play(world: &mut World, restore: fn(&Saved, &mut World)) -> Result {
    let builder = SessionBuilder::<Config>::new().with_num_players(2)?.with_check_distance(CHECK_DISTANCE);
    let mut session = builder.start_synctest_session()?;
    for frame in 0..FRAMES {
        (0..2).try_for_each(|player| session.add_local_input(player, script(frame, player)))?;
        for request in session.advance_frame()? {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    let checksum = u128::from(state_hash(world)) << 32 | u128::from(world.resource::<Tally>().orders_ended);
                    cell.save(frame, Some(Saved::take(world)), Some(checksum));
                }
                GgrsRequest::LoadGameState { cell, .. } => restore(&cell.load().ok_or("the frame was not saved")?, world),
                GgrsRequest::AdvanceFrame { inputs } => {
                    world.run_system_cached_with(obey, inputs.into_iter().map(|(input, _)| input).collect())?;
                    world.resource_mut::<Time>().advance_by(FRAME);
                    world.run_schedule(Update);
                }
            }
        }
    }
    Ok(())
}

/// Stands in for the mouse. Inputs come closer together than the check distance, so rollbacks span several.
fn script(frame: i32, player: usize) -> Input {
    let time = frame + 2 * player as i32;
    let cell = ivec2(8 + time * 7 % 31, 3 + time * 11 % 26);
    match time % 60 {
        0 | 3 | 6 => Input::Train(time as usize / 3 % RADII.len()),
        10 => Input::March(cell),
        15 | 40 => Input::Build(cell),
        20 => Input::Paint(cell, Terrain::WALL),
        25 => Input::Paint(cell, Terrain::SWAMP),
        30 => Input::Chase,
        45 => Input::Kill,
        50 => Input::Demolish,
        _ => Input::Wait,
    }
}

fn obey(
    In(inputs): In<Vec<Input>>,
    mut commands: Commands,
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

    for (player, input) in inputs.into_iter().enumerate() {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stays_in_sync() -> Result {
        let mut world = game()?;
        play(&mut world, Saved::restore)?;
        let tally = world.resource::<Tally>();
        assert_eq!((tally.killed, tally.demolished), (20, 20));
        assert!(tally.orders_ended > 0);
        Ok(())
    }

    #[test]
    fn falls_out_of_sync_without_the_checkpoint() -> Result {
        let error = play(&mut game()?, |saved, world| world.insert_resource(saved.tally)).unwrap_err();
        assert!(error.to_string().contains("mismatch"), "{error}");
        Ok(())
    }
}
