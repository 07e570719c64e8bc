//! Bodies with limits on how they turn and change speed.
//!
//! A step first asks what they would do without those, in a small crowd of the vehicles and their neighbours. That
//! *guide* takes a long step, so it slides round a contact well before it is reached. Each [`driver`] follows its
//! guide as closely as its limits allow, within the [`room`] in which it can still stop. Those on foot then take the
//! vehicles' motions as given.

mod driver;
mod room;

use glam::Vec2;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::control::{Control, Hold};
use super::sort::Sorted;
use super::threads::{Threads, for_each};
use super::{AvoidanceMode, Body, Crowd, Presence, Step, Surroundings};
use driver::Driver;
use room::{Braking, Room};

/// The length of the guide's step.
const FORESIGHT_SECONDS: f32 = 0.25;
/// The gap that it keeps between bodies, as a share of their radii. Vehicles that touch have no room to turn.
const CUSHION: f32 = 0.22;
/// On the backward stroke of a turn, it asks for room at this share of its speed, and is so many times firmer.
const BACKING: f32 = 0.5;
const FIRMNESS: f32 = 4.0;
/// One that has been unable to follow its guide for this long stands fast in it, so that the others back off.
const JAMMED_SECONDS: f32 = 1.0;
/// It is as good as still below this share of its speed, and this many radians a second.
const STILL: f32 = 0.02;
/// One on foot follows the guide if a vehicle makes for it across a gap of this share of their radii.
const SHOOED: f32 = 0.5;
/// How many vehicles make one piece of work for a thread.
const BATCH: usize = 64;

/// How a body gets along, which decides whether it has to face the way that it goes.
// Snapshots store it, so its variants keep their names and meanings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Drive {
    /// It can step sideways and backwards while it turns.
    #[default]
    Legs,
    /// It moves only along its facing, and pivots on the spot.
    Tracks,
    /// It moves only along its facing, on no tighter a circle than one of this radius, and reverses when it must.
    Wheels(f32),
}

/// What a vehicle carries from step to step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Chassis {
    pub facing: Vec2,
    /// Without any push.
    pub velocity: Vec2,
    guide: Vec2,
    /// On the backward stroke of a turn, the way that it turns to face.
    backing_for: Option<Vec2>,
    /// Seconds for which it has been unable to follow its guide.
    jammed: f32,
    /// How far turning to look one way has taken it.
    strayed: Vec2,
}

impl Chassis {
    /// How long it has been jammed after a step. Each stands fast for a time of its own, so that two take turns.
    fn jammed_after(self, next: Self, speed: f32, id: u32, seconds: f32) -> f32 {
        let is_still = next.velocity.length() < STILL * speed && next.facing.distance(self.facing) < STILL * seconds;
        let patience = JAMMED_SECONDS * (2.0 + (id % 7) as f32 / 2.0);
        let is_jammed = is_still && next.guide.length() > 2.0 * STILL * speed;
        if (is_jammed || self.jammed > JAMMED_SECONDS) && self.jammed < patience { self.jammed + seconds } else { 0.0 }
    }

    /// Going at a velocity that it did not choose.
    pub fn carried(facing: Vec2, velocity: Vec2) -> Self {
        Self { facing, velocity, guide: velocity, backing_for: None, jammed: 0.0, strayed: Vec2::ZERO }
    }
}

/// What a vehicle is about, beyond its desired velocity.
#[derive(Clone, Copy, Default)]
pub(crate) struct Course {
    /// The way to a point that it has to get to, and by how much it may miss that.
    pub aim: Option<(Vec2, f32)>,
    /// From which it can still brake for what lies ahead.
    pub top_speed: f32,
    /// The way to face when it stands.
    pub look: Option<Vec2>,
    /// Whether it is to turn that way now, where it stands.
    pub is_turning: bool,
    /// Whether it is only making way, and so need not turn round.
    pub may_back: bool,
}

/// In cells, seconds and radians.
#[derive(Clone, Copy)]
pub(crate) struct Vehicle {
    pub drive: Drive,
    pub acceleration: f32,
    pub turn_rate: f32,
    pub course: Course,
    pub chassis: Chassis,
    /// What it felt in the guide's step; `None` until it has had one.
    pub felt: Option<Step>,
}

impl Vehicle {
    /// About how far it goes before it can have stopped.
    pub(super) fn reach(&self) -> f32 {
        self.chassis.velocity.length_squared() / (2.0 * self.acceleration)
    }
}

/// A direction, turned towards another by at most some radians. With no trigonometry, it turns a little less.
pub(crate) fn turned(from: Vec2, towards: Vec2, most: f32) -> Vec2 {
    let Some(towards) = towards.try_normalize() else { return from };
    // Tangents of half the angles.
    let (needed, most) = (from.perp_dot(towards) / (1.0 + from.dot(towards)).max(0.0), (most / 2.0).min(1e6));
    if needed.abs() <= most {
        return towards;
    }
    let tangent = if needed < 0.0 { -most } else { most };
    from.rotate(Vec2::new(1.0 - tangent * tangent, 2.0 * tangent)).normalize()
}

/// A vehicle in a step.
struct Member<'a> {
    rank: usize,
    control: &'a mut Control,
    neighbours: SmallVec<u32, 32>,
    stopping: Vec2,
}

/// The working memory of vehicles' steps.
#[derive(Default)]
pub(super) struct Drivers {
    guide: Crowd,
    bodies: Vec<Body>,
    /// For each rank, its place among those, and how it brakes if it is a vehicle.
    slots: Vec<(u32, Option<Braking>)>,
}

impl Drivers {
    /// Settles the motion of some vehicles, each with its rank.
    pub fn drive<'a>(
        &mut self,
        vehicles: impl Iterator<Item = (usize, &'a mut Control)>,
        sorted: &mut Sorted,
        around: &Surroundings,
        threads: &dyn Threads,
    ) {
        let member = |(rank, control)| Member { rank, control, neighbours: SmallVec::new(), stopping: Vec2::ZERO };
        let mut members: Vec<Member> = vehicles.map(member).collect();
        find_neighbours(&mut members, sorted, around, threads);
        self.enlist(&members, sorted, around.seconds);
        let long_step = Surroundings { seconds: FORESIGHT_SECONDS.max(around.seconds), ..*around };
        self.guide.set_cushion(CUSHION);
        self.guide.step(&self.bodies, &long_step, threads);

        let (this, seen) = (&*self, &*sorted);
        for_each(threads, members.chunks_mut(BATCH), |members| {
            members.iter_mut().for_each(|member| this.follow_guide(member, seen, around));
        });
        for Member { rank, control, stopping, .. } in &members {
            let velocity = control.vehicle.map_or(Vec2::ZERO, |it| it.chassis.velocity);
            match control.drift {
                Vec2::ZERO => sorted.fix(*rank, velocity, *stopping),
                drift => sorted.force(*rank, velocity + drift, around.seconds),
            }
        }
        members.iter().for_each(|member| self.shoo(member, sorted));
    }

    /// Copies the vehicles and their neighbours for the guide.
    fn enlist(&mut self, members: &[Member], sorted: &Sorted, seconds: f32) {
        self.bodies.clear();
        self.slots.clear();
        self.slots.resize(sorted.len(), (u32::MAX, None));
        for (member, vehicle) in members.iter().filter_map(|it| Some((it, it.control.vehicle.as_ref()?))) {
            let mut body = Body { velocity: vehicle.chassis.guide, ..sorted.body(member.rank) };
            if vehicle.chassis.backing_for.is_some() && !vehicle.course.is_turning {
                body.desired = vehicle.chassis.facing * -body.desired.length() * BACKING;
                body.inverse_mass /= FIRMNESS;
            }
            if vehicle.chassis.jammed > JAMMED_SECONDS {
                (body.velocity, body.desired, body.inverse_mass) = (Vec2::ZERO, Vec2::ZERO, 0.0);
                body.presence = Presence::Walking;
            }
            self.slots[member.rank] = (self.bodies.len() as u32, Some(Braking::of(vehicle, body.speed, seconds)));
            self.bodies.push(body);
        }
        for &rank in members.iter().flat_map(|member| &member.neighbours) {
            if self.slots[rank as usize].0 == u32::MAX {
                self.slots[rank as usize].0 = self.bodies.len() as u32;
                self.bodies.push(sorted.body(rank as usize));
            }
        }
    }

    fn guide_of(&self, rank: usize) -> Step {
        self.guide.step_of(self.slots[rank].0 as usize).unwrap_or_default()
    }

    fn follow_guide(&self, member: &mut Member, sorted: &Sorted, around: &Surroundings) {
        let (Some(vehicle), Some(braking)) = (&mut member.control.vehicle, self.slots[member.rank].1) else { return };
        let (disc, traits, guide) =
            (&sorted.discs[member.rank], &sorted.traits[member.rank], self.guide_of(member.rank));
        let mut room = Room::new(disc, braking);
        for other in member.neighbours.iter().map(|&rank| rank as usize) {
            room.keep_off(&sorted.discs[other], self.slots[other].1);
        }
        around
            .floor_of(traits)
            .into_iter()
            .for_each(|floor| room.keep_off_walls(floor, sorted.on_floor(member.rank).position()));
        (vehicle.chassis.guide, vehicle.felt) = (guide.velocity, Some(guide));
        let (wish, radius, speed) = (disc.desired(), disc.radius(), traits.speed);
        let driver = Driver { vehicle, room: &room, wish, radius, speed, seconds: around.seconds };
        let (last, next) = (vehicle.chassis, driver.drive());
        vehicle.chassis = Chassis { jammed: last.jammed_after(next, speed, traits.id, around.seconds), ..next };
        // A wall may have come where it can no longer stop.
        if let Some(floor) = around.floor_of(traits) {
            super::walls::stop_short(
                floor,
                &sorted.on_floor(member.rank),
                around.seconds,
                &mut vehicle.chassis.velocity,
            );
        }
        member.stopping = braking.distance_from(vehicle.chassis.velocity);
    }

    /// A vehicle never touches those on foot, so they have to go as if it pushed them.
    fn shoo(&self, member: &Member, sorted: &mut Sorted) {
        let disc = sorted.discs[member.rank];
        for rank in member.neighbours.iter().map(|&rank| rank as usize) {
            let (other, is_free) = (&sorted.discs[rank], sorted.traits[rank].hold == Hold::Free);
            let (offset, touching) = (other.position() - disc.position(), other.radius() + disc.radius());
            let is_near = offset.length() < (1.0 + SHOOED) * touching + member.stopping.length();
            if is_free && is_near && offset.dot(disc.desired()) > 0.0 && other.inverse_mass() > 0.0 {
                sorted.hold(rank, Hold::Guided, self.guide_of(rank).velocity, Vec2::ZERO);
            }
        }
    }
}

fn find_neighbours(members: &mut [Member], sorted: &Sorted, around: &Surroundings, threads: &dyn Threads) {
    let longest = members.iter().map(|member| member.control.reach(around.seconds)).fold(0.0, f32::max);
    let members = if around.settings.mode == AvoidanceMode::None { &mut [] } else { members };
    for_each(threads, members.chunks_mut(BATCH), |members| {
        for Member { rank, control, neighbours, .. } in members {
            let (disc, tag, layout) = (&sorted.discs[*rank], sorted.traits[*rank].tag, &sorted.layout);
            let gap = (control.reach(around.seconds) + longest + 2.0 * layout.margin).max(layout.sight / 2.0);
            let is_near = |&other: &usize| {
                let reach = disc.radius() + sorted.discs[other].radius() + gap;
                disc.position().distance_squared(sorted.discs[other].position()) < reach * reach
                    && other != *rank
                    && sorted.meet(*rank, other)
            };
            let near = sorted.near(disc.position(), disc.radius() + layout.largest + gap, tag.zone());
            neighbours.extend(near.filter(is_near).map(|other| other as u32));
        }
    });
}

impl Sorted {
    fn body(&self, rank: usize) -> Body {
        let (disc, traits) = (&self.discs[rank], &self.traits[rank]);
        Body {
            position: disc.position(),
            velocity: disc.velocity(),
            recent_velocity: traits.recent_velocity,
            desired: disc.desired(),
            radius: disc.radius(),
            inverse_mass: disc.inverse_mass(),
            speed: traits.speed,
            id: traits.id,
            group: traits.group,
            floor: traits.floor,
            zone: traits.tag.zone(),
            layers: traits.tag.0 as u8,
            presence: if traits.presence == Presence::Asleep { Presence::Resting } else { traits.presence },
            storey: self.storey(rank),
            role: self.roles.get(rank).map(|it| it.1).unwrap_or_default(),
        }
    }
}
