//! What `doctor` says of the farm and the shares.

use std::sync::Mutex;

use rushes_farm::Connection;
use rushes_runtime::lock;
use rushes_worker::doctor::{self, Check, lacking, optional};
use rushes_worker::jobs::share_ability;

use super::roster::Roster;
use crate::error::Result;
use crate::files::Engine;

impl Engine {
    /// Looks at the farm, its workers and the shares, if the settings name any.
    pub async fn check_farm(&self) -> Vec<Check> {
        let (mut checks, mut roster) = (Vec::new(), Roster::default());
        if let Some(address) = &self.settings.farm {
            checks.push(match self.hear_farm().await {
                Ok((connection, heard)) => {
                    roster = heard;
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

    async fn hear_farm(&self) -> Result<(&Connection, Roster)> {
        let (connection, roster) = (self.farm_connection().await?, Mutex::default());
        let check_room = async { Ok(connection.check_room().await?) };
        Roster::listen_during(&roster, connection, check_room).await?;
        Ok((connection, std::mem::take(&mut lock(&roster))))
    }
}
