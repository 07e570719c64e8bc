//! Resolves the contacts of one band of bodies, by projecting their velocities pair after pair, as
//! in Müller et al., "Position Based Dynamics" (2007).

use std::ops::Range;

use fearless_simd::Simd;
use glam::Vec2;

use super::contact::Contact;
use super::control::{Held, Hold};
use super::lanes::LANES;
use super::sort::Sorted;
use super::walls::{self, WallContact};
use super::{AvoidanceMode, Step, Surroundings};

/// This many bodies in a row are ruled clear of walls at once.
const WALL_BATCH: usize = 8;
const MOST_FIRMINGS: usize = 4;
const MOST_BRAKINGS: usize = 12;
/// A body turns back at no more than this share of its speed, until it has lately gone under half that,
/// and so can neither shiver nor shuffle.
const CREEP: f32 = 0.09;
/// A body with nowhere to go stands still below this share of its speed.
const STILL: f32 = 0.02;

#[derive(Default)]
pub(super) struct Band {
    pub ranks: Range<usize>,
    pub deepest: f32,
    unsettled: bool,
    /// The ranks that may touch, until they are made contacts.
    pairs: Vec<[u32; 2]>,
    /// Numbered from the start of the band.
    inner: Vec<Contact>,
    /// With bodies of other bands, by rank. One thread solves all of these, between rounds.
    seams: Vec<Contact>,
    walls: Vec<WallContact>,
}

impl Band {
    pub fn clear(&mut self, ranks: Range<usize>) {
        (self.ranks, self.deepest, self.unsettled) = (ranks, 0.0, true);
        self.pairs.clear();
        self.inner.clear();
        self.seams.clear();
        self.walls.clear();
    }

    #[inline(always)]
    pub fn add_ordinary(&mut self, sorted: &Sorted, a: usize, b: usize) {
        if !sorted.layout.has_large()
            || sorted.discs[a].radius().max(sorted.discs[b].radius()) <= sorted.layout.ordinary
        {
            self.pairs.push([a as u32, b as u32]);
        }
    }

    /// A large body has more contacts than a list of neighbours holds, and further off.
    pub fn add_large_bodies(&mut self, sorted: &Sorted, around: &Surroundings) {
        let layout = &sorted.layout;
        if !layout.has_large() || around.settings.mode == AvoidanceMode::None {
            return;
        }
        for a in self.ranks.clone().filter(|&a| sorted.discs[a].radius() > layout.ordinary) {
            let (disc, traits) = (&sorted.discs[a], &sorted.traits[a]);
            for b in sorted.near(disc.position(), 2.0 * disc.radius() + layout.margin, traits.tag.zone()) {
                let other = &sorted.discs[b];
                let reach = disc.radius() + other.radius() + layout.margin;
                let near = disc.position().distance_squared(other.position()) < reach * reach;
                if near && (other.radius(), b) < (disc.radius(), a) && sorted.meet(a, b) {
                    self.pairs.push([a as u32, b as u32]);
                }
            }
        }
    }

    /// One that is held may go further than the others allow for.
    pub fn add_fast_bodies(&mut self, sorted: &Sorted, around: &Surroundings) {
        let margin = sorted.layout.margin;
        let held = sorted.held_among(self.ranks.clone()).iter().filter(|_| around.settings.mode != AvoidanceMode::None);
        for &Held { rank, stopping, .. } in held.filter(|it| it.stopping.length() > margin / 2.0) {
            let (disc, tag) = (&sorted.discs[rank as usize], sorted.traits[rank as usize].tag);
            // The other may be coming as fast.
            let gaps = margin..margin + 2.0 * stopping.length();
            for other in sorted.near(disc.position(), disc.radius() + sorted.layout.largest + gaps.end, tag.zone()) {
                let (offset, theirs) = (sorted.discs[other].position() - disc.position(), &sorted.traits[other]);
                let gap = offset.length() - disc.radius() - sorted.discs[other].radius();
                let may_move = theirs.hold != Hold::Fixed || sorted.traits[rank as usize].hold != Hold::Fixed;
                if may_move && gaps.contains(&gap) && offset.dot(stopping) > 0.0 && sorted.meet(rank as usize, other) {
                    self.pairs.push([rank, other as u32]);
                }
            }
        }
    }

    /// Undoes the steering of those that are held, and has the contacts allow for them.
    pub fn apply_holds(&mut self, sorted: &Sorted, seconds: f32, velocities: &mut [Vec2]) {
        if sorted.held.is_empty() {
            return;
        }
        for &Held { rank, velocity, .. } in sorted.held_among(self.ranks.clone()) {
            let is_fixed = sorted.traits[rank as usize].hold == Hold::Fixed;
            velocities[rank as usize - self.ranks.start] = if is_fixed { Vec2::ZERO } else { velocity };
        }
        self.inner.iter_mut().for_each(|contact| contact.allow_for_holds(sorted, self.ranks.start, seconds));
        self.seams.iter_mut().for_each(|contact| contact.allow_for_holds(sorted, 0, seconds));
    }

    /// Turns pairs into contacts, in order: `all` of them, or only whole vectors.
    #[cfg_attr(whole_kernels, inline(always))]
    pub fn make_contacts<S: Simd>(&mut self, simd: S, sorted: &Sorted, seconds: f32, all: bool) {
        let Self { ranks, deepest, pairs, inner, seams, .. } = self;
        let count = if all { pairs.len() } else { pairs.len() / LANES * LANES };
        for pairs in pairs[..count].chunks(LANES) {
            *deepest = deepest.max(Contact::between(simd, sorted, pairs, seconds, |mut contact| {
                if ranks.contains(&(contact.b as usize)) {
                    (contact.a, contact.b) = (contact.a - ranks.start as u32, contact.b - ranks.start as u32);
                    inner.push(contact);
                } else {
                    seams.push(contact);
                }
            }));
        }
        pairs.drain(..count);
    }

    pub fn add_walls(&mut self, sorted: &Sorted, around: &Surroundings) {
        let (discs, traits) = (&sorted.discs[self.ranks.clone()], &sorted.traits[self.ranks.clone()]);
        for (first, (discs, traits)) in
            (0..).step_by(WALL_BATCH).zip(discs.chunks(WALL_BATCH).zip(traits.chunks(WALL_BATCH)))
        {
            if sorted.storeys.is_empty() && walls::are_far_from(discs, traits, around) {
                continue;
            }
            for (index, traits) in (first..).zip(traits) {
                if let Some(floor) = around.floor_of(traits) {
                    let disc = sorted.on_floor(self.ranks.start + index as usize);
                    walls::find(floor, &disc, traits.speed, around.seconds, index, &mut self.walls);
                }
            }
        }
    }

    /// Sweeps there and back, so that a push travels a long way in either direction. Only a press
    /// needs that done again and again.
    pub fn solve(&mut self, velocities: &mut [Vec2]) {
        if self.unsettled {
            self.inner.iter().for_each(|contact| _ = contact.solve(velocities));
            self.solve_walls(velocities);
            self.unsettled = sweep(self.inner.iter().rev(), |contact| contact.solve(velocities));
            self.solve_walls(velocities);
        }
    }

    fn solve_walls(&self, velocities: &mut [Vec2]) {
        self.walls.iter().for_each(|wall| wall.solve(&mut velocities[wall.body as usize]));
    }

    pub fn solve_seams(&self, velocities: &mut [Vec2]) {
        self.seams.iter().chain(self.seams.iter().rev()).for_each(|contact| _ = contact.solve(velocities));
        self.seams.iter().for_each(|contact| _ = contact.firm_up(velocities));
    }

    /// Applies the limits that nothing may break, and fills in the steps. Each part keeps what the
    /// ones before it achieved, since after the walls velocities are only ever shortened.
    pub fn finish(&self, sorted: &Sorted, around: &Surroundings, velocities: &mut [Vec2], steps: &mut [Step]) {
        let bodies = || sorted.discs[self.ranks.clone()].iter().zip(&sorted.traits[self.ranks.clone()]);
        for _ in 0..MOST_FIRMINGS {
            if !sweep(self.inner.iter(), |contact| contact.firm_up(velocities)) {
                break;
            }
            self.solve_walls(velocities);
        }
        for ((disc, traits), velocity) in bodies().zip(velocities.iter_mut()) {
            let creep = traits.speed * CREEP;
            let reverses = |before: Vec2| velocity.dot(before) < 0.0 && before.length_squared() > creep * creep;
            let turns_back = reverses(disc.velocity()) || reverses(traits.recent_velocity * 2.0);
            *velocity = velocity.clamp_length_max(if turns_back && traits.hold != Hold::Forced {
                creep * 0.99
            } else {
                walls::top_speed(traits.speed, around.seconds)
            });
            if disc.desired() == Vec2::ZERO
                && velocity.length_squared() < (STILL * traits.speed) * (STILL * traits.speed)
            {
                *velocity = Vec2::ZERO;
            }
        }
        for walls in self.walls.chunk_by(|a, b| a.body == b.body) {
            walls::enforce(walls, &mut velocities[walls[0].body as usize]);
        }
        self.brake(velocities, steps);
        report_touches(&self.inner, steps);
    }

    /// Holds the contacts to their hard limits, and writes the steps. One body's braking can leave
    /// the next too fast, so it sweeps to and fro until none is.
    pub fn brake(&self, velocities: &mut [Vec2], steps: &mut [Step]) {
        for _ in 0..MOST_BRAKINGS {
            if !sweep(self.inner.iter(), |contact| contact.brake(velocities))
                || !sweep(self.inner.iter().rev(), |contact| contact.brake(velocities))
            {
                break;
            }
        }
        steps.iter_mut().zip(velocities).for_each(|(step, velocity)| step.velocity = *velocity);
    }

    /// Reports the ranks that it has slowed.
    pub fn brake_seams(&self, velocities: &mut [Vec2], mut braked: impl FnMut(usize)) {
        for contact in self.seams.iter().filter(|contact| contact.brake(velocities)) {
            braked(contact.a as usize);
            braked(contact.b as usize);
        }
    }

    pub fn report_seams(&self, steps: &mut [Step]) {
        report_touches(&self.seams, steps);
    }
}

/// Applies `act` to every contact, and says whether it changed any.
#[inline]
fn sweep<'a>(contacts: impl Iterator<Item = &'a Contact>, mut act: impl FnMut(&Contact) -> bool) -> bool {
    contacts.fold(false, |changed, contact| act(contact) | changed)
}

/// Tells bodies whom they touch.
fn report_touches(contacts: &[Contact], steps: &mut [Step]) {
    for contact in contacts {
        for (body, touching) in [contact.a, contact.b].into_iter().zip(contact.touching) {
            steps[body as usize].touching |= touching;
        }
    }
}
