//! Before the first claim, a field that the server already knows is searched and compared.

use super::Session;
use crate::engine::Stage;

impl Session<'_> {
    pub(super) async fn validate(&self) -> Result<(), String> {
        let key = format!("validated {}", self.api.client.root);
        let device = self.run.engine.opened_device().await;
        if self.memory.recall(&key).await == Some(self.pass_for(&device.name)) {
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
        self.memory.remember(&key, &self.pass_for(&device)).await;
        Ok(())
    }

    /// A pass holds for one release on one device.
    fn pass_for(&self, device: &str) -> String {
        format!("{} on {device}", self.api.client_version)
    }
}
