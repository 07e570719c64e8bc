//! What counts as a floor.

use serde::{Deserialize, Serialize};

use crate::grid::{GridError, Measures, require};

/// What counts as a floor, in the level's units. A body's radius is none of these: one bake serves every size.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BakeSettings {
    /// The headroom that a body needs: 1.8 unless given.
    pub height: f32,
    /// The highest step that it walks up or down, which is under half its height: 0.5.
    pub step: f32,
    /// The steepest slope, in degrees: 45.
    pub slope: f32,
    /// The side of a cell: 0.25. A gap may have to be two cells wider than a body.
    pub cell_size: f32,
    /// The deepest drop off an edge that becomes a link: none.
    pub drop: f32,
    /// The widest gap that becomes a link: none.
    pub jump: f32,
    /// Takes the triangles for a navigation mesh, which has kept bodies of this radius off the walls.
    pub navmesh_radius: Option<f32>,
}

impl Default for BakeSettings {
    fn default() -> Self {
        Self { height: 1.8, step: 0.5, slope: 45.0, cell_size: 0.25, drop: 0.0, jump: 0.0, navmesh_radius: None }
    }
}

impl BakeSettings {
    /// Refuses settings that mean nothing.
    pub fn check(&self) -> Result<(), GridError> {
        let &Self { height, step, slope, cell_size, drop, jump, navmesh_radius } = self;
        let is_within = |length: f32, cells: f32| (0.0..=cells * cell_size).contains(&length);
        require((1e-4..=1e4).contains(&cell_size), "the cell size", cell_size, "0.0001 to 10,000")?;
        require(height > 0.0 && is_within(height, 256.0), "the height", height, "above 0 and at most 256 cells")?;
        require(step >= 0.0 && step < height / 2.0, "the step", step, "0 or more, and under half the height")?;
        require((0.0..=80.0).contains(&slope), "the slope", slope, "0 to 80 degrees")?;
        require(drop >= 0.0, "the drop", drop, "0 or more")?;
        require(is_within(jump, 64.0), "the jump", jump, "0 to 64 cells")?;
        let radius = navmesh_radius.unwrap_or(0.0);
        require(is_within(radius, 16.0), "the navigation mesh's radius", radius, "0 to 16 cells")
    }

    pub(super) fn measures(&self) -> Measures {
        let (cell_size, headroom) = (self.cell_size, self.height / self.cell_size);
        // A slope that can be walked must not pass for a step that cannot.
        let slope = crate::grid::direction(self.slope.into()).as_vec2();
        let step = (self.step / cell_size).max(slope.y / slope.x) + super::voxels::RISE / 2.0;
        Measures { cell_size, headroom, step: step.min(0.499 * headroom) }
    }
}
