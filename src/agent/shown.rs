//! An agent's `Transform`, which both the plugin and the game write.

use bevy::prelude::*;

use super::{AgentError, Transition, Walker};
use crate::world::{Frame, NavGrid, Parent, in_world};

/// A move of up to this many cells, or up to the radius, is no teleport. It cannot have cleared a wall.
const NUDGE: f32 = 1.0;
/// A move of less than this share of the coordinates comes of arithmetic, as when a parent turns.
const NOISE: f32 = 1e-6;

/// In a level, one that is put this share of a body's height off its floor may be on another.
const LIFT: f32 = 0.75;

/// What the game has done with an agent.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Moved {
    No,
    ALittle,
    Teleported,
}

impl Walker {
    /// Whether its `Transform`, at some `place` in the world, is as the plugin left it.
    #[inline]
    pub(crate) fn is_shown_at(&self, place: Vec3, grid: &NavGrid) -> bool {
        grid.point_of(place) == self.body.written && !self.is_lifted_to(place, grid)
    }

    #[inline]
    fn is_lifted_to(&self, place: Vec3, grid: &NavGrid) -> bool {
        let floor = grid.height_of(self.body.storey.elevation()).zip(grid.headroom());
        floor.is_some_and(|(height, headroom)| (place.y - height).abs() > LIFT * headroom)
    }

    /// Takes on the `place` in the world at which its `Transform` is.
    #[inline]
    pub(crate) fn follow_transform(&mut self, place: Vec3, grid: &NavGrid) -> Result<Moved, AgentError> {
        let (point, is_on_grid) = (grid.point_of(place), self.life().is_on_grid());
        if self.is_shown_at(place, grid) && is_on_grid || self.life().is_on_link() {
            return Ok(Moved::No);
        }
        if is_on_grid
            && !self.body.velocity_only
            && !self.is_lifted_to(place, grid)
            && let Some(way) = self.nudge_to(point, grid)
        {
            return Ok(self.nudge(point, way, grid));
        }
        self.body.written = point;
        let (position, storeys) = (grid.to_cells(place), grid.storeys.as_deref());
        grid.check_point(position).map_err(|_| AgentError::Position(point))?;
        let carried_to = storeys.map_or(Some(position), |storeys| storeys.beside(self.body.position, position));
        if let Some(position) = carried_to.filter(|_| self.body.velocity_only && is_on_grid) {
            self.body.position = position;
            return Ok(Moved::No);
        }
        self.jump_to(position);
        self.find_storey(storeys);
        self.body.is_misplaced |= grid.is_level() && !self.body.velocity_only;
        self.apply(Transition::Disturbed);
        Ok(Moved::Teleported)
    }

    /// How far the game means to move it, in the world's units, unless that is a teleport.
    ///
    /// A game that rounds translations would undo every step of less than half a pixel, and double the others.
    /// So while the agent moves, a coordinate does not count if it and the game's last lie on a lattice.
    fn nudge_to(&mut self, point: Vec2, grid: &NavGrid) -> Option<Vec2> {
        let (way, hop) = (point - self.body.written, point - std::mem::replace(&mut self.body.overwritten, point));
        let is_moving = self.life().follows_route() || self.body.previous != self.body.position;
        let is_whole = point == point.round() && way.abs().max_element() < 1.0;
        let meant = |axis: usize| {
            let (way, hop, hops) = (way[axis], hop[axis], point[axis] / hop[axis]);
            let is_rounding =
                is_whole || hop == 0.0 || way.abs() < hop.abs() && hops.abs() > 1.0 && hops == hops.round();
            if is_moving && is_rounding { 0.0 } else { way }
        };
        (grid.frame.unscaled(way).length() <= NUDGE.max(self.radius())).then(|| vec2(meant(0), meant(1)))
    }

    fn nudge(&mut self, point: Vec2, way: Vec2, grid: &NavGrid) -> Moved {
        if way.length() <= NOISE * (point.length() + grid.frame.origin.length()) {
            // Noise is left to add up, in case it is a slow drift.
            self.body.written = if way == Vec2::ZERO { point } else { self.body.written };
            return Moved::No;
        }
        let (body, way) = (&mut self.body, grid.frame.unscaled(way));
        let slid = grid.planner(body.planner.class).floor().slide(body.position, way, body.radius) - body.position;
        (body.position, body.previous) = (body.position + slid, body.previous + slid);
        (body.written, body.is_misplaced) = (point, slid.distance(way) > body.radius / 100.0);
        if self.is_asleep() {
            self.apply(Transition::Disturbed);
        }
        Moved::ALittle
    }

    /// Its grid has moved from an `old` frame, so its `Transform` is due to have moved along.
    pub(crate) fn follow_grid(&mut self, old: &Frame, grid: &NavGrid) {
        self.body.written = grid.frame.in_world(old.in_cells(self.body.written));
    }

    /// Puts its translation where it is.
    #[inline]
    pub(crate) fn show(&mut self, grid: &NavGrid, translation: &mut Vec3, parent: Option<&Parent>) {
        self.show_at(self.on_plan(), grid.height_of(self.body.storey.elevation()), grid, translation, parent);
    }

    #[inline]
    fn show_at(
        &mut self,
        on_plan: Vec2,
        height: Option<f32>,
        grid: &NavGrid,
        translation: &mut Vec3,
        parent: Option<&Parent>,
    ) {
        grid.frame.plane.write(translation, grid.frame.in_world(on_plan), height, parent);
        self.body.written = grid.frame.plane.read(*translation, parent);
    }

    /// Puts it a `share` of the way through its last step. What the game has added waits for the next tick.
    #[inline]
    pub(crate) fn show_in_step(&mut self, share: f32, grid: &NavGrid, translation: &mut Vec3, parent: Option<&Parent>) {
        let (plane, position) = (grid.frame.plane, self.body.position);
        let place = in_world(*translation, parent);
        let point = plane.point_of(place);
        if self.is_lifted_to(place, grid) {
            return;
        }
        let Some(way) = (point == self.body.written).then_some(Vec2::ZERO).or_else(|| self.nudge_to(point, grid))
        else {
            return;
        };
        let position = position + (self.body.previous - position) * (1.0 - share);
        self.show_at(position - self.body.storey.shift(), grid.height_at(position), grid, translation, parent);
        if way != Vec2::ZERO {
            plane.write(translation, self.body.written + way, None, parent);
        }
    }

    /// Whether it is drawn somewhere along its last step between ticks.
    #[inline]
    pub(crate) fn is_interpolated(&self) -> bool {
        let (body, life) = (&self.body, self.life());
        body.previous != body.position && life.is_on_grid() && !life.is_on_link() && !body.velocity_only
    }
}
