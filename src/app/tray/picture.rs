//! The icon's pixels. The state shows in its shape as well as its colour.

use tray_icon::Icon;

const SIZE: u32 = 64;
/// In the 32 units of the page's icon.
const BOLT: [(f32, f32); 6] =
    [(18.5, 5.0), (8.0, 18.0), (15.0, 18.0), (13.5, 27.0), (24.0, 14.0), (17.0, 14.0)];

#[derive(Clone, Copy, PartialEq)]
pub enum Look {
    Working,
    Paused,
    Idle,
}

pub fn icon(look: Look) -> Icon {
    let (ground, mark) = match look {
        Look::Working => ([0x14, 0x59, 0x4f, 0xff], [0xf5, 0xc4, 0x61, 0xff]),
        Look::Paused => ([0xf5, 0xc4, 0x61, 0xff], [0x33, 0x25, 0x0a, 0xff]),
        Look::Idle => ([0x66, 0x76, 0x6f, 0xff], [0xec, 0xe8, 0xdc, 0xff]),
    };
    let pixel = |index: u32| {
        let [x, y] = [index % SIZE, index / SIZE].map(|it| (it as f32 + 0.5) * 32.0 / SIZE as f32);
        let [across, down] = [x, y].map(|it| (it - 16.0).abs());
        let is_marked =
            if look == Look::Paused { (2.0..7.0).contains(&across) && down < 8.0 } else { is_in_bolt(x, y) };
        match (across - 8.0).max(0.0).hypot((down - 8.0).max(0.0)) {
            8.0.. => [0; 4],
            _ if is_marked => mark,
            _ => ground,
        }
    };
    Icon::from_rgba((0..SIZE * SIZE).flat_map(pixel).collect(), SIZE, SIZE)
        .expect("the pixels fill the square")
}

/// A ray from a point inside crosses an odd number of edges.
fn is_in_bolt(x: f32, y: f32) -> bool {
    let edges = BOLT.iter().zip(BOLT.iter().cycle().skip(1));
    edges
        .filter(|&(&(x0, y0), &(x1, y1))| (y0 > y) != (y1 > y) && x < x0 + (y - y0) / (y1 - y0) * (x1 - x0))
        .count()
        % 2
        == 1
}
