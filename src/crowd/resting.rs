//! An agent with nowhere to go makes way, returns to its place once it is left in peace, and
//! then falls asleep.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::groups::Group;
use super::{Groups, Situation};
use crate::agent::{Intent, Outcome, Reason, Walker};
use crate::avoidance::Touching;
use crate::grid::Floor;

/// How far, in radii, an agent may be nudged without going back.
const PLAY: f32 = 0.4;
/// The same for a vehicle on its own, which takes many moves to go a little way.
const VEHICLES_PLAY: f32 = 1.5;
/// How many times more readily it gives way than a walker.
const MEEKNESS: f32 = 40.0;
/// Seconds of peace before it goes back, or to sleep.
const CALM_SECONDS: f32 = 0.5;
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

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Rest {
    home: Option<Box<Home>>,
    /// Seconds for which it has been left in peace.
    calm: f32,
}

/// Where an agent that has stopped belongs.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Home {
    place: Vec2,
    /// How far from there it is content.
    leash: f32,
    /// How often it has lately set out to go back.
    returns: u8,
}

impl Home {
    fn new(place: Vec2, leash: f32) -> Self {
        Self { place, leash, returns: 0 }
    }
}

/// What a resting agent does next.
pub(crate) enum Wish {
    /// Its order was blocked, and the way may be open by now.
    TryAgain,
    GoHome,
    Sleep,
}

/// Whether it has to keep asking if anybody needs the place where it stands.
#[inline]
pub(crate) fn bars_the_way(now: &Situation) -> bool {
    !now.walker.life().is_ordered() && now.floor.is_narrow(now.floor.spot_at(now.walker.position()))
}

fn play(walker: &Walker) -> f32 {
    walker.radius()
        * if walker.body().is_a_vehicle && !walker.touches(Touching::COMPANION) { VEHICLES_PLAY } else { PLAY }
}

impl Rest {
    pub fn home(&self) -> Option<Vec2> {
        self.home.as_ref().map(|home| home.place)
    }

    #[inline]
    pub fn leash(&self) -> f32 {
        self.home.as_ref().map_or(0.0, |home| home.leash)
    }

    pub fn is_at_home(&self, walker: &Walker) -> bool {
        self.home.as_ref().is_none_or(|home| home.place.distance(walker.position()) <= home.leash + walker.radius())
    }

    pub fn forget_home(&mut self) {
        self.home = None;
    }

    /// Keeps its home on its own sheet, if that has it.
    pub(super) fn shift(&mut self, by: Vec2, floor: &Floor) {
        if let (Some(home), Some(storeys)) = (&mut self.home, floor.storeys()) {
            home.place = storeys.on_sheet_of(home.place + by, home.place).unwrap_or(home.place);
        }
    }

    /// It belongs wherever it stands.
    pub fn stay_here(&mut self, walker: &Walker) {
        self.home.iter_mut().for_each(|home| home.place = walker.position());
    }

    pub(super) fn settle(&mut self, walker: &Walker, place: Option<Vec2>, groups: &Groups) {
        let pack_radius = groups.get(walker.body().group).map_or(0.0, Group::pack_radius);
        let slack = if walker.body().is_a_vehicle { 0.0 } else { pack_radius / 8.0 };
        let leash = |place| (walker.position().distance(place) + play(walker) + slack).max(pack_radius);
        self.home = place.map(|place| Box::new(Home::new(place, leash(place))));
    }

    pub(super) fn disturb(&mut self) {
        self.calm = 0.0;
    }

    /// A walker has put it out, so its tries to get back do not count.
    #[inline]
    pub fn excuse_returns(&mut self) {
        self.home.iter_mut().for_each(|home| home.returns = 0);
    }

    /// It stands where it is, unless its group is closing ranks.
    pub fn propose(&mut self, now: &Situation, groups: &Groups) -> Intent {
        let (walker, body) = (now.walker, now.walker.body());
        let is_pushed = walker.touches(Touching::WALKER) && walker.velocity() != Vec2::ZERO;
        let meek = Intent { inverse_mass: body.inverse_mass * MEEKNESS, ..now.intent };
        let standing = meek.stopping_at(body.position, if is_pushed { Reason::SteppingAside } else { Reason::Resting });
        let (Some(home), Some(group)) = (&mut self.home, groups.get(body.group)) else { return standing };
        home.leash = home.leash.max(group.pack_radius());

        // Once all are there, they edge towards the goal for a moment, which closes the hollows in the pack.
        let pace = meek.pace * CLOSING_PACE;
        let ticks = now.clock.ticks((group.pack_radius() / pace).min(CLOSING_SECONDS));
        if group.gathered_since().is_none_or(|since| now.clock.tick >= since + ticks)
            || now.journey.assignment.order().is_none_or(|order| order.reach().is_some())
        {
            return standing;
        }
        let out = home.place.distance(body.position);
        // This is as near as the pack lets it get, so walking home afterwards would only stir it.
        if walker.touches(Touching::SETTLED) {
            home.leash = home.leash.max(out + play(walker));
        }
        Intent { pace: pace.min(out).max(pace / 100.0), ..meek }.through(home.place, Reason::ClosingRanks)
    }

    /// Counts the time for which it has been left in peace, unless it `is_moved` for others.
    pub fn wait(&mut self, now: &Situation, bars_the_way: bool, is_moved: bool, groups: &Groups) -> Option<Wish> {
        let &Situation { walker, journey, .. } = now;
        let at_peace = walker.velocity() == Vec2::ZERO && !walker.touches(Touching::WALKER) && !is_moved;
        self.calm = if at_peace { self.calm + now.elapsed } else { 0.0 };
        if journey.assignment.outcome() == Some(Outcome::Blocked) {
            return (journey.route_age() > RETRY_SECONDS).then_some(Wish::TryAgain);
        }
        if self.calm < CALM_SECONDS || journey.waiting_since().is_some() {
            return None;
        }
        let here = Home::new(walker.position(), play(walker));
        let home = &mut **self.home.get_or_insert_with(|| Box::new(here));
        let out = home.place.distance(walker.position());
        if out > home.leash {
            // One that touches its own group is as near as that lets it be, and not worth stirring it for.
            let in_the_pack = walker.touches(Touching::SETTLED) && (bars_the_way || out < home.leash * 1.1);
            let most_returns = match (in_the_pack, bars_the_way) {
                (true, _) => 1,
                (false, true) => MOST_RETURNS_IN_SINGLE_FILE,
                (false, false) => MOST_RETURNS,
            };
            if home.returns < most_returns {
                home.returns += 1;
                return Some(Wish::GoHome);
            }
            *home = if in_the_pack {
                Home { leash: out + here.leash, ..*home }
            } else {
                Home { returns: home.returns, ..here }
            };
        }
        let gathering = groups.get(walker.body().group).is_some_and(Group::is_gathering);
        let sleeps = !walker.is_chasing() && (!gathering || self.calm > GATHERING_SECONDS);
        sleeps.then_some(Wish::Sleep)
    }
}
