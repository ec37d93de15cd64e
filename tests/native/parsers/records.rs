//! What storage holds.

use std::rc::Rc;

use lendwatt_nice::{Plan, finds};
use proptest::prelude::*;

use super::mangled;
use crate::fakes::{FakeStore, on_a_fake_clock};
use crate::nice::fake_server::FakeServer;
use crate::nice::outbox::FIRST_FORMATS;
use crate::nice::tab::Tab;
use crate::span;

proptest! {
    #[test]
    fn a_mangled_record_is_left_alone_or_still_means_the_same(
        (key, text) in prop::sample::select(&FIRST_FORMATS).prop_flat_map(|(key, text)| (Just(key), mangled(text.into()))),
    ) {
        let (server, store) = (Rc::new(FakeServer::new(span(10, 47, 53))), FakeStore::default());
        store.disk.records.borrow_mut().insert(key.into(), text.clone());
        let heard = on_a_fake_clock(async {
            let plan = Plan { fields: Some(1), ..Plan::default() };
            Tab { plan, ..Tab::new(server.clone(), &store) }.run(&[]).await
        });
        prop_assert_eq!((server.answered(), heard.failures.len()), (vec![0], 0));
        if heard.noticed("is left alone") {
            prop_assert_eq!(&store.disk.records.borrow()[key], &text);
        }
        let (finds, _) = on_a_fake_clock(finds(&store)).unwrap();
        prop_assert!(finds.iter().any(|find| find.number == "69"));
        prop_assert!(finds.iter().all(|find| find.number.parse::<u128>().is_ok()));
    }
}
