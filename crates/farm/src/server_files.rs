//! A server's configuration for a small house: one password, and TLS.

use crate::address::{CERTIFICATE_NAME, PASSWORD_LABEL, USER};
use crate::error::{Error, Result};
use crate::ticket::random_id;

/// The name of the file that `nats-server` is started with.
pub const CONFIGURATION_FILE: &str = "nats.conf";
/// The name of the [key](crate::Key) that each machine needs.
pub const KEY_FILE: &str = "farm.key";
const CERTIFICATE_FILE: &str = "server-certificate.pem";
const PRIVATE_KEY_FILE: &str = "server-private-key.pem";

/// The names and texts of the files for a folder, whose absolute path is given. Most hold secrets.
pub fn server_files(folder: &str, port: u16) -> Result<[(&'static str, String); 4]> {
    let made = rcgen::generate_simple_self_signed([CERTIFICATE_NAME.into()]).map_err(|error| {
        Error::new(format_args!("no certificate was made: {error}"), "Try again")
    })?;
    let (password, certificate) = (random_id() + &random_id(), made.cert.pem());
    let folder = folder.replace('\\', r"\\").replace('"', "\\\"");
    let configuration = format!(
        r#"# The server of a Rushes farm.
port: {port}

# Keep this on a local disk, and never on the NAS.
jetstream {{ store_dir: "{folder}/store" }}

authorization {{ user: "{USER}", password: "{password}" }}

tls {{
    cert_file: "{folder}/{CERTIFICATE_FILE}"
    key_file: "{folder}/{PRIVATE_KEY_FILE}"
}}
"#
    );
    let key = format!(
        "The key to a Rushes farm. Whoever has it can give work to its machines.\n\n\
         {PASSWORD_LABEL} {password}\n\n{certificate}"
    );
    Ok([
        (CONFIGURATION_FILE, configuration),
        (KEY_FILE, key),
        (CERTIFICATE_FILE, certificate),
        (PRIVATE_KEY_FILE, made.signing_key.serialize_pem()),
    ])
}
