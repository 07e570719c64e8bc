//! Everything prepared for one kind of body on one grid, and the questions it answers at once.

use glam::{IVec2, Vec2};
use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::Reach;
use super::chunk::{SIDE, STRIDE, connected, fitting, marked};
use super::landmarks::{Landmarks, Residuals};
use super::portals::Portals;
use super::regions::Regions;
use crate::grid::{Area, Floor, Grid, Kind, Profile, cell_of};

/// A part of the map that can be walked all over. Its name holds until the next edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Region(u64);

/// Marks a region that lies wholly inside one chunk, and so has no gate to take a label from.
const POCKET: u64 = 1 << 32;

/// A saving too small to search for, in cells of plain ground.
const NOT_WORTH_A_SEARCH: f32 = 2.5;

/// Plans routes for bodies of one [span](Floor::span) and [`Profile`].
///
/// A clone is cheap, since it shares all that neither has repaired since.
#[derive(Clone)]
pub struct Planner {
    floor: Floor,
    pub(super) portals: Portals,
    pub(super) landmarks: Option<Landmarks>,
    regions: Regions,
    revision: u64,
}

/// All that it takes to build a planner again, exactly, on the grid that it last read.
#[derive(Serialize, Deserialize)]
pub(crate) struct Recipe {
    kind: Kind,
    revision: u64,
    /// What depends on the order of its repairs, if it has had any.
    history: Option<(Regions, Residuals)>,
}

impl Planner {
    /// Prepares a grid for bodies of `radius`, and for all others of the same span.
    pub fn new(grid: &Grid, radius: f32, profile: &Profile) -> Self {
        let mut planner = Self::without_landmarks(grid, Kind::new(radius, profile, u8::MAX));
        planner.add_landmarks();
        planner
    }

    /// One that searches more slowly, but whose answers depend on the grid alone, whatever repairs it
    /// has had.
    pub(crate) fn without_landmarks(grid: &Grid, kind: Kind) -> Self {
        let floor = Floor::of_kind(grid, kind);
        let mut portals = Portals::empty(&floor);
        portals.repair(&floor, &[floor.area()]);
        Self { regions: Regions::new(&portals), floor, portals, landmarks: None, revision: 0 }
    }

    /// Makes one without landmarks the very planner that [`new`](Self::new) would.
    pub(crate) fn add_landmarks(&mut self) {
        if self.landmarks.is_none() {
            if std::mem::take(&mut self.revision) > 0 {
                self.regions = Regions::new(&self.portals);
            }
            self.landmarks = Some(Landmarks::new(&self.portals, &self.regions));
        }
    }

    pub(crate) fn drop_landmarks(&mut self) {
        self.landmarks = None;
    }

    pub(crate) fn recipe(&self) -> Recipe {
        let worn = self.landmarks.as_ref().filter(|_| self.revision > 0);
        let history = worn.map(|landmarks| (self.regions.clone(), landmarks.residuals(&self.portals, &self.regions)));
        Recipe { kind: self.floor.kind().clone(), revision: self.revision, history }
    }

    pub(crate) fn from_recipe(grid: &Grid, Recipe { kind, revision, history }: Recipe) -> Self {
        let mut planner = Self::without_landmarks(grid, kind);
        let Some((regions, residuals)) = history else {
            planner.add_landmarks();
            return planner;
        };
        let landmarks = Some(Landmarks::from_residuals(&planner.portals, &regions, residuals));
        Self { landmarks, regions, revision, ..planner }
    }

    /// Catches up with the areas from [`Grid::take_changes`], at a cost in proportion to them.
    pub fn repair(&mut self, grid: &Grid, changes: &[Area]) {
        let changed_spots: Vec<Area> = changes.iter().map(|&area| self.floor.refresh(grid, area)).collect();
        let rebuilt = self.portals.repair(&self.floor, &changed_spots);
        self.regions.repair(&self.portals, &rebuilt);
        if let Some(landmarks) = &mut self.landmarks {
            landmarks.repair(&self.portals, &self.regions, &rebuilt);
        }
        self.revision += 1;
    }

    /// Catches up with the doors that have opened or shut in some areas.
    pub(crate) fn move_doors(&mut self, grid: &Grid, areas: &[Area]) {
        areas.iter().for_each(|&area| self.floor.refresh_doors(grid, area));
    }

    /// The grid as these bodies meet it.
    #[inline]
    pub fn floor(&self) -> &Floor {
        &self.floor
    }

    /// How many repairs it has had.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Whether a body of `radius` can get from one point to the other. Costs no search.
    pub fn is_reachable(&self, from: Vec2, to: Vec2, radius: f32) -> bool {
        let region = self.footing(from).and_then(|spot| self.region(spot));
        region.is_some_and(|region| self.exact_end(&self.regions_from(region), to, radius).is_some())
    }

    /// Whether a body can get into range of something.
    pub(crate) fn can_reach(&self, from: Vec2, reach: &Reach) -> bool {
        let region = self.footing(from).and_then(|spot| self.region(spot));
        region.is_some_and(|region| self.ends_within(&self.regions_from(region), reach).next().is_some())
    }

    /// Places in `regions` that are in range of something, and their spots.
    pub(super) fn ends_within(&self, regions: &[Region], reach: &Reach) -> impl Iterator<Item = (IVec2, Vec2)> {
        reach.ends().filter_map(move |end| {
            let spot = self.floor.spot_at(end);
            let mut around = [spot].into_iter().chain(Area::cell(spot).grown(1).rim());
            let spot = around.find(|&spot| self.floor.fits(spot)).filter(|_| !self.floor.is_wall(cell_of(end)))?;
            let place = self.stand(spot, end, reach.radius);
            (reach.contains(place, &self.floor) && self.is_in(regions, spot)).then_some((spot, place))
        })
    }

    /// Where a straight line comes into range of something that will have moved by `lead`, if no way is much cheaper.
    pub(crate) fn approach(&self, from: Vec2, reach: &Reach, lead: Vec2) -> Option<Vec2> {
        let place = reach.project(from - lead);
        let (end, is_good) = (place + lead, !reach.is_flight() && reach.contains(place, &self.floor));
        let is_plain = || self.is_in_plain_sight(from, self.floor.short_of_holder(from, end), reach.radius);
        (is_good && self.floor.is_clear(from, end, reach.radius) && is_plain()).then_some(end)
    }

    /// Whether the straight line is clear, and no other way could be much cheaper.
    pub fn is_in_plain_sight(&self, from: Vec2, to: Vec2, radius: f32) -> bool {
        let least = from.distance(to) * self.floor.cheapest() * 1.001;
        self.floor.is_clear(from, to, radius)
            && self.floor.line_cost(from, to) <= least + NOT_WORTH_A_SEARCH
            && self.floor.hops().all(|(_, link)| {
                from.distance(self.floor.centre(link.from)) * self.floor.cheapest() + link.cost >= least
            })
    }

    /// The nearest place to `point` where a body of `radius` can stand.
    pub fn nearest_free(&self, point: Vec2, radius: f32) -> Option<Vec2> {
        self.footing(point).map(|spot| self.stand(spot, point, radius))
    }

    /// The nearest place to `point` that can be reached from `from`.
    pub(crate) fn nearest_reachable(&self, from: Vec2, point: Vec2) -> Option<Vec2> {
        let start = self.footing(from)?;
        Some(self.floor.centre(self.nearest_end(&self.regions_from(self.region(start)?), start, point)))
    }

    /// A place that can be reached from `from`: any such place with equal chance, unless they are
    /// under a fiftieth of the map.
    pub fn random_reachable(&self, from: Vec2, random: &mut impl Rng) -> Option<Vec2> {
        let home = self.footing(from)?;
        let regions = self.regions_from(self.region(home)?);
        let is_in_a_pocket = regions[0].0 & POCKET != 0;
        let mut area = if is_in_a_pocket { Area::cell(home).grown(STRIDE) } else { self.floor.area() };
        let spot = loop {
            let mut draws = std::iter::repeat_with(|| {
                IVec2::new(random.random_range(area.min.x..area.max.x), random.random_range(area.min.y..area.max.y))
            });
            let is_original = |cell: IVec2| self.floor.home(cell) == cell || cell == home + self.floor.span() / 2;
            let will_do = |&spot: &IVec2| self.is_in(&regions, spot) && is_original(spot + self.floor.span() / 2);
            if let Some(spot) = draws.by_ref().take(128).find(will_do) {
                break spot;
            }
            // Close in on home, which is a certain hit.
            area = area.intersection(Area::cell(home).grown(area.size().max_element() / 4));
        };
        Some(self.floor.centre(spot))
    }

    /// The region of a spot; `None` if the body does not fit there.
    pub fn region(&self, spot: IVec2) -> Option<Region> {
        if !self.floor.fits(spot) {
            return None;
        }
        let chunk = self.portals.layout.of(spot);
        if let Some(&gate) = self.portals.gates_in(chunk).first()
            && fitting(&self.floor, chunk) == [u16::MAX; SIDE]
        {
            return Some(self.gate_region(gate));
        }
        let reached = connected(&self.floor, chunk, [spot]);
        let is_reached = |&&gate: &&u32| {
            let local = self.portals.gate(gate).spot.as_ivec2() - chunk * STRIDE;
            reached[local.y as usize] >> local.x & 1 != 0
        };
        if let Some(&gate) = self.portals.gates_in(chunk).iter().find(is_reached) {
            return Some(self.gate_region(gate));
        }
        let first_spot = marked(reached).next().map(|local| local.y as usize * SIDE + local.x as usize)?;
        Some(Region(POCKET | (self.portals.layout.index(chunk) * SIDE * SIDE + first_spot) as u64))
    }

    /// The edges of the portal graph within an area, for drawing.
    pub fn edges(&self, area: Area) -> impl Iterator<Item = [Vec2; 2]> {
        let gates = self.portals.layout.touching(area).cells().flat_map(|chunk| self.portals.gates_in(chunk));
        gates.flat_map(move |&gate| {
            let edges = self.portals.edges(gate).iter().filter(move |edge| edge.to < gate);
            edges.map(move |edge| {
                [self.portals.gate(gate).spot, edge.spot].map(|spot| self.floor.centre(spot.as_ivec2()))
            })
        })
    }

    /// Heap bytes.
    pub fn memory(&self) -> usize {
        self.floor.memory()
            + self.portals.memory()
            + self.landmarks.as_ref().map_or(0, Landmarks::memory)
            + self.regions.memory()
    }

    /// The spot that a body at `point` starts from: its own, or else the nearest that it fits on,
    /// on its own side of any wall if there is one close by.
    pub(crate) fn footing(&self, point: Vec2) -> Option<IVec2> {
        let (floor, own) = (&self.floor, self.floor.spot_at(point));
        if floor.fits(own) || !point.is_finite() {
            return point.is_finite().then_some(own);
        }
        let point = point.clamp(Vec2::ZERO, floor.area().max.as_vec2());
        let close_by = Area::cell(floor.spot_at(point)).grown(floor.span()).cells();
        let in_sight = close_by.filter(|&spot| floor.fits(spot) && floor.is_clear(point, floor.centre(spot), 0.0));
        in_sight.min_by_key(|&spot| point.distance_squared(floor.centre(spot)).to_bits()).or_else(|| {
            self.portals.layout.nearest(floor, point, floor.sheet_round(point), |chunk| fitting(floor, chunk))
        })
    }

    /// A region, and all that links lead on to from it.
    pub(super) fn regions_from(&self, region: Region) -> SmallVec<Region, 4> {
        let mut reached: SmallVec<Region, 4> = [region].into();
        let mut done = 0;
        while let Some(&region) = reached.get(done) {
            for (id, link) in self.floor.hops() {
                let near = self.portals.link_gate(id, link.from);
                if self.gate_region(near) == region && !reached.contains(&self.gate_region(near ^ 1)) {
                    reached.push(self.gate_region(near ^ 1));
                }
            }
            done += 1;
        }
        reached
    }

    fn gate_region(&self, gate: u32) -> Region {
        Region(self.regions.label(gate).into())
    }

    pub(super) fn is_in(&self, regions: &[Region], spot: IVec2) -> bool {
        self.region(spot).is_some_and(|region| regions.contains(&region))
    }

    /// The spot in `regions` from which a body covers `goal`, if there is one.
    pub(super) fn exact_end(&self, regions: &[Region], goal: Vec2, radius: f32) -> Option<IVec2> {
        let spot = (!self.floor.is_wall(cell_of(goal))).then(|| self.footing(goal))??;
        let end = self.stand(spot, goal, radius);
        let covers = (end - goal).abs().max_element() <= radius + 0.01 && self.floor.is_clear(end, goal, 0.0);
        (covers && self.is_in(regions, spot)).then_some(spot)
    }

    /// The spot in `regions` that is nearest to `goal`. `start` is in the first of them.
    pub(super) fn nearest_end(&self, regions: &[Region], start: IVec2, goal: Vec2) -> IVec2 {
        let layout = self.portals.layout;
        let reachable = |chunk: IVec2| {
            let gates = self.portals.gates_in(chunk).iter();
            let ours = gates.filter(|&&gate| regions.contains(&self.gate_region(gate)));
            let sources = ours.map(|&gate| self.portals.gate(gate).spot.as_ivec2());
            connected(&self.floor, chunk, sources.chain((chunk == layout.of(start)).then_some(start)))
        };
        let goal = goal.clamp(Vec2::ZERO, self.floor.area().max.as_vec2());
        let Some(storeys) = self.floor.storeys() else {
            return layout.nearest(&self.floor, goal, self.floor.area(), reachable).unwrap_or(start);
        };
        let (on_plan, in_space) = (goal - storeys.shift(goal), storeys.in_space(goal));
        let gap = |spot| storeys.in_space(self.floor.centre(spot)).distance(in_space);
        storeys.sheets().fold(start, |best, (sheet, shift)| {
            let may_be_nearer = sheet.distance(on_plan + shift) < gap(best);
            let nearest = may_be_nearer.then(|| layout.nearest(&self.floor, on_plan + shift, sheet, reachable));
            nearest.flatten().filter(|&spot| gap(spot) < gap(best)).unwrap_or(best)
        })
    }

    /// Where a body on `spot` stands to be as near as it can to `point`.
    pub(crate) fn stand(&self, spot: IVec2, point: Vec2, radius: f32) -> Vec2 {
        let centre = self.floor.centre(spot);
        let play = (self.floor.span() as f32 / 2.0 - radius).max(0.0);
        let (loose, safe) = (point.clamp(centre - 0.5, centre + 0.5), point.clamp(centre - play, centre + play));
        let places = [loose, loose.with_x(safe.x), loose.with_y(safe.y)];
        places.into_iter().find(|&place| self.floor.is_clear(centre, place, radius)).unwrap_or(safe)
    }
}
