//! The agents of each zone and team, sorted by place when somebody first asks.

use std::sync::OnceLock;

use bevy::prelude::*;

use crate::agent::Walker;
use crate::grid::Scatter;

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub entity: Entity,
    pub id: u32,
    pub radius: f32,
    /// In the heights of a body.
    pub elevation: f32,
}

pub(super) struct Party {
    pub zone: u16,
    pub team: Option<u8>,
    pub agents: Scatter<Entry>,
}

/// The simulation never reads it, so it is no part of a snapshot.
#[derive(Resource, Default)]
pub(crate) struct Census(OnceLock<Vec<Party>>);

impl Census {
    pub fn outdate(mut census: ResMut<Self>) {
        census.0.take();
    }

    #[inline]
    pub(super) fn parties<'a, I: Iterator<Item = (Entity, &'a Walker)>>(&self, agents: impl FnOnce() -> I) -> &[Party] {
        self.0.get_or_init(|| {
            let (mut lists, mut at) = (Vec::<(_, Vec<_>)>::new(), 0);
            for (entity, walker) in agents().filter(|(_, walker)| walker.life().is_on_grid()) {
                let key = (walker.zone(), walker.body().role.team);
                if lists.get(at).is_none_or(|list| list.0 != key) {
                    at = lists.binary_search_by_key(&key, |list| list.0).unwrap_or_else(|at| {
                        lists.insert(at, (key, Vec::new()));
                        at
                    });
                }
                let (id, radius, elevation) = (walker.id(), walker.radius(), walker.body().storey.elevation());
                lists[at].1.push((walker.on_plan(), Entry { entity, id, radius, elevation }));
            }
            let party = |((zone, team), agents): (_, Vec<(Vec2, Entry)>)| Party {
                zone,
                team,
                agents: Scatter::new(&agents, |entry| entry.radius),
            };
            lists.into_iter().map(party).collect()
        })
    }
}
