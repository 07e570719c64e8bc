//! An agent with nowhere to go makes way, returns to its place once it is left in peace, and
//! then falls asleep.

use bevy::prelude::*;

use super::Outcome;
use super::groups::Group;
use super::journey::Home;
use super::single_file::stands_in_single_file;
use super::survey::{Note, Survey};
use super::walker::Mode;
use crate::avoidance::Touching;

/// How many times more readily it gives way than a walker.
const MEEKNESS: f32 = 40.0;
/// Seconds of peace before it goes back, or to sleep.
const CALM_SECONDS: f32 = 0.5;
/// And so much more for each sortie, so that in the end whoever it made room for gets in first.
const SORTIE_SECONDS: f32 = 1.0;
const LONGEST_CALM: f32 = 6.0;
/// After this many tries with no walker about, its place must be taken, and it stays where it is.
const MOST_RETURNS: u8 = 5;
/// There, everybody who goes home puts others out.
const MOST_RETURNS_IN_SINGLE_FILE: u8 = 16;
/// The share of their pace at which a group closes ranks, and the longest that it does so.
const CLOSING_PACE: f32 = 0.4;
const CLOSING_SECONDS: f32 = 6.0;
/// The longest that one stays awake for the rest of its group, to close ranks with them.
const GATHERING_SECONDS: f32 = 30.0;
/// Seconds between a blocked agent's looks for another way.
const RETRY_SECONDS: f32 = 1.0;

impl Survey<'_> {
    /// Once all of a group are there, they edge towards the goal for a moment, which closes the
    /// hollows in the pack. Says whether it is doing so.
    fn close_ranks(&mut self) -> bool {
        let (walker, clock) = (&mut *self.walker, self.outlook.clock);
        let (Some(home), Some(group)) = (&mut self.journey.home, self.outlook.groups.get(walker.group)) else {
            return false;
        };
        let pace = walker.pace * CLOSING_PACE;
        let seconds = (group.pack_radius() / pace).min(CLOSING_SECONDS);
        let closing = group.gathered_since().is_some_and(|since| clock.tick < since + clock.ticks(seconds))
            && self.journey.order.as_ref().is_some_and(|order| order.range == 0.0);
        if closing {
            (walker.aim, walker.braking) = (home.place, false);
            let out = home.place.distance(walker.position);
            walker.pace = pace.min(out).max(pace / 100.0);
            // This is as near as the pack lets it get, so walking home afterwards would only stir it.
            if walker.step.touching.contains(Touching::SETTLED) {
                home.leash = home.leash.max(out + Home::PLAY * walker.radius);
            }
        }
        closing
    }

    pub fn rest(&mut self, elapsed: f32) {
        let at_peace = self.walker.step.velocity == Vec2::ZERO && !self.meets(Touching::WALKER) && !self.walker.shunted;
        let (walker, journey) = (&mut *self.walker, &mut *self.journey);
        (walker.aim, walker.give) = (walker.position, journey.lightness * MEEKNESS);
        if let (Some(home), Some(group)) = (&mut journey.home, self.outlook.groups.get(walker.group)) {
            home.leash = home.leash.max(group.pack_radius());
        }
        if self.close_ranks() {
            return;
        }
        let (walker, journey) = (&mut *self.walker, &mut *self.journey);
        let narrow = walker.settled && stands_in_single_file(self.planner.floor(), walker);
        if self.regular && narrow && !walker.shunted {
            self.notes.push(Note::Petition);
        }
        let blocked = journey.outcome() == Some(Outcome::Blocked);
        if blocked && journey.route_age > RETRY_SECONDS {
            journey.route_age = 0.0;
            self.notes.push(Note::TryAgain);
        }
        journey.timer = if at_peace { journey.timer + elapsed } else { 0.0 };
        let sorties = journey.home.as_ref().map_or(0, |home| home.sorties);
        let calm = CALM_SECONDS + (f32::from(sorties) * SORTIE_SECONDS).min(LONGEST_CALM);
        if journey.timer < calm || journey.pending.is_some() || blocked {
            return;
        }
        let here = Home::new(walker.position, Home::PLAY * walker.radius);
        let home = &mut **journey.home.get_or_insert_with(|| Box::new(here));
        let out = home.place.distance(walker.position);
        if out > home.leash {
            // One that touches its own group is as near as that lets it be, and not worth stirring it for.
            let in_the_pack = walker.step.touching.contains(Touching::SETTLED) && (narrow || out < home.leash * 1.1);
            let most_returns = if in_the_pack {
                1
            } else if narrow {
                MOST_RETURNS_IN_SINGLE_FILE
            } else {
                MOST_RETURNS
            };
            if home.returns < most_returns {
                home.returns += 1;
                return self.notes.push(Note::GoHome);
            }
            *home = if in_the_pack {
                Home { leash: out + here.leash, ..*home }
            } else {
                Home { returns: home.returns, ..here }
            };
        }
        let gathering = self.outlook.groups.get(walker.group).is_some_and(Group::is_gathering);
        if !walker.chasing && (!gathering || journey.timer > GATHERING_SECONDS) {
            (walker.mode, home.sorties) = (Mode::Asleep, 0);
        }
    }
}
