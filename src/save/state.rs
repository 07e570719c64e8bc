//! The whole simulation, taken out of a world and put back.

use bevy::ecs::change_detection::Tick;
use bevy::ecs::entity::{EntityHashMap, EntityHashSet};
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::{Allow, ROQueryItem};
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::columns::{Columns, Simulated};
use super::identity::{Clues, Matching};
use super::stored::Place;
use crate::agent::{Handling, Roster, Team, Walker};
use crate::avoidance::Target;
use crate::crowd::escape::CallsForRoom;
use crate::crowd::surround::StandsWanted;
use crate::crowd::thresholds::LinkQueues;
use crate::crowd::traffic::{Jams, TrafficField};
use crate::crowd::{CrowdState, Groups};
use crate::entity_bits::EntityBits;
use crate::nearby::Census;
use crate::orders::{Destination, Inbox, Order, Squads};
use crate::path::{Journey, Requests};
use crate::scheduler::Settled;
use crate::tick::{LastAdmission, Recalled, Stats};
use crate::world::{Agent, Clock, Footprint, NavGrid, Obstacle, OnGrid, PointOfInterest, Zones, pose_of};
use crate::{PathScheduler, Settings};

macro_rules! resources {
    ($($field:ident: $resource:ty),*) => {
        #[derive(Clone, Default, Serialize, Deserialize)]
        pub(super) struct Resources {
            $(pub $field: $resource,)*
        }

        impl Resources {
            fn of(world: &World) -> Self {
                Self { $($field: Clone::clone(world.resource::<$resource>()),)* }
            }

            fn insert(self, world: &mut World) {
                $(*world.resource_mut::<$resource>() = self.$field;)*
            }
        }
    };
}
resources!(
    clock: Clock, zones: Zones, roster: Roster, inbox: Inbox, requests: Requests, groups: Groups,
    jams: Jams, field: TrafficField, calls: CallsForRoom, stats: Stats,
    recalled: Recalled, squads: Squads, stands_wanted: StandsWanted, link_queues: LinkQueues
);

/// An entity that has one of the plugin's components, or that one of those names.
#[derive(Serialize, Deserialize)]
pub(super) struct Member {
    pub entity: EntityBits,
    pub transform: Option<Place>,
    /// Where that comes to, if it has a parent.
    pub in_world: Option<Place>,
    pub on: Option<EntityBits>,
    pub disabled: bool,
}

type Common<'a> = (Entity, Option<&'a Transform>, Option<&'a OnGrid>, Has<Disabled>, Has<ChildOf>);

impl Member {
    fn new((entity, transform, on, disabled, has_parent): ROQueryItem<Common>, world: &World) -> Self {
        let transform = transform.map(|it| (it.translation, it.rotation.to_array(), it.scale));
        let in_world = has_parent.then(|| pose_of(world, entity)).flatten().map(|pose| {
            let (scale, rotation, translation) = pose.to_scale_rotation_translation();
            (translation.as_vec3(), rotation.as_quat().to_array(), scale.as_vec3())
        });
        Self { entity: EntityBits(entity), transform, in_world, on: on.map(|on| EntityBits(on.0)), disabled }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct State {
    pub members: Vec<Member>,
    pub columns: Columns,
    pub settings: Settings,
    pub resources: Resources,
    pub scheduler: Settled,
}

impl State {
    pub fn entities(&self) -> impl ExactSizeIterator<Item = Entity> {
        self.members.iter().map(|member| member.entity.0)
    }

    pub fn of(world: &mut World) -> Self {
        for mut grid in world.query_filtered::<&mut NavGrid, Allow<Disabled>>().iter_mut(world) {
            grid.bypass_change_detection().notice_replacement();
        }
        let (columns, mut resources) = (Columns::of(world), Resources::of(world));
        resources.roster.to_admit.extend(unread_changes::<Agent>(world));
        resources.roster.to_admit.extend(unread_changes::<Team>(world));
        resources.roster.to_admit.extend(unread_changes::<Handling>(world));
        resources.inbox.to_read.extend(unread_changes::<Destination>(world));

        let mut simulated = world.query_filtered::<Common, Simulated>();
        let mut members: Vec<Member> = simulated.iter(world).map(|it| Member::new(it, world)).collect();
        let targets = columns.destinations.0.iter().flat_map(|(_, destination)| destination.targets());
        let named = targets.chain(members.iter().filter_map(|member| Some(member.on?.0)));
        let mut others: Vec<Entity> = named.filter(|&entity| simulated.get_manual(world, entity).is_err()).collect();
        others.sort_unstable();
        others.dedup();
        members.extend(world.query::<Common>().iter_many(world, others).matched().map(|it| Member::new(it, world)));

        let scheduler = world.resource_mut::<PathScheduler>().settle();
        Self { members, columns, settings: *world.resource(), resources, scheduler }
    }

    /// Returns the entities that have new ids. Those that are older than `spared` are not despawned.
    pub fn restore(&self, world: &mut World, clues: &Clues, spared: Option<Tick>) -> EntityHashMap<Entity> {
        let Matching { taken, renamed, is_foreign, .. } = self.find_entities(world, clues, spared);
        // What a foreign id names without being saved was gone, and must not be mistaken for a stranger.
        let unchanged = |entity| if is_foreign { Entity::PLACEHOLDER } else { entity };
        let rename = |entity| renamed.get(&entity).copied().unwrap_or(unchanged(entity));

        self.restore_common(world, &rename);
        self.columns.restore(world, &rename, &taken);
        let mut resources = self.resources.clone();
        if is_foreign || !renamed.is_empty() {
            rename_references(world, &mut resources, &rename);
        }
        // Last, since hooks have written to them meanwhile.
        resources.insert(world);
        *world.resource_mut::<Census>() = default();
        *world.resource_mut() = PathScheduler::resume(self.scheduler.clone(), rename);
        world.resource_mut::<Settings>().set_if_neq(self.settings);
        renamed
    }

    /// Finds or spawns an entity for each member, and takes all others out of the simulation.
    fn find_entities<'a>(&self, world: &mut World, clues: &'a Clues, spared: Option<Tick>) -> Matching<'a> {
        let mut matching = Matching::new(world, self.entities(), clues);
        matching.pair::<With<NavGrid>>(world, self.columns.grids.entities());
        matching.pair::<(With<PointOfInterest>, Without<Agent>, Without<Obstacle>)>(world, self.bare_interests());

        let mut simulated = world.query_filtered::<Entity, Simulated>();
        let strangers: Vec<_> = simulated.iter(world).filter(|entity| !matching.taken.contains(entity)).collect();
        let now = world.change_tick();
        for stranger in strangers {
            let Ok(mut stranger) = world.get_entity_mut(stranger) else { continue };
            let is_new =
                matching.is_foreign || spared.is_none_or(|then| stranger.spawn_tick().is_newer_than(then, now));
            if is_new && (stranger.contains::<Agent>() || stranger.contains::<Obstacle>()) {
                stranger.despawn();
            } else {
                stranger.remove::<(NavGrid, Obstacle, Footprint, Destination, Agent, Walker, Journey, CrowdState)>();
            }
        }
        // One that was found may have been the child of one that is gone.
        if matching.taken.iter().any(|&entity| !world.entities().contains_spawned(entity)) {
            return self.find_entities(world, clues, spared);
        }
        matching.spawn_missing(world);
        matching
    }

    /// The points of interest that are nothing else to the plugin, such as cameras.
    fn bare_interests(&self) -> impl Iterator<Item = Entity> {
        let Columns { interests, agents, obstacles, .. } = &self.columns;
        let bodies =
            std::cell::LazyCell::new(|| agents.entities().chain(obstacles.entities()).collect::<EntityHashSet>());
        interests.entities().filter(move |entity| !bodies.contains(entity))
    }

    fn restore_common(&self, world: &mut World, rename: &impl Fn(Entity) -> Entity) {
        let mut common = world.query::<(Option<&mut Transform>, Option<&OnGrid>, Has<Disabled>, Has<ChildOf>)>();
        for member in &self.members {
            let entity = rename(member.entity.0);
            let Ok((present, on, disabled, has_parent)) = common.get_mut(world, entity) else { continue };
            let saved_on = member.on.map(|grid| OnGrid(rename(grid.0)));
            let place = member.in_world.filter(|_| !has_parent).or(member.transform);
            let (is_elsewhere, mut transform) = (on.copied() != saved_on, place.map(transform_of));
            if let Some((mut present, saved)) = present.and_then(|present| Some((present, transform.take()?))) {
                present.set_if_neq(saved);
            }
            if transform.is_some() || is_elsewhere || disabled != member.disabled {
                let entity = &mut world.entity_mut(entity);
                transform.map(|transform| entity.insert(transform));
                set(entity, saved_on);
                set(entity, member.disabled.then_some(Disabled));
            }
        }
    }
}

fn transform_of((translation, rotation, scale): Place) -> Transform {
    Transform { translation, rotation: Quat::from_array(rotation), scale }
}

fn set<C: Component>(entity: &mut EntityWorldMut, component: Option<C>) {
    match component {
        Some(component) => entity.insert(component),
        None => entity.remove::<C>(),
    };
}

/// The entities whose component the game has changed since the plugin last looked.
fn unread_changes<C: Component>(world: &mut World) -> Vec<EntityBits> {
    let (last, now) = (world.resource::<LastAdmission>().0, world.change_tick());
    let mut all = world.query::<(Entity, Ref<C>)>();
    all.iter(world)
        .filter(|(_, it)| it.last_changed().is_newer_than(last, now))
        .map(|(entity, _)| EntityBits(entity))
        .collect()
}

fn rename_references(world: &mut World, resources: &mut Resources, rename: &impl Fn(Entity) -> Entity) {
    for mut destination in world.query_filtered::<&mut Destination, Allow<Disabled>>().iter_mut(world) {
        destination.bypass_change_detection().map_targets(rename);
    }
    for (mut journey, mut walker) in
        world.query_filtered::<(&mut Journey, &mut Walker), Allow<Disabled>>().iter_mut(world)
    {
        journey.assignment.map_targets(rename);
        let role = walker.body().role;
        if let (Target::Entity(_), Some(entity)) = (role.target, journey.assignment.order().and_then(Order::target)) {
            walker.set_role(Target::Entity(entity.index_u32()), role.stance);
        }
    }
    let Resources { zones, roster, inbox, requests, .. } = resources;
    let lists = [&mut roster.to_admit, &mut roster.enabled, &mut inbox.to_read, &mut requests.0];
    zones.grids.iter_mut().flatten().chain(lists.into_iter().flatten()).for_each(|it| it.0 = rename(it.0));
}
