//! Where bodies stand that will not simply make way, and the posts that others claim.

use bevy::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::Approach;
use crate::agent::Walker;
use crate::avoidance::{Role, Stance, Target};
use crate::grid::Scatter;
use crate::path::Journey;
use crate::search::{Reach, nearest_on};

/// A post is taken by a body that is nearer than this share of touching.
const TAKEN: f32 = 0.94;

/// The last tick in which anybody may need the [`Stands`].
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub(crate) struct StandsWanted(pub u64);

#[derive(Clone, Copy)]
pub(crate) struct Stand {
    pub(super) id: u32,
    pub(super) role: Role,
    pub(super) radius: f32,
    /// Of one that waits or claims: its distance from its goal, and the way that it wants to go.
    pub(super) distance: f32,
    pub(super) heading: Vec2,
    zone: u16,
    layers: u8,
    pub(super) is_frozen: bool,
    /// Whether its body is not there yet.
    pub(super) is_claim: bool,
}

impl Stand {
    /// An agent's entry, and where that lies. Its other parts are read only if they matter.
    #[inline]
    pub fn of<'a>(walker: &Walker, parts: impl FnOnce() -> (&'a Journey, &'a Approach)) -> Option<(Vec2, Self)> {
        let (body, life) = (walker.body(), walker.life());
        if body.role.is_none() && !body.frozen || !life.is_on_grid() || life.is_on_link() {
            return None;
        }
        let (id, role, radius, layers, is_frozen) = (body.id, body.role, body.radius, body.layers, body.frozen);
        let (heading, zone) = (walker.aim() - body.position, walker.zone());
        let stand = Self { id, role, radius, distance: 0.0, heading, zone, layers, is_frozen, is_claim: false };
        if is_frozen || !life.follows_route() {
            return Some((body.position, stand));
        }
        let (journey, approach) = (role.target != Target::None || role.stance == Stance::Waiting).then(parts)?;
        let stand = Self { distance: approach.distance, ..stand };
        match role.stance {
            Stance::Waiting => Some((body.position, stand)),
            _ => Some((journey.assignment.live()?.goal + approach.post?, Self { is_claim: true, ..stand })),
        }
    }

    /// Whether somebody who comes for a post has to go round it.
    #[inline]
    pub(super) fn holds_out_against(&self, walker: &Walker) -> bool {
        let comer = Role { stance: Stance::Closing, ..walker.body().role };
        self.is_frozen || crate::avoidance::withstands((self.id, self.role), (walker.id(), comer))
    }
}

/// As things stood when the tick's steering began. It is empty unless [wanted](StandsWanted).
#[derive(Default)]
pub(crate) struct Stands {
    zones: Vec<Scatter<Stand>>,
    /// The targets at which somebody waits.
    awaited: FxHashSet<Target>,
}

impl Stands {
    pub fn new(mut all: Vec<(Vec2, Stand)>) -> Self {
        let waiting = all.iter().filter(|(_, stand)| stand.role.stance == Stance::Waiting);
        let awaited = waiting.map(|(_, stand)| stand.role.target).filter(|&it| it != Target::None).collect();
        all.sort_unstable_by_key(|(_, stand)| stand.zone);
        let mut rest = &all[..];
        let zone = |zone| {
            let stands = rest.split_off(..rest.partition_point(|(_, stand)| stand.zone == zone)).unwrap_or_default();
            Scatter::new(stands, |stand| stand.radius)
        };
        Self { zones: (0..all.last().map_or(0, |(_, stand)| stand.zone + 1)).map(zone).collect(), awaited }
    }

    #[inline]
    pub fn is_awaited(&self, target: Target) -> bool {
        !self.awaited.is_empty() && self.awaited.contains(&target)
    }

    /// The others that a walker can meet whose edges may be within `reach` of a place, in no certain order.
    #[inline]
    pub(super) fn near(&self, walker: &Walker, place: Vec2, reach: f32) -> impl Iterator<Item = &(Vec2, Stand)> {
        let (id, layers) = (walker.id(), walker.body().layers);
        let zone = self.zones.get(usize::from(walker.zone())).into_iter();
        let near = zone.flat_map(move |scatter| scatter.near(place, reach + scatter.largest));
        near.filter(move |(_, stand)| stand.layers & layers != 0 && stand.id != id)
    }

    /// Whether a walker who is some `distance` from a post can have it, and can get in between its neighbours.
    #[inline]
    pub(super) fn is_free(&self, walker: &Walker, post: Vec2, reach: &Reach, distance: f32) -> bool {
        let radius = walker.radius();
        let mouth = post.move_towards(reach.nearest_part(post).nearest(post), -radius);
        !self.near(walker, post.midpoint(mouth), (TAKEN + 0.5) * radius).any(|&(place, ref stand)| {
            let apart = TAKEN * (stand.radius + radius);
            if stand.is_claim {
                place.distance_squared(post) < apart * apart
                    && (stand.distance, stand.id) < (distance, walker.id())
                    && !stand.role.is_enemy_of(walker.body().role)
            } else {
                place.distance_squared(nearest_on([post, mouth], place)) < apart * apart
                    && (stand.role.stance == Stance::Posted || stand.holds_out_against(walker))
            }
        })
    }
}
