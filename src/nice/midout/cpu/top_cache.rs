//! The latest lists of certified tops, shared by a process's threads. A slice's rows need each list once for
//! every root, which is eight times in base 64.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use fearless_simd::Level;

use super::certificates::{Certifier, Top};
use crate::midout::Scheme;

/// A slice of base 70 fits.
const MAX_BYTES: usize = 28 << 20;

/// One class of one slice's tops, with a list for each lowest digit that has been asked for.
pub struct TopLists {
    scheme: Scheme,
    slice: u64,
    class: u32,
    by_digit: Vec<OnceLock<Box<[Top]>>>,
    bytes: AtomicUsize,
}

impl TopLists {
    pub fn of(scheme: Scheme, slice: u64, class: u32) -> Arc<Self> {
        static LATEST: Mutex<VecDeque<Arc<TopLists>>> = Mutex::new(VecDeque::new());
        let mut latest = LATEST.lock().unwrap_or_else(PoisonError::into_inner);
        let place = latest.iter().position(|it| (it.scheme, it.slice, it.class) == (scheme, slice, class));
        let lists = place.and_then(|place| latest.remove(place)).unwrap_or_else(|| {
            let by_digit = vec![OnceLock::new(); scheme.base().get() as usize];
            Arc::new(Self { scheme, slice, class, by_digit, bytes: AtomicUsize::new(0) })
        });
        latest.push_front(lists.clone());

        // Threads are seldom more than a slice apart.
        latest.truncate(2 * scheme.classes() as usize);
        let mut bytes = 0;
        latest.retain(|lists| {
            bytes += lists.bytes.load(Ordering::Relaxed);
            bytes <= MAX_BYTES
        });
        lists
    }

    pub fn ending_in(&self, digit: u32, level: Level, certifier: &Certifier) -> &[Top] {
        self.by_digit[digit as usize].get_or_init(|| {
            let tops = certifier.list(level, self.slice, self.class, digit);
            self.bytes.fetch_add(size_of_val(&*tops), Ordering::Relaxed);
            tops
        })
    }
}
