//! Every agent's position over time, as CSV.

use anyhow::Result;
use bevy::prelude::*;
use throng::NavGrid;
use throng::scenario::{Member, Script};

use crate::output::OutputFile;

pub struct Trace {
    file: OutputFile,
    agents: Vec<(u32, Vec3)>,
    /// How many coordinates a row has, once the header is written.
    dimensions: Option<usize>,
}

impl Trace {
    pub fn new(file: OutputFile) -> Self {
        Self { file, agents: Vec::new(), dimensions: None }
    }

    /// Adds a row for each agent.
    pub fn record(&mut self, world: &mut World) -> Result<()> {
        if self.dimensions.is_none() {
            let is_level = world.query::<&NavGrid>().iter(world).any(|grid| grid.is_level());
            self.file.write(if is_level { b"time,agent,x,y,z\n" } else { b"time,agent,x,y\n" })?;
            self.dimensions = Some(2 + usize::from(is_level));
        }
        let mut query = world.query::<(&Member, &Transform)>();
        self.agents.clear();
        self.agents.extend(query.iter(world).map(|(member, transform)| (member.number, transform.translation)));
        self.agents.sort_unstable_by_key(|&(number, _)| number);

        let mut row = format!("{:.6},", world.resource::<Script>().seconds_passed()).into_bytes();
        let time = row.len();
        for &(number, position) in &self.agents {
            row.truncate(time);
            push_digits(&mut row, number.into(), 1);
            for coordinate in position.to_array().into_iter().take(self.dimensions.unwrap_or_default()) {
                row.push(b',');
                push_decimal(&mut row, coordinate);
            }
            row.push(b'\n');
            self.file.write(&row)?;
        }
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        self.file.finish()
    }
}

/// Writes four decimals, several times faster than the standard formatter.
fn push_decimal(text: &mut Vec<u8>, value: f32) {
    let scaled = (f64::from(value.abs()) * 1e4 + 0.5) as u64;
    text.extend((value < 0.0).then_some(b'-'));
    push_digits(text, scaled / 10_000, 1);
    text.push(b'.');
    push_digits(text, scaled % 10_000, 4);
}

fn push_digits(text: &mut Vec<u8>, mut value: u64, least: usize) {
    let start = text.len();
    while value > 0 || text.len() - start < least {
        text.push(b'0' + (value % 10) as u8);
        value /= 10;
    }
    text[start..].reverse();
}
