//! The golden run: a short simulation that uses a little of everything, and must give one hash on
//! every platform. The suite runs it natively, and `runner.rs` anywhere else.

use std::error::Error;

use bevy::prelude::*;
use throng::prelude::*;
use throng::scenario::{self, Member, Scenario, Simulation};
use throng::snapshot::SIMULATION;
use throng::{Stats, state_hash};
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub const TICKS: u64 = 600;
pub const HALFWAY: u64 = TICKS / 2;

/// Members of `scene.toml`, by number.
const HERO: u32 = 0;
const HUNTER: u32 = 1;
const SQUAD: std::ops::Range<u32> = 2..18;
/// Enough that steering is cut into pieces, for threads to share.
const SWARM: usize = 2200;

pub fn scene() -> Scenario {
    Scenario::from_toml(include_str!("scene.toml")).expect("the scene is sound")
}

#[track_caller]
pub fn assert_golden(hash: u64) {
    assert!(
        hash == SIMULATION,
        "the golden hash is now {hash:#018x}, not {SIMULATION:#018x}. If the simulation was meant to change, \
         put the new value in `snapshot::SIMULATION`"
    );
}

pub struct Run {
    pub simulation: Simulation,
    /// Of the state after every tick so far.
    pub hash: u64,
}

impl Run {
    pub fn new(scene: &Scenario) -> Self {
        Self { simulation: Simulation::new(scene).expect("the scene is sound"), hash: 0 }
    }

    /// The hash so far, and then a snapshot.
    pub fn save(&mut self) -> Result<Vec<u8>, Box<dyn Error>> {
        Ok([&self.hash.to_le_bytes(), &self.simulation.save()?[..]].concat())
    }

    pub fn resume(bytes: &[u8]) -> Result<Self, Box<dyn Error>> {
        let (hash, snapshot) = bytes.split_first_chunk().ok_or("the file is too short to be a saved run")?;
        Ok(Self { simulation: Simulation::resume(snapshot)?, hash: u64::from_le_bytes(*hash) })
    }

    /// Goes on until `end` ticks have run in all, and returns the hash.
    pub fn until(&mut self, end: u64) -> u64 {
        for tick in self.simulation.world().resource::<Stats>().ticks..end {
            play(self.simulation.world(), tick);
            self.simulation.tick();
            // A cached route may be the very one that a search finds, so positions alone can miss an eviction.
            let cached = self.simulation.world().resource::<throng::PathScheduler>().cache_bytes() as u64;
            self.hash = xxh3_64_with_seed(&state_hash(self.simulation.world()).to_le_bytes(), self.hash ^ cached);
            if tick + 1 == TICKS {
                self.hash ^= in_a_level();
            }
        }
        self.hash
    }
}

/// A level is a world of its own, so it is baked and walked apart.
fn in_a_level() -> u64 {
    let castle = Scenario::find("castle".as_ref()).expect("it is built in").with_wanderers(80);
    let mut simulation = Simulation::new(&castle).expect("the scene is sound");
    (0..150).for_each(|_| simulation.tick());
    state_hash(simulation.world())
}

/// Does what a game can and a scenario file cannot.
fn play(world: &mut World, tick: u64) {
    match tick {
        0 => grid(world)
            .set_heights(|cell| (8 - (cell - ivec2(64, 48)).abs().max_element()).max(0) as f32 / 2.0)
            .unwrap(),
        30 => {
            let (hunter, hero) = (member(world, HUNTER), member(world, HERO));
            world.entity_mut(hunter).insert(Destination::entity(hero).within(2.0));
        }
        150 => _ = world.spawn((Obstacle::new(vec2(5.0, 3.0)), Transform::from_xyz(22.0, 27.0, 0.0))),
        280 => {
            let squad: Vec<_> = SQUAD.map(|number| member(world, number)).collect();
            GroupOrder::new(squad, vec2(88.0, 28.0)).in_formation(Formation::Line).in_step().apply(world);
        }
        360 => grid(world).paint(Area::new(50, 20, 6, 14), Terrain::SWAMP),
        450 => _ = world.spawn((PointOfInterest { radius: 30.0 }, Transform::from_xyz(60.0, 20.0, 0.0))),
        580 => {
            let swarm =
                scenario::Group { count: Some(SWARM), radius: 0.25, goal: Some(vec2(28.0, 20.0).into()), ..default() };
            scenario::spawn_group(world, &swarm).unwrap();
        }
        590 => scenario::remove_newest(world, SWARM),
        _ => {}
    }
}

fn grid(world: &mut World) -> Mut<'_, NavGrid> {
    world.query::<&mut NavGrid>().single_mut(world).unwrap()
}

fn member(world: &mut World, number: u32) -> Entity {
    world.query::<(Entity, &Member)>().iter(world).find(|(_, member)| member.number == number).unwrap().0
}
