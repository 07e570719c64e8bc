//! scratch: fast referee
use bevy::prelude::*;
use std::io::Write;
use throng::{scenario::*, *};
fn main() {
    let mut bad = 0;
    let mut score = 0f32;
    for f in std::env::args().skip(1) {
        let text = std::fs::read_to_string(&f).unwrap();
        let par: f32 = text.lines().next().unwrap()[7..].trim().parse().unwrap();
        let doc: toml::Table = toml::from_str(&text).unwrap();
        let v2 = |v: &toml::Value| Vec2::new(v[0].as_float().unwrap() as f32, v[1].as_float().unwrap() as f32);
        let mut ag = vec![];
        for g in doc["group"].as_array().unwrap() {
            let (r, s) = (g["radius"].as_float().unwrap() as f32, g["speed"].as_float().unwrap() as f32);
            let n = g["starts"].as_array().unwrap().len();
            for i in 0..n {
                let goal = g.get("goal").map(v2).or(g.get("goals").map(|x| v2(&x[i])));
                ag.push((r, s, goal, if g.get("goal").is_some() { r * (n as f32 / 0.45).sqrt() } else { r } + 0.6));
            }
        }
        let sc = Scenario::load(f.as_ref()).unwrap();
        let mut sim = Simulation::new(&sc).unwrap();
        let mut out = std::env::var("DUMP").ok().map(|p| std::io::BufWriter::new(std::fs::File::create(p).unwrap()));
        let n = ag.len();
        let ticks = doc["seconds"].as_integer().unwrap() as usize * 30;
        let (mut last, mut step, mut arr) = (vec![Vec2::ZERO; n], vec![Vec2::ZERO; n], vec![None; n]);
        let (mut omax, mut omax_t, mut over5, mut samples, mut rev, mut moving, mut unrest, mut lastmove) =
            (0f32, 0.0, 0usize, 0usize, 0, 0, 0.0, 0.0);
        let mut order: Vec<usize> = (0..n).collect();
        let rmax = ag.iter().map(|a| a.0).fold(0.0, f32::max);
        let mut states = vec![];
        for t in 0..ticks {
            sim.tick();
            let time = (t + 1) as f32 / 30.0;
            let w = sim.world();
            let mut v: Vec<_> =
                w.query::<(&Walker, &AgentState)>().iter(w).map(|(k, s)| (k.id(), k.position(), *s, k.aim())).collect();
            v.sort_by_key(|k| k.0);
            let p: Vec<Vec2> = v.iter().map(|k| k.1).collect();
            states = v.iter().map(|k| k.2).collect();
            if let Some(o) = &mut out {
                for k in &v {
                    for x in [k.1.x, k.1.y, k.2 as u8 as f32, k.3.x, k.3.y] {
                        o.write_all(&x.to_le_bytes()).unwrap();
                    }
                }
            }
            let mut any = false;
            for i in 0..n {
                if ag[i].2.is_some_and(|g| g.distance(p[i]) <= ag[i].3) && arr[i].is_none() {
                    arr[i] = Some(time);
                }
                let s = if t > 0 { p[i] - last[i] } else { Vec2::ZERO };
                let (a, b) = (s.length() * 30.0 / ag[i].1, step[i].length() * 30.0 / ag[i].1);
                if a > 0.1 && b > 0.1 {
                    moving += 1;
                    if s.dot(step[i]) < 0.0 {
                        rev += 1;
                    }
                }
                if t + 60 >= ticks {
                    unrest += a / 60.0 / n as f32;
                }
                if a > 0.0 {
                    lastmove = time;
                    any = true;
                }
                step[i] = s;
            }
            if time >= 2.0 {
                samples += n;
            }
            if time >= 2.0 && any {
                order.sort_by(|&a, &b| p[a].x.total_cmp(&p[b].x));
                let mut worst = vec![0f32; n];
                for (k, &a) in order.iter().enumerate() {
                    for &b in &order[k + 1..] {
                        if p[b].x - p[a].x > 2.0 * rmax {
                            break;
                        }
                        if (p[b].y - p[a].y).abs() > 2.0 * rmax {
                            continue;
                        }
                        let d = 1.0 - p[a].distance(p[b]) / (ag[a].0 + ag[b].0);
                        worst[a] = worst[a].max(d);
                        worst[b] = worst[b].max(d);
                    }
                }
                for d in worst {
                    if d > omax {
                        omax = d;
                        omax_t = time;
                    }
                    over5 += (d > 0.05) as usize;
                }
            }
            last = p;
            if (time > lastmove + 5.0
                || std::env::var("QUIET").is_ok()
                    && time > par * 1.5
                    && arr.iter().zip(&ag).any(|(a, g)| a.is_none() && g.2.is_some()))
                && out.is_none()
            {
                samples = n * (ticks - 60);
                break;
            }
        }
        if std::env::var("WHO").is_ok() {
            let w = sim.world();
            for (k, j, s) in w.query::<(&Walker, &Journey, &AgentState)>().iter(w) {
                if *s != AgentState::Arrived || !k.is_asleep() {
                    let t = format!("{j:?}");
                    println!(
                        "{} {s:?} {:.2} aim {:.2} {:.2?} {}",
                        k.id(),
                        k.position(),
                        k.aim(),
                        &j.ahead()[..j.ahead().len().min(2)],
                        &t[t.find("pending").unwrap()..]
                    );
                }
            }
        }
        let left = (0..n).filter(|&i| ag[i].2.is_some() && arr[i].is_none()).count();
        let strayed =
            (0..n).filter(|&i| arr[i].is_some() && ag[i].2.unwrap().distance(last[i]) > ag[i].3 + 1.0).count();
        let unrep = (0..n).filter(|&i| ag[i].2.is_some() && states[i] != AgentState::Arrived).count();
        let fin = arr.iter().flatten().fold(0f32, |a, &b| a.max(b));
        let (o5, rv) = (over5 as f32 / samples as f32 * 100.0, rev as f32 / (moving as f32 / 30.0).max(1.0));
        let ok = left + strayed + unrep == 0 && fin <= par && omax <= 0.15 && o5 < 1.0 && rv <= 0.05 && unrest <= 0.01;
        bad += !ok as u32;
        let over = |v: f32, from: f32| (v - from).max(0.0).min(1.5);
        let f1 = if left > 0 { 1.8 + left as f32 / n as f32 } else { fin / par };
        score += 0.5 * f1
            + 3.0 * over(f1, 0.88)
            + 1.0 * over(omax / 0.15, 0.65)
            + 0.7 * over(o5, 0.4)
            + over(rv / 0.05, 0.5)
            + 0.5 * over(unrest / 0.01, 0.1)
            + 0.3 * (strayed + unrep).min(3) as f32
            + 0.01 * (lastmove - fin).max(0.0);
        if !ok || std::env::var("QUIET").is_err() {
            println!(
                "{} {:22} fin {fin:5.1}/{par:3.0} left {left:3} stray {strayed:2} unrep {unrep:3} omax {omax:.3}@{omax_t:4.1} >5% {o5:.2} rev {rv:.3} unrest {unrest:.3} still {lastmove:5.1} searches {}",
                if ok { "  " } else { "XX" },
                std::path::Path::new(&f).file_stem().unwrap().to_str().unwrap(),
                sim.world().resource::<PathScheduler>().totals().searches
            );
        }
    }
    println!("bad {bad} {score}");
}
