//! `collections`.

use anyhow::Result;
use rushes_engine::Library;

use super::Context;
use crate::arguments::{CollectionAction, Collections};
use crate::console::{count, printable};

impl Context<'_> {
    pub(super) async fn collections(
        &self,
        Collections { action, format }: Collections,
    ) -> Result<()> {
        let library = self.open_library_for_reading().await?;
        if let Some(action) = action {
            self.change_collections(&library, action).await?;
        }
        for collection in library.collections().await? {
            let holds = collection
                .clips
                .map_or(collection.query.clone(), |it| count(it as u64, "clip", "clips"));
            self.console.print(&match format.json {
                true => serde_json::to_string(&collection)?,
                false => printable(format_args!("{:24} {holds}", collection.name)),
            });
        }
        Ok(())
    }

    async fn change_collections(&self, library: &Library, action: CollectionAction) -> Result<()> {
        match action {
            CollectionAction::Save { name, query } => {
                let replaced = library.collection(&name).await;
                library.save_search(&name, &query).await?;
                if let Ok(old) = replaced {
                    self.console.say(format_args!(
                        "Replaced the saved search {}, which was `{}`.",
                        old.name, old.query
                    ));
                }
            }
            CollectionAction::Rename { which, to } => {
                library.rename_collection(&which.name, which.kind, &to).await?;
            }
            CollectionAction::Delete { which } => {
                library.delete_collection_of_kind(&which.name, which.kind).await?;
            }
        }
        Ok(())
    }
}
