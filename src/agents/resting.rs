//! An agent with nowhere to go makes way, returns to its place once it is left in peace, and
//! then falls asleep.

use bevy::prelude::*;

use super::Outcome;
use super::right_of_way::stands_in_single_file;
use super::survey::{Note, Survey};
use super::walker::{Home, Mode};
use crate::avoidance::Meets;

/// How many times more readily it gives way than a walker.
const MEEKNESS: f32 = 40.0;
/// Seconds of peace before it goes back, or to sleep.
const CALM_SECONDS: f32 = 0.5;
/// After this many tries with no walker about, its place must be taken, and it stays where it is.
const MOST_RETURNS: u8 = 6;
/// Seconds between a blocked agent's looks for another way.
const RETRY_SECONDS: f32 = 1.0;

impl Survey<'_> {
    pub fn rest(&mut self, elapsed: f32) {
        let at_peace = self.walker.step.velocity == Vec2::ZERO && !self.meets(Meets::WALKER);
        let (walker, journey) = (&mut *self.walker, &mut *self.journey);
        (walker.aim, walker.give) = (walker.position, journey.lightness * MEEKNESS);
        if let (Some(home), Some(group)) = (&mut journey.home, self.outlook.groups.get(walker.group)) {
            home.leash = home.leash.max(group.pack_radius());
        }
        if self.regular && walker.settled && stands_in_single_file(self.planner.floor(), walker) {
            self.notes.push(Note::Petition);
        }
        let blocked = journey.order.as_ref().is_some_and(|order| order.outcome == Some(Outcome::Blocked));
        if blocked && journey.route_age > RETRY_SECONDS {
            journey.route_age = 0.0;
            self.notes.push(Note::TryAgain);
        }
        journey.timer = if at_peace { journey.timer + elapsed } else { 0.0 };
        if journey.timer < CALM_SECONDS || journey.pending.is_some() || blocked {
            return;
        }
        let here = Home { place: walker.position, leash: Home::PLAY * walker.radius, returns: 0 };
        let home = journey.home.get_or_insert(here);
        let out = home.place.distance(walker.position);
        if out > home.leash {
            // One that touches its own group is only a little way out, and not worth stirring the pack for.
            let in_the_pack = walker.step.meets.contains(Meets::SETTLED) && out < home.leash * 1.1;
            if home.returns < if in_the_pack { 1 } else { MOST_RETURNS } {
                home.returns += 1;
                return self.notes.push(Note::GoHome);
            }
            *home = if in_the_pack {
                Home { leash: out + here.leash, ..*home }
            } else {
                Home { returns: home.returns, ..here }
            };
        }
        if !walker.chasing {
            walker.mode = Mode::Asleep;
        }
    }
}
