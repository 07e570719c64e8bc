//! From the world to the stored types, and back.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::Allow;
use bevy::prelude::*;
use rustc_hash::FxHashMap;
use serde_bytes::ByteBuf;

use super::format1;
use super::stored::{Play, Role, centre_of_obstacle};
use crate::scenario::behaviour::{Monster, Patrol, Wander};
use crate::scenario::{Barrier, Defence, Errands, Hero, Member, MonsterReactions, Mood, Script, Seed};
use crate::snapshot::{self, Snapshot, SnapshotError};
use crate::{Agent, Obstacle, Walker};

pub fn save(world: &mut World) -> Result<Vec<u8>, SnapshotError> {
    let mut agents = world.query_filtered::<(&Walker, EntityRef), (With<Agent>, Allow<Disabled>)>();
    let mut barriers = world.query_filtered::<(&Barrier, EntityRef), Allow<Disabled>>();
    let Script { title, watch, seconds, seed, events, luck, members_numbered, ticks } =
        world.resource::<Script>().clone();
    let play = Play {
        title,
        watch,
        seconds,
        seed,
        ticks,
        luck: luck.0,
        members_numbered,
        events,
        reactions: world.get_resource::<MonsterReactions>().map(|reactions| reactions.0.clone()),
        defence: world.get_resource().copied(),
        barriers: barriers.iter(world).map(|(barrier, entity)| (barrier.clone(), centre_of_obstacle(entity))).collect(),
        roles: agents.iter(world).map(|(walker, agent)| (walker.id(), roles_of(agent))).collect(),
    };
    snapshot::save(world, &ByteBuf::from(rmp_serde::to_vec_named(&play).expect("the stored types are plain data")))
}

fn roles_of(agent: EntityRef) -> Vec<Role> {
    let mood = agent.get::<Mood>().copied().unwrap_or_default();
    let roles = [
        agent.get().map(|&Member { number, team, priority, arrivals }| Role::Member {
            number,
            team,
            priority,
            arrivals,
        }),
        agent.get().map(|&Wander(Seed(luck))| Role::Wanderer { luck }),
        agent.get().cloned().map(|Patrol { round, stop, rested }| Role::Patrol { round, stop, ticks_rested: rested }),
        agent.get().cloned().map(|Errands { errands, finished, stops }| Role::Errands {
            errands: errands.to_vec(),
            finished,
            stops_left: stops,
        }),
        agent.get().map(|&Hero { health, shrine, deaths }| Role::Hero { health, shrine, deaths }),
        agent.get().map(|&Monster { senses, home, luck }| Role::Monster { senses, home, luck: luck.0, mood }),
        agent.get().copied().map(Role::Fighter),
    ];
    roles.into_iter().flatten().collect()
}

/// Into a world that has nothing in it yet.
pub fn restore(world: &mut World, snapshot: &Snapshot) -> Result<(), SnapshotError> {
    let entities = snapshot.restore(world);
    let play: Play = match snapshot.version() {
        1 => format1::read(snapshot.data()?, |bits| Some(world.entity(*entities.get(&Entity::try_from_bits(bits)?)?))),
        _ => rmp_serde::from_slice(&snapshot.data::<ByteBuf>()?)
            .map_err(|cause| SnapshotError::Contents(cause.into()))?,
    };
    let Play {
        title,
        watch,
        seconds,
        seed,
        ticks,
        luck,
        members_numbered,
        events,
        reactions,
        defence,
        barriers,
        roles,
    } = play;
    world.insert_resource(Script { title, watch, seconds, seed, events, luck: Seed(luck), members_numbered, ticks });
    MonsterReactions::set(world, reactions);
    Defence::set(world, defence);
    place_barriers(world, barriers);

    let mut agents = world.query_filtered::<(&Walker, Entity), Allow<Disabled>>();
    let agents: FxHashMap<u32, Entity> = agents.iter(world).map(|(walker, entity)| (walker.id(), entity)).collect();
    for (&agent, roles) in roles.into_iter().filter_map(|(id, roles)| Some((agents.get(&id)?, roles))) {
        roles.into_iter().for_each(|role| cast(&mut world.entity_mut(agent), role));
    }
    Ok(())
}

/// Gives each barrier an obstacle of its size and keys that stands where its own did. An open gate has none.
fn place_barriers(world: &mut World, barriers: Vec<(Barrier, Option<Vec2>)>) {
    let key = |centre: Vec2, size: Vec2, keys: u32| ([centre.x, centre.y, size.x, size.y].map(f32::to_bits), keys);
    let mut obstacles: FxHashMap<_, Vec<Entity>> = default();
    for (entity, it, place) in world.query_filtered::<(Entity, &Obstacle, &Transform), Allow<Disabled>>().iter(world) {
        obstacles.entry(key(place.translation.xy(), it.size, it.keys)).or_default().push(entity);
    }
    for (barrier, centre) in barriers {
        let size = barrier.obstacle().size;
        let own = centre.and_then(|centre| obstacles.get_mut(&key(centre, size, barrier.keys))?.pop());
        let entity = own.unwrap_or_else(|| world.spawn_empty().id());
        world.entity_mut(entity).insert(barrier);
    }
}

fn cast(agent: &mut EntityWorldMut, role: Role) {
    match role {
        Role::Member { number, team, priority, arrivals } => agent.insert(Member { number, team, priority, arrivals }),
        Role::Wanderer { luck } => agent.insert(Wander(Seed(luck))),
        Role::Patrol { round, stop, ticks_rested } => agent.insert(Patrol { round, stop, rested: ticks_rested }),
        Role::Errands { errands, finished, stops_left } => {
            agent.insert(Errands { errands: errands.into(), finished, stops: stops_left })
        }
        Role::Hero { health, shrine, deaths } => agent.insert(Hero { health, shrine, deaths }),
        Role::Monster { senses, home, luck, mood } => agent.insert((Monster { senses, home, luck: Seed(luck) }, mood)),
        Role::Fighter(fighter) => agent.insert(fighter),
    };
}
