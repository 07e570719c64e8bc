//! Two peers get the same orders at the same ticks, and compare hashes after each. The guest joins
//! late, from the host's snapshot.

use std::time::Duration;

use bevy::prelude::*;
use throng::{Walker, prelude::*, snapshot, state_hash};

const TICK: Duration = Duration::from_millis(33);
/// What would come over the network: the tick, the team and its goal.
const ORDERS: [(u32, u32, Vec2); 4] =
    [(0, 0, vec2(50.0, 8.0)), (99, 1, vec2(8.0, 30.0)), (250, 0, vec2(10.0, 10.0)), (400, 1, vec2(45.0, 20.0))];

fn main() -> Result {
    let mut host = peer();
    let mut grid = Grid::new(60, 40)?;
    grid.paint(Area::new(30, 0, 2, 24), Terrain::WALL);
    host.world_mut().spawn(NavGrid::new(grid));
    for cell in Area::new(10, 10, 10, 20).cells() {
        host.world_mut().spawn((Agent::default(), Transform::from_translation(cell.as_vec2().extend(0.0))));
    }
    (0..100).for_each(|tick| _ = step(&mut host, tick));

    let bytes = snapshot::save(host.world_mut(), &100_u32)?;
    let mut guest = peer();
    let (joined, _) = snapshot::restore::<u32>(guest.world_mut(), &bytes)?;
    println!("The guest joins at tick {joined}, from {} bytes", bytes.len());

    for tick in joined..=600 {
        let (ours, theirs) = (step(&mut host, tick), step(&mut guest, tick));
        assert_eq!(ours, theirs, "out of step at tick {tick}");
        if tick % 100 == 0 {
            println!("tick {tick}: host {ours:016x}, guest {theirs:016x}");
        }
    }
    Ok(())
}

/// An app with no clock of its own, which ticks once in each update.
fn peer() -> App {
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), ThrongPlugin::in_schedule(Update))).init_resource::<Time>();
    app
}

/// Gives the orders that are due, runs a tick, and returns the hash.
fn step(app: &mut App, tick: u32) -> u64 {
    let world = app.world_mut();
    for (_, team, goal) in ORDERS.into_iter().filter(|&(due, ..)| due == tick) {
        // Entities and the order of a query differ between peers, but a walker's id does not.
        let mut walkers = world.query::<(Entity, &Walker)>();
        let in_order = walkers.iter(world).sort_by_key::<&Walker, _>(|walker| walker.id());
        let members = in_order.filter(|(_, walker)| walker.id() % 2 == team).map(|(entity, _)| entity);
        GroupOrder::new(members, goal).in_formation(Formation::Box).apply(world);
    }
    world.resource_mut::<Time>().advance_by(TICK);
    app.update();
    state_hash(app.world_mut())
}
