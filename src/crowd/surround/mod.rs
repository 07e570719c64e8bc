//! Finding room at a target.
//!
//! The edge of a range is cut into *posts*, each a body wide. One who comes near claims the nearest that is free, and
//! [goes round](detour) those who stand in the way to it. A claim holds against all who are further from the post, so
//! a squad shares them out as in an auction. One who finds none walks up and waits. Each decides for itself, from
//! [where the others stand](Stands).

mod detour;
mod post;
mod stands;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::Situation;
use super::recovery::Rung;
use crate::avoidance::Target;
use crate::grid::cell_of;
use crate::search::Reach;
pub(crate) use stands::{Stand, Stands, StandsWanted};

/// One that is this many radii from its range looks for a post.
const HORIZON: f32 = 25.0;
/// One that has a post, or has found none, looks again in one update of this many.
const LOOKS: u8 = 4;
/// It gives those that it has failed at another try in one of this many.
const RETRIES: u8 = 64;
/// One that has failed at this many stops counting each as a fresh start, so that it is found to be stuck.
const MOST_FAILURES: u8 = 12;
/// A post in sight is worth a walk that is this many radii longer than its route.
const WORTH_A_POST: f32 = 4.0;
/// In a battle, most looks take in only this many posts, since the far side of a long range is in the enemy's ranks.
const AT_A_GLANCE: usize = 16;
/// The most posts out of sight that it considers, and how many of those a search chooses among.
const MOST_HIDDEN: usize = 32;
const CHOICES: usize = 3;

/// What an agent's route should be.
pub(crate) enum Plan {
    /// The shortest way into range, since it is far off or there is no room.
    Nearest,
    Straight(Vec2),
    /// To any of these.
    Search(Vec<Vec2>),
    Keep,
    /// The same, though it has given up its post, and so the time that it has lost no longer counts.
    StartAfresh,
}

/// How an agent is getting on with its target.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Approach {
    /// The post that it claims, from the goal.
    post: Option<Vec2>,
    /// How far it is from that, or else from the end of its route.
    distance: f32,
    /// Seconds for which it has been settling in since it arrived.
    settling: f32,
    has_looked: bool,
    /// How many of the nearest free posts it passes over, having failed to get to as many.
    shunned: u8,
    failures: u8,
    looks: u8,
    /// The side on which it is going round others, or 0.
    side: i8,
}

#[inline]
pub(crate) fn is_near(now: &Situation, reach: &Reach) -> bool {
    reach.gap(now.walker.position()) < HORIZON * now.walker.radius()
}

/// Whether a body would be in range at a place, with no wall or target in its way.
fn will_do(&Situation { floor, .. }: &Situation, reach: &Reach, place: Vec2) -> bool {
    let is_outside = reach.parts.iter().all(|part| part.distance(place) >= 0.97 * part.solid);
    is_outside && !floor.is_wall(cell_of(place)) && !floor.cuts(place, reach.radius) && reach.contains(place, floor)
}

impl Approach {
    /// Whether it is on its way to a post.
    #[inline]
    pub fn has_claim(&self) -> bool {
        self.post.is_some()
    }

    /// Claims a post at a `goal`, if there is one to be had.
    pub fn plan(&mut self, now: &Situation, goal: Vec2, reach: &Reach, stands: &Stands) -> Plan {
        let (&Situation { walker, journey, floor, .. }, position) = (now, now.walker.position());
        let is_held_up = Rung::of(journey) > Rung::Walking;
        let has_failed = self.has_claim() && is_held_up;
        let (kept, looks) = (self.post.filter(|_| !has_failed).map(|post| goal + post), self.looks.wrapping_add(1));
        let shunned = if looks.is_multiple_of(RETRIES) { 0 } else { self.shunned.saturating_add(has_failed.into()) };
        let is_resigned = !self.has_claim() && self.has_looked && !looks.is_multiple_of(LOOKS);
        let failures = self.failures.saturating_add(has_failed.into());
        *self = Self { distance: now.left(), looks, shunned, failures, side: self.side, ..default() };
        if is_held_up && failures >= MOST_FAILURES {
            return Plan::Keep;
        }
        if has_failed {
            return Plan::StartAfresh;
        }
        if !is_near(now, reach) {
            return Plan::Nearest;
        }
        self.has_looked = true;
        if is_resigned || walker.is_hemmed_in() {
            return Plan::Nearest;
        }
        let is_free =
            |&post: &Vec2| stands.is_free(walker, post, reach, position.distance(post)) && will_do(now, reach, post);
        let is_in_sight =
            |&post: &Vec2| now.sees(post) && floor.is_plain(position, floor.short_of_holder(position, post));
        let is_looking = looks.is_multiple_of(LOOKS) && shunned == 0;
        let mut claim = |post: Vec2, plan| {
            (self.post, self.distance) = (Some(post - goal), position.distance(post));
            plan
        };
        if let Some(post) = kept.filter(|post| !is_looking && is_free(post) && is_in_sight(post)) {
            return claim(post, Plan::Straight(post));
        }
        let end =
            journey.ahead().last().copied().filter(|end| {
                (shunned == 0 || kept.is_some_and(|it| it.distance(*end) < walker.radius())) && is_free(end)
            });
        let furthest = end.map_or(f32::MAX, |_| now.left() + WORTH_A_POST * walker.radius());
        let mut hidden = Vec::new();
        let is_in_battle = walker.body().role.team.is_some() && matches!(walker.body().role.target, Target::Body(_));
        let most = if is_in_battle && !looks.is_multiple_of(LOOKS * LOOKS) { AT_A_GLANCE } else { usize::MAX };
        for post in
            nearest_first(reach, position, furthest).take(most).filter(is_free).skip(shunned.into()).take(MOST_HIDDEN)
        {
            if is_in_sight(&post) {
                return claim(post, Plan::Straight(post));
            }
            hidden.push(post);
        }
        if let Some(end) = end {
            return claim(end, Plan::Keep);
        }
        let planner = now.grid.planner(walker.body().planner.class);
        hidden.retain(|&post| planner.is_reachable(position, post, walker.radius()));
        hidden.truncate(CHOICES);
        hidden.first().copied().map_or(Plan::Nearest, |post| claim(post, Plan::Search(hidden)))
    }
}

/// The posts within a distance of a place.
fn nearest_first(reach: &Reach, place: Vec2, furthest: f32) -> impl Iterator<Item = Vec2> {
    let posts = reach.posts().map(|post| (post.distance_squared(place), post));
    let mut posts: SmallVec<_, 64> = posts.filter(|post| post.0 <= furthest * furthest).collect();
    posts.sort_by_key(|post| post.0.to_bits());
    posts.into_iter().map(|post| post.1)
}
