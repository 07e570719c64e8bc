//! An agent's life, as one state machine. docs/architecture.md draws it.

use serde::{Deserialize, Serialize};

use super::{AgentState, Outcome, Reason};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Phase {
    /// Its grid is gone, or has yet to load.
    #[default]
    OffGrid,
    /// Its components make no sense.
    Invalid,
    /// It costs nothing until it is disturbed.
    Asleep,
    /// It has nowhere to go, but may be pushed about.
    Resting,
    /// It follows a route of its own accord: aside for somebody, or back to its place.
    Returning,
    /// It has an order, and no route yet.
    Planning,
    /// It follows the route for an order.
    Walking,
    /// It is on a link, for an order.
    Crossing,
    /// It is on a link with no order, and finishes the crossing.
    Alighting,
}

/// What can happen to an agent.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Transition {
    Admitted,
    LostGrid,
    Refused,
    Ordered,
    OrderEnded(Outcome),
    GotRoute,
    LostRoute,
    EnteredLink,
    LeftLink,
    Disturbed,
    Calmed,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Life {
    phase: Phase,
    /// How its last order ended, until it has another.
    outcome: Option<Outcome>,
}

impl Life {
    /// The life after a transition, which changes nothing in a phase that it does not apply to.
    #[inline]
    pub fn after(self, transition: Transition) -> Self {
        use {Phase::*, Transition::*};

        let phase = match (self.phase, transition) {
            (_, Refused) => Invalid,
            (OffGrid | Invalid, Admitted) => Resting,
            (OffGrid | Invalid, _) => self.phase,
            (_, LostGrid) => OffGrid,

            (Crossing | Alighting, Ordered) | (Walking, EnteredLink) => Crossing,
            (Crossing | Alighting, OrderEnded(_)) | (Returning, EnteredLink) => Alighting,
            (_, Ordered) | (Walking, LostRoute) => Planning,
            (_, OrderEnded(_)) | (Returning, LostRoute) | (Asleep, Disturbed | LostRoute) => Resting,
            (Planning, GotRoute) | (Crossing, LeftLink) => Walking,
            (Asleep | Resting, GotRoute) | (Alighting, LeftLink) => Returning,
            (Resting, Calmed) => Asleep,
            _ => self.phase,
        };
        let outcome = match transition {
            OrderEnded(outcome) => Some(outcome),
            Ordered | LostGrid | Refused => None,
            _ => self.outcome,
        };
        Self { phase, outcome }
    }

    #[inline]
    pub fn phase(self) -> Phase {
        self.phase
    }

    #[inline]
    pub fn is_on_grid(self) -> bool {
        !matches!(self.phase, Phase::OffGrid | Phase::Invalid)
    }

    /// Whether it has an order that has not ended.
    #[inline]
    pub fn is_ordered(self) -> bool {
        matches!(self.phase, Phase::Planning | Phase::Walking | Phase::Crossing)
    }

    #[inline]
    pub fn follows_route(self) -> bool {
        matches!(self.phase, Phase::Walking | Phase::Returning)
    }

    #[inline]
    pub fn is_on_link(self) -> bool {
        matches!(self.phase, Phase::Crossing | Phase::Alighting)
    }

    /// What the game is shown, which says nothing of a walk that no order asked for.
    #[inline]
    pub fn state(self, is_frozen: bool, reason: Reason) -> AgentState {
        match (self.phase, self.outcome) {
            (Phase::Invalid, _) => AgentState::Invalid,
            _ if is_frozen && self.is_ordered() => AgentState::Paused,
            (Phase::Planning, _) => AgentState::Planning,
            (Phase::Walking, _) if reason.is_waiting() => AgentState::Waiting,
            (Phase::Walking, _) => AgentState::Walking,
            (Phase::Crossing, _) => AgentState::Crossing,
            (_, Some(Outcome::Arrived)) => AgentState::Arrived,
            (_, Some(Outcome::Partial)) => AgentState::Partial,
            (_, Some(Outcome::Unreachable)) => AgentState::Unreachable,
            (_, Some(Outcome::Blocked)) => AgentState::Blocked,
            (_, Some(Outcome::Cancelled | Outcome::Invalid) | None) => AgentState::Idle,
        }
    }
}
