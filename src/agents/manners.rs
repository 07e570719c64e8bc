//! How a walker bends its course for the crowd: it waits its turn, keeps to its lane, takes corners
//! wide, bears right round a knot, and backs off from a deadlock.

use bevy::prelude::*;

use super::Walker;
use super::passages::{Lookout, Sample, may_have_passages};
use super::survey::{Note, SLIM, Survey};
use super::traffic;
use crate::avoidance::Touching;
use crate::grid::Area;

/// How far ahead a walker looks for passages, in cells.
const LOOK_AHEAD: usize = 9;
/// How near a single-file passage a walker asks for it, unless it is in a queue.
const ASKING_DISTANCE: usize = 5;
/// Seconds for which one who leaves a two-way passage goes before those who wait to enter.
const LEAVING_SECONDS: f32 = 1.4;
/// Seconds without progress that make a deadlock.
const DEADLOCK_SECONDS: f32 = 5.0;
/// In a deadlock, this share of the walkers steps back, and who does changes after this long.
const RELENTING_SHARE: f32 = 0.3;
const RELENTING_SECONDS: f32 = 1.5;
/// Seconds without progress that make a gridlock in cramped ground. Shunting cannot solve a dead
/// end, so right of way has the time between its tries.
const GRIDLOCK_SECONDS: f32 = 2.5;
const GRIDLOCK_INTERVAL: f32 = 6.0;
/// The widest that a corner is taken, in radii.
const WIDEST_BERTH: f32 = 24.0;
/// How far a walker that stands in a queue for a corner turns outwards, in radians.
const WIDENING: f32 = 0.6;
/// The crowding above which a walker that is held up bears right.
const KNOT: f32 = 2.5;
/// A crowd before a corner this near, in cells, is a queue rather than a knot.
const QUEUE_LENGTH: f32 = 60.0;

impl Survey<'_> {
    pub fn mind_the_crowd(&mut self, elapsed: f32) {
        let (mut samples, mut count) = ([Sample::default(); LOOK_AHEAD], 0);
        let mut lookout = Lookout::new(self.floor(), self.walker.position, self.journey);
        if may_have_passages(self.floor(), self.walker.position, LOOK_AHEAD) {
            for (slot, sample) in samples.iter_mut().zip(&mut lookout) {
                (*slot, count) = (sample, count + 1);
            }
        }
        let ahead = &samples[..count];
        let throat = traffic::throat(ahead);
        if let Some(throat) = throat.filter(|_| self.regular && !self.journey.homing) {
            traffic::announce(self.walker, ahead, throat, lookout, self.announcements);
        }
        self.ask_for_passage(ahead);
        self.watch_for_gridlock(elapsed);

        if let Some(place) = self.journey.standing().waiting_at {
            (self.walker.aim, self.walker.braking) = (place, true);
        } else if let Some(away) =
            self.outlook.traffic.room_wanted(self.walker).filter(|_| self.walker.step.crowding() > 1.0)
        {
            self.steer_for(self.walker.position + away);
        } else if self.relents(ahead) {
            self.steer_for(self.walker.position + ahead[0].heading.perp() / 2.0 - ahead[0].heading);
        } else if let Some(lane) = throat.and_then(|throat| self.lane(ahead, throat)) {
            self.steer_for(lane);
            if throat == Some(0) {
                self.journey.leaving = LEAVING_SECONDS;
            }
        } else {
            self.take_corner_wide(
                throat.and_then(|throat| ahead[throat].section).map_or(f32::MAX, |it| it.width() as f32),
            );
            if throat.is_none() && !self.journey.homing {
                self.bear_right();
            }
        }
    }

    fn ask_for_passage(&mut self, ahead: &[Sample]) {
        let in_a_queue = self.walker.step.crowding() > KNOT || self.journey.standing().waiting_at.is_some();
        let mut near = ahead
            .iter()
            .take(if in_a_queue { LOOK_AHEAD } else { ASKING_DISTANCE })
            .filter_map(|sample| sample.section);
        let single_file = near.any(|section| section.is_single_file(self.walker.radius));
        let mut standing = self.journey.standing();
        let waiting = standing.waiting_at.is_some();
        standing.admitted &= single_file;
        self.journey.set_standing(standing);
        if if single_file { self.regular || !standing.admitted && !waiting } else { waiting } {
            self.notes.push(Note::Petition);
        }
    }

    fn watch_for_gridlock(&mut self, elapsed: f32) {
        let Walker { position, radius, .. } = *self.walker;
        let spells = |stalled: f32| ((stalled + GRIDLOCK_INTERVAL - GRIDLOCK_SECONDS) / GRIDLOCK_INTERVAL) as u32;
        let is_wedged = || {
            self.meets(Touching::BYSTANDER)
                && self.floor().has_wall(Area::spanning(position - 2.0 * radius, position + 2.0 * radius))
        };
        if spells(self.journey.stalled) > spells(self.journey.stalled - elapsed)
            && (self.journey.standing().admitted || is_wedged())
        {
            self.notes.push(Note::Gridlock);
        }
    }

    /// In a deadlock each walker steps back now and then, which loosens the knot as shaking would.
    fn relents(&self, ahead: &[Sample]) -> bool {
        let clock = self.outlook.clock;
        let spell = || (clock.tick / clock.ticks(RELENTING_SECONDS)) as u32;
        let sections = ahead.iter().filter_map(|sample| sample.section);
        self.journey.stalled > DEADLOCK_SECONDS
            && self.walker.dice(spell()) < RELENTING_SHARE
            && (self.journey.standing().admitted || self.outlook.traffic.is_two_way(self.walker, sections))
    }

    /// Its lane in the throat or, if that is round a corner, in the first passage.
    fn lane(&self, ahead: &[Sample], throat: usize) -> Option<Vec2> {
        let (position, radius) = (self.walker.position, self.walker.radius);
        let first = ahead.iter().position(|sample| sample.section.is_some()).filter(|&first| first != throat);
        let lanes =
            [throat].into_iter().chain(first).filter_map(|index| self.outlook.traffic.lane(self.walker, ahead, index));
        let mut before_the_end = lanes.filter(|lane| self.journey.left(position) > lane.distance(position) + 1.0);
        // A step or two is worth taking even if it ends at a wall.
        before_the_end.find(|&lane| lane.distance(position) < 2.1 * radius || self.sees(lane))
    }

    /// A walker that is held up before a corner edges outwards, and one that is out there stays, so a
    /// stream widens until it can round the corner abreast.
    fn take_corner_wide(&mut self, room: f32) {
        let Walker { position, radius, pace, step, .. } = *self.walker;
        let in_company = step.crowding() > 0.5;
        let (&[corner, after, ..], true) = (self.journey.ahead(), in_company || self.journey.berth > 0.0) else {
            return;
        };
        let (towards, distance) = (corner - position).normalize_and_length();
        let before = self.journey.last_passed();
        let outward = towards.perp() * -(corner - before).perp_dot(after - corner).signum();
        let held_up = if step.crowding() > KNOT && room > WIDEST_BERTH * radius / 2.0 {
            (1.0 - step.velocity.length() / pace).max(0.0)
        } else {
            0.0
        };
        let drift = (step.velocity.normalize_or(towards).dot(outward) + held_up * WIDENING) * distance;
        let kept = if in_company { 0.95 } else { 0.5 };
        let widest = ((self.journey.berth + drift) / 2.0 * kept)
            .min(distance)
            .min(WIDEST_BERTH * radius)
            .min(room - 2.0 * radius);
        let mut berths =
            std::iter::successors(Some(widest), |berth| Some(berth / 2.0)).take_while(|&it| it > radius / 4.0);
        let open = |aim: Vec2| self.floor().is_clear(corner, aim, radius * SLIM) && self.sees(aim);
        let berth = berths.find(|&berth| open(corner + outward * berth) && !self.journey.is_nearing_link());
        self.journey.berth = berth.unwrap_or(0.0);
        if let Some(berth) = berth {
            self.steer_for(corner + outward * berth);
        }
    }

    /// Held up by a crowd on open ground, it bears right. A knot of walkers who all do so turns like
    /// a roundabout, and lets each out on the far side.
    fn bear_right(&mut self) {
        let Walker { position, aim, radius, pace, step, group, .. } = *self.walker;
        if step.crowding() <= KNOT {
            return;
        }
        let (towards, distance) = (aim - position).normalize_and_length();
        let held_up = 0.9 - step.velocity.dot(towards).max(0.0) / pace;
        let queueing = self.journey.ahead().len() > 1 && distance < QUEUE_LENGTH;
        // One that is stuck outside its group's disc does go round, to find room at the side.
        let near_pack = if self.journey.stalled > 0.5 { 1.0 } else { 2.0 };
        let gathering =
            self.outlook.groups.get(group).is_some_and(|it| self.journey.left(position) < near_pack * it.pack_radius());
        if held_up > 0.0 && distance > 8.0 * radius && !queueing && !gathering {
            let aside = position + (towards + towards.perp() * held_up * 2.0).normalize() * (6.0 * radius + pace / 2.0);
            if self.sees(aside) {
                self.steer_for(aside);
            }
        }
    }
}
