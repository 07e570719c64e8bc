//! Local improvement: change an order a little, for as long as that shortens it.
//!
//! One change reverses a stretch (2-opt; Croes, 1958). The other swaps two stretches that follow
//! each other (Gambardella and Dorigo, 2000), which suits rules and one-way legs as it turns
//! nothing round.

use super::Errand;
use super::rules::Rules;

/// Improves an order until neither change can, without breaking a rule.
pub(super) fn improve(errand: &Errand, rules: &Rules, mut order: Vec<usize>) -> Vec<usize> {
    let mut length = errand.length(&order);
    let mut trial = order.clone();
    let mut attempt = |order: &mut Vec<usize>, change: &dyn Fn(&mut [usize])| {
        trial.copy_from_slice(order);
        change(&mut trial);
        let better = rules.allow_order(&trial) && errand.length(&trial) < length;
        if better {
            std::mem::swap(order, &mut trial);
            length = errand.length(order);
        }
        better
    };
    let mut improved = true;
    while std::mem::take(&mut improved) {
        for first in 1..order.len() {
            for end in first + 2..=order.len() {
                improved |= attempt(&mut order, &|order| order[first..end].reverse());
                for middle in first + 1..end {
                    if swap_is_shorter(errand, &order, [first, middle, end]) {
                        improved |= attempt(&mut order, &|order| order[first..end].rotate_left(middle - first));
                    }
                }
            }
        }
    }
    order
}

/// Whether to swap `first..middle` with `middle..end`, judged by the only three legs that change.
fn swap_is_shorter(errand: &Errand, order: &[usize], [first, middle, end]: [usize; 3]) -> bool {
    let join = |cut: usize, next: usize| errand.leg(order[cut - 1], order.get(next).copied());
    join(first, middle) + join(end, first) + join(middle, end)
        < join(first, first) + join(middle, middle) + join(end, end)
}
