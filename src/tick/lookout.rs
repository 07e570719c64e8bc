//! Finds the bodies at a few places, such as doors and the ends of links.

use bevy::prelude::*;

use crate::agent::Walker;
use crate::grid::Scatter;

/// A disc in a zone, in cells.
pub(super) struct Watched {
    pub zone: u16,
    pub centre: Vec2,
    pub radius: f32,
}

/// Visits each walker with the index of each place that is within some of its `radii`, in no certain order. It reads
/// the walkers themselves, since an index that the game's queries have built may be older or newer.
pub(super) fn for_each_near<'a, T>(
    places: &[Watched],
    walkers: impl Iterator<Item = (&'a Walker, T)>,
    radii: f32,
    mut visit: impl FnMut(usize, &'a Walker, &T),
) {
    if places.is_empty() {
        return;
    }
    let scatter =
        Scatter::new(&places.iter().map(|it| it.centre).zip(0..).collect::<Vec<_>>(), |&it| places[it].radius);
    let [min, max] = [Vec2::min, Vec2::max].map(|pick| places.iter().map(|it| it.centre).fold(places[0].centre, pick));
    for (walker, with) in walkers.filter(|(walker, _)| walker.life().is_on_grid() && !walker.life().is_on_link()) {
        let (position, own) = (walker.position(), radii * walker.radius());
        if (position - position.clamp(min, max)).abs().max_element() > scatter.largest + own {
            continue;
        }
        for &(centre, index) in scatter.near(position, scatter.largest + own) {
            if places[index].zone == walker.zone() && centre.distance(position) < places[index].radius + own {
                visit(index, walker, &with);
            }
        }
    }
}
