//! The machine's GPUs, each listed once however many APIs expose it.

use std::sync::LazyLock;

use super::card_api::Backend;
pub use super::card_api::{CardApi, CardKind};
use lendwatt_engine::{Fault, SensorReadings};

#[derive(Clone, Debug)]
pub struct Card {
    pub index: usize,
    pub name: String,
    pub kind: CardKind,
    pub bus: Option<String>,
    /// One for each API, the likeliest to be fastest first.
    pub apis: Vec<CardApi>,
}

impl Card {
    pub fn vitals(&self) -> Option<SensorReadings> {
        super::sensors::of_card(self.bus.as_ref()?)
    }

    /// Where an API gives no address, cards of one name are paired off in order. That keeps their number right.
    fn may_be(&self, api: &CardApi, bus: &Option<String>) -> bool {
        match (&self.bus, bus) {
            (Some(known), Some(seen)) => known.eq_ignore_ascii_case(seen),
            _ => self.name == api.name && !self.has(api.backend),
        }
    }

    fn has(&self, backend: Backend) -> bool {
        self.apis.iter().any(|api| api.backend == backend)
    }
}

#[derive(Debug)]
pub struct Inventory {
    pub cards: Vec<Card>,
    /// Why CUDA cannot be used at all, if so.
    pub no_cuda: Option<Fault>,
}

impl Inventory {
    pub fn of_this_machine() -> &'static Self {
        static INVENTORY: LazyLock<Inventory> = LazyLock::new(|| {
            let cuda = cfg_select! {
                feature = "cuda" => super::cuda::apis(),
                _ => Err(Fault::Unavailable("this program was built without CUDA".into())),
            };
            let others = cfg_select! {
                feature = "wgpu" => super::gpu::adapters::apis(),
                _ => Vec::new(),
            };
            Inventory::new(cuda, others)
        });
        &INVENTORY
    }

    pub fn new(cuda: Result<Vec<CardApi>, Fault>, others: Vec<CardApi>) -> Self {
        let no_cuda = cuda.as_ref().err().cloned();
        let mut cards: Vec<Card> = Vec::new();
        let apis = Vec::from_iter(cuda.into_iter().flatten().chain(others));
        for api in &apis {
            // wgpu looks a DX12 card's address up by its model, so twins both get the first one's.
            let twins = apis.iter().filter(|it| it.backend == Backend::Dx12 && it.bus == api.bus).count();
            let bus = api.bus.clone().filter(|_| api.backend != Backend::Dx12 || twins == 1);
            match cards.iter_mut().find(|card| card.may_be(api, &bus)) {
                // A second driver for the same API.
                Some(card) if card.has(api.backend) => {}
                Some(card) => {
                    card.bus = card.bus.take().or(bus);
                    card.apis.push(api.clone());
                }
                None => {
                    cards.push(Card {
                        index: 0,
                        name: api.name.clone(),
                        kind: api.kind,
                        bus,
                        apis: vec![api.clone()],
                    });
                }
            }
        }
        cards.sort_by_key(|card| (card.kind, card.bus.clone()));
        let cards = cards.into_iter().enumerate().map(|(index, card)| Card { index, ..card }).collect();
        Self { cards, no_cuda }
    }

    /// By index, or else every card whose name has this text, in either case.
    pub fn named(&self, wanted: &str) -> Result<Vec<&Card>, Fault> {
        let text = wanted.trim().to_lowercase();
        // A number with more digits is a model, such as 4090.
        let index = text.parse::<usize>().ok().filter(|_| text.len() <= 2);
        let matches = |card: &&Card| match index {
            Some(index) => card.index == index,
            None => !text.is_empty() && card.name.to_lowercase().contains(&text),
        };
        let found = Vec::from_iter(self.cards.iter().filter(matches));
        if found.is_empty() {
            let listed =
                Vec::from_iter(self.cards.iter().map(|card| format!("{} is {}", card.index, card.name)));
            let listed = if listed.is_empty() { "no adapter was found".into() } else { listed.join(", ") };
            return Err(Fault::Unavailable(format!("no GPU matches {:?} ({listed})", wanted.trim())));
        }
        Ok(found)
    }
}
