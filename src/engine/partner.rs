//! Two engines, each with its own kind of work, that take turns at the same devices.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;

use super::history::{CardHistory, DeviceHistory};
use super::{DeviceTag, Engine, Work};

/// Time for the partner to open its lost card again, or to give it up.
const TIME_TO_RECOVER: Duration = Duration::from_secs(5);

/// The index of a slot's group, and its index in that.
type SlotIndex = (usize, usize);
type Cards = Rc<RefCell<HashMap<SlotIndex, Rc<CardHistory>>>>;
/// It is given the devices whose work is not to be trusted.
type Listener = Box<dyn Fn(&[DeviceTag])>;

/// What an engine has of the other.
pub(crate) struct Partner {
    cards: Cards,
    hear_of_failure: Listener,
}

impl<W: Work> Engine<W> {
    /// An engine that is to be given the same groups of devices as this one. A card that either drops for a wrong
    /// answer, both drop, with its unsent work. A failed self-test may be the fault of one's kernels, and is not shared.
    pub fn new_partner<V: Work>(&self) -> Engine<V> {
        let other =
            Engine { notices: self.notices.clone(), ..Engine::new(self.clock.clone(), self.new_seed()) };
        let cards = Cards::default();
        other.partner.replace(Some(self.as_partner(cards.clone())));
        self.partner.replace(Some(other.as_partner(cards)));
        other
    }

    fn as_partner(&self, cards: Cards) -> Partner {
        let state = self.state.clone();
        let hear_of_failure = move |distrusted: &[DeviceTag]| {
            state.send_modify(|state| {
                for device in distrusted {
                    state.queue.distrust(device);
                }
                state.has_partner_lost_card = true;
            });
        };
        Partner { cards, hear_of_failure: Box::new(hear_of_failure) }
    }

    pub(crate) fn new_history(&self, slot: SlotIndex) -> DeviceHistory {
        let shared = |partner: &Partner| partner.cards.borrow_mut().entry(slot).or_default().clone();
        DeviceHistory::of(self.partner.borrow().as_ref().map(shared).unwrap_or_default())
    }

    pub(crate) fn tell_partner_of_failure(&self, distrusted: &[DeviceTag]) {
        if let Some(partner) = &*self.partner.borrow() {
            (partner.hear_of_failure)(distrusted);
        }
    }

    /// A card can be opened afresh only once both have closed it. So this one's stay closed until it has work, or the
    /// partner has had its tries.
    pub(crate) async fn let_partner_recover(&self) {
        self.change(|state| state.close_all());
        tokio::select! {
            biased;
            () = self.until(|state| state.queue.next_kind().is_some()) => {}
            () = self.clock.sleep(TIME_TO_RECOVER) => {}
        }
        self.change(|state| state.has_partner_lost_card = false);
    }
}
