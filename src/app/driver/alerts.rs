//! Tells the user of a find, and of work that has stopped by itself.

use lendwatt_terminal::alerts::{Alert, NotifyCommand};

use super::Driver;
use crate::notifications;

impl Driver {
    /// Each status repeats them.
    pub(super) fn tell_of_headlines(&mut self, headlines: &[String]) {
        for headline in headlines {
            if self.told_headlines.insert(headline.clone()) {
                self.alert(Alert::Found(headline.clone()));
            }
        }
    }

    pub(super) fn alert(&self, alert: Alert) {
        notifications::tell(&alert);
        let (Some(run), Some(settings)) = (&self.run, &self.file.latest) else { return };
        if let Some(command) = settings.get::<NotifyCommand>(run.workload.name, NotifyCommand::KEY) {
            tokio::spawn(command.run(alert));
        }
    }
}
