//! Places the bubbles of one view with a force simulation, so that the page only has to draw them.

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use fjadra::{Collide, Link, ManyBody, Node, PositionX, PositionY, SimulationBuilder};
use serde::Serialize;

/// Each bubble is pulled only by its strongest links; all of them would make one tight ball.
const SPRINGS_PER_BUBBLE: usize = 3;
const SCREEN_ASPECT: f64 = 1.35;
const TICKS: usize = 300;

#[derive(Clone, Copy, Default, Serialize)]
pub(crate) struct Circle {
    x: i32,
    y: i32,
    r: i32,
}

impl Circle {
    fn new([x, y]: [f64; 2], r: f64) -> Self {
        Self {
            x: x as i32,
            y: y as i32,
            r: r as i32,
        }
    }

    fn reach(&self) -> f64 {
        f64::from(self.x).hypot(f64::from(self.y)) + f64::from(self.r)
    }
}

/// Radii between `least` and `most`, with areas in proportion to `sizes`.
pub(crate) fn radii(sizes: &[usize], least: f64, most: f64) -> Vec<f64> {
    let largest = sizes.iter().copied().fold(1, usize::max) as f64;
    sizes
        .iter()
        .map(|&size| least + (most - least) * (size as f64 / largest).sqrt())
        .collect()
}

/// Places circles `margin` apart or more, the linked ones near each other. `links` counts the
/// edges between two indexes.
pub(crate) fn place(
    radii: &[f64],
    links: &BTreeMap<(usize, usize), usize>,
    margin: f64,
) -> Vec<Circle> {
    let mut strongest: Vec<(&(usize, usize), &usize)> = links.iter().collect();
    strongest.sort_by_key(|&(_, &count)| std::cmp::Reverse(count));
    let mut pulled = vec![0; radii.len()];
    let springs: Vec<(usize, usize)> = (strongest.into_iter().map(|(&pair, _)| pair))
        .filter(|&(from, _)| {
            pulled[from] += 1;
            pulled[from] <= SPRINGS_PER_BUBBLE
        })
        .collect();
    let lengths: Vec<f64> = springs
        .iter()
        .map(|&(a, b)| radii[a] + radii[b] + 2.0 * margin)
        .collect();
    let rooms: Vec<f64> = radii.iter().map(|radius| radius + margin).collect();

    // What has no link would otherwise be pushed far out, and shrink the view of the rest.
    let mut charges = vec![-2.0 * margin; radii.len()];
    for &(a, b) in &springs {
        (charges[a], charges[b]) = (-18.0 * margin, -18.0 * margin);
    }

    let mut simulation = SimulationBuilder::default()
        .build(radii.iter().map(|_| Node::default()))
        .add_force(
            "link",
            Link::new(springs).distance(move |_: &_, at: usize| lengths[at]),
        )
        .add_force(
            "charge",
            ManyBody::new().strength(move |_, at: usize| charges[at]),
        )
        .add_force(
            "collide",
            Collide::new().radius(move |at| rooms[at]).iterations(2),
        )
        // Screens are wider than they are tall.
        .add_force("x", PositionX::new().strength(0.11))
        .add_force("y", PositionY::new().strength(0.15));
    simulation.tick(TICKS);
    simulation
        .positions()
        .zip(radii)
        .map(|(centre, &radius)| Circle::new(centre, radius))
        .collect()
}

/// Spreads circles sideways towards the shape of a screen, which makes room for their labels.
pub(crate) fn widened(mut circles: Vec<Circle>) -> Vec<Circle> {
    let extent = |along: fn(&Circle) -> i32| {
        f64::from(
            circles
                .iter()
                .map(|it| along(it).abs() + it.r)
                .fold(1, i32::max),
        )
    };
    let stretch = (SCREEN_ASPECT * extent(|it| it.y) / extent(|it| it.x)).clamp(1.0, 1.6);
    for circle in &mut circles {
        circle.x = (f64::from(circle.x) * stretch) as i32;
    }
    circles
}

/// Places `count` small circles in rings around those already placed.
pub(crate) fn surround(placed: &[Circle], count: usize, radius: f64) -> Vec<Circle> {
    let step = 4.0 * radius;
    let mut ring = placed.iter().map(Circle::reach).fold(0.0, f64::max);
    let mut circles = Vec::new();
    while circles.len() < count {
        ring += step;
        let seats = ((TAU * ring / step) as usize).min(count - circles.len());
        let angles = (0..seats).map(|seat| TAU * seat as f64 / seats as f64);
        circles.extend(
            angles.map(|angle| Circle::new([ring * angle.cos(), ring * angle.sin()], radius)),
        );
    }
    circles
}
