//! WAV files as sound recorders write them.

/// A take, or one file of one. What is empty is left out.
#[derive(Clone, Debug, Default)]
pub struct BroadcastWav {
    /// Samples a second.
    pub rate_hz: u32,
    /// The samples of each channel, of which 1 is full scale. They are written in 24 bits.
    pub channels: Vec<Vec<f32>>,
    /// Since midnight.
    pub start_samples: u64,
    /// That of `bext`.
    pub description: String,
    /// The recorder.
    pub originator: String,
    /// As in `2024-03-0914:02:11`.
    pub date_and_time: String,
    /// The elements inside `BWFXML`.
    pub ixml: String,
}

/// A chunk with its heading, and its byte of padding if it needs one.
pub fn riff_chunk(name: &[u8; 4], content: &[u8]) -> Vec<u8> {
    [name, &(content.len() as u32).to_le_bytes(), content, &[0][..content.len() % 2]].concat()
}

impl BroadcastWav {
    /// One silent channel at 8 kHz, which is cheap to write.
    pub fn silence(length_s: f64) -> Self {
        let channels = vec![vec![0.0; (length_s * 8000.0).round() as usize]];
        Self { rate_hz: 8000, channels, ..Self::default() }
    }

    /// Its `fmt `, `bext`, `iXML` and `data` chunks.
    pub fn chunks(&self) -> [Vec<u8>; 4] {
        let (channels, instant_bytes) =
            (self.channels.len() as u32, 3 * self.channels.len() as u32);
        let format = [
            1 | channels << 16,
            self.rate_hz,
            self.rate_hz * instant_bytes,
            instant_bytes | 24 << 16,
        ];
        let mut bext = [0; 602];
        for (start, text) in
            [(0, &self.description), (256, &self.originator), (320, &self.date_and_time)]
        {
            bext[start..][..text.len()].copy_from_slice(text.as_bytes());
        }
        bext[338..346].copy_from_slice(&self.start_samples.to_le_bytes());
        let ixml =
            format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?><BWFXML>{}</BWFXML>", self.ixml);
        let mut data = Vec::new();
        for at in 0..self.channels[0].len() {
            for channel in &self.channels {
                let sample = (channel[at].clamp(-1.0, 1.0) * 8_388_607.0) as i32;
                data.extend_from_slice(&sample.to_le_bytes()[..3]);
            }
        }
        [
            riff_chunk(b"fmt ", &format.map(u32::to_le_bytes).concat()),
            riff_chunk(b"bext", &bext),
            if self.ixml.is_empty() { Vec::new() } else { riff_chunk(b"iXML", ixml.as_bytes()) },
            riff_chunk(b"data", &data),
        ]
    }

    /// The whole file.
    pub fn bytes(&self) -> Vec<u8> {
        riff_chunk(b"RIFF", &[b"WAVE".to_vec(), self.chunks().concat()].concat())
    }
}
