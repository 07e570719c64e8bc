//! A dungeon: mazes of growing size side by side, each with locked doors, their keys and guards.

use bevy::prelude::*;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::Dice;
use super::error::{Blame, Checked};
use crate::grid::{Floor, cell_of, centre_of};
use crate::lab::graph::GridGraph;
use crate::lab::guards::GuardPosts;
use crate::lab::search::{Classic, Search};
use crate::maps::generate::{Generator, Kind};
use crate::prelude::*;

/// Wide enough to pass a guard who stands in the middle.
pub(super) const CORRIDOR: i32 = 3;
/// From one room to the next.
const PITCH: i32 = CORRIDOR + 1;

/// Levels that lead from one to the next by stairs, and from the last back to the first.
///
/// A group whose behaviour is an empty list of errands starts on the first level and works its way
/// through them all.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Dungeon {
    /// 1 to 8. The first is 4 rooms square and has one door, and each adds 3 rooms and a door.
    pub levels: u32,
    /// Guards for each room, 0 to 0.5.
    pub guards: f32,
}

impl Default for Dungeon {
    fn default() -> Self {
        Self { levels: 4, guards: 0.2 }
    }
}

/// One maze, in its own cells. It is entered at the first room and left at the last.
pub(super) struct Level {
    pub grid: NavGrid,
    pub doors: Vec<Area>,
    pub keys: Vec<IVec2>,
    pub guards: Vec<IVec2>,
}

/// The middle cell of the room that a cell is in, or next to.
fn room_of(cell: IVec2) -> IVec2 {
    cell / PITCH * PITCH + PITCH / 2
}

impl Level {
    pub fn new(number: u32, guards_per_room: f32, dice: &mut Dice) -> Checked<Self> {
        let rooms = 4 + 3 * number;
        let maze = Generator::new(Kind::Backtracker, rooms, rooms);
        let maze = Generator { seed: dice.random(), corridor: Some(CORRIDOR as u32), ..maze }.build().blame("")?;
        let mut level = Self { grid: NavGrid::new(maze), doors: Vec::new(), keys: Vec::new(), guards: Vec::new() };
        level.lock(number as usize + 1)?;
        level.hide_keys(dice);
        level.post_guards((guards_per_room * (rooms * rooms) as f32) as usize, dice)?;
        Ok(level)
    }

    pub fn entrance(&self) -> IVec2 {
        room_of(IVec2::ZERO)
    }

    pub fn exit(&self) -> IVec2 {
        room_of(self.grid.size() - 2)
    }

    /// Spreads doors along the only way out.
    fn lock(&mut self, doors: usize) -> Checked {
        let floor = Floor::new(&self.grid, 0.5, &Profile::default());
        let graph = GridGraph { diagonals: false, ..GridGraph::new(&floor) };
        let [entrance, exit] = [self.entrance(), self.exit()].map(|cell| graph.node(cell).unwrap_or_default());
        let mut search = Search::new(Classic::Bfs);
        search.begin(&graph, entrance, exit).blame("")?;
        let way = search.finish(&graph).into_iter().flat_map(|route| &route.nodes).map(|&node| graph.spot(node));
        let mut doorways: Vec<Area> = way
            .filter_map(|cell| match ((cell % PITCH).to_array(), room_of(cell) - CORRIDOR / 2) {
                ([0, _], room) => Some(Area::new(cell.x, room.y, 1, CORRIDOR)),
                ([_, 0], room) => Some(Area::new(room.x, cell.y, CORRIDOR, 1)),
                _ => None,
            })
            .collect();
        doorways.dedup();
        self.doors = (1..=doors).map(|door| doorways[door * doorways.len() / (doors + 1)]).collect();
        (0..).zip(&self.doors).for_each(|(key, &door)| self.grid.set_door(door, 1 << key));
        Ok(())
    }

    /// Puts each key on the near side of its door, in the farthest of a few rooms.
    fn hide_keys(&mut self, dice: &mut Dice) {
        let (mut seeker, entrance) = (Agent::default(), centre_of(self.entrance()));
        for (key, door) in self.doors.iter().enumerate() {
            let draws: Vec<_> = (0..8).filter_map(|_| self.grid.random_reachable(&seeker, entrance, dice)).collect();
            let rooms = draws.into_iter().map(|point| room_of(cell_of(point)));
            let free = rooms.filter(|room| !self.keys.contains(room));
            let farthest = free.max_by_key(|&room| room.distance_squared(door.min).min(room.length_squared()));
            self.keys.push(farthest.unwrap_or(self.entrance()));
            seeker.profile.keys |= 1 << key;
        }
    }

    fn post_guards(&mut self, guards: usize, dice: &mut Dice) -> Checked {
        let landmarks = self.keys.iter().copied().chain([self.entrance(), self.exit()]);
        let off_limits = landmarks.map(|cell| Area::cell(cell).grown(PITCH / 2));
        let off_limits = off_limits.chain(self.doors.iter().map(|door| door.grown(1))).collect();
        let mut posts = GuardPosts { off_limits, seed: dice.random(), ..GuardPosts::new(guards) };
        // Backtracking packs guards closely, so it only completes a placement that is strewn at random.
        for _ in 0..2 * guards {
            let last = self.grid.size() - 1;
            posts.posted.push(IVec2::new(dice.random_range(1..last.x), dice.random_range(1..last.y)));
            if posts.check(&self.grid).is_err() {
                posts.posted.pop();
            }
        }
        self.guards = posts.place(&self.grid).blame("guards")?;
        Ok(())
    }
}
