//! All that a step depends on besides the bodies.

use fearless_simd::Level;
use glam::IVec2;

use super::AvoidanceSettings;
use super::body::Traits;
use crate::grid::Floor;

/// What a step is taken in.
pub struct Surroundings<'a> {
    /// For each zone, the floors that its bodies name. Bodies of different zones never meet.
    pub zones: &'a [Vec<&'a Floor>],
    /// How bodies avoid each other.
    pub settings: AvoidanceSettings,
    /// The length of the step, in seconds.
    pub seconds: f32,
    /// Whether to use the processor's widest vectors.
    pub simd: bool,
}

impl Surroundings<'_> {
    pub(super) fn zone_sizes(&self) -> impl Iterator<Item = IVec2> {
        self.zones.iter().map(|floors| floors.first().map_or(IVec2::ZERO, |floor| floor.area().max))
    }

    #[inline]
    pub(super) fn floor_of(&self, traits: &Traits) -> Option<&Floor> {
        self.zones[usize::from(traits.tag.zone())].get(usize::from(traits.floor)).copied()
    }

    pub(super) fn level(&self) -> Level {
        if self.simd { Level::new() } else { Level::fallback() }
    }
}
