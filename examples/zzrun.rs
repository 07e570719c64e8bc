//! scratch
use bevy::prelude::*;
use std::io::Write;
use throng::{scenario::*, *};
fn main() {
    let a: Vec<String> = std::env::args().collect();
    let sc = Scenario::load(a[1].as_ref()).unwrap();
    let mut sim = Simulation::new(&sc).unwrap();
    let mut out = std::io::BufWriter::new(std::fs::File::create(&a[2]).unwrap());
    for _ in 0..(sc.seconds.unwrap() * 30.0) as u32 {
        sim.tick();
        let w = sim.world();
        let mut v: Vec<_> = w.query::<&Walker>().iter(w).map(|k| (k.id(), k.position())).collect();
        v.sort_by_key(|k| k.0);
        for (_, p) in v {
            out.write_all(&p.x.to_le_bytes()).unwrap();
            out.write_all(&p.y.to_le_bytes()).unwrap();
        }
    }
}
