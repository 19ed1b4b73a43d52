//! What `doctor` says of the farm and the shares.

use futures_util::StreamExt;
use rushes_farm::Connection;
use rushes_worker::doctor::{self, Check, lacking, optional};
use rushes_worker::jobs::share_ability;
use tokio::time::{Instant, timeout_at};

use super::roster::{Roster, SETTLES_AFTER};
use crate::error::Result;
use crate::files::Engine;

impl Engine {
    /// Looks at the farm, its workers and the shares, if the settings name any.
    pub async fn check_farm(&self) -> Vec<Check> {
        let (mut checks, mut roster) = (Vec::new(), Roster::default());
        if let Some(address) = &self.settings.farm {
            checks.push(match self.hear_farm(&mut roster).await {
                Ok(connection) => {
                    doctor::found("farm", format!("{address}, NATS {}", connection.version()))
                }
                Err(error) => doctor::failed("farm", error.details),
            });
            if checks[0].ok {
                let names = Vec::from_iter(roster.present().map(|it| &*it.worker.name));
                checks.push(match names.is_empty() {
                    true => optional(lacking(
                        "workers",
                        "none is connected",
                        "Start `rushes worker` on each machine",
                    )),
                    false => doctor::found("workers", names.join(", ")),
                });
            }
            if self.settings.shares.is_empty() {
                checks.push(optional(lacking(
                    "shares",
                    "none is named, so no job goes to the farm",
                    "Name the folders that the workers see too",
                )));
            }
        }
        for share in &self.settings.shares {
            let (name, ability) = (format!("share {}", share.name()), share_ability(share.name()));
            let without = roster.present().filter(|it| !it.abilities.contains(&ability));
            let without = Vec::from_iter(without.map(|it| &*it.worker.name)).join(", ");
            let folder = share.folder().display();
            checks.push(match share.check(self.worker.storage()).await {
                Err(error) => doctor::failed(&name, error),
                Ok(Some(warning)) => optional(doctor::failed(&name, warning)),
                Ok(None) if without.is_empty() => doctor::found(&name, folder.to_string()),
                Ok(None) => optional(lacking(
                    &name,
                    &format!("{folder} here, but not on {without}"),
                    "Mount it there, and give the worker its path",
                )),
            });
        }
        checks
    }

    async fn hear_farm(&self, roster: &mut Roster) -> Result<&Connection> {
        let connection = self.farm_connection().await?;
        let mut states = connection.workers().await?;
        let until = Instant::now() + SETTLES_AFTER;
        while let Ok(Some(state)) = timeout_at(until, states.next()).await {
            roster.hear(state);
        }
        Ok(connection)
    }
}
