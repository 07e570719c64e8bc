//! The shapes that a group can take up.

use bevy::prelude::*;

/// The room that a member has, in its own radii.
const SPACING: f32 = 3.0;
/// The most pairs that are tried for a swap of slots, which bounds the cost for a whole army.
const MOST_SWAPS: usize = 2_000_000;

/// The shape that a group takes up, on the march and at its goal.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Formation {
    /// None: all go to the one point, and gather round it.
    #[default]
    Cluster,
    /// One rank, side by side.
    Line,
    /// Ranks as near to a square as may be.
    Box,
    /// As many ranks as it takes to fit this width, in the world's units.
    Ranks(f32),
    /// The shape that they stand in now.
    AsItStands,
}

impl Formation {
    /// Each member's slot, from the middle of a shape that faces `forward`. Members come as where they stand, from
    /// their own middle, and their radii. All is in cells of a size.
    pub(super) fn slots(self, members: &[(Vec2, f32)], forward: Vec2, cell_size: f32) -> Vec<Vec2> {
        let room = |member: usize| SPACING * members[member].1;
        let mut order: Vec<usize> = (0..members.len()).collect();
        let least = order.iter().map(|&it| room(it)).fold(f32::INFINITY, f32::min);
        let width = match self {
            Self::Cluster => return vec![Vec2::ZERO; members.len()],
            Self::AsItStands => return members.iter().map(|member| member.0).collect(),
            Self::Line => f32::INFINITY,
            Self::Box => {
                (order.iter().map(|&it| (room(it) / least) * (room(it) / least)).sum::<f32>().sqrt() - 1e-3).ceil()
                    * least
            }
            Self::Ranks(width) => width / cell_size + least,
        };
        // The foremost take the front rank, and within a rank each keeps its side.
        order.sort_by(|&a, &b| members[b].0.dot(forward).total_cmp(&members[a].0.dot(forward)));
        let (mut slots, mut rest, mut depth) = (vec![Vec2::ZERO; members.len()], &mut order[..], 0.0);
        while !rest.is_empty() {
            let ends = rest.iter().scan(0.0, |end, &member| Some(*end + room(member)).inspect(|&it| *end = it));
            let files = ends.take_while(|&end| end <= width + least * 1e-2).count().max(1);
            let rank = rest.split_off_mut(..files).unwrap_or_default();
            rank.sort_by(|&a, &b| forward.perp_dot(members[a].0).total_cmp(&forward.perp_dot(members[b].0)));
            let deep = rank.iter().map(|&it| room(it)).fold(0.0, f32::max);
            let mut side = -rank.iter().map(|&it| room(it)).sum::<f32>() / 2.0;
            for &member in &*rank {
                slots[member] = vec2(-depth - deep / 2.0, side + room(member) / 2.0);
                side += room(member);
            }
            depth += deep;
        }
        slots.iter_mut().for_each(|slot| *slot = forward.rotate(*slot + Vec2::X * depth / 2.0));
        uncross(members, &mut slots);
        slots
    }
}

/// Swaps the slots of equals while that lowers the sum of squared distances. When no swap does, no two members
/// walking straight to their slots trade places on the way (Turpin, Michael and Kumar, "CAPT", 2014).
fn uncross(members: &[(Vec2, f32)], slots: &mut [Vec2]) {
    for _ in 0..MOST_SWAPS / (members.len() * members.len()) {
        let mut swapped = false;
        for a in 0..members.len() {
            for b in 0..a {
                if members[a].1 == members[b].1 && (members[a].0 - members[b].0).dot(slots[a] - slots[b]) < 0.0 {
                    slots.swap(a, b);
                    swapped = true;
                }
            }
        }
        if !swapped {
            return;
        }
    }
}
