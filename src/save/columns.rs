//! The plugin's components, copied out of a world one kind at a time.

use bevy::ecs::component::Mutable;
use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::Allow;
use bevy::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::agent::{
    AgentState, Bearing, ExactWalker, Facing, Handling, HoldPosition, Kinematic, Paused, Pushes, RotateToFacing,
    Steered, Team, Velocity, VelocityOnly, Walker,
};
use crate::crowd::CrowdState;
use crate::entity_bits::EntityBits;
use crate::orders::{Destination, Ranks};
use crate::path::{ExactJourney, Journey};
use crate::world::{Agent, DoorState, ExactGrid, Footprint, NavGrid, Obstacle, PointOfInterest, TimedDoor};

/// A component that checkpoints keep.
pub(super) trait Kept: Component<Mutability = Mutable> + Sized {
    /// Its form in a file.
    type Exact: Serialize + DeserializeOwned;

    fn copy(&self) -> Self;
    fn to_exact(&self) -> Self::Exact;
    fn from_exact(exact: Self::Exact) -> Self;

    /// Whether writing one over the other would be no change, which nobody should then be told of.
    fn is_same(&self, _other: &Self) -> bool {
        false
    }
}

macro_rules! kept_as_they_are {
    ($($component:ty $(: $is_same:path)?),*) => {$(
        impl Kept for $component {
            type Exact = Self;

            fn copy(&self) -> Self {
                Clone::clone(self)
            }

            fn to_exact(&self) -> Self {
                self.copy()
            }

            fn from_exact(exact: Self) -> Self {
                exact
            }

            $(fn is_same(&self, other: &Self) -> bool {
                $is_same(self, other)
            })?
        }
    )*};
}
kept_as_they_are!(
    Destination: Self::eq, HoldPosition: Self::eq, Paused: Self::eq, VelocityOnly: Self::eq, PointOfInterest: Self::eq,
    Obstacle: Self::eq, Footprint: Self::eq, Agent: Self::eq, Velocity: Self::eq, AgentState: Self::eq, CrowdState,
    Team: Self::eq, Ranks: Self::eq, Kinematic: Self::eq, Steered: Self::eq, Facing: Self::eq, Bearing: Self::eq,
    RotateToFacing: Self::eq, Handling: Self::eq, Pushes: Self::eq, TimedDoor: Self::eq, DoorState: Self::eq
);

/// These are public, and their layout is not to be.
macro_rules! kept_in_a_private_form {
    ($($component:ty: $exact:ty, $copy:path);*) => {$(
        impl Kept for $component {
            type Exact = $exact;

            fn copy(&self) -> Self {
                $copy(self)
            }

            fn to_exact(&self) -> $exact {
                self.to_exact()
            }

            fn from_exact(exact: $exact) -> Self {
                Self::from_exact(exact)
            }
        }
    )*};
}
kept_in_a_private_form!(NavGrid: ExactGrid, Self::fork; Walker: ExactWalker, Self::clone; Journey: ExactJourney, Self::clone);

/// Every entity that has a component, with its value.
pub(super) struct Column<C>(pub Vec<(Entity, C)>);

impl<C> Default for Column<C> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<C: Kept> Column<C> {
    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.0.iter().map(|&(entity, _)| entity)
    }

    fn of(world: &mut World) -> Self {
        let mut all = world.query_filtered::<(Entity, &C), Allow<Disabled>>();
        Self(all.iter(world).map(|(entity, component)| (entity, component.copy())).collect())
    }

    /// Gives each of its entities its value, and takes the component from the other `members`.
    fn restore(&self, world: &mut World, rename: &impl Fn(Entity) -> Entity, members: &EntityHashSet) {
        let mut all = world.query_filtered::<(Entity, &mut C), Allow<Disabled>>();
        let (mut present, mut lacking) = (all.query_mut(&mut *world), Vec::new());
        for (saved, value) in &self.0 {
            match present.get_mut(rename(*saved)) {
                Ok((_, component)) if component.is_same(value) => {}
                Ok((_, mut component)) => *component = value.copy(),
                Err(_) => lacking.push((rename(*saved), value)),
            }
        }
        if present.iter().count() + lacking.len() > self.0.len() {
            let keepers: EntityHashSet = self.entities().map(rename).collect();
            let surplus =
                present.iter().map(|(entity, _)| entity).filter(|it| members.contains(it) && !keepers.contains(it));
            for entity in surplus.collect::<Vec<_>>() {
                _ = world.get_entity_mut(entity).map(|mut entity| _ = entity.remove::<C>());
            }
        }
        for (entity, value) in lacking {
            // A hook may have changed what was inserted.
            let inserted = world.get_entity_mut(entity).ok().and_then(|mut entity| {
                entity.insert(value.copy());
                entity.into_mut::<C>()
            });
            inserted.into_iter().for_each(|mut component| *component = value.copy());
        }
    }
}

impl<C: Kept> Serialize for Column<C> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(|(entity, component)| (EntityBits(*entity), component.to_exact())))
    }
}

impl<'de, C: Kept> Deserialize<'de> for Column<C> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let rows = Vec::<(EntityBits, C::Exact)>::deserialize(deserializer)?;
        Ok(Self(rows.into_iter().map(|(entity, exact)| (entity.0, C::from_exact(exact))).collect()))
    }
}

/// Nested, since a tuple of filters has a limit.
macro_rules! with_any {
    ($last:ty) => { With<$last> };
    ($first:ty, $($rest:ty),*) => { Or<(With<$first>, with_any!($($rest),*))> };
}

macro_rules! columns {
    ($($field:ident: $component:ty),*) => {
        #[derive(Default, Serialize, Deserialize)]
        pub(super) struct Columns {
            $(pub $field: Column<$component>,)*
        }

        /// The entities that have any of the components.
        pub(super) type Simulated = (with_any!($($component),*), Allow<Disabled>);

        impl Columns {
            pub fn of(world: &mut World) -> Self {
                Self { $($field: Column::of(world),)* }
            }

            pub fn restore(&self, world: &mut World, rename: &impl Fn(Entity) -> Entity, members: &EntityHashSet) {
                $(self.$field.restore(world, rename, members);)*
            }
        }
    };
}
// Each comes before those that its observers change. The large ones come last, as a table that a new entity passes through keeps its memory.
columns!(
    destinations: Destination, holders: HoldPosition, paused: Paused, velocity_only: VelocityOnly,
    kinematic: Kinematic, steered: Steered, pushes: Pushes, handlings: Handling, models: RotateToFacing, facings: Facing,
    bearings: Bearing, doors: TimedDoor, door_states: DoorState,
    teams: Team, ranks: Ranks, interests: PointOfInterest, obstacles: Obstacle, grids: NavGrid, footprints: Footprint,
    agents: Agent, walkers: Walker, journeys: Journey, crowd_states: CrowdState, velocities: Velocity, states: AgentState
);
