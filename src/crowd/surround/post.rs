//! What an agent does once it is in range: it settles in, keeps pace with its target, and moves up for those who wait.

use bevy::prelude::*;

use super::detour::{NARROW, Obstacles, STEP};
use super::{Approach, Stands, nearest_first, will_do};
use crate::agent::{Intent, Reason};
use crate::avoidance::Stance;
use crate::crowd::Situation;
use crate::orders::Order;
use crate::search::Reach;

/// The time in which it means to be in its place.
const SECONDS: f32 = 0.4;
/// How long it tries to get exactly onto its post, and from how many radii away.
const SETTLING_SECONDS: f32 = 1.0;
const SETTLING_REACH: f32 = 2.0;
/// Deeper in range than this many radii, it makes way like anybody who rests.
const DEEP: f32 = 2.0;
/// It is this many times firmer than a walker.
const FIRMNESS: f32 = 8.0;

impl Approach {
    /// What it does instead of resting, if anything, and its stance.
    pub fn keep_post(
        &mut self,
        now: &Situation,
        order: &Order,
        reach: &Reach,
        stands: &Stands,
    ) -> (Option<Intent>, Stance) {
        let (walker, position, radius) = (now.walker, now.walker.position(), now.walker.radius());
        let (lead, inward) = (order.pursuit().map_or(Vec2::ZERO, |it| it.velocity() * SECONDS), reach.inward(position));
        let is_posted = !reach.is_flight() && (inward.is_none() || reach.gap(position) > -DEEP * radius);
        let place = if lead != Vec2::ZERO {
            (self.post, self.settling) = (None, SETTLING_SECONDS / 2.0);
            Some(reach.project(position - lead) + lead)
        } else if let Some(step) = inward.and_then(|inward| make_room(now, inward, reach, stands)) {
            self.settling = SETTLING_SECONDS;
            Some(step)
        } else {
            self.settle(now, order.goal, reach, stands)
        };
        let inverse_mass = walker.body().inverse_mass / if is_posted { FIRMNESS } else { 1.0 };
        let intent = match place.filter(|place| place.distance(position) > radius / 20.0) {
            Some(place) => {
                let pace = now.intent.pace.min(place.distance(position) / SECONDS);
                Some(Intent { pace, inverse_mass, ..now.intent }.through(place, Reason::KeepingInRange))
            }
            None => is_posted.then(|| Intent { inverse_mass, ..now.intent }.stopping_at(position, Reason::Resting)),
        };
        (intent, if is_posted { Stance::Posted } else { Stance::Free })
    }

    /// Where it edges to in its first moments: onto a post, which leaves no gap that is too small for another.
    fn settle(&mut self, now: &Situation, goal: Vec2, reach: &Reach, stands: &Stands) -> Option<Vec2> {
        let (position, furthest) = (now.walker.position(), SETTLING_REACH * now.walker.radius());
        if self.settling == 0.0 && !reach.is_flight() {
            let is_free = |&post: &Vec2| stands.is_free(now.walker, post, reach, 0.0) && will_do(now, reach, post);
            let claimed = self.post.filter(|&post| position.distance(goal + post) < furthest);
            self.post = claimed.or_else(|| Some(nearest_first(reach, position, furthest).find(is_free)? - goal));
        }
        self.settling = (self.settling + now.elapsed).clamp(f32::MIN_POSITIVE, SETTLING_SECONDS);
        (self.settling < SETTLING_SECONDS)
            .then(|| self.post.map_or_else(|| reach.project(position), |post| goal + post))
    }
}

/// A step further in, if somebody waits behind it and there is room.
fn make_room(now: &Situation, inward: Vec2, reach: &Reach, stands: &Stands) -> Option<Vec2> {
    let (walker, position, step) = (now.walker, now.walker.position(), STEP * now.walker.radius());
    let target = Some(walker.body().role.target).filter(|&target| stands.is_awaited(target))?;
    let behind = 2.0 * step - reach.gap(position);
    stands.near(walker, position, behind).find(|(place, it)| {
        it.role.stance == Stance::Waiting && it.role.target == target && place.distance(position) < behind + it.radius
    })?;
    let obstacles = Obstacles::new(now, step, Some(reach), stands, |_, it| !it.is_claim);
    let (aim, _) = obstacles.way_round(now, inward, step, 0, NARROW)?;
    Some(aim).filter(|&aim| now.sees(aim) && reach.contains(aim, now.floor))
}
