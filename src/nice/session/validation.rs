//! Before the first claim, a field that the server already knows is searched and compared.

use super::Session;
use crate::engine::Stage;
use crate::nice::{Mode, Search};

const KEY: &str = "validated";

impl<W: Search> Session<'_, W> {
    pub(super) async fn validate(&self) -> Result<(), String> {
        let (engine, is_the_point) = (self.run.engine, self.plan.validate_only);
        let device = engine.opened_device().await;
        if W::MODE == Mode::NiceOnly {
            let why = "A server has known answers only for the detailed search.";
            return if is_the_point { Err(why.into()) } else { Ok(()) };
        }
        if !is_the_point && self.storage.read(KEY).await.flatten() == Some(self.pass_for(&device.name)) {
            return Ok(());
        }

        self.run.enter(Stage::Checking);
        let (expected, field) = match self.api.validation::<W>().await {
            Ok(validation) => validation,
            Err(why) => {
                let why = format!("This device was not checked against the server: {why}.");
                if is_the_point {
                    return Err(why);
                }
                engine.notify(why);
                return Ok(());
            }
        };
        let tally = W::tally(&engine.add(field.clone()).findings().await.unwrap_or_default());
        // This is another device if the first was dropped meanwhile.
        let device = engine.opened_device().await.name;
        if !expected.matches(&tally) {
            engine.distrust(&device);
            return Err(format!("{device} and the server disagree about {field}. Nothing was claimed."));
        }
        if is_the_point {
            engine.notify(format!("{device} and the server agree about {field}."));
        }
        self.storage.write(KEY, &self.pass_for(&device)).await;
        Ok(())
    }

    /// A pass holds for one release, device and server.
    fn pass_for(&self, device: &str) -> String {
        format!("{} on {device} for {}", self.api.client_version, self.api.client.root)
    }
}
