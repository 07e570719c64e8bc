//! Every colour of the window.

use bevy_egui::egui::Color32;
use throng::AgentState;
use throng::scenario::Mood;

const fn hex(rgb: u32) -> Color32 {
    Color32::from_rgb((rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8)
}

pub const VOID: Color32 = hex(0x0b0f15);
pub const PANEL: Color32 = hex(0x141a23);
pub const CARD: Color32 = hex(0x1c2430);
pub const CONTROL: Color32 = hex(0x2a3544);
pub const HOVER: Color32 = hex(0x394759);
pub const TEXT: Color32 = hex(0xdfe7f1);
pub const MUTED: Color32 = hex(0x97a5b8);
pub const CHOSEN: Color32 = hex(0x17736c);

pub const TEAL: Color32 = hex(0x45e0c8);
pub const CORAL: Color32 = hex(0xff7468);
pub const AMBER: Color32 = hex(0xffc857);
pub const SKY: Color32 = hex(0x62b0ff);
pub const VIOLET: Color32 = hex(0xb794ff);
pub const LIME: Color32 = hex(0xa6e35f);
pub const PINK: Color32 = hex(0xff8ad0);
pub const ORANGE: Color32 = hex(0xff9d4a);

pub const GROUND: Color32 = hex(0x24313b);
pub const WALL: Color32 = hex(0x5b6a80);
pub const ROAD: Color32 = hex(0x45443f);
pub const SWAMP: Color32 = hex(0x26452f);
pub const WATER: Color32 = hex(0x16446e);
/// A 3D level, and where it can be walked.
pub const STONE: Color32 = hex(0x77849a);
pub const WALKABLE: Color32 = hex(0x33525c);
pub const BLOCK: Color32 = hex(0xa5694f);

/// A search's nodes, and what it finds.
pub const OPEN: Color32 = LIME;
pub const CLOSED: Color32 = VIOLET;
pub const KEPT: Color32 = SKY;
pub const ROUTE: Color32 = AMBER;
pub const GOAL: Color32 = CORAL;

/// For teams, regions and whatever else is merely different.
pub const SERIES: [Color32; 8] = [TEAL, CORAL, AMBER, SKY, VIOLET, LIME, PINK, ORANGE];

pub fn nth(index: usize) -> Color32 {
    SERIES[index % SERIES.len()]
}

pub fn of_state(state: AgentState) -> Color32 {
    match state {
        AgentState::Idle => MUTED,
        AgentState::Paused => TEXT,
        AgentState::Planning => AMBER,
        AgentState::Walking => TEAL,
        AgentState::Waiting => VIOLET,
        AgentState::Crossing => LIME,
        AgentState::Arrived => SKY,
        AgentState::Partial => ORANGE,
        AgentState::Unreachable => PINK,
        AgentState::Blocked | AgentState::Invalid => CORAL,
    }
}

pub fn of_mood(mood: Mood) -> Color32 {
    match mood {
        Mood::Patrolling => hex(0xb08a7c),
        Mood::Chasing => CORAL,
        Mood::Calling => AMBER,
        Mood::Fleeing => SKY,
        Mood::GoingHome => VIOLET,
    }
}

/// Of a key, and of the doors that it opens.
pub fn of_keys(keys: u32) -> Color32 {
    nth(2 + keys.trailing_zeros() as usize)
}

/// From cool at 0 to hot at 1.
pub fn heat(share: f32) -> Color32 {
    const STOPS: [Color32; 5] = [hex(0x2b3f9e), hex(0x1f9bb0), LIME, AMBER, hex(0xf5463d)];
    let place = share.clamp(0.0, 0.9999) * (STOPS.len() - 1) as f32;
    STOPS[place as usize].lerp_to_gamma(STOPS[place as usize + 1], place.fract())
}
