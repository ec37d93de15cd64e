//! What all the pieces of one of the join's stretches start from, on any device.

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use fearless_simd::{Level, dispatch};

use super::lows::{self, LowRow};
#[cfg(feature = "wgpu")]
pub use super::tops::FRACTION_BITS;
use super::tops::{self, Growth, TopRow};
use crate::only::stretch::Stretch;
use crate::only::{Scheme, leading};

/// Tables take megabytes and milliseconds, and a field can have hundreds of stretches, so only the latest are kept.
const KEPT: usize = 4;

pub struct Tables {
    /// The leading digits that all the stretch's numbers share.
    pub taken: u128,
    pub growth: Growth,
    /// Both are by class.
    pub tops: Vec<Vec<TopRow>>,
    pub lows: Vec<Vec<LowRow>>,
    /// The same in a GPU's words.
    #[cfg(feature = "wgpu")]
    pub words: OnceLock<Arc<[u32]>>,
}

type Memo = Vec<((Scheme, Range<u128>), Arc<OnceLock<Arc<Tables>>>)>;

impl Tables {
    pub fn of(scheme: Scheme, stretch: &Stretch, field: &Range<u128>) -> Arc<Self> {
        static LATEST: Mutex<Memo> = Mutex::new(Vec::new());
        let key = (scheme, stretch.numbers(scheme, field));
        let mut latest = LATEST.lock().unwrap_or_else(PoisonError::into_inner);
        let place = latest.iter().position(|(known, _)| *known == key);
        let cell = place.map_or_else(Arc::default, |place| latest.remove(place).1);
        latest.truncate(KEPT - 1);
        latest.insert(0, (key.clone(), cell.clone()));
        drop(latest);
        cell.get_or_init(|| Arc::new(Self::new(scheme, stretch, key.1))).clone()
    }

    fn new(scheme: Scheme, stretch: &Stretch, numbers: Range<u128>) -> Self {
        let origin = stretch.first_top * scheme.top_weight();
        let growth = Growth::new(scheme, origin, numbers.end);
        // A stretch with a repeat here has been ruled out already.
        let taken = leading::certificate(scheme, &numbers).unwrap_or_default();
        let (mut tops, mut lows) = (Vec::new(), Vec::new());
        for class in 0..scheme.classes() {
            let in_class = |end: u32| Vec::from_iter((class..end).step_by(scheme.classes() as usize));
            tops.push(dispatch!(Level::new(), simd => tops::list(simd, scheme, origin, &growth, &in_class(stretch.tops as u32))));
            lows.push(
                dispatch!(Level::new(), simd => lows::list(simd, scheme, taken, &in_class(scheme.lows()))),
            );
        }
        Self {
            taken,
            growth,
            tops,
            lows,
            #[cfg(feature = "wgpu")]
            words: OnceLock::new(),
        }
    }
}
