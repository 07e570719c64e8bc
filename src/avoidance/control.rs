//! Bodies that do more than walk: those that are steered, pushed or moved from outside, and vehicles.
//!
//! They are amended after the sort, so that a crowd without any never looks for them.

use glam::Vec2;

use super::driving::Vehicle;
use super::sort::Sorted;
use super::{Presence, walls};

/// What moves a body of its own accord.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Will {
    /// It steers for its desired velocity.
    Own,
    /// It makes for this velocity, and looks out for nobody.
    Steered(Vec2),
    /// Something else moves it so, whatever is in its way. Its step is none.
    Imposed(Vec2),
}

/// How much say a step has in a body's velocity.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Hold {
    #[default]
    Free,
    /// It sets out as the [guide](super::driving) says, and contacts have the last word.
    Guided,
    /// The same as it is told, and it shoves by weight alone.
    Forced,
    /// None. Contacts take it to stand still, and have its motion in their limits.
    Fixed,
}

/// What is special about one body in one step.
pub(crate) struct Control {
    /// These three find the body.
    pub id: u32,
    pub zone: u16,
    pub position: Vec2,
    pub will: Will,
    /// What pushes add.
    pub drift: Vec2,
    /// From its size and weight alone.
    pub inverse_mass: f32,
    pub vehicle: Option<Vehicle>,
}

/// A body that is not [free](Hold::Free), by rank.
#[derive(Clone, Copy)]
pub(super) struct Held {
    pub rank: u32,
    pub velocity: Vec2,
    /// How far it goes before it can have stopped.
    pub stopping: Vec2,
}

impl Control {
    /// How far its centre may get before it can have stopped.
    pub(super) fn reach(&self, seconds: f32) -> f32 {
        let (Will::Steered(own) | Will::Imposed(own)) = self.will else { return self.reach_at(self.drift, seconds) };
        self.reach_at(own + self.drift, seconds)
    }

    fn reach_at(&self, velocity: Vec2, seconds: f32) -> f32 {
        walls::top_speed(velocity.length(), seconds) * seconds + self.vehicle.as_ref().map_or(0.0, Vehicle::reach)
    }

    /// Gives the body of a rank its will. A vehicle's has yet to pass through its driver.
    pub(super) fn amend(&self, rank: usize, sorted: &mut Sorted, seconds: f32) {
        let (disc, traits) = (&mut sorted.discs[rank], &mut sorted.traits[rank]);
        match self.will {
            Will::Own if self.vehicle.is_some() => {}
            Will::Own => {
                disc.set_desired(disc.desired() + self.drift.clamp_length_max(walls::top_speed(f32::MAX, seconds)));
                traits.speed = traits.speed.max(disc.desired().length());
            }
            Will::Steered(velocity) | Will::Imposed(velocity) => {
                if velocity + self.drift != Vec2::ZERO {
                    (traits.presence, traits.group) = (Presence::Walking, 0);
                }
                disc.set_desired(velocity);
                disc.set_inverse_mass(self.inverse_mass);
                match (self.will, &self.vehicle) {
                    (Will::Imposed(_), _) => sorted.fix(rank, velocity, velocity * seconds),
                    (_, None) => sorted.force(rank, velocity + self.drift, seconds),
                    (_, Some(_)) => {}
                }
            }
        }
    }
}

impl Sorted {
    pub(super) fn find(&self, control: &Control) -> Option<usize> {
        self.near(control.position, 0.0, control.zone).find(|&rank| self.traits[rank].id == control.id)
    }

    pub(super) fn force(&mut self, rank: usize, velocity: Vec2, seconds: f32) {
        let (velocity, traits) =
            (velocity.clamp_length_max(walls::top_speed(f32::MAX, seconds)), &mut self.traits[rank]);
        traits.speed = traits.speed.max(velocity.length());
        self.discs[rank].set_desired(velocity);
        self.hold(rank, Hold::Forced, velocity, velocity * seconds);
    }

    pub(super) fn fix(&mut self, rank: usize, velocity: Vec2, stopping: Vec2) {
        self.discs[rank].set_inverse_mass(0.0);
        self.hold(rank, Hold::Fixed, velocity, stopping);
    }

    pub(super) fn hold(&mut self, rank: usize, hold: Hold, velocity: Vec2, stopping: Vec2) {
        self.traits[rank].hold = hold;
        if hold == Hold::Fixed {
            self.discs[rank].set_velocity(velocity);
        }
        self.held.push(Held { rank: rank as u32, velocity, stopping });
    }

    /// Those of some ranks that are held, once they are in order.
    pub(super) fn held_among(&self, ranks: std::ops::Range<usize>) -> &[Held] {
        let [start, end] =
            [ranks.start, ranks.end].map(|rank| self.held.partition_point(|it| (it.rank as usize) < rank));
        &self.held[start..end]
    }
}
