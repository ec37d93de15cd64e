//! Before the first claim, a field that the server already knows is searched and compared.

use super::Session;
use super::SessionError;
use crate::wire::Validation;
use crate::{Mode, Search};
use lendwatt_client::{Command, RequestError, Stage};

const KEY: &str = "validated";

impl<W: Search> Session<'_, W> {
    pub(super) async fn validate(&self) -> Result<(), SessionError> {
        let engine = self.run.engine;
        let is_the_point = self.plan.validate_only;
        let device = engine.opened_device().await;
        if W::MODE == Mode::NiceOnly {
            return if is_the_point { Err(SessionError::NoKnownAnswers) } else { Ok(()) };
        }
        if !is_the_point && self.storage.read(KEY).await.flatten() == Some(self.pass_for(&device.name)) {
            return Ok(());
        }

        let (expected, field) = match self.known_field().await? {
            Ok(validation) => validation,
            Err(why) if is_the_point => {
                return Err(SessionError::NotChecked(why));
            }
            // If the server is not there, the claims will say so, and only for as long as it is true.
            Err(why) if why.may_pass && !self.run.has_reached_server() => return Ok(()),
            Err(why) => {
                engine.notify(SessionError::NotChecked(why).to_string());
                return Ok(());
            }
        };
        let job = engine.add(field.clone());
        let tally = W::tally(&job.findings().await.unwrap_or_default());
        // This is another device if the first was dropped meanwhile.
        let device = engine.opened_device().await.name;
        if !expected.matches(&tally) {
            engine.distrust_devices_of(&job);
            return Err(SessionError::Disagreement { device, field: field.to_string() });
        }
        drop(job);
        if is_the_point {
            engine.notify(format!("{device} and the server agree about {field}."));
        }
        self.storage.write(KEY, &self.pass_for(&device)).await;
        Ok(())
    }

    /// If the server is not there, this waits for it, unless there is a field to go on with meanwhile.
    async fn known_field(&self) -> Result<Result<(Validation, W), RequestError>, SessionError> {
        self.run.enter(Stage::Checking);
        let reply = self.api.validation().await;
        let has_work = !self.outbox.claims_aside().is_empty();
        if self.plan.validate_only || has_work || !reply.as_ref().is_err_and(|why| why.may_pass) {
            return Ok(reply);
        }
        // Only a claim shows that it is back, since it may never have a known field.
        self.run.enter(Stage::Working);
        loop {
            self.run.commanded(|command| command == Command::Run).await;
            if let Some((receipt, field)) = self.claim().await? {
                self.outbox.add_aside(receipt, field);
                break;
            }
        }
        self.run.enter(Stage::Checking);
        Ok(self.api.validation().await)
    }

    /// A pass holds for one release, device and server.
    fn pass_for(&self, device: &str) -> String {
        format!("{} on {device} for {}", self.api.client_version, self.api.client.root)
    }
}
