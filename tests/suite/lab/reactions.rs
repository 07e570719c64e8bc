//! Decision trees, against trying every tree and against a plain chain.

use rand::RngExt;
use throng::lab::reactions::{Band, MAX_BANDS, ReactionError, Reactions};

use super::{below, cases};

/// Band `n` goes up to `10 n`, and reacts with `n`.
fn compile(frequencies: &[f32]) -> Result<Reactions<usize>, ReactionError> {
    let band = |(reaction, &frequency)| Band { up_to: 10.0 * reaction as f32, frequency, reaction };
    Reactions::new(frequencies.iter().enumerate().map(band).collect::<Vec<_>>())
}

/// The depths of the leaves of every binary tree with so many.
fn every_tree(leaves: usize) -> Vec<Vec<usize>> {
    let mut trees = if leaves == 1 { vec![vec![0]] } else { Vec::new() };
    for split in 1..leaves {
        for low in every_tree(split) {
            let join = |high: Vec<usize>| low.iter().chain(&high).map(|depth| depth + 1).collect();
            trees.extend(every_tree(leaves - split).into_iter().map(join));
        }
    }
    trees
}

#[test]
fn no_tree_makes_fewer_comparisons() {
    for (seed, mut rng) in cases(300) {
        let count = 1 + below(&mut rng, 8);
        let mut frequencies: Vec<_> = (0..count).map(|_| rng.random_range(0..6_u32).pow(3) as f32).collect();
        frequencies[below(&mut rng, count)] += 1.0;
        let mean = |depths: Vec<usize>| {
            let sum: f32 = depths.iter().zip(&frequencies).map(|(&depth, frequency)| depth as f32 * frequency).sum();
            f64::from(sum) / f64::from(frequencies.iter().sum::<f32>())
        };
        let best = every_tree(count).into_iter().map(mean).fold(f64::INFINITY, f64::min);
        let reactions = compile(&frequencies).unwrap();
        assert!((reactions.expected_comparisons() - best).abs() < 1e-9, "seed {seed}");

        // The nodes, walked as a panel would, are that very tree.
        let comparisons = |band: usize| {
            let tests = std::iter::successors(reactions.nodes()[0].test, |test| {
                reactions.nodes()[if 10.0 * band as f32 <= test.bound { test.yes } else { test.no }].test
            });
            tests.count()
        };
        assert!((mean((0..count).map(comparisons).collect()) - best).abs() < 1e-9, "seed {seed}");
    }
}

#[test]
fn decisions_are_those_of_an_if_else_chain() {
    for ((_, mut rng), count) in cases(5).zip([1, 2, 7, 40, MAX_BANDS]) {
        let reactions = compile(&(0..count).map(|_| rng.random_range(0.1..9.0)).collect::<Vec<_>>()).unwrap();
        for value in (-2..2 * count as i32 + 2).map(|half| half as f32 * 5.0).chain([f32::NAN, f32::INFINITY]) {
            let chain = reactions.bands().iter().position(|band| value <= band.up_to).unwrap_or(count - 1);
            assert_eq!(*reactions.decide(value), chain);
        }
    }
}

#[test]
fn a_worked_example() {
    let reactions = compile(&[5.0, 15.0, 40.0, 30.0, 10.0]).unwrap();
    assert!((reactions.chain_comparisons() - 3.15).abs() < 1e-9);
    assert!((reactions.expected_comparisons() - 2.2).abs() < 1e-9);
}

#[test]
fn files_hold_only_the_bands_and_are_checked() {
    let text =
        r#"[{"up_to":30.0,"frequency":1.0,"reaction":"chase"},{"up_to":90.0,"frequency":3.0,"reaction":"flee"}]"#;
    let reactions: Reactions<String> = serde_json::from_str(text).unwrap();
    assert_eq!(reactions.decide(31.0), "flee");
    assert_eq!(serde_json::to_string(&reactions).unwrap(), text);
    let error = serde_json::from_str::<Reactions<String>>(&text.replace("90", "30")).unwrap_err();
    assert!(error.to_string().contains("band 2 goes up to 30"), "{error}");
}

#[test]
fn refusals_say_why() {
    assert_eq!(compile(&[]), Err(ReactionError::Size(0)));
    assert_eq!(compile(&[1.0; MAX_BANDS + 1]), Err(ReactionError::Size(MAX_BANDS + 1)));
    assert_eq!(compile(&[0.0, 0.0]), Err(ReactionError::NeverOccurs));
    for frequency in [-1.0, f32::NAN, f32::INFINITY] {
        assert!(matches!(compile(&[1.0, frequency]), Err(ReactionError::Frequency(2, _))));
    }
    let unbounded = Reactions::new([Band { up_to: f32::NAN, frequency: 1.0, reaction: () }]);
    assert!(matches!(unbounded, Err(ReactionError::Bound(1, _))));
}
