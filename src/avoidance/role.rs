//! Who may move whom.

use serde::{Deserialize, Serialize};

/// How far a body has got with a target that others may be sent to as well.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Stance {
    #[default]
    Free,
    /// It is nearly there, and has picked its own way, so it looks out for nobody.
    Closing,
    /// It stands close behind, for want of room or because enemies bar its way.
    Waiting,
    /// It is in range, and a push would put it out.
    Posted,
}

/// What a body is sent to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Target {
    #[default]
    None,
    /// By its id.
    Body(u32),
    /// Another entity, by its index. That differs between machines, so only equality may matter.
    Entity(u32),
    /// By a number that is the same for all who are sent there.
    Place(u32),
}

/// A body's part in a fight. The default has none, and gives way to anybody.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Role {
    pub(crate) team: Option<u8>,
    pub(crate) stance: Stance,
    pub(crate) target: Target,
}

/// Stores a [`Role`] through `#[serde(with)]`. The role itself has no serde, which would freeze its fields.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Role")]
pub(crate) struct RoleFields {
    team: Option<u8>,
    stance: Stance,
    target: Target,
}

impl Role {
    /// Bodies of different teams neither push each other nor make way.
    pub fn in_team(team: u8) -> Self {
        Self { team: Some(team), ..Self::default() }
    }

    #[inline]
    pub(crate) fn is_none(self) -> bool {
        self.team.is_none() && self.target == Target::None
    }

    #[inline]
    pub(crate) fn is_enemy_of(self, other: Self) -> bool {
        matches!((self.team, other.team), (Some(ours), Some(theirs)) if ours != theirs)
    }

    /// Whether both want room at the same target, or in the same fight.
    #[inline]
    pub(crate) fn vies_with(self, other: Self) -> bool {
        match (self.target, other.target) {
            (Target::Body(_), Target::Body(_)) => true,
            (ours, theirs) => ours == theirs && ours != Target::None,
        }
    }
}

/// The one rule for whether a body stands its ground against another. Each comes with its id.
#[inline]
pub(crate) fn withstands((id, role): (u32, Role), (their_id, theirs): (u32, Role)) -> bool {
    let wants_its_post = theirs.stance != Stance::Posted
        && role.vies_with(theirs)
        && (role.target == theirs.target || theirs.stance != Stance::Free && role.target != Target::Body(their_id));
    role.is_enemy_of(theirs) || theirs.target == Target::Body(id) || role.stance == Stance::Posted && wants_its_post
}
