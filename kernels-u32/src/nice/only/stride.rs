//! The simple path. Each thread certifies a block, and then all stride over the lows, in the root classes, of the
//! blocks that are left.
//!
//! The cross-end test, that a certificate and a residue share no digit, loses no solution because the two
//! come from different positions.

use cubecl::prelude::*;

use super::buffers::input;
use super::certificates::certify;
use super::powers::{Place, lowest};
use super::verdicts::Judge;
use super::{Plan, residues};
use crate::nice::digit_set;

#[cube]
pub fn search(input: &Array<u32>, output: &mut Array<Atomic<u32>>, #[comptime] plan: Plan) {
    let words = comptime!(plan.words());
    let judge = Judge::open();
    let listed = SharedMemory::<Atomic<u32>>::new(1usize);
    let mut tops = SharedMemory::<u32>::new(comptime!(plan.threads as usize));
    let mut certificates = SharedMemory::<u32>::new(comptime!(plan.threads as usize * words));
    if UNIT_POS == 0 {
        listed[0].store(0);
    }
    sync_cube();

    let own_top = CUBE_POS_X * plan.threads + UNIT_POS;
    let mut certificate = digit_set::empty(plan.base);
    let is_live = certify(input, own_top, 0u32, &mut certificate, plan);
    if is_live && own_top < input[input::TOPS] {
        let slot = listed[0].fetch_add(1) as usize;
        tops[slot] = own_top;
        #[unroll]
        for word in 0..words {
            certificates[slot * words + word] = certificate[word];
        }
    }
    sync_cube();

    let classes = comptime!(plan.classes());
    let per_block = comptime!(plan.roots * plan.lows_per_class());
    for index in range_stepped(UNIT_POS, listed[0].load() * per_block, plan.threads) {
        let slot = (index / per_block) as usize;
        let root = input[input::ROOTS + (index % plan.roots) as usize];
        let class = (root + classes - (input[input::ORIGIN_CLASS] + tops[slot]) % classes) % classes;
        let low = class + index % per_block / plan.roots * classes;
        let place = Place { top: tops[slot], middle: 0, low };
        #[unroll]
        for word in 0..words {
            certificate[word] = certificates[slot * words + word];
        }
        if low < plan.lows && residues::fits(&lowest(input, place, 1usize, plan), &certificate, plan) {
            judge.judge(input, output, place, plan);
        }
    }
    sync_cube();
    judge.close(input, output);
}
