//! The length of a list that a workgroup fills together. A thread that finds the list full stops where it is,
//! and goes on once the list has been emptied. So no list needs room for the worst case, and nothing is lost.

use cubecl::prelude::*;

use super::Plan;
use crate::shader::{Intrinsic, intrinsic};

pub const UNIFORM: Intrinsic =
    Intrinsic { wgsl: include_str!("uniform.wgsl"), cuda: include_str!("uniform.cu") };

#[derive(CubeType)]
pub struct Length {
    count: SharedMemory<Atomic<u32>>,
}

/// The whole workgroup must open and close it, and meet at a barrier after either before it takes a slot.
#[cube]
impl Length {
    pub fn open() -> Length {
        let count = SharedMemory::<Atomic<u32>>::new(1usize);
        if UNIT_POS == 0 {
            count[0].store(0);
        }
        Length { count }
    }

    /// The slot may lie past the list's end.
    pub fn take_slot(&self) -> u32 {
        self.count[0].fetch_add(1)
    }

    /// For when few threads take one at a time. NVIDIA's compiler would otherwise spend more on pooling their requests.
    pub fn take_slot_if(&self, is_wanted: bool) -> u32 {
        self.count[0].fetch_add(u32::cast_from(is_wanted))
    }

    pub fn so_far(&self) -> u32 {
        self.count[0].load()
    }

    /// Returns how many slots were taken, and begins again.
    pub fn close(&self) -> u32 {
        sync_cube();
        let taken = uniform(self.so_far());
        if UNIT_POS == 0 {
            self.count[0].store(0);
        }
        taken
    }
}

/// Every thread must call this, with the same value. A loop with barriers may then depend on it.
#[cube]
pub fn uniform(value: u32) -> u32 {
    intrinsic(value, UNIT_POS, 0u32.runtime())
}

/// The condition of a loop that threads leave at different times. Under CUDA a warp stays in it together.
#[cube]
pub fn goes_on(has_work: bool, #[comptime] plan: Plan) -> bool {
    if comptime!(plan.is_cuda) { plane_any(has_work) } else { has_work }
}
