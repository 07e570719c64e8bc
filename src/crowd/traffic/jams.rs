//! Where walkers are held up, for searches to go round.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::crowd::Situation;
use crate::grid::LinkId;
use crate::search::Congestion;
use crate::world::{Company, NavGrid};

/// A walker is held up if it gets on at less than this share of its pace.
const SLOW: f32 = 0.7;
/// The ground that a body takes up in a crowd, against the square round it.
const PACKING: f32 = 1.56;
/// One whom enemies bar counts as this many.
const BLOCKADE: f32 = 50.0;
/// How long a jam takes to count in full, and to be forgotten.
const MEMORY_SECONDS: f32 = 3.3;

/// One walker's part in a jam.
#[derive(Clone, Copy)]
pub(crate) struct HoldUp {
    company: Company,
    place: Vec2,
    /// The seconds that it has lost, times its size.
    weight: f32,
}

impl HoldUp {
    /// Since its last steering update. It is not held up unless by others, or by waiting its turn.
    #[inline]
    pub fn of(now @ &Situation { walker, intent, .. }: &Situation, is_waiting: bool) -> Option<Self> {
        if !walker.is_in_company() && !is_waiting {
            return None;
        }
        let onward = walker.body().recent_velocity.dot((intent.aim - walker.position()).normalize_or_zero());
        let lost = 1.0 - onward.max(0.0) / (SLOW * intent.pace);
        let weight = lost * now.elapsed * 4.0 * walker.radius() * walker.radius() * PACKING;
        (lost > 0.0).then_some(Self { company: walker.company(), place: walker.position(), weight })
    }

    /// By enemies, who will not clear as a jam does.
    pub fn for_good(self) -> Self {
        Self { weight: self.weight * BLOCKADE, ..self }
    }
}

/// The congestion that each company meets, where there is any.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Jams {
    met: BTreeMap<Company, Congestion>,
    #[serde(skip)]
    none: Congestion,
}

impl Jams {
    pub fn of(&self, company: Company) -> &Congestion {
        self.met.get(&company).unwrap_or(&self.none)
    }

    pub fn add(&mut self, HoldUp { company, place, weight }: HoldUp, zones: &[Option<&NavGrid>]) {
        let Some(Some(grid)) = zones.get(usize::from(company.zone)) else { return };
        let unit = grid.grain() as f32;
        self.met_by(company).for_each(|congestion| {
            grid.copies(place).for_each(|place| congestion.add(place / unit, weight / (MEMORY_SECONDS * unit * unit)))
        });
    }

    /// Makes a link dearer by some cells, until the next fading.
    pub fn add_queue(&mut self, company: Company, link: LinkId, cost: f32) {
        self.met_by(company).for_each(|congestion| congestion.add_queue(link, cost));
    }

    fn met_by(&mut self, company: Company) -> impl Iterator<Item = &mut Congestion> {
        self.met.entry(company).or_default();
        self.met.range_mut(company.neighbours()).filter(move |(other, _)| other.meets(company)).map(|(_, it)| it)
    }

    pub fn fade(&mut self, seconds: f32) {
        self.met.retain(|_, congestion| {
            congestion.fade(MEMORY_SECONDS / (MEMORY_SECONDS + seconds));
            !congestion.is_empty()
        });
    }

    pub fn forget(&mut self, zone: u16) {
        self.met.retain(|company, _| company.zone != zone);
    }
}
