//! Going round those who stand their ground, along the tangents to their bodies, and waiting where that leads nowhere.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{Approach, Stand, Stands, is_near};
use crate::agent::{Intent, Reason};
use crate::avoidance::{Stance, Target, Touching};
use crate::crowd::Situation;
use crate::crowd::recovery;
use crate::orders::Order;
use crate::search::Reach;

/// How far ahead a body looks on its way to a post, and when it merely walks up, in radii.
const FORESIGHT: f32 = 7.0;
pub(super) const STEP: f32 = 1.5;
/// The cosine of the furthest that it turns aside in each case.
const WIDE: f32 = -0.5;
pub(super) const NARROW: f32 = 0.5;
/// It counts on squeezing past another at this share of touching.
const SQUEEZE: f32 = 0.93;
/// It passes at this many times that, unless it is within some radii of its aim.
const BERTH: f32 = 1.2;
const LAST_STRETCH: f32 = 4.0;
/// It stops looking out for others this many seconds from its range, or it would steer round its own target.
const CLOSING_SECONDS: f32 = 1.2;

/// The bodies in a walker's way: where each is from the walker, and how near their centres can come.
pub(super) struct Obstacles(pub SmallVec<(Vec2, f32), 24>);

impl Obstacles {
    /// Those of the `stands` within a `length` that `bar` the way, and a target with a body.
    #[inline]
    pub fn new(
        now: &Situation,
        length: f32,
        reach: Option<&Reach>,
        stands: &Stands,
        bars: impl Fn(Vec2, &Stand) -> bool,
    ) -> Self {
        let (position, radius) = (now.walker.position(), now.walker.radius());
        let others = stands.near(now.walker, position, length + radius).filter(|(place, it)| bars(*place, it));
        let targets = reach.iter().flat_map(|reach| &reach.parts).filter(|part| part.corners[0] == part.corners[1]);
        let all =
            others.map(|(place, it)| (*place, it.radius + radius)).chain(targets.map(|it| (it.corners[0], it.solid)));
        let mut obstacles = SmallVec::new();
        all.for_each(|(place, touching)| {
            let distance = place.distance(position);
            if touching > 0.0 && distance < length + touching {
                obstacles.push((place - position, (SQUEEZE * touching).min(0.98 * distance)));
            }
        });
        Self(obstacles)
    }

    /// The first direction to one `side` of `heading` that is open for a `length`, and how far it leads to pass the
    /// last body; `None` if its cosine with the heading is under `least`.
    fn sweep(&self, heading: Vec2, length: f32, side: f32, least: f32, berth: f32) -> Option<(Vec2, f32)> {
        let mut way = (heading, 0.0);
        for _ in 0..=self.0.len() {
            let tangent = |&(offset, clearance): &(Vec2, f32)| {
                let (along, beside) = (offset.dot(way.0), offset.perp_dot(way.0));
                let depth = 0.98 * clearance * clearance - beside * beside;
                (along > 0.0 && depth > 0.0 && along - depth.sqrt() < length).then(|| {
                    let clearance = (berth * clearance).min(0.98 * offset.length());
                    let reach = (offset.length_squared() - clearance * clearance).sqrt();
                    (offset.rotate(vec2(reach, side * clearance)) / offset.length_squared(), reach)
                })
            };
            // The furthest round, whatever order they come in.
            let rank = |it: &(Vec2, f32)| (way.0.dot(it.0), way.0.perp_dot(it.0), it.1);
            let further = self.0.iter().filter_map(tangent).reduce(|a, b| if rank(&b) < rank(&a) { b } else { a });
            let Some(next) = further else { return Some(way) };
            if next.0.dot(heading) < least || heading.perp_dot(next.0) * side < 0.0 {
                return None;
            }
            way = next;
        }
        None
    }

    /// The open way that is nearest to `heading`, as a point to make for, and the side that it lies on. It keeps to a
    /// `side` that it has taken while that is open. The side is 0 if nothing is in the way.
    pub fn way_round(&self, now: &Situation, heading: Vec2, length: f32, side: i8, least: f32) -> Option<(Vec2, i8)> {
        let (position, radius) = (now.walker.position(), now.walker.radius());
        let berth = if length > LAST_STRETCH * radius { BERTH } else { 1.0 };
        let open = |side: i8| {
            let (way, far) = self.sweep(heading, length, side.into(), least, berth)?;
            let side = if way == heading { 0 } else { side };
            (side == 0 || now.sees(position + way * STEP * radius)).then_some((way, far + 2.0 * radius, side))
        };
        let (way, far, side) = match open(if side == 0 { 1 } else { side }) {
            Some(first) if side != 0 || first.2 == 0 => first,
            Some(first) => open(-1).filter(|other| other.0.dot(heading) > first.0.dot(heading)).unwrap_or(first),
            None => open(if side == 0 { -1 } else { -side })?,
        };
        Some((position + way * far, side))
    }
}

impl Approach {
    /// Whether a walker with a `reach` to enter, or with none, may have to go round anybody.
    #[inline]
    pub fn is_concerned(&self, now: &Situation, reach: Option<&Reach>) -> bool {
        now.walker.touches(Touching::ENEMY | Touching::WAITER)
            || self.side != 0
            || matches!(now.walker.reason(), Reason::AwaitingRoom | Reason::Barred)
            || reach.is_some_and(|reach| is_near(now, reach))
    }

    /// What it does about those who stand in its way, if anything, and its stance.
    pub fn propose(&mut self, now: &Situation, reach: Option<&Reach>, stands: &Stands) -> (Option<Intent>, Stance) {
        let (&Situation { walker, intent, .. }, position, radius) = (now, now.walker.position(), now.walker.radius());
        let (heading, distance) = (intent.aim - position).normalize_and_length();
        let (is_near, role) = (reach.is_some_and(|reach| is_near(now, reach)), walker.body().role);
        let is_barred =
            !is_near && (reach.is_none() || walker.touches(Touching::ENEMY) || walker.reason() == Reason::Barred);
        let wait = |reason| {
            (
                Some(Intent { pace: 0.0, ..intent }.through(position + heading * FORESIGHT * radius, reason)),
                Stance::Waiting,
            )
        };
        let is_going_its_way = |it: &Stand| it.heading.dot(heading) > NARROW * it.heading.length();
        // Deep in a crowd that waits, pressing on would only pack it tighter.
        let waits_too = |(_, it): &(Vec2, Stand)| {
            it.role.stance == Stance::Waiting && it.role.vies_with(role) && is_going_its_way(it)
        };
        if reach.is_some()
            && !is_barred
            && walker.is_hemmed_in()
            && stands.near(walker, position, radius).any(waits_too)
        {
            return wait(Reason::AwaitingRoom);
        }
        self.distance = if reach.is_none() { now.left() } else { self.distance };
        let ranges_widely = (self.has_claim() || is_barred) && recovery::is_trying(now.journey);
        let (length, least) = if ranges_widely { (FORESIGHT * radius, WIDE) } else { (STEP * radius, NARROW) };
        let bars = |place: Vec2, it: &Stand| {
            if it.is_claim {
                return ranges_widely && it.role.vies_with(role) && it.distance < place.distance(position);
            }
            let is_companion = reach.is_some() && it.role.target == role.target;
            let is_in_line = it.role.vies_with(role) || it.role.target == Target::None;
            // Nobody waits for one who is further back, so no two wait for each other.
            let is_ahead = (it.distance, it.id) < (self.distance, walker.id())
                && (is_companion || is_in_line && is_going_its_way(it));
            it.role.is_enemy_of(role)
                || is_near && it.holds_out_against(walker)
                || is_ahead && (it.role.stance == Stance::Waiting || is_companion && !self.has_claim())
        };
        let is_moving = now.journey.assignment.order().is_some_and(Order::is_moving);
        let obstacles = Obstacles::new(now, length, reach.filter(|_| !is_moving), stands, bars);
        let way = obstacles.way_round(now, heading, length.min(distance), self.side, least);
        self.side = way.map_or(0, |way| way.1);
        let is_closing = |reach: &Reach| reach.gap(position) < CLOSING_SECONDS * intent.pace + radius;
        match way {
            None => wait(if is_barred { Reason::Barred } else { Reason::AwaitingRoom }),
            Some((_, 0)) if now.journey.ahead().len() == 1 && reach.is_some_and(is_closing) => {
                (Some(intent), Stance::Closing)
            }
            Some((_, 0)) => (None, Stance::Free),
            Some((aim, _)) => {
                (Some(intent.through(aim, Reason::GoingRound)), if is_near { Stance::Closing } else { Stance::Free })
            }
        }
    }
}
