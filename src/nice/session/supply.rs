//! Which route a field is claimed from. The nice-only search takes mid-out fields while its server has them, since
//! they go far faster, and consecutive ones otherwise.

use std::cell::Cell;
use std::time::Duration;

use super::Session;
use crate::Search;
use crate::api::{NoWork, Offer};
use crate::cut::Cuts;
use crate::midout::wire::ClaimReply;
use lendwatt_client::{RequestError, for_display};
use lendwatt_engine::Work;

const NO_ROUTE: Option<u16> = Some(404);
const AFTER_NONE: Duration = Duration::from_secs(60);
const AFTER_NO_ROUTE: Duration = Duration::from_secs(60 * 60);
/// It doubles with each misfit, until a mid-out result is accepted.
const AFTER_A_MISFIT: Duration = Duration::from_secs(5 * 60);
const LONGEST_AFTER_MISFITS: Duration = Duration::from_secs(24 * 60 * 60);

/// Which fields may be claimed for now. Only the mode `auto` narrows this. A detailed field is consecutive.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Allowed {
    pub consecutive: bool,
    pub midout: bool,
}

impl Allowed {
    pub const ALL: Self = Self { consecutive: true, midout: true };
    pub const NONE: Self = Self { consecutive: false, midout: false };
}

/// Each time is that before which no mid-out field is asked for.
#[derive(Default)]
pub struct MidoutSupply {
    is_empty_until: Cell<Duration>,
    is_avoided_until: Cell<Duration>,
    misfits: Cell<u32>,
    /// The last request failed in a way that may pass.
    has_failed: Cell<bool>,
    /// In the last mid-out field that was claimed.
    numbers_per_piece: Cell<f64>,
}

impl MidoutSupply {
    pub fn note_accepted(&self) {
        self.misfits.set(0);
    }
}

impl<W: Search> Session<'_, W> {
    pub(super) async fn ask_for_field(&self) -> Result<Offer<W>, RequestError> {
        let mut offer = self.ask_either_route().await?;
        if let Offer::Field(receipt, _) = &mut offer
            && let Some(offered) = receipt.contributor.take()
        {
            receipt.contributor = Some(self.identity_given(offered).await);
        }
        Ok(offer)
    }

    async fn ask_either_route(&self) -> Result<Offer<W>, RequestError> {
        let supply = &self.midout;
        let now = self.run.engine.clock.now();
        let is_worth_asking = now >= supply.is_empty_until.get().max(supply.is_avoided_until.get());
        if W::TAKES_MIDOUT
            && self.plan.cuts != Cuts::Consecutive
            && self.allowed.get().midout
            && is_worth_asking
            && let Some(offer) = self.ask_for_midout().await?
        {
            return Ok(offer);
        }
        if !self.allowed.get().consecutive {
            return Ok(Offer::Nothing(NoWork::None, None));
        }
        let contributor = self.contributor.borrow().clone();
        let offer = self.api.claim(contributor).await;
        if !matches!(offer, Ok(Offer::Field(..))) {
            // With nothing else to do, the next try begins with mid-out again.
            supply.is_empty_until.take();
        }
        // Until the server has once answered well, a wrong address is as likely, and must not pass for an answer.
        let may_lack_route = self.has_other_mode && self.run.has_reached_server();
        match offer {
            Err(error) if may_lack_route && error.status == NO_ROUTE => {
                Ok(Offer::Nothing(NoWork::None, None))
            }
            offer => offer,
        }
    }

    /// `None` means that a consecutive field is to be asked for instead.
    async fn ask_for_midout(&self) -> Result<Option<Offer<W>>, RequestError> {
        let engine = self.run.engine;
        let contributor = self.contributor.borrow().clone();
        let reply = self.api.claim_midout(contributor, self.midout_rate()).await;
        let had_failed = self.midout.has_failed.replace(reply.is_err());
        let wants_no_other = self.plan.cuts == Cuts::MidOut;
        let wait = match reply {
            Ok(ClaimReply::Offer(Offer::Field(receipt, field))) => {
                self.midout.numbers_per_piece.set(field.covered() as f64 / field.size() as f64);
                return Ok(W::of_midout(field).map(|field| Offer::Field(receipt, field)));
            }
            Ok(ClaimReply::Offer(Offer::Banned)) => return Ok(Some(Offer::Banned)),
            Ok(ClaimReply::Offer(Offer::Nothing(why, asked))) if wants_no_other || why == NoWork::Held => {
                return Ok(Some(Offer::Nothing(why, asked)));
            }
            Ok(ClaimReply::Offer(Offer::Nothing(..))) => AFTER_NONE,
            Ok(ClaimReply::NoRoute) if wants_no_other => {
                let why = "this server has no mid-out fields. Search with niceonly, which takes the kind that it has";
                return Err(RequestError::lasting(why.into()));
            }
            Ok(ClaimReply::NoRoute) => AFTER_NO_ROUTE,
            Ok(ClaimReply::Misfit(why)) => {
                let why = for_display(&why.to_string());
                engine.notify(format!("A mid-out field was not understood: {why}."));
                self.avoid_midout();
                return Ok(None);
            }
            // One failure is the server's. A second may be this route's alone.
            Err(error) if wants_no_other || error.may_pass && !had_failed => return Err(error),
            Err(_) => AFTER_NONE,
        };
        self.midout.is_empty_until.set(engine.clock.now() + wait);
        Ok(None)
    }

    /// What the server sizes a field by. Consecutive numbers that are ruled out unseen can make the devices' own rate
    /// any number of times too high, so it is held to what their pieces would cover in a mid-out field.
    fn midout_rate(&self) -> f64 {
        let now = self.run.engine.clock.now();
        self.run.engine.read(|state| {
            let Some(seconds_per_piece) = state.devices.seconds_for(1.0, now) else { return 0.0 };
            state.devices.rate(now).min(self.midout.numbers_per_piece.get() / seconds_per_piece)
        })
    }

    /// For when the server seems to mean something else by mid-out than this release does.
    pub(super) fn avoid_midout(&self) {
        let supply = &self.midout;
        let now = self.run.engine.clock.now();
        // Fields that were claimed together are refused together, and count as one misfit.
        if now < supply.is_avoided_until.get() {
            return;
        }
        let misfits = supply.misfits.replace(supply.misfits.get() + 1);
        let wait = AFTER_A_MISFIT.saturating_mul(2u32.saturating_pow(misfits)).min(LONGEST_AFTER_MISFITS);
        supply.is_avoided_until.set(now + wait);
        self.run.engine.notify(format!(
            "Only consecutive fields are taken for the next {} minutes. Check that Lendwatt is up to date.",
            wait.as_secs() / 60
        ));
    }
}
