//! What "the mix" of a recorder's take is: the recordist's own, or else all the microphones.

use super::sound_files::SoundFiles;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Role {
    /// With its share in each side.
    Mix([f32; 2]),
    Microphone,
    Timecode,
}

fn role_of(name: &str) -> Role {
    let name = name.to_lowercase().replace(|it: char| !it.is_alphanumeric(), "");
    match &*name {
        "mixl" | "mixleft" | "lmix" | "leftmix" | "trl" | "l" | "left" => Role::Mix([1.0, 0.0]),
        "mixr" | "mixright" | "rmix" | "rightmix" | "trr" | "r" | "right" => Role::Mix([0.0, 1.0]),
        "mix" | "monomix" | "mixmono" => Role::Mix([1.0; 2]),
        "ltc" | "tc" | "timecode" => Role::Timecode,
        _ => Role::Microphone,
    }
}

/// A channel's share in each side.
pub(super) fn recorder_gains(files: &SoundFiles, channel: usize) -> [f32; 2] {
    let role = |at: usize| files.track_names.get(at).map_or(Role::Microphone, |it| role_of(it));
    gains(&Vec::from_iter((0..files.channels()).map(role)), channel)
}

fn gains(roles: &[Role], channel: usize) -> [f32; 2] {
    let mixes = roles.iter().filter(|it| matches!(it, Role::Mix(_))).count();
    let microphones = roles.iter().filter(|&&it| it == Role::Microphone).count();
    match roles[channel] {
        Role::Mix(_) if mixes == 1 => [1.0; 2],
        Role::Mix(sides) => sides,
        Role::Microphone if mixes == 0 => [(microphones as f32).sqrt().recip(); 2],
        Role::Microphone | Role::Timecode => [0.0; 2],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mix_of(names: &[&str]) -> Vec<[f32; 2]> {
        let roles = Vec::from_iter(names.iter().map(|name| role_of(name)));
        (0..names.len()).map(|channel| gains(&roles, channel)).collect()
    }

    #[test]
    fn the_recordists_mix_is_heard_alone() {
        assert_eq!(mix_of(&["MixL", "Mix-R", "Boom"]), [[1.0, 0.0], [0.0, 1.0], [0.0; 2]]);
        assert_eq!(mix_of(&["Boom", "MIX L"]), [[0.0; 2], [1.0; 2]]);
    }

    #[test]
    fn without_one_each_microphone_is_in_the_middle() {
        assert_eq!(mix_of(&["Boom", "LTC"]), [[1.0; 2], [0.0; 2]]);
        assert_eq!(mix_of(&["Boom", "", "Lav 1", "Lav 2"]), [[0.5; 2]; 4]);
    }
}
