//! Telling a webhook how a batch went. This is the only network request that Rushes makes.

mod delivery;
mod messages;

pub(crate) use self::messages::batch_message;
