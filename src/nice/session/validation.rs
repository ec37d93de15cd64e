//! Before the first claim, a field that the server already knows is searched and compared.

use super::Session;
use crate::engine::Stage;

const KEY: &str = "validated";

impl Session<'_> {
    pub(super) async fn validate(&self) -> Result<(), String> {
        let device = self.run.engine.opened_device().await;
        if self.store.read(KEY).await == Ok(Some(self.pass_for(&device.name))) {
            return Ok(());
        }

        self.run.enter(Stage::Checking);
        let (expected, field) = match self.api.validation().await {
            Ok(validation) => validation,
            Err(why) => {
                self.run.engine.notify(format!("This device was not checked against the server: {why}."));
                return Ok(());
            }
        };
        let tally = self.run.engine.add(field).findings().await.unwrap_or_default();
        // This is another device if the first was dropped meanwhile.
        let device = self.run.engine.opened_device().await.name;
        if !expected.matches(&tally) {
            return Err(format!(
                "{device} and the server disagree about {field}. Nothing was claimed or sent."
            ));
        }
        // Forgetting it costs time and nothing else.
        let _ = self.store.write(KEY, &self.pass_for(&device)).await;
        Ok(())
    }

    /// A pass holds for one release, device and server.
    fn pass_for(&self, device: &str) -> String {
        format!("{} on {device} for {}", self.api.client_version, self.api.client.root)
    }
}
