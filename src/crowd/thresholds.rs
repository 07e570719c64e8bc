//! Waiting at a link for one's turn, and at a door for it to open.
//!
//! Those who near a link report in each round of steering updates. In the next, each knows how far from its end to
//! stand: the first on the end itself, and the others in a file behind. The two sides take turns.

use std::collections::BTreeMap;

use bevy::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::traffic::Jams;
use super::{Situation, way};
use crate::agent::{Intent, Reason, Walker};
use crate::grid::{Floor, Link, LinkId};
use crate::world::Company;

/// A queue begins this many cells from its link.
const LONGEST_QUEUE: f32 = 64.0;
/// In radii: from one in a file to the next, and the room that is left for those who come the other way.
const SPACING: f32 = 2.5;
const LANDING: f32 = 3.5;
/// Beyond this many, a file widens.
const SINGLE_FILE: f32 = 9.0;
/// A side's turn lasts for this many times the link's capacity.
const TURN: u32 = 3;
/// How many spots ahead it looks for a passage.
const FORESIGHT: usize = 6;
/// The time over which a walker slows down to wait.
const SLOWING_SECONDS: f32 = 0.4;
/// One in this many, at the tail of a queue, looks for another way if it will lose more than some cells.
const DOUBTERS: usize = 8;
const WORTH_A_LOOK: f32 = 4.0;

/// One end of a link.
#[derive(Clone, Copy, Debug)]
pub(crate) struct End {
    pub link: LinkId,
    /// 0 at its start, and 1 at its other end.
    side: usize,
}

impl End {
    /// The one at a place or, if `is_far`, the other.
    pub fn at(link: LinkId, place: Vec2, is_far: bool, floor: &Floor) -> Option<(Self, Link)> {
        let terms = floor.link(link)?;
        let is_at_start = place.distance(floor.centre(terms.from)) <= place.distance(floor.centre(terms.to));
        Some((Self { link, side: usize::from(is_at_start == is_far) }, terms))
    }
}

/// One who has reported.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Comer {
    id: u32,
    company: Company,
    distance: f32,
    radius: f32,
    speed: f32,
    is_waiting: bool,
}

#[derive(Clone, Serialize, Deserialize)]
struct Queue {
    terms: Link,
    comers: [Vec<Comer>; 2],
    /// The side whose turn it is, if both want one, and how many have gone in that.
    turn: Option<usize>,
    served: u32,
    /// How many are on the link from each side, and the least time that any has left.
    riders: [u32; 2],
    soonest: f32,
}

/// Where one who waits is to stand.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Place {
    link: LinkId,
    distance: f32,
    /// How far it must keep from the end, even by going back.
    clearance: f32,
    /// Whether it has to stay out of a passage, which others may need to come down.
    keeps_out: bool,
    has_doubts: bool,
}

#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub(crate) struct LinkQueues {
    queues: BTreeMap<(u16, LinkId), Queue>,
    places: FxHashMap<u32, Place>,
}

/// The next link on a walker's route, if that is near: its id, where it is entered, and the way to there.
#[inline]
pub(crate) fn link_ahead(&Situation { walker, journey, .. }: &Situation) -> Option<(LinkId, Vec2, f32)> {
    let hop = journey
        .route()
        .hops
        .iter()
        .find(|hop| hop.waypoint >= journey.corridor.next())
        .filter(|hop| hop.link != LinkId::SEAM)?;
    let walk = |(from, length): (Vec2, f32), &to: &Vec2| {
        Some((to, length + from.distance(to))).filter(|&(_, length)| length < LONGEST_QUEUE)
    };
    let (entry, distance) = journey.corridor.ahead_on_foot().iter().try_fold((walker.position(), 0.0), walk)?;
    Some((hop.link, entry, distance))
}

/// Slows down so as to stop after some distance, unless that is still far off.
fn wait_after(distance: f32, intent: Intent, reason: Reason) -> Option<Intent> {
    let pace = distance.max(0.0) / SLOWING_SECONDS;
    (pace < intent.pace).then_some(Intent { pace, reason, ..intent })
}

/// For a walker before a door that is shut.
#[inline]
pub(crate) fn await_door(&Situation { walker, floor, intent, .. }: &Situation) -> Option<Intent> {
    let (position, apart) = (walker.position(), 1.5 * walker.radius());
    let ahead = position.move_towards(intent.aim, apart + SLOWING_SECONDS * intent.pace);
    wait_after(floor.shut_door_along(position, ahead)? - apart, intent, Reason::AwaitingDoor)
}

impl LinkQueues {
    /// For a walker with a [link ahead](link_ahead), if it has to wait. It comes with whether to look for another way.
    pub fn propose(&self, now: &Situation, (link, entry, distance): (LinkId, Vec2, f32)) -> Option<(Intent, bool)> {
        let place = self.places.get(&now.walker.id()).filter(|place| place.link == link)?;
        let away = (now.walker.position() - entry).normalize_or(-now.walker.velocity().normalize_or(Vec2::X));
        let aside = [away, away.perp(), -away.perp(), -away].map(|way| entry + way * place.clearance);
        let aside = aside.into_iter().find(|&aside| distance < 0.8 * place.clearance && now.sees(aside));
        let intent = aside.map(|aside| now.intent.stopping_at(aside, Reason::AwaitingLink));
        let way = way::spots_along(now.floor, now.walker.position(), now.journey.corridor.ahead_on_foot());
        let first_narrow = way.take(FORESIGHT).position(|spot| now.floor.is_narrow(spot));
        let outside =
            first_narrow.filter(|&steps| place.keeps_out && steps > 0).map_or(f32::MAX, |steps| steps as f32 - 2.0);
        let intent =
            intent.or_else(|| wait_after(outside.min(distance - place.distance), now.intent, Reason::AwaitingLink))?;
        Some((intent, place.has_doubts))
    }

    fn queue(&mut self, zone: u16, link: LinkId, terms: Link) -> &mut Queue {
        let new = || Queue { terms, comers: default(), turn: None, served: 0, riders: [0; 2], soonest: 0.0 };
        let queue = self.queues.entry((zone, link)).or_insert_with(new);
        queue.terms = terms;
        queue
    }

    /// Riders are counted afresh in each tick.
    pub fn forget_riders(&mut self) {
        self.queues.values_mut().for_each(|queue| queue.riders = [0; 2]);
    }

    /// Counts one who has set out from an `end`, and has some `seconds` left.
    pub fn add_rider(&mut self, zone: u16, (end, terms): (End, Link), seconds: f32) {
        let queue = self.queue(zone, end.link, terms);
        let seconds = seconds.clamp(0.0, terms.seconds);
        queue.soonest = if queue.riders == [0; 2] { seconds } else { queue.soonest.min(seconds) };
        queue.riders[end.side] += 1;
    }

    pub fn add_comer(&mut self, walker: &Walker, (end, terms): (End, Link), distance: f32) {
        let is_waiting = walker.reason() == Reason::AwaitingLink;
        let (id, company, radius, speed) = (walker.id(), walker.company(), walker.radius(), walker.body().speed);
        self.queue(walker.zone(), end.link, terms).comers[end.side].push(Comer {
            id,
            company,
            distance,
            radius,
            speed,
            is_waiting,
        });
    }

    /// Lets a walker onto a link, if there is room and it is its side's turn.
    pub fn admit(&mut self, walker: &Walker, (end, terms): (End, Link)) -> bool {
        let queue = self.queue(walker.zone(), end.link, terms);
        let has_room = queue.riders[1 - end.side] == 0 && queue.riders[end.side] < terms.capacity;
        let is_admitted = has_room && queue.turn.is_none_or(|side| side == end.side);
        if is_admitted {
            queue.served += 1;
            queue.comers[end.side].retain(|comer| comer.id != walker.id());
            self.places.remove(&walker.id());
            self.add_rider(walker.zone(), (end, terms), terms.seconds);
        }
        is_admitted
    }

    /// Gives those who have reported their places, and has searches count the waiting.
    pub fn end_round(&mut self, jams: &mut Jams) {
        self.places.clear();
        self.queues.retain(|&(_, link), queue| {
            let comers = std::mem::take(&mut queue.comers).map(in_line);
            queue.pass_turn(&comers);
            let losses = [0, 1].map(|side| queue.line_up(link, side, &comers, &mut self.places));
            let worst = (0..2).filter_map(|side| Some((comers[side].last()?.company, losses[side])));
            if let Some((company, loss @ WORTH_A_LOOK..)) = worst.max_by(|a, b| a.1.total_cmp(&b.1)) {
                jams.add_queue(company, link, loss);
            }
            comers.iter().any(|side| !side.is_empty())
        });
    }
}

/// Each once, from the nearest.
fn in_line(mut comers: Vec<Comer>) -> Vec<Comer> {
    comers.reverse();
    comers.sort_by_key(|comer| comer.id);
    comers.dedup_by_key(|comer| comer.id);
    comers.sort_by_key(|comer| comer.distance.to_bits());
    comers
}

impl Queue {
    fn pass_turn(&mut self, comers: &[Vec<Comer>; 2]) {
        let is_there = |head: &Comer| head.is_waiting || head.distance < (LANDING + SPACING) * head.radius;
        let is_contested = self.terms.seconds > 0.0 && comers.iter().all(|side| side.first().is_some_and(is_there));
        let side = self.turn.unwrap_or(usize::from(self.riders[1] > 0));
        let is_over = self.served >= self.terms.capacity.saturating_mul(TURN);
        self.served = if is_contested && !is_over { self.served } else { 0 };
        self.turn = is_contested.then_some(if is_over { 1 - side } else { side });
    }

    /// Returns the cells that the last of a side could walk in the time that it will lose.
    fn line_up(&self, link: LinkId, side: usize, comers: &[Vec<Comer>; 2], places: &mut FxHashMap<u32, Place>) -> f32 {
        let (Link { seconds, capacity, .. }, count) = (self.terms, comers[side].len());
        let is_opposed = seconds > 0.0 && (self.riders[1 - side] > 0 || self.turn == Some(1 - side));
        let free = if is_opposed { 0 } else { capacity.saturating_sub(self.riders[side]) as usize };
        let mut loss = 0.0;
        for (nth, comer) in comers[side].iter().skip(free).enumerate() {
            let before = nth + nth.min(comers[1 - side].len());
            loss = (self.soonest + before as f32 * seconds / capacity as f32) * comer.speed - comer.distance;
            let clearance = if is_opposed { LANDING * comer.radius } else { 0.0 };
            let row = (nth + usize::from(free > 0)) as f32;
            let distance = clearance + SPACING * comer.radius * row.min((SINGLE_FILE * row).sqrt());
            let keeps_out = self.terms.two_way && (is_opposed || nth > 0);
            let has_doubts = loss > WORTH_A_LOOK && free + nth + count.div_ceil(DOUBTERS) >= count;
            // One that will find the link free by the time that it gets there has no need to stop.
            places.extend(
                (loss > 0.0 || is_opposed)
                    .then_some((comer.id, Place { link, distance, clearance, keeps_out, has_doubts })),
            );
        }
        loss
    }
}
