//! Straight lines over a floor: whether a body can follow one, and what that costs.
//!
//! A body is swept as its bounding square, one row of cells at a time.

use std::ops::Range;

use glam::{IVec2, Vec2, Vec2Swizzles};

use super::bits::{BAND, Bits};
use super::{Area, Floor, cell_of};

/// How far a sweep is shrunk, so that a body that just touches a wall counts as clear of it.
/// It is two steps of an `f32` at the far side of the largest map.
const GRAZE: f32 = 0.002;

/// `f32::min` without its care for NaN, which costs three more instructions.
#[inline]
fn smaller(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// The binary places of a sweep's numbers. Whole numbers spare it a costly conversion in each row.
const PLACES: u32 = 22;

/// Adding this to a number leaves the number, in fixed point, in the low bits of the sum.
#[inline]
fn fixed(value: f64) -> i64 {
    const SHIFTER: f64 = (3u64 << (51 - PLACES)) as f64;
    (value + SHIFTER).to_bits() as i64 - SHIFTER.to_bits() as i64
}

/// A square moved along a line that lies on the map.
struct Sweep {
    rows: Range<i32>,
    /// Its left and right edge in the first row, if the line had no ends, and where its ends put them.
    edges: [i64; 2],
    limits: [i64; 2],
    slope: i64,
}

impl Sweep {
    #[inline]
    fn new(a: Vec2, b: Vec2, radius: f32) -> Self {
        let (top, bottom) = if a.y <= b.y { (a.as_dvec2(), b.as_dvec2()) } else { (b.as_dvec2(), a.as_dvec2()) };
        let half = f64::from((radius - GRAZE).max(0.0));
        let [first, last] = [top.y - half, bottom.y + half].map(|y| (fixed(y) >> PLACES) as i32);
        let (way, limits) = (bottom - top, [a.x.min(b.x), a.x.max(b.x)].map(f64::from));
        let limits = [fixed(limits[0] - half), fixed(limits[1] + half)];
        if way.y < f64::from(GRAZE) {
            return Self { rows: first..last + 1, edges: limits, limits, slope: 0 };
        }
        let slope = way.x / way.y;
        let middle = top.x + (f64::from(first) + 0.5 - top.y) * slope;
        let reach = half + (half + 0.5) * slope.abs();
        Self {
            rows: first..last + 1,
            edges: [fixed(middle - reach), fixed(middle + reach)],
            limits,
            slope: fixed(slope),
        }
    }

    /// The first and last cell touched in `count` rows from `row` on, which overlap its own.
    #[inline]
    fn cells(&self, row: i32, count: i32) -> (i32, i32) {
        let shift = i64::from(row - self.rows.start) * self.slope;
        let further = i64::from(count - 1) * self.slope;
        let left = (self.edges[0] + shift + further.min(0)).max(self.limits[0]);
        let right = (self.edges[1] + shift + further.max(0)).min(self.limits[1]);
        ((left >> PLACES) as i32, (right >> PLACES) as i32)
    }
}

/// Goes through a shape given as the `cells` that it covers in some rows. For each row with a wall
/// it passes the first wall, the shape's last cell and the row to `go_on`. Says whether it finished.
#[inline]
fn scan(
    fine: &Bits,
    bands: &Bits,
    rows: Range<i32>,
    cells: impl Fn(i32, i32) -> (i32, i32),
    mut go_on: impl FnMut(i32, i32, i32) -> bool,
) -> bool {
    let mut row = rows.start;
    while row < rows.end {
        let end = if rows.len() > BAND as usize { rows.end.min((row / BAND + 1) * BAND) } else { rows.end };
        let is_open = || {
            let (first, last) = cells(row, end - row);
            bands.first_set(first, last, row / BAND).is_none()
        };
        if rows.len() <= BAND as usize || !is_open() {
            for row in row..end {
                let (first, last) = cells(row, 1);
                if fine.first_set(first, last, row).is_some_and(|wall| !go_on(wall, last, row)) {
                    return false;
                }
            }
        }
        row = end;
    }
    true
}

impl Floor {
    /// Whether a body of `radius` can go straight from `a` to `b` without cutting into a wall.
    #[inline]
    pub fn is_clear(&self, a: Vec2, b: Vec2, radius: f32) -> bool {
        let low = Vec2::splat((radius - GRAZE).max(0.0));
        let on_map = |point: Vec2| point.cmpge(low).all() && point.cmple(self.area().max.as_vec2()).all();
        if !on_map(a) || !on_map(b) {
            return false;
        }
        let (fine, bands, sweep) = match (a.x - b.x).abs() >= (a.y - b.y).abs() {
            true => (&self.rows, &self.bands[0], Sweep::new(a, b, radius)),
            false => (&self.columns, &self.bands[1], Sweep::new(a.yx(), b.yx(), radius)),
        };
        scan(fine, bands, sweep.rows.clone(), |row, count| sweep.cells(row, count), |_, _, _| false)
    }

    /// The same for two points that may lie on different sheets.
    pub(crate) fn is_clear_across_sheets(&self, a: Vec2, b: Vec2, radius: f32) -> bool {
        let Some(storeys) = self.storeys() else { return self.is_clear(a, b, radius) };
        let mut pieces = storeys.follow(a, (b - storeys.shift(b)) - (a - storeys.shift(a)));
        let end = pieces.try_fold(a, |_, [from, to]| self.is_clear(from, to, radius).then_some(to));
        end.is_some_and(|end| storeys.storey(end).meets(storeys.storey(b)))
    }

    /// Visits the outermost walls in each row that a body anywhere in a triangle would touch.
    pub(crate) fn walls_in_triangle(&self, mut corners: [Vec2; 3], radius: f32, mut visit: impl FnMut(IVec2)) {
        corners.sort_unstable_by_key(|corner| corner.y.to_bits());
        let [top, middle, bottom] = corners;
        let [long, upper, lower] =
            [(top, bottom), (top, middle), (middle, bottom)].map(|(a, b)| Sweep::new(a, b, radius));
        let (lower_begins, upper_ends) = (lower.rows.start, upper.rows.end);
        let cells = |row: i32, count: i32| {
            let both = |a: (i32, i32), b: (i32, i32)| (a.0.min(b.0), a.1.max(b.1));
            let short = match (row < upper_ends, row + count > lower_begins) {
                (true, true) => both(upper.cells(row, count), lower.cells(row, count)),
                (true, false) => upper.cells(row, count),
                (false, _) => lower.cells(row, count),
            };
            both(short, long.cells(row, count))
        };
        scan(&self.rows, &self.bands[0], long.rows.clone(), cells, |left, last, row| {
            visit(IVec2::new(left, row));
            if let Some(right) = self.rows.last_set(left + 1, last, row) {
                visit(IVec2::new(right, row));
            }
            true
        });
    }

    /// The cost of going straight from `a` to `b`, walls aside.
    #[inline]
    pub fn line_cost(&self, a: Vec2, b: Vec2) -> f32 {
        let plain = self.is_uniform() || self.is_uniform_in(Area::spanning(a, b).grown(self.span() / 2));
        match (plain, self.is_hilly()) {
            (true, _) => a.distance(b),
            (false, false) => self.integrate::<false>(a, b),
            (false, true) => self.integrate::<true>(a, b),
        }
    }

    /// Whether a line that is clear crosses no ground that is much dearer than where it starts.
    #[inline]
    pub(crate) fn is_plain(&self, a: Vec2, b: Vec2) -> bool {
        let usual = || self.cost(self.spot_at(a).max(IVec2::ZERO)).max(1.0);
        self.is_uniform() || self.line_cost(a, b) <= (a.distance(b) + 1.0) * usual() * 1.5
    }

    /// Adds up the spots under a line, a column at a time. Along its longer axis it meets at most
    /// two in each, which makes a loop without branches.
    fn integrate<const HILLY: bool>(&self, a: Vec2, b: Vec2) -> f32 {
        let limit = self.area().max.as_vec2() - GRAZE;
        let ends = [a, b].map(|point| (point - (self.span() - 1) as f32 / 2.0).max(Vec2::ZERO).min(limit));
        let steep = (a.x - b.x).abs() < (a.y - b.y).abs();
        let [one, other] = if steep { ends.map(Vec2::yx) } else { ends };
        let (from, to) = if one.x <= other.x { (one, other) } else { (other, one) };
        let spot = |column: i32, row: i32| if steep { IVec2::new(row, column) } else { IVec2::new(column, row) };
        let (first, last) = (from.x as i32, to.x as i32);
        if to.x - from.x < 1e-4 {
            return self.cost(spot(first, from.y as i32)) * a.distance(b);
        }
        let slope = (to.y - from.y) / (to.x - from.x);
        let run = slope.abs().max(1e-9).recip() / (1 << PLACES) as f32;
        let (mut ground, mut climb, mut row) = (0.0, 0.0, from.y as i32);
        let mut level = self.level(spot(first, row));
        let [along, across] = [spot(1, 0), spot(0, 1)].map(|step| self.index(step) as i32);
        // How far it goes in a column, and where it leaves that.
        let mut width = (first + 1) as f32 - from.x;
        let (mut y, step) = (fixed((from.y + width * slope).into()), fixed(slope.into()));
        for column in first..last + 1 {
            if column == last {
                (width, y) = (to.x - from.x.max(last as f32), fixed(to.y.into()));
            }
            let next_row = (y >> PLACES) as i32;
            let in_next_row = smaller((y - (i64::from(row.max(next_row)) << PLACES)).abs() as f32 * run, width);
            let [here, next] = [row, next_row].map(|row| self.cost_at((column * along + row * across) as usize));
            ground += width * here + in_next_row * (next - here);
            if HILLY {
                let now = self.level(spot(column, if 2.0 * in_next_row > width { next_row } else { row }));
                climb += (now - std::mem::replace(&mut level, now)).abs();
            }
            (row, width, y) = (next_row, 1.0, y + step);
        }
        ground / (to.x - from.x) * a.distance(b) + climb
    }

    /// The free run through `cell` along `axis`, as its first cell and one past its last, if walls
    /// end it on both sides within `widest` cells (at most 27).
    #[inline]
    pub(crate) fn gap(&self, cell: IVec2, axis: usize, widest: i32) -> Option<(i32, i32)> {
        const MIDDLE: i32 = 28;
        let (bits, cell) = if axis == 0 { (&self.rows, cell) } else { (&self.columns, cell.yx()) };
        let window = bits.window(cell.x - MIDDLE, cell.y);
        let after = (window >> MIDDLE).trailing_zeros() as i32;
        let before = (window << (64 - MIDDLE)).leading_zeros() as i32;
        (after > 0 && before + after <= widest).then_some((cell.x - before, cell.x + after))
    }
}

impl Floor {
    /// Whether a disc is in a wall by more than contacts allow.
    #[inline]
    pub(crate) fn cuts(&self, centre: Vec2, radius: f32) -> bool {
        let mut cuts = false;
        self.rows.for_each_set(Area::spanning(centre - radius, centre + radius), |cell| {
            cuts |= Area::cell(cell).distance(centre) < 0.97 * radius - GRAZE;
        });
        cuts
    }

    /// Whether a disc has to pass through a wall to get to where it fits.
    #[inline]
    pub(crate) fn has_caught(&self, centre: Vec2, radius: f32) -> bool {
        let spot = self.spot_at(centre);
        self.is_wall(cell_of(centre))
            || !self.fits(spot)
                && !Area::cell(spot).grown(1).cells().any(|it| self.fits(it))
                && self.cuts(centre, radius)
    }

    /// Where a disc ends up that is moved by a short `way`, sliding along the walls.
    pub(crate) fn slide(&self, mut position: Vec2, way: Vec2, radius: f32) -> Vec2 {
        // The way out of the wall that it is deepest in.
        let push = |centre: Vec2| {
            let mut deepest = Vec2::ZERO;
            self.solid.for_each_set(Area::spanning(centre - radius, centre + radius), |cell| {
                let (out, distance) =
                    (centre - centre.clamp(cell.as_vec2(), cell.as_vec2() + 1.0)).normalize_and_length();
                if radius - distance > deepest.length() {
                    deepest = out * (radius - distance);
                }
            });
            deepest
        };
        let steps = (2.0 * way.length() / radius).min(64.0) as u32 + 1;
        for _ in 0..steps {
            let next = (0..2).fold(position + way / steps as f32, |next, _| next + push(next));
            if push(next).length() > GRAZE.min(radius / 50.0) || !self.is_clear(position, next, 0.0) {
                break;
            }
            position = next;
        }
        position
    }
}
