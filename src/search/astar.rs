//! A* from spot to spot (Hart, Nilsson and Raphael, 1968), able to pause and resume.

use glam::IVec2;
use serde::{Deserialize, Serialize};

use super::frontier::Frontier;
use super::grid_path::GridPath;
use super::{Progress, SearchSettings};
use crate::grid::{Area, Floor};

/// The four straight steps, then the four diagonal ones.
pub(crate) const STEPS: [IVec2; 8] = [
    IVec2::new(1, 0),
    IVec2::new(0, 1),
    IVec2::new(-1, 0),
    IVec2::new(0, -1),
    IVec2::new(1, 1),
    IVec2::new(-1, 1),
    IVec2::new(-1, -1),
    IVec2::new(1, -1),
];

/// Where a search stands. Its visited sets are in the [`Frontier`] that it is run on.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct AStar {
    /// The search stays inside this, and numbers its nodes by it.
    window: Area,
    start: IVec2,
    goals: Vec<IVec2>,
    settings: SearchSettings,
    /// It gives up once no way can cost less than this.
    pub cost_limit: f32,
}

impl AStar {
    /// Begins a search for the nearest of `goals`.
    pub fn new(
        frontier: &mut Frontier,
        window: Area,
        start: IVec2,
        goals: Vec<IVec2>,
        settings: SearchSettings,
    ) -> Self {
        let search = Self { window, start, goals, settings, cost_limit: f32::INFINITY };
        frontier.reset(window.count());
        frontier.offer(search.node(start), 0.0, Frontier::ROOT, || (0.0, 0.0));
        search
    }

    fn node(&self, spot: IVec2) -> u32 {
        let local = spot - self.window.min;
        (local.y * self.window.size().x + local.x) as u32
    }

    pub fn spot(&self, node: u32) -> IVec2 {
        let width = self.window.size().x as u32;
        self.window.min + IVec2::new((node % width) as i32, (node / width) as i32)
    }

    /// Expands nodes until a goal is reached or `budget` is spent.
    pub fn advance(&self, frontier: &mut Frontier, floor: &Floor, budget: &mut u32) -> Progress<Option<GridPath>> {
        let SearchSettings { heuristic, weight, tie_break, diagonals, .. } = self.settings;
        let seams = floor.seams().take_while(|_| self.window == floor.area());
        let links: Vec<_> = floor.hops().chain(seams).map(|(_, link)| link).collect();
        // A link may be a short cut to anywhere, which no distance on the map foresees.
        let scale = if links.is_empty() { weight * floor.cheapest() } else { 0.0 };
        let steps = &STEPS[..if diagonals { 8 } else { 4 }];
        while *budget > 0 {
            let promising = frontier.peek().is_some_and(|(_, estimate)| estimate < self.cost_limit);
            let Some((node, cost)) = frontier.pop().filter(|_| promising) else { return Progress::Done(None) };
            *budget -= 1;
            let spot = self.spot(node);
            if self.goals.contains(&spot) {
                return Progress::Done(Some(self.path_to(frontier, floor, node)));
            }
            let walks = steps.iter().filter_map(|&step| Some((spot + step, floor.step_cost(spot, step)?)));
            let hops = links.iter().filter(|hop| hop.from == spot).map(|hop| (hop.to, hop.cost));
            walks.chain(hops).filter(|&(next, _)| self.window.contains(next)).for_each(|(next, step_cost)| {
                let cost = cost + step_cost;
                frontier.offer(self.node(next), cost, node, || {
                    let distances = self.goals.iter().map(|&goal| heuristic.distance(goal - next));
                    let left = distances.fold(f32::INFINITY, f32::min) * scale;
                    (cost + left, tie_break.rank(left, next - self.start, self.goals[0] - self.start))
                });
            });
        }
        Progress::Paused
    }

    fn path_to(&self, frontier: &Frontier, floor: &Floor, node: u32) -> GridPath {
        let parent = |&node: &u32| Some(frontier.parent(node)).filter(|&parent| parent != Frontier::ROOT);
        let spots: Vec<_> = std::iter::successors(Some(node), parent).map(|node| self.spot(node)).collect();
        let mut path = GridPath::starting_at(self.start);
        for pair in spots.windows(2).rev() {
            let (from, to) = (pair[1], pair[0]);
            let walked = STEPS.contains(&(to - from)) && floor.step_cost(from, to - from).is_some();
            match floor.hops().chain(floor.seams()).find(|(_, link)| !walked && (link.from, link.to) == (from, to)) {
                Some((id, _)) => path.hop(id, to),
                None => path.walk(to),
            }
        }
        path
    }
}
