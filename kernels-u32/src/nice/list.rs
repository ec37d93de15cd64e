//! The length of a list that a workgroup fills together. A thread that finds the list full stops where it is,
//! and goes on once the list has been emptied. So no list needs room for the worst case, and nothing is lost.

use cubecl::prelude::*;

use crate::shader::{Intrinsic, intrinsic};

const MARK: u32 = 1_234_567_890;
pub const UNIFORM: Intrinsic = Intrinsic {
    name_and_mark: Some(("uniform_value", MARK)),
    wgsl: include_str!("uniform.wgsl"),
    cuda: include_str!("uniform.cu"),
};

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

    /// `zero` is 0. A compiler that cannot tell will not pool the requests, which costs more than it saves for a few.
    pub fn take_slots_alone(&self, count: u32, zero: u32) -> u32 {
        self.count[zero as usize].fetch_add(count)
    }

    /// Returns the first.
    pub fn take_slots(&self, count: u32) -> u32 {
        self.count[0].fetch_add(count)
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
    intrinsic(value, UNIT_POS, MARK.runtime())
}

/// The condition of a loop that threads leave at different times. Under CUDA a warp stays in it together.
#[cube]
pub fn goes_on(has_work: bool, #[comptime] is_cuda: bool) -> bool {
    if is_cuda { plane_any(has_work) } else { has_work }
}
