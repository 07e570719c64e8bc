//! What must hold in any game.

use bevy::prelude::*;
use throng::grid::{Floor, cell_of};
use throng::prelude::*;
use throng::{Journey, Reason, Walker};

use super::table::{Aim, Table};

/// How deep a body may be in a wall, of its radius, and in another, of the two radii.
const WALL_DEPTH: f32 = 0.05;
const OVERLAP: f32 = 0.15;

impl Table {
    pub fn fail(&self, agent: Entity, fault: &str) {
        let Self { seed, radius, speed, game, .. } = self;
        let (walker, journey) = (game.get::<Walker>(agent).unwrap(), game.get::<Journey>(agent).unwrap());
        let (state, reason, place, ahead) = (game.state(agent), walker.reason(), self.position(agent), journey.ahead());
        panic!(
            "seed {seed}: {fault}; {agent} is {state:?}, {reason:?} at {place:.2} before {ahead:.2?}; radius {radius}, speed {speed}, {} Hz; moves {:?}",
            game.rate,
            &self.log[self.log.len().saturating_sub(4)..]
        );
    }

    fn active(&self) -> impl Iterator<Item = Entity> {
        self.agents.iter().copied().filter(|&it| self.is_active(it) && self.game.state(it) != AgentState::Crossing)
    }

    fn is_frozen(&self, agent: Entity) -> bool {
        self.game.entity(agent).contains::<HoldPosition>() || self.game.entity(agent).contains::<Paused>()
    }

    fn is_wall(&self, agent: Entity, cell: IVec2) -> bool {
        let (grid, profile) = (self.grid(self.zone_of(agent)), &self.game.get::<Agent>(agent).unwrap().profile);
        let is_shut =
            grid.terrain(cell) == Terrain::WALL || grid.is_blocked(cell) || grid.lock(cell) & !profile.keys != 0;
        !grid.area().contains(cell) || is_shut && !profile.flies
    }

    fn wall_depth(&self, agent: Entity) -> f32 {
        let (centre, radius) = (self.position(agent), self.radius_of(agent));
        let walls = Area::spanning(centre - radius, centre + radius).cells().filter(|&cell| self.is_wall(agent, cell));
        walls.map(|cell| 1.0 - Area::cell(cell).distance(centre) / radius).fold(0.0, f32::max)
    }

    /// Those that it could bump into.
    fn company(&self, agent: Entity) -> impl Iterator<Item = Entity> {
        let layers = |it| self.game.get::<Agent>(it).unwrap().layers;
        self.active().filter(move |&it| {
            it != agent && self.zone_of(it) == self.zone_of(agent) && layers(it) & layers(agent) != 0
        })
    }

    fn overlap(&self, a: Entity, b: Entity) -> f32 {
        1.0 - self.position(a).distance(self.position(b)) / (self.radius_of(a) + self.radius_of(b))
    }

    pub fn excuse_the_caught(&mut self) {
        let caught: Vec<_> = self.agents.iter().copied().filter(|&it| self.wall_depth(it) > 0.0).collect();
        self.excused.extend(caught);
    }

    pub fn check_tick(&mut self) {
        // Its exit may be built over while it crosses.
        let crossing =
            self.agents.iter().filter(|&&it| self.game.get::<Walker>(it).unwrap().reason() == Reason::Crossing);
        let crossing: Vec<Entity> = crossing.copied().collect();
        self.excused.extend(&crossing);
        for agent in self.active().collect::<Vec<_>>() {
            match self.wall_depth(agent) {
                depth if depth < WALL_DEPTH / 5.0 && !crossing.contains(&agent) => _ = self.excused.remove(&agent),
                depth if depth > WALL_DEPTH && !self.excused.contains(&agent) => {
                    self.fail(agent, &format!("{depth:.2} deep in a wall"))
                }
                _ => {}
            }
        }
        for (agent, outcome) in self.game.take_outcomes() {
            self.blocked.extend((outcome == Outcome::Blocked).then_some(agent));
            if outcome == Outcome::Invalid || outcome == Outcome::Arrived && !self.has_arrived(agent) {
                self.fail(agent, &format!("falsely {outcome:?} for {:.2?}", self.goals(agent)));
            }
        }
    }

    /// In cells.
    fn goals(&self, agent: Entity) -> Vec<Vec2> {
        match &self.orders[&agent].0 {
            Aim::AnyOf(points) => points.iter().map(|&point| self.grid(self.zone_of(agent)).to_cells(point)).collect(),
            &Aim::Target(target) => {
                self.game.get_entity(target).is_ok().then(|| self.position(target)).into_iter().collect()
            }
        }
    }

    /// Whether it is at its goal, or joined to it by bodies that touch over open ground.
    fn has_arrived(&self, agent: Entity) -> bool {
        let (goals, (aim, range), grid) = (self.goals(agent), &self.orders[&agent], self.grid(self.zone_of(agent)));
        let sees = |a: Vec2, b: Vec2| (1..20).all(|step| !self.is_wall(agent, cell_of(a.lerp(b, step as f32 / 20.0))));
        // What a body walks in the ticks between two looks at its target.
        let play = self.radius + if matches!(aim, Aim::Target(_)) { 8.0 * self.speed / self.game.rate } else { 0.0 };
        // The first of a group stop at the far side of the disc that all of it will fill.
        let shares_a_goal =
            |other: &Entity| self.orders.contains_key(other) && self.goals(*other).iter().any(|it| goals.contains(it));
        let bulk: f32 = self.active().filter(shares_a_goal).map(|it| self.radius_of(it).powi(2)).sum();
        let play = play + 1.35 * bulk.sqrt();
        let is_there = |body: Entity, goal: Vec2| {
            let (place, reach) = (self.position(body), self.radius_of(body) + play);
            let touches_building =
                || Area::spanning(place - reach, place + reach).cells().any(|cell| !grid.is_free(cell));
            place.distance(goal) <= range + reach + 2.0 * self.radius
                && (*range > 0.0 || sees(place, goal) || self.is_wall(agent, cell_of(goal)))
                || match aim {
                    Aim::Target(target) => self.props.contains(target),
                    Aim::AnyOf(points) => points.len() > 1 && grid.is_blocked(cell_of(goal)),
                } && touches_building()
                    && place.distance(goal) < 0.5 * self.side as f32
        };
        let (mut pack, mut done) = (vec![agent], 0);
        while let Some(&body) = pack.get(done) {
            let joins =
                |&other: &Entity| self.overlap(body, other) > -1.0 && sees(self.position(body), self.position(other));
            pack.extend(self.company(body).filter(|it| !pack.contains(it)).filter(joins).collect::<Vec<_>>());
            done += 1;
        }
        goals.is_empty() || pack.into_iter().any(|body| goals.iter().any(|&goal| is_there(body, goal)))
    }

    /// The spots that it can get to, by flood fill.
    fn reach(&self, agent: Entity, floor: &Floor) -> Vec<IVec2> {
        let mut seen = bevy::platform::collections::HashSet::<IVec2>::new();
        let mut open = vec![floor.spot_at(self.position(agent))];
        while let Some(spot) = open.pop() {
            if floor.fits(spot) && seen.insert(spot) {
                open.extend([IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|step| spot + step));
            }
        }
        seen.into_iter().collect()
    }

    /// An agent that is not as it should be once the world has been left in peace, and how.
    pub fn unfinished(&self) -> Option<(Entity, String)> {
        let has_no_room = |agent| {
            self.game.get::<Walker>(agent).unwrap().reason() == Reason::AwaitingRoom
                && self.company(agent).any(|it| self.overlap(agent, it) > -1.0)
        };
        let is_busy = |it| self.is_active(it) && self.game.state(it).is_busy();
        let busy = self.agents.iter().find(|&&it| is_busy(it) && !self.blocked.contains(&it) && !has_no_room(it));
        busy.map(|&it| (it, "its order never ends".into()))
            .or_else(|| self.active().find_map(|it| Some((it, self.fault_at_rest(it)?))))
    }

    fn fault_at_rest(&self, agent: Entity) -> Option<String> {
        let state = self.game.state(agent);
        let overlaps = |other: &Entity| self.overlap(agent, *other) > OVERLAP;
        let (is_in_a_wall, is_in_a_body) =
            (self.wall_depth(agent) > WALL_DEPTH, self.company(agent).any(|it| overlaps(&it)));
        let is_cut_off = matches!(state, AgentState::Partial | AgentState::Unreachable);
        if state == AgentState::Blocked
            && !self.company(agent).any(|it| self.is_frozen(it) || self.overlap(agent, it) > -1.0)
        {
            return Some("nobody blocks it".into());
        }
        if self.is_frozen(agent) || !(is_in_a_wall || is_in_a_body || is_cut_off) {
            return None;
        }
        let description = self.game.get::<Agent>(agent).unwrap();
        let floor = Floor::new(self.grid(self.zone_of(agent)), self.radius_of(agent), &description.profile);
        let reach = self.reach(agent, &floor);
        // In a pocket there may be no room for all.
        let has_room =
            reach.len() as f32 > (3.0 * self.radius).powi(2).max(1.0) * (1 + self.company(agent).count()) as f32;
        if is_cut_off && self.goals(agent).iter().any(|&goal| reach.contains(&floor.spot_at(goal))) {
            Some(format!("it could get to {:.2?}", self.goals(agent)))
        } else if is_in_a_wall
            && !self.company(agent).any(|it| self.overlap(agent, it) > -0.1)
            && floor.area().cells().any(|it| floor.fits(it))
        {
            Some("it stays in a wall".into())
        } else {
            (is_in_a_wall || is_in_a_body).then(|| "it stays in a wall or a body".into()).filter(|_| has_room)
        }
    }
}
