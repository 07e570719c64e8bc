//! The uniform grid that a crowd is sorted on, sized afresh to that crowd at each step.

use glam::Vec2;

use super::body::Tag;
use super::{Body, Presence, Surroundings};
use crate::grid::Storey;

/// Keys are this much finer along a row than rows are high, which trims the runs to scan.
pub(super) const FINENESS: u32 = 4;
/// How far a body sees, in radii of the largest ordinary body.
const SIGHT: f32 = 7.0;
/// Two bodies may touch within a step if the gap between them is under this many full-speed steps.
const CLOSING_STEPS: f32 = 2.0;

/// The figures of a crowd that choose its grid.
#[derive(Clone, Copy, Default)]
pub(super) struct Census {
    pub present: usize,
    pub asleep: usize,
    pub has_roles: bool,
    pub has_storeys: bool,
    /// In 256ths, as whole numbers add up alike in any order.
    radius_sum: u64,
    largest: f32,
    fastest: f32,
    /// The bits that some tag has, and those that some tag lacks.
    any_tag: u32,
    missing_tag: u32,
}

impl Census {
    #[inline]
    pub fn of(bodies: impl Iterator<Item = Body>) -> Self {
        let mut census = Self::default();
        for body in bodies {
            if body.presence != Presence::Absent {
                census = census.with(Self::of_one(&body));
            }
        }
        census
    }

    #[inline(always)]
    fn of_one(body: &Body) -> Self {
        Self {
            present: 1,
            asleep: usize::from(body.presence == Presence::Asleep),
            has_roles: !body.role.is_none(),
            has_storeys: body.storey != Storey::default(),
            radius_sum: u64::from((body.radius * 256.0) as u16) + 1,
            largest: body.radius,
            fastest: body.speed,
            any_tag: Tag::of(body).0,
            missing_tag: !Tag::of(body).0,
        }
    }

    #[inline]
    pub fn with(self, other: Self) -> Self {
        let larger = |a: f32, b: f32| if a > b { a } else { b };
        Self {
            present: self.present + other.present,
            asleep: self.asleep + other.asleep,
            has_roles: self.has_roles | other.has_roles,
            has_storeys: self.has_storeys | other.has_storeys,
            radius_sum: self.radius_sum + other.radius_sum,
            largest: larger(self.largest, other.largest),
            fastest: larger(self.fastest, other.fastest),
            any_tag: self.any_tag | other.any_tag,
            missing_tag: self.missing_tag | other.missing_tag,
        }
    }
}

/// Numbers places row by row, with the zones stacked one above the other.
#[derive(Default)]
pub(super) struct Layout {
    /// The height of a row, and how far a body sees.
    pub sight: f32,
    /// The keys in a row, and in all.
    pub row_length: u32,
    pub key_count: u32,
    /// Bodies above this radius are too large for the grid, and look for their contacts singly.
    pub ordinary: f32,
    pub largest: f32,
    /// The gap under which two bodies may touch within this step.
    pub margin: f32,
    /// Whether every body meets every other.
    pub one_layer: bool,
    /// The first and last row of each zone.
    zone_rows: Vec<[u32; 2]>,
}

impl Layout {
    pub fn fit(&mut self, census: Census, around: &Surroundings) {
        let mean_radius = census.radius_sum as f32 / 256.0 / census.present.max(1) as f32;
        self.ordinary = census.largest.min(2.0 * mean_radius);
        self.largest = census.largest;
        self.margin = CLOSING_STEPS * (census.fastest * around.seconds).min(4.0 * self.ordinary);
        self.one_layer = census.any_tag & census.missing_tag == 0 && Tag(census.any_tag).meets(Tag(census.any_tag));
        self.sight = (SIGHT * self.ordinary).max(self.touch(self.ordinary)).max(0.01);
        let widest = around.zone_sizes().map(|size| size.x).max().unwrap_or(0);
        loop {
            // Spare rows and columns keep a body's runs from wrapping round to far-off bodies.
            self.row_length = ((widest as f32 / self.sight) as u32 + 3) * FINENESS;
            self.zone_rows.clear();
            let mut rows = 1;
            for size in around.zone_sizes() {
                let last = rows + (size.y as f32 / self.sight) as u64;
                self.zone_rows.push([rows as u32, last as u32]);
                rows = last + 2;
            }
            match i32::try_from(rows * u64::from(self.row_length)) {
                Ok(count) => return self.key_count = count as u32,
                Err(_) => self.sight *= 2.0,
            }
        }
    }

    #[inline]
    pub fn has_large(&self) -> bool {
        self.largest > self.ordinary
    }

    /// The distance within which a body of `radius` may touch an ordinary one in this step.
    #[inline]
    fn touch(&self, radius: f32) -> f32 {
        radius + self.ordinary + self.margin
    }

    /// The row and column of a point. Ones off the map count as on its edge.
    #[inline]
    pub fn place(&self, point: Vec2, zone: u16) -> (u32, u32) {
        let (scaled, [first, last]) = (point * self.sight.recip(), self.zone_rows[usize::from(zone)]);
        let column = ((scaled.x * FINENESS as f32) as u32).min(self.row_length - 2 * FINENESS);
        (first + (scaled.y as u32).min(last - first), column + FINENESS)
    }

    #[inline]
    pub fn key(&self, (row, column): (u32, u32)) -> u32 {
        row * self.row_length + column
    }
}

/// The ground near awake bodies, as a hashed bitmap. Sleepers elsewhere are left out of a step.
#[derive(Default)]
pub(super) struct ActiveRegion(Vec<u64>);

impl ActiveRegion {
    pub fn mark(&mut self, bodies: impl Iterator<Item = Body>, count: usize, layout: &Layout) {
        self.0.clear();
        self.0.resize((count / 4).next_power_of_two(), 0);
        for body in bodies.filter(|body| !matches!(body.presence, Presence::Absent | Presence::Asleep)) {
            // Whoever it sees is to be surrounded too.
            let reach = layout.sight + (body.radius - layout.ordinary).max(0.0) + layout.touch(layout.ordinary);
            for patch in Self::patches(&body, reach, layout) {
                let bit = self.bit(patch);
                self.0[bit / 64] |= 1 << (bit % 64);
            }
        }
    }

    #[inline]
    pub fn covers(&self, place: (u32, u32)) -> bool {
        self.has(Self::patch(place))
    }

    /// Whether all whom a body may touch are in the step.
    pub fn surrounds(&self, body: &Body, layout: &Layout) -> bool {
        Self::patches(body, layout.touch(body.radius), layout).all(|patch| self.has(patch))
    }

    #[inline]
    fn has(&self, patch: (u32, u32)) -> bool {
        let bit = self.bit(patch);
        self.0[bit / 64] >> (bit % 64) & 1 != 0
    }

    #[inline]
    fn patches(body: &Body, reach: f32, layout: &Layout) -> impl Iterator<Item = (u32, u32)> + use<> {
        let [first, last] = [-reach, reach].map(|by| Self::patch(layout.place(body.position + by, body.zone)));
        (first.0..=last.0).flat_map(move |row| (first.1..=last.1).map(move |column| (row, column)))
    }

    #[inline]
    fn patch((row, column): (u32, u32)) -> (u32, u32) {
        (row / 2, column / (2 * FINENESS))
    }

    #[inline]
    fn bit(&self, (row, column): (u32, u32)) -> usize {
        row.wrapping_mul(0x9E37_79B1).wrapping_add(column) as usize & (self.0.len() * 64 - 1)
    }
}
